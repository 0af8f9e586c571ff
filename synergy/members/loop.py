"""A model at work with its tools. Each reply and each call is journalled, so none is repeated."""

from collections.abc import Sequence
from functools import partial
from itertools import count
from typing import Any

from langchain_core.messages import BaseMessage, HumanMessage, ToolMessage

from synergy.citations.tags import untagged
from synergy.desk import Desk
from synergy.errors import BadReplyError, ToolError
from synergy.members.prose import unquoted
from synergy.members.reflection import CONCLUSION, parted
from synergy.members.toolbox import built_in, call_own
from synergy.models.calls import Completion, WantedCall
from synergy.models.streaming import shown_up_to
from synergy.prompts import render
from synergy.text.sentences import sentences
from synergy.text.words import estimate_tokens, fit
from synergy.tools import Tool

_MOST_STEPS = 8
_MOST_CALLS = 24
_REPLY_TOKENS = 2000


def _within(result: str, tokens: int) -> str:
    """Whole lines, unless that wastes half of the room, as with a page that is all one line."""
    lines = result.splitlines()
    kept = fit(lines, tokens)
    if (room := tokens - sum(map(estimate_tokens, kept))) > tokens // 2:
        kept += fit(lines[len(kept) :][:1], room)
    left = len(lines) - len(kept)
    return "\n".join([*kept, *[f"[{left} more lines are left out.]"] * bool(left)])


class Loop:
    def __init__(
        self,
        conversation: Sequence[BaseMessage],
        result_tokens: int,
        desk: Desk,
        more: Sequence[Tool] = (),
        turns: int = 1,
    ) -> None:
        """It may take the steps and calls of that many `turns`."""
        self._most_steps, self._most_calls = turns * _MOST_STEPS, turns * _MOST_CALLS
        self._messages, self._result_tokens, self._desk = list(conversation), result_tokens, desk
        self._tools = built_in(desk) | {tool.name: tool for tool in more} | dict(desk.tools)
        self._steps = self._calls = 0
        self.stated: dict[str, Any] = {}
        """The beliefs that came with its answer, if any did."""

    async def answer(self) -> str:
        """Its prose, with its tags. It gets one chance to mend what fails the check."""
        await self._replay_format_1()
        text = await self._answer()
        if advice := await self._advice(text):
            self._messages.append(HumanMessage(advice))
            text = await self._answer() or text
        if not text:
            raise BadReplyError(f"{self._desk.member} gave beliefs twice, and no answer.")
        return text

    async def _answer(self) -> str:
        with shown_up_to("{"):
            text, self.stated = parted(await self._until_prose(_REPLY_TOKENS))
        return unquoted(text)

    async def whole(self, advice: str, tokens: int) -> str:
        """Its next reply as it is, and never one that was cut off."""
        self._messages += [HumanMessage(advice)] * bool(advice)
        return await self._until_prose(tokens, whole=True)

    async def _until_prose(self, tokens: int, *, whole: bool = False) -> str:
        while True:
            is_last = self._steps >= self._most_steps or self._calls >= self._most_calls
            if is_last and isinstance(self._messages[-1], ToolMessage):
                self._messages.append(HumanMessage(render("member/last_step")))
                self._desk.history.note(
                    f"{self._desk.member} was stopped after {self._calls} tool calls in turn "
                    f"{self._desk.turn}, and answered with what there was."
                )
            ask = partial(self._reply, tokens, must_answer=is_last, whole=whole)
            said = await self._desk.once(("reply", self._steps), ask)
            self._steps += 1
            if not (reply := Completion.model_validate(said)).calls:
                self._messages.append(reply.message)
                return reply.text
            await self._run(reply)

    async def _reply(self, tokens: int, **how: bool) -> Any:
        tools = [
            {"name": tool.name, "description": tool.description, "parameters": tool.schema}
            for tool in self._tools.values()
        ]
        reply = await self._desk.model.act("response", self._messages, tools, tokens, **how)
        return reply.model_dump(mode="json")

    async def _run(self, reply: Completion) -> None:
        self._messages.append(reply.message)
        for call in reply.calls:
            try:
                text = await self._result(call)
            except ToolError as error:
                text = f"Error: {error}"
            shown = _within(text, self._result_tokens)
            self._messages.append(ToolMessage(shown, tool_call_id=call.id))

    async def _result(self, call: WantedCall) -> str:
        if self._calls >= self._most_calls:
            raise ToolError(f"A turn has {self._most_calls} calls at most.")
        self._calls += 1
        if call.name not in self._tools:
            raise ToolError(f"There is no such tool. You have: {', '.join(self._tools)}.")
        if call.arguments is None:
            raise ToolError("Its arguments are not a JSON object.")
        if call.name in self._desk.tools:
            source = await call_own(call.name, call.arguments, self._desk)
            return f"[{source.label}]\n{source.text}"
        finished = await self._desk.run(self._tools[call.name], call.arguments)
        if finished.status != "done":
            raise ToolError(finished.text)
        return finished.text

    async def _replay_format_1(self) -> None:
        """A turn that was begun with one call to a step must first make the calls that it chose."""
        for step in count():
            if not (chosen := self._desk.drafted(("tool", step))):
                return
            call = WantedCall(id=f"kept_{step}", name=chosen[0], arguments=chosen[1])
            tokens: dict[str, Any] = {"prompt_tokens": 0, "completion_tokens": 0}
            await self._run(Completion(text="", cut_short=False, calls=(call,), **tokens))

    async def _advice(self, text: str) -> str:
        if not text:
            return render("member/mend", wrong=[], is_stale=False, is_empty=True)
        desk, said = self._desk, sentences(untagged(text))
        await desk.verify(text, str(self.stated.get(CONCLUSION, "")))
        wrong = [claim for claim in desk.check(text).claims if claim.fails]
        repeats = sum(map(desk.already_said, said))
        is_stale = desk.history.assigned[desk.turn].kind == "task" and 2 * repeats > len(said)
        return render("member/mend", wrong=wrong, is_stale=is_stale) if wrong or is_stale else ""
