"""What a user's member can ask of its desk. A turn that is done again gets the same answers."""

import json
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeVar

from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from synergy.files import as_typed
from synergy.members.link import Link
from synergy.prompts import render
from synergy.records import Answer, Claim, Evidence, Solved
from synergy.tools.arguments import filled, shape_for

M = TypeVar("M", bound=BaseModel)


async def ask(link: Link, /, question: str) -> Answer:
    """Put a question to the tables, or else to the graph and the solver.

    Args:
        question: In plain words.
    """
    return await link.desk.ask(_text(question))


async def search(link: Link, /, query: str) -> Evidence:
    """Search the documents and notes that the member may see and, if they are poor, the web.

    Args:
        query: In plain words. The reply can cite the passages that it finds.
    """
    return await link.desk.search(_text(query))


async def check(link: Link, /, text: str) -> tuple[Claim, ...]:
    """Each sentence as the claim that it would be in the reply, with its status and sources.

    Args:
        text: A draft of the reply, or a part of one.
    """
    return link.desk.check(_text(text)).claims


async def solve(link: Link, /, sentences: Sequence[str]) -> Solved:
    """Ask the solver whether some sentences can all hold.

    Args:
        sentences: A list of statements in plain words. They do not enter the graph.
    """
    desk, said = link.desk, _texts(sentences)

    async def work() -> Any:
        return (await desk.knowledge.consistency(said, desk.model)).model_dump(mode="json")

    return Solved.model_validate(await _once(link, work, "solve", said))


async def write(
    link: Link, /, prompt: str, *, system: str = "", max_tokens: int = 300, temperature: float = 0.2
) -> str:
    """Prose from the member's model.

    Args:
        prompt: What the model is asked. The briefing is not added to it.
        system: A system message to go before the prompt.
        max_tokens: The cap on the reply's length.
        temperature: From 0 to 2. Higher gives more varied prose.
    """
    asked = _messages(prompt, system)
    if max_tokens < 1 or not 0 <= temperature <= 2:
        raise ValueError("max_tokens must be at least 1, and temperature from 0 to 2.")

    async def work() -> str:
        return await link.desk.model.write("prompt", asked, int(max_tokens), temperature)

    return str(await _once(link, work, "write", _as_kept(asked)))


async def choose(link: Link, /, prompt: str, options: Sequence[str], *, system: str = "") -> str:
    """The model's choice among the options.

    Args:
        prompt: What the model is asked. The briefing is not added to it.
        options: A list of texts, one of which is returned.
        system: A system message to go before the prompt.
    """
    asked, offered = _messages(prompt, system), _texts(options)
    if not offered:
        raise ValueError("There are no options to choose from.")

    async def work() -> str:
        return await link.desk.model.choose("choice", asked, offered)

    return str(await _once(link, work, "choose", _as_kept(asked), offered))


async def fill(
    link: Link, /, prompt: str, shape: type[M], *, system: str = "", max_tokens: int = 300
) -> M:
    """A pydantic model, filled in by the member's model and validated.

    Args:
        prompt: What the model is asked. A description of the fields is added, but not the briefing.
        shape: The pydantic class to return an instance of.
        system: A system message to go before the prompt.
        max_tokens: The cap on the reply's length.
    """
    schema = shape.model_json_schema()
    form = shape_for(schema, "Arguments")
    fields = render("member/fields", schema=form.model_json_schema())
    asked = _messages(f"{_text(prompt)}\n{fields}", system)

    async def work() -> Any:
        reply = await link.desk.model.fill(
            "form",
            asked,
            form,
            max_tokens,
            check=lambda reply: shape.model_validate(filled(schema, reply)),
        )
        return filled(schema, reply)

    return shape.model_validate(await _once(link, work, "fill", _as_kept(asked), schema))


async def call(link: Link, tool: str, /, **arguments: Any) -> str:
    """A tool's result, which the reply can cite. Raises ToolError if it fails or is refused.

    Args:
        tool: Its name, as in `desk.tools`.
        **arguments: Passed to the tool, as JSON values.
    """
    plain = json.loads(json.dumps(to_jsonable_python(arguments), allow_nan=False))
    return (await link.desk.call(tool, plain, link.nth(tool, sorted(plain.items())))).text


async def _once(link: Link, work: Callable[[], Awaitable[Any]], *request: object) -> Any:
    return await link.desk.once((request, link.nth(*request)), work)


def _messages(prompt: str, system: str) -> list[BaseMessage]:
    opening: list[BaseMessage] = [SystemMessage(_text(system))] if system else []
    return [*opening, HumanMessage(_text(prompt))]


def _as_kept(messages: Sequence[BaseMessage]) -> list[tuple[str, str]]:
    """Stored runs hold their answers under a hash of this."""
    return [("system" if isinstance(m, SystemMessage) else "user", m.text) for m in messages]


def _text(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise TypeError(f"Expected text, not {value!r:.60}.")
    return as_typed(value)


def _texts(values: Sequence[str]) -> list[str]:
    if isinstance(values, str):
        raise TypeError("Expected a list of texts, not one text.")
    return list(dict.fromkeys(map(_text, values)))
