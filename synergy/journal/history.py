"""One run's events, folded into all that is known so far."""

from collections.abc import Callable, Iterable, Sequence

from synergy.journal import events as ev
from synergy.journal.account import Account
from synergy.journal.store import Entry
from synergy.journal.views import ClaimLog, TurnLog


class History(Account, TurnLog, ClaimLog):
    """Every view of a run, and how it stands: its documents, its clock and its end."""

    def __init__(
        self, run: str, entries: Iterable[Entry] = (), *, charge_cached: bool = False
    ) -> None:
        super().__init__(run)
        self.charges_cached = charge_cached
        self.inbox: Callable[[], Sequence[ev.Spoke]] = tuple
        """What other processes have left for the run's owner."""
        self.ended: ev.Ended | None = None
        self.docs: tuple[str, ...] = ()
        self.seconds = 0.0
        """Time at work, without the loading of models and the pauses before a resume."""
        self._clock: float | None = None
        for entry in entries:
            self.add(entry)

    def read_inbox(self) -> bool:
        """Whether there was anything new."""
        new = [spoke for spoke in self.inbox() if spoke.key not in self._by_key]
        return bool([self.record(spoke, spoke.key) for spoke in new])

    @property
    def is_finished(self) -> bool:
        return self.ended is not None and self.ended.status == "finished"

    @property
    def is_ready(self) -> bool:
        """It has loaded its models, and has not ended since."""
        return self._clock is not None

    def add(self, entry: Entry) -> None:
        super().add(entry)
        self._keep_time(entry)
        match event := entry.event:
            case ev.Started() | ev.Resumed():
                self.docs, self.ended = event.docs, None
            case ev.Answered() | ev.Undone() if event.docs:
                self.docs = event.docs
            case ev.Ended():
                self.ended = event

    def _keep_time(self, entry: Entry) -> None:
        if isinstance(entry.event, ev.Ready):
            self._clock = entry.at
        elif self._clock is not None and not isinstance(entry.event, ev.Resumed | ev.PickedUp):
            self.seconds += entry.at - self._clock
            self._clock = entry.at
        if isinstance(entry.event, ev.Resumed | ev.PickedUp | ev.Ended):
            self._clock = None
