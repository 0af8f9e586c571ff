"""A tool's arguments, or any value with a JSON schema: checking it, and asking a model for it."""

import json
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import unquote

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match
from jsonschema.validators import validator_for
from pydantic import model_validator
from referencing import Registry

from synergy.models.shapes import Shape
from synergy.tools import Tool
from synergy.tools.results import one_line

_Schema = dict[str, Any]

_SCALARS = {str: "string", int: "integer", float: "number", bool: "boolean", type(None): "null"}
_FORMATS = ("date", "time", "date-time", "uuid")
# Model servers differ on these, so the model reads them as a remark and the check enforces them.
_LIMITS = (
    "default format pattern minLength maxLength minimum maximum exclusiveMinimum "
    "exclusiveMaximum multipleOf minItems maxItems uniqueItems"
).split()
_DEEPEST = 8
_MOST_PARTS = 500


def check_arguments(tool: Tool, arguments: object) -> None:
    """Raises ValueError. What a faulty schema leaves unclear is for the tool itself to judge."""
    if not isinstance(arguments, dict):
        raise ValueError("the arguments must be an object of names and values.")
    try:
        json.dumps(arguments, allow_nan=False, ensure_ascii=False).encode()
    except (TypeError, ValueError, RecursionError):
        raise ValueError("the arguments must be plain JSON values.") from None
    check_value(tool.schema, arguments)


def check_value(schema: _Schema, value: object) -> None:
    """Raises ValueError."""
    if error := best_match(_faults(schema, schema, value)):
        where = ".".join(map(str, error.absolute_path))
        # The message opens with the value, which could crowd out the reason.
        shown = repr(error.instance)
        reason = error.message.replace(shown, shown[:60] + "…" * (len(shown) > 60), 1)
        raise ValueError(f"{one_line(f'{where}: {reason}' if where else reason)}.")


def shape_for(schema: _Schema, title: str) -> type[Shape]:
    """What to ask a model for, to get an object of that schema."""
    strict = {"title": title, **_Strict(schema).whole().schema}

    class Reply(_Reply):
        @classmethod
        def model_json_schema(cls, *args: Any, **options: Any) -> _Schema:
            return deepcopy(strict)

    return Reply


def filled(schema: _Schema, reply: Shape, *, keep_null: bool = False) -> dict[str, Any]:
    """The object that a reply of `shape_for(schema)` stands for.

    A null stands for a field that is left out or, with `keep_null`, for null where that fits.
    """
    assert isinstance(reply, _Reply)
    return dict(_Strict(schema, keep_null).whole().restore(reply.given))


class _Reply(Shape):
    """Holds the reply as it came, since an argument's name need not suit a pydantic field."""

    given: dict[Any, Any]

    @model_validator(mode="before")
    @classmethod
    def _wrap(cls, reply: object) -> object:
        return {"given": reply}


def _faults(root: _Schema, schema: object, value: object) -> list[Any]:
    faults = []
    with suppress(Exception):
        kind = validator_for(root, Draft202012Validator)
        _check_schema(json.dumps(root))
        # Without a registry of its own, jsonschema downloads whatever a $ref names.
        checker = kind(root, registry=Registry(), format_checker=kind.FORMAT_CHECKER)
        for fault in checker.evolve(schema=schema).iter_errors(value):
            faults.append(fault)
    return faults


@lru_cache(maxsize=256)
def _check_schema(written: str) -> None:
    """It takes many times as long as checking a value."""
    schema = json.loads(written)
    validator_for(schema, Draft202012Validator).check_schema(schema)


class _Form(NamedTuple):
    """How a model writes a value, and the way back. A value in another form is left as it is."""

    schema: _Schema
    restore: Callable[[Any], Any] = lambda value: value


