"""The answer to "Why?": proofs, sources and messages from the journal."""

from collections.abc import Iterator, Sequence

from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.knowledge.beliefs import state
from synergy.records import Claim
from synergy.report.explanation import explain
from synergy.team import messages

_SHOWN = 6


def why(claims: Sequence[str], member: str | None, history: History) -> str:
    """Of these claims or else, of the member's last stance or the decision."""
    ids = [id for id in claims if id in history.claims and member in (None, history.claims[id].by)]
    if not ids and member and (last := state.latest(history).get(member)):
        ids = [claim.id for claim in last.claims] if last.is_formal else [last.stance.id]
    elif not ids and member in (None, history.boss) and (decided := history.last(ev.Decided)):
        ids = [claim.id for claim in decided.reason.claims]
    lines = (line for id in ids[:_SHOWN] for line in _grounds(history.claims[id], history))
    return "\n".join(lines) or "Nothing has been concluded yet."


def _grounds(claim: Claim, history: History) -> Iterator[str]:
    explained = explain(claim, history)
    yield f"{claim.text} ({claim.by}; {claim.status})"
    for step in explained.proof[:-1]:
        yield f"  because: {step.text}"
    for source in explained.sources if not explained.proof else ():
        yield f"  {source.cited}: “{source.text}”"
    for said in explained.grounds if not explained.sources else ():
        yield f"  on the evidence: {said.text}"
    for assigned, done in history.turns() if not explained.sources else ():
        if done.is_formal and (done.turn, done.member) == (claim.turn, claim.by):
            heard = messages.delivered_in(assigned, history)[-_SHOWN:]
            yield from (f"  after {m.sender}'s message: {m.act} {m.content[:200]}" for m in heard)
            yield from [f"  on the task: {assigned.task}"] * (not heard)
    yield from (f"  {note}" for note in explained.notes if not note.startswith("Not formalised"))
