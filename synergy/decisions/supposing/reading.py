"""Which of a run's figures a supposition means, and what is asked. A reader only chooses."""

import typing
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple, Protocol

from langchain_core.messages import HumanMessage

from synergy.decisions.targets import Target, TargetReader
from synergy.errors import BadReplyError, LogicError
from synergy.journal.views import ClaimLog
from synergy.logic.names import key
from synergy.logic.notation import parse
from synergy.logic.statements import Comparison
from synergy.models.gateway import Gateway
from synergy.models.shapes import choice, shape
from synergy.prompts import render
from synergy.records import Claim
from synergy.text.figures import Figure, figures, with_shares

OVERALL = "What is the verdict?"
LEVEL = "is"
GAPS = {"points above": 1, "points below": -1, "percent above": 1, "percent below": -1}


class Item(NamedTuple):
    """A hypothesis's measurement, an arm's level, no harm in an arm, or a check that passes."""

    kind: typing.Literal["measurement", "level", "harmless", "sound"]
    name: str
    """Of the hypothesis, the measure or the check."""
    label: str
    arm: str = ""
    called: str = ""
    role: str = ""
    """`control`, or what the measure is for."""
    target: Target | None = None

    def __str__(self) -> str:
        arm = f"{self.called} ({'the control' if self.role == 'control' else 'not the control'})"
        return {
            "measurement": f"The measurement that tests {self.name}: {self.label}",
            "level": f"The level of {self.label} with {arm}",
            "harmless": f"No harm to {self.label} (a {self.role} measure) with {self.called}",
            "sound": f"No problem in the check on {self.name}",
        }[self.kind]


class Change(NamedTuple):
    item: Item
    figure: Figure | None = None
    how: str = LEVEL
    """Or a key of GAPS, against the control."""


class SuppositionReader(Protocol):
    async def changes(self, said: Claim, items: Sequence[Item], model: Gateway) -> list[Change]:
        """Empty unless they are all that it says."""

    async def question(self, asked: str, known: Sequence[str], model: Gateway) -> str | None:
        """The known question that means the same, if any."""


async def changes_in(
    said: Sequence[Claim], history: ClaimLog, model: Gateway
) -> dict[Claim, list[Change]]:
    """For each supposition that is read as a change to the run."""
    reader, items = model.part(SuppositionReader), items_of(history, model.part(TargetReader))
    read = {
        claim: _in_notation(claim, items)
        if claim.logic
        else await reader.changes(claim, items, model)
        for claim in said
        if items
    }
    return {claim: changes for claim, changes in read.items() if changes}


def items_of(history: ClaimLog, reader: TargetReader) -> list[Item]:
    found = [
        Item("measurement", h.name, h.text, target=target)
        for h in (test.hypothesis for test in history.tests())
        if not h.difference and (target := reader.target(h.text))
    ]
    design = history.study.design
    for f in history.study.findings if design else ():
        if design and f.kind == "comparison":
            control, arm = (group.name for group in f.groups)
            level = Item("level", f.measure, f.label, str(f.group), arm, str(f.role))
            found += [level, level._replace(arm=design.control, called=control, role="control")]
            found += [level._replace(kind="harmless")] * (f.role != "other")
        elif f.check and (f.logic or f.check == "split"):
            found.append(Item("sound", f.check, f.check))
    return list(dict.fromkeys(found))


def _in_notation(said: Claim, items: Sequence[Item]) -> list[Change]:
    """As in `bought(new) = 12%` and `not broken(split)`."""
    forms = {}
    for item in items:
        form = {
            "measurement": ("measurement", item.name),
            "level": (item.name, item.arm),
            "harmless": ("worse", item.arm, item.name),
            "sound": ("broken", item.name),
        }[item.kind]
        forms[item.kind in ("harmless", "sound"), *(key(part.lower()) for part in form)] = item
    found = []
    with suppress(LogicError, KeyError):
        for statement in parse(said.logic[0]):
            for lit in statement.literals:
                item, value = forms[lit.negated, key(lit.predicate), *lit.keys], lit.comparison
                if not statement.is_fact or lit.negated == bool(value and value.op == "="):
                    return []
                found.append(Change(item, figures(_written(value))[0] if value else None))
        return found
    return []


def _written(value: Comparison) -> str:
    return f"{value.unit}{value.number:f}" if value.unit in "$€£" else value.quantity


class ModelSuppositionReader:
    def __init__(self, shortcut: SuppositionReader) -> None:
        self._shortcut = shortcut

    async def changes(self, said: Claim, items: Sequence[Item], model: Gateway) -> list[Change]:
        if plain := await self._shortcut.changes(said, items, model):
            return plain
        text, listed = with_shares(said.text), {str(item): item for item in items}
        stated = {figure.text: figure for figure in figures(text)}
        one: Any = shape(
            "SupposedChange",
            of=choice(list(listed)),
            how=choice([LEVEL, *GAPS]),
            figure=choice(["none", *stated]),
        )
        prompt = render("supposed_changes", text=text, items=listed)
        form = shape("SupposedChanges", changes=list[one], says_more=bool)
        with suppress(BadReplyError):
            read: Any = await model.fill("supposition", [HumanMessage(prompt)], form, 400)
            found = [Change(listed[c.of], stated.get(c.figure), c.how) for c in read.changes]
            return [] if read.says_more else found
        return []

    async def question(self, asked: str, known: Sequence[str], model: Gateway) -> str | None:
        if plain := await self._shortcut.question(asked, known, model):
            return plain
        prompt = render("supposed_question", asked=asked, known=known)
        form = shape("SameQuestion", same_as=choice(["none", *known]))
        with suppress(BadReplyError):
            read: Any = await model.fill("question", [HumanMessage(prompt)], form, 100)
            return read.same_as if read.same_as in known else None
        return None
