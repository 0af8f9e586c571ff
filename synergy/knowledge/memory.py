"""What earlier runs with the same memory learned."""

from synergy.journal.events import Learned, Started
from synergy.journal.history import History
from synergy.journal.store import Journal
from synergy.journal.views import ClaimLog
from synergy.records import Claim, Source


def remembered(memory: str, history: ClaimLog, journal: Journal) -> Learned:
    """Each keeps its author, run and turn. What was private or retracted stays behind."""
    claims: dict[str, Claim] = {}
    sources: dict[str, Source] = {}
    withdrawn: set[str] = set()
    for run in journal.runs():
        if run == history.run:
            break
        first = journal.first(run)
        if isinstance(first, Started) and first.scenario.get("memory") == memory:
            earlier = History(run, journal.read(run))
            withdrawn |= earlier.withdrawn.keys()
            sources |= earlier.sources
            # A run keeps what it was handed, but a forgotten run must not come back through it.
            claims |= {id: c for id, c in earlier.as_asserted().items() if c.run == run}
    said = {claim.text for claim in history.claims.values()}
    first_said: dict[tuple[str, str, str], str] = {}
    kept: dict[str, Claim] = {}
    for claim in claims.values():
        cited = [sources[source] for source in claim.sources]
        is_public = not claim.audience and not any(s.audience and s.kind == "fact" for s in cited)
        # Hypotheses and rule files belong to their own run.
        is_own = claim.internal or any(s.kind in ("rule", "hypothesis") for s in cited)
        is_own |= any(claims[id].internal for id in claim.premises if id in claims)
        stands = withdrawn.isdisjoint([claim.id, *claim.premises, *claim.sources])
        if not is_public or not stands or is_own or claim.text in said:
            continue
        if first_said.setdefault(_saying(claim), claim.id) == claim.id:
            grounds = (first_said.get(_saying(claims[p])) for p in claim.premises if p in claims)
            premises = tuple(dict.fromkeys(filter(None, grounds)))
            kept[claim.id] = claim.model_copy(update={"premises": premises})
    cited_ids = dict.fromkeys(source for claim in kept.values() for source in claim.sources)
    return Learned(claims=tuple(kept.values()), sources=tuple(sources[id] for id in cited_ids))


def _saying(claim: Claim) -> tuple[str, str, str]:
    """Run after run may repeat it, and it is remembered once."""
    return claim.by, claim.text, claim.status
