"""Answering queries from facts, rules and internal actions, within the limit on steps."""

import operator
from collections.abc import Callable, Iterator
from typing import TypeAlias

from synergy.bdi.agentspeak.functions import FUNCTIONS, Outcome, compute, ordered
from synergy.bdi.agentspeak.program import Place
from synergy.bdi.agentspeak.state import AgentState
from synergy.bdi.agentspeak.values import (
    CONS,
    FALSE,
    TRUE,
    Bindings,
    PlanError,
    Struct,
    Value,
    Var,
    as_list,
    as_literal,
    brief,
    named,
    rank,
    undo,
    unify,
    walk,
)

GATHERING = {(".findall", 3), (".setof", 3), (".count", 2)}
Perform: TypeAlias = "Callable[[Solver, Struct, list[Value]], Outcome]"
"""Carries out an internal action, given its arguments' values."""
_Todo: TypeAlias = "tuple[Value, _Todo] | None"
_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_RELATIONS = {"=", "==", "\\==", "=..", *_ORDER}
_MAX_DEPTH = 60
# Shares of a step. Size has a price so that a loop that doubles a value stops in time as well.
_INFERENCE, _CANDIDATE, _PART, _CHARACTER = 0.1, 0.01, 0.002, 0.0001


class OutOfStepsError(Exception):
    """The cycle has taken all the steps that it may."""


