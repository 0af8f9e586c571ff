"""Asking a person, who may answer days later and in another process."""

from synergy.errors import WaitingError
from synergy.journal import events as ev
from synergy.journal.views import Account
from synergy.records import Pause


def answer_to(pause: Pause, account: Account) -> ev.Answered | None:
    """Raises WaitingError until there is one. None if the run is not stored, and so cannot wait."""
    outermost = account.payer
    if (answered := outermost.find(ev.Answered, f"answered/{pause.id}")) or not outermost.is_stored:
        return answered
    raise WaitingError((outermost.awaited or outermost.record(ev.Paused(pause=pause)).pause).text)
