"""The events that lead from a brief and its tables to a memo. They are stored."""

from typing import Literal

from pydantic import Field

from synergy.records import Claim, Prose, Record, Source
from synergy.records.findings import Bar, Finding, Study, Verdict

Section = Literal["verdict", "certainty", "data", "change", "steps"]
"""A part of the memo that code writes, and that a question may be asking for."""


class Studied(Record):
    """The playbook's work on the tables that all may see. A later one takes its place."""

    type: Literal["studied"] = "studied"
    study: Study
    actions: dict[str, str] = Field(default_factory=dict)
    """For each arm, the choice of it in the brief's terms, worded before any result was known."""


class Analysed(Record):
    """An analysis that a member asked for."""

    type: Literal["analysed"] = "analysed"
    turn: int
    by: str
    findings: tuple[Finding, ...]


class Barred(Record):
    """What the brief, the documents and shared facts hold against the arms. A later one takes its
    place."""

    type: Literal["barred"] = "barred"
    bars: tuple[Bar, ...] = ()
    claims: tuple[Claim, ...] = ()
    sources: tuple[Source, ...] = ()
    is_whole: bool = True
    """False if the reading failed, or named words that are in no source."""


class Judged(Record):
    """The rules' verdict on the experiment. None once no finding on it stands."""

    type: Literal["judged"] = "judged"
    verdict: Verdict | None
    claim: Claim | None = None
    source: Source | None = None


class AgendaSet(Record):
    """The stock questions that the brief leaves open. The others are not asked."""

    type: Literal["agenda_set"] = "agenda_set"
    open: tuple[str, ...]
    settled: tuple[str, ...] = ()
    """The brief's own questions that the memo can answer with no member's turn."""
    looked_up: tuple[str, ...] = ()
    """The ids of the results of the boss's own queries."""


class MemoAnswer(Record):
    question: str
    text: Prose = Prose(text="")
    section: Section | None = None
    """That part of the memo stands under this question, and not again by itself."""


class MemoWritten(Record):
    """The writer's share of the memo. Code adds the verdict, the figures and what is left out."""

    type: Literal["memo_written"] = "memo_written"
    by: str
    verdict: str | None
    """What it was written for. It is not shown under another."""
    arm: str | None = None
    """The same, for the arm to ship."""
    headline: Prose | None = None
    summary: Prose | None = None
    answers: tuple[MemoAnswer, ...] = ()
    caveats: tuple[Prose, ...] = ()
    would_change: tuple[Prose, ...] = ()
    objection: Prose | None = None
    steps: tuple[Prose, ...] = ()
    """They become the run's priorities."""

    @property
    def claims(self) -> list[Claim]:
        parts = [self.headline, self.summary, *(answer.text for answer in self.answers)]
        parts += [*self.caveats, *self.would_change, self.objection, *self.steps]
        return [claim for part in parts if part for claim in part.claims]


class MemoDrafted(Record):
    """The memo as a member is given it to attack. Its claims are on no record yet."""

    type: Literal["memo_drafted"] = "memo_drafted"
    memo: MemoWritten


class Attacked(Record):
    """Whether that member found something that the memo must change."""

    type: Literal["attacked"] = "attacked"
    turn: int
    objects: bool
