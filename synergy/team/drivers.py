"""The seams at which the work differs by a model's profile. `api` hands in a driver for each."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from synergy.analysis.database import Database
from synergy.desk import Desk
from synergy.journal import events as ev
from synergy.journal.studies import MemoWritten
from synergy.members import Member
from synergy.records import Hypothesis
from synergy.records.findings import Design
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

    async def open_questions(self, stock: Sequence[str], briefer: Briefer, desk: Desk) -> list[str]:
        """Those that the brief leaves open."""


class Writer(Protocol):
    async def summarise(self, stage: ev.Stage, briefer: Briefer, desk: Desk) -> ev.PhaseClosed: ...

    async def conclude(
        self, decided: ev.Decided | None, briefer: Briefer, desk: Desk
    ) -> ev.Concluded: ...

    async def memo(self, briefer: Briefer, desk: Desk) -> MemoWritten: ...


class RolePlayer(Protocol):
    def __call__(self, name: str, title: str, focus: str) -> Member: ...
