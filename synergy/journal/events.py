"""What can happen in a run. These are stored, so a change here is a change of format."""

from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from synergy.journal import deals, relations, studies
from synergy.journal.calls import Called as Called
from synergy.journal.calls import Drafted as Drafted
from synergy.journal.calls import ToolFinished as ToolFinished
from synergy.journal.calls import ToolStarted as ToolStarted
from synergy.journal.calls import WebRefused as WebRefused
from synergy.journal.calls import WebSearched as WebSearched
from synergy.journal.people import Answered as Answered
from synergy.journal.people import Carried as Carried
from synergy.journal.people import Lapsed as Lapsed
from synergy.journal.people import Paused as Paused
from synergy.journal.people import Rechecked as Rechecked
from synergy.journal.people import Rival as Rival
from synergy.journal.people import Spoke as Spoke
from synergy.journal.people import Undone as Undone
from synergy.journal.people import Words as Words
from synergy.journal.policies import Compiled, Policy
from synergy.records import (
    Answer,
    Claim,
    Evidence,
    Hypothesis,
    Limits,
    Prose,
    Record,
    RunStatus,
    Source,
    content_id,
)
from synergy.records import Stage as Stage
from synergy.records.findings import Design
from synergy.records.turns import Contribution, Gap, TurnKind, View, Work


class Program(Record):
    """A .lp file."""

    name: str
    text: str
    built_in: bool = False


class Started(Record):
    """All that is needed to go on with the run, even if the scenario's file is gone."""

    type: Literal["started"] = "started"
    scenario: dict[str, Any]
    title: str
    problem: tuple[str, ...]
    questions: tuple[str, ...]
    given: tuple[Source, ...]
    hypotheses: tuple[str, ...]
    docs: tuple[str, ...]
    stages: tuple[Stage, ...]
    model: str
    limits: Limits
    programs: tuple[Program, ...] = ()
    policies: tuple[Policy, ...] = Field(default=(), exclude_if=lambda policies: not policies)
    library: bool = False
    """The run also searches what has been ingested into the workspace."""
    uid: str = ""
    """Tells runs of the same id apart in a database that several workspaces share."""
    teams: "dict[str, Started]" = Field(default_factory=dict)
    """For each member that is a team, how its turns start."""
    is_member: bool = False
    """This is such a team. It answers its task, and decides only if a phase says so."""
    profile: Literal["small", "strong"] | None = None
    """Of its model. None in format 1, where the model's name decides."""
    experiment: Design | None = Design()
    """What the user has said of the design. It overrides what the model reads. With None,
    the tables hold no experiment."""
    vital: tuple[str, ...] = ()
    """The hypotheses that the user says the business rests on."""
    inputs: dict[str, str] = Field(default={}, exclude_if=lambda inputs: not inputs)
    """Its scenario's text has them filled in."""


class Resumed(Record):
    type: Literal["resumed"] = "resumed"
    docs: tuple[str, ...]
    model: str
    limits: Limits
    profile: Literal["small", "strong"] | None = None
    """Only for a model that is new to the run."""
    rewritten: tuple[str, ...] = Field(default=(), exclude_if=lambda files: not files)
    """Files that were given again, and had been saved since."""


class PickedUp(Record):
    """By a worker, from the queue or from a worker that has died."""

    type: Literal["picked_up"] = "picked_up"
    worker: str


class Ready(Record):
    """Models and indexes are loaded. The clock of the time limit runs from here."""

    type: Literal["ready"] = "ready"


class Hypothesised(Record):
    type: Literal["hypothesised"] = "hypothesised"
    hypotheses: tuple[Hypothesis, ...]


class Learned(Record):
    """Claims that enter the graph outside a turn."""

    type: Literal["learned"] = "learned"
    claims: tuple[Claim, ...]
    sources: tuple[Source, ...] = ()


class Formalised(Record):
    """A claim's logical form, or why it has none."""

    type: Literal["formalised"] = "formalised"
    claim: str
    logic: tuple[str, ...] = ()
    reason: str | None = None


class Disputed(Record):
    """Claims that cannot all be true, with none to spare."""

    type: Literal["disputed"] = "disputed"
    claims: tuple[str, ...]
    about: str
    challenger: str = ""
    """The member who says so. Empty if the solver or the check does."""

    @property
    def key(self) -> str:
        """Under this key, a conflict that is found again is recorded once."""
        return f"disputed/{content_id(self.claims)}"


class Ruled(Record):
    """The end of a dispute's round. With no reason, a member withdrew its claim."""

    type: Literal["ruled"] = "ruled"
    dispute: Disputed
    by: str
    overruled: str | None = None
    reason: Prose | None = None


class Retracted(Record):
    """What rests on the claim is withdrawn with it."""

    type: Literal["retracted"] = "retracted"
    claim: str
    by: str
    reason: str = ""


class Recommended(Record):
    """The decision that the rules give."""

    type: Literal["recommended"] = "recommended"
    answer: Answer


class Tested(Record):
    type: Literal["tested"] = "tested"
    hypothesis: Hypothesis
    answer: Answer


class PhaseOpened(Record):
    type: Literal["phase_opened"] = "phase_opened"
    stage: Stage
    deliverable: str


class Assigned(Record):
    type: Literal["assigned"] = "assigned"
    turn: int
    stage: Stage
    member: str
    task: str
    question: str | None
    kind: TurnKind = "task"
    about: tuple[str, ...] = ()
    """The ids of the backlog's item, the unshared evidence, the disputed claims or the messages."""

    @property
    def topic(self) -> str:
        return self.question or self.task


