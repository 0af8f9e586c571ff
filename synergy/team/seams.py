"""The steps of a run that differ by a model's profile. `api/profiles.py` fills each seam."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from synergy.desk import Desk
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.journal.studies import AgendaSet, MemoWritten
from synergy.knowledge.questions import Knowledge
from synergy.members import Member
from synergy.records import Claim, Hypothesis, Source
from synergy.records.findings import Design
from synergy.tables.database import Database
from synergy.team.briefer import Briefer


@dataclass(frozen=True)
class Reading:
    """What a brief says of its experiment. With no `by` in the design, there is none."""

    design: Design = field(default_factory=Design)
    actions: dict[str, str] = field(default_factory=dict)
    """For each arm, the choice of it in the brief's terms."""
    doubt: str = ""
    """Why the design cannot be read with confidence."""
    unsure: tuple[str, ...] = ()
    """The measures of which it is not clear whether more is better."""


class BriefReader(Protocol):
    """Reads the brief. It sees no result."""

    async def design(self, given: Design, db: Database, briefer: Briefer, desk: Desk) -> Reading:
        """`given` is what the user has said, and overrides what is read."""

    async def hypotheses(
        self, stated: Sequence[Hypothesis], briefer: Briefer, desk: Desk
    ) -> list[Hypothesis]:
        """The same, with which are vital and which expect a difference between the arms."""

    async def propose_hypotheses(self, briefer: Briefer, desk: Desk) -> list[Hypothesis]:
        """For a brief that states none."""

    async def agenda(
        self, stock: Sequence[str], own: Sequence[str], briefer: Briefer, desk: Desk
    ) -> AgendaSet:
        """Which `stock` questions the brief leaves open, and which of its `own` need no member.

        This alone is read with the findings in view.
        """


class BrieferKind(Protocol):
    """Makes what chooses the parts of the run that a model is shown."""

    def __call__(self, history: History, knowledge: Knowledge, tokens: int) -> Briefer: ...


@dataclass(frozen=True)
class Obstacle:
    """Words of a source that forbid an arm or, with no arm, show that the test is unsound."""

    arm: str | None
    source: Source
    quotation: str


@dataclass(frozen=True)
class Weighing:
    """What the boss decides on."""

    cycle: int
    findings: str
    """The team's work, as the opening of a prompt."""
    left_out: Sequence[Claim]
    """Evidence for which that had no room."""
    checks: Sequence[ev.Weighed]
    """One for each option: "ruled out" by the solver, or else "left"."""
    offered: Sequence[str]
    """The options that it may choose."""


@dataclass(frozen=True)
class Choice:
    option: str
    reason: str
    checks: Sequence[ev.Weighed]
    """Those of the weighing, with what the boss made of the options that were left."""


class Boss(Protocol):
    """The boss's own judgement. Code has narrowed its choices."""

    def writes_instruction(self, question: str | None) -> bool:
        """Whether it writes the member an instruction, or hands the question out as it is."""

    async def picks_who_answers(self, desk: Desk) -> bool:
        """If not, a question goes to the member who fits it best, and nothing is followed up."""
        return True

    async def bars(
        self, arms: Mapping[str, str], sources: Sequence[Source], briefer: Briefer, desk: Desk
    ) -> list[Obstacle]:
        """What stands in an experiment's way, in the brief, the documents and shared facts.

        `arms` has each arm's value in the table, and its name. A quotation counts only if it is
        word for word in its source. The rules then derive the verdict again.
        """

    async def choose(self, weighing: Weighing, briefer: Briefer, desk: Desk) -> Choice:
        """Where no rule gives the decision. `digest.papers` has the documents that bear on it."""


class Writer(Protocol):
    """Writes the summary of a phase, the conclusion and the boss's share of the memo."""

    async def summarise(self, stage: ev.Stage, briefer: Briefer, desk: Desk) -> ev.PhaseClosed: ...

    async def memo(self, briefer: Briefer, desk: Desk) -> MemoWritten: ...

    async def conclude(
        self, decided: ev.Decided | None, briefer: Briefer, desk: Desk
    ) -> ev.Concluded:
        """After the memo, if the run has one."""


class RolePlayer(Protocol):
    """Makes the member that a model plays."""

    def __call__(self, name: str, title: str, focus: str) -> Member: ...
