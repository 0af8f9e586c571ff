"""The journal in Postgres. Each write checks its lease in the same statement."""

from collections.abc import Iterator
from contextlib import contextmanager

from synergy.errors import StoreError
from synergy.journal.events import Spoke
from synergy.journal.leases import IS_HELD, Hold, leases
from synergy.journal.store import Entry, Journal, Lease, Row
from synergy.postgres import FORMAT, Database

# In the statement that adds a row, so that an older Synergy which sees the row sees this too.
_RAISE_FORMAT = f"UPDATE synergy.format SET version = {FORMAT} WHERE version < {FORMAT}"
_POST = f"WITH raised AS ({_RAISE_FORMAT}) INSERT INTO synergy.inbox (run, body) VALUES (%s, %s)"
_APPEND = f"""
WITH held AS (
    UPDATE synergy.leases SET seen = now() WHERE name = %(run)s AND owner = %(owner)s RETURNING 1
), raised AS (
    {_RAISE_FORMAT} AND EXISTS (SELECT FROM held)
), added AS (
    INSERT INTO synergy.events (run, key, at, body)
    SELECT %(run)s, key, at, body
    FROM held, unnest(%(keys)s::bytea[], %(times)s::float8[], %(bodies)s::text[])
        WITH ORDINALITY AS entries (key, at, body, place)
    ORDER BY place ON CONFLICT DO NOTHING
)
SELECT * FROM held
"""
_QUEUE = "UPDATE synergy.leases SET job = %s, stop = false WHERE owner = %s RETURNING 1"


class SharedJournal(Journal):
    def __init__(self, database: Database, lease_seconds: float) -> None:
        self._database, self._lease_seconds = database, lease_seconds
        self.where = database.where

    def job(self, run: str) -> str | None:
        rows = self._database.rows("SELECT job FROM synergy.leases WHERE name = %s", run)
        return rows[0][0] if rows else None

    def last_numbers(self) -> dict[str, int]:
        query = """SELECT run, (SELECT max(seq) FROM synergy.events WHERE run = first.run)
            FROM synergy.events first WHERE key = 'started' ORDER BY seq"""
        return dict(self._database.rows(query))

    @contextmanager
    def lease(self, run: str, patience: float = 0.5) -> Iterator[Lease]:
        with leases(self._database).hold(run, self._lease_seconds, patience) as hold:
            yield _Lease(run, hold, self._database)

    def is_live(self, run: str) -> bool:
        query = f"SELECT 1 FROM synergy.leases WHERE name = %s AND (job NOTNULL OR {IS_HELD})"
        return bool(self._database.rows(query, run))

    def ask_to_stop(self, run: str) -> None:
        self._database.rows("UPDATE synergy.leases SET stop = true WHERE name = %s", run)

    def post(self, run: str, spoke: Spoke) -> None:
        self._database.rows(_POST, run, spoke.model_dump_json())

    def posted(self, run: str) -> list[Spoke]:
        query = "SELECT body FROM synergy.inbox WHERE run = %s ORDER BY seq"
        return [Spoke.model_validate_json(body) for (body,) in self._database.rows(query, run)]

    def erase(self, run: str) -> None:
        query = """WITH words AS (DELETE FROM synergy.inbox WHERE run = %(run)s)
            DELETE FROM synergy.events WHERE run = %(run)s"""
        self._database.rows(query, run=run)

    def _rows(self, run: str, start: int = 0, most: int = 2**62) -> list[Row]:
        query = """SELECT seq, key, at, body FROM synergy.events
            WHERE run = %s AND seq >= %s ORDER BY seq LIMIT %s"""
        rows = self._database.rows(query, run, start, most) if run.isprintable() else []
        return [(seq, key.decode(), at, body) for seq, key, at, body in rows]


class _Lease(Lease):
    def __init__(self, run: str, hold: Hold, database: Database) -> None:
        self._run, self._hold, self._database = run, hold, database
        self._fault: str | None = None

    def append(self, *entries: Entry) -> None:
        self._write(
            _APPEND,
            run=self._run,
            owner=self._hold.owner,
            keys=[entry.key.encode() for entry in entries],
            times=[entry.at for entry in entries],
            bodies=[entry.event.model_dump_json() for entry in entries],
        )

    def is_asked_to_stop(self) -> bool:
        return self._hold.should_stop

    def queue(self, job: str | None) -> None:
        self._write(_QUEUE, job, self._hold.owner)

    def _write(self, query: str, *values: object, **named: object) -> None:
        """A write that failed may have been made, so none may follow it under this lease."""
        try:
            if not self._fault and not self._database.rows(query, *values, **named):
                self._fault = f"Run {self._run} was taken over, as this process had stalled."
        except StoreError as error:
            self._fault = str(error)
        if self._fault:
            raise StoreError(self._fault)
