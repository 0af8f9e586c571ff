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
_EVENTS = """
WITH users AS MATERIALIZED (
    SELECT 'u' || range AS user_id, ['phone', 'tablet', 'laptop'][1 + range % 3] AS device,
        TIMESTAMP '2026-01-07' + to_seconds((random() * 140 * 86400)::INT) AS first,
        random() AS luck
    FROM range(255000)
), events AS (
    SELECT users.*, first + to_hours(hours) AS time, event FROM users,
        (VALUES ('visit', 0, 1), ('sign_up', 1, 0.6), ('create', 3, 0.25), ('pay', 30, 0.1))
        AS steps(event, hours, chance) WHERE luck < chance
    UNION ALL SELECT users.*, first + to_days(3 * n::INT), 'visit' FROM users, range(1, 30) AS r(n)
        WHERE hash(user_id || n) % 1000 < 330 * 0.88 ** n
)
SELECT user_id, time, event, device FROM events WHERE time < '2026-05-27' ORDER BY time
"""


def measure(select: str, folder: Path, *flags: str) -> dict[str, float]:
    file = folder / "test.csv"
    duckdb.execute(f"SELECT setseed(0.1); COPY ({select}) TO '{file}'")
    rows = file.read_bytes().count(b"\n") - 1
    command = [sys.executable, "-m", "synergy", "analyze", str(file), *flags]
    start = time.monotonic()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    seconds = round(time.monotonic() - start, 1)
    used = round(usage.ru_utime + usage.ru_stime, 1)
    return {
        "rows": rows,
        "seconds": seconds,
        "cpu_seconds": used,
        "peak_mb": round(usage.ru_maxrss / 1000),
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        log = measure(_EVENTS, Path(folder), "--goal", "Where do users drop off, and do they stay?")
        tests = [measure(_ROWS.format(n), Path(folder), "--control", "old") for n in SIZES]
        print(json.dumps({"event_log": log, "experiments": tests}, indent=2))
