"""An experiment's design, read by a small model and the encoders.

Each of them alone misreads one brief in three or so. So a reading stands only where it is plain
or where two agree, and otherwise there is a doubt. eval/design_reading.py measures the result.
"""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import takewhile
from typing import TypeVar

from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage

from synergy.analysis import structure
from synergy.errors import BadReplyError
from synergy.models.embedder import similarity
from synergy.models.entailer import probability
from synergy.models.gateway import Gateway
from synergy.models.shapes import Text, json_object, one_of, shape
from synergy.prompts import render
from synergy.records.findings import Design
from synergy.small import examples
from synergy.tables.database import Database
from synergy.tables.schema import Column, Table, listed, squeezed
from synergy.team.seams import Reading
from synergy.text.figures import figures
from synergy.text.sentences import sentences
from synergy.text.words import spaced, terms, words

T = TypeVar("T")

_SENTENCES = 30
_MOST_ARMS = 6
_MOST_MEASURES = 8
# What an encoder sets the brief and the table's names against.
_A_TEST = "We ran an A/B test, with users randomly assigned to a control or a treatment group."
_TESTED = ("People were assigned to groups at random.", "One version was tested against another.")
_ARM_COLUMN = ("experiment group", "variant", "version")
_OLD, _NEW = (
    ("control", "old", "current", "existing", "none", "A"),
    ("treatment", "new", "variant", "B"),
)
_USUAL = ("the control", "what we use today", "the existing one", "as usual", "the baseline")
_GOOD = (
    "purchase",
    "revenue",
    "retention",
    "engagement",
    "sign-up",
    "click",
    "time spent",
    "rating",
)
_BAD = (
    "failure",
    "complaint",
    "cancellation",
    "churn",
    "latency",
    "cost",
    "refund",
    "help request",
)


async def read(brief: str, given: Design, db: Database, model: Gateway) -> Reading:
    said = sentences(brief)[:_SENTENCES]
    tables = [db.table(given.table)] if given.table else db.whole
    found = {(t, c): _arm_score(c, said) for t in tables for c in t.columns if _may_be(c, given)}
    is_plain = any(_contrast(column) >= 0.9 for _, column in found)
    if not found or not (given.by or given.control or is_plain or _tells_of_a_test(said)):
        return Reading()
    best = _clear(found, 0.2)
    twins = {
        (t, c): _like(c.name, said) for t, c in found if best and {*c.values} == {*best[1].values}
    }
    if not best or _clear(twins, 0.2) != best:  # Only the brief can tell two such columns apart.
        names = listed(
            dict.fromkeys(c.name for _, c in sorted(found, key=lambda k: -found[k])), "or"
        )
        return Reading(doubt=f"The arms could be in {names}.")
    table, by = best
    design = Design(table=table.name, by=by.name, names={str(v): spaced(str(v)) for v in by.values})
    if by.is_flag or by.is_number or any(len(str(value)) < 2 for value in by.values):
        design = design.model_copy(update={"names": {}})
    if given.by and not (given.control or is_plain or _tells_of_a_test(said)):
        return Reading(design)
    if not (control := given.control or await _control(by, said, model)):
        return Reading(
            design, doubt=f"The control in {by.name} could be {listed(by.values, 'or')}."
        )
    design = design.model_copy(update={"control": control, "split": _split(table, by, said, db)})
    if structure.rows_are_totals(table, by, db):  # It cannot tell what to divide by what.
        return Reading(design)
    return await _with_measures(design, given, table, said, model)


def _may_be(column: Column, given: Design) -> bool:
    if given.by:
        return given.by.casefold() == column.name.casefold()
    is_few = column.is_grouping and column.distinct <= _MOST_ARMS
    if given.control:
        return is_few and column.find(given.control) is not None
    return is_few and (not column.is_measure or _like(column.name, _ARM_COLUMN + _NEW[:1]) >= 0.6)


def _like(text: object, meanings: Iterable[str]) -> float:
    return max(similarity(spaced(str(text)), meaning) for meaning in meanings)


