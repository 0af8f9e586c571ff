"""The columns and values that a question's words spell, in whole or in part."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from synergy.models.embedder import similarity
from synergy.small.tables.bounds import can_be_in
from synergy.small.tables.parts import PERIODS, Match, Part, names_the_rows, readings_of
from synergy.small.tables.query import Condition, yes_and_no
from synergy.small.tables.question import (
    GROUPING,
    JARGON,
    NEGATING,
    ORDERS,
    STATISTICS,
    UNITS,
    Question,
    is_plain,
    words_of,
)
from synergy.small.tables.wording import spoken
from synergy.tables.database import Database
from synergy.tables.meaning import is_a_summary, named_by, plural_in_name
from synergy.tables.schema import Column, Table, literal
from synergy.text.words import WORD, stem

_SAME_WORD = 0.5
"""Cosine similarity under MiniLM."""


def spelled(
    question: Question, columns: Sequence[Column], table: Table, db: Database
) -> list[Part]:
    found = [part for column in columns for part in _named(question, column, table)]
    for column in (c for c in columns if c.type == "VARCHAR" and not c.doubt):
        found += _valued(question, column, table, db)
    nouns = [stem(noun) for noun in (table.noun, plural_in_name(table))]
    nouns += (stem(spoken(column)) for column in columns if column.role == "prose")
    nouns = [noun for noun in nouns if noun not in map(stem, map(named_by, table.repeated_ids))]
    # In a log, "events" may be the rows as well as the values of the column event.
    kinds = [stem(spoken(column)) for column in columns if names_the_rows(column, table)]
    for n, word in enumerate(question.words):
        period = next((p for p in PERIODS if word.text in (p, f"{p}ly".replace("yl", "il"))), None)
        is_grouped = question.before(n) in (*GROUPING, *ORDERS)
        is_grouped |= word.text != period and n + 1 in question.places
        dates = (column for column in columns if period and is_grouped and column.role == "date")
        found += (Part("period", frozenset([n]), "part", column, period) for column in dates)
        if question.word(n - 1) == "many" and (unit := UNITS.get(word.text.removesuffix("s"))):
            measures = (c for c in columns if can_be_in(unit, c) and not c.expression)
            found += (Part("column", frozenset([n]), "part", column) for column in measures)
        # In tips.csv, "the total tip" is the column, and "how many tips" may be the rows.
        is_measured = any(n in p.places and p.column and p.column.is_measure for p in found)
        is_rows = word.stem in nouns and (not is_measured or question.before(n) in STATISTICS)
        if is_rows or (word.stem in kinds and word.text.endswith("s")):
            found.append(Part("noun", frozenset([n]), "whole", value=word.text))
    found += (part for column in columns for part in _in_jargon(question, column, table))
    taken = {n for part in found for n in part.places}
    found += (p for p in _by_file(question, table) if p.column or p.places.isdisjoint(taken))
    wholes = [part for part in found if part.match == "whole" and part.kind != "noun"]
    kept = (p for p in found if p.match == "whole" or not _is_within(p, wholes))
    return list(dict.fromkeys(kept))


def _by_file(question: Question, table: Table) -> Iterator[Part]:
    """A word of a file's or a sheet's name picks that one."""
    has_dates = any(column.role == "date" for column in table.columns)
    names = table.columns[0].values if table.parts else (table.name,)
    for n, word in enumerate(question.words):
        own = [name for name in names if word.stem in (w.stem for w in words_of(name))]
        if not own or is_plain(word.text) or (word.value is not None and has_dates):
            continue
        if len(own) == len(names):
            yield from [Part("noun", frozenset([n]), "part")] * (not is_a_summary(table))
        else:
            condition = Condition(table.columns[0], "=", tuple(own))
            yield Part("condition", frozenset([n]), "whole", condition.column, (condition,))


def _in_jargon(question: Question, column: Column, table: Table) -> Iterator[Part]:
    own = {word.stem for word in words_of(column.name)} - {stem(table.noun)}
    for n, word in enumerate(question.words):
        for same in (s for s in JARGON if word.stem in s and own and own <= s.keys() - {word.stem}):
            is_opposite = same[word.stem] != same[min(own)]
            for part in readings_of(question, column, frozenset([n]), "part"):
                if is_opposite and part.value:
                    part = replace(part, value=(part.value[0].negated(),))
                yield from [part] * (not is_plain(word.text))


def _is_within(part: Part, wholes: Sequence[Part]) -> bool:
    return any(
        part.places < whole.places
        or (
            part.places == whole.places
            and whole.kind in (part.kind, "condition")
            and part.column != whole.column
        )
        for whole in wholes
    )


def _named(question: Question, column: Column, table: Table) -> Iterator[Part]:
    own = words_of(column.name.partition("(")[0] or column.name)
    telling = {w.stem for w in own if not is_plain(w.text)} or {w.stem for w in own}
    telling = telling - {"id"} or telling
    stems = {word.stem for word in own} | {stem("".join(word.text for word in own))}
    stems |= {stem(named_by(column))} if column.role == "id" else set()
    hits = [n for n in question.places if question.words[n].stem in stems]
    if column.expression:
        yield from _duration(question, column, hits)
    elif numbers := {word.value for word in own} - {None}:
        yield from _numbered(question, column, numbers)
    for run in _runs(hits, question) if not column.expression else ():
        said = {question.words[n].stem for n in run}
        worded = [n for n in run if question.words[n].value is None]
        is_telling = any(not is_plain(question.word(n)) for n in worded)
        is_whole = said >= telling or len(said & telling) > 1 or bool(said - {w.stem for w in own})
        is_last = is_plain(question.word(run[-1] + 1) or "the")
        is_rows = said == {stem(table.noun)} and (question.word(run[0])[-1] == "s" or not is_last)
        is_aside = is_rows or (not is_whole and all(_is_unit(question, n) for n in run))
        if is_aside and len(run) < len(own) and column.role != "id":
            continue
        if column.role != "prose" and (is_whole or (is_telling and not is_aside)):
            match: Match = "whole" if is_whole and is_telling else "part"
            yield from readings_of(question, column, frozenset(run), match)
        elif is_whole:
            yield Part("noun", frozenset(run), "part")


def _is_unit(question: Question, place: int) -> bool:
    return question.word(place).removesuffix("s") in UNITS


def _duration(question: Question, column: Column, hits: Sequence[int]) -> Iterator[Part]:
    """A word for a length of time stands for it, and those that name its ends say which."""
    ends = frozenset(
        n for n in hits if not is_plain(question.word(n)) and not _is_unit(question, n)
    )
    for n, word in enumerate(question.words):
        if word.text == "days" or (
            not is_plain(word.text) and similarity(word.text, "duration") >= _SAME_WORD
        ):
            days = frozenset(n for n in hits if _is_unit(question, n))
            yield Part("column", frozenset([n]), "part", column, shared=ends | days)


def _numbered(question: Question, column: Column, numbers: set[Any]) -> Iterator[Part]:
    """The number in a name such as active_7 may stand apart, as in "active after 7 days"."""
    name = " ".join(word.text for word in words_of(column.name) if word.value is None)
    named = frozenset(
        n
        for n, word in enumerate(question.words)
        if word.value is None and similarity(word.text, name) >= _SAME_WORD
    )
    for n in (n for n in question.places if question.words[n].value in numbers):
        places = frozenset([n, *(m for m in (n - 1, n + 1) if _is_unit(question, m))])
        if len(places) > 1:
            found = readings_of(question, column, places, "whole")
            yield from (replace(part, shared=named) for part in found)


def _runs(hits: Sequence[int], question: Question) -> list[list[int]]:
    """Those that stand together. A word that comes again starts another."""
    runs: list[list[int]] = []
    for n in hits:
        is_new = not runs or question.words[n].stem in (question.words[m].stem for m in runs[-1])
        between = [question.word(m) for m in range(runs[-1][-1] + 1, n)] if runs else []
        if is_new or between[1:] or not all(map(is_plain, between)):
            runs.append([])
        runs[-1].append(n)
    return runs


def _valued(question: Question, column: Column, table: Table, db: Database) -> Iterator[Part]:
    values, pair = column.choices or column.values, yes_and_no(column)
    is_listed = bool(values) and column.role != "prose"
    if column.role == "prose" and column.distinct > 0.5 * column.filled:
        return
    if not values:
        inside = f"contains({literal(question.text.lower())}, lower({column.sql}))"
        query = f"SELECT DISTINCT {column.sql} FROM {table.sql} WHERE {inside} LIMIT 1000"
        values = tuple(value for (value,) in db.rows(query))
    found: dict[tuple[frozenset[int], Match], list[str]] = defaultdict(list)
    for value in values:
        # "No phone line" among Yes and No says nothing about its own column.
        is_aside = pair[0] is not None and value.partition(" ")[0].lower() in NEGATING
        if value not in pair and not is_aside:
            for key in _spans(question, value, column, in_part=is_listed):
                found[key].append(value)
    wholes = [places for places, match in found if match == "whole"]
    for (places, match), meant in found.items():
        if not any(places < other or (places == other and match == "part") for other in wholes):
            yield Part("condition", places, match, column, (Condition(column, "=", tuple(meant)),))


def _spans(
    question: Question, value: str, column: Column, *, in_part: bool
) -> Iterator[tuple[frozenset[int], Match]]:
    own, names = words_of(value), {word.stem for word in words_of(column.name)}
    for start in question.places:
        said = question.words[start : start + len(own)]
        if not own or [word.stem for word in said] != [word.stem for word in own]:
            continue
        # A value such as A, IT or 3 counts beside its column's name, or with its capitals.
        is_bare = all(is_plain(word.text) or word.value is not None for word in own)
        beside = question.words[max(start - 2, 0) : start]
        is_capital = value[0].isupper() and value in WORD.findall(question.text)[1:]
        if said[-1].text.endswith("ed") and not own[-1].text.endswith("ed"):
            continue  # A ticket that was opened need not be Open.
        is_year = column.position == 0 and value.isdigit() and len(value) == 4
        if not is_bare or is_capital or is_year or names & {word.stem for word in beside}:
            is_very = all(
                a.text.rstrip("s") == b.text.rstrip("s") for a, b in zip(said, own, strict=True)
            )
            yield frozenset(range(start, start + len(own))), "whole" if is_very else "part"
    plain = (w for w in own if w.value is None and not is_plain(w.text) and w.stem not in names)
    telling = {word.text.removesuffix("s") for word in plain}
    if in_part and len(own) in range(2, 6):
        hits = [n for n in question.places if question.word(n).removesuffix("s") in telling]
        hits = [n for n in hits if not question.word(n).startswith(PERIODS)]
        yield from ((frozenset(run), "part") for run in _runs(hits, question))
