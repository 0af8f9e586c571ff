"""YAML read with the line of every field, so that a mistake can be pointed at."""

import difflib
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any, cast

import yaml

from synergy.errors import InputError
from synergy.files import read_text

Place = tuple[str | int, ...]

_MAX_VALUES = 20_000
_MAX_DEPTH = 24
_PLAIN = "expected text, numbers, lists and named values."


def suggest(wrong: str, known: Iterable[str]) -> str:
    known = list(known)
    close = difflib.get_close_matches(wrong.lower(), known, n=1)
    return f"Did you mean {close[0]!r}?" if close else f"Choose from: {', '.join(known)}."


class Fields:
    """A scenario's fields as Python gave them."""

    def __init__(self, data: dict[str, Any]) -> None:
        self.data, self.folder = data, Path.cwd()
        self.blanks: dict[Place, str] = {(k,): "null" for k, v in data.items() if v is None}
        """The fields with no value, each as it is written: empty, or as null."""

    def where(self, place: Place) -> str:
        field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in place)
        return field[1:] or "scenario"

    def error(self, place: Place, message: str) -> InputError:
        return InputError(f"{self.where(place)}: {message}")

    def typed(self, place: Place) -> Any:
        """With its own types, for what no schema covers."""
        value = reduce(getitem, place, cast(Any, self.data))
        try:
            return json.loads(json.dumps(value, allow_nan=False))
        except (TypeError, ValueError) as error:
            raise self.error(place, _PLAIN) from error

    @contextmanager
    def at(self, *place: str | int) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise self.error(place, str(error)) from error


class LocatedYaml(Fields):
    """Scalars stay text until the schema types them, so an option called `no` is not False."""

    def __init__(self, path: Path, expected: str = "'roles:'. Try `synergy new scenario`") -> None:
        self.path, self.folder = path, path.resolve().parent
        self.text = read_text(path)
        self.nodes: dict[Place, yaml.Node] = {}
        self.blanks = {}
        self._lines: dict[Place, int] = {(): 1}
        try:
            root = yaml.compose(self.text, yaml.SafeLoader)
        except yaml.MarkedYAMLError as error:
            mark = error.problem_mark or error.context_mark
            raise InputError(
                f"{path}:{mark.line + 1 if mark else 1}: not valid YAML: {error.problem}. "
                "Indent with spaces, and put quotes around text that holds a colon "
                "or starts with {."
            ) from error
        except (yaml.YAMLError, RecursionError) as error:
            raise InputError(f"{path}:1: not valid YAML: {str(error).splitlines()[0]}.") from error
        if not isinstance(root, yaml.MappingNode):
            raise self.error((), f"expected fields such as {expected}.")
        self.data = self._plain(root, ())

    def where(self, place: Place) -> str:
        known = next(place[:n] for n in range(len(place), -1, -1) if place[:n] in self._lines)
        return f"{self.path}:{self._lines[known]}: {super().where(place)}"

    def typed(self, place: Place) -> Any:
        try:
            value = yaml.SafeLoader("").construct_document(self.nodes[place])
            return json.loads(json.dumps(value, default=str, allow_nan=False))
        except (yaml.YAMLError, TypeError, ValueError) as error:
            raise self.error(place, _PLAIN) from error

    def _plain(self, node: yaml.Node, place: Place) -> Any:
        self.nodes[place] = node
        self._lines.setdefault(place, node.start_mark.line + 1)
        if len(self.nodes) > _MAX_VALUES or len(place) > _MAX_DEPTH:
            raise self.error(place[:1], "too large or too deeply nested. Check its aliases.")
        if isinstance(node, yaml.SequenceNode):
            return [self._plain(item, (*place, n)) for n, item in enumerate(node.value)]
        if isinstance(node, yaml.ScalarNode):
            return node.value.encode(errors="replace").decode()
        fields = {}
        for key, value in node.value:
            here = (*place, str(key.value))
            repeated, self._lines[here] = here in self._lines, key.start_mark.line + 1
            if repeated:
                raise self.error(here, "appears twice. Remove or rename one.")
            if value.tag.endswith(":null"):
                self.blanks[here] = value.value
            else:
                fields[str(key.value)] = self._plain(value, here)
        return fields
