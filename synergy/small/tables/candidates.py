"""The typed queries that one reading of each word allows."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product

from synergy.models.embedder import similarity
from synergy.small.tables.bounds import unit_of
from synergy.small.tables.parts import Part
from synergy.small.tables.query import Condition, Order, Period, Query, Statistic, yes_and_no
from synergy.small.tables.question import (
    CONTRASTING,
    GROUPING,
    NEGATING,
    ORDERS,
    STATISTICS,
    Question,
    words_of,
)
from synergy.tables.meaning import plural_in_name
from synergy.tables.schema import Column, Table
from synergy.text.words import AUXILIARIES

_MOST_CONDITIONS = 5
_SAME = 0.55
_SCALE = 11
"""A number with so few values is a rating, which nobody adds up."""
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
    def follows_total(self) -> bool:
        """As the rows do in "total orders"."""
        rows = (p for p in self.parts if p.kind == "noun" or (p.column and p.column.role == "id"))
        return any(self.question.word(part.at - 1) == "total" for part in rows)

    @property
    def rates(self) -> list[int]:
        return [n for n, word in self.cues() if word in ("rate", "rates")]

    @property
    def compares(self) -> bool:
        is_yes_or_no = self.question.word(0) in AUXILIARIES and not self.says(["many"])
        return (is_yes_or_no or self.says(CONTRASTING)) and not self.of("threshold")


def queries(reading: Reading) -> Iterator[Query]:
    stated = _stated(reading)
    if stated is None or len(stated) > _MOST_CONDITIONS:
        return
    if any(part.column and part.column.doubt for part in reading.parts):
        return
    tested = {one.column for one in stated}
    named = dict.fromkeys(part.column for part in reading.of("column") if part.column)
    for measured, by, over in _roles(reading, list(named), tested):
        for grouped, rest in _groupings(reading, stated, by):
            for query in _computing(reading, measured, rest, over):
                yield from _arranged(reading, _grouped(query, grouped, by))


def _stated(reading: Reading) -> list[Stated] | None:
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
        earlier = next((other for other in found if other.column == one.column), None)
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


def _roles(
    reading: Reading, named: Sequence[Column], tested: set[Column]
) -> Iterator[tuple[Column | None, Column | None, Column | None]]:
    """Which named column is measured, which groups, and which id's rows count as one."""
    table, periods = reading.table, reading.of("period")
    implied = {part.column for part in periods} | tested | {table.find(table.key), reading.weight}
    flags = (part for part in reading.of("column") if part.column and part.column.is_flag)
    if any(max(part.places) + 1 in reading.rates for part in flags):
        return
    options = [None, *named]
    for measured, by, over in product(options, options, options):
        used = [column for column in (measured, by, over) if column]
        if len(set(used)) < len(used) or set(named) - set(used) - implied or periods[1:]:
            continue
        if (over and over not in table.repeated_ids) or (by and (periods or by.role == "prose")):
            continue
        # In "an average price over 5", the 5 selects no rows.
        is_twice = sum(part.column == measured for part in reading.of("column")) > 1
        is_unasked = measured in tested and not (
            is_twice or reading.says(["total", "sum", *ORDERS])
        )
        if is_unasked or (by and not _can_group(by, reading)):
            continue
        yield measured, periods[0].column if periods else by, over


def _can_group(column: Column, reading: Reading) -> bool:
    if column.role == "date" or (column.is_number and reading.of("most") and column.role != "id"):
        return False
    if column.role == "measure" and reading.follows(column, ["per"]):
        return False
    if column.role in ("label", "choices", "currency") and yes_and_no(column)[0] is None:
        return True
    if yes_and_no(column)[0] is not None:
        return reading.follows(column, GROUPING - {"which", "what"})
    return reading.follows(column, GROUPING) or reading.compares or bool(reading.of("most"))


