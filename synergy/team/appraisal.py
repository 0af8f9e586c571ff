"""What has become of the claims that were paid for, as the registry is told it."""

from uagents_core.identity import Identity

from synergy.journal import deals
from synergy.journal import events as ev
from synergy.journal.history import REVISED, History
from synergy.network.protocols import Appraise
from synergy.network.registry.client import RegistryClient


async def appraise(history: History, registry: RegistryClient, key: Identity) -> None:
    """A claim is upheld if it has outlasted a dispute, and overturned if others withdrew it."""
    wrong = {id for id, e in history.withdrawn.items() if id == e.claim and e.reason != REVISED}
    disputes = [ruled.dispute.claims for ruled in history.all(ev.Ruled)]
    contested = {id for claims in disputes if not wrong.isdisjoint(claims) for id in claims}
    for award in (settled.award for settled in history.all(deals.Settled) if settled.paid):
        own = set(claims_of(award, history))
        upheld, overturned = len(own & contested - history.withdrawn.keys()), len(own & wrong)
        if upheld or overturned:
            said = Appraise(contract=award.contract, upheld=upheld, overturned=overturned)
            await registry.tell(said, key)


def claims_of(award: deals.Awarded, history: History) -> list[str]:
    done = history.find(ev.Contributed, f"turn/{award.turn}")
    return [claim.id for claim in (*done.claims, done.stance)] if done else []
