"""A query's verdict with its derivation, and the contradictions among premises.

The world is open: a query is true if it holds in every world that the premises allow, and false if
it holds in none. So a rule also works backwards, unless it says what is due, which may have been
broken. A proof is the shortest derivation or, where cases are needed, a set of premises with none
to spare.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from synergy.logic.asp import ARITHMETIC, BRIDGE, Program, Term
from synergy.logic.sandbox import Sandbox
from synergy.logic.statements import Literal, Premise, Query, Statement
from synergy.records import Verdict

# After this long, a set of premises is left as small as it has become.
_SHRINKING_SECONDS = 4
_CONFLICTS = 20


@dataclass(frozen=True)
class Step:
    literals: tuple[Literal, ...]
    """What follows. Several are alternatives, and none is a contradiction."""
    origins: tuple[int, ...]
    """The positions of the premises that it applies."""
    uses: tuple[int, ...] = ()
    """The positions of earlier steps."""
    absent: tuple[Literal, ...] = ()
    """What a .lp rule needs to be unproved."""
    stated: bool = False


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    steps: tuple[Step, ...] = ()
    names: tuple[str, ...] = ()
    """For a query with a variable, what it can be. For a value, the value."""
    disputed_names: tuple[str, ...] = ()
    known: frozenset[Literal] = frozenset()


@dataclass(frozen=True)
class Contradiction:
    about: Literal | None
    """None for a broken constraint."""
    origins: tuple[int, ...]
    """Without any one of these premises, it is gone."""


@dataclass(frozen=True)
class _Reason:
    origin: int
    premises: tuple[Term, ...]
    absent: tuple[Term, ...] = ()


class _Worlds:
    """What holds in all the least contradictory worlds, and how."""

    def __init__(self, premises: Sequence[Premise], query: Query | None, sandbox: Sandbox) -> None:
        self.program = Program(premises, query)
        reply = sandbox.request("solve", str(self.program))
        self.exist = reply["certain"] is not None
        self.clashes = [_frozen(atom) for atom in reply.get("clashes", ())]
        self._atoms: dict[str, list[Term]] = defaultdict(list)
        for name, *args in map(_frozen, reply["certain"] or ()):
            self._atoms[name].append(tuple(args))
        self.answers = set(self._atoms["_answer"])

    def matches(self) -> dict[Term, list[tuple[Term, ...]]]:
        found = defaultdict(list)
        for side, binding, premises in self._atoms["_match"]:
            found[side, binding].append(premises[1:])
        return found

    def reasons(self) -> dict[Term, _Reason]:
        """The step that reaches each literal soonest, forwards if it can. So none circles."""
        steps = [(a[1], _Reason(a[0], a[2][1:], a[3][1:])) for a in self._atoms["_step"]]
        back = [(a[1], _Reason(a[0], a[2][1:])) for a in self._atoms["_back"]]
        counted = defaultdict(list)
        for origin, literal, premise in self._atoms["_also"]:
            counted[origin, literal].append(premise)
        whole = [
            (lit, replace(why, premises=(*why.premises, *counted[why.origin, lit])))
            for lit, why in steps
        ]
        found: dict[Term, _Reason] = {}
        # An aggregate can count what follows from its own rule. Then the bare step has to do.
        for waiting in (whole, whole + back, steps + back):
            while ready := [
                (literal, why)
                for literal, why in waiting
                if literal not in found and all(premise in found for premise in why.premises)
            ]:
                for literal, why in ready:
                    found.setdefault(literal, why)
                waiting = [step for step in waiting if step[0] not in found]
        return found


@dataclass
class _Derivation:
    worlds: _Worlds
    reasons: dict[Term, _Reason]
    steps: list[Step] = field(default_factory=list)
    places: dict[Term, int] = field(default_factory=dict)

    def needed(self, goals: Iterable[Term]) -> set[Term]:
        found, waiting = set(), list(goals)
        while waiting:
            if (literal := waiting.pop()) not in found:
                found.add(literal)
                waiting += self.reasons[literal].premises
        return found

    def origins(self, goals: Iterable[Term]) -> set[int]:
        return {self.reasons[lit].origin for lit in self.needed(goals)} - {ARITHMETIC, BRIDGE}

    def add(self, goals: Iterable[Term]) -> None:
        needed, spell = self.needed(goals) - self.places.keys(), self.worlds.program.literal
        for literal, why in self.reasons.items():
            if literal in needed and why.origin == BRIDGE:
                self.places[literal] = self.places[why.premises[0]]
            elif literal in needed:
                self.places[literal] = len(self.steps)
                self.steps.append(
                    Step(
                        literals=() if literal[1][0] == "broken" else (spell(literal),),
                        origins=(why.origin,) if why.origin >= 0 else (),
                        uses=tuple(dict.fromkeys(self.places[p] for p in why.premises)),
                        absent=tuple(map(spell, why.absent)),
                        stated=not why.premises and not why.absent,
                    )
                )

    def sides(self, clash: Term) -> list[Term]:
        """The literals that make the contradiction, if both have a derivation."""
        both = [("", clash, "yes")] + [("", clash, "no")] * (clash[0] != "broken")
        return both if all(side in self.reasons for side in both) else []


def prove(premises: Sequence[Premise], query: Query, sandbox: Sandbox) -> Outcome:
    worlds = _Worlds(premises, query, sandbox)
    if not worlds.exist:
        blamed = _smallest(premises, lambda some: not _Worlds(some, None, sandbox).exist)
        return Outcome("conflict", (Step((), blamed),))
    derivation = _Derivation(worlds, worlds.reasons())
    matches, deadline = worlds.matches(), time.monotonic() + _SHRINKING_SECONDS
    goals: list[Term] = []
    by_cases: list[Step] = []
    clashes: dict[Term, list[Term]] = {}
    for answer in sorted(worlds.answers, key=str):
        derived = [m for m in matches[answer] if all(p in derivation.reasons for p in m)]
        if derived:
            goals += derived[0]
            leaned_on = {literal[1] for literal in derivation.needed(derived[0])}
            clashes[answer] = [c for c in worlds.clashes if not leaned_on.isdisjoint(_atoms(c))]
            continue

        def follows(some: Sequence[Premise], answer: Term = answer) -> bool:
            return answer in _Worlds(some, query, sandbox).answers

        origins = _smallest(premises, follows, deadline=deadline)
        by_cases.append(Step(_asked(query, answer, worlds.program), origins))
        # A rule may be to blame for another thing altogether. A fact may not.
        facts = {n for n in origins if not any(map(_variables, premises[n]))}
        clashes[answer] = [
            clash
            for clash in worlds.clashes[:_CONFLICTS]
            if not facts.isdisjoint(_blamed(clash, premises, derivation, sandbox, deadline))
        ]
    touched = list(dict.fromkeys(clash for found in clashes.values() for clash in found))
    derivation.add([*goals, *(side for clash in touched for side in derivation.sides(clash))])
    by_cases += [
        Step((), _blamed(clash, premises, derivation, sandbox, deadline))
        for clash in touched
        if not derivation.sides(clash)
    ]
    sound = [answer for answer in clashes if not clashes[answer]]
    sides = {side for side, _ in clashes}
    verdict: Verdict = "unknown"
    if len(sides) == 2 or (sides and not sound):
        verdict = "conflict"
    elif sides:
        verdict = "true" if "for" in sides else "false"

    def names(answers: Iterable[Term]) -> tuple[str, ...]:
        if query.wants == "value":
            values = (worlds.program.literal(matches[a][0][0]).comparison for a in answers)
            return tuple(value.quantity for value in values if value)
        return tuple(worlds.program.name(name) for _, binding in answers for name in binding[1:])

    return Outcome(
        verdict,
        (*derivation.steps, *by_cases),
        names(sound),
        names(answer for answer in clashes if clashes[answer]),
        frozenset(map(worlds.program.literal, derivation.reasons if verdict == "unknown" else ())),
    )


def contradictions(premises: Sequence[Premise], sandbox: Sandbox) -> list[Contradiction]:
    worlds = _Worlds(premises, None, sandbox)
    if not worlds.exist:
        blamed = _smallest(premises, lambda some: not _Worlds(some, None, sandbox).exist)
        return [Contradiction(None, blamed)]
    derivation = _Derivation(worlds, worlds.reasons() if worlds.clashes else {})
    deadline = time.monotonic() + _SHRINKING_SECONDS
    found: dict[tuple[int, ...], Contradiction] = {}
    # What is stated comes before what follows from it, and so has the smaller set to blame.
    for clash in sorted(worlds.clashes, key=lambda c: len(derivation.needed(derivation.sides(c)))):
        if not derivation.sides(clash) and time.monotonic() > deadline and found:
            continue
        blamed = _blamed(clash, premises, derivation, sandbox, deadline)
        if not any(set(earlier) <= set(blamed) for earlier in found):
            about = None if clash[0] == "broken" else worlds.program.literal(("", clash, "yes"))
            found[blamed] = Contradiction(about, blamed)
    return [c for c in found.values() if not any(set(o) < set(c.origins) for o in found)]


def _blamed(
    clash: Term, premises: Sequence[Premise], known: _Derivation, sandbox: Sandbox, deadline: float
) -> tuple[int, ...]:
    def about(atom: Term, worlds: _Worlds) -> object:
        """Ranks and positions differ between programs, so atoms are compared as written."""
        parts = atom[2][1:] if atom[0] == "broken" else [("", atom, "yes")]
        literals = map(worlds.program.literal, parts)
        return atom[0], [(literal.relation, literal.keys) for literal in literals]

    def remains(some: Sequence[Premise]) -> bool:
        worlds = _Worlds(some, None, sandbox)
        return any(about(atom, worlds) == about(clash, known.worlds) for atom in worlds.clashes)

    start = sorted(known.origins(known.sides(clash))) or None
    return _smallest(premises, remains, start, deadline)


def _smallest(
    premises: Sequence[Premise],
    enough: Callable[[Sequence[Premise]], bool],
    start: Sequence[int] | None = None,
    deadline: float | None = None,
) -> tuple[int, ...]:
    """Drops ever smaller runs of premises while the rest are enough."""
    kept = list(range(len(premises)) if start is None else start)
    deadline = deadline or time.monotonic() + _SHRINKING_SECONDS
    size = len(kept)
    while size > 1:
        size, place = (size + 1) // 2, 0
        while place < len(kept) and time.monotonic() < deadline:
            rest = kept[:place] + kept[place + size :]
            if enough([premises[n] for n in rest]):
                kept = rest
            else:
                place += size
    return tuple(kept)


def _asked(query: Query, answer: Term, program: Program) -> tuple[Literal, ...]:
    side, (_, *names) = answer
    binding = dict(zip(query.variables, map(program.name, names), strict=False))
    literals = tuple(literal.bound(binding) for literal in query.literals)
    if len(literals) > 1:
        return (Literal("the statement is", ("true" if side == "for" else "false",)),)
    return literals if side == "for" else (literals[0].opposite(),)


def _atoms(clash: Term) -> list[Term]:
    return [literal[1] for literal in clash[2][1:]] if clash[0] == "broken" else [clash]


def _variables(part: object) -> bool:
    return isinstance(part, Statement) and any(literal.variables for literal in part.literals)


def _frozen(term: Any) -> Any:
    return tuple(map(_frozen, term)) if isinstance(term, list) else term