def _clear(scores: dict[T, float], margin: float, least: float = -9) -> T | None:
    """The best, if it is well ahead."""
    best, *rest = sorted(scores, key=lambda key: -scores[key])
    return best if scores[best] >= max([least, *(scores[key] + margin for key in rest)]) else None


def _oldness(column: Column) -> dict[str, float]:
    return {str(value): _like(value, _OLD) - _like(value, _NEW) for value in column.values}


def _contrast(column: Column) -> float:
    return max(_oldness(column).values(), default=0) - min(_oldness(column).values(), default=0)


def _arm_score(column: Column, said: Sequence[str]) -> float:
    values = max((_like(value, said) for value in column.values), default=0)
    return values + _like(column.name, said) + _like(column.name, _ARM_COLUMN) + _contrast(column)


def _entailed(claim: str, said: Sequence[str]) -> float:
    return max(probability(sentence, claim) for sentence in said)


def _tells_of_a_test(said: Sequence[str]) -> bool:
    return _like(_A_TEST, said) >= 0.5 or any(_entailed(claim, said) >= 0.3 for claim in _TESTED)


async def _control(by: Column, said: Sequence[str], model: Gateway) -> str | None:
    """By its name, by the words beside it, or by entailment that the model bears out."""
    values = list(map(str, by.values))
    scores = {v: _entailed(f"{spaced(v)} is the control.", said) for v in values}
    but_new = {v: scores[v] - _entailed(f"{spaced(v)} is the new one.", said) for v in values}
    entailed = _clear(scores, 0.3) or _clear(but_new, 0.3)
    named = _clear(_oldness(by), 0.4, 0.2)
    named = named if named and len(named) > 1 else None  # A need not be the old one.
    beside = _clear({v: _usualness(v, values, said) for v in values}, 0.2, 0.45)
    if len({entailed, named, beside} - {None}) != 1:
        return None
    if named or beside:
        return named or beside
    about = sorted(said, key=lambda s: -_like(s, map(spaced, values)))[:4]
    brief, picks = " ".join(s for s in said if s in about), list[str]()
    for order in (values, values[::-1]):  # It favours a place in the list.
        asked = [SystemMessage(brief), HumanMessage(render("small/control", groups=order))]
        picks.append(await _pick(asked, "The control group is", order, model))
    for order in (values, values[::-1]):
        asked = examples.on_the_control(brief, order)
        picks.append(await _pick(asked, examples.UNCHANGED, order, model))
    return entailed if 2 * picks.count(entailed or "") >= len(picks) else None


def _usualness(value: str, values: Sequence[str], said: Sequence[str]) -> float:
    """How far the few words on either side of its name say that it is the usual thing."""
    near, names = list[str](), [words(spaced(v)) for v in values]
    name, others = words(spaced(value)), {w for n in names for w in n} - {*words(spaced(value))}
    for clause in (words(spaced(c)) for sentence in said for c in re.split(r"[;:)]", sentence)):
        for n in (n for n in range(len(clause)) if clause[n : n + len(name)] == name):
            sides = clause[:n][::-1][:3], clause[n + len(name) :][:5]
            before, after = (list(takewhile(lambda w: w not in others, side)) for side in sides)
            near += [" ".join(before[::-1]), " ".join(after)] * (len(value) > 1)
    return max((_like(text, _USUAL) for text in near if text), default=0)


async def _pick(asked: list[BaseMessage], lead: str, options: list[str], model: Gateway) -> str:
    """The option that ends a sentence. In bare JSON it chooses much worse."""

    def read(text: str) -> object:
        return json_object(text) if text[:1] == "{" else {"answer": text.removeprefix(lead).strip()}

    said = " | ".join(json.dumps(f"{lead} {option}") for option in options)
    wanted, grammar = one_of("Choice", "answer", options), f"root ::= {said}"
    reply = await model.fill("design", asked, wanted, 40, grammar=grammar, read=read)
    return str(reply.model_dump()["answer"])


