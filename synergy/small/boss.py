"""A small model as the boss. It does little in its own words."""

from collections.abc import Sequence

from langchain_core.messages import BaseMessage

from synergy.decisions.results import comparisons
from synergy.desk import Desk
from synergy.journal import events as ev
from synergy.journal.deals import Settled
from synergy.members.prose import compose
from synergy.models.embedder import nearest
from synergy.records import Prose
from synergy.small.evidence import choose
from synergy.small.prose import argue
from synergy.team.boss import digest
from synergy.team.boss.decision import verdict_on
from synergy.team.briefer import Briefer
from synergy.team.seams import Boss
from synergy.text.words import fit

_QUOTES = 3
_FOUND = ("document", "table", "web", "tool", "quote")


class SmallBoss(Boss):
    def writes_instruction(self, question: str | None) -> bool:
        """It changes a question that it rewords."""
        return not question

    async def weigh(
        self, option: str, findings: str, briefer: Briefer, desk: Desk
    ) -> tuple[str, Prose | None]:
        return (await verdict_on(option, findings, briefer, desk))["verdict"], None

    async def reason(
        self,
        asked: Sequence[BaseMessage],
        checks: Sequence[ev.Weighed],
        briefer: Briefer,
        desk: Desk,
    ) -> str:
        if quotes := _quotes(checks, briefer, desk):
            return await argue(asked, quotes, desk, recommend=False)
        return await compose("reason", asked, desk)


def _quotes(checks: Sequence[ev.Weighed], briefer: Briefer, desk: Desk) -> list[str]:
    """What its reason is begun with: proofs, measurements or the nearest evidence.

    A search for so general a question finds passages about other products.
    """
    history, question = briefer.history, briefer.scenario.decision.question
    proved = [
        step.text
        for check in checks
        for step in (check.proof.proof if check.proof else ())
        if step.claim and ":-" not in step.logic
    ]
    quoted = dict.fromkeys(
        claim.text
        for _, turn in history.turns()
        for claim in turn.claims
        if history.claims[claim.id].status == "supported"
        and any(history.sources[id].kind in _FOUND for id in claim.sources)
    )
    # Agents' words are the work of code, and the last to take a side has the case for it.
    sides = [t for _, t in history.turns() if t.is_formal and t.contribution.beliefs.choice]
    paid = {done.award.turn for done in history.all(Settled) if done.paid and done.award.bid.price}
    found = (
        proved
        or [claim.text for turn in sides[-1:] for claim in turn.claims]
        or [
            *comparisons(history.tests()).values(),
            *fit(
                digest.by_fact(digest.evidence(briefer)[0], history)[:_QUOTES], briefer.tokens // 10
            ),
        ]
        or [
            *(claim.text for _, t in history.turns() if t.turn in paid for claim in t.claims),
            *digest.undone(history),
        ]
        or nearest(f"{question} {history.started.title}", list(quoted))[:_QUOTES]
        or choose(question, "", (), desk)
    )
    return list(dict.fromkeys([*briefer.established(), *fit(found, briefer.tokens // 5)]))
