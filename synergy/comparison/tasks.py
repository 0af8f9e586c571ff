"""What a system is asked, and its parts: what is given, and what is to be settled."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Protocol

from langchain_core.messages import HumanMessage
from pydantic import Field

from synergy.comparison.cases.folders import Truth
from synergy.journal.events import Started
from synergy.models.gateway import Gateway
from synergy.models.shapes import Shape
from synergy.prompts import render
from synergy.records import Record
from synergy.scenario.facts import FactSplitter
from synergy.text.sentences import sentences


class Task(Record):
    """One item of a comparison, as a system is given it.

    Args:
        question: What is asked.
        context: The text that every member may read.
        options: The possible answers, if it has a list of them.
        private: What each member alone knows.
        documents: Paths of the team's files and folders.
        open_ended: Whether it asks for a report, not for a short answer. With options, it
            asks for a report that ends in one of them.
    """

    question: str
    context: str = ""
    options: tuple[str, ...] = ()
    private: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    documents: tuple[str, ...] = ()
    open_ended: bool = False

    def facts(self, *, pooled: bool = False) -> list[str]:
        """The first member's private facts or, pooled, everyone's."""
        shares = list(self.private.values())
        return list(dict.fromkeys(f for share in (shares if pooled else shares[:1]) for f in share))

    def prompt(self, *, pooled: bool = False) -> str:
        """The item in words, for a model.

        Args:
            pooled: Include every member's private facts, not only the first member's.
        """
        return render("compare/task", task=self, facts=self.facts(pooled=pooled))


@dataclass(frozen=True)
class Item:
    """The id and the answer stay here, where no system can see them."""

    id: str
    task: Task
    answer: str | None = None
    """None for an open-ended task."""
    key_facts: tuple[str, ...] = ()
    """The private facts that matter, if not all do."""
    started: Started | None = None
    """For a scenario or a case, the run that the team makes."""
    truth: Truth | None = None
    """For a case."""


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
    return [*model.part(FactSplitter).passages(task.context), *preamble], asked
