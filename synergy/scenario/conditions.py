"""A phase's `when`. It is parsed as a Python expression and then only read: nothing is run."""

import ast
import operator
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from synergy.errors import InputError
from synergy.scenario.fields import suggest

INPUTS = "inputs"
TEXT = {"type": "string"}
"""The output of a phase that has no schema."""

_Schema = dict[str, Any]
_MAX_CHARACTERS = 500
_WORDS = {"true": True, "false": False, "null": None}
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_NUMBER = re.compile(r"[-+]?(\d+|[1-9]\d{0,2}(,\d{3})+)?(\.\d+)?(?<=\d)(e[-+]?\d+)?")
_SIGNS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda part, whole: part in whole,
    ast.NotIn: lambda part, whole: part not in whole,
}
_ORDERS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
_KINDS = {
    "integer": "number",
    "int": "number",
    "float": "number",
    "str": "string",
    "bool": "boolean",
}
_FORMS = {"number": (0, "a number, such as 1500.5"), "boolean": (True, "true or false")}
_FORM = 'Write it as in: score.fit >= 70 and triage.kind == "bug".'


def name_in_conditions(phase: str) -> str:
    return re.sub(r"\W+", "_", phase).lower()


def inputs_schema(names: Iterable[str]) -> _Schema:
    return {"properties": {name: {} for name in names}}


