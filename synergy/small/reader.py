"""A brief read for a small model. The encoders do most of it."""

import re
from collections.abc import Sequence
from typing import get_args

from synergy.desk import Desk
from synergy.errors import BadReplyError
from synergy.journal.studies import AgendaSet
from synergy.models.embedder import similarity
from synergy.models.entailer import probability
from synergy.records import Difference, Hypothesis
from synergy.records.findings import Design, Finding
from synergy.report.study_memo import comparisons
from synergy.small import design
from synergy.small.measures import numbers
from synergy.tables.database import Database
from synergy.team.boss.reader import Proposal, Proposals, as_hypotheses, proposals
from synergy.team.briefer import Briefer
from synergy.team.seams import BriefReader, Reading
from synergy.text.words import spaced

_VITAL = ("Customers pay for it.", "Users buy or subscribe.", "Customers renew and keep using it.")
_IS_VITAL = 0.45
_WORDED = dict(
    zip(
        get_args(Difference.model_fields["expects"].annotation),
        ("increases", "decreases", "does not decrease", "does not increase", "changes"),
        strict=True,
    )
)


class SmallReader(BriefReader):
    async def design(self, given: Design, db: Database, briefer: Briefer, desk: Desk) -> Reading:
        started = desk.history.started
        brief = "\n".join(dict.fromkeys([started.title, *started.problem, *started.questions]))
        try:
            return await design.read(brief, given, db, desk.model)
        except BadReplyError as error:
            return Reading(doubt=f"{desk.member} could not read the design. {error}")

    async def hypotheses(
        self, stated: Sequence[Hypothesis], briefer: Briefer, desk: Desk
    ) -> list[Hypothesis]:
        compared = comparisons(desk.history.study)
        return [
            h.model_copy(
                update={
                    "vital": max(similarity(h.text, meaning) for meaning in _VITAL) >= _IS_VITAL,
                    "difference": difference(h.text, compared),
                }
            )
            for h in stated
        ]

    async def propose_hypotheses(self, briefer: Briefer, desk: Desk) -> list[Hypothesis]:
        return as_hypotheses(map(_trimmed, await proposals(briefer, desk, _is_testable)))

    async def agenda(
        self, stock: Sequence[str], own: Sequence[str], briefer: Briefer, desk: Desk
    ) -> AgendaSet:
        """It cannot tell what a brief has settled, and its stock answers say little."""
        return AgendaSet(open=())


def _is_testable(reply: Proposals) -> None:
    if any(re.search(r"\bdo (this|that|it|so)\W*$", p.will) for p in reply.hypotheses):
        raise ValueError('"will" must name what these people will do.')


def _trimmed(proposal: Proposal) -> Proposal:
    """It writes the whole sentence into each field."""
    people = re.sub(r"^.*% of ", "", proposal.of_these_people)
    action = re.sub(r"^.*\bwill ", "", proposal.will)
    return proposal.model_copy(update={"of_these_people": people, "will": action})


def difference(text: str, compared: Sequence[Finding]) -> Difference | None:
    """Only if it says just what one comparison can show, with no size and no other number."""
    scores = {}
    for f in compared:
        arm, measure = spaced(f.groups[1].name), spaced(f.label)
        if numbers(f"{arm} {measure}") != numbers(spaced(text)):
            continue
        for expects, verb in _WORDED.items():
            said = f"{arm} {verb} {measure}."
            if similarity(spaced(text), said) >= 0.6:
                both_ways = min(probability(spaced(text), said), probability(said, spaced(text)))
                scores[Difference(measure=f.measure, arm=str(f.group), expects=expects)] = both_ways
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and scores[best] >= 0.5 else None
