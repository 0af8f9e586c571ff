"""Which measures an experiment's brief decides on, which it guards, and which way is better.

Each is a vote in log odds. The weights were fitted on the briefs of eval/briefs.jsonl that are
not held out.
"""

from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal

from synergy.errors import BadReplyError
from synergy.models.embedder import nearest
from synergy.models.entailer import entailment
from synergy.models.gateway import Gateway
from synergy.models.shapes import Text, shape
from synergy.records.findings import Design
from synergy.small import examples
from synergy.small.brief import Brief, likeness, plain
from synergy.small.odds import log_odds
from synergy.tables.schema import Column, Table, squeezed
from synergy.team.seams import Reading
from synergy.text.figures import figures
from synergy.text.words import has_phrase, spaced, terms

_MOST = 8
_SPOKEN_OF = 0.2
"""In cosine similarity under MiniLM."""
_SURE = 1
_NO_GOAL = -2.5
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


async def read(
    design: Design, given: Design, table: Table, brief: Brief, model: Gateway
) -> Reading:
    """A measure whose part or direction is open is `unsure`: there is no verdict if it moves."""
    taken = {design.by, given.pre, given.weight}
    every = [c.name for c in table.columns if _may_be(c) and c.name not in taken]
    own = [c.name for typed in (*given.metrics, *given.guardrails) if (c := table.find(typed))]
    near = sorted(every, key=lambda name: -likeness(name, brief.said))[:_MOST]
    free = [name for name in every if name in near and name not in own and not given.metrics]
    primary, guardrails, open_ = _parts(free, brief) if free else ([], [], [])
    deciding = [*own, *primary, *guardrails]
    ways = {name: await _lower_odds(name, brief, model) for name in deciding}
    names = {name: await _name(name, brief.written, model) for name in deciding}
    changes = {
        "metrics": tuple(primary),
        "guardrails": tuple(guardrails),
        "lower_is_better": tuple(name for name, odds in ways.items() if odds > 0),
        "names": design.names | names,
    }
    open_ += (name for name, odds in ways.items() if abs(odds) < _SURE)
    open_ += (name for name in every if name not in near and _is_a_harm(name))
    told = set(map(squeezed, (*given.lower_is_better, *given.metrics)))
    unsure = tuple(name for name in open_ if squeezed(name) not in told)
    return Reading(design.model_copy(update=changes), unsure=unsure)


def _may_be(column: Column) -> bool:
    """Whole numbers that count the rows off are ids, whatever they are called."""
    is_whole = column.type == "BIGINT" and column.distinct == column.filled > 30
    return column.is_measure and not (is_whole and column.high - column.low < 2 * column.filled)


def _parts(names: Sequence[str], brief: Brief) -> tuple[list[str], list[str], list[str]]:
    """The primary measures, the guardrails, and those that could be either.

    If the brief has no goal, every measure that it speaks of decides.
    """
    goals = {name: _goal_odds(name, names, brief) for name in names}
    spoken = [name for name in names if likeness(name, brief.said) >= _SPOKEN_OF]
    best = max(goals.values())
    primary = [name for name in names if goals[name] >= best - (1 if best > -1 else 2)]
    primary = primary if best > _NO_GOAL else spoken or list(names)
    guards = {name: _guard_odds(name, names, brief) for name in names if name not in primary}
    guardrails = [name for name in spoken if guards.get(name, 0) > 0]
    rest = (name for name in guards if name not in guardrails)
    rivals = [name for name in spoken if best < 0 or goals[name] > max(best - 2, 0)]
    # The brief may forbid a harm in words that are far from its column's name.
    open_ = [name for name in rest if guards[name] > -1.5 or name in rivals or _is_a_harm(name)]
    return primary, guardrails, open_


def _goal_odds(name: str, names: Sequence[str], brief: Brief) -> float:
    measure = spaced(name)
    sentence = _about(measure, brief)[0]
    return (
        0.34 * entailment(sentence, f"The decision rests on {measure}.")
        - 0.32 * entailment(sentence, f"{measure} must not get worse.")
        + 0.39 * entailment(sentence, "This says what the goal or main metric is.")
        - 0.11 * entailment(sentence, "Something must not get worse.")
        + 1.4 * _lead(name, names, sentence)
        - 1.1
    )


def _guard_odds(name: str, names: Sequence[str], brief: Brief) -> float:
    measure = spaced(name)
    told = max(
        0.11 * entailment(sentence, f"The decision rests on {measure}.")
        + 0.33 * entailment(sentence, f"{measure} must not get worse.")
        + 0.3 * entailment(sentence, "Something must not get worse.")
        + 1.7 * _lead(name, names, sentence)
        for sentence in _about(measure, brief)
    )
    return told + 9.4 * badness(name) + 3.1


def _lead(name: str, names: Sequence[str], sentence: str) -> float:
    """How much nearer the sentence is to this measure than to any other."""
    others = (likeness(other, [sentence]) for other in names if other != name)
    return likeness(name, [sentence]) - max(others, default=0)


def _about(measure: str, brief: Brief) -> list[str]:
    """The two nearest sentences. Those that name it come first."""
    near = nearest(measure, brief.said)
    return sorted(near, key=lambda sentence: not has_phrase(sentence, measure))[:2]


def badness(name: str) -> float:
    return likeness(name, _BAD) - likeness(name, _GOOD)


def _is_a_harm(name: str) -> bool:
    return badness(name) > 0.08


async def _lower_odds(name: str, brief: Brief, model: Gateway) -> float:
    """That less of it is better: by the brief, by its name's meaning, and by the model."""
    measure = spaced(name)
    asked = examples.on_a_direction(measure)
    own = await log_odds("design", asked, "", ("high", "low"), model)
    sentence = _about(measure, brief)[0]
    up, down = (entailment(sentence, f"{measure} must not go {way}.") for way in ("up", "down"))
    told = sentence if has_phrase(sentence, measure) else plain(brief.on(measure))
    return (
        0.4 * entailment(told, f"We want lower {measure}.")
        - 0.15 * entailment(told, f"We want higher {measure}.")
        + (0.3 if up > 3 else 0.05) * (up - down)
        + 8 * badness(name)
        + 1.5 * (own["low"] - own["high"])
        + 2.1
    )


async def _name(column: str, said: Sequence[str], model: Gateway) -> str:
    """From the brief's line on the column, if the model keeps its words and numbers."""
    bare, lines = spaced(column), [line for line in said if line.startswith(column)]
    if bare == column or not lines:
        return bare
    with suppress(BadReplyError):
        wanted = shape("Name", answer=Text)
        reply = await model.fill("name", examples.on_a_name(lines[0]), wanted, 20)
        name = spaced(reply.model_dump()["answer"]).rstrip(".")
        is_known = terms(name) <= terms(spaced(lines[0])) and terms(name) & terms(bare)
        if is_known and numbers(bare) <= numbers(name) <= numbers(spaced(lines[0])):
            return name if len(name.split()) <= 4 else bare
    return bare


def numbers(text: str) -> set[Decimal]:
    return {figure.value for figure in figures(text)}
