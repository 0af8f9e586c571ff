"""A run: doing its work, following its events, and reading its result.

What does the work is imported late, so that commands which only read start at once.
"""

import asyncio
import queue
import secrets
import time
from collections.abc import AsyncGenerator, Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from synergy import network
from synergy.api import many
from synergy.api.blocking import finish, in_background
from synergy.api.ownership import batch_of, checked_id, folder_of, owned, read_history
from synergy.errors import ConflictError, InputError
from synergy.journal import changes
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.journal.opening import open_journal
from synergy.journal.store import Entry
from synergy.models import streaming
from synergy.records import Limits
from synergy.report.deals import Verification
from synergy.report.result import RunResult, summarise
from synergy.settings import Settings


def create(id: str, settings: Settings, started: ev.Started, *later: Entry) -> "Run":
    journal = open_journal(settings)
    first = Entry("started", time.time(), started.model_copy(update={"uid": secrets.token_hex(8)}))
    with journal.lease(checked_id(id)) as lease:
        # Ids name folders, and some file systems ignore case.
        # A row's id has one spelling, so a batch need not list all runs for each row.
        if journal.first(id) if batch_of(id) else id.lower() in map(str.lower, journal.runs()):
            raise ConflictError(f"There is already a run {id}. Resume it, or choose another id.")
        lease.append(first, *later)
    return Run(id, settings)


