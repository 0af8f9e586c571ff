"""A tool called at most once for each approval, whatever becomes of the process."""

from itertools import count
from typing import Literal

from synergy.errors import ApprovalNeededError, HangError, PluginError, ToolError
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.records import ToolCall
from synergy.tools import Tool

_UNKNOWN = "An earlier attempt was cut off, and may have acted."
_REPEAT = "It has made the same call before."
_UNUSED = 2


async def call_once(tool: Tool, call: ToolCall, history: History) -> ev.ToolFinished:
    """The outcome that the journal holds, or else a new one."""

    def finish(status: Literal["done", "failed", "refused"], text: str) -> ev.ToolFinished:
        return history.record(ev.ToolFinished(call=call, status=status, text=text), key)

    if finished := history.find(ev.ToolFinished, key := f"finished/{call.id}"):
        return finished
    for attempt in count(1):
        if history.find(ev.ToolStarted, started := f"calling/{call.id}/{attempt}"):
            continue
        made = (e.call for e in history.all(ev.ToolFinished) if e.status == "done")
        is_repeat = any(is_same(call, earlier) for earlier in made)
        call = call.model_copy(update={"attempt": attempt, "is_repeat": is_repeat})
        if call.side_effects and (refusal := _refusal(call, history)):
            return finish("refused", f"{refusal} {_UNKNOWN * (attempt > 1)}".strip())
        history.record(ev.ToolStarted(call=call), started)
        try:
            return finish("done", await tool.run(call.arguments))
        except (HangError, ToolError) as error:
            if isinstance(error, ToolError) or not call.side_effects:
                return finish("failed", str(error))
            history.note(f"{call.member}'s call {call.written} was cut off. {error}")
    raise AssertionError


def is_same(call: ToolCall, other: ToolCall) -> bool:
    return (call.member, call.tool, call.arguments) == (other.member, other.tool, other.arguments)


def announcement(call: ToolCall) -> str:
    warning = f" {_UNKNOWN}" if call.attempt > 1 else f" {_REPEAT}" * call.is_repeat
    return f"{call.member} intends to call {call.written}.{warning}"


def _refusal(call: ToolCall, history: History) -> str | None:
    if answer := history.find(ev.ToolAnswered, ev.ToolAnswered(call=call, approved=True).key):
        return None if answer.approved else "The user refused it."
    if not history.is_stored:
        return "It has side effects, and nobody is there to approve it."
    unused = {
        e.call.id
        for e in history.all(ev.ToolAnswered)
        if (e.call.turn, e.call.member) == (call.turn, call.member) and e.call.id != call.id
        if not history.find(ev.ToolFinished, f"finished/{e.call.id}")
    }
    if len(unused) >= _UNUSED:
        raise PluginError(
            f"It asks for a new approval each time that its turn starts again, and makes none of "
            f"the calls. The arguments of {call.tool} must stay the same."
        )
    awaited = history.awaited or history.record(ev.ToolRequested(call=call)).call
    raise ApprovalNeededError(announcement(awaited))
