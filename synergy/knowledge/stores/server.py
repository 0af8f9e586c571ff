"""A Neo4j server, through the official driver. It needs no plug-in."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any

import neo4j
from neo4j import exceptions

from synergy.errors import InputError, StoreError
from synergy.knowledge.stores.store import LABELS, Batch
from synergy.records import Table
from synergy.settings import Settings

_CLASHES = ("AlreadyExists", "DeadlockDetected")


class Server:
    def __init__(self, settings: Settings) -> None:
        self._where = f"Neo4j at {str(settings.neo4j_uri).rpartition('@')[2]}"
        password = settings.neo4j_password
        with self._explained():
            self._driver = neo4j.GraphDatabase.driver(
                str(settings.neo4j_uri),
                auth=(settings.neo4j_username, password) if password else None,
                connection_timeout=10,
                connection_acquisition_timeout=30,
                liveness_check_timeout=30,
                max_transaction_retry_time=2,
                telemetry_disabled=True,
                notifications_min_severity="OFF",
            )
        self._session = self._driver.session(database=settings.neo4j_database)
        try:
            self._set_up()
        except StoreError:
            self.close()
            raise

    def rows(self, cypher: str, values: Mapping[str, object]) -> list[Any]:
        with self._explained():
            # Unlike a bare `run`, this is tried again on a new connection. Some of them delete.
            return self._session.execute_write(lambda tx: tx.run(cypher, dict(values)).values())

    def write(self, batches: Sequence[Batch]) -> None:
        def work(transaction: neo4j.ManagedTransaction) -> None:
            for cypher, rows, _ in batches:
                if rows:
                    transaction.run(f"UNWIND $rows AS row {cypher}", rows=rows).consume()

        with self._explained():
            self._session.execute_write(work)

    def table(self, cypher: str, values: Mapping[str, object], most: int, seconds: float) -> Table:
        @neo4j.unit_of_work(timeout=seconds)
        def work(transaction: neo4j.ManagedTransaction) -> Table:
            result = transaction.run(cypher, dict(values))
            rows = [tuple(map(_plain, record)) for record in result.fetch(most + 1)]
            return Table(columns=result.keys(), rows=tuple(rows[:most]), cut=len(rows) > most)

        with self._explained():
            try:
                return self._session.execute_read(work)
            except exceptions.ClientError as error:
                if "TransactionTimedOut" in str(error.code):
                    raise InputError(f"The query took longer than {seconds:g} s.") from error
                raise InputError(f"The query failed: {_said(error)}") from error

    def close(self) -> None:
        self._session.close()
        self._driver.close()

    def _set_up(self) -> None:
        """Runs that meet a new database together get in each other's way, in spite of `IF NOT
        EXISTS`. Each clash means that another has made one of the indexes."""
        with self._explained():
            for clashes in count():
                try:
                    return self._make_indexes()
                except exceptions.Neo4jError as error:
                    if not str(error.code).endswith(_CLASHES) or clashes > 2 * len(LABELS):
                        raise

    def _make_indexes(self) -> None:
        """Both are on properties of our own, so other nodes with these labels are not bound."""
        present = {name for (name,) in self.rows("SHOW INDEXES YIELD name", {})}
        for label in LABELS:
            key, run = f"synergy_{label.lower()}_key", f"synergy_{label.lower()}_run"
            where = f"IF NOT EXISTS FOR (n:{label})"
            for name, cypher in (
                (key, f"CREATE CONSTRAINT {key} {where} REQUIRE n.synergy_key IS UNIQUE"),
                (run, f"CREATE INDEX {run} {where} ON (n.synergy_run)"),
            ):
                if name not in present:
                    self._session.run(cypher).consume()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except exceptions.AuthError as error:
            raise StoreError(
                f"{self._where} refused the login. Check NEO4J_USERNAME and NEO4J_PASSWORD."
            ) from error
        except exceptions.ConfigurationError as error:
            raise InputError("NEO4J_URI must look like bolt://HOST:7687, with no login.") from error
        except exceptions.Neo4jError as error:
            raise StoreError(f"{self._where} answered: {_said(error)}") from error
        except (exceptions.DriverError, OSError, ValueError) as error:
            raise StoreError(f"Cannot reach {self._where}. Check that it is running.") from error


def _said(error: exceptions.Neo4jError) -> str:
    return str(error.message or error.code).splitlines()[0][:300]


def _plain(value: Any) -> Any:
    if hasattr(value, "items"):
        return {name: _plain(v) for name, v in value.items() if not name.startswith("synergy_")}
    if isinstance(value, list):
        return list(map(_plain, value))
    return value if isinstance(value, str | int | float | None) else str(value)