@dataclass(frozen=True)
class Run:
    """A handle on a run in the journal. Streaming or waiting takes it on from where it stands."""

    id: str
    settings: Settings = field(repr=False)
    _objects: Mapping[str, Any] = field(default_factory=dict, repr=False, compare=False)
    _resumed: ev.Resumed | None = field(default=None, repr=False)
    _answer: ev.Answered | None = field(default=None, repr=False, compare=False)
    _events_seen: int | None = field(default=None, repr=False, compare=False)
    """For a run that is with the workers, how many of its events a stream leaves out."""

    def resume(
        self,
        *,
        approve: bool | None = None,
        answer: str | None = None,
        choice: str | None = None,
        docs: Sequence[str | Path] = (),
        max_turns: int | None = None,
        max_tokens: int | None = None,
        max_seconds: float | None = None,
        max_cost: float | None = None,
    ) -> "Run":
        """The same run with an answer, more documents or new limits, to wait for or stream.

        Limits count from the run's start, and None keeps a limit as it is. `approve` and `answer`
        are for the pause that it is at now, and for no later one.

        Args:
            approve: True allows what the run waits for. False refuses it, or passes a person's
                turn.
            answer: A person's turn, or a remark. It never overrides `approve` or `choice`.
            choice: At a decision, the option that the person takes.
            docs: Files and folders to add. A finished run takes none.
            max_turns: The new limit on members' contributions.
            max_tokens: The new limit on prompt and reply tokens together.
            max_seconds: The new limit on working time.
            max_cost: The new limit on what the calls cost, in US dollars.
        """
        from synergy.api.working import resumption
        from synergy.team.answers import answered

        history = read_history(self.id, self.settings)
        has_reply = (approve, answer, choice) != (None, None, None)
        reply = answered(history, approve, answer, choice) if has_reply else None
        limits = Limits(turns=max_turns, tokens=max_tokens, seconds=max_seconds, cost=max_cost)
        if docs and history.is_finished:
            raise InputError(f"Run {self.id} is finished. Start a new run to use more documents.")
        if history.is_finished:
            return Run(self.id, self.settings, self._objects)
        if not (has_reply or docs or limits != Limits()) and self._is_queued:
            return Run(self.id, self.settings, _events_seen=len(history.entries))
        resumed = resumption(history, self.settings, self._objects, many(docs), limits)
        return Run(self.id, self.settings, self._objects, resumed, reply)

    def undo(self, change: str | None = None) -> "Run":
        """Take back the latest fact, correction or retraction. Wait for the run that it returns.

        Args:
            change: The `id` of that change. It is refused if another has been made since.
        """
        from synergy.api.changing import undo

        undo(self.id, change, self.settings)
        return Run(self.id, self.settings, self._objects)

    def submit(self) -> "Run":
        """Leave the work to the workers. To wait for the returned run is only to watch it."""
        from synergy.api.queued import jobs
        from synergy.workers.queue import check_room

        check_room(self.settings)
        if self._objects or self.settings._chat_models:
            raise InputError("Workers cannot be given objects. Name the code as MODULE:NAME.")
        if self._events_seen is not None and self._is_queued:
            return self
        self._check_not_queued()
        with owned(self.id, self.settings) as (history, lease):
            if not history.is_finished:
                jobs.send_documents(
                    history, self._resumed.docs if self._resumed else (), self.settings
                )
            if self._begin(history):
                jobs.hand_over(self.id, lease, self.settings)
        return Run(self.id, self.settings, _events_seen=len(history.entries))

    def wait(self) -> RunResult:
        """Work until the run ends. A limit or a failed model shows in the result's status."""
        finish(self._work(lambda event: None))
        return self._typed()

    async def wait_async(self) -> RunResult:
        """Work until the run ends, as `wait` does, from async code."""
        await self._work(lambda event: None)
        return self._typed()

    def stream(self) -> Generator[ev.Event, None, None]:
        """Work, and yield each event once it is in the journal. Closing this stops the run."""
        return self._stream(with_words=False)

    def _stream(self, *, with_words: bool) -> Generator[Any, None, None]:
        """`with_words` adds the members' replies as they are written, between the events."""
        events: queue.SimpleQueue[ev.Event | streaming.Words | None] = queue.SimpleQueue()

        async def work() -> None:
            streaming.listener.set(events.put if with_words else None)
            await self._work(events.put)

        with in_background(work()) as outcome:
            outcome.add_done_callback(lambda _: events.put(None))
            yield from iter(events.get, None)
            outcome.result()

    async def astream(self) -> AsyncGenerator[ev.Event, None]:
        """Work and yield each event, as `stream` does, from async code."""
        events: asyncio.Queue[ev.Event | None] = asyncio.Queue()
        task = asyncio.create_task(self._work(events.put_nowait))
        task.add_done_callback(lambda _: events.put_nowait(None))
        try:
            while event := await events.get():
                yield event
            await task
        finally:
            task.cancel()
            await asyncio.wait([task])

    def stop(self) -> bool:
        """Ask whichever process is at work on the run to stop. False if none is."""
        journal = open_journal(self.settings)
        if is_live := journal.is_live(self.id):
            journal.ask_to_stop(self.id)
            if journal.job(self.id):
                from synergy.api.queued import jobs

                jobs.take_back(self.id, self.settings)
        return is_live

    def events(self) -> list[ev.Event]:
        """All that the journal holds of the run so far, oldest first."""
        return [entry.event for entry in read_history(self.id, self.settings).entries]

    def result(self) -> RunResult:
        """What there is now, even while another process is at work on the run."""
        return (
            self._typed() if self._objects else self._summary(read_history(self.id, self.settings))
        )

    def _typed(self) -> RunResult:
        """With outputs as the user's models. That loads their code, which mere reading must not."""
        from synergy.scenario.code import typed_outputs

        history = read_history(self.id, self.settings)
        result = self._summary(history)
        outputs = typed_outputs(result.outputs, history.scenario, self._objects)
        output = None if result.output is None else [*outputs.values()][-1]
        return result.model_copy(update={"output": output, "outputs": outputs})

    def write_report(self) -> RunResult:
        """Write report.md and report.html again from the journal. The result has their paths."""
        from synergy.report.document import write_report

        history = read_history(self.id, self.settings)
        result = self._summary(history)
        write_report(history, result)
        return result

    def download(self, name: str) -> bytes:
        """The memo with its charts and sources, or the findings, as the content of one file.

        Args:
            name: `memo.html`, `memo.md`, `memo.docx` or `findings.csv`.
        """
        from synergy.report.downloads import Handout

        return Handout.of_run(read_history(self.id, self.settings)).file(name)

    def _reported(self) -> tuple[RunResult, list[ev.Event]]:
        """The report is written only if the one here is missing or behind."""
        history = read_history(self.id, self.settings)
        result, last = self._summary(history), history.entries[-1].at
        files = result.report, result.report_html
        if not (history.ended and all(f.is_file() and f.stat().st_mtime > last for f in files)):
            result = self.write_report()
        return result, [entry.event for entry in history.entries]

    def verify(self) -> Verification:
        """Check the signatures in the journal, and the report against the journal."""
        network.check_installed()
        from synergy.api.verifying import verify

        history = read_history(self.id, self.settings)
        return verify(history, self._summary(history), self.settings)

    def rate(self, turn: int, stars: int, review: str = "") -> str | None:
        """Rate the bidder who had that turn. Returns how the model read the review.

        Args:
            turn: The number of a turn that was won at auction, and whose contract is settled.
            stars: From 1 to 5, the best.
            review: Up to 2,000 characters, which the model reads as positive, mixed or negative.
        """
        network.check_installed()
        from synergy.api.ratings import rate

        return finish(
            rate(read_history(self.id, self.settings), turn, stars, review, self.settings)
        )

    def forget(self) -> None:
        """Remove the run, its reports and its part of the shared stores for good."""
        from synergy.api.forgetting import forget

        self._check_not_queued()
        forget(self.id, self.settings)

    async def _work(
        self, tell: Callable[[ev.Event], object], begun: Callable[[], object] = lambda: None
    ) -> None:
        """`begun` is called once the run is owned and any answer is in the journal."""
        from synergy.api.queued import jobs
        from synergy.api.working import seal_and_report, work_on

        if self._events_seen is not None or (
            not self._resumed and not self._answer and self._is_queued
        ):
            await jobs.follow(self.id, self._events_seen, self.settings, tell)
            self.write_report()
            return
        self._check_not_queued()
        with owned(self.id, self.settings) as (history, lease):
            history.listeners.append(lambda entry: tell(entry.event))
            try:
                if self._begin(history):
                    begun()
                    await work_on(history, lease, self.settings, self._objects)
            finally:
                seal_and_report(history, self.settings)

    def _begin(self, history: History) -> bool:
        """Records this handle's changes. False if there is nothing to do."""
        from synergy.api.working import resumption

        is_new = all(isinstance(entry.event, ev.Noted) for entry in history.entries[1:])
        is_owed = history.read_inbox() or changes.are_pending(history)
        if history.is_finished and not (is_owed or changes.undermine_the_decision(history)):
            return False
        if self._answer and self._answer.pause != history.awaited:
            self._check_answered(self._answer, history)
        if self._resumed or not is_new:
            history.record(self._resumed or resumption(history, self.settings, self._objects))
        if self._answer:
            history.record(self._answer, self._answer.key)
        return True

    @property
    def _is_queued(self) -> bool:
        """A worker lets go of a run a moment after it has ended."""
        job = open_journal(self.settings).job(self.id)
        return bool(job) and not read_history(self.id, self.settings).ended

    def _check_not_queued(self) -> None:
        if self._is_queued:
            raise ConflictError(f"Run {self.id} is with the workers. `synergy stop` stops it.")

    def _check_answered(self, answer: ev.Answered, history: History) -> None:
        """Waiting on the same handle again is fine. Somebody else's answer must not hide this."""
        if history.find(ev.Answered, answer.key) != answer:
            raise ConflictError(f"Run {self.id} has had another answer to that in the meantime.")

    def _summary(self, history: History) -> RunResult:
        ended = history.ended is not None
        is_live = not ended and open_journal(self.settings).is_live(self.id)
        if not (ended or is_live):  # It may have ended since it was read.
            history = read_history(self.id, self.settings)
        return summarise(history, self._folder, is_live)

    @property
    def _folder(self) -> Path:
        return folder_of(self.id, self.settings)


def open_run(id: str, settings: Settings | None = None) -> Run:
    """A stored run, to read or resume. Raises InputError if there is no such run.

    Args:
        id: As `Run.id` and `synergy runs` give it.
        settings: The workspace and services to use. None means `Settings.load()`.
    """
    settings = settings or Settings.load()
    read_history(id, settings)
    return Run(id, settings)


def list_runs(settings: Settings | None = None) -> list[Run]:
    """The workspace's runs, oldest first.

    Args:
        settings: The workspace and services to use. None means `Settings.load()`.
    """
    settings = settings or Settings.load()
    return [Run(id, settings) for id in open_journal(settings).runs()]
