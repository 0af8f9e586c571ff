"""Auctions and signatures, as a result lists them."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from synergy.journal import deals
from synergy.journal.views import TurnLog
from synergy.records import Record


class ReportedBid(Record):
    member: str
    bidder: str
    address: str
    domain: str
    price: int
    seconds: float
    note: str
    reputation: deals.Reputation
    score: float
    turn: int | None
    status: Literal["standing", "in escrow", "paid", "refunded", "rejected"]


class ReportedAuction(Record):
    task: str
    outcome: Literal["open", "delivered", "refused", "failed"]
    bids: tuple[ReportedBid, ...]
    absent: tuple[deals.Absence, ...]


class Signer(Record):
    turn: int
    member: str
    agent: str | None
    """The remote agent that played the member."""
    address: str | None
    """None for a foreign agent, which does not sign."""


class Verification(Record):
    id: str
    verified: bool
    problems: tuple[str, ...]
    signatures: int
    sealed_by: str | None
    signers: tuple[Signer, ...]


def auctions(history: TurnLog) -> list[ReportedAuction]:
    outcomes = {closed.auction: closed.outcome for closed in history.all(deals.AuctionClosed)}
    awards = {award.bid.envelope: award for award in history.all(deals.Awarded)}
    paid = {settled.award.contract: settled.paid for settled in history.all(deals.Settled)}

    def reported(bid: deals.Bid, is_closed: bool) -> ReportedBid:
        status = "rejected" if is_closed else "standing"
        if award := awards.get(bid.envelope):
            status = {None: "in escrow", True: "paid", False: "refunded"}[paid.get(award.contract)]
        more = {"domain": bid.agent.domain if bid.agent else "", "turn": award and award.turn}
        return ReportedBid.model_validate(dict(bid) | more | {"status": status})

    return [
        ReportedAuction(
            task=auction.task,
            outcome=outcomes.get(auction.id, "open"),
            bids=tuple(reported(bid, auction.id in outcomes) for bid in auction.bids),
            absent=auction.absent,
        )
        for auction in history.all(deals.Auctioned)
    ]


def signers(history: TurnLog) -> list[Signer]:
    found = []
    for _, done in history.turns():
        signed = history.find(deals.Signed, f"signed/{done.turn}")
        hired = history.find(deals.Hired, f"hired/{done.turn}")
        if signed or hired:
            agent = hired.agent.name if hired else None
            address = _sender(signed) if signed else None
            found.append(Signer(turn=done.turn, member=done.member, agent=agent, address=address))
    return found


def by_signer(found: Sequence[Signer]) -> dict[tuple[str, str | None, str | None], list[int]]:
    turns = defaultdict(list)
    for signer in found:
        turns[signer.member, signer.agent, signer.address].append(signer.turn)
    return turns


def told(event: object) -> tuple[str, list[str]] | None:
    """A heading and some lines, for whoever watches the run."""
    match event:
        case deals.Auctioned() if any(bid.price for bid in event.bids) or event.absent:
            lines = [f"{b.bidder} bids {terms_of(b)} (score {b.score:.2f})." for b in event.bids]
            return f"Bids for: {event.task}", lines + [absence(one) for one in event.absent]
        case deals.Awarded(bid=bid) if bid.price:
            return f"{bid.bidder} is hired. {credits(bid.price)} held in escrow.", []
        case deals.Settled(award=deals.Awarded(bid=bid), paid=paid) if bid.price:
            fate = f"paid to {bid.bidder}" if paid else "refunded"
            return f"{credits(bid.price)} {fate}.", []
    return None


def absence(one: deals.Absence) -> str:
    return f"{one.bidder} {'declined' if one.kind == 'declined' else 'was dropped'}. {one.reason}"


def terms_of(bid: deals.Bid | ReportedBid) -> str:
    return f"{credits(bid.price)} and {duration(bid.seconds)}"


def standing_of(bid: deals.Bid) -> str:
    domain = f", and it holds {bid.agent.domain}" if bid.agent and bid.agent.domain else ""
    return f"Its address is {bid.address}{domain}. Reputation: {reputation(bid.reputation)}."


def reputation(known: deals.Reputation) -> str:
    counts = {name: getattr(known, name) for name in ("delivered", "failed")}
    counts |= {"claims upheld": known.upheld, "claims overturned": known.overturned}
    parts = [f"{count} {name}" for name, count in counts.items() if count]
    if known.stars is not None:
        parts.append(f"rated {known.stars:.1f} of 5 by {known.ratings}")
    if known.reviews_by_model is not None:
        parts.append(f"reviews {known.reviews_by_model:.0%} favourable as read by a model")
    return f"{known.score:.2f} ({', '.join(parts) or 'no record'})"


def credits(count: int) -> str:
    return f"{count:,} credit{'s' * (count != 1)}"


def duration(seconds: float) -> str:
    for unit, size in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{round(seconds / size, 1):g} {unit}"
    return f"{seconds:g} s"


def _sender(signed: deals.Signed) -> str | None:
    try:
        return str(json.loads(signed.envelope)["sender"])
    except (ValueError, KeyError, TypeError):
        return None
