"""An experiment's arms, control and planned split, read by a small model and the encoders.

Each of them alone misreads one brief in five or so. So they vote, in log odds, and a close vote
is a doubt. eval/design_reading.py measures the result.
"""

from itertools import pairwise

from synergy.analysis import structure
from synergy.models.embedder import nearest
from synergy.models.entailer import entailment
from synergy.models.gateway import Gateway
from synergy.records.findings import Design
from synergy.small import examples, measures
from synergy.small.brief import Brief, likeness
from synergy.small.odds import clear, log_odds
from synergy.tables.database import Database
from synergy.tables.schema import Column, Table, listed
from synergy.team.seams import Reading
from synergy.text.figures import figures, with_shares
from synergy.text.words import has_phrase, spaced

_MOST_ARMS = 6
_MOST_COLUMNS = 4
_CLEAR_CONTROL = 1
# What an encoder sets the brief and the table's names against.
_A_TEST = "We ran an A/B test, with users randomly assigned to a control or a treatment group."
_AT_RANDOM = "They were assigned at random."
_TESTED = (
    "This text is about a randomised experiment or an A/B test.",
    "They were split into groups at random.",
)
_A_SPLIT = ("Traffic was split between the groups.", "A share of them was assigned at random.")
_ARM_COLUMN = ("experiment group", "variant", "version")
_OLD, _NEW = (
    ("control", "old", "current", "existing", "none", "A"),
    ("treatment", "new", "variant", "B"),
)
_AS_CONTROL = {
    "{} is the control.": 0.18,
    "{} is the new one.": -0.15,
    'The existing version is "{}".': 0.12,
    '"{}" is the usual way.': 0.33,
}
"""Each claim's weight in the vote."""


async def read(text: str, given: Design, db: Database, model: Gateway) -> Reading:
    brief, tables = Brief.of(text), [db.table(given.table)] if given.table else db.whole
    found = {(t, c): _arm_score(c, brief) for t in tables for c in t.columns if _may_be(c, given)}
    likely = sorted(found, key=lambda key: -found[key])[:_MOST_COLUMNS]
    is_a_test = given.control or any(_is_a_test(column, brief) for _, column in likely)
    if not (likely and (given.by or is_a_test)):
        return Reading()
    if not (best := _arms({key: found[key] for key in likely}, brief)):
        names = listed(dict.fromkeys(column.name for _, column in likely), "or")
        return Reading(doubt=f"The arms could be in {names}.")
    table, by = best
    design = Design(table=table.name, by=by.name, names={str(v): spaced(str(v)) for v in by.values})
    if by.is_flag or by.is_number or any(len(str(value)) < 2 for value in by.values):
        design = design.model_copy(update={"names": {}})
    if not is_a_test:
        return Reading(design)
    if not (control := given.control or await _control(by, brief, model)):
        return Reading(
            design, doubt=f"The control in {by.name} could be {listed(by.values, 'or')}."
        )
    design = design.model_copy(update={"control": control, "split": _split(table, by, brief, db)})
    if structure.rows_are_totals(table, by, db):  # It cannot tell what to divide by what.
        return Reading(design)
    return await measures.read(design, given, table, brief, model)


def _may_be(column: Column, given: Design) -> bool:
    if given.by:
        return given.by.casefold() == column.name.casefold()
    is_few = column.is_grouping and column.distinct <= _MOST_ARMS
    if given.control:
        return is_few and column.find(given.control) is not None
    return is_few and (
        not column.is_measure or likeness(column.name, _ARM_COLUMN + _NEW[:1]) >= 0.6
    )


def _oldness(value: object) -> float:
    return likeness(value, _OLD) - likeness(value, _NEW)


def _contrast(column: Column) -> float:
    return max(ages := [*map(_oldness, column.values)] or [0]) - min(ages)


def _arm_score(column: Column, brief: Brief) -> float:
    values = max((likeness(value, brief.said) for value in column.values), default=0)
    name = likeness(column.name, brief.said) + likeness(column.name, _ARM_COLUMN)
    told = [
        len(str(v)) > 1 and has_phrase(" ".join(brief.said), spaced(str(v))) for v in column.values
    ]
    named = 0 if column.is_flag else sum(told) / max(len(told), 1)
    return values + name + named + _contrast(column)


