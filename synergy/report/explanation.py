"""Why a claim has its status."""

from synergy.journal import events as ev
from synergy.journal.views import ClaimLog
from synergy.knowledge.wording import premise
from synergy.records import Claim, ProofStep
from synergy.report.result import ReportedClaim, ReportedConflict, conflicts, reported


class Explanation(ReportedClaim):
    proof: tuple[ProofStep, ...]
    """For a derived claim, from the original sentences to the claim itself."""
    grounds: tuple[ReportedClaim, ...]
    """For a member's belief, the sourced claims that it made in the same turn."""
    conflicts: tuple[ReportedConflict, ...]
    notes: tuple[str, ...]


def explain(claim: Claim, history: ClaimLog) -> Explanation:
    notes = []
    if (done := history.find(ev.Formalised, f"logic/{claim.id}")) and done.reason:
        notes.append(f"Not formalised: {done.reason}")
    if event := history.withdrawn.get(claim.id):
        cause = "It" if event.claim == claim.id else f'"{history.claims[event.claim].text}"'
        notes.append(f"{cause} was retracted by {event.by}. {event.reason}".strip())
    turn = history.find(ev.Contributed, f"turn/{claim.turn}")
    beside = turn.claims if turn and turn.stance.id == claim.id else ()
    grounds = (history.claims[said.id] for said in beside if said.is_backed)
    return Explanation(
        **dict(reported(claim, history)),
        proof=_proof(claim, history) if claim.premises else (),
        grounds=tuple(reported(said, history) for said in grounds),
        conflicts=tuple(c for c in conflicts(history) if any(s.id == claim.id for s in c.claims)),
        notes=tuple(notes),
    )


def _proof(claim: Claim, history: ClaimLog) -> tuple[ProofStep, ...]:
    """The solver's steps if the journal has them, or else the bare premises."""
    for event in (entry.event for entry in history.entries):
        steps = event.answer.proof if isinstance(event, ev.Asked | ev.Tested) else ()
        if tuple(step.claim for step in steps if step.claim) == claim.premises:
            now = [premise(history.claims[s.claim]) if s.claim else s for s in steps]
            return (*now, premise(claim).model_copy(update={"premises": (len(now) - 1,)}))
    grounds = [premise(history.claims[id]) for id in claim.premises]
    return (*grounds, premise(claim).model_copy(update={"premises": tuple(range(len(grounds)))}))
