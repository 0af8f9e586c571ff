"""Entities, the relations between them, and which names are one thing. These are stored."""

from datetime import UTC, datetime
from typing import Literal

from synergy.records import Record, Source, content_id

State = Literal["holds", "denied", "planned", "ended"]


class Entity(Record):
    """A thing as one text names it. The same name in another text is another, until they merge."""

    id: str
    name: str
    kind: str = ""
    about: str = ""
    other_names: tuple[str, ...] = ()
    is_full_name: bool = False
    """The name would pick it out in any other text too, as a first name would not."""
    file: str = ""
    """Empty for one that claims name."""

    @property
    def label(self) -> str:
        return f'"{self.name}" in {self.file or "the claims"}'


class Relation(Record):
    """`subject` and `object` are the ids of entities, and `source` is that of a passage."""

    subject: str
    type: str
    object: str
    state: State = "holds"
    since: str = ""
    until: str = ""
    quote: str
    source: str = ""
    claim: str = ""
    recorded: str


class Related(Record):
    """What was read in some claims, or in one part of a document."""

    type: Literal["related"] = "related"
    entities: tuple[Entity, ...] = ()
    relations: tuple[Relation, ...] = ()
    audience: tuple[str, ...] = ()
    claims: tuple[str, ...] = ()
    """Those that a model has read."""
    part: str = ""
    """The digest of the part."""
    file: str = ""
    sources: tuple[Source, ...] = ()


class Compared(Record):
    """A model has seen these entities side by side, and is not asked about them again."""

    type: Literal["compared"] = "compared"
    entities: tuple[str, ...]


class Merged(Record):
    """Two names of one thing. Once it is undone, the two stay apart."""

    type: Literal["merged"] = "merged"
    id: str
    one: Entity
    other: Entity
    by: str
    recorded: str
    undone: bool = False

    @property
    def key(self) -> str:
        return f"merged/{self.id}/{self.undone}"

    @classmethod
    def of(cls, one: Entity, other: Entity, by: str) -> "Merged":
        id = content_id(sorted((one.id, other.id)))[:8]
        return cls(id=id, one=one, other=other, by=by, recorded=timestamp())


def timestamp(at: float | None = None) -> str:
    """In UTC. By default, now."""
    time = datetime.now(UTC) if at is None else datetime.fromtimestamp(at, UTC)
    return time.strftime("%Y-%m-%dT%H:%M:%SZ")
