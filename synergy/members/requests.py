"""What a user's member can ask of its desk. A turn that is done again gets the same answers."""

import asyncio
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
from synergy.tools import Tool
from synergy.tools.arguments import arguments_shape, filled

M = TypeVar("M", bound=BaseModel)


async def ask(link: Link, /, question: str) -> Answer:
    """Of the tables, or else of the graph and the solver."""
    return await link.desk.ask(_text(question))


async def search(link: Link, /, query: str) -> Evidence:
    """The documents and notes that the member may see and, if they are poor, the web."""
    return await link.desk.search(_text(query))


async def check(link: Link, /, text: str) -> tuple[Claim, ...]:
    """Each sentence as the claim that it would be in the reply, with its status and sources."""
    return link.desk.check(_text(text)).claims


async def solve(link: Link, /, sentences: Sequence[str]) -> Solved:
    """Whether they can all hold. They do not enter the graph."""
    desk, said = link.desk, _texts(sentences)

    async def work() -> Any:
        return (await desk.knowledge.consistency(said, desk.model)).model_dump(mode="json")

    return Solved.model_validate(await _once(link, work, "solve", said))


async def write(
    link: Link, /, prompt: str, *, system: str = "", max_tokens: int = 300, temperature: float = 0.2
) -> str:
    """Prose from the member's model."""
    asked = _messages(prompt, system)
    if max_tokens < 1 or not 0 <= temperature <= 2:
        raise ValueError("max_tokens must be at least 1, and temperature from 0 to 2.")

    async def work() -> str:
        return await link.desk.model.write("prompt", asked, int(max_tokens), temperature)

    return str(await _once(link, work, "write", _as_kept(asked)))


async def choose(link: Link, /, prompt: str, options: Sequence[str], *, system: str = "") -> str:
    """The model's choice among the options."""
    asked, offered = _messages(prompt, system), _texts(options)
    if not offered:
        raise ValueError("There are no options to choose from.")

    async def work() -> str:
        return await link.desk.model.choose("choice", asked, offered)

    return str(await _once(link, work, "choose", _as_kept(asked), offered))


async def fill(
    link: Link, /, prompt: str, shape: type[M], *, system: str = "", max_tokens: int = 300
) -> M:
    """A pydantic model, filled in by the member's model and validated."""
    schema = shape.model_json_schema()
    form = Tool(shape.__name__, "", schema, False, lambda arguments: asyncio.sleep(0, ""))
    fields = render("member/fields", schema=arguments_shape(form).model_json_schema())
    asked = _messages(f"{_text(prompt)}\n{fields}", system)

    async def work() -> Any:
        reply = await link.desk.model.fill(
            "form",
            asked,
            arguments_shape(form),
            max_tokens,
            check=lambda reply: shape.model_validate(filled(form, reply)),
        )
        return filled(form, reply)

    return shape.model_validate(await _once(link, work, "fill", _as_kept(asked), schema))


async def call(link: Link, tool: str, /, **arguments: Any) -> str:
    """A tool's result, which the reply can cite. Raises ToolError if it fails or is refused."""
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
