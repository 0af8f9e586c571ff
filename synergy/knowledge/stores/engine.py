"""What the store needs of a graph database."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from synergy.records import Table

LABELS = ("Member", "Claim", "Entity", "Source")


class Batch(NamedTuple):
    """Cypher that speaks of `row`, and the rows to run it for."""

    cypher: str
    rows: Sequence[Mapping[str, object]]
    edge: str = ""
    """If it makes edges, their type. A row then has the two keys and the schema's properties."""


class Engine(Protocol):
    def rows(self, cypher: str, values: Mapping[str, object]) -> list[Any]: ...

    def write(self, batches: Sequence[Batch]) -> None:
        """On a server, all of them or none."""

    def table(self, cypher: str, values: Mapping[str, object], most: int, seconds: float) -> Table:
        """For Cypher from outside, once it has passed the allow-list."""

    def close(self) -> None: ...