def _groupings(
    reading: Reading, stated: Sequence[Stated], by: Column | None
) -> Iterator[tuple[Stated | None, list[Stated]]]:
    """A test makes the groups where its values are compared, as in "York or Hull: which?"."""
    several = [s for s in stated if s.conditions[0].op == "=" and s.conditions[0].values[1:]]
    several = [s for s in several if s.end - s.start > 1 + 2 * (s.column.role == "date")]
    if not by and (reading.compares or reading.says([*ORDERS, "between", "each"])):
        single = [s for s in stated if reading.compares and s.column.is_grouping]
        for one in several or single:
            yield one, [other for other in stated if other != one]
        if several or single:
            return
    if any(set(s.conditions[0].values) == set(s.column.values) and s in several for s in stated):
        return
    if not (by and any(s.column == by and s not in several and by.role != "date" for s in stated)):
        yield None, list(stated)


def _grouped(query: Query, grouped: Stated | None, by: Column | None) -> Query:
    if not grouped:
        return replace(query, by=by)
    kept = grouped.conditions * (len(grouped.conditions[0].values) > 1)
    period: Period | None = None
    if grouped.column.role == "date":
        period = "year" if len(grouped.conditions[0].values[0]) == 4 else "month"
    return replace(query, by=grouped.column, where=(*query.where, *kept), period=period)


def _computing(
    reading: Reading, measured: Column | None, stated: Sequence[Stated], over: Column | None
) -> Iterator[Query]:
    for statistic in _statistics(reading, measured, stated, over):
        for unit, weight in _units(reading, statistic, measured, over):
            query = Query(statistic, measured, over=unit, weight=weight)
            if statistic == "list":
                query = replace(query, column=reading.table.column(reading.table.key))
            if statistic != "share":
                yield replace(query, where=_flat(stated))
            for part in _outcomes(reading, stated) if statistic == "share" else ():
                whole = [one for one in stated if one not in part]
                yield replace(query, where=_flat(whole), outcome=_flat(part))


def _flat(stated: Sequence[Stated]) -> tuple[Condition, ...]:
    return tuple(condition for one in stated for condition in one.conditions)


def _statistics(
    reading: Reading, measured: Column | None, stated: Sequence[Stated], over: Column | None
) -> list[Statistic]:
    said = {word for _, word in reading.cues()}
    asked = [statistic for word, statistic in STATISTICS.items() if word in said]
    asked[:0] = ["share"] * any(part.unit == "%" for part in reading.of("threshold"))
    order = next((ORDERS[word] for word in said if word in ORDERS), None)
    extreme: list[Statistic] = ["max" if order == "highest" else "min"] * bool(order)
    cues = [n for n, word in reading.cues() if word in STATISTICS]
    is_two = len(set(asked)) > 1 and "and" in map(reading.question.word, range(cues[0], cues[-1]))
    if is_two or (said & {"latest", "earliest"} and not (measured and measured.role == "date")):
        return []
    if not measured:
        if asked and asked[0] in ("mean", "median"):
            spelled = (p.column for p in reading.of("condition") if p.match == "whole" and p.column)
            is_rate = any(c.is_flag and reading.follows(c, ["average"]) for c in spelled)
            return asked[:1] if over else ["share"] * is_rate
        if asked == ["sum"] and not reading.follows_total:
            return []
        if asked:
            return ["share"] if asked[0] == "share" else ["count"]
        is_listed = reading.question.word(0) in ("which", "who", "list") and reading.table.key
        if is_listed and not (order or reading.compares):
            return ["list"]
        has_flag = any(yes_and_no(one.column)[0] is not None for one in stated)
        return ["share"] if has_flag else ["count"]
    is_counted = reading.follows(measured, ("many", "number", "count"))
    is_tested = any(one.column == measured for one in stated)
    if measured.role == "date":
        return extreme
    if measured.role not in ("measure", "rate"):
        return ["distinct"] * (is_counted and not (measured.is_flag or is_tested))
    if measured.role == "rate" or unit_of(measured) == "%":
        asked = [statistic for statistic in asked if statistic not in ("share", "sum", "count")]
        return asked[:1] or [*extreme, "mean"]
    if "nps" in (word.text for word in words_of(measured.name)) and not asked:
        return ["nps"] if set(measured.values) <= set(range(11)) else ["mean"]
    if asked[:1] == ["count"] and extreme and not reading.says(GROUPING):
        return extreme
    if asked[:1] == ["count"]:
        is_varied = measured.type == "BIGINT" and reading.says(["different", "distinct", "unique"])
        return ["distinct" if is_varied else "sum"] * (is_counted and not measured.expression)
    if asked[:1] == ["share"] and not reading.follows(measured, STATISTICS):
        return []
    if measured.expression and not asked:
        return extreme or ["mean"]
    if not asked and measured.distinct <= _SCALE < measured.filled:
        return [*extreme, "mean"]
    is_a_tally = reading.says(["much"]) or (measured.is_count and not reading.table.key)
    return asked[:1] or [*extreme, "sum", *["mean"] * (not is_a_tally)]  # type: ignore[list-item]


