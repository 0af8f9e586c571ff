"""What a small model is shown: a few facts and no colleague's view, as it copies what it sees."""

from collections.abc import Sequence

from synergy.journal import events as ev
from synergy.knowledge.ranking import relevant
from synergy.prompts import render
from synergy.records import Claim, Source
from synergy.team.briefer import Briefer
from synergy.text.words import fit

_FEW_LINES = 5


class SmallBriefer(Briefer):
    recall_from = 0.7
    most_heard = 2

    def context(self) -> str:
        """It strays to any fact in sight, so it gets only the problem's opening."""
        lines = self.problem()
        opening = [line for line in lines[:2] if not line.startswith("- ")] or lines[:1]
        return render("context", problem=opening)

    def rest_of_problem(self) -> str:
        return (
            render("small/problem", problem=lines) if (lines := self.problem())[_FEW_LINES:] else ""
        )

    def private(self, held: Sequence[Source], topic: str) -> list[Source]:
        return relevant(held, topic, self.history)

    def withdrawn(self, outdated: Sequence[str]) -> list[Claim]:
        """None, as it would take them up again."""
        return []

    def summaries(self, assigned: ev.Assigned) -> list[ev.PhaseClosed]:
        """It reads an earlier plan as a result, so it gets one only to carry on from."""
        last = super().summaries(assigned)[-1:]
        return [e for e in last if not assigned.question or e.stage.cycle < assigned.stage.cycle]

    def stages(self, cycle: int) -> list[ev.Stage]:
        """It would take the plans for results."""
        stages = super().stages(cycle)
        return [s for s in stages if not self.scenario.phase(s.phase).planning] or stages

    def gist(self, claims: Sequence[Claim]) -> str:
        """It would garble the evidence, so it gets only the rest."""
        own = [claim for claim in claims if not claim.is_backed] or claims
        return " ".join(fit((claim.text for claim in own), self.tokens // 16))

    def evidence_on(self, topic: str) -> list[Claim]:
        return []

    def proved(self) -> list[str]:
        """Its reason is begun with these instead."""
        return []

    def findings(self) -> list[str]:
        """Code hands it a few, with its task."""
        return []
