"""The contract net: a task auctioned, approved, held in escrow and settled, one at a time.

The ledger is told first and the journal after, and the ledger takes a repeat as done. So a kill
between the two neither makes nor loses a credit.
"""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Literal

from uagents_core.identity import Identity

from synergy.errors import HangError, NoReplyError
from synergy.journal import deals
from synergy.journal import events as ev
from synergy.journal.views import REVISED, ClaimLog, EventLog
from synergy.knowledge.backlog import open_work
from synergy.network import protocols as p
from synergy.network.protocols import Appraise
from synergy.network.registry.client import RegistryClient
from synergy.records import ASSUMED, USER, Source, content_id
from synergy.records.scenario import NOBODY
from synergy.records.turns import Pause
from synergy.remote.bidding import Bidding
from synergy.remote.connections import Connections
from synergy.report.deals import duration, standing_of, terms_of
from synergy.team.boss import agenda
from synergy.team.boss.routing import by_fit
from synergy.team.context import Auctions, RunContext


async def appraise(history: ClaimLog, registry: RegistryClient, key: Identity) -> None:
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


def claims_of(award: deals.Awarded, history: EventLog) -> list[str]:
    done = history.find(ev.Contributed, f"turn/{award.turn}")
    return [claim.id for claim in (*done.claims, done.stance)] if done else []


_TO_SETTLE = 60
"""Seconds that escrow outlasts the work, for the run to take the reply in."""


