"""What a person's sentence means, and the seam at which it is read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from synergy.bdi.terms import Term
from synergy.chat.lexicon import Entry
from synergy.models.gateway import Gateway
from synergy.records.turns import Act

Intent = Literal[
    "who",  # Who is in the team?
    "abilities",
    "why",  # The grounds for the last reply.
    "follow_up",  # On what the run has concluded.
    "what_if",
    "how",  # An agent's plans for one of its entries.
    "beliefs",
    "question",
    "fact",
    "task",
    "speech_act",
    "unclear",
]
Topic = Literal[
    "decided", "why", "why_not", "would_change", "risks", "open", "disputes",
    "hypotheses", "summary",
]  # fmt: skip


@dataclass(frozen=True)
class Situation:
    """All that a reader knows of the run. Members go by their keys."""

    agents: Mapping[str, Sequence[Entry]]
    """Those that the sentence may be for, with what each can talk about."""
    addressed: str | None = None
    """The member after an opening @, who need not be an agent."""
    is_turn: bool = False
    """The run waits for this person's reply."""
    asker: str | None = None
    """The agent that waits for it."""
    choice: str | None = None
    """What the team has decided."""
    options: Sequence[str] = ()


@dataclass(frozen=True)
class SpeechAct:
    act: Act
    term: Term
    """An argument that was not said is a variable."""

    def __str__(self) -> str:
        return f"{self.act} {self.term}"


@dataclass(frozen=True)
class Meaning:
    intent: Intent
    agent: str | None = None
    """Whom a speech act is for, or who did not understand."""
    speech_act: SpeechAct | None = None
    text: str = ""
    """A task's words. For beliefs, what follows "What does NAME", as "know about prices" does."""
    entries: Sequence[tuple[str, Entry]] = ()
    """For `how` and `unclear`: what it may be about, each with its agent, the nearest first."""
    topic: Topic = "why"
    """For `follow_up`. `text` is then any option that it names; for `what_if`, what is supposed."""


class SentenceReader(Protocol):
    async def read(self, sentence: str, situation: Situation, model: Gateway) -> Meaning:
        """It only reads. Code answers from the run's state, or shows the change to confirm."""