class Briefed(Record):
    """The ids of what a briefing held."""

    type: Literal["briefed"] = "briefed"
    turn: int
    member: str
    claims: tuple[str, ...]
    private: tuple[str, ...]
    withdrawn: tuple[str, ...]
    intentions: dict[str, str]


class Asked(Record):
    type: Literal["asked"] = "asked"
    turn: int
    by: str
    answer: Answer


class Searched(Record):
    type: Literal["searched"] = "searched"
    turn: int
    by: str
    evidence: Evidence


class Consulted(Record):
    """Sources that a member found by its own means."""

    type: Literal["consulted"] = "consulted"
    turn: int
    by: str
    sources: tuple[Source, ...]


class Profiled(Record):
    """The outline of each table that members can ask about."""

    type: Literal["profiled"] = "profiled"
    tables: tuple[Source, ...]


class Surveyed(Record):
    """Groups that differ on a member's topic. Nothing writes it, but stored runs hold it."""

    type: Literal["surveyed"] = "surveyed"
    turn: int
    by: str
    contrasts: tuple[tuple[Source, ...], ...]


class Replied(Record):
    """A reply as it came in, unchecked. Replies are taken in by the order of their turns."""

    type: Literal["replied"] = "replied"
    turn: int
    contribution: Contribution


class Contributed(Record):
    type: Literal["contributed"] = "contributed"
    turn: int
    member: str
    contribution: Contribution
    claims: tuple[Claim, ...]
    stance: Claim
    """The member's own belief."""
    replaces: str | None = None
    """Its earlier stance on the same question, if this one differs."""
    views: tuple[View, ...] = ()
    repeats: dict[str, str] = Field(default_factory=dict)
    """For each claim that adds nothing, the one that said it first."""
    work: tuple[Work, ...] = ()
    """What it adds to the backlog."""
    held: dict[str, Claim] = Field(default_factory=dict)
    """For a member that keeps its beliefs as data: the new ones, by their terms."""
    dropped: tuple[str, ...] = ()
    """The ids of those that it has given up."""
    is_formal: bool = False
    """It is such a member, so its words need no translating."""

    @property
    def marked(self) -> str:
        """The response, as a reader is shown it."""
        return Prose(text=self.contribution.response, claims=self.claims).marked


class TakenIn(Record):
    """The replies up to this turn are in logic, and their conflicts have been looked for."""

    type: Literal["taken_in"] = "taken_in"
    turn: int


class Nested(Record):
    """An event of a team that is a member."""

    type: Literal["nested"] = "nested"
    turn: int
    key: str
    event: Annotated["Event", Field(discriminator="type")]


class TurnFailed(Record):
    type: Literal["turn_failed"] = "turn_failed"
    turn: int
    member: str
    reason: str
    own_fault: bool = False
    """The member's code failed, not the run's model."""


class AgendaDone(Record):
    """The phase gives out no more tasks."""

    type: Literal["agenda_done"] = "agenda_done"
    stage: Stage


class PhaseClosed(Record):
    type: Literal["phase_closed"] = "phase_closed"
    stage: Stage
    by: str
    summary: Prose
    skipped: str = Field(default="", exclude_if=lambda skipped: not skipped)
    """Why it was not run."""


class Reviewed(Record):
    """Where the members' beliefs stand as the boss decides."""

    type: Literal["reviewed"] = "reviewed"
    gaps: tuple[Gap, ...]


class Weighed(Record):
    """An option checked against the evidence. Only the solver rules one out."""

    type: Literal["weighed"] = "weighed"
    cycle: int
    option: str
    verdict: Literal["ruled out", "weakened", "favoured", "left"]
    reason: Prose | None = None
    proof: Answer | None = None


class Decided(Record):
    type: Literal["decided"] = "decided"
    cycle: int
    by: str
    choice: str
    reason: Prose
    evidence: tuple[str, ...] = ()
    """The ids of the members' sourced claims that the prompt held."""
    preferred: str | None = None
    objection: Prose | None = None
    """The option that the boss would have chosen in place of the rules' own, and why."""


class Concluded(Record):
    type: Literal["concluded"] = "concluded"
    by: str
    synthesis: Prose
    priorities: tuple[Prose, ...]


class Noted(Record):
    """Something went wrong and was worked around. The report lists every note."""

    type: Literal["noted"] = "noted"
    text: str


class Ended(Record):
    type: Literal["ended"] = "ended"
    status: RunStatus
    reason: str | None = None


Event = (
    Started | Resumed | Ready | Hypothesised | Learned | Formalised | Tested | PhaseOpened
    | Assigned | Asked | Searched | Contributed | TurnFailed | PhaseClosed | Decided | Concluded
    | Disputed | Retracted | Recommended | Called | Noted | Ended | PickedUp
    | Profiled | Surveyed | WebSearched | WebRefused
    | Briefed | Consulted | Replied | TakenIn | Nested | AgendaDone | Ruled | Reviewed | Weighed
    | Compiled | Drafted | Paused | Answered | Spoke | ToolStarted | ToolFinished
    | Undone | Rechecked | Lapsed | Carried
    | studies.Studied | studies.Analysed | studies.Judged | studies.AgendaSet | studies.MemoWritten
    | studies.Barred | studies.MemoDrafted | studies.Attacked
    | relations.Related | relations.Compared | relations.Merged
    | deals.Reported | deals.Hired | deals.Signed | deals.Sealed
    | deals.Auctioned | deals.Awarded | deals.Settled | deals.AuctionClosed
)  # fmt: skip
Nested.model_rebuild()

EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="type")])
