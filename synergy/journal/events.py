"""What can happen in a run. These are stored, so a change here is a change of format."""

from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from synergy.records import (
    Answer,
    Claim,
    Contribution,
    Evidence,
    Finding,
    Hypothesis,
    Limits,
    Record,
    RunStatus,
    Source,
    content_id,
)


class Stage(Record):
    """One phase in one cycle."""

    phase: str
    cycle: int = 1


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
    library: bool = False
    """The run also searches what has been ingested into the workspace."""
    uid: str = ""
    """Tells runs of the same id apart in a database that several workspaces share."""


class Resumed(Record):
    type: Literal["resumed"] = "resumed"
    docs: tuple[str, ...]
    model: str
    limits: Limits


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

    @property
    def key(self) -> str:
        """Under this key, a conflict that is found again is recorded once."""
        return f"disputed/{content_id(self.claims)}"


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


class Profiled(Record):
    """The outline of each table that members can ask about."""

    type: Literal["profiled"] = "profiled"
    tables: tuple[Source, ...]


class Surveyed(Record):
    """What the tables show on a member's topic: groups that differ, two by two."""

    type: Literal["surveyed"] = "surveyed"
    turn: int
    by: str
    contrasts: tuple[tuple[Source, ...], ...]


class WebSearched(Record):
    """A query is about to leave the machine. A retry is another of these."""

    type: Literal["web_searched"] = "web_searched"
    query: str


class WebRefused(Record):
    type: Literal["web_refused"] = "web_refused"
    reason: str


class Contributed(Record):
    type: Literal["contributed"] = "contributed"
    turn: int
    member: str
    contribution: Contribution
    claims: tuple[Claim, ...]


class TurnFailed(Record):
    type: Literal["turn_failed"] = "turn_failed"
    turn: int
    member: str
    reason: str


class PhaseClosed(Record):
    type: Literal["phase_closed"] = "phase_closed"
    stage: Stage
    by: str
    summary: Finding


class Decided(Record):
    type: Literal["decided"] = "decided"
    cycle: int
    by: str
    choice: str
    reason: Finding


class Concluded(Record):
    type: Literal["concluded"] = "concluded"
    by: str
    synthesis: Finding
    priorities: tuple[Finding, ...]


class Called(Record):
    type: Literal["called"] = "called"
    model: str
    purpose: str
    prompt_tokens: int
    completion_tokens: int
    seconds: float
    """For a cached call, how long the model took when it was first made."""
    cached: bool = False
    cut_short: bool = False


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
    | Disputed | Retracted | Recommended | Called | Noted | Ended
    | Profiled | Surveyed | WebSearched | WebRefused
)  # fmt: skip

EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="type")])
