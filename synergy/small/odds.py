"""How likely a small model finds each of a few answers.

Its odds say far more than its pick does, and it writes nothing to give them.
"""

import math
from collections.abc import Mapping, Sequence
from typing import TypeVar

from langchain_core.messages import AIMessage, BaseMessage

from synergy.models.calls import Request
from synergy.models.gateway import Gateway

T = TypeVar("T")

_LEAST = 1e-4
_WORTH_FOLLOWING = 0.02
_OF_A_PICK = 1.5
"""The log odds that a bare pick counts for."""


async def log_odds(
    purpose: str, asked: Sequence[BaseMessage], lead: str, options: Sequence[str], model: Gateway
) -> dict[str, float]:
    """Of each option as the words in quotation marks after `lead`. Only their gaps matter."""
    if not model.endpoint.is_local:  # Other servers may neither go on from a lead nor give odds.
        pick = await model.choose(purpose, asked, options)
        return {option: _OF_A_PICK * (option == pick) for option in options}
    rests = {option: f'{option}"' for option in options}
    shares = await _shares(purpose, asked, f'{lead} "'.lstrip(), rests, model)
    return {option: math.log(share) for option, share in shares.items()}


async def _shares(
    purpose: str, asked: Sequence[BaseMessage], begun: str, rests: dict[str, str], model: Gateway
) -> dict[str, float]:
    """Options that begin with the same token are told apart by the next."""
    messages = (*asked, AIMessage(begun))
    request = Request(messages=messages, max_tokens=1, temperature=0, wants_odds=True)
    found = dict.fromkeys(rests, _LEAST)
    for token, chance in (await model.call(purpose, request)).odds.items():
        size = len(token)
        left = {o: rest[size:] for o, rest in rests.items() if rest[:size].lower() == token.lower()}
        shares = {option: 1 / len(left) for option in left}
        if len(left) > 1 and chance >= _WORTH_FOLLOWING and all(left.values()):
            shares = await _shares(purpose, asked, begun + token, left, model)
        for option, share in shares.items():
            found[option] += chance * share
    return {option: chance / sum(found.values()) for option, chance in found.items()}


def clear(scores: Mapping[T, float], margin: float, least: float = -math.inf) -> T | None:
    """The best, if it is well ahead."""
    best, *rest = sorted(scores, key=lambda key: -scores[key])
    return best if scores[best] >= max([least, *(scores[key] + margin for key in rest)]) else None
