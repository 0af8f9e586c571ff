"""The time and memory of `analyze` as a table grows: python eval/analysis_scale.py"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb

SIZES = (10_000, 250_000, 500_000, 1_000_000, 2_000_000)
_ROWS = """
SELECT range + 1 AS user_id, if(hash(range) % 2 = 0, 'old', 'new') AS arm,
    ['phone', 'tablet', 'laptop'][1 + (random() * 2.99)::INT % 3] AS device,
    DATE '2026-01-01' + (random() * 27)::INT AS day,
    random() < if(arm = 'new', 0.13, 0.1) AS bought,
    round(-30 * ln(1 - random()), 2) AS spent, (random() * 40)::INT AS visits
FROM range({})
"""


def measure(rows: int, folder: Path) -> dict[str, float]:
    file = folder / "test.csv"
    duckdb.execute(f"SELECT setseed(0.1); COPY ({_ROWS.format(rows)}) TO '{file}'")
    command = [sys.executable, "-m", "synergy", "analyze", str(file), "--control", "old"]
    start = time.monotonic()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    seconds = round(time.monotonic() - start, 1)
    return {"rows": rows, "seconds": seconds, "peak_mb": round(usage.ru_maxrss / 1000)}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print(json.dumps([measure(rows, Path(folder)) for rows in SIZES], indent=2))
