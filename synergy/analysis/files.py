"""A file that may hold tables."""

from dataclasses import dataclass
from pathlib import Path

SUFFIXES = (".csv", ".tsv", ".xlsx", ".json", ".jsonl")


@dataclass(frozen=True)
class File:
    path: Path
    name: str
    """As a citation shows it."""
    audience: tuple[str, ...] = ()
