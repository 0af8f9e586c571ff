"""The Python API that `synergy` exports. The command line is a thin layer over it."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")


def many(items: Sequence[T]) -> Sequence[T]:
    """A lone path or sentence is one item, not a sequence of letters."""
    return [items] if isinstance(items, str | Path) else items  # type: ignore[list-item]
