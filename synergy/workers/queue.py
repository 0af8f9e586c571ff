"""The DBOS queue, as those who submit to it see it. A job is JSON, and never a pickle."""

import logging
import secrets
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from synergy.errors import InputError, StoreError
from synergy.journal.leases import leases
from synergy.postgres import Database, database
from synergy.settings import Settings

if TYPE_CHECKING:
    from dbos import DBOSClient

NAME = "synergy"
SCHEMA = "synergy_queue"
VERSION = "2"
"""Of the jobs' format. DBOS would otherwise tie each job to one version of the code."""
WORKER = ".worker "
"""The start of the name of a worker's own lease. No run's id starts so."""
CURRENT = f".takes {VERSION} "
"""The same for a second lease, by which a worker says that it takes this version's jobs."""
MOST_WAITING = 10_000

# DBOS gives a worker only the jobs of its own version, and has no call that changes a job's.
_ADOPT = f"""UPDATE {SCHEMA}.workflow_status SET application_version = '{VERSION}'
WHERE queue_name = '{NAME}' AND status = 'ENQUEUED' AND application_version = '1'"""

_opening = threading.Lock()


def shared_database(settings: Settings) -> Database:
    if not settings.database_url:
        raise InputError("Workers need Postgres. Set SYNERGY_DATABASE_URL.")
    return database(settings.database_url)


def workers(settings: Settings) -> list[str]:
    """The names of those whose hearts beat."""
    return [n.removeprefix(WORKER) for n in leases(shared_database(settings)).holders(WORKER)]


def current_workers(settings: Settings) -> list[str]:
    """Those that take this version's jobs."""
    return leases(shared_database(settings)).holders(CURRENT)


def outdated_workers(settings: Settings) -> list[str]:
    """Those of `workers` that take no job of this version."""
    alive, current = workers(settings), current_workers(settings)
    return [name for name in alive if CURRENT + name not in current]


def adopt_older_jobs(settings: Settings) -> None:
    """A job that an older worker has in hand stays there, until it is put back on the queue."""
    shared_database(settings).rows(_ADOPT)


def warn_if_unattended(settings: Settings) -> None:
    if not current_workers(settings):
        which = "of this version " if workers(settings) else ""
        print(f"No worker {which}is running. This waits for `synergy worker`.", file=sys.stderr)


def check_room(settings: Settings) -> None:
    ((waiting,),) = shared_database(settings).rows("SELECT count(job) FROM synergy.leases")
    if waiting >= MOST_WAITING:
        raise InputError(f"{MOST_WAITING:,} runs are with the workers. Wait, or stop some.")


def enqueue(kind: str, task: str, settings: Settings) -> str:
    """Returns the job's id."""
    job = secrets.token_hex(12)
    with client(settings) as queue:
        where = {"queue_name": NAME, "app_version": VERSION}
        queue.enqueue({"workflow_name": kind, "workflow_id": job, **where}, task, job)  # type: ignore[typeddict-item]
    return job


@contextmanager
def client(settings: Settings) -> Iterator["DBOSClient"]:
    where = shared_database(settings).where
    from dbos import error
    from sqlalchemy.exc import SQLAlchemyError

    try:
        with _opening:
            opened = _client(settings.database_url)
        yield opened
    except (error.DBOSException, SQLAlchemyError):  # Their text may hold the URL, or the job.
        raise StoreError(f"Cannot use the queue in {where}. Run `synergy doctor`.") from None


def dbos_url(url: str) -> str:
    """SQLAlchemy knows only the longer name."""
    return f"postgresql://{url.partition('://')[2]}"


@cache
def _client(url: str) -> "DBOSClient":
    from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer

    logging.getLogger("dbos").setLevel(logging.CRITICAL)
    DBOS.migrate(dbos_url(url), schema=SCHEMA)  # No worker may have started yet.
    return DBOSClient(
        system_database_url=dbos_url(url),
        dbos_system_schema=SCHEMA,
        application_name=NAME,
        serializer=DBOSPortableJSONSerializer(),
        retry_connection_errors=False,
    )
