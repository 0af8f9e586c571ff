"""A stored run kept up with as it grows, whichever process is at work on it."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from synergy.api.naming import name_of
from synergy.errors import DamagedError, NotFoundError, SynergyError
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.journal.opening import open_journal
from synergy.records import ClaimStatus, Record
from synergy.report import run_memo
from synergy.report.standing import Standing, standing
from synergy.report.timeline import Moment, moment
from synergy.settings import Settings

_LOOK_FOR_OWNER = 1.0
"""Seconds. Only a killed run ends without saying so in the journal."""
_SEARCHED = 5000
"""Characters of a brief."""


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
        self._lock, self._settings, self._name = threading.Lock(), settings, ""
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
            before = self.position, self._is_live, self._name
            if self._read() and before[0]:
                self._looked, self._is_live = time.monotonic(), True
            if self._history.ended:
                self._is_live = False
            elif time.monotonic() - self._looked > _LOOK_FOR_OWNER:
                self._is_live = self._journal.is_live(self._history.run)
                self._looked = time.monotonic()
                self._read()  # It may have ended just before its owner let go.
            self._name = name_of(self._history.run, self._settings)
            if before != (self.position, self._is_live, self._name):
                now = standing(self._history, self._is_live and not self._history.ended)
                self.standing = now.model_copy(update={"name": self._name})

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


class Listed(Standing):
    headline: str | None
    """Of its memo, once it is finished."""


class Listing(Record):
    runs: tuple[Listed, ...]
    unreadable: tuple[str, ...]
    """The ids of the runs on this page whose events are damaged."""
    total: int
    """Of the runs that have the words."""


class Overview:
    def __init__(self, settings: Settings, follow: Callable[[str], Follower]) -> None:
        self._journal, self._settings, self._follow = open_journal(settings), settings, follow
        self._ended: dict[str, tuple[int, Listed]] = {}
        self._briefs: dict[str, tuple[int, str]] = {}

    def page(self, skip: int, limit: int, words: str = "") -> Listing:
        """Newest first. Each word must be in a run's name, id, scenario or brief."""
        lasts, runs, unreadable = self._journal.last_numbers(), [], []
        ids, wanted = list(reversed(lasts)), words.casefold().split()
        if wanted:
            texts = ((id, self._text(id, lasts[id])) for id in ids)
            ids = [id for id, text in texts if all(word in text for word in wanted)]
        for id in ids[skip : skip + limit]:
            try:
                runs.append(self._listed(id, lasts[id]))
            except NotFoundError:
                continue  # It was forgotten just now.
            except SynergyError:
                unreadable.append(id)
        return Listing(runs=tuple(runs), unreadable=tuple(unreadable), total=len(ids))

    def _text(self, id: str, last: int) -> str:
        if not (known := self._briefs.get(id)) or known[0] != last:
            said = [id]
            with suppress(DamagedError):
                if isinstance(first := self._journal.first(id), ev.Started):
                    said += [str(first.scenario.get("name", "")), first.title]
                    said += [*first.questions, *first.problem]
            known = self._briefs[id] = last, " ".join(said)[:_SEARCHED].casefold()
        return f"{name_of(id, self._settings).casefold()} {known[1]}"

    def _listed(self, id: str, last: int) -> Listed:
        if (known := self._ended.get(id)) and known[0] == last:
            return known[1].model_copy(update={"name": name_of(id, self._settings)})
        follower = self._follow(id)
        with follower.history() as history:
            has_memo = history.is_finished and history.members and history.scenario.decides
            headline = run_memo.draft(history).headline if has_memo else None
            listed = Listed(**dict(follower.standing), headline=headline)
            if history.ended:
                self._ended[id] = last, listed
            return listed
