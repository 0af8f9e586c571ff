"""A run's limits on tokens and on cost, kept before each call is made."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from synergy.errors import LimitError
from synergy.journal.account import Account
from synergy.models import prices
from synergy.models.calls import Request
from synergy.models.endpoint import Endpoint
from synergy.records import dollars


@asynccontextmanager
async def reserved(payer: Account, request: Request, endpoint: Endpoint) -> AsyncIterator[None]:
    """Calls under way count at their most, so this one may have to wait for them."""
    tokens, cost = request.prompt_tokens + request.max_tokens, 0.0
    if payer.limits.cost is not None:
        prompt = request.prompt_tokens + endpoint.uncounted
        most = prices.cost(endpoint.client, prompt, request.max_tokens, stored=prompt)
        if most is None or payer.usage.cost is None:
            raise LimitError("a call has no known price, so the limit on cost cannot be kept")
        cost = most
    while reached := _reached(payer, tokens, cost):
        if not payer.reserved_tokens:
            raise LimitError(f"{reached} used, and the next call may not fit")
        await asyncio.sleep(0.02)
    payer.reserved_tokens += tokens
    payer.reserved_cost += cost
    try:
        yield
    finally:
        payer.reserved_tokens -= tokens
        payer.reserved_cost -= cost


def _reached(payer: Account, tokens: int, cost: float) -> str | None:
    limits, charged, spent = payer.limits, payer.charged_tokens, payer.usage.cost or 0
    if limits.tokens is not None and charged + payer.reserved_tokens + tokens > limits.tokens:
        return f"token limit: {charged} of {limits.tokens}"
    if limits.cost is not None and spent + payer.reserved_cost + cost > limits.cost:
        return f"cost limit: {dollars(spent)} of {dollars(limits.cost)}"
    return None
