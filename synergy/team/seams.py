"""The steps of a run that differ by a model's profile. `api/profiles.py` fills each seam."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from langchain_core.messages import BaseMessage

from synergy.desk import Desk
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.journal.studies import MemoWritten
from synergy.knowledge.questions import Knowledge
from synergy.members import Member
from synergy.records import Hypothesis, Prose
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

    async def open_questions(self, stock: Sequence[str], briefer: Briefer, desk: Desk) -> list[str]:
        """Those that the brief leaves open."""


class BrieferKind(Protocol):
    """Makes what chooses the parts of the run that a model is shown."""

    def __call__(self, history: History, knowledge: Knowledge, tokens: int) -> Briefer: ...


class Boss(Protocol):
    """The boss's own judgement. Code has narrowed its choices."""

    def writes_instruction(self, question: str | None) -> bool:
        """Whether it writes the member an instruction, or hands the question out as it is."""

    async def weigh(
        self, option: str, findings: str, briefer: Briefer, desk: Desk
    ) -> tuple[str, Prose | None]:
        """Whether the evidence is "for" or "against" the option, and why."""

    async def reason(
        self,
        asked: Sequence[BaseMessage],
        checks: Sequence[ev.Weighed],
        briefer: Briefer,
        desk: Desk,
    ) -> str:
        """The case for its decision, written before it chooses."""


class Writer(Protocol):
    """Writes the summary of a phase, the conclusion and the boss's share of the memo."""

    async def summarise(self, stage: ev.Stage, briefer: Briefer, desk: Desk) -> ev.PhaseClosed: ...

    async def conclude(
        self, decided: ev.Decided | None, briefer: Briefer, desk: Desk
    ) -> ev.Concluded: ...

    async def memo(self, briefer: Briefer, desk: Desk) -> MemoWritten: ...


class RolePlayer(Protocol):
    """Makes the member that a model plays."""

    def __call__(self, name: str, title: str, focus: str) -> Member: ...
