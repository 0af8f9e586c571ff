"""A tool called at most once for each approval, whatever becomes of the process.

After an approval the turn starts again, and must make the same call. If a model's role wants the
same side effect in a later turn, it gets the earlier outcome. A function that has timed out may
still be at work, so a cut-off call is put to the user again, unless it has no side effects.
"""

from itertools import count
from typing import Literal

from synergy.errors import HangError, PluginError, ToolError
from synergy.journal import events as ev
from synergy.journal.account import Account
from synergy.records import USER
from synergy.records.turns import Pause, ToolCall
from synergy.tools import Tool

_UNKNOWN = "An earlier attempt was cut off, and may have acted."
_REPEAT = "It has made the same call before."
_UNUSED = 2


async def call_once(tool: Tool, call: ToolCall, account: Account) -> ev.ToolFinished:
    """The outcome that the journal holds, or else a new one."""

    def finish(status: Literal["done", "failed", "refused"], text: str) -> ev.ToolFinished:
        return account.record(ev.ToolFinished(call=call, status=status, text=text), key)

    if finished := account.find(ev.ToolFinished, key := f"finished/{call.id}"):
        return finished
    for attempt in count(1):
        if account.find(ev.ToolStarted, started := f"calling/{call.id}/{attempt}"):
            continue
        made = (e.call for e in account.all(ev.ToolFinished) if e.status == "done")
        is_repeat = any(is_same(call, earlier) for earlier in made)
        call = call.model_copy(update={"attempt": attempt, "is_repeat": is_repeat})
        if call.side_effects and (refusal := _refusal(call, account)):
            return finish("refused", f"{refusal} {_UNKNOWN * (attempt > 1)}".strip())
        account.record(ev.ToolStarted(call=call), started)
        try:
            return finish("done", await tool.run(call.arguments))
        except (HangError, ToolError) as error:
            if isinstance(error, ToolError) or not call.side_effects:
                return finish("failed", str(error))
            account.note(f"{call.member}'s call {call.written} was cut off. {error}")
    raise AssertionError


def is_same(call: ToolCall, other: ToolCall) -> bool:
    return (call.member, call.tool, call.arguments) == (other.member, other.tool, other.arguments)


def _refusal(call: ToolCall, account: Account) -> str | None:
    warning = f" {_UNKNOWN}" if call.attempt > 1 else f" {_REPEAT}" * call.is_repeat
    text = f"{call.member} intends to call {call.written}.{warning}"
    pause = Pause(id=f"{call.id}/{call.attempt}", kind="tool", person=USER, text=text, call=call)
    unused = {
        other.id
        for other in (answered.pause.call for answered in account.all(ev.Answered))
        if other and (other.turn, other.member) == (call.turn, call.member)
        if not account.find(ev.ToolFinished, f"finished/{other.id}")
    }
    if call.id not in unused and len(unused) >= _UNUSED:
        raise PluginError(
            "It asks for a new approval each time that its turn starts again, and makes none of "
            f"the calls. The arguments of {call.tool} must stay the same."
        )
    if not (answer := account.answer_to(pause)):
        return "It has side effects, and nobody is there to approve it."
    return None if answer.approved else f"The user refused it. {answer.text}".strip()
