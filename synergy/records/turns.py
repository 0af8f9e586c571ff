"""What a member is given for a turn, and what it gives back."""

import json
import re
from typing import Literal

from pydantic import ConfigDict, Field, JsonValue, field_validator

from synergy.records import Claim, Record

TurnKind = Literal["task", "share", "dispute", "message", "make", "review", "attack"]
"""Work from the agenda or the backlog, a call for unshared evidence, a round of a dispute, the
delivery of messages, a draft of a phase's output, its review, or an attack on the draft memo.
Only a role that a model plays gets the last."""
MAKING = ("make", "review")
Act = Literal[
    "tell", "untell", "achieve", "unachieve", "askOne", "askAll", "tellHow", "untellHow", "askHow"
]
ASKING = ("achieve", "askOne", "askAll", "askHow")
"""The acts whose sender waits for a reply."""


class Beliefs(Record):
    own: str
    colleagues: dict[str, str] = Field(default_factory=dict)
    choice: str | None = None
    """The option that it favours, if it was asked."""


class Colleague(Record):
    """What a member is told of a colleague."""

    name: str
    title: str
    focus: str
    stance: Claim | None = None
    intends: str = ""
    misread: str = ""
    """What the member took it to believe, if that is outdated or wrong."""


class Message(Record):
    """A speech act from one member to another.

    Args:
        to: A role's key or name, or `everyone`.
        act: What is meant by it, such as `tell`, `achieve` or `askOne`.
        content: A term such as `price(lamp, 42)`. For tellHow a plan, and for askHow `+!goal`.
        sender: The runtime fills this in.
        thread: Set on a question whose asker waits, and on the one `tell` or `tellHow` that answers
            it.
    """

    to: str
    act: Act
    content: str
    sender: str = ""
    thread: str = ""

    def __init__(self, to: str, act: Act, content: str, **more: str) -> None:
        super().__init__(**{"to": to, "act": act, "content": content} | more)


class Briefing(Record):
    """All that a member is told for one turn."""

    context: str
    """The team and the problem. It is the same in every turn, so servers can cache it."""
    problem: str = ""
    """The whole problem, when the context has only its opening."""
    planning: bool = False
    """The task is to plan, not to read evidence."""
    facts: tuple[str, ...] = ()
    private: tuple[str, ...] = ()
    """What this member alone knows and has not yet said."""
    tests: tuple[str, ...] = ()
    settled: tuple[str, ...] = ()
    heard: tuple[Claim, ...] = ()
    """What has been said on the topic, however long ago."""
    withdrawn: tuple[str, ...] = ()
    """What the member has heard and no longer holds."""
    stance: str = ""
    actions: tuple[str, ...] = ()
    """Its own last conclusion, and its last tasks."""
    colleagues: tuple[Colleague, ...] = ()
    disputed: tuple[Claim, ...] = ()
    findings: tuple[str, ...] = ()
    """What the playbook found in the tables, each after its id, and the verdict."""
    options: tuple[str, ...] = ()
    """Those of the decision, if the task is about it."""
    evidence_tokens: int
    """What is left of the budget for the member's own look-ups."""

    @property
    def text(self) -> str:
        """All of it, for a prompt."""
        views = (f"{c.name}: {c.stance.text}" for c in self.colleagues if c.stance)
        parts = {
            "Facts": (*self.facts, *self.tests),
            "Findings": self.findings,
            "Only you know": self.private,
            "The team has concluded": self.settled,
            "Said before": (*(f"{claim.by}: {claim.text}" for claim in self.heard), *views),
            "Withdrawn": self.withdrawn,
            "In dispute": tuple(f"{claim.by}: {claim.text}" for claim in self.disputed),
            "The options": self.options,
        }
        lists = ("\n- ".join([f"{name}:", *lines]) for name, lines in parts.items() if lines)
        return "\n\n".join([self.problem or self.context, *lists])


class Work(Record):
    """An item of Future Work."""

    id: str
    text: str
    by: str
    owner: str


