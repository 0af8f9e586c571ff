"""How far a comparison has come, and how long the rest will take."""

from collections import Counter, deque
from collections.abc import Callable, Sequence
from statistics import fmean

from synergy.comparison.systems import TEAMS
from synergy.journal.events import Called
from synergy.journal.store import Entry

Progress = Callable[[int, int, float | None], object]
"""Given the answers done, the answers in all, and the seconds left if they can be told."""

_RECENT = 50
_USUAL_CALLS = {"cot": 2, "self-consistency": 8, "tot": 31, "solver": 15}
_CALLS_PER_TURN = 8


class Clock:
    """Until a system has finished an item, its time is guessed from the calls it usually makes."""

    def __init__(
        self, names: Sequence[str], items: int, questions: int, at_once: int, progress: Progress
    ) -> None:
        team = _CALLS_PER_TURN * max(questions, 3)
        self._usual = {name: team if name in TEAMS else _USUAL_CALLS.get(name, 1) for name in names}
        self._items, self._at_once, self._progress = items, at_once, progress
        self._item_seconds = {name: deque[float](maxlen=_RECENT) for name in names}
        self._call_seconds = deque[float](maxlen=_RECENT)
        self._calls = Counter[str]()
        self._done = Counter[str]()

    def hear(self, name: str, entry: Entry) -> None:
        if isinstance(entry.event, Called) and not entry.event.cached:
            self._calls[name] += 1
            self._call_seconds.append(entry.event.seconds)
            self._tell()

    def finish(self, name: str, seconds: float) -> None:
        self._done[name] += 1
        self._item_seconds[name].append(seconds)
        self._tell()

    def _tell(self) -> None:
        left = [self._left(name) for name in self._usual]
        known = self._call_seconds or all(self._item_seconds.values())
        total = self._items * len(self._usual)
        # Workers can share the items out, but no one item can be split.
        seconds = max(sum(left) / self._at_once, max(left) if self._items == 1 else 0)
        self._progress(self._done.total(), total, seconds if known else None)

    def _left(self, name: str) -> float:
        if times := self._item_seconds[name]:
            return fmean(times) * (self._items - self._done[name])
        calls = max(self._usual[name] * self._items - self._calls[name], 1)
        return calls * fmean(self._call_seconds or [0])
