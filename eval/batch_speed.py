"""The lead-scoring example over 200 rows, one at a time and eight at once, on a slow stand-in.

Usage: batch_speed.py [ROWS SECONDS_A_CALL CONCURRENCY...]
"""

import csv
import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from rig import SYNERGY, stand_in_workspace

EXAMPLE = Path(__file__).resolve().parents[1] / "examples" / "lead_scoring"
EMAIL = "Thank you for writing. We lease cargo bikes with repairs included. Shall we talk?"


def reply(call: Any, seconds: float) -> object:
    """Every second lead is worth an email."""
    time.sleep(seconds)
    if call.shape == "Output":
        return {
            "reason": "They deliver in Leeds.",
            "score": 80 if "bikes soon" in call.text else 10,
        }
    return EMAIL if call.shape == "prose" else None


def write_leads(count: int) -> None:
    with open("leads.csv", "w", newline="", encoding="utf-8") as file:
        rows = (
            (f"Firm {n}", f"We may want {n + 2} bikes {'soon' if n % 2 else 'one day'}.")
            for n in range(count)
        )
        csv.writer(file).writerows([("company", "message"), *rows])


def measure(rows: int, seconds: float, concurrency: int) -> dict[str, object]:
    """The whole command, with its start. Memory is sampled along the way."""
    with stand_in_workspace() as model:
        model.script = lambda call: reply(call, seconds)
        write_leads(rows)
        command = [*SYNERGY, "batch", str(EXAMPLE), "leads.csv", "--json"]
        command += ["--concurrency", str(concurrency)]
        samples, loads, start = [], [], time.monotonic()
        with open("out.json", "w") as out:
            process = psutil.Popen(command, stdout=out, stderr=subprocess.DEVNULL)
            while process.poll() is None:
                with suppress(psutil.Error):
                    cpu = sum(process.cpu_times()[:2])
                    samples.append((len(model.calls), process.memory_info().rss, cpu))
                loads.append(os.getloadavg()[0])
                time.sleep(0.1)
        took, calls = time.monotonic() - start, len(model.calls)
        if json.loads(Path("out.json").read_text("utf-8"))["counts"] != {"finished": rows}:
            raise SystemExit("A row did not finish.")
    quarters = [[s for s in samples if s[0] <= calls * n / 4] for n in (1, 2, 3, 4)]
    return {
        "seconds": round(took, 1),
        "calls": calls,
        "peak_mb_by_quarter": [round(max(s[1] for s in part) / 1e6) for part in quarters],
        "cpu_ms_a_row": round(1000 * (samples[-1][2] - quarters[0][-1][2]) / (0.75 * rows)),
        "mean_load": round(sum(loads) / len(loads), 1),
    }


def main() -> None:
    rows, seconds, *levels = sys.argv[1:] or ("200", "1", "1", "8")
    found: dict[str, Any] = {n: measure(int(rows), float(seconds), int(n)) for n in levels}
    ratio = found[levels[0]]["seconds"] / found[levels[-1]]["seconds"]
    print(json.dumps(found | {"ratio": round(ratio, 2)}, indent=2))


if __name__ == "__main__":
    main()