def _units(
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
        return [(None, reading.weight if statistic == "mean" else None)]
    is_named = any(part.value == plural_in_name(table) for part in reading.of("noun"))
    if table.record and not over and any(p.value not in (None, "rows") for p in reading.of("noun")):
        return [(table.column(table.record), None), *[(None, None)] * (not is_named)]
    is_named |= any(word.text in ("rows", "records") for word in reading.question.words)
    is_log = not (over or measured or is_named or table.key)
    if is_log and statistic in ("count", "share"):
        return [*((id, None) for id in table.repeated_ids[:1]), (None, reading.weight)]
    is_named |= any(p.kind == "noun" or p.column == table.find(table.key) for p in reading.parts)
    if statistic == "count" and not (over or reading.weight or is_named):
        return [(None, None), *((None, c) for c in table.columns if _is_a_quantity(c))]
    return [(over, None if over else reading.weight)]


def _is_a_quantity(column: Column) -> bool:
    like = {word: similarity(column.name, word) for word in ("quantity", "amount")}
    return column.is_count and like["quantity"] > max(like["amount"], _SAME)


def _outcomes(reading: Reading, stated: Sequence[Stated]) -> list[Sequence[Stated]]:
    """The tests that may make the part of a share. In "the return rate" it is the one named."""
    if named := [one for one in stated if one.end in reading.rates]:
        return [named[:1]]
    cue = next((n for n, word in reading.cues() if STATISTICS.get(word) == "share"), -1)
    is_ahead = cue not in reading.rates and any(p.at > cue for p in reading.of("condition"))
    later = [one for one in stated if one.start > cue or not is_ahead]
    return [part for size in range(1, len(later) + 1) for part in combinations(later, size)]


def _arranged(reading: Reading, query: Query) -> Iterator[Query]:
    """With its period, ranking and threshold, if all that the question gives find a place."""
    periods, most, limits = (reading.of(kind) for kind in ("period", "most", "threshold"))
    order: Order | None = next((ORDERS[word] for _, word in reading.cues() if word in ORDERS), None)
    query = replace(query, period=periods[0].value) if periods else query
    table, is_extreme = reading.table, query.statistic in ("min", "max")
    if most[1:] or limits[1:] or (limits and (query.by or order)):
        return
    if limits:
        query = replace(query, threshold=limits[0].value)
    if not query.by and reading.says(["each", "every"]):
        return
    if query.by and query.by.name == table.key and query.statistic not in ("sum", "list"):
        return
    asks_who = bool(most) or reading.question.word(0) in ("who", "which", "list")
    if order and asks_who and not query.by and table.key and query.statistic == "sum":
        query = replace(query, by=table.column(table.key))
    if is_extreme:
        yield from [query] * (not (most or (asks_who and (query.by or table.key))))
    elif order and query.by:
        yield replace(query, order=order, most=most[0].value if most else 1)
    elif not (most or order or (query.statistic == "list" and query.by)):
        yield query
