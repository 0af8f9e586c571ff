"""A tool's result as lines that each make sense when quoted alone."""

import dataclasses
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Set, ValuesView
from enum import Enum
from typing import Any

from pydantic import BaseModel, RootModel

LONGEST = 20_000
NOTHING = "The tool returned nothing."
_DEEPEST = 20
_MOST_VALUES = 100_000

_Tree = str | list["_Tree"] | dict[str, "_Tree"]


def as_text(value: object, hide: Callable[[str], str] = str) -> str:
    """`hide` sees the text before it is cut, since the cut could leave half of a secret."""
    reader = _Reader()
    tree = "" if value is None else reader.read(value)
    text = hide(clean("\n".join(_lines(tree))))
    return _cut(text, reader.left < 0) if text.strip() else NOTHING


def clean(text: str) -> str:
    return text.replace("\0", "").encode(errors="replace").decode()


def one_line(text: str) -> str:
    return " ".join(clean(text).split())[:300].rstrip(".")


class _Reader:
    """Shared parts can make a small object a vast tree, so it reads only so many values."""

    def __init__(self) -> None:
        self.left = _MOST_VALUES

    def read(self, value: object, within: tuple[int, ...] = ()) -> _Tree:
        self.left -= 1
        if id(value) in within or len(within) > _DEEPEST:
            return "…"
        within = (*within, id(value))
        try:
            value = _opened(value)
            if isinstance(value, Mapping):
                return {_word(k): self.read(value[k], within) for k in self._some(value)}
            if isinstance(value, Set):
                value = sorted(value, key=_word)
            if isinstance(value, list | tuple | deque | range | ValuesView):
                return [self.read(item, within) for item in self._some(value)]
            return _word(value)
        except Exception:
            return f"[unreadable {type(value).__name__}]"

    def _some(self, items: Any) -> Iterator[Any]:
        for item in items:
            if self.left < 0:
                return
            yield item


def _opened(value: Any) -> object:
    if isinstance(value, RootModel):
        return value.root
    if isinstance(value, BaseModel):
        kind = type(value)
        excluded = {name for name, field in kind.model_fields.items() if field.exclude}
        computed = {name: getattr(value, name) for name in kind.model_computed_fields}
        return {name: part for name, part in value if name not in excluded} | computed
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if hasattr(value, "_asdict"):
        return value._asdict()
    if hasattr(value, "keys") and not isinstance(value, Mapping):  # Such as a SQLite row.
        return dict(value)
    return value.tolist() if hasattr(value, "tolist") else value


def _word(value: object) -> str:
    if isinstance(value, Enum):
        value = value.value
    if isinstance(value, bytes | bytearray):
        try:
            return value.decode()
        except UnicodeDecodeError:
            return f"[{len(value):,} bytes]"
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def _lines(tree: _Tree) -> Iterator[str]:
    if isinstance(tree, str):
        yield tree
    elif isinstance(tree, list):
        yield from (item if isinstance(item, str) else _row(item) for item in tree)
    else:
        for label, part in _fields(tree):
            if isinstance(part, list) and not all(isinstance(item, str) for item in part):
                yield from (f"{label}: {_row(item)}" for item in part)
            elif isinstance(part, str) and part.strip():
                yield f"{label}: {part.strip()}"
            else:
                yield f"{label}: {_row(part)}"


def _fields(tree: dict[str, _Tree], prefix: str = "") -> Iterator[tuple[str, _Tree]]:
    for key, part in tree.items():
        label = " ".join(f"{prefix} {key}".replace("_", " ").split())
        if isinstance(part, dict) and part:
            yield from _fields(part, label)
        else:
            yield label, part


def _row(tree: _Tree) -> str:
    if isinstance(tree, str):
        text = " ".join(tree.split())
    elif isinstance(tree, list):
        text = ", ".join(_row(i) if isinstance(i, str) else f"({_row(i)})" for i in tree)
    else:
        text = "; ".join(f"{label}: {_row(part)}" for label, part in _fields(tree))
    return text or "none"


def _cut(text: str, has_more: bool) -> str:
    if len(text) <= LONGEST and not has_more:
        return text
    kept = text[: LONGEST - 100]
    # A line is split only if most of the room would otherwise go unused.
    for boundary in "\n ":
        if (end := kept.rfind(boundary)) > len(kept) // 2:
            kept = kept[:end]
            break
    return f"{kept}\n[{'Over ' * has_more}{len(text) - len(kept):,} more characters were left out.]"
