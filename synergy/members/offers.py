"""A member's answer to a call for bids."""

from typing import Annotated

from pydantic import ConfigDict, Field

from synergy.errors import PluginError
from synergy.files import as_typed
from synergy.members import Member
from synergy.members.python import PythonMember
from synergy.models.shapes import describe
from synergy.records import Record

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
