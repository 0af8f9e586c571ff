"""A call for bids: sent to all at once, and the answers verified and ranked.

A bid's score is the weighted mean of (lowest + 1) / (its own + 1) for price and for time, and its
reputation. A bid that needs more than the role's `timeout` is dropped.
"""

import asyncio
from collections.abc import Awaitable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

from pydantic import ConfigDict, Field

from synergy.concurrency import together
from synergy.errors import PluginError, RefusedError, SynergyError
from synergy.files import as_typed
from synergy.journal.deals import Absence, Agent, Auctioned, Bid
from synergy.members import Member
from synergy.members.python import PythonMember
from synergy.models.shapes import describe
from synergy.network import envelopes
from synergy.network import protocols as p
from synergy.network.cards import one_line
from synergy.records import Record
from synergy.records.scenario import Auction, Role, Scenario
from synergy.remote.connections import Connections

_YEAR = 365 * 86400


class Offer(Record):
    model_config = ConfigDict(extra="forbid")

    price: Annotated[int, Field(ge=0, le=10**9)]
    seconds: Annotated[float, Field(gt=0, le=_YEAR)]
    note: Annotated[str, Field(max_length=300)] = ""


async def offer(member: Member | None, task: str, price: int, seconds: float) -> Offer | str:
    """Its code's own, or else the standing terms. Text is the reason why it declines."""
    standing = {"price": price, "seconds": min(seconds, _YEAR)}
    if not (isinstance(member, PythonMember) and member.has("bid")):
        return Offer.model_validate(standing)
    made = await member.call("bid", task)
    if made is None or isinstance(made, str):
        return as_typed(made or "It gave no reason.")[:300]
    if not isinstance(made, dict):
        raise PluginError("Its bid is no dict with a price and seconds, no reason and not None.")
    try:
        return Offer.model_validate(standing | made)
    except ValueError as error:
        raise PluginError(f"Its bid is malformed: {describe(error)}") from error


_AT_ONCE = 500
_VERDICT_SECONDS = 3

Answer = Bid | Absence


@dataclass(frozen=True)
class Bidding:
    scenario: Scenario
    members: Mapping[str, Member]
    connections: Connections

    async def call(
        self, call: p.CallForBids, roles: Sequence[Role]
    ) -> tuple[tuple[Bid, ...], tuple[Absence, ...]]:
        """Equal bids keep the order of the roles."""
        deadline = asyncio.get_running_loop().time() + self.scenario.auction.seconds
        groups = await together((self._of_role(call, role, deadline) for role in roles), _AT_ONCE)
        answers = [answer for group in groups for answer in group]
        bids = [answer for answer in answers if isinstance(answer, Bid)]
        known = await self.connections.registry.reputations([bid.address for bid in bids])
        bids = [bid.model_copy(update={"reputation": known[bid.address]}) for bid in bids]
        absent = tuple(answer for answer in answers if isinstance(answer, Absence))
        return ranked(bids, self.scenario.auction), absent

    async def announce(self, auction: Auctioned, bids: Sequence[Bid], *, won: bool) -> None:
        verdict = p.Verdict(auction=auction.id, task=auction.task[:50_000], won=won)
        await together((self._tell(bid, verdict) for bid in bids), len(bids))

    async def _of_role(self, call: p.CallForBids, role: Role, deadline: float) -> list[Answer]:
        agents: Sequence[Agent | None] = [None]
        if role.is_remote:
            try:
                # The registry may be slow or restarting, and that is no bidder's fault.
                async with asyncio.timeout_at(deadline if role.url else None):
                    agents = await self.connections.agents(role)
            except (PluginError, TimeoutError) as error:
                return [self._dropped(role.name, error)]
        if role.find:
            deadline = asyncio.get_running_loop().time() + self.scenario.auction.seconds

        async def answer(agent: Agent | None) -> Answer:
            name = agent.name if agent and role.find else role.name
            try:
                async with asyncio.timeout_at(deadline):
                    return await self._answer(call, role, agent, name)
            except (PluginError, RefusedError, TimeoutError) as error:
                return self._dropped(name, error)

        return await together(map(answer, agents), len(agents))

    async def _answer(
        self, call: p.CallForBids, role: Role, agent: Agent | None, name: str
    ) -> Answer:
        connections, most = self.connections, self.scenario.auction.max_price
        if agent and (agent.protocols or role.find):
            opened = await (await connections.peer(role, agent)).exchange(
                call, connections.key, agent
            )
            said, address, envelope = opened.message, opened.sender, opened.envelope
        else:  # A foreign agent cannot sign, so the workspace bids for it, as for its own members.
            made = await offer(self.members.get(role.name), call.task, role.price, role.timeout)
            said, key = as_answer(made, call), connections.key_of(role)
            address, envelope = key.address, envelopes.seal(said, key, connections.key.address)
        if isinstance(said, p.Decline):
            return Absence(bidder=name, kind="declined", reason=one_line(said.reason))
        if not isinstance(said, p.Bid) or said.auction != call.auction:
            raise RefusedError("It is a bid in another auction.")
        if most is not None and said.price > most:
            raise PluginError(f"It asks {said.price} credits, and max_price is {most}.")
        if said.seconds > role.timeout:
            raise PluginError(f"It needs {said.seconds:g} s, and the timeout is {role.timeout:g}.")
        return Bid(
            member=role.name,
            bidder=name,
            address=address,
            agent=agent,
            price=said.price,
            seconds=said.seconds,
            note=one_line(said.note),
            envelope=envelope,
        )

    def _dropped(self, name: str, error: Exception) -> Absence:
        late = f"It did not answer in {self.scenario.auction.seconds:g} s."
        return Absence(bidder=name, kind="dropped", reason=str(error) or late)

    async def _tell(self, bid: Bid, verdict: p.Verdict) -> None:
        """The verdict stands whether or not it arrives. One for an absent agent goes by mail."""
        connections, member = self.connections, self.members.get(bid.member)
        work: Awaitable[object]
        with suppress(SynergyError, TimeoutError):
            if isinstance(member, PythonMember):
                work = member.call("on_verdict", verdict.task, verdict.won)
                await asyncio.wait_for(work, _VERDICT_SECONDS)
            elif bid.agent and bid.agent.protocols:
                try:
                    peer = await connections.peer(self.scenario.role(bid.member), bid.agent)
                    work = peer.exchange(verdict, connections.key, bid.agent)
                    await asyncio.wait_for(work, _VERDICT_SECONDS)
                except (SynergyError, TimeoutError):
                    await connections.registry.post(verdict, connections.key, bid.address)


def as_answer(made: Offer | str, call: p.CallForBids) -> p.Bid | p.Decline:
    if isinstance(made, str):
        return p.Decline(reason=made)
    return p.Bid(auction=call.auction, **made.model_dump())


def ranked(bids: Sequence[Bid], weights: Auction) -> tuple[Bid, ...]:
    """The cheapest has 1 for price, one that asks twice as much about half, and so for time."""
    price = min((bid.price for bid in bids), default=0)
    seconds = min((bid.seconds for bid in bids), default=0)
    whole = weights.price_weight + weights.time_weight + weights.reputation_weight or 1

    def scored(bid: Bid) -> Bid:
        score = weights.price_weight * (price + 1) / (bid.price + 1)
        score += weights.time_weight * (seconds + 1) / (bid.seconds + 1)
        score += weights.reputation_weight * bid.reputation.score
        return bid.model_copy(update={"score": score / whole})

    return tuple(sorted(map(scored, bids), key=lambda bid: -bid.score))
