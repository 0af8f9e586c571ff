"""What is left open once the known facts are filled in, as gates for clingo.

No word of a rulebook reaches the solver: a node is a number, and its opposite the negative.
"""

import json
from collections.abc import Iterable, Iterator, Sequence

from synergy.errors import LogicError
from synergy.logic.sandbox import POOL

YES, NO = 1, -1

_MAX_NODES = 100_000


class Circuit:
    def __init__(self) -> None:
        self.axioms: list[int] = []
        self._size = 1
        self._gates: dict[tuple[int, ...], int] = {}
        self._inputs: dict[int, tuple[int, ...]] = {}

    def new(self) -> int:
        self._size += 1
        if self._size > _MAX_NODES:
            raise LogicError("The rules make too many cases of these things. Give fewer facts.")
        return self._size

    def all(self, nodes: Iterable[int]) -> int:
        own = set(nodes) - {YES}
        if NO in own or any(-node in own for node in own):
            return NO
        if len(own) < 2:
            return own.pop() if own else YES
        if (inputs := tuple(sorted(own))) not in self._gates:
            self._gates[inputs] = self.new()
            self._inputs[self._size] = inputs
        return self._gates[inputs]

    def any(self, nodes: Iterable[int]) -> int:
        return -self.all(-node for node in nodes)

    def at_least(self, count: int, nodes: Sequence[int]) -> int:
        reached = [YES] + [NO] * min(max(count, 0), len(nodes) + 1)
        for node in nodes:
            for n in reversed(range(1, len(reached))):
                reached[n] = self.any([reached[n], self.all([reached[n - 1], node])])
        return reached[-1]

    def one_of(self, count: int) -> list[int]:
        """New nodes, of which exactly one is true."""
        nodes = [self.new() for _ in range(count)] if count > 1 else [YES]
        self.axioms += [self.any(nodes), -self.at_least(2, nodes)]
        return nodes

    def leaves(self, nodes: Iterable[int]) -> Iterator[int]:
        """The nodes under these that are no gates, each once."""
        waiting, seen = [abs(node) for node in nodes][::-1], {YES}
        while waiting:
            if (node := waiting.pop()) not in seen:
                seen.add(node)
                waiting += [abs(part) for part in self._inputs.get(node, ())][::-1]
                yield from [node] * (node not in self._inputs)

    def model(self, assume: Sequence[int], among: Sequence[int]) -> list[int] | None:
        """Those among these that are true in one world. None if there is no world."""
        return self._ask("model", assume, among)

    def possible(self, assume: Sequence[int], among: Sequence[int]) -> set[int]:
        """Those among these that are true in some world."""
        return set(self._ask("possible", assume, among) or ()) if among else set()

    def core(self, assume: Sequence[int], among: Sequence[int]) -> list[int] | None:
        """Some that cannot all hold, with none to spare. None if all can."""
        return self._ask("core", assume, among)

    def fewest(
        self, assume: Sequence[int], goal: int, facts: Sequence[tuple[int, Sequence[int]]]
    ) -> list[int] | None:
        """The cheapest literals that settle the goal. A fact is a cost and its literals."""
        return self._ask("fewest", assume, goal, facts)

    def _ask(self, question: str, *arguments: object) -> list[int] | None:
        gates = [[node, *inputs] for node, inputs in self._inputs.items()]
        circuit = {"size": self._size, "gates": gates, "axioms": self.axioms}
        reply = POOL.request("search", json.dumps([circuit, question, arguments]))
        found: list[int] | None = reply["found"]
        return found
