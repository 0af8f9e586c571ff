"""Memory for 100 runs at once, throughput on 1 and 3 workers, and the start of reading commands."""

import json
import os
import statistics
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress
from typing import Any

import psutil
import requests
from rig import SYNERGY, Workers, from_tests, stand_in_workspace

import synergy
from synergy.journal.opening import open_journal

AT_ONCE, LIMIT = 100, 4
REPEATS = int(os.environ.get("REPEATS", 2))


def slow(call: Any, gate: threading.Event | None = None) -> None:
    if gate:
        gate.wait()
    time.sleep(1)


def held_at_once(model: Any) -> dict[str, float]:
    """`synergy serve` and its children. No call is answered until all runs have been started."""
    gate, peak = threading.Event(), 0
    model.script = lambda call: slow(call, gate)
    with closing(from_tests("hosts")["InProcess"]("serve", "--port", 0)) as served:
        session, process = requests.Session(), psutil.Process(served.process.pid)
        session.trust_env = False
        for _ in range(AT_ONCE):
            body = {"scenario": "lean-startup", "phase": "learn"}
            session.post(f"{served.url}/api/runs", json=body).raise_for_status()
        start, journal = time.monotonic(), open_journal(synergy.Settings.load())
        most = sum(map(journal.is_live, ids := journal.runs()))
        gate.set()
        while any(map(journal.is_live, ids)):
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(one.memory_info().rss for one in family))
            time.sleep(0.5)
    finished = sum(run.result().status == "finished" for run in synergy.list_runs())
    seconds = round(time.monotonic() - start)
    return {"at_once": most, "finished": finished, "peak_gb": round(peak / 1e9, 2), "s": seconds}


def wave(team: synergy.Team, count: int) -> float:
    """Runs a minute, from the first one's start until the workers have let go of the last."""
    start, journal = time.monotonic(), open_journal(team.settings)
    runs = [team.start(phase="learn").submit() for _ in range(count)]
    for run in runs:
        while journal.is_live(run.id):
            time.sleep(0.1)
    seconds = time.monotonic() - start
    if {run.result().status for run in runs} != {"finished"}:
        raise SystemExit("A run did not finish.")
    return round(60 * count / seconds, 2)


def throughput(model: Any) -> dict[str, object]:
    """Each repeat fills every worker's slots once, after each has loaded its encoders."""
    rates: dict[int, list[float]] = {}
    with closing(from_tests("servers")["Postgres"]()) as postgres:
        for count in (1, 3):
            os.environ["SYNERGY_DATABASE_URL"] = postgres.new_database()
            team = synergy.load_team("lean-startup")
            with closing(Workers(count, LIMIT)) as workers:
                assert all(worker.said for worker in workers.all)
                model.script = lambda call: None
                wave(team, count * LIMIT)
                model.script = slow
                rates[count] = [wave(team, count * LIMIT) for _ in range(REPEATS)]
    del os.environ["SYNERGY_DATABASE_URL"]
    one, three = rates[1], rates[3]
    return {
        "workers_1": one,
        "workers_3": three,
        "ratio": round(statistics.harmonic_mean(three) / statistics.harmonic_mean(one), 2),
        "ratio_range": [round(min(three) / max(one), 2), round(max(three) / min(one), 2)],
    }


def start_up(model: Any) -> dict[str, float]:
    """Median seconds of nine, in a workspace with one whole cycle."""
    claim = synergy.load_team("lean-startup").start(id="r").wait().claims[-1].id
    commands = ["--help", "runs", "show r", f"kb why {claim}"]

    def median(command: list[str]) -> float:
        times = []
        for _ in range(9):
            start = time.monotonic()
            subprocess.run(command, check=True, capture_output=True)
            times.append(time.monotonic() - start)
        return round(statistics.median(times), 3)

    found = {text.removesuffix(f" {claim}"): median([*SYNERGY, *text.split()]) for text in commands}
    return found | {"bare python": median([sys.executable, "-c", "pass"])}


def main() -> None:
    results: dict[str, object] = {}
    for part in (start_up, held_at_once, throughput):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            with stand_in_workspace() as model:
                results[part.__name__] = part(model)
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
