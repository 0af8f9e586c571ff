"""Leases in Postgres. One lasts while its process sends heartbeats, by the server's clock."""

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache

from synergy.errors import ConflictError, StoreError
from synergy.postgres import Database

# No heartbeat can arrive while the server is down, so after a restart each lease starts afresh.
IS_HELD = """(leases.owner IS NOT NULL
    AND greatest(leases.seen, pg_postmaster_start_time()) + leases.lasts > now())"""

_TAKE = f"""
INSERT INTO synergy.leases VALUES (%(name)s, %(owner)s, now(), make_interval(secs => %(lasts)s))
ON CONFLICT (name) DO UPDATE SET owner = excluded.owner, seen = now(), lasts = excluded.lasts,
    stop = leases.stop AND leases.job IS NOT NULL
WHERE leases.owner = excluded.owner OR NOT {IS_HELD}
RETURNING stop
"""
_RENEW = "UPDATE synergy.leases SET seen = now() WHERE owner = ANY(%s) RETURNING owner, stop"
_RELEASE = """
WITH queued AS (UPDATE synergy.leases SET owner = NULL WHERE owner = ANY(%(all)s) AND job NOTNULL)
DELETE FROM synergy.leases WHERE owner = ANY(%(all)s) AND job ISNULL
"""
_BEAT = 0.5

_starting = threading.Lock()


@dataclass
class Hold:
    owner: str = field(default_factory=lambda: secrets.token_hex(12))
    should_stop: bool = False
    """It has been asked to, or has lost the lease."""


class Leases:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._held: dict[str, Hold] = {}
        self._is_closed = False
        threading.Thread(target=self._beat, name="heartbeat", daemon=True).start()

    @contextmanager
    def hold(self, name: str, lasts: float, patience: float = 0) -> Iterator[Hold]:
        hold, deadline = Hold(), time.monotonic() + patience
        terms = {"name": name, "owner": hold.owner, "lasts": lasts}
        while self._is_closed or not (taken := self._database.rows(_TAKE, **terms)):
            if time.monotonic() > deadline:
                raise ConflictError(f"Run {name} is in progress in another process.")
            time.sleep(0.05)
        hold.should_stop, self._held[hold.owner] = taken[0][0], hold
        try:
            yield hold
        finally:
            del self._held[hold.owner]
            with suppress(StoreError):  # It will lapse.
                self._database.rows(_RELEASE, all=[hold.owner])

    def holders(self, prefix: str) -> list[str]:
        query = f"SELECT name FROM synergy.leases WHERE starts_with(name, %s) AND {IS_HELD}"
        return [name for (name,) in self._database.rows(query, prefix)]

    def drop_lapsed(self) -> None:
        lapsed = f"job ISNULL AND NOT {IS_HELD} AND seen < now() - interval '1 day'"
        self._database.rows(f"DELETE FROM synergy.leases WHERE {lapsed}")

    def give_up(self) -> None:
        """All of them, for good. Whatever still works under one can write no more."""
        self._is_closed = True
        self._database.rows(_RELEASE, all=list(self._held))

    def _beat(self) -> None:
        while True:
            time.sleep(_BEAT)
            with suppress(StoreError):
                if held := dict(self._held):
                    stops = dict(self._database.rows(_RENEW, list(held)))
                    for owner, hold in held.items():
                        hold.should_stop = stops.get(owner, True)


def leases(database: Database) -> Leases:
    with _starting:
        return _started(database)


_started = cache(Leases)
