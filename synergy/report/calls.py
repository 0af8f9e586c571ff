"""What became of each tool call."""

from typing import Literal

from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.records import Pause, ToolCall

Status = Literal["waiting", "approved", "refused", "unfinished", "done", "failed"]


class ReportedCall(ToolCall):
    status: Status
    result: str | None


def tool_calls(history: History) -> list[ReportedCall]:
    found: dict[str, tuple[ToolCall, Status, str | None]] = {}
    for event in (entry.event for entry in history.entries):
        match event:
            case ev.Paused(pause=Pause(call=ToolCall() as call)):
                found[call.id] = call, "waiting", None
            case ev.Answered(pause=Pause(call=ToolCall() as call)):
                found[call.id] = call, "approved" if event.approved else "refused", None
            case ev.ToolStarted(call=call):
                found[call.id] = call, "unfinished", None
            case ev.ToolFinished(call=call):
                found[call.id] = call, event.status, event.text
    return [
        ReportedCall(**call.model_dump(), status=status, result=result)
        for call, status, result in found.values()
    ]
