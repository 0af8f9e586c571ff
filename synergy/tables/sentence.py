"""A question's words. Each is taken when it is understood, so what is left was not."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from synergy.tables import vocabulary as v
from synergy.tables.mentions import Mention, mentions
from synergy.tables.profile import Field
from synergy.tables.query import Condition, Op
from synergy.tables.storage import Table
from synergy.text.words import stem

REACH = 4
"""How many words may part a value from its column, or from a negation."""


@dataclass(frozen=True)
class Stated:
    """A condition, and the words that state it."""

    condition: Condition
    start: int
    end: int

    @property
    def is_flag(self) -> bool:
        return self.condition.field.yes is not None


class Sentence:
    def __init__(self, question: str, table: Table) -> None:
        self.table, self.profile = table, table.profile
        self.words = v.tokens(question)
        self.mentions = mentions(question, table)
        self.taken = {n for m in self.mentions for n in range(m.start, m.end)}
        self.columns = [mention for mention in self.mentions if not mention.values]
        """The columns that are named and not yet used."""
        self.notes: list[str] = []

    def word(self, position: int) -> str:
        """Empty if it is taken, or outside the question."""
        is_free = 0 <= position < len(self.words) and position not in self.taken
        return self.words[position] if is_free else ""

    def free(self) -> Iterator[tuple[int, str]]:
        return ((n, self.words[n]) for n in range(len(self.words)) if self.word(n))

    def is_noun(self, position: int) -> bool:
        """Whether the word there stands for the rows, as "customers" does."""
        word = "".join(self.words[position : position + 1]) if position >= 0 else ""
        return word in v.PEOPLE or stem(word) == stem(self.profile.noun)

    def has(self, *words: str) -> bool:
        return any(word in self.words for word in words)

    def before(self, mention: Mention) -> str:
        """The word that leads to it, as "which" does in "which type of plan"."""
        skipped = ("of", "type", "kind", "the")
        said = [w for w in self.words[: mention.start] if w not in skipped and not w.isdecimal()]
        return said[-1] if said else ""

    def take(self, pattern: str, *, before: int = -1, after: int = -1) -> bool:
        """Takes the free words that match and end at `before`, or start at `after`."""
        for length in (3, 2, 1):
            span = range(before - length, before) if after < 0 else range(after, after + length)
            said = [self.word(n) for n in span]
            if all(said) and re.fullmatch(pattern, " ".join(said)):
                self.taken.update(span)
                return True
        return False

    def comparison(self, start: int, end: int) -> Op | None:
        """Takes one that stands before `start`, as "at least" does, or after `end`."""
        for op, phrases in v.COMPARING.items():
            if self.take(phrases, before=start):
                return op
        if self.take(r"\+|(or|and) (more|over|above|higher|longer|older|later|up)", after=end):
            return ">="
        if self.take("(or|and) (less|fewer|under|below|lower|younger|earlier)", after=end):
            return "<="
        return None

    def column_near(self, start: int, end: int, fields: Collection[Field]) -> Mention | None:
        """The closest of these that is named. One that follows must follow closely."""

        def gap(mention: Mention) -> float:
            after = mention.start - end
            return start - mention.end + 0.5 if after < 0 else 2 * after

        named = (m for m in self.mentions if not m.values and m.field in fields)
        return min((m for m in named if gap(m) <= REACH), key=gap, default=None)

    def stated(self, condition: Condition, start: int, end: int, name: Mention | None) -> Stated:
        """Uses up the column's name, and a negation between that and the value."""
        if name:
            start, end = min(start, name.start), max(end, name.end)
            self.columns = [mention for mention in self.columns if mention != name]
        for n in range(start, end):
            if self.word(n) in v.NEGATING:
                self.taken.add(n)
                condition = condition.negated()
        return Stated(condition, start, end)
