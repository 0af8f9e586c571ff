"""What the user makes of a contract afterwards: ratings, reviews and retractions."""

from contextlib import aclosing

from langchain_core.messages import HumanMessage

from synergy.api.profiles import open_gateway
from synergy.errors import InputError, SynergyError
from synergy.files import as_typed
from synergy.journal.account import Account
from synergy.journal.deals import Settled
from synergy.journal.views import ClaimLog
from synergy.network.keys import key_of
from synergy.network.protocols import Rate
from synergy.network.registry.client import RegistryClient
from synergy.prompts import render
from synergy.remote.auctions import appraise
from synergy.settings import Settings

_LONGEST = 2000
_READINGS = {"positive": 1.0, "mixed": 0.5, "negative": 0.0}


async def rate(
    history: Account, turn: int, stars: int, review: str, settings: Settings
) -> str | None:
    """The review is read once, here, so that an auction needs no model."""
    awards = {settled.award.turn: settled.award for settled in history.all(Settled)}
    if turn not in awards:
        known = ", ".join(f"{n} ({award.bid.bidder})" for n, award in awards.items()) or "none"
        raise InputError(f"Turn {turn} has no settled contract. The turns that have one: {known}.")
    review = as_typed(review).strip()
    if type(stars) is not int or not 1 <= stars <= 5 or len(review) > _LONGEST:
        raise InputError(f"Give 1 to 5 stars, and a review of at most {_LONGEST:,} characters.")
    key, name = key_of(settings), settings.model or history.model
    rating = Rate(contract=awards[turn].contract, stars=stars, review=review)
    async with aclosing(RegistryClient(settings)) as registry:
        await registry.tell(rating, key)  # It is kept even if the model fails.
        if not review:
            return None
        async with aclosing(open_gateway(name, settings)) as model:
            asked = render("review", review=review)
            reading = await model.choose("review", [HumanMessage(asked)], list(_READINGS))
        read = {"reading": _READINGS[reading], "read_by": name.rpartition("/")[2][:100]}
        await registry.tell(rating.copy(update=read), key)
    return reading


async def appraise_again(history: ClaimLog, settings: Settings) -> None:
    """A retraction stands even if the registry cannot be told."""
    async with aclosing(RegistryClient(settings)) as registry:
        try:
            await appraise(history, registry, key_of(settings))
        except SynergyError as error:
            history.note(f"The bidders' reputations were not brought up to date. {error}")
