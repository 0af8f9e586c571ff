"""A role's calls to its tools: code picks one, and the model gives its arguments."""

from functools import partial
from typing import Any

from synergy.desk import Desk
from synergy.errors import BadReplyError, ToolError
from synergy.members.role import conversation
from synergy.members.toolbox import call_own
from synergy.models.embedder import nearest, similarity
from synergy.prompts import quoted, render
from synergy.records import Source
from synergy.records.turns import Assignment
from synergy.text.sentences import sentences
from synergy.text.words import spaced, words
from synergy.tools import Tool
from synergy.tools.arguments import check_arguments, filled, shape_for

_QUOTES = 4
# Cosine similarity under MiniLM. A small model never declines a tool, so code does.
_SERVES = 0.2
_IS_ASKED_FOR = 0.5
_ORDERED = 0.4


async def use_tool(role: object, assignment: Assignment, desk: Desk) -> list[Source]:
    """One result at most. A call that fails gets a second try."""
    errors: list[str] = []
    made: list[Any] = []
    for step in range(2 if desk.tools else 0):
        chosen = await desk.once(("tool", step), partial(_choose, role, assignment, errors, desk))
        if not chosen or chosen in made:
            break
        made.append(chosen)
        try:
            return [await call_own(chosen[0], chosen[1], desk)]
        except ToolError as error:
            errors.append(quoted(str(error)))
    return []


def nearest_lines(topic: str, results: list[Source]) -> list[str]:
    """What a small model is handed of them, in their own order."""
    said = [sentence for result in results for sentence in sentences(result.text)][:200]
    best = nearest(topic, said)[:_QUOTES]
    return [quoted(s if s[-1] in ".!?" else f"{s}.") for s in dict.fromkeys(said) if s in best]


async def _choose(
    role: object, assignment: Assignment, results: list[str], desk: Desk
) -> list[Any] | None:
    """A tool's name and its arguments."""
    task = " ".join(dict.fromkeys([assignment.topic, assignment.task]))

    def closeness(tool: Tool) -> float:
        """A task that opens with the tool's verb, as in "Order rope", is a call for it."""
        is_ordered = words(assignment.topic)[:1] == words(spaced(tool.name))[:1]
        return similarity(task, f"{spaced(tool.name)}: {tool.description}") + _ORDERED * is_ordered

    tools = sorted(desk.tools.values(), key=lambda tool: -closeness(tool))
    apt = (t for t in tools if closeness(t) >= (_IS_ASKED_FOR if t.side_effects else _SERVES))
    if not (tool := next(apt, None)) or not tool.schema.get("properties"):
        return [tool.name, {}] if tool else None
    wanted = shape_for(tool.schema, "Arguments")
    about = {"role": role, "task": task, "results": results, "tool": tool}
    prompt = render("small/arguments", schema=wanted.model_json_schema(), **about)
    try:
        reply = await desk.model.fill(
            "arguments",
            conversation(assignment.briefing, prompt),
            wanted,
            150,
            check=lambda reply: check_arguments(tool, filled(tool.schema, reply)),
        )
    except BadReplyError as error:
        desk.history.note(f"{desk.member} could not call a tool in turn {desk.turn}. {error}")
        return None
    return [tool.name, filled(tool.schema, reply)]
