"""The workspace's runs at a glance. One that has ended is read only once."""

from collections.abc import Callable

from synergy.api.following import Follower
from synergy.errors import NotFoundError, SynergyError
from synergy.journal.store import Journal
from synergy.records import Record
from synergy.report.standing import Standing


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
