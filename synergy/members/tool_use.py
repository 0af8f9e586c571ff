"""A model's call to one of its role's own tools."""

from typing import Any

from synergy.desk import Desk
from synergy.journal.events import ToolFinished
from synergy.records import Source


async def call_own(name: str, arguments: dict[str, Any], desk: Desk) -> Source:
    """What a person has approved or refused in an earlier turn is not put to them again."""
    for done in desk.history.payer.all(ToolFinished):
        is_same = (done.call.member, done.call.tool) == (desk.full_name, name)
        is_settled = done.call.side_effects and done.status != "failed"
        if is_same and is_settled and done.call.arguments == arguments:
            if done.call.turn != desk.turn and not desk.history.path:
                desk.history.note(
                    f"{desk.member} wanted {done.call.written} again, and got the earlier outcome."
                )
            return desk.result_of(done)
    return await desk.call(name, arguments)
