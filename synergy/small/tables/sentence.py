"""A question's words, and where they name a table's columns and values."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from synergy.small.tables import vocabulary as v
from synergy.tables.profile import Field
from synergy.tables.query import Condition, Op
from synergy.tables.storage import Table
from synergy.text.words import stem

_LONGEST = 12
_PARTED = 4
REACH = 4
"""How many words may part a value from its column, or from a negation."""


@dataclass(frozen=True)
class Mention:
    field: Field
    values: tuple[str, ...] = ()
    """Empty if it names the column itself."""
    whole: bool = True
    """Not only a part of the name or the value."""
    start: int = 0
    end: int = 0
    opposite: bool = False
    """As "stayed" names the column Churn."""
    rivals: tuple[Field, ...] = ()
    """Other columns that the same words fit as well."""


def mentions(question: str, table: Table) -> list[Mention]:
    said = v.tokens(question)
    keys, phrases = list(map(stem, said)), _phrases(question, table)
    found: list[list[Mention]] = []
    start = 0
    while start < len(said):
        options: list[Mention] = []
        before = found[-1] if found else []
        for end in range(min(start + _LONGEST, len(said)), start, -1):
            known = phrases.get(tuple(keys[start:end]), [])
            options = [replace(m, start=start, end=end) for m in known]
            if options := [m for m in options if _is_meant(m, said, question, before)]:
                break
        options = options or [
            replace(mention, start=start, end=start + 1, opposite=opposite)
            for key, opposite in v.alike(said[start])
            for mention in phrases.get((key,), [])
        ]
        found += [options] if options else []
        start = options[0].end if options else start + 1
    return [_chosen(options, found, said) for options in found]


def _phrases(question: str, table: Table) -> dict[tuple[str, ...], list[Mention]]:
    phrases: dict[tuple[str, ...], list[Mention]] = defaultdict(list)
    noun, fields = table.profile.noun, table.profile.fields
    has_revenue = any({"revenue", "sales"} & {*v.tokens(field.name)} for field in fields)
    for field in fields:
        for keys, whole in _forms(field.name, noun):
            phrases[keys].append(Mention(field, (), whole))
        if field.kind == "number" and v.is_money(field.name, noun) and not has_revenue:
            for said in (["revenue"], ["sales"], [noun, "value"]):
                phrases[tuple(map(stem, said))].append(Mention(field))
        if field.kind != "text" or field.doubt:
            continue
        is_listed = len(field.values) == field.distinct
        for value in map(str, field.values if is_listed else table.values_in(question, field)):
            said = v.tokens(value)
            # "No internet service" among Yes and No says nothing about its own column.
            if value in (field.yes, field.no) or (field.yes and v.NEGATING.intersection(said[:1])):
                continue
            for keys, whole in _forms(value, noun):
                if whole or (is_listed and len(said) <= _PARTED):
                    phrases[keys].append(Mention(field, (value,), whole))
    return phrases


def _forms(name: str, noun: str) -> Iterator[tuple[tuple[str, ...], bool]]:
    """The name as it is, without its trimmings, and each telling part of it."""
    said = v.tokens(name)[:_LONGEST]
    keys = tuple(map(stem, said))
    bare = re.sub(
        r"^(is|has|num|n|number of|no of) ", "", " ".join(v.tokens(re.sub(r"\(.*", "", name)))
    )
    for form in dict.fromkeys([keys, tuple(map(stem, bare.split())), (stem("".join(said)),)]):
        yield form, True
    telling = [
        n
        for n, word in enumerate(said)
        if (not v.is_plain(word) or word in v.PEOPLE)
        and v.number(word) is None
        and stem(word) != stem(noun)
    ]
    yield from ((keys[a : b + 1], False) for a in telling for b in telling if a <= b)


def _is_meant(
    mention: Mention, said: Sequence[str], question: str, before: Sequence[Mention]
) -> bool:
    """`before` holds the readings of the mention before it."""
    words = said[mention.start : mention.end]
    previous, following = "".join(said[: mention.start][-1:]), "".join(said[mention.end :][:1])
    if not mention.whole:
        # A part must be the very word, as "bill" is not in Billing, and no number's unit.
        is_unit = words[0].removesuffix("s") in v.UNITS and v.number(previous) is not None
        is_rows = mention.field.kind == "date" and words[0].endswith("s")  # Signups, signup_date.
        return _is_very_word(mention, said) and not is_unit and not is_rows
    if mention.values and all(v.is_plain(w) or v.number(w) is not None for w in words):
        # A value such as A, IN or 3 counts after its column's name, or with its capitals.
        (value,) = mention.values
        follows = any(m.field == mention.field and mention.start - m.end < 2 for m in before)
        is_place = value.isupper() and len(value) > 1 and previous in ("in", "the")
        return (
            follows
            or is_place
            or (value[0].isupper() and bool(re.search(rf" {re.escape(value)}\b", question)))
        )
    is_past = words[-1].endswith("ed") and not "".join(mention.values).lower().endswith("ed")
    is_churn = any(key == "churn" for key, _ in v.alike(words[-1]))
    if mention.values and (is_past or previous == "to") and not is_churn:
        return False  # A ticket that was opened need not be Open.
    # A column called Total, Count or Rate is not meant in "total revenue" or "number of".
    is_cue = len(words) == 1 and (words[0] in v.MEASURES or words[0] in v.ORDERS)
    return not (is_cue and following and (not v.is_plain(following) or words[0] == "number"))


def _is_very_word(mention: Mention, said: Sequence[str]) -> bool:
    own = v.tokens("".join(mention.values) or mention.field.name)
    return said[mention.start].removesuffix("s") in [word.removesuffix("s") for word in own]


def _chosen(options: list[Mention], every: list[list[Mention]], said: Sequence[str]) -> Mention:
    """First a value beside its column's name, then a whole name, the very word, and a column."""
    others = [other for other in every if other is not options]
    named = [m for other in others for m in other if not m.values]
    sure = [other[0].field for other in others if len(other) == 1]

    def fit(mention: Mention) -> tuple[bool, ...]:
        gaps = [
            max(m.start - mention.end, mention.start - m.end)
            for m in named
            if m.field == mention.field
        ]
        is_beside = bool(mention.values) and min(gaps, default=3) < 3
        very = _is_very_word(mention, said)
        return is_beside, mention.whole, very, not mention.values, mention.field in sure

    best = [mention for mention in options if fit(mention) == max(map(fit, options))]
    first = best[0]
    values = dict.fromkeys(value for m in best if m.field == first.field for value in m.values)
    rivals = dict.fromkeys(m.field for m in best if m.field != first.field)
    return replace(first, values=tuple(values), rivals=tuple(rivals))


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
    """Each word is taken when it is understood, so what is left was not."""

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
