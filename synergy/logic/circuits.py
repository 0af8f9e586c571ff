"""In the solver's process: questions on a circuit of and-gates. It holds numbers, and no text.

A literal is a node's number, negative for its opposite. Node 1 is true.
"""

from collections.abc import Sequence
from typing import Any

import clingo

_ROUNDS = 100


class _Solver:
    def __init__(self, size: int, gates: list[list[int]], axioms: list[int]) -> None:
        self.control = clingo.Control(["--warn=none", "--opt-strategy=usc"])
        bodies = {gate[0]: gate[1:] for gate in [[1], *gates]}
        with self.control.backend() as backend:
            # Atoms are numbered from 1 in order, so each has its node's number.
            for node in [backend.add_atom() for _ in range(size)]:
                backend.add_rule([node], bodies.get(node, ()), choice=node not in bodies)
            for literal in axioms:
                backend.add_rule([], [-literal])
        self._core: Sequence[int] = ()

    def model(self, assume: Sequence[int], among: Sequence[int] = ()) -> list[int] | None:
        """Those among these that are true in one best model."""
        found = None
        with self.control.solve(assumptions=list(assume), yield_=True) as models:
            for model in models:
                found = [literal for literal in among if model.is_true(literal)]
            if found is None:
                self._core = models.core()
        return found

    def possible(self, assume: list[int], among: list[int]) -> list[int]:
        """Those among these that are true in some model."""
        found: set[int] = set()
        for literal in among:
            if literal not in found:
                found.update(self.model([*assume, literal], among) or ())
        return sorted(found)

    def core(self, assume: list[int], among: list[int]) -> list[int] | None:
        """Some that cannot all hold, with none to spare. The earlier are kept if they can be."""
        if self.model([*assume, *among]) is not None:
            return None
        blamed = set(self._core)
        kept = [literal for literal in dict.fromkeys(among) if literal in blamed]
        if self.model([*assume, *kept]) is not None:
            kept = list(dict.fromkeys(among))
        for literal in kept[::-1]:
            rest = [other for other in kept if other != literal]
            kept = rest if self.model([*assume, *rest]) is None else kept
        return kept


def _fewest(
    circuit: dict[str, Any], assume: list[int], goal: int, facts: list[tuple[int, list[int]]]
) -> list[int] | None:
    """The cheapest literals that could be true, and would make the goal certain.

    Each fact has a cost, and the literals that knowing it settles. One solver proposes a set, and
    the other looks for a world in which that set holds and the goal fails.
    """
    proposer, refuter = _Solver(**circuit), _Solver(**circuit)
    literals = list(dict.fromkeys(literal for _, own in facts for literal in own))
    with proposer.control.backend() as backend:
        picks = {literal: backend.add_atom() for literal in literals}
        for literal, pick in picks.items():
            backend.add_rule([pick], [literal], choice=True)
        for cost, own in facts:
            known = backend.add_atom()
            for literal in own:
                backend.add_rule([known], [picks[literal]])
            backend.add_minimize(0, [(known, cost)])
    proposer.control.configuration.solve.models = "0" if facts else "1"  # type: ignore[union-attr]
    for _ in range(_ROUNDS):
        if (world := proposer.model([*assume, goal], [*literals, *picks.values()])) is None:
            return None
        picked = [literal for literal in literals if picks[literal] in world]
        if (enough := refuter.core([*assume, -goal], picked)) is not None:
            return enough
        # The nearer that world is to the proposer's, the more sets it rules out.
        for literal in (literal for literal in literals if literal in world):
            if refuter.model([*assume, -goal, *picked, literal]) is not None:
                picked.append(literal)
        kept = refuter.model([*assume, -goal, *picked], literals) or []
        with proposer.control.backend() as backend:
            backend.add_rule([], [-picks[literal] for literal in literals if literal not in kept])
    return None


def search(circuit: dict[str, Any], question: str, arguments: list[Any]) -> list[int] | None:
    if question == "fewest":
        return _fewest(circuit, *arguments)
    solver = _Solver(**circuit)
    return {"model": solver.model, "possible": solver.possible, "core": solver.core}[question](
        *arguments
    )
