"""A batch at work: each row is a run of its own, here or with the workers."""

import asyncio
import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tqdm import tqdm

from synergy.api.blocking import finish
from synergy.api.ownership import batch_folder, row_id
from synergy.api.run import Run
from synergy.batches import naming, results
from synergy.batches.pacing import work_through
from synergy.batches.results import BatchResult, BatchRow
from synergy.batches.rows import Rows, read_jobs
from synergy.errors import ConflictError, DamagedError, InputError, SynergyError
from synergy.files import explained
from synergy.journal.events import Started
from synergy.journal.opening import open_journal
from synergy.journal.policies import Compiled
from synergy.records.scenario import Scenario
from synergy.retrieval.shelves import absolute, is_within
from synergy.rulebook.shelf import Shelf
from synergy.scenario.code import Objects
from synergy.settings import Settings
from synergy.workers import queue

USUAL_CONCURRENCY = 4
MOST_CONCURRENCY = 256

_log = logging.getLogger("synergy.batch")


@dataclass(frozen=True)
class Setup:
    """What all rows share."""

    scenario: Scenario
    settings: Settings
    objects: Objects
    inputs: Mapping[str, object]
    limits: Mapping[str, Any]
    """As `Run.resume` takes them."""
    sample: Started
    """The first event of a row whose cells are all "x"."""
    start: Callable[..., Run]
    """Opens a run with these `inputs` and this `id`."""