class ContractNet(Auctions):
    def __init__(self, run: RunContext, connections: Connections) -> None:
        self._run, self._connections = run, connections
        self._history, self._rules = run.history, run.scenario.auction
        self._bidding = Bidding(run.scenario, run.roster.members, connections)

    @property
    def under_way(self) -> deals.Auctioned | None:
        last = self._history.last(deals.Auctioned)
        is_closed = last and self._history.find(deals.AuctionClosed, f"auction/{last.id}/closed")
        return None if is_closed else last

    async def put_up(self, opening: agenda.Opening, stage: ev.Stage) -> None:
        """A follow-up is the oldest item of the backlog. Without one, there is no auction."""
        history, scenario = self._history, self._run.scenario
        phase, given_up = scenario.phase(stage.phase), agenda.abandoned(history)
        task, about = opening.question or phase.goal, tuple[str, ...]()
        if opening.optional:
            left = [w for w in open_work(history) if all(w.id not in a.about for a in given_up)]
            if not left:
                return
            task, about = left[0].text.replace(ASSUMED, ""), (left[0].id,)
        elif any((auction.stage, auction.task) == (stage, task) for auction in given_up):
            return
        fitting = by_fit(task, self._run.roster.candidates(opening.candidates))
        call = p.CallForBids(auction=secrets.token_hex(8), task=task[:50_000])
        bids, absent = await self._bidding.call(call, [scenario.role(c.name) for c in fitting])
        auction = deals.Auctioned(
            id=call.auction,
            stage=stage,
            task=task,
            question=opening.question,
            about=about,
            required=not opening.optional or phase.only_follow_ups,
            bids=bids,
            absent=absent,
        )
        history.record(auction, f"auction/{auction.id}")

    async def next_round(self) -> list[ev.Assigned]:
        """Settles the turn that is over. The turn of the best bidder left, if one is needed."""
        if not (auction := self.under_way):
            return []
        history = self._history
        outcome: Literal["delivered", "refused", "failed"] = "failed"
        for number, bid in enumerate(auction.bids):
            contract = content_id(auction.id, number)
            if not (award := history.find(deals.Awarded, f"awarded/{contract}")):
                answer = self._approval(contract, bid, auction) if bid.price else "yes"
                if answer != "yes":
                    outcome = "refused"
                    if answer == NOBODY:
                        break
                    continue
                award = await self._award(contract, bid, auction)
            if award.turn not in history.assigned:
                return [self._assigned(award, auction)]
            if await self._settle(award):
                outcome = "delivered"
                break
            outcome = "failed" if history.find(ev.TurnFailed, f"turn/{award.turn}") else "refused"
        await self._close(auction, outcome)
        return []

    @asynccontextmanager
    async def due(self, turn: int) -> AsyncIterator[None]:
        """A winner is held to the time that it promised."""
        award = next((a for a in self._history.all(deals.Awarded) if a.turn == turn), None)
        if not award:
            yield
            return
        await self._hold(award.contract, award.bid)  # It may have lapsed while the run was stopped.
        try:
            async with asyncio.timeout(award.bid.seconds + self._rules.seconds):
                yield
        except TimeoutError:
            promised = duration(award.bid.seconds)
            raise HangError(f"{award.bid.bidder} overran the {promised} of its bid.") from None

    async def appraise(self) -> None:
        await appraise(self._history, self._connections.registry, self._connections.key)

    def _approval(self, contract: str, bid: deals.Bid, auction: deals.Auctioned) -> str:
        others = auction.bids[auction.bids.index(bid) + 1 :]
        then = f"If you refuse, the next bid is {others[0].bidder}'s." if others else ""
        pause = Pause(
            id=contract,
            kind="award",
            person=USER,
            text=f"Hire {bid.bidder} for {terms_of(bid)}? The task: {auction.task}",
            details="\n".join(filter(None, [bid.note, standing_of(bid), then])),
            options=(NOBODY,),
        )
        if not (answer := self._history.answer_to(pause)):
            self._history.note(f"Nobody was there to approve {bid.bidder}'s price.")
            return "no"
        return "yes" if answer.approved else pause.chosen(answer.text) or "no"

    async def _award(
        self, contract: str, bid: deals.Bid, auction: deals.Auctioned
    ) -> deals.Awarded:
        history, registry, key = self._history, self._connections.registry, self._connections.key
        if bid.price and self._rules.grant and await registry.address() == key.address:
            grant = p.Issue(id=self._connections.run, to=key.address, amount=self._rules.grant)
            await registry.tell(grant, key)
        await self._hold(contract, bid)
        turn = len(history.assigned) + 1
        award = deals.Awarded(auction=auction.id, contract=contract, turn=turn, bid=bid)
        history.record(award, f"awarded/{contract}")
        await self._bidding.announce(auction, [bid], won=True)
        return award

    async def _hold(self, contract: str, bid: deals.Bid) -> None:
        seconds = bid.seconds + self._rules.seconds + _TO_SETTLE
        hold = p.Hold(contract=contract, payee=bid.address, amount=bid.price, seconds=seconds)
        await self._connections.registry.tell(hold, self._connections.key)

    def _assigned(self, award: deals.Awarded, auction: deals.Auctioned) -> ev.Assigned:
        bid, turn = award.bid, award.turn
        if bid.agent:
            hired = deals.Hired(turn=turn, member=bid.member, agent=bid.agent)
            self._history.record(hired, f"hired/{turn}")
        if bid.price:
            terms = f"{bid.bidder} was hired for {terms_of(bid)}."
            desk = self._run.desk(self._run.scenario.role(bid.member), turn)
            desk.consult([Source.of("quote", f"{bid.bidder}'s signed bid", terms)])
        fields = {name: getattr(auction, name) for name in ("stage", "task", "question", "about")}
        return ev.Assigned(turn=turn, member=bid.member, **fields)

    async def _settle(self, award: deals.Awarded) -> bool:
        history, key = self._history, f"settled/{award.contract}"
        if not (settled := history.find(deals.Settled, key)):
            done = history.find(ev.Contributed, f"turn/{award.turn}")
            paid = bool(done and self._is_accepted(done, award))
            settle = p.Settle(contract=award.contract, paid=paid)
            await self._connections.registry.tell(settle, self._connections.key)
            settled = history.record(deals.Settled(award=award, paid=paid), key)
        return settled.paid

    def _is_accepted(self, done: ev.Contributed, award: deals.Awarded) -> bool:
        history, bid = self._history, award.bid
        if not (self._rules.review and bid.price):
            return True
        pause = Pause(
            id=f"{award.contract}/work",
            kind="work",
            person=USER,
            text=f"Accept {bid.bidder}'s work, and pay {bid.price} credits?",
            details=done.contribution.response,
        )
        if (answer := history.answer_to(pause)) and answer.approved:
            return True
        for id in (id for id in claims_of(award, history) if id not in history.withdrawn):
            history.record(ev.Retracted(claim=id, by=USER, reason="the user rejected the work"))
        return False

    async def _close(
        self, auction: deals.Auctioned, outcome: Literal["delivered", "refused", "failed"]
    ) -> None:
        """Bids stand until now, since any of them may be next."""
        history = self._history
        awards = [award for award in history.all(deals.Awarded) if award.auction == auction.id]
        rejected = [bid for bid in auction.bids if all(bid != award.bid for award in awards)]
        await self._bidding.announce(auction, rejected, won=False)
        closed = deals.AuctionClosed(auction=auction.id, outcome=outcome)
        history.record(closed, f"auction/{auction.id}/closed")
        if outcome == "refused":
            text = f"No bid was accepted for the task: {auction.task}"
            if auction.is_vital:
                raise NoReplyError(text)
            history.note(text)
        elif outcome == "failed":
            failures = (history.find(ev.TurnFailed, f"turn/{award.turn}") for award in awards)
            reasons = [failure.reason for failure in failures if failure]
            reasons = reasons or [f"{one.bidder}: {one.reason}" for one in auction.absent]
            text = f"No bidder did the task: {auction.task} {' '.join(reasons[-6:])}"
            if auction.required:
                raise NoReplyError(text)
            history.note(text)
