"""A task taken apart for the solver and the team: what is given, and what is to be settled."""

from collections.abc import Collection, Sequence
from typing import Protocol

from langchain_core.messages import HumanMessage

from synergy.comparison.tasks import Task
from synergy.models.gateway import Gateway
from synergy.models.shapes import Shape
from synergy.prompts import render
from synergy.text.passages import passages, with_lead_ins
from synergy.text.sentences import sentences


class InstructionFinder(Protocol):
    async def instructions(self, said: Sequence[str], model: Gateway) -> Collection[str]:
        """Those of a question's sentences that only say how to answer, as "Say yes or no" does."""


class Instructions(Shape):
    numbers: list[int]


class ModelInstructionFinder(InstructionFinder):
    async def instructions(self, said: Sequence[str], model: Gateway) -> Collection[str]:
        prompt = render("compare/instructions", sentences=said)
        reply = await model.fill("instructions", [HumanMessage(prompt)], Instructions, 60)
        return [sentence for n, sentence in enumerate(said, 1) if n in reply.numbers]


async def split_task(task: Task, model: Gateway) -> tuple[list[str], str]:
    """What everyone is told, and the question's last sentence that is no instruction."""
    said = sentences(task.question)
    left_out = await model.part(InstructionFinder).instructions(said, model) if said[1:] else ()
    *before, asked = [s for s in said if s not in left_out] or [task.question]
    preamble = [sentence for sentence in before if not sentence.endswith("?")]
    return [*passages(with_lead_ins(task.context)), *preamble], asked
