"""A design that a person has seen whole, and that no reading of the brief may add to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from synergy.desk import Desk
from synergy.journal.studies import AgendaSet
from synergy.records import Hypothesis
from synergy.records.findings import Design
from synergy.tables.database import Database
from synergy.team.briefer import Briefer
from synergy.team.seams import BriefReader, Reading


@dataclass(frozen=True)
class UnlessSettled(BriefReader):
    """For such a design, the reader gives only the brief's words for the arms and measures."""

    reader: BriefReader

    async def design(self, given: Design, db: Database, briefer: Briefer, desk: Desk) -> Reading:
        if given.settled and not given.by:
            return Reading()
        read = await self.reader.design(given, db, briefer, desk)
        if not given.settled:
            return read
        unsure = tuple(name for name in read.unsure if name not in given.lower_is_better)
        return replace(read, design=Design(names=read.design.names), doubt="", unsure=unsure)

    async def hypotheses(
        self, stated: Sequence[Hypothesis], briefer: Briefer, desk: Desk
    ) -> list[Hypothesis]:
        return await self.reader.hypotheses(stated, briefer, desk)

    async def propose_hypotheses(self, briefer: Briefer, desk: Desk) -> list[Hypothesis]:
        return await self.reader.propose_hypotheses(briefer, desk)

    async def agenda(
        self, stock: Sequence[str], own: Sequence[str], briefer: Briefer, desk: Desk
    ) -> AgendaSet:
        return await self.reader.agenda(stock, own, briefer, desk)