class Condition:
    def __init__(self, text: str) -> None:
        """Raises InputError."""
        self._text = " ".join(text.split())
        if len(self._text) > _MAX_CHARACTERS:
            raise InputError(f"a condition has {_MAX_CHARACTERS} characters at most.")
        try:
            self._root = ast.parse(self._text, mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            raise InputError(f"this is no condition. {_FORM}") from None

    @property
    def names(self) -> set[str]:
        return {node.id.lower() for node in ast.walk(self._root) if isinstance(node, ast.Name)}

    def check(self, schemas: Mapping[str, _Schema]) -> None:
        """Raises InputError for what no output could satisfy, such as a field that it lacks."""
        _check_truth(self._root, schemas)

    def misfits(
        self, inputs: Mapping[str, str], schemas: Mapping[str, _Schema]
    ) -> Iterator[tuple[str, str]]:
        """Each input that it cannot compare, with what it must be."""
        known, nodes = {**schemas, INPUTS: inputs_schema(inputs)}, list(ast.walk(self._root))
        # As in: inputs.size == "any" or inputs.size > 5
        expected = {"", *(_like(n.value, "") for n in nodes if isinstance(n, ast.Constant))}
        for own, other in _compared_sides(nodes):
            match own:
                case ast.Attribute(ast.Name(whole), name) if whole.lower() == INPUTS:
                    kind = str(_schema(other, known).get("type"))
                    like, form = _FORMS.get(_KINDS.get(kind, kind), ("", ""))
                    value = _like(inputs[name], like)
                    if form and isinstance(value, str) and value not in expected:
                        yield name, form

    def holds(self, values: Mapping[str, Any]) -> bool:
        """A phase that was skipped, like a field that was left out, is null."""
        try:
            return bool(_value(self._root, values))
        except TypeError as error:
            raise InputError(f"The condition `{self._text}` compares unlike things.") from error


def _compared_sides(nodes: Iterable[ast.AST]) -> Iterator[tuple[ast.expr, ast.expr]]:
    """Each pair both ways round."""
    for node in (node for node in nodes if isinstance(node, ast.Compare)):
        sides = [node.left, *node.comparators]
        for sign, left, right in zip(node.ops, sides, sides[1:], strict=False):
            if not isinstance(sign, ast.In | ast.NotIn):
                yield from ((left, right), (right, left))


def _value(node: ast.expr, values: Mapping[str, Any]) -> Any:
    match node:
        case ast.BoolOp(sign, parts):
            return (all if isinstance(sign, ast.And) else any)(_value(p, values) for p in parts)
        case ast.UnaryOp(ast.Not(), inner):
            return not _value(inner, values)
        case ast.Compare(first, signs, rest):
            sides = [_value(side, values) for side in (first, *rest)]
            return all(map(_compared, signs, sides, sides[1:]))
        case ast.Attribute(whole, field):
            return found.get(field) if isinstance(found := _value(whole, values), dict) else None
        case ast.Name(name):
            return _WORDS.get(name.lower(), values.get(name.lower()))
    return ast.literal_eval(node)


def _compared(sign: ast.cmpop, left: Any, right: Any) -> bool:
    if isinstance(sign, ast.In | ast.NotIn) and isinstance(right, list | tuple):
        is_among = any(_compared(ast.Eq(), left, item) for item in right)
        return is_among == isinstance(sign, ast.In)
    if isinstance(sign, _ORDERS):  # "9" is under "10", and a blank is neither under nor over.
        numbers = [None if side == "" else _like(side, 0) for side in (left, right)]
        left, right = (left, right) if any(isinstance(n, str) for n in numbers) else numbers
    if (left is None or right is None) and not isinstance(sign, ast.Eq | ast.NotEq):
        return isinstance(sign, ast.NotIn)
    return bool(_SIGNS[type(sign)](_like(left, right), _like(right, left)))


def _like(value: Any, other: Any) -> Any:
    """Text may spell a number or true. Its case and a closing full stop do not count."""
    if not isinstance(value, str):
        return value
    text = value.strip().casefold()
    word = text.removesuffix(".")
    if isinstance(other, bool):
        return _TRUTHS.get(word, text)
    if isinstance(other, int | float) and _NUMBER.fullmatch(word):
        return float(word.replace(",", ""))
    return word


def _check_truth(node: ast.expr, schemas: Mapping[str, _Schema]) -> None:
    match node:
        case ast.BoolOp(_, parts):
            for part in parts:
                _check_truth(part, schemas)
        case ast.UnaryOp(ast.Not(), inner):
            _check_truth(inner, schemas)
        case ast.Compare(first, signs, rest) if all(type(sign) in _SIGNS for sign in signs):
            sides = [_schema(side, schemas) for side in (first, *rest)]
            for sign, left, right in zip(signs, sides, sides[1:], strict=False):
                _check_pair(sign, left, right)
        case ast.Attribute(ast.Name(name)) if name == INPUTS:  # The text "false" is not empty.
            raise InputError(f"compare the input, as in {ast.unparse(node)} == true.")
        case ast.Name(name) if schemas.get(name.lower()) is TEXT:  # Nor is the reply "No".
            raise InputError(f'compare the text, as in {name} == "yes" or {name} != null.')
        case _:
            _schema(node, schemas)


def _schema(node: ast.expr, schemas: Mapping[str, _Schema]) -> _Schema:
    match node:
        case ast.Name(name) if name.lower() in _WORDS:
            return _constant(_WORDS[name.lower()])
        case ast.Name(name) if name.lower() in schemas:
            return schemas[name.lower()]
        case ast.Name(name) if name == INPUTS:
            raise InputError("this scenario has no inputs. List them, as in 'inputs: [NAME]'.")
        case ast.Name(name):
            hint = suggest(name, schemas)
            raise InputError(f"there is no phase {name!r} before it. {hint} Put text in quotes.")
        case ast.Attribute(whole, field):
            root = whole
            while isinstance(root, ast.Attribute):
                root = root.value
            outer = _schema(whole, schemas)
            if field in (fields := outer.get("properties", {})):
                return _plain(fields[field], _schema(root, schemas))
            hint = suggest(field, fields) if fields else "Give it an 'output' with a schema."
            raise InputError(f"{ast.unparse(whole)} has no field {field!r}. {hint}")
    try:
        return _constant(ast.literal_eval(node))
    except (ValueError, TypeError):
        raise InputError(f"a condition cannot hold `{ast.unparse(node)}`. {_FORM}") from None


def _plain(schema: Any, root: _Schema) -> _Schema:
    """Past a reference, and past "or null"."""
    if not isinstance(schema, dict):
        return {}
    if len(own := [s for s in schema.get("anyOf", ()) if s != {"type": "null"}]) == 1:
        return _plain(own[0], root)
    known = root.get("$defs", {}) | root.get("definitions", {})
    found = known.get(schema.get("$ref", "").rpartition("/")[2], schema)
    return found if isinstance(found, dict) else {}


def _constant(value: Any) -> _Schema:
    if isinstance(value, list | tuple):
        return {"among": list(value)}
    return {} if value is None else {"type": type(value).__name__, "among": [value]}


def _check_pair(sign: ast.cmpop, left: _Schema, right: _Schema) -> None:
    kinds = {_KINDS.get(own, own) for s in (left, right) if isinstance(own := s.get("type"), str)}
    if len(kinds) > 1 and not isinstance(sign, ast.In | ast.NotIn):
        raise InputError(f"it compares {' with '.join(sorted(kinds))}.")
    for field, given in ((left, right), (right, left)):
        options = field.get("enum", ())
        for value in given.get("among", ()) if options and type(sign) not in _ORDERS else ():
            if not any(_compared(ast.Eq(), value, option) for option in options):
                raise InputError(f"it is never {value!r}. {suggest(str(value), map(str, options))}")
