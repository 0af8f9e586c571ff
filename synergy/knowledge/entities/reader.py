"""The seams at which language about relations is read, and how a strong model fills them."""

import re
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, Protocol, TypeVar

from langchain_core.messages import HumanMessage

from synergy.journal.relations import Entity, Related
from synergy.knowledge.entities import quoting
from synergy.knowledge.entities.network import Network
from synergy.knowledge.entities.paths import Hop, Path
from synergy.knowledge.stores.allowed import MAX_HOPS
from synergy.models.gateway import Gateway
from synergy.models.shapes import Shape
from synergy.prompts import render
from synergy.records import Source

S = TypeVar("S", bound=Shape)

_EDGES_AT_EACH_HOP = 70
_LOOK_UPS = 4


class RuleWords(NamedTuple):
    """The predicates of the facts and rules in logic."""

    relations: Sequence[str]
    properties: Sequence[str]


class Plan(NamedTuple):
    path: Path | None
    look_up: Sequence[str] = ()
    """What to read about, for a link that is still missing."""


class PathFinder(Protocol):
    """Reads a question over several hops."""

    async def starts(self, question: str, model: Gateway) -> list[str]:
        """The names that it starts from. Empty if it is another kind of question."""

    async def plan(
        self,
        question: str,
        names: Sequence[str],
        network: Network,
        rules: RuleWords,
        model: Gateway,
    ) -> Plan:
        """The path that answers it, if the network has the types for one."""


class RelationReader(Protocol):
    """Reads relations, and tells which names are one thing. A small model has none."""

    async def read(
        self, passages: Sequence[Source], types: Sequence[str], model: Gateway
    ) -> Related:
        """Each relation's source is its passage's position. `types` are those in use."""

    async def same(self, entities: Sequence[Entity], model: Gateway) -> list[list[Entity]]:
        """The groups of them that are one thing."""


class QuestionKind(Shape):
    kind: Literal["other", "chain"]
    names: list[str]


class SameThings(Shape):
    groups: list[list[int]]


class Step(Shape):
    forward: list[str]
    backward: list[str]
    state: Literal["holds", "ended", "planned"]
    on: str
    to: int
    kinds: list[str]
    properties: list[str]


class ChosenPath(Shape):
    start: int
    steps: list[Step]
    answer_step: int
    others_only: bool
    look_up: list[str]


class ModelRelationReader:
    async def read(
        self, passages: Sequence[Source], types: Sequence[str], model: Gateway
    ) -> Related:
        reply = await _fill(model, "read", quoting.Relations, 8000, passages=passages, types=types)
        reading = quoting.confirmed(reply, passages)
        if len(reading.relations) < len(reply.relations):
            where = passages[0].source.split(" › ")[0]
            model.account.note(f"Relations that {where} does not bear out were left out.")
        return reading

    async def same(self, entities: Sequence[Entity], model: Gateway) -> list[list[Entity]]:
        def check(reply: SameThings) -> None:
            numbers = [number for group in reply.groups for number in group]
            if len(set(numbers) & set(range(1, len(entities) + 1))) != len(numbers):
                raise ValueError("Use only the numbers in the list, and each at most once.")

        reply = await _fill(model, "same", SameThings, 1000, check, entities=entities)
        return [[entities[number - 1] for number in group] for group in reply.groups]


class ModelPathFinder:
    async def starts(self, question: str, model: Gateway) -> list[str]:
        reply = await _fill(model, "kind", QuestionKind, 200, question=question)
        return list(filter(None, reply.names))[:_LOOK_UPS] if reply.kind == "chain" else []

    async def plan(
        self,
        question: str,
        names: Sequence[str],
        network: Network,
        rules: RuleWords,
        model: Gateway,
    ) -> Plan:
        edges = network.around(network.like(names), question, _EDGES_AT_EACH_HOP)
        if not edges:
            return Plan(None)
        things = list(dict.fromkeys(end for edge in edges for end in (edge.tail, edge.head)))
        types = {edge.relation.type for edge in edges} | {*rules.relations}
        reply = await _fill(
            model,
            "path",
            ChosenPath,
            1000,
            lambda reply: _path(reply, things, types, rules),
            question=question,
            things=[(thing, network.names_of(thing.id)) for thing in things],
            number={thing.id: n for n, thing in enumerate(things, 1)},
            edges=edges,
            rules=rules,
        )
        return Plan(_path(reply, things, types, rules), reply.look_up[:_LOOK_UPS])


def _path(
    reply: ChosenPath, things: Sequence[Entity], types: set[str], rules: RuleWords
) -> Path | None:
    """Raises ValueError unless it is made of what the model was shown."""
    steps = reply.steps
    if not steps:
        return None
    if not reply.start or not all(
        0 <= n <= len(things) for n in (reply.start, *(s.to for s in steps))
    ):
        raise ValueError('"start" and "to" must be numbers of things in the list.')
    if len(steps) > MAX_HOPS or not 0 <= reply.answer_step <= len(steps):
        raise ValueError(f'Give up to {MAX_HOPS} steps. "answer_step" is one of them, or 0.')
    for step in steps:
        own = {*step.forward, *step.backward}
        if not own or own - types or {*step.properties} - {*rules.properties}:
            raise ValueError("Each step needs a type. Use only the listed types and properties.")
        if step.on and not re.fullmatch(quoting.DATE, step.on):
            raise ValueError('"on" must be empty, or like 2031, 2031-04 or 2031-04-09.')
    hops = (
        Hop(
            forward=tuple(step.forward),
            backward=tuple(step.backward),
            to=things[step.to - 1] if step.to else None,
            kinds=tuple(sorted({*step.kinds})),
            properties=tuple(step.properties),
            state=step.state,
            on=step.on,
        )
        for step in steps
    )
    return Path(things[reply.start - 1], tuple(hops), reply.answer_step, reply.others_only)


async def _fill(
    model: Gateway,
    prompt: str,
    shape: type[S],
    tokens: int,
    check: Callable[[S], object] | None = None,
    **values: object,
) -> S:
    asked = [HumanMessage(render(f"relations/{prompt}", **values))]
    return await model.fill(f"relations: {prompt}", asked, shape, tokens, check=check)
