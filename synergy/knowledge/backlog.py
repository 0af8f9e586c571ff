"""The members' Future Work, each item with its owner and status."""

from typing import Literal

from synergy.journal import events as ev
from synergy.journal.views import TurnLog
from synergy.records.turns import Work


class Item(Work):
    proposed: int
    status: Literal["open", "assigned", "done"]
    turn: int | None
    """The turn that took it up."""


def backlog(history: TurnLog) -> list[Item]:
    """An item whose turn failed, or brought no result, is open again."""
    taken, done = _taken(history), {d.turn: d.contribution for d in history.all(ev.Contributed)}
    items = []
    for proposal in history.all(ev.Contributed):
        for work in proposal.work:
            state: dict[str, object] = {"status": "open", "turn": None}
            reply = done.get(by.turn) if (by := taken.get(work.id)) else None
            if by and (not reply or reply.completes is None or work.id in reply.completes):
                status = "done" if reply else "assigned"
                state = {"status": status, "turn": by.turn, "owner": by.member}
            items.append(
                Item.model_validate(work.model_dump() | state | {"proposed": proposal.turn})
            )
    return items


def proposed_work(history: TurnLog) -> list[Work]:
    return [work for done in history.all(ev.Contributed) for work in done.work]


def open_work(history: TurnLog) -> list[Work]:
    """What no turn has taken up, oldest first."""
    taken = _taken(history)
    return [work for work in proposed_work(history) if work.id not in taken]


def _taken(history: TurnLog) -> dict[str, ev.Assigned]:
    failed = {event.turn for event in history.all(ev.TurnFailed)}
    standing = (assigned for assigned in history.assigned.values() if assigned.turn not in failed)
    return {id: assigned for assigned in standing for id in assigned.about}
