"""The journal: append-only events for all the runs of a workspace, and who owns each run."""

import hashlib
import json
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from dataclasses import dataclass

from pydantic import ValidationError

from synergy.errors import DamagedError
from synergy.journal.events import EVENT, Event, Spoke

Row = tuple[int, str, float, str]
"""An event's number, key, time and JSON. A number is never used again."""


@dataclass(frozen=True)
class Entry:
    key: str
    at: float
    event: Event


class Lease(ABC):
    """The right to write one run."""

    @abstractmethod
    def append(self, *entries: Entry) -> None:
        """All of them or none."""

    @abstractmethod
    def is_asked_to_stop(self) -> bool: ...

    def queue(self, job: str | None) -> None:
        """Leave the run to the worker that gets this job, or with None to no worker."""
        raise NotImplementedError


class Journal(ABC):
    where: str

    def read(self, run: str) -> list[Entry]:
        return [_entry(run, row) for row in self._rows(run)]

    def first(self, run: str) -> Event | None:
        return next((_entry(run, row).event for row in self._rows(run, most=1)), None)

    def since(self, run: str, last: int) -> tuple[list[Entry], int] | None:
        """What follows the event numbered `last`, or 0, and the new last number. None if gone."""
        rows = self._rows(run, last)
        if not rows or last not in (0, rows[0][0]):
            return None
        return [_entry(run, row) for row in rows[bool(last) :]], rows[-1][0]

    def digests(self, run: str) -> list[str]:
        """For each n, that of the first n events as they are stored."""
        hashed, found = hashlib.sha256(), []
        for row in self._rows(run):
            found.append(hashed.hexdigest())
            hashed.update(json.dumps(row[1:]).encode())
        return [*found, hashed.hexdigest()]

    def runs(self) -> list[str]:
        return list(self.last_numbers())

    def job(self, run: str) -> str | None:
        """For as long as the run is in the workers' hands."""
        return None

    @abstractmethod
    def last_numbers(self) -> dict[str, int]:
        """Of each run's events, the oldest run first."""

    @abstractmethod
    def lease(self, run: str, patience: float = 0.5) -> AbstractContextManager[Lease]:
        """Raises ConflictError if another process keeps it for that many seconds."""

    @abstractmethod
    def is_live(self, run: str) -> bool:
        """It has an owner, or waits for a worker."""

    @abstractmethod
    def ask_to_stop(self, run: str) -> None:
        """For the work that is under way. A later resume does not see it."""

    @abstractmethod
    def post(self, run: str, spoke: Spoke) -> None:
        """For the run's owner, who records it between turns."""

    @abstractmethod
    def posted(self, run: str) -> list[Spoke]: ...

    @abstractmethod
    def erase(self, run: str) -> None: ...

    @abstractmethod
    def _rows(self, run: str, start: int = 0, most: int = 2**62) -> list[Row]: ...


def _entry(run: str, row: Row) -> Entry:
    try:
        return Entry(row[1], row[2], EVENT.validate_json(row[3]))
    except ValidationError as error:
        is_newer = any(e["type"] == "union_tag_invalid" for e in error.errors())
        how = "is from a newer Synergy. Upgrade Synergy" if is_newer else "is damaged"
        raise DamagedError(f"Run {run} cannot be read: its event {row[1]} {how}.") from error
