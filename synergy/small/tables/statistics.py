"""What a reading may compute, and how the rows count in it."""

from collections.abc import Sequence

from synergy.models.embedder import is_nearer, similarity
from synergy.small.tables.bounds import unit_of
from synergy.small.tables.parts import names_the_rows
from synergy.small.tables.query import Statistic, yes_and_no
from synergy.small.tables.question import GROUPING, ORDERS, STATISTICS, words_of
from synergy.small.tables.reading import Reading, Stated
from synergy.tables.meaning import plural_in_name
from synergy.tables.schema import Column
from synergy.text.words import AUXILIARIES

_SAME = 0.48
"""Cosine similarity under MiniLM."""
_COUNTING = ("many", "number", "count")
_SCALE = 11
"""A number with so few values is a rating, which nobody adds up."""


def statistics(
    reading: Reading, measured: Column | None, stated: Sequence[Stated], over: Column | None
) -> list[Statistic]:
    """There are several where the question leaves it open."""
    cues = [n for n, word in reading.cues() if word in STATISTICS]
    asked = [statistic for word, statistic in STATISTICS.items() if reading.says([word])]
    if len(set(asked)) > 1 and "and" in map(reading.question.word, range(cues[0], cues[-1])):
        return []
    if any(part.unit == "%" for part in reading.of("threshold")):
        asked.insert(0, "share")
    if measured and measured.role == "date":
        return _extreme(reading)
    if reading.says(["latest", "earliest"]):
        return []
    if not measured:
        return _of_rows(reading, asked, stated, over)
    if measured.role in ("measure", "rate"):
        return _of_numbers(reading, asked, measured)
    is_a_label = not measured.is_flag and all(one.column != measured for one in stated)
    is_counted = asked[:1] in (["count"], ["distinct"]) and reading.follows(measured, _COUNTING)
    is_denied = any(one.conditions[0].op == "!=" for one in stated)  # That needs `over`.
    return ["distinct"] * (is_a_label and is_counted and not is_denied)


def _extreme(reading: Reading) -> list[Statistic]:
    orders = [ORDERS[word] for _, word in reading.cues() if word in ORDERS]
    return ["max" if order == "highest" else "min" for order in orders[:1]]


def _of_rows(
    reading: Reading, asked: list[Statistic], stated: Sequence[Stated], over: Column | None
) -> list[Statistic]:
    word = reading.question.word
    if asked and asked[0] in ("mean", "median"):
        spelled = (p.column for p in reading.of("condition") if p.match == "whole" and p.column)
        is_rate = any(c.is_flag and reading.follows(c, ["average"]) for c in spelled)
        return asked[:1] if over else ["share"] * is_rate
    if asked == ["sum"] and all(word(n - 1) != "total" for n in reading.rows):
        return []
    if asked:
        return ["share"] if asked[0] == "share" else ["count"]
    is_listed = word(0) in ("which", "who", "list") and reading.table.key
    if is_listed and not (_extreme(reading) or reading.compares):
        return ["list"]
    if any(yes_and_no(one.column)[0] is not None for one in stated):
        return ["share"]
    # "The fee is over 5" asks for no count.
    return [] if reading.question.is_claim and reading.says(AUXILIARIES) else ["count"]


def _of_numbers(reading: Reading, asked: list[Statistic], column: Column) -> list[Statistic]:
    extreme = _extreme(reading)
    if column.role == "rate" or unit_of(column) == "%":
        asked = [statistic for statistic in asked if statistic not in ("share", "sum", "count")]
        return asked[:1] or [*extreme, "mean"]
    if asked[:1] == ["count"]:
        if extreme and not reading.says(GROUPING):
            return extreme
        if column.measured_by:
            return ["sum"]
        if column.expression or not reading.follows(column, _COUNTING):
            return []
        # "How many rooms" adds up the column rooms, but counts the values of the column room.
        said = {reading.question.word(max(p.places)) for p in reading.parts if p.column == column}
        is_numbered = f"{words_of(column.name)[-1].text}s" in said and column.type == "BIGINT"
        return ["distinct"] if is_numbered and not _is_a_quantity(column) else ["sum"]
    if asked:
        return asked[:1] * (asked[0] != "share" or reading.follows(column, STATISTICS))
    if "nps" in (word.text for word in words_of(column.name)):
        return ["nps"] if set(column.values) <= set(range(11)) else ["mean"]
    if column.measured_by or column.is_level:
        return [*extreme, "sum"]
    if column.expression or column.distinct <= _SCALE < column.filled:
        return [*extreme, "mean"]
    is_a_tally = reading.says(["much"]) or (column.is_count and not reading.table.key)
    return [*extreme, "sum"] if is_a_tally else [*extreme, "sum", "mean"]


def countings(
    reading: Reading, statistic: Statistic, measured: Column | None, over: Column | None
) -> list[tuple[Column | None, Column | None]]:
    """Each way in which the rows may count: as `over` and `weight`."""
    table = reading.table
    if measured and statistic == "mean" and (ratio := measured.ratio):
        return [(None, table.column(ratio.bottom)), *[(None, None)] * (measured.role != "rate")]
    if measured and statistic == "mean" and measured.role == "rate":
        counts = [column for column in table.columns if column.is_count and not column.is_flag]
        largest = sorted(counts, key=lambda column: -column.high)[: not table.key]
        return [*((None, column) for column in largest), (None, None)]
    if measured and measured.per and statistic in ("sum", "mean", "median"):
        return [(table.column(measured.per), None), (None, None)]
    if measured and (statistic not in ("mean", "median", "min", "max") or not over):
        return [
            (None, reading.weight if statistic == "mean" and measured != reading.weight else None)
        ]
    own = [
        plural_in_name(table),
        *(f"{c.name.lower()}s" for c in table.columns if names_the_rows(c, table)),
    ]
    is_named = any(part.value in own for part in reading.of("noun"))
    if table.record and not over and any(p.value not in (None, "rows") for p in reading.of("noun")):
        return [(table.column(table.record), None), *[(None, None)] * (not is_named)]
    is_named |= any(word.text in ("rows", "records") for word in reading.question.words)
    is_log = not (over or measured or is_named or table.key)
    if is_log and table.repeated_ids and any(_are_people(w.text) for w in reading.question.words):
        return [(table.repeated_ids[0], None)]
    if is_log and statistic in ("count", "share"):
        sold = [c for c in table.columns if statistic == "count" and _is_a_quantity(c)]
        weights: list[Column | None] = [*sold] if sold else [reading.weight]
        return [*((id, None) for id in table.repeated_ids[:1]), *((None, w) for w in weights)]
    is_named |= any(p.kind == "noun" or p.column == table.find(table.key) for p in reading.parts)
    if statistic == "count" and not (over or reading.weight or is_named):
        return [(None, None), *((None, c) for c in table.columns if _is_a_quantity(c))]
    return [(over, None if over else reading.weight)]


def _are_people(word: str) -> bool:
    is_plural = word.endswith("s") or word == "people"
    return is_plural and is_nearer(
        word, ["people", "users", "customers"], ["events", "orders"], 0.3
    )


def _is_a_quantity(column: Column) -> bool:
    like = {word: similarity(column.name, word) for word in ("quantity", "amount")}
    return column.is_count and like["quantity"] > max(like["amount"], _SAME)
