"""The database at SYNERGY_DATABASE_URL: its tables, and this process's connections to it."""

import re
import threading
import time
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from synergy.errors import InputError, StoreError

if TYPE_CHECKING:
    from psycopg import Connection

FORMAT = 2
"""Format 1 has the same tables, and fewer types and fields of events."""
PATIENCE = 30
"""Seconds for which a database that has gone away is tried again."""

# A key can be longer than an index allows, and can hold a NUL. A body stays text, as it is signed.
_SCHEMA = f"""
SELECT pg_advisory_xact_lock(hashtext('synergy'));
CREATE SCHEMA IF NOT EXISTS synergy;
CREATE TABLE IF NOT EXISTS synergy.format AS SELECT {FORMAT} AS version;
CREATE TABLE IF NOT EXISTS synergy.events (
    seq bigserial, run text, key bytea NOT NULL, at float8 NOT NULL, body text NOT NULL,
    PRIMARY KEY (run, seq)
);
CREATE UNIQUE INDEX IF NOT EXISTS events_once ON synergy.events (run, sha256(key));
CREATE INDEX IF NOT EXISTS events_first ON synergy.events (seq) WHERE key = 'started';
CREATE TABLE IF NOT EXISTS synergy.inbox (seq bigserial, run text NOT NULL, body text NOT NULL);
CREATE TABLE IF NOT EXISTS synergy.leases (
    name text PRIMARY KEY, owner text, seen timestamptz, lasts interval, job text,
    stop boolean NOT NULL DEFAULT false
);
CREATE TABLE IF NOT EXISTS synergy.parcels (
    name text PRIMARY KEY, manifest text NOT NULL, files text[] NOT NULL
);
CREATE TABLE IF NOT EXISTS synergy.files (digest text PRIMARY KEY, content bytea NOT NULL);
CREATE TABLE IF NOT EXISTS synergy.replies (request text PRIMARY KEY, reply text NOT NULL);
CREATE TABLE IF NOT EXISTS synergy.paces (model text PRIMARY KEY, free float8 NOT NULL);
"""
_CONNECTIONS = 6
_PASSING = ("08", "57P", "53300", "40", "25006")
"""SQLSTATEs: the connection, a shutdown, too many clients, a deadlock, a standby."""
_RESTARTING = "the database system is "
"""Starting up, or shutting down. A refused connection has no SQLSTATE."""

_opening = threading.Lock()


class Database:
    """Each statement is a transaction, so a stalled process holds no lock. Each is safe to repeat.

    psycopg's own pool is not used, as it hides why a connection failed.
    """

    def __init__(self, url: str) -> None:
        # libpq allows # and ? in a password, where urlsplit would end the host.
        login, _, host = url.partition("://")[2].partition("/")[0].rpartition("@")
        typed = [login.partition(":")[2], *re.findall(r"[?&]\w*password=([^&]*)", url)]
        self._url, self._passwords = url, [*typed, *map(unquote, typed)]
        self.where = f"Postgres at {host.partition('?')[0] or 'its socket'}"
        self._idle: list[Connection] = []
        self._free = threading.Semaphore(_CONNECTIONS)
        self._was_reached = False
        if self.rows("SELECT to_regclass('synergy.format')") == [(None,)]:
            self.rows(_SCHEMA)
        ((version,),) = self.rows("SELECT version FROM synergy.format")
        if version > FORMAT:
            raise InputError(
                f"{self.where} has format {version} and this Synergy reads up to {FORMAT}. "
                "Upgrade Synergy."
            )

    def rows(self, query: str, *values: object, **named: object) -> list[Any]:
        import psycopg

        deadline, was_reached = time.monotonic() + PATIENCE, self._was_reached
        while True:
            try:
                return self._once(query, named or values or None)
            except psycopg.Error as error:
                is_lost = isinstance(error, psycopg.OperationalError) and not error.sqlstate
                may_pass = is_lost or (error.sqlstate or "").startswith(_PASSING)
                was_reached |= _RESTARTING in str(error)
                if not (may_pass and was_reached) or time.monotonic() > deadline:
                    raise StoreError(self._explained(error, is_lost)) from None
            time.sleep(0.2)

    def _once(self, query: str, values: Any) -> list[Any]:
        with self._free:
            connection = self._connection()
            try:
                cursor = connection.execute(query, values)
                return cursor.fetchall() if cursor.description else []
            finally:
                if not connection.closed:
                    self._idle.append(connection)

    def _connection(self) -> "Connection":
        import psycopg

        with suppress(IndexError):
            return self._idle.pop()
        connection = psycopg.connect(
            self._url,
            autocommit=True,
            client_encoding="utf8",
            application_name="synergy",
            connect_timeout=10,
            keepalives_idle=15,
            tcp_user_timeout=1000 * PATIENCE,
        )
        self._was_reached = True
        return connection

    def _explained(self, error: Exception, is_lost: bool) -> str:
        said = (str(error).splitlines() or [""])[0].rpartition("FATAL:")[2].strip().rstrip(".")
        for password in sorted(filter(None, self._passwords), key=len, reverse=True):
            said = said.replace(password, "***")
        if is_lost and "FATAL:" not in str(error):
            return f"Cannot reach {self.where}. Check that it runs, and SYNERGY_DATABASE_URL."
        return f"{self.where} refused: {said[:200]}."


def database(url: str) -> Database:
    if not all(map(find_spec, ("dbos", "psycopg"))):
        raise InputError("SYNERGY_DATABASE_URL needs an extra: pip install 'synergy-mas[workers]'")
    with _opening:
        return _opened(url)


_opened = cache(Database)
