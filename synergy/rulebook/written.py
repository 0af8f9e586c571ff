"""A rulebook as it is written, by a model or a person. `book` checks it."""

from typing import Self

from pydantic import ConfigDict, Field

from synergy.records import Record

YES_OR_NO, ACTION = "yes/no", "action"


class Entry(Record):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    place: str = Field(default="", exclude=True)
    """The file and line that it was read from."""


class Passage(Entry):
    text: str
    at: str = ""
    """The policy's file and line, or its page, and the headings above."""


class Kind(Entry):
    kind: str
    only: tuple[str, ...] = ()
    """All that there are of it. With none, there may always be more."""


class Thing(Entry):
    thing: str
    kind: str
    called: str = ""


class Term(Entry):
    term: str
    """With its arguments, as in `price(item I)`."""
    type: str = YES_OR_NO
    says: str
    denies: str = ""
    asks: str = ""


class Rule(Entry):
    id: str
    quotes: tuple[Passage, ...] = ()
    logic: str
    overrides: tuple[str, ...] = ()
    strict: bool = False
    """It states how things are, so it also shows that no rule to the contrary applies."""
    reads: str = ""
    """Code writes it for the reviewer, and never goes by it."""
    supposed: bool = Field(default=False, exclude=True)
    """It replaces whatever else sets the same thing."""


class Untranslated(Entry):
    quotes: tuple[Passage, ...]
    why: str
    affects: tuple[str, ...] = ()
    """An answer that rests on one of these terms is unknown."""


class Rulebook(Entry):
    policy: str = ""
    kinds: tuple[Kind, ...] = ()
    things: tuple[Thing, ...] = ()
    terms: tuple[Term, ...] = ()
    rules: tuple[Rule, ...] = ()
    untranslated: tuple[Untranslated, ...] = ()
    differences: tuple[str, ...] = ()
    """Cases on which a second translation differed."""
    background: tuple[Passage, ...] = ()
    """What states no rule or fact."""

    def __add__(self, other: "Rulebook") -> Self:
        lists = ("kinds", "things", "terms", "rules", "untranslated", "differences", "background")
        joined = {name: getattr(self, name) + getattr(other, name) for name in lists}
        return self.model_copy(update=joined | {"policy": self.policy or other.policy})

    @property
    def passages(self) -> list[Passage]:
        quoted = [quote for rule in self.rules for quote in rule.quotes]
        quoted += (quote for left_out in self.untranslated for quote in left_out.quotes)
        return list({(p.at, p.text): p for p in (*quoted, *self.background)}.values())