class _Strict:
    """Rewrites a schema in the subset that both OpenAI's strict mode and llama.cpp take."""

    def __init__(self, root: _Schema, keep_null: bool = False) -> None:
        self._root, self._keep_null, self._left = root, keep_null, _MOST_PARTS

    def whole(self) -> _Form:
        return self._record(self._merged(self._root), 0)

    def _form(self, written: object, depth: int) -> _Form:
        self._left -= 1
        schema = self._merged(written)
        form = self._bare(schema, depth + 1)
        limits = [
            f"({name}: {json.dumps(schema[name], default=str)})"
            for name in _LIMITS
            if schema.get(name) is not None and name not in form.schema
        ]
        remarks = [_part(schema, "description", str), form.schema.get("description"), *limits]
        about = " ".join(filter(None, remarks))
        return _Form(form.schema | ({"description": about} if about else {}), form.restore)

    def _bare(self, schema: _Schema, depth: int) -> _Form:
        values = [schema["const"]] if "const" in schema else _part(schema, "enum", list)
        if values and all(type(value) in _SCALARS for value in values):
            return _Form(_enum(values))
        kind = schema.get("type")
        if kind in _SCALARS.values():
            return _Form(_scalar(schema))
        if depth > _DEEPEST or self._left < 0:
            return _Form({"type": "string", "description": "Written as JSON."}, _from_json)
        if isinstance(kind, list) and kind:
            return self._union([schema | {"type": k, "description": ""} for k in kind], depth)
        if _part(schema, "properties", dict):
            return self._record(schema, depth)
        if kind == "array" or "items" in schema:
            return self._list(schema, depth)
        if branches := _part(schema, "anyOf", list) or _part(schema, "oneOf", list):
            return self._union(branches, depth)
        if kind == "object":
            is_closed = schema.get("additionalProperties") is False
            is_empty = is_closed and "patternProperties" not in schema
            return self._record(schema, depth) if is_empty else self._pairs(schema, depth)
        plain = [{"type": name} for name in ("string", "number", "boolean")]
        return _Form(_any_of([*plain, {"type": "array", "items": _any_of(plain)}]))

    def _record(self, schema: _Schema, depth: int) -> _Form:
        required = [name for name in _part(schema, "required", list) if isinstance(name, str)]
        listed = _part(schema, "properties", dict)
        forms = {name: self._form(listed.get(name), depth) for name in [*listed, *required]}

        def restore(value: Any) -> Any:
            if not isinstance(value, dict):
                return value
            return {
                name: forms[name].restore(part) if name in forms else part
                for name, part in value.items()
                if part is not None or name in required or self._takes_null(listed.get(name))
            }

        fields = {n: f.schema if n in required else _nullable(f.schema) for n, f in forms.items()}
        return _Form(_closed(fields), restore)

    def _takes_null(self, schema: object) -> bool:
        return self._keep_null and bool(schema) and not _faults(self._root, schema, None)

    def _pairs(self, schema: _Schema, depth: int) -> _Form:
        """An object with keys of the caller's choosing, which strict mode has no way to say."""
        form = self._form(schema.get("additionalProperties"), depth)

        def restore(value: Any) -> Any:
            if isinstance(value, list):
                with suppress(KeyError, TypeError):
                    return {str(pair["key"]): form.restore(pair["value"]) for pair in value}
            return value

        pair = _closed({"key": {"type": "string"}, "value": form.schema})
        return _Form({"type": "array", "items": pair}, restore)

    def _list(self, schema: _Schema, depth: int) -> _Form:
        places = _part(schema, "prefixItems", list) or _part(schema, "items", list)
        item = self._union(places, depth) if places else self._form(schema.get("items"), depth)
        # A small model keeps to a length only if its grammar does. A long one would bloat that.
        bounds = {k: schema[k] for k in ("minItems", "maxItems") if schema.get(k) in range(1, 50)}
        return _Form(
            {"type": "array", "items": item.schema, **bounds},
            lambda value: list(map(item.restore, value)) if isinstance(value, list) else value,
        )

    def _union(self, branches: list[Any], depth: int) -> _Form:
        forms = [self._form(branch, depth) for branch in branches]

        def restore(value: Any) -> Any:
            readings = [form.restore(value) for form in forms]
            changed = [reading for reading in readings if reading != value]
            for branch, reading in zip(branches, readings, strict=True) if changed else ():
                if not _faults(self._root, branch, reading):
                    return reading
            return changed[0] if changed else value

        return _Form(_any_of([form.schema for form in forms]), restore)

    def _merged(self, written: object) -> _Schema:
        """With what its $ref and allOf add."""
        merged: _Schema = {}
        parts, seen = [written], set[int]()
        for part in parts:
            if isinstance(part, dict) and id(part) not in seen:
                seen.add(id(part))
                parts += [self._target(_part(part, "$ref", str)), *_part(part, "allOf", list)]
                both = {
                    "properties": _part(part, "properties", dict) | merged.get("properties", {}),
                    "required": _part(part, "required", list) + merged.get("required", []),
                }
                merged = part | merged | both
        return {key: part for key, part in merged.items() if key not in ("$ref", "allOf")}

    def _target(self, reference: str) -> object:
        start, *steps = unquote(reference).split("/")
        found: Any = self._root if start == "#" else None
        try:
            for step in steps:
                key = step.replace("~1", "/").replace("~0", "~")
                found = found[int(key) if isinstance(found, list) else key]
        except (LookupError, TypeError, ValueError):
            return None
        return found


def _part(schema: _Schema, key: str, kind: type) -> Any:
    """Empty where it is missing or malformed."""
    return schema[key] if isinstance(schema.get(key), kind) else kind()


def _scalar(schema: _Schema) -> _Schema:
    kept = {"type": schema["type"]}
    if schema["type"] == "string" and schema.get("format") in _FORMATS:
        kept["format"] = schema["format"]
    for bound in ("minimum", "maximum") if schema["type"] == "integer" else ():
        if type(schema.get(bound)) is int and abs(schema[bound]) < 2**31:
            kept[bound] = schema[bound]
    return kept


def _enum(values: list[Any]) -> _Schema:
    kinds: dict[str, list[Any]] = {}
    for value in values:
        kinds.setdefault(_SCALARS[type(value)], []).append(value)
    return _any_of([{"type": k} | ({} if k == "null" else {"enum": v}) for k, v in kinds.items()])


def _closed(fields: dict[str, _Schema]) -> _Schema:
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


def _any_of(schemas: list[_Schema]) -> _Schema:
    flat = [branch for schema in schemas for branch in schema.get("anyOf", [schema])]
    distinct = [branch for place, branch in enumerate(flat) if branch not in flat[:place]]
    return {"anyOf": distinct} if len(distinct) > 1 else distinct[0]


def _nullable(schema: _Schema) -> _Schema:
    bare = {key: part for key, part in schema.items() if key != "description"}
    about = {key: part for key, part in schema.items() if key == "description"}
    return _any_of([bare, {"type": "null"}]) | about


def _from_json(value: Any) -> Any:
    try:
        return json.loads(value)
    except (TypeError, ValueError, RecursionError):
        return value
