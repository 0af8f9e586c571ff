"""An agent with beliefs and plans as a member. Its reply is read off its state."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from synergy.bdi.agent import Agent
from synergy.bdi.mind import MODEL, PERCEPT, SELF, Goal, Mind
from synergy.bdi.terms import Quoted, Term, written
from synergy.desk import Desk
from synergy.errors import LogicError, PluginError
from synergy.logic import notation
from synergy.logic.statements import Comparison, Literal
from synergy.members.desks import AsyncDesk
from synergy.members.link import Link
from synergy.members.python import storable
from synergy.models.embedder import similarity
from synergy.plugins.guard import Guard
from synergy.records.turns import Assignment, Beliefs, Contribution, Held, Message
from synergy.text.sentences import paragraph, sentences
from synergy.text.words import fit, spaced

_NAME = 60
_TOKENS = 120


def published(beliefs: Sequence[Term]) -> tuple[Held, ...]:
    values = Counter(_subject(belief) for belief in beliefs)
    return tuple(
        Held(term=str(b), text=in_words(b), logic=_logic(b, values[_subject(b)] == 1))
        for b in beliefs
    )


def in_words(belief: Term) -> str:
    """A label and a value, since a predicate may be a noun, a verb or neither."""
    *about, value = (*belief.args, not belief.negated) if _is_flag(belief) else belief.args
    label = spaced(belief.name).strip().capitalize()
    label += f" ({', '.join(map(_plain, about))})" * bool(about)
    text = "".join(fit([" ".join(f"{label}: {_plain(value)}".split())], _TOKENS))
    return text if text.rstrip('”"')[-1] in ".!?…" else f"{text}."


def _is_flag(belief: Term) -> bool:
    return belief.negated or not belief.args


def _plain(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list | tuple):
        return "; ".join(_plain(item).rstrip(".") for item in value) or "none"
    return value if isinstance(value, str) else "none" if value is None else written(value)


def _subject(belief: Term) -> str:
    return str(Term(belief.name, belief.args[:-1]))


def _logic(belief: Term, has_one_value: bool) -> str:
    """Nothing for a belief with a list, a term or a long text in it."""
    if not all(isinstance(a, str | int | float) and len(str(a)) <= _NAME for a in belief.args):
        return ""
    name, names = "_".join(spaced(belief.name).lower().split()), tuple(map(_plain, belief.args))
    literal = Literal(name, names, belief.negated)
    if not names:
        literal = Literal("holds", (name,), belief.negated)
    elif names[1:] and has_one_value and not belief.negated:
        *things, value = belief.args
        if type(value) in (int, float) and all(isinstance(thing, str) for thing in things):
            literal = Literal(name, names[:-1], comparison=Comparison("=", Decimal(str(value))))
    try:
        return notation.written(notation.parse(str(literal)))
    except LogicError:
        return ""


_ASKS_FOR = 0.35  # Cosine similarity under MiniLM.
_SHOWN_TOKENS = 100
_GOAL_TOKENS = 25
_GOALS = 20
PERCEPTS = ("assignment", "given", "briefing")


def is_mind(value: object) -> bool:
    return not isinstance(value, type) and hasattr(value, "spawn") and hasattr(value, "settle")


def described(goal: Goal) -> str:
    return goal.description or f"{spaced(goal.name).capitalize()}."


class MindMember:
    """Each turn starts from the state in the journal, so one that fails leaves no trace."""

    def __init__(self, key: str, minds: Mapping[str, Mind], guard: Guard) -> None:
        self._key, self._minds, self._guard = key, minds, guard

    def goals(self, state: Any) -> list[Goal]:
        try:
            return self._minds[self._key].spawn(self._key, state).catalogue()
        except PluginError:  # Its turn will say so.
            return self._minds[self._key].catalogue()

    async def contribute(self, assignment: Assignment, desk: Desk) -> Contribution:
        link, scenario = Link(desk, self._guard), desk.history.scenario
        names = {key: role.name for key, role in scenario.roles.items()}

        async def turn(own: AsyncDesk) -> Contribution:
            mind = self._minds[self._key].spawn(self._key, assignment.state)
            mind.desk, mind.peers = own, self._minds
            percepts = {
                "assignment": Quoted(assignment.topic),
                "given": list(map(Quoted, own.facts)),
                "briefing": [Quoted(claim.text) for claim in assignment.briefing.heard],
            }
            actions: list[Any] = []
            if assignment.state is None and not isinstance(mind, Agent):
                actions = await mind.settle(percepts)  # A program sets itself up as it starts.
            for message in assignment.messages:
                mind.receive(_screened(message))
            if assignment.kind == "task" and (goal := _asked_for(assignment.topic, mind)):
                mind.receive(Message(self._key, "achieve", goal, sender=scenario.boss))
            return _reply(mind, actions + await mind.settle(percepts), assignment, names)

        return await link.run(turn, AsyncDesk(link))  # type: ignore[no-any-return]


def _screened(message: Message) -> Message:
    """What the run has told an agent is not there for a colleague's asking."""
    if message.act in ("askOne", "askAll"):
        asked = re.match(r"[\s~(]*([a-z]\w*)", message.content)
        if not asked or asked[1] in PERCEPTS:
            return message.model_copy(update={"content": "nothing_to_tell"})
    return message


def _asked_for(task: str, mind: Mind) -> str | None:
    """The goal nearest to the task. One that takes an argument is given the task."""
    goals = (goal for goal in mind.catalogue() if goal.arity < 2 and not goal.is_desire)
    near = {goal: similarity(task, described(goal)) for goal in goals}
    goal = max(near, key=near.__getitem__, default=None)
    if goal is None or near[goal] < _ASKS_FOR:
        return None
    return str(Term(goal.name, (Quoted(task),) * goal.arity))


def _reply(
    mind: Mind, actions: list[Any], assignment: Assignment, names: dict[str, str]
) -> Contribution:
    beliefs = [(t, by) for t, by in mind.held() if not (by == PERCEPT and t.name in PERCEPTS)]
    holds = published([term for term, _ in beliefs])
    told = {
        names[key]: _latest([term for term, by in beliefs if by == key])
        for key in dict.fromkeys(by for _, by in beliefs)
        if key in names and key not in (SELF, PERCEPT, MODEL)
    }
    chosen = (t.args[0] for t, _ in reversed(beliefs) if t.name == "choice" and len(t.args) == 1)
    briefing, choice = assignment.briefing, next(map(str, chosen), None)
    said = list(briefing.private) if assignment.kind == "share" else []
    said += (c.text for c in briefing.disputed if any(c.text == held.text for held in holds))
    said += (_worded(action) for action in actions if not isinstance(action, Message))
    return storable(
        Contribution(
            beliefs=Beliefs(
                own=_latest([term for term, _ in beliefs]), colleagues=told, choice=choice
            ),
            response=paragraph(dict.fromkeys(s.strip() for s in said if sentences(s))),
            future_work=tuple(
                "".join(fit([goal], _GOAL_TOKENS)) for goal in mind.pending()[:_GOALS]
            ),
            messages=tuple(action for action in actions if isinstance(action, Message)),
            state=mind.save(),
            holds=holds,
        )
    )


def _latest(beliefs: list[Term]) -> str:
    return " ".join(fit(map(in_words, reversed(beliefs)), _SHOWN_TOKENS)[::-1])


def _worded(action: Any) -> str:
    if isinstance(action, str):
        return action
    try:
        return f"Did {written(action)}."
    except ValueError:
        return f"Did {action!r:.200}."
