"""The rate limit on calls to a model."""

import asyncio
import time
from contextlib import suppress

from filelock import FileLock

from synergy.postgres import database
from synergy.records import content_id
from synergy.settings import Settings

_NOW = "extract(epoch FROM clock_timestamp())::float8"
_RESERVE = f"""
INSERT INTO synergy.paces VALUES (%(model)s, {_NOW} + %(gap)s)
ON CONFLICT (model) DO UPDATE SET free = greatest(paces.free, {_NOW}) + %(gap)s
RETURNING free - %(gap)s - {_NOW}
"""


async def wait_for_turn(model: str, settings: Settings) -> None:
    """SYNERGY_RATE_LIMIT: calls are evenly spaced, across all who share the journal."""
    if settings.rate_limit:
        gap = 60 / settings.rate_limit
        await asyncio.sleep(await asyncio.to_thread(_reserve, model, gap, settings))


def _reserve(model: str, gap: float, settings: Settings) -> float:
    """The seconds until the next moment that is free."""
    if settings.database_url:
        return float(database(settings.database_url).rows(_RESERVE, model=model, gap=gap)[0][0])
    file = settings.home / "locks" / f".pace-{content_id(model)}"
    with FileLock(f"{file}.lock"):
        free = now = time.time()
        with suppress(FileNotFoundError, ValueError):
            free = max(float(file.read_text()), now)
        file.write_text(str(free + gap))
    return free - now