class Assignment(Record):
    """What a member is given for one turn.

    Args:
        turn: Its number in the run, from 1.
        phase: The name of the phase that the run is in.
        member: The name of the member whose turn it is.
        task: What the boss asks.
        question: The agenda item that the task serves. None for a task of the boss's own.
        briefing: All that the member is told. Its `text` is ready for a prompt.
        kind: `task` for ordinary work, `share` to bring out private evidence, `dispute` for a round
            of one, `message` to deliver messages, `make` for a phase's output, or `review`.
        messages: What colleagues have sent to the member.
        state: What the member last asked to have kept.
        backlog: The items that the task takes up.
        inputs: The run's, by name.
        needs: For `make` and `review`, the outputs that the phase needs, by their phases' names.
        draft: The output to review or to revise, if there is one.
        output_schema: The JSON schema that the reply must fit, if there is one.
    """

    turn: int
    phase: str
    member: str
    task: str
    question: str | None
    briefing: Briefing
    kind: TurnKind = "task"
    messages: tuple[Message, ...] = ()
    state: JsonValue = None
    backlog: tuple[Work, ...] = ()
    inputs: dict[str, str] = Field(default={}, exclude_if=lambda inputs: not inputs)
    needs: dict[str, JsonValue] = Field(default={}, exclude_if=lambda needs: not needs)
    draft: JsonValue = Field(default=None, exclude_if=lambda draft: draft is None)
    output_schema: dict[str, JsonValue] | None = Field(default=None, exclude_if=lambda s: not s)

    @property
    def topic(self) -> str:
        return self.question or self.task


class Held(Record):
    """One belief of a member that keeps its beliefs as data."""

    term: str
    text: str
    logic: str = ""


class Contribution(Record):
    """What a member gives back for one turn.

    Args:
        response: What it says to the team, which is checked against the sources.
        beliefs: Text, or `own`, `colleagues` and `choice`. Without any, the response's last
            sentence stands for them.
        future_work: One item or several, for the backlog.
        messages: To send to colleagues.
        state: JSON to be handed back in the member's next turn. None keeps what is there.
        holds: All its beliefs, if it keeps them as data. Ignored from a function or a class.
        citations: Source ids. The runtime fills them in when it checks the response.
        challenges: Ids of colleagues' claims that cannot be true if the member's own belief is.
        withdraws: Ids of its own claims that it takes back.
        completes: Ids of the backlog's items whose result it holds. None means all that the task
            took up. Ignored from a function or a class.
    """

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    response: str
    beliefs: Beliefs = Beliefs(own="")
    future_work: tuple[str, ...] = ()
    messages: tuple[Message, ...] = ()
    state: JsonValue = None
    holds: tuple[Held, ...] | None = None
    citations: tuple[str, ...] = ()
    challenges: tuple[str, ...] = ()
    withdraws: tuple[str, ...] = ()
    completes: tuple[str, ...] | None = None

    @field_validator("beliefs", mode="before")
    @classmethod
    def _own_beliefs(cls, value: object) -> object:
        return {"own": value} if isinstance(value, str) else value

    @field_validator("future_work", mode="before")
    @classmethod
    def _one_item(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value


class Candidate(Record):
    """A member whom the boss may give a task."""

    name: str
    title: str
    focus: str
    goals: tuple[str, ...]
    """Its desires and its catalogue, in words."""
    turns: int


class ToolCall(Record):
    id: str
    turn: int
    member: str
    tool: str
    arguments: dict[str, JsonValue]
    side_effects: bool
    attempt: int = 1
    """Above 1, an earlier attempt was cut off and may have acted."""
    is_repeat: bool = False
    """The member has made an equal call before."""

    @property
    def written(self) -> str:
        values = (f"{k}={json.dumps(v, ensure_ascii=False)}" for k, v in self.arguments.items())
        return f"{self.tool}({', '.join(values)})"


class Pause(Record):
    """What a run is waiting for: a person's turn, an approval, or whether new replaces old."""

    id: str
    kind: Literal["turn", "tool", "phase", "decision", "award", "work", "replace"]
    person: str
    """Who is asked."""
    text: str
    details: str = ""
    """The briefing for a turn, a phase's summary, or the reason for a decision."""
    options: tuple[str, ...] = ()
    call: ToolCall | None = None

    def chosen(self, answer: str) -> str | None:
        """The option that the answer is, or opens with as a whole sentence."""
        opening = re.split(r"[.!]\s|\n", answer.strip())[0].rstrip(".!").casefold()
        return next((o for o in self.options if o.rstrip(".!").casefold() == opening), None)


class View(Record):
    """What a member takes a colleague to believe, and the claim that this retells or denies."""

    colleague: str
    text: str
    claim: str | None = None
    denies: bool = False


class Gap(Record):
    """What kb/beliefs.lp has derived about one member."""

    kind: Literal["unheard", "unshared", "disagree", "outdated", "outdated_view", "wrong_view"]
    member: str
    about: tuple[str, ...]
    """Ids of claims. A private fact has the same id as its source."""
    colleague: str = ""
