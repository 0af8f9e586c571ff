"""What calls cost in US dollars, by the prices that come with genai-prices. None is fetched."""

from contextlib import suppress

from synergy.errors import InputError
from synergy.models.clients import Client, client_for
from synergy.settings import Settings


def cost(
    client: Client, prompt: int, completion: int, reused: int = 0, stored: int = 0
) -> float | None:
    """None if the price is unknown. `reused` and `stored` are parts of the prompt."""
    if client.kind == "local" or (client.kind == "ollama" and not client.name.endswith("cloud")):
        return None if "ollama.com" in client.url else 0
    if not client.provider:
        return listed(client.name, prompt, completion, reused, stored)
    if not (seller := client.provider.prices):
        return None
    if client.kind == "openai":  # Many sell through its API. Any other server may be a proxy.
        from genai_prices.data_snapshot import get_snapshot

        with suppress(LookupError):
            seller = get_snapshot().find_provider(None, None, client.url).id
    return listed(client.name.removeprefix("models/"), prompt, completion, reused, stored, seller)


def listed(
    name: str,
    prompt: int,
    completion: int,
    reused: int = 0,
    stored: int = 0,
    seller: str | None = None,
) -> float | None:
    from genai_prices import Usage, calc_price

    reused = min(reused, prompt)
    usage = Usage(
        input_tokens=prompt,
        output_tokens=completion,
        cache_read_tokens=reused,
        cache_write_tokens=min(stored, prompt - reused),
    )
    try:
        return float(calc_price(usage, name, provider_id=seller).total_price)
    except (LookupError, ValueError):
        return None


def check_priced(model: str, settings: Settings) -> None:
    if cost(client_for(model, settings), 1, 1) is None:
        raise InputError(
            f"The price of {model} is unknown, so a limit on cost cannot be kept. Limit tokens "
            "instead, or get newer prices: pip install --upgrade genai-prices"
        )
