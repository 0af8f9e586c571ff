"""A stored run kept up with as it grows, whichever process is at work on it."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from synergy.errors import NotFoundError, SynergyError
from synergy.journal.history import History
from synergy.journal.opening import open_journal
from synergy.journal.store import Journal
from synergy.records import ClaimStatus, Record
from synergy.report.standing import Standing, standing
from synergy.report.timeline import Moment, moment
from synergy.settings import Settings

_LOOK_FOR_OWNER = 1.0
"""Seconds. Only a killed run ends without saying so in the journal."""


class Update(Record):
    position: int
    """How many of the run's events this brings its reader up to."""
    run: Standing
    moments: tuple[Moment, ...]
    claims: dict[str, ClaimStatus]
    """The status of each claim that is new or has changed."""


class Follower:
    """It may be used from several threads."""

    def __init__(self, id: str, settings: Settings) -> None:
        self._journal, self._history = open_journal(settings), History(id)
        self._lock = threading.Lock()
        self._last, self._looked, self._is_live = 0, 0.0, False
        self._moments: list[Moment | None] = []
        self._changes = [0]
        self.standing: Standing
        self.catch_up()

    @property
    def position(self) -> int:
        return len(self._history.entries)

    def catch_up(self) -> None:
        with self._lock:
            before = self.position, self._is_live
            if self._read() and before[0]:
                self._looked, self._is_live = time.monotonic(), True
            if self._history.ended:
                self._is_live = False
            elif time.monotonic() - self._looked > _LOOK_FOR_OWNER:
                self._is_live = self._journal.is_live(self._history.run)
                self._looked = time.monotonic()
                self._read()  # It may have ended just before its owner let go.
            if before != (self.position, self._is_live):
                self.standing = standing(self._history, self._is_live and not self._history.ended)

    def update(self, after: int) -> Update:
        with self.history() as history:
            new = enumerate(history.entries[len(self._moments) :], len(self._moments) + 1)
            self._moments += [moment(position, entry, history) for position, entry in new]
            changed = history.changes[self._changes[min(after, self.position)] :]
            return Update(
                position=self.position,
                run=self.standing,
                moments=tuple(filter(None, self._moments[after:])),
                claims={id: history.claims[id].status for id in changed},
            )

    @contextmanager
    def history(self) -> Iterator[History]:
        """It stands still within the block."""
        with self._lock:
            yield self._history

    def _read(self) -> bool:
        history = self._history
        if not (found := history.run.isascii() and self._journal.since(history.run, self._last)):
            raise NotFoundError(f"There is no run {history.run}.")
        entries, self._last = found
        for entry in entries:
            history.add(entry)
            self._changes.append(len(history.changes))
        return bool(entries)


class Listing(Record):
    runs: tuple[Standing, ...]
    unreadable: tuple[str, ...]
    """The ids of the runs on this page whose events are damaged."""
    total: int


class Overview:
    def __init__(self, journal: Journal, follow: Callable[[str], Follower]) -> None:
        self._journal, self._follow = journal, follow
        self._ended: dict[str, tuple[int, Standing]] = {}

    def page(self, skip: int, limit: int) -> Listing:
        """Newest first."""
        lasts, runs, unreadable = self._journal.last_numbers(), [], []
        for id in list(reversed(lasts))[skip : skip + limit]:
            try:
                runs.append(self._standing(id, lasts[id]))
            except NotFoundError:
                continue  # It was forgotten just now.
            except SynergyError:
                unreadable.append(id)
        return Listing(runs=tuple(runs), unreadable=tuple(unreadable), total=len(lasts))

    def _standing(self, id: str, last: int) -> Standing:
        if (known := self._ended.get(id)) and known[0] == last:
            return known[1]
        follower = self._follow(id)
        with follower.history() as history:
            if history.ended:
                self._ended[id] = last, follower.standing
            return follower.standing
