"""One reading of each of a question's words, and the tests on rows that it states."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from synergy.small.tables.parts import Part
from synergy.small.tables.query import Condition
from synergy.small.tables.question import (
    CONTRASTING,
    NEGATING,
    Question,
)
from synergy.tables.schema import Column, Table
from synergy.text.words import AUXILIARIES

_REACH = 5
"""How many words may part a negation from what it denies."""


@dataclass(frozen=True)
class Stated:
    """A test of one column, which for a range has two ends."""

    conditions: tuple[Condition, ...]
    start: int
    end: int

    @property
    def column(self) -> Column:
        return self.conditions[0].column


@dataclass(frozen=True)
class Reading:
    question: Question
    table: Table
    weight: Column | None
    parts: tuple[Part, ...]

    @property
    def read(self) -> frozenset[int]:
        return frozenset().union(*(part.places | part.shared for part in self.parts))

    def of(self, kind: str) -> list[Part]:
        return sorted((part for part in self.parts if part.kind == kind), key=lambda p: p.at)

    def cues(self) -> list[tuple[int, str]]:
        """The words that no part has taken."""
        return [(n, self.question.word(n)) for n in self.question.places if n not in self.read]

    def says(self, words: Collection[str]) -> bool:
        return any(word in words for _, word in self.cues())

    def follows(self, column: Column, words: Collection[str]) -> bool:
        """Whether one of the words leads to the column's name."""
        named = (part for part in self.parts if part.column == column)
        return any(self.question.before(part.at) in words for part in named)

    @property
    def rows(self) -> list[int]:
        """Where it names what is counted."""
        named = (p for p in self.parts if p.kind == "noun" or (p.column and p.column.role == "id"))
        return [part.at for part in named if part.kind != "condition"]

    @property
    def rates(self) -> list[int]:
        return [n for n, word in self.cues() if word in ("rate", "rates")]

    @property
    def compares(self) -> bool:
        is_yes_or_no = self.question.word(0) in AUXILIARIES and not self.says(["many"])
        return (is_yes_or_no or self.says(CONTRASTING)) and not self.of("threshold")


def stated_in(reading: Reading) -> list[Stated] | None:
    """With each negation applied, and a column's values joined. None if a word is left over."""
    question, found = reading.question, list[Stated]()
    negations = [n for n, word in reading.cues() if word in NEGATING]
    for part in reading.of("condition"):
        own = part.value
        one, last = Stated(own, part.at, max(part.places) + 1), found[-1] if found else None
        before = [n for n in negations if one.start - _REACH <= n < one.start]
        if before and own[1:]:
            return None
        gap = {question.word(n) for n in range(last.end, one.start)} if last else set()
        if before:
            negations = [n for n in negations if n not in before]
            one = replace(one, conditions=(own[0].negated(),))
        earlier = next((other for other in found[::-1] if other.column == one.column), None)
        if earlier and (both := _either(earlier, one, gap, reading)):
            found[found.index(earlier)] = both
        elif "or" in gap or (last and last.conditions[0].op == "!=" and gap == {"and"}):
            return None
        else:
            found.append(one)
    return None if negations else found


def _either(first: Stated, second: Stated, gap: set[str], reading: Reading) -> Stated | None:
    """One test for two values of a column, as in "York or Hull" and "not in York or Hull"."""
    one, other = first.conditions[0], second.conditions[0]
    is_listed = gap <= {"or", "and", ",", "in", "on"}
    if one.column != other.column or one.op not in ("=", "!="):
        return None
    if one.op == other.op and one.values == other.values:
        return first
    if other.op != one.op and not (other.op == "=" and is_listed):
        return None
    is_log = any(part.column in reading.table.repeated_ids for part in reading.of("column"))
    if (is_log or one.column.choices) and not ("or" in gap or reading.compares):
        return None  # One user, or one list, can have both.
    values = tuple(dict.fromkeys(one.values + other.values))
    return Stated((replace(one, values=values),), first.start, second.end)