def _split(table: Table, by: Column, said: Sequence[str], db: Database) -> str:
    """Of two arms: the shares that the brief names, with the larger for the larger arm."""
    named = {float(f.value) for sentence in said for f in figures(sentence) if f.unit in ("", "%")}
    if by.distinct != 2 or 50 in named:
        return ""
    query = f"SELECT count(*) FROM {table.sql} WHERE {by.sql} NOTNULL GROUP BY {by.sql}"
    seen = 100 * min(db.rows(query))[0] / by.filled
    shares = {min(n, 100 - n) for n in named if 0 < n < 100}
    fitting = [share for share in shares if abs(share - seen) <= 0.1 * share and share < 45]
    return f"{by.values[0]}={100 - fitting[0]:g},{by.values[1]}={fitting[0]:g}" if fitting else ""


async def _with_measures(
    design: Design, given: Design, table: Table, said: Sequence[str], model: Gateway
) -> Reading:
    """Unless the brief plainly has one goal, every measure that it speaks of decides."""
    taken = {design.by, given.pre, given.weight}
    every = [c.name for c in table.columns if c.is_measure and c.name not in taken]
    spoken = [name for name in every if _like(name, said) >= 0.2][:_MOST_MEASURES] or every
    goals = {name: _entailed(f"The goal is {spaced(name)}.", said) for name in spoken}
    goal = _clear(goals, 0.3, 0.7) if goals else None
    own = [c.name for typed in (*given.metrics, *given.guardrails) if (c := table.find(typed))]
    deciding = own if given.metrics else list(dict.fromkeys([*spoken[:_MOST_MEASURES], *own]))
    ways = {name: await _is_lower_better(name, said, model) for name in deciding}
    # The brief may forbid a harm in words that are far from its column's name.
    rest = [name for name in every if name not in deciding and not given.metrics][:_MOST_MEASURES]
    harms = [name for name in rest if await _is_lower_better(name, said, model) is not False]
    names = {name: await _name(name, said, model) for name in deciding}
    changes = {
        "metrics": (goal,) if goal else tuple(spoken),
        "guardrails": tuple(name for name in spoken if goal and name != goal and not given.metrics),
        "lower_is_better": tuple(name for name, way in ways.items() if way),
        "names": design.names | names,
    }
    told = set(map(squeezed, (*given.lower_is_better, *given.metrics)))
    open_ = (*(name for name, way in ways.items() if way is None), *harms)
    unsure = tuple(name for name in open_ if squeezed(name) not in told)
    return Reading(design.model_copy(update=changes), unsure=unsure)


async def _is_lower_better(name: str, said: Sequence[str], model: Gateway) -> bool | None:
    """None if its readers disagree. The model calls much good that is bad, but not the reverse."""
    words = spaced(name)
    asked = [
        SystemMessage("You advise a business."),
        HumanMessage(render("small/direction", measure=words)),
    ]
    is_bad = await _pick(asked, f'A high value of "{words}" is', ["good", "bad"], model) == "bad"
    badness = _like(name, _BAD) - _like(name, _GOOD)
    about = [sentence for sentence in said if similarity(sentence, words) >= 0.2] or said
    aims = {way: _entailed(f"We want {way} {words}.", about) for way in ("lower", "higher")}
    aim = _clear(aims, 0.3)
    if not is_bad and aim != "lower" and (badness < 0 or aim == "higher"):
        return False
    is_lower = (is_bad and badness > -0.1) or badness > 0.25 or (badness > 0 and aim == "lower")
    return True if is_lower and aim != "higher" else None


async def _name(column: str, said: Sequence[str], model: Gateway) -> str:
    """From the brief's line on the column, if the model keeps its words and numbers."""
    plain, lines = spaced(column), [line for line in said if line.startswith(column)]
    if plain == column or not lines:
        return plain
    with suppress(BadReplyError):
        wanted = shape("Name", answer=Text)
        reply = await model.fill("name", examples.on_a_name(lines[0]), wanted, 20)
        name = spaced(reply.model_dump()["answer"]).rstrip(".")
        is_known = terms(name) <= terms(spaced(lines[0])) and terms(name) & terms(plain)
        if is_known and numbers(plain) <= numbers(name) <= numbers(spaced(lines[0])):
            return name if len(name.split()) <= 4 else plain
    return plain


def numbers(text: str) -> set[Decimal]:
    return {figure.value for figure in figures(text)}
