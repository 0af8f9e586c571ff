"""What the encoders take a word to mean, where it spells nothing in the table."""

from collections.abc import Iterator, Sequence
from functools import partial

from synergy.models.embedder import similarity
from synergy.models.encoder import each
from synergy.models.entailer import entailment
from synergy.small.tables.parts import Part, readings_of
from synergy.small.tables.query import Condition, yes_and_no
from synergy.small.tables.question import (
    Question,
)
from synergy.small.tables.wording import spoken
from synergy.tables.database import Database
from synergy.tables.meaning import is_a_summary
from synergy.tables.results import as_text
from synergy.tables.schema import Column, Table
from synergy.text.words import spaced, stem

_MOST_COLUMNS = 60
_ON_THE_TOPIC = 2
_NEAREST = 2
_SAMPLE_ROWS = 4
# Cosine similarity under MiniLM.
NEAR = 0.35
_NEAR_VALUE = 0.45
_IS_A_VALUE = 0.6
# In the entailer's log odds.
_DESCRIBES = -3.2


def nouns_among(
    question: Question, places: Sequence[int], table: Table, db: Database
) -> list[Part]:
    """The words among these that may be what the rows are, as "riders" for members. Best first."""
    if is_a_summary(table):
        return []
    places = [n for n in places if not _values_like(question.word(n), table.columns, _IS_A_VALUE)]
    said = {n: question.word(n).removesuffix("s") + "s" for n in places}
    if table.noun == "rows":
        cells = ", ".join(c.sql for c in table.columns[:_MOST_COLUMNS] if c.role != "date") or "*"
        rows = as_text(db.select(f"SELECT {cells} FROM {table.sql} LIMIT {_SAMPLE_ROWS}"))
        shown = [spaced(row)[:500] for row in rows.splitlines()]
        about = {n: f"This is a record about {word}." for n, word in said.items()}
        fit = {n: max(each(partial(entailment, claim=about[n]), shown)) for n in said}
    else:
        said |= {n: "people" for n in places if question.word(n) == "people"}
        asked = "How many {} are there?".format
        near = (n for n, word in said.items() if similarity(word, table.noun) >= NEAR)
        fit = {n: entailment(asked(table.noun), asked(said[n])) for n in near}
        fit |= {n: 0 for n in fit if said[n] == "people"}
    best = sorted((n for n in fit if fit[n] >= _DESCRIBES), key=lambda n: -fit[n])
    return [Part("noun", frozenset([n]), "meaning", value=said[n]) for n in best]


def by_meaning(
    question: Question, places: Sequence[int], columns: Sequence[Column], table: Table, db: Database
) -> list[Part]:
    """For words that spell nothing: the nearest columns and values, and what the text mentions."""
    columns, found = [c for c in columns[:_MOST_COLUMNS] if not c.expression], list[Part]()
    flags = [column for column in columns if column.is_flag]
    topics = each(lambda c: entailment(question.text, f"This is about {spoken(c)}."), flags)
    on_topic = sorted(flags, key=lambda column: -topics[flags.index(column)])[:_ON_THE_TOPIC]
    verbs = {n for n in places if similarity(question.word(n), "mention") >= _NEAR_VALUE}
    for n in places:
        word, own = question.word(n), frozenset([n])
        conditions = _values_like(word, columns, _NEAR_VALUE)
        likely = _columns_like(word, columns, conditions)
        for column in dict.fromkeys([*likely, *on_topic]):
            found += readings_of(question, column, own, "meaning")
        found += (Part("condition", own, "meaning", c.column, (c,)) for c in conditions)
        for c in _mentioned(word, columns, table, db) if verbs and min(verbs) < n else ():
            found.append(Part("condition", own, "part", c.column, (c,), frozenset(verbs)))
    return found


def _columns_like(
    word: str, columns: Sequence[Column], values: dict[Condition, float]
) -> list[Column]:
    """Not one of whose values the word is more like."""
    near = {c: similarity(word, spoken(c)) for c in columns if c.role != "prose"}
    beaten = {value.column for value, like in values.items() if like >= near[value.column]}
    best = sorted(near.keys() - beaten, key=lambda column: (-near[column], column.position))
    return [column for column in best[:_NEAREST] if near[column] >= NEAR]


def _values_like(word: str, columns: Sequence[Column], least: float) -> dict[Condition, float]:
    near = {
        Condition(column, "=", (value,)): similarity(word, value)
        for column in columns
        if column.role in ("label", "choices") and column.type == "VARCHAR"
        if yes_and_no(column)[0] is None
        for value in (column.choices or column.values)[:20]
        if stem(word) != stem(value.lower())
    }
    best = sorted(near, key=lambda condition: -near[condition])[:_NEAREST]
    return {condition: near[condition] for condition in best if near[condition] >= least}


def _mentioned(
    word: str, columns: Sequence[Column], table: Table, db: Database
) -> Iterator[Condition]:
    for column in (column for column in columns if column.role == "prose"):
        root = stem(word) if word.startswith(stem(word)) and len(stem(word)) > 3 else word
        condition = Condition(column, "mentions", (root,))
        if db.rows(f"SELECT 1 FROM {table.sql} WHERE {condition.sql} LIMIT 1"):
            yield condition
