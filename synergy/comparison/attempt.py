"""One system at work on one task, with the model on an account of its own."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from synergy.comparison.answers import read_answer
from synergy.comparison.tasks import Task
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.models.gateway import Gateway
from synergy.models.shapes import Shape, Text, one_of
from synergy.prompts import render
from synergy.records import Source
from synergy.records.scenario import Scenario
from synergy.retrieval.collection import Collection
from synergy.settings import Settings
from synergy.team.context import Wiring

SAMPLING = 0.7


class ShortAnswer(Shape):
    answer: Text


@dataclass(frozen=True)
class Reply:
    text: str
    answer: str | None = None
    """For a task with a known answer. None if the text gives none that can be read."""
    sources: tuple[Source, ...] = ()
    """What [1], [2] and so on stand for in a report, and then what else was looked up."""


@dataclass(frozen=True, kw_only=True)
class SharedInputs:
    """What every system shares on an item."""

    settings: Settings
    wiring: Wiring
    started: ev.Started | None = None
    """For a scenario or a case, the run that the team makes."""
    questions: tuple[str, ...] = ()
    sources: tuple[Source, ...] = ()
    """The numbered lines of a scenario's context."""
    collections: Sequence[Collection] = ()
    """The team's documents, then each role's notes."""

    @property
    def names(self) -> list[str]:
        """Those of the team's roles that would give it away, as the problem has no such word."""
        roles = Scenario.model_validate(self.started.scenario).roles if self.started else {}
        given = " ".join(source.text for source in self.sources)
        return [role.name for role in roles.values() if role.name not in given]


@dataclass(frozen=True, kw_only=True)
class Attempt:
    task: Task
    inputs: SharedInputs
    history: History
    model: Gateway
    temperature: float = 0.0

    @property
    def length(self) -> int:
        """The cap on a chain of reasoning, in tokens."""
        profile = self.model.profile
        return profile.report_tokens if self.task.open_ended else profile.reasoning_tokens

    @property
    def report_length(self) -> int:
        """Room for each question, and for the decision and priorities."""
        sections = len(self.inputs.questions) + 2
        return max(self.length, self.model.profile.section_tokens * sections)

    def conversation(self, method: str, prompt: str) -> list[BaseMessage]:
        """The method comes first, or one system would run faster on another's cached prefix."""
        return [SystemMessage(render(f"compare/{method}", task=self.task)), HumanMessage(prompt)]

    async def conclude(self, conversation: Sequence[BaseMessage], shown: str = "") -> Reply:
        """The answer or the report that ends a conversation. `shown` is the work before it."""
        *before, last = conversation
        request = render("compare/conclude", task=self.task)
        messages: list[BaseMessage] = (
            [*before, HumanMessage(f"{last.text}\n\n{request}")]
            if isinstance(last, HumanMessage)
            else [*conversation, HumanMessage(request)]
        )
        if self.task.open_ended:
            text = await self.model.write("report", messages, self.report_length, self.temperature)
            reply = await self.settle(messages, text, read_answer(text, self.task.options))
            return replace(reply, sources=self.inputs.sources)
        answer = await self._choose(messages, 0 if shown else self.temperature)
        return Reply(f"{shown}\nAnswer: {answer}".strip(), answer)

    async def settle(self, asked: Sequence[BaseMessage], text: str, answer: str | None) -> Reply:
        """The reply as it is. If its answer is needed and cannot be read, one more call asks."""
        if self.task.open_ended and not self.task.options:
            return Reply(text)
        if answer is None:
            request = HumanMessage(render("compare/choose", task=self.task))
            answer = await self._choose([*asked, AIMessage(text), request], 0)
        return Reply(text, answer)

    async def _choose(self, messages: Sequence[BaseMessage], temperature: float) -> str:
        """After reasoning, the answer is read off and no longer drawn, so that is at 0."""
        options = list(self.task.options)
        filled = await self.model.fill(
            "answer",
            messages,
            one_of("Choice", "answer", options) if options else ShortAnswer,
            60 + max(map(len, options), default=0) // 2,
            temperature=temperature,
            read=self._read,
        )
        return str(filled.model_dump()["answer"])

    def _read(self, text: str) -> object:
        if (answer := read_answer(text, self.task.options)) is None:
            raise ValueError(f"{text[:100]!r} does not give one answer.")
        return {"answer": answer}


System = Callable[[Attempt], Awaitable[Reply]]
