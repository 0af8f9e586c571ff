"""One run of Synergy. Arguments: FOLDER TURNS [parallel | serial], the last for questions."""

import os
import sys
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil
from outcome import Outcome
from team_files import write_questions, write_routed

import synergy
from synergy.models import entailer
from synergy.models.encoder import Encoder


class EncoderClock:
    """CPU time in the embedder, the reranker and the entailment model, over all threads."""

    def __init__(self) -> None:
        self.seconds, self._lock = dict[str, float](), threading.Lock()
        self._time(Encoder, "states")
        self._time(type(entailer.load()), "run")

    def _time(self, kind: type, name: str) -> None:
        method = getattr(kind, name)

        def timed(*arguments: object) -> object:
            start = time.thread_time()
            is_a_pair = bool(arguments[2:] and arguments[2])
            use = "entailer" if kind is not Encoder else "reranker" if is_a_pair else "embedder"
            try:
                return method(*arguments)
            finally:
                with self._lock:
                    self.seconds[use] = self.seconds.get(use, 0) + time.thread_time() - start

        setattr(kind, name, timed)


def run(scenario: Path) -> Outcome:
    encoders, seen = EncoderClock(), dict[str, float]()
    started = synergy.load_team(scenario).start()
    for event in started.stream():  # As `wait`, but it tells when the models are loaded.
        seen.setdefault(event.type, time.monotonic())
        if event.type == "ready":
            encoders.seconds, start = {}, _cpu_seconds()
    end, result = _cpu_seconds(), started.result()

    for note in result.notes:
        print(f"  Synergy noted: {note}", file=sys.stderr)
    if result.status != "finished":
        raise SystemExit(f"Synergy's run {result.status}: {result.stop_reason}")
    events = started.events()
    kinds = Counter(event.type for event in events)
    return Outcome(
        speakers=[turn.member for turn in result.turns],
        cpu_seconds=end - start,
        encoder_seconds=sum(encoders.seconds.values()),
        phase_seconds=seen["phase_closed"] - seen["phase_opened"],
        stored_bytes=_stored(started.settings.home),
        counts={
            **{f"{use}_ms": round(1000 * seconds) for use, seconds in encoders.seconds.items()},
            "claims": len(result.claims),
            "claims_supported": sum(claim.status == "supported" for claim in result.claims),
            "claims_in_logic": sum(e.type == "formalised" and bool(e.logic) for e in events),
            "graph_questions": kinds["asked"],
            "searches": kinds["searched"],
            "notes": len(result.notes),
        },
    )


def _cpu_seconds() -> float:
    """Of this process and its children, living or ended."""
    times = os.times()
    total = time.process_time() + times.children_user + times.children_system
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            used = child.cpu_times()
            total += used.user + used.system + used.children_user + used.children_system
    return total


def _stored(home: Path) -> int:
    files = (path for path in home.rglob("*") if path.is_file())
    return sum(path.stat().st_size for path in files if not path.is_relative_to(home / "index"))


if __name__ == "__main__":
    folder, turns, order = Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3:]
    os.chdir(folder)  # Away from any .env, which could name a real service.
    if order:
        run(write_questions(folder, turns, parallel=order == ["parallel"])).save(folder)
    else:
        run(write_routed(folder, turns)).save(folder)