class Batch:
    def __init__(self, rows: Rows, setup: Setup, id: str | None, out: str | Path | None) -> None:
        """Raises InputError for all that can be known to be wrong before a call."""
        self._setup, settings = setup, setup.settings
        self._jobs, self._notes = read_jobs(rows, setup.scenario, setup.inputs)
        digest = naming.setup_digest(setup.scenario, setup.sample, setup.objects, settings)
        keys = list(naming.row_digests(digest, (job.inputs for job in self._jobs)))
        source = Path(absolute(rows)) if isinstance(rows, str | Path) else None
        name = source.stem if source else setup.scenario.name
        self.id = naming.batch_id(id, name, digest, source or keys)
        self._ids = [row_id(self.id, key) for key in keys]
        self._file = results.checked_file(out or batch_folder(self.id, settings) / "results.csv")
        if source and self._file.exists() and self._file.samefile(source):
            raise InputError(f"The table would replace {rows}. Write it to another file.")
        roots = naming.document_roots(setup.sample, settings) if out else ()
        if any(is_within(absolute(self._file), root) for root in roots):
            raise InputError(f"The team would read {out} as a document. Write it elsewhere.")
        self._rows = [BatchRow(number=n, row=job.cells) for n, job in enumerate(self._jobs, 1)]
        self._stop_reason: str | None = None
        self._last_error: str | None = None

    def run(self, concurrency: int | None, progress: bool) -> BatchResult:
        """The table is written before the first call, and again however the work ends."""
        if concurrency is not None and not 1 <= concurrency <= MOST_CONCURRENCY:
            raise InputError(f"The concurrency must be from 1 to {MOST_CONCURRENCY}.")
        with self._owned():
            for place in range(len(self._rows)):
                self._recall(place)
            self._check_rulebooks()
            self._write()
            try:
                finish(self._work(concurrency, progress))
            finally:
                result = self._write()
        return result

    @contextmanager
    def _owned(self) -> Iterator[None]:
        """In Postgres, the lease of a process that was killed must lapse first."""
        settings = self._setup.settings
        patience = settings.lease + 1 if settings.database_url else 0.5
        with ExitStack() as stack:
            try:
                stack.enter_context(open_journal(settings).lease(f".batch {self.id}", patience))
            except ConflictError:
                raise ConflictError(f"Batch {self.id} is at work in another process.") from None
            yield

    def _recall(self, place: int) -> None:
        """The row as the journal has it."""
        run = self._run(place)
        try:
            if fault := self._jobs[place].fault:
                self._fail(place, fault)
            elif open_journal(run.settings).first(run.id):
                self._rows[place] = self._rows[place]._with(run._typed())
        except DamagedError as error:
            self._fail(place, str(error))

    def _check_rulebooks(self) -> None:
        """The first rows write them, so no digest can hold them."""
        settings = self._setup.settings
        shelf = Shelf(settings.home)
        runs = (row.run for row in self._rows if row.run and self._setup.sample.policies)
        for entry in (entry for run in runs for entry in open_journal(settings).read(run)):
            if isinstance(entry.event, Compiled) and (file := shelf.edited(entry.event, entry.at)):
                raise ConflictError(
                    f"{file} has changed since rows of {self.id} used it. "
                    "To run all rows under it, give a new --id."
                )

    async def _work(self, concurrency: int | None, progress: bool) -> None:
        setup, rows = self._setup, self._rows
        has_objects = setup.objects or setup.settings._chat_models
        is_shared = setup.settings.database_url and not has_objects
        workers = len(queue.current_workers(setup.settings)) if is_shared else 0
        is_local = setup.sample.model.startswith("local")
        usual = (1 if is_local else USUAL_CONCURRENCY) * max(workers, 1)
        due = [
            place
            for place, row in enumerate(rows)
            if row.status not in ("finished", "waiting") and not self._jobs[place].fault
        ]
        due.sort(key=lambda place: rows[place].status != "failed")
        done, failed = len(rows) - len(due), sum(bool(job.fault) for job in self._jobs)
        with tqdm(
            desc=self.id, total=len(rows), initial=done, unit=" rows", disable=not progress
        ) as bar:

            async def work(place: int) -> bool | None:
                nonlocal failed
                outcome = await self._try(place, bool(workers))
                if failed := failed + (rows[place].status == "failed"):
                    bar.set_postfix(failed=failed, refresh=False)
                bar.update()
                return outcome

            if not await work_through(due, work, concurrency or usual):
                self._stop_reason = f"Every row that was tried failed. {self._last_error}"

    async def _try(self, place: int, on_workers: bool) -> bool | None:
        """A row that fails again says nothing of the model, and nor does one that was refused."""
        had_failed = self._rows[place].status == "failed"
        try:
            run = await asyncio.to_thread(self._opened, place, on_workers)
            self._rows[place] = self._rows[place]._with(await run.wait_async())
        except asyncio.CancelledError:
            with suppress(SynergyError):
                self._recall(place)
            raise
        except Exception as error:
            if not isinstance(error, SynergyError | OSError):
                _log.debug("Row %d broke off.", place + 1, exc_info=True)
            with suppress(SynergyError):
                self._recall(place)
            if self._rows[place].status != "failed":
                self._fail(place, explained(error))
            had_failed |= isinstance(error, InputError)
        row = self._rows[place]
        is_unanswered = row.status == "stopped" and not row.usage.calls  # As when a model hangs.
        if row.status != "failed" and not is_unanswered:
            return True
        self._last_error = row.error
        return None if had_failed else False

    def _opened(self, place: int, on_workers: bool) -> Run:
        row, run = self._rows[place], self._run(place)
        if not row.run:
            run = self._setup.start(inputs=self._jobs[place].inputs, id=run.id)
        else:  # One that the workers still have is only watched.
            run = run.resume(**({} if run._is_queued else self._setup.limits))
        return run.submit() if on_workers else run

    def _run(self, place: int) -> Run:
        return Run(self._ids[place], self._setup.settings, self._setup.objects)

    def _fail(self, place: int, error: str) -> None:
        changes = {"status": "failed", "error": error}
        self._rows[place] = self._rows[place].model_copy(update=changes)

    def _write(self) -> BatchResult:
        table = results.table(self._rows, self._setup.scenario)
        results.write_table(table, self._file)
        return BatchResult(
            id=self.id,
            rows=tuple(self._rows),
            counts=results.counts(self._rows),
            tokens=sum(row.usage.tokens for row in self._rows),
            cost=results.cost(self._rows),
            stop_reason=self._stop_reason,
            notes=tuple(self._notes),
            table=table,
            file=self._file,
        )
