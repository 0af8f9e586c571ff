"""What a model can be asked to return, and how its reply is read."""

import json
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model


def _tighten(schema: dict[str, Any]) -> None:
    schema["additionalProperties"] = False
    for field in schema["properties"].values():
        field.pop("title", None)  # It only repeats the key, at a cost in tokens.


class Shape(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True, json_schema_extra=_tighten)


Text = Annotated[str, Field(min_length=1)]


def choice(options: list[str]) -> Any:
    """The type of a field that must be one of the options."""
    literal: Any = Literal
    # A lone option would be written as `const`, which fewer servers take than `enum`.
    field = Field(json_schema_extra=lambda schema: _as_enum(schema, options))
    return Annotated[literal[tuple(options)], field]


def shape(name: str, /, **fields: Any) -> type[Shape]:
    return create_model(name, __base__=Shape, **fields)


def one_of(name: str, key: str, options: list[str], **others: Any) -> type[Shape]:
    """A reply shape whose first field must be one of the options."""
    return shape(name, **{key: choice(options)}, **others)


def _as_enum(schema: dict[str, Any], options: list[str]) -> None:
    schema.pop("const", None)
    schema["enum"] = options


def json_object(text: str) -> object:
    """The first JSON object, even if the model wrapped it in a fence or a remark."""
    try:
        value, _ = json.JSONDecoder(strict=False).raw_decode(text[text.index("{") :])
        json.dumps(value, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        raise ValueError("it is not a complete JSON object.") from None
    return value


def describe(error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    faults = [f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:3]]
    return "; ".join(faults) + "."