def _compared(column: Column, brief: Brief) -> float:
    values = [spaced(str(value)) for value in column.values]
    claim = f"The test compared {spaced(column.name)}: {' and '.join(values)}."
    return brief.says(claim, _A_TEST, claim)


def _is_a_test(column: Column, brief: Brief) -> bool:
    """A trial of a product is none, so the brief must also set this column's groups apart."""
    if _contrast(column) >= 0.9 or likeness(_A_TEST, brief.said) >= 0.5:
        return True
    if entailment(nearest(_AT_RANDOM, brief.said)[0], _AT_RANDOM) > 1:
        return True
    told = max(brief.says(claim, _A_TEST) for claim in _TESTED)
    return told > -5 and told + _compared(column, brief) > -2


def _arms(scores: dict[tuple[Table, Column], float], brief: Brief) -> tuple[Table, Column] | None:
    if len(scores) == 1:
        return next(iter(scores))
    best = clear({key: s + 0.1 * _compared(key[1], brief) for key, s in scores.items()}, 0.2)
    twins = {
        (table, column): likeness(column.name, brief.said)
        for table, column in scores
        if best and {*column.values} == {*best[1].values}
    }
    # Only the brief can tell two such columns apart.
    return best if best and clear(twins, 0.2) == best else None


async def _control(by: Column, brief: Brief, model: Gateway) -> str | None:
    """By the brief, by the arm's name and, unless those leave no doubt, by the model."""
    values = list(map(str, by.values))
    topics = (_A_TEST, *map(spaced, values))
    votes = {
        value: sum(w * brief.says(c.format(spaced(value)), *topics) for c, w in _AS_CONTROL.items())
        + 2 * _oldness(value) * (len(value) > 1)  # A need not be the old one.
        for value in values
    }
    if plain := clear(votes, 3):
        return plain
    for order in (values, values[::-1]):  # It favours a place in the list.
        asked = examples.on_the_control(brief.on(*topics), order)
        odds = await log_odds("design", asked, examples.UNCHANGED, order, model)
        votes = {value: vote + 0.33 * odds[value] for value, vote in votes.items()}
    if not clear(votes, _CLEAR_CONTROL):
        votes = {value: vote + 0.25 * _in_use(value, brief) for value, vote in votes.items()}
    return clear(votes, _CLEAR_CONTROL)


def _in_use(value: str, brief: Brief) -> float:
    """What one sentence says plainly can get lost in the whole brief."""
    name = spaced(value)
    naming = [sentence for sentence in brief.said if has_phrase(sentence, name)][:4]
    odds = (entailment(sentence, f'"{name}" is what we use now.') for sentence in naming)
    return max([-3, *odds])


def _split(table: Table, by: Column, brief: Brief, db: Database) -> str:
    """Of two arms: the shares that the brief plans, with the larger for the larger arm.

    A plan has both shares in a sentence about the split, or one share near what the table has.
    """
    if by.distinct != 2:
        return ""
    query = f"SELECT count(*) FROM {table.sql} WHERE {by.sql} NOTNULL GROUP BY {by.sql}"
    seen, plans = 100 * min(db.rows(query))[0] / by.filled, list[float]()
    for sentence in sorted(brief.said, key=lambda said: -likeness(said, _A_SPLIT)):
        named = [f for f in figures(with_shares(sentence)) if 0 < f.value < 100]
        bare = [float(f.value) for f in named if f.unit in ("", "%")]
        both = [min(pair) for pair in pairwise(bare) if sum(pair) == 100]
        plans += both * (likeness(sentence, _A_SPLIT) >= 0.25)
        shares = [*both, *(float(min(f.value, 100 - f.value)) for f in named if f.unit == "%")]
        plans += (share for share in shares if abs(share - seen) <= 0.1 * share and share < 45)
    if not plans or plans[0] == 50:
        return ""
    return f"{by.values[0]}={100 - plans[0]:g},{by.values[1]}={plans[0]:g}"
