"""A role's calls to its tools: the model names one, and then gives its arguments."""

from functools import partial
from typing import Any

from synergy.desk import Desk
from synergy.errors import BadReplyError, ToolError
from synergy.journal.events import ToolFinished
from synergy.language.words import fit, sentences, spaced, words
from synergy.models.embedder import nearest, similarity
from synergy.models.endpoint import Message
from synergy.models.shapes import one_of
from synergy.prompts import quoted, render
from synergy.records import Assignment, Source
from synergy.tools import Tool
from synergy.tools.arguments import arguments_shape, check_arguments, filled

_NONE = "no tool"
_CALLS = 4
_SHORTLIST = 12
_QUOTES = 4
# Cosine similarity under MiniLM. A small model never declines a tool, so code does.
_SERVES = 0.2
_IS_ASKED_FOR = 0.5
_ORDERED = 0.4


async def use_tools(
    role: object, assignment: Assignment, found: list[Source], desk: Desk
) -> tuple[list[Source], list[str]]:
    """The results, and a line on each call for the prompt."""
    results: list[Source] = []
    lines: list[str] = []
    made: list[Any] = []
    room = assignment.briefing.evidence_tokens // 6
    passages = [] if desk.model.profile.guided else fit((quoted(p.headed) for p in found), room)
    for step in range(_CALLS if desk.tools else 0):
        if desk.model.profile.guided and (results or step > 1):
            break  # It gets one result, and a second try at it.
        choose = partial(_choose, role, assignment, [*passages, *lines], desk)
        chosen = await desk.once(("tool", step), choose)
        if not chosen or chosen in made:
            break
        made.append(chosen)
        try:
            results.append(result := await _call(chosen[0], chosen[1], desk))
            text = "\n".join(fit(result.text.splitlines(), max(room, 50)))
            lines.append(f"{result.source}: {quoted(text)}")
        except ToolError as error:
            lines.append(quoted(str(error)))
    return results, lines


def nearest_lines(topic: str, results: list[Source]) -> list[str]:
    """What a small model is handed of them, in their own order."""
    said = [sentence for result in results for sentence in sentences(result.text)][:200]
    best = nearest(topic, said)[:_QUOTES]
    return [quoted(s if s[-1] in ".!?" else f"{s}.") for s in dict.fromkeys(said) if s in best]


async def _call(name: str, arguments: dict[str, Any], desk: Desk) -> Source:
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


async def _choose(
    role: object, assignment: Assignment, results: list[str], desk: Desk
) -> list[Any] | None:
    """A tool's name and its arguments."""
    task = " ".join(dict.fromkeys([assignment.topic, assignment.task]))

    def asked(prompt: str, **values: object) -> list[Message]:
        text = render(prompt, role=role, task=task, results=results, **values)
        briefing = assignment.briefing
        context = briefing.context if desk.model.profile.guided else briefing.text
        return [("system", context), ("user", text)]

    def closeness(tool: Tool) -> float:
        """A task that opens with the tool's verb, as in "Order rope", is a call for it."""
        is_ordered = words(assignment.topic)[:1] == words(spaced(tool.name))[:1]
        return similarity(task, f"{spaced(tool.name)}: {tool.description}") + _ORDERED * is_ordered

    tools = sorted(desk.tools.values(), key=lambda tool: -closeness(tool))[:_SHORTLIST]
    try:
        if desk.model.profile.guided:
            apt = (
                t for t in tools if closeness(t) >= (_IS_ASKED_FOR if t.side_effects else _SERVES)
            )
            tool = next(apt, None)
        else:
            names = one_of("ToolChoice", "tool", [*(tool.name for tool in tools), _NONE])
            prompt = asked("pick_tool", tools=tools, none=_NONE)
            name = (await desk.model.fill("tool", prompt, names, 60)).model_dump()["tool"]
            tool = desk.tools.get(name)
        if not tool or not tool.schema.get("properties"):
            return [tool.name, {}] if tool else None
        reply = await desk.model.fill(
            "arguments",
            asked("arguments", tool=tool, schema=arguments_shape(tool).model_json_schema()),
            arguments_shape(tool),
            150 if desk.model.profile.guided else 600,
            check=lambda reply: check_arguments(tool, filled(tool, reply)),
        )
    except BadReplyError as error:
        desk.history.note(f"{desk.member} could not call a tool in turn {desk.turn}. {error}")
        return None
    return [tool.name, filled(tool, reply)]
