"""A phase's output as a reply: read against its schema, and cut into what it claims."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from langchain_core.messages import BaseMessage
from pydantic import JsonValue

from synergy.desk import Desk
from synergy.models.shapes import Shape
from synergy.records import is_too_deep
from synergy.text.figures import is_bare_label
from synergy.text.markdown import blocks, unwrap
from synergy.text.sentences import is_finished
from synergy.text.words import spaced
from synergy.tools.arguments import check_value, filled, shape_for


def read(text: str, schema: dict[str, Any]) -> JsonValue:
    """Raises ValueError. The JSON may stand in a fence."""
    fenced = [block.text for block in blocks(text) if block.form == "code" and "```" in text]
    try:
        value: JsonValue = json.loads(fenced[0] if fenced and text.lstrip()[:3] == "```" else text)
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        raise ValueError("it is not JSON alone.") from None
    if is_too_deep(value):
        raise ValueError("it is nested too deeply.")
    check_value(schema, value)
    return value


async def ask_for(
    schema: dict[str, Any], conversation: Sequence[BaseMessage], tokens: int, desk: Desk
) -> str:
    """JSON that fits, by the model's structured output. That takes only an object."""
    is_object = schema.get("type") == "object" and "properties" in schema
    shared = {key: schema[key] for key in ("$defs", "definitions") if key in schema}
    wrapped = {"type": "object", "properties": {"value": schema}, "required": ["value"]}
    wanted = schema if is_object else shared | wrapped

    def as_json(reply: Shape) -> str:
        value = filled(wanted, reply, keep_null=True)
        read(text := json.dumps(value if is_object else value.get("value")), schema)
        return text

    shape = shape_for(wanted, "Output")
    return as_json(await desk.model.fill("output", conversation, shape, tokens, check=as_json))


def in_words(value: JsonValue) -> str:
    """All of it, with none of JSON's punctuation."""
    if isinstance(value, dict):
        return "; ".join(f"{spaced(key)}: {in_words(item)}" for key, item in value.items())
    if isinstance(value, list):
        return f"({' | '.join(map(in_words, value))})"
    return value if isinstance(value, str) else json.dumps(value)


def statements(value: JsonValue) -> str:
    """A line for each paragraph, item, row or field that could be true or false."""
    lines = _lines(value) if isinstance(value, str) else _fields(value, "")
    return "\n".join(s for s in lines if not is_bare_label(s))


def _lines(text: str) -> Iterator[str]:
    for block in blocks(text):
        if block.form != "code":
            yield from (line for line in unwrap(block.text).splitlines() if not line.endswith(":"))


def _fields(value: JsonValue, name: str) -> Iterator[str]:
    """An item's short fields stay together, since each means little alone."""
    if isinstance(value, list):
        for item in value:
            if isinstance(item, dict) and (
                short := {k: v for k, v in item.items() if _is_short(v)}
            ):
                yield "; ".join(f"{spaced(key)}: {v}" for key, v in short.items())
                item = {key: v for key, v in item.items() if key not in short}
            yield from _fields(item, name)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _fields(item, f"{name} {spaced(key)}".strip())
    elif _is_short(value):
        yield f"{name}: {value}".removeprefix(": ")
    elif isinstance(value, str):
        yield from _lines(value)


def _is_short(value: JsonValue) -> bool:
    if isinstance(value, str):
        return not (is_finished(value) or "\n" in value or value.split()[8:])
    return isinstance(value, int | float)
