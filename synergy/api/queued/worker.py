"""A worker: it takes jobs from the queue, and puts back those of workers that have died."""

import logging
import os
import secrets
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from synergy.api.queued import items, jobs
from synergy.errors import StoreError, SynergyError
from synergy.files import explained, write_text
from synergy.journal.leases import leases
from synergy.settings import Settings
from synergy.workers import queue, sending
from synergy.workers.receiving import sweep

USUAL_CONCURRENCY = 4
_LOOK_EVERY = 1
_SWEEP_EVERY = 60

_log = logging.getLogger("synergy.worker")


class Worker:
    """DBOS allows one in a process. The process must end when `work_forever` does."""

    def __init__(self, settings: Settings, concurrency: int | None) -> None:
        self._database = queue.shared_database(settings)
        self._settings = replace(settings, model=None)  # Each job names its own.
        self._concurrency = concurrency
        self.name = f"{socket.gethostname()[:40]}-{os.getpid()}-{secrets.token_hex(2)}"

    def work_forever(self, ready: Callable[[], object]) -> None:
        """On Ctrl-C its runs pass to the other workers at once."""
        held = leases(self._database)
        with (
            held.hold(queue.CURRENT + self.name, self._settings.lease),
            held.hold(queue.WORKER + self.name, self._settings.lease),
        ):
            self._launch()
            try:
                ready()
                self._watch()
            finally:
                with suppress(StoreError):
                    held.give_up()

    def _launch(self) -> None:
        from dbos import DBOS, DBOSPortableJSONSerializer

        settings = self._settings
        with queue.client(settings):
            DBOS(
                config={
                    "name": queue.NAME,
                    "system_database_url": queue.dbos_url(str(settings.database_url)),
                    "dbos_system_schema": queue.SCHEMA,
                    "application_version": queue.VERSION,
                    "executor_id": self.name,
                    "serializer": DBOSPortableJSONSerializer(),
                    "sys_db_pool_size": 5,
                    "max_executor_threads": 1000,
                    "enable_otlp": False,
                    "log_level": "CRITICAL",
                }
            )

            @DBOS.workflow(name=jobs.RUN, max_recovery_attempts=None)
            def run(id: str, job: str) -> None:
                jobs.take_up(id, job, self.name, settings)

            @DBOS.workflow(name=items.ITEM, max_recovery_attempts=jobs.MOST_TRIES)
            def item(order: str, job: str) -> str:
                return items.answer(order, settings)

            DBOS.launch()
            DBOS.register_queue(
                queue.NAME,
                worker_concurrency=self._concurrency or USUAL_CONCURRENCY,
                polling_interval_sec=0.1,
                on_conflict="always_update" if self._concurrency else "never_update",
            )

    def _watch(self) -> None:
        swept = 0.0
        while True:
            try:
                self._recover()
                queue.adopt_older_jobs(self._settings)
                write_text(self._settings.home / "locks" / ".worker", "")  # For health checks.
                if time.monotonic() > swept + _SWEEP_EVERY:
                    swept = time.monotonic()
                    self._tidy()
            except (SynergyError, OSError) as error:
                _log.warning("%s", explained(error))
            time.sleep(_LOOK_EVERY)

    def _recover(self) -> None:
        from dbos import DBOS

        with queue.client(self._settings) as client:
            taken = client.list_workflows(status="PENDING", load_input=False, load_output=False)
            dead = {job.executor_id or "" for job in taken} - {*queue.workers(self._settings)}
            for worker in dead - {self.name}:
                if recovered := DBOS.recover_workflows([worker]):
                    _log.warning("%s is gone. Jobs put back: %d.", worker, len(recovered))

    def _tidy(self) -> None:
        with queue.client(self._settings) as client:
            done = client.list_workflows(status="SUCCESS", name=jobs.RUN, limit=1000)
            yesterday = (datetime.now(UTC) - timedelta(days=1)).isoformat()
            done += client.list_workflows(completed_before=yesterday, limit=1000)  # Uncollected.
            client.delete_workflows([job.workflow_id for job in done])
        leases(self._database).drop_lapsed()
        sending.discard_abandoned(self._settings)
        sweep(self._settings)