class Solver:
    def __init__(self, agent: AgentState, perform: Perform) -> None:
        self.agent, self._perform = agent, perform
        self.left = float(agent.steps)
        self.rule: Place | None = None
        """The last rule that was applied, to blame if the steps run out."""

    def spend(self, steps: float) -> None:
        self.left -= steps
        if self.left < 0:
            raise OutOfStepsError

    def evaluate(self, value: Value, bound: Bindings, depth: int = 0) -> Value:
        """With its variables filled in and its arithmetic done."""
        value = walk(value, bound)
        self.spend(_PART + (_CHARACTER * len(value) if isinstance(value, str) else 0))
        if depth > _MAX_DEPTH:
            raise PlanError("a term is nested too deeply, or contains itself")
        if isinstance(value, tuple):
            return tuple([self.evaluate(item, bound, depth + 1) for item in value])
        if not isinstance(value, Struct):
            return value
        if value.name == CONS:
            return self._joined(value, bound, depth)
        if value.key == (".count", 1):
            return sum(1 for _ in self.solve(value.args[0], bound))
        if value.key == ("math.random", 0):
            return self.agent.random()
        if value.args or value.annots:
            args = tuple([self.evaluate(arg, bound, depth + 1) for arg in value.args])
            annots = tuple([self.evaluate(annot, bound, depth + 1) for annot in value.annots])
            value = Struct(value.name, args, annots)
        return compute(value) if value.key in FUNCTIONS else value

    def _joined(self, tail: Value, bound: Bindings, depth: int) -> Value:
        heads = []
        while isinstance(tail, Struct) and tail.name == CONS:
            heads.append(self.evaluate(tail.args[0], bound, depth + 1))
            tail = walk(tail.args[1], bound)
        tail = self.evaluate(tail, bound, depth)
        if isinstance(tail, tuple):
            return (*heads, *tail)
        for head in reversed(heads):
            tail = Struct(CONS, (head, tail))
        return tail

    def holds(self, query: Value, bound: Bindings) -> bool:
        """The first solution stays in `bound`."""
        return any(True for _ in self.solve(query, bound))

    def gather(self, template: Value, query: Value, bound: Bindings) -> list[Value]:
        return [self.evaluate(template, bound) for _ in self.solve(query, bound)]

    def matching(self, pattern: Struct) -> list[tuple[Struct, Bindings]]:
        """Each fact that fits, with just the annotations that the pattern names, if it has any."""
        found = []
        for fact in self.agent.facts.like(pattern):
            bound: Bindings = {}
            if unify(pattern, fact, bound):
                for _ in self.solve(Struct("=", (pattern, fact)), bound):
                    named = self.evaluate(pattern, bound) if pattern.sources else fact
                    found.append((as_literal(named), dict(bound)))
        return found

    def solve(self, query: Value, bound: Bindings) -> Iterator[None]:
        """`bound` holds each solution in turn. It keeps its own stack, for deep recursion."""
        start: list[_Todo] = [(query, None)]
        choices = [(iter(start), len(bound))]
        while choices:
            self.spend(_INFERENCE)
            options, size = choices[-1]
            undo(bound, size)
            try:
                todo = next(options)
            except StopIteration:
                choices.pop()
                continue
            if todo is None:
                yield
            else:
                choices.append((self._options(*todo, bound), len(bound)))

    def _options(self, goal: Value, rest: _Todo, bound: Bindings) -> Iterator[_Todo]:
        """For each way to go on from this goal, what is then left to prove."""
        match goal := walk(goal, bound):
            case Struct("true" | "false", ()):
                yield from [rest] * (goal != FALSE)
            case Struct("&", (left, right)):
                yield left, (right, rest)
            case Struct("|", (left, right)):
                yield from ((left, rest), (right, rest))
            case Struct("not", (inner,)):
                if not self.holds(inner, bound):
                    yield rest
            case Struct("=", (left, right)):
                left, right = self.evaluate(left, bound), self.evaluate(right, bound)
                if unify(left, right, bound):
                    yield _annotated(left, right, rest)
            case Struct(name) if "." in name or name in _RELATIONS:
                outcome = self._outcome(goal, bound)
                if isinstance(outcome, bool):
                    outcome = [(TRUE, TRUE)] * outcome
                for one, other in outcome:
                    self.spend(_CANDIDATE)
                    if unify(one, other, bound):
                        yield rest
            case _:
                yield from self._believed(as_literal(self.evaluate(goal, bound)), rest, bound)

    def _believed(self, goal: Struct, rest: _Todo, bound: Bindings) -> Iterator[_Todo]:
        for fact in self.agent.facts.like(goal):
            self.spend(_PART)
            if unify(goal, fact, bound):
                yield _annotated(goal, fact, rest)
        for rule in self.agent.program.rules:
            if rule.head.key == goal.key:
                head, body = self.agent.fresh((rule.head, rule.body))
                if unify(head, goal, bound):
                    self.rule = rule.place
                    self.spend(1)
                    yield _annotated(goal, head, (body, rest))

    def _outcome(self, call: Struct, bound: Bindings) -> Outcome:
        if call.key in GATHERING:
            template = call.args[0] if call.name != ".count" else TRUE
            found = [self.agent.fresh(one) for one in self.gather(template, call.args[-2], bound)]
            items = ordered(set(found)) if call.name == ".setof" else tuple(found)
            return [(call.args[-1], len(items) if call.name == ".count" else items)]
        args = [self.evaluate(arg, bound) for arg in call.args]
        if call.name in _RELATIONS:
            return _related(call.name, *args)
        return self._perform(self, call, args)


def is_condition(step: Struct) -> bool:
    """As opposed to an action on the environment."""
    return "." in step.name or step.name in {"true", "false", "not", "&", "|", *_RELATIONS}


def _annotated(pattern: Value, found: Value, rest: _Todo) -> _Todo:
    """Each annotation that the pattern asks for must be among those found."""
    if isinstance(pattern, Struct) and isinstance(found, Struct):
        for annot in reversed(pattern.annots):
            rest = Struct(".member", (annot, found.annots)), rest
    return rest


def _related(relation: str, left: Value, right: Value) -> Outcome:
    if relation in _ORDER:
        if isinstance(left, Var) or isinstance(right, Var):
            raise PlanError(f"{brief(Struct(relation, (left, right)))} has an unbound variable")
        return bool(_ORDER[relation](rank(left), rank(right)))
    if relation != "=..":
        return (left == right) == (relation == "==")
    if isinstance(left, Struct):
        return [(right, (Struct(left.name), left.args, left.annots))]
    if len(pieces := as_list(right)) != 3:
        raise PlanError("=.. takes a list of a name, arguments and annotations")
    name = as_literal(named(pieces[0]) if isinstance(pieces[0], str) else pieces[0]).name
    return [(left, Struct(name, as_list(pieces[1]), as_list(pieces[2])))]
