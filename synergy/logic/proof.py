"""A query's verdict, and the shortest derivation behind it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from synergy.logic.asp import Program
from synergy.logic.notation import Literal, Statement
from synergy.logic.sandbox import Sandbox
from synergy.records import Verdict


@dataclass(frozen=True)
class Step:
    literal: Literal
    statement: int
    """The position of the fact or rule that gives the literal."""
    premises: tuple[Literal, ...]


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    names: tuple[str, ...]
    """For a query with a variable, what it can be."""
    steps: tuple[Step, ...]
    """Premises come before what follows from them."""


def prove(statements: Sequence[Statement], query: Sequence[Literal], sandbox: Sandbox) -> Outcome:
    program = Program(statements, query)
    steps: list[Step] = []
    clashes: list[tuple[Literal, ...]] = []
    matches: dict[tuple[str, ...], tuple[Literal, ...]] = {}
    for name, *args in sandbox.solve(str(program)):
        if name == "clash":
            clashes.append(tuple(map(program.literal, args)))
            continue
        premises = tuple(map(program.literal, args[2][1:]))
        if name == "step":
            steps.append(Step(program.literal(args[1]), args[0], premises))
        else:
            matches.setdefault((args[0], *map(program.name, args[1][1:])), premises)

    reasons = _shortest(steps)
    goals = [literal for premises in matches.values() for literal in premises]
    used = _derivation(goals, reasons)
    # An answer that leans on a contradicted literal is itself in dispute.
    disputed = [literal for pair in clashes if not used.keys().isdisjoint(pair) for literal in pair]
    sides = {side for side, *_ in matches}
    verdict: Verdict = "unknown"
    if disputed or len(sides) == 2:
        verdict = "conflict"
    elif sides:
        verdict = "true" if "for" in sides else "false"
    names = tuple(name for _, *binding in matches for name in binding)
    return Outcome(verdict, names, tuple(_derivation(goals + disputed, reasons).values()))


def _shortest(steps: list[Step]) -> dict[Literal, Step]:
    """For each literal, the step that reaches it in the fewest rounds. This rules out circles."""
    reasons: dict[Literal, Step] = {}
    while ready := [step for step in steps if all(p in reasons for p in step.premises)]:
        for step in ready:
            reasons.setdefault(step.literal, step)
        steps = [step for step in steps if step.literal not in reasons]
    return reasons


def _derivation(goals: Iterable[Literal], reasons: dict[Literal, Step]) -> dict[Literal, Step]:
    needed, waiting = set(), list(goals)
    while waiting:
        if (literal := waiting.pop()) not in needed:
            needed.add(literal)
            waiting += reasons[literal].premises
    return {literal: step for literal, step in reasons.items() if literal in needed}
