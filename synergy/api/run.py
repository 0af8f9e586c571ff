"""A run: doing its work, following its events, and reading its result."""

import asyncio
import queue
import re
import secrets
import shutil
import time
from collections.abc import AsyncGenerator, Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from synergy import network
from synergy.api.arguments import many
from synergy.api.blocking import finish, in_background
from synergy.concurrency import until
from synergy.errors import ConflictError, InputError, NotFoundError
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.journal.store import Entry, Journal
from synergy.knowledge.graph import server_store
from synergy.records import Limits
from synergy.report.deals import Verification
from synergy.report.document import write_report
from synergy.report.result import RunResult, summarise
from synergy.retrieval.index import Index
from synergy.retrieval.shelves import absolute, check_paths
from synergy.settings import Settings
from synergy.team.answers import answered
from synergy.team.located import Fields
from synergy.team.parts import Objects, Parts, check_parts
from synergy.team.planning import changed_limits, checked_models
from synergy.team.runner import work
from synergy.team.scenario import Scenario


def new_id() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"


def read_history(id: str, settings: Settings) -> History:
    entries = Journal(settings.home).read(id) if id.isascii() else []
    if not entries:
        raise NotFoundError(f"There is no run {id} in {settings.home}. `synergy runs` lists them.")
    return History(id, entries)


@contextmanager
def owned(id: str, settings: Settings) -> Iterator[History]:
    """The run's history under its lease. What is recorded in it is stored."""
    journal = Journal(settings.home)
    with journal.lease(id):
        history = read_history(id, settings)
        with journal.appending(id) as append:
            history.listeners.append(append)
            history.is_stored, history.inbox = True, partial(journal.posted, id)
            yield history


def checked_id(id: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,79}", id):
        raise InputError("A run id has up to 80 letters, digits, dots, dashes and underscores.")
    return id


def uploads_folder(id: str, settings: Settings) -> Path:
    """For files that were sent for this run alone. They are forgotten with it."""
    return settings.home / "runs" / checked_id(id) / "uploads"


def create(id: str, settings: Settings, started: ev.Started, *later: Entry) -> "Run":
    journal, first = (
        Journal(settings.home),
        started.model_copy(update={"uid": secrets.token_hex(8)}),
    )
    with journal.lease(checked_id(id)):
        # Ids name folders, and some file systems ignore case.
        if id.lower() in map(str.lower, journal.runs()):
            raise ConflictError(f"There is already a run {id}. Resume it, or choose another id.")
        journal.append(id, Entry("started", time.time(), first), *later)
    return Run(id, settings)


@dataclass(frozen=True)
class Run:
    """A handle on a run in the journal. Streaming or waiting takes it on from where it stands."""

    id: str
    settings: Settings = field(repr=False)
    _objects: Objects = field(default_factory=dict, repr=False, compare=False)
    _resumed: ev.Resumed | None = field(default=None, repr=False)
    _answer: ev.Answered | None = field(default=None, repr=False, compare=False)

    def resume(
        self,
        *,
        approve: bool | None = None,
        answer: str | None = None,
        docs: Sequence[str | Path] = (),
        max_turns: int | None = None,
        max_tokens: int | None = None,
        max_seconds: float | None = None,
    ) -> "Run":
        """The same run with more documents or new limits. Limits count from the run's start.

        `approve` and `answer` are for the pause that it is at now, and for no later one.
        """
        history = read_history(self.id, self.settings)
        has_reply = approve is not None or answer is not None
        reply = answered(history, approve, answer) if has_reply else None
        changes = Limits(turns=max_turns, tokens=max_tokens, seconds=max_seconds)
        if docs and history.is_finished:
            raise InputError(f"Run {self.id} is finished. Start a new run to use more documents.")
        if history.is_finished:
            return Run(self.id, self.settings, self._objects)
        resumed = self._resumption(history, many(docs), changes)
        return Run(self.id, self.settings, self._objects, resumed, reply)

    def wait(self) -> RunResult:
        """Work until the run ends. A limit or a failed model shows in the result's status."""
        finish(self._work(lambda event: None))
        return self.result()

    async def wait_async(self) -> RunResult:
        await self._work(lambda event: None)
        return self.result()

    def stream(self) -> Generator[ev.Event, None, None]:
        """Work, and yield each event once it is in the journal. Closing this stops the run."""
        events: queue.SimpleQueue[ev.Event | None] = queue.SimpleQueue()
        with in_background(self._work(events.put)) as outcome:
            outcome.add_done_callback(lambda _: events.put(None))
            yield from iter(events.get, None)
            outcome.result()

    async def astream(self) -> AsyncGenerator[ev.Event, None]:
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
        journal = Journal(self.settings.home)
        if is_live := journal.is_live(self.id):
            journal.ask_to_stop(self.id)
        return is_live

    def events(self) -> list[ev.Event]:
        return [entry.event for entry in read_history(self.id, self.settings).entries]

    def result(self) -> RunResult:
        """What there is now, even while another process is at work on the run."""
        return self._summary(read_history(self.id, self.settings))

    def write_report(self) -> RunResult:
        history = read_history(self.id, self.settings)
        result = self._summary(history)
        write_report(history, result)
        return result

    def verify(self) -> Verification:
        """Check the signatures in the journal, and the report against the journal."""
        network.check_installed()
        from synergy.api.verifying import verify

        history = read_history(self.id, self.settings)
        return verify(history, self._summary(history), self.settings)

    def rate(self, turn: int, stars: int, review: str = "") -> str | None:
        """Rate the bidder who had that turn. Returns how the model read the review."""
        network.check_installed()
        from synergy.api.ratings import rate

        return finish(
            rate(read_history(self.id, self.settings), turn, stars, review, self.settings)
        )

    def forget(self) -> None:
        """Remove the run, its reports and its part of a Neo4j database for good."""
        with owned(self.id, self.settings) as history:
            if store := server_store(history, self.settings):
                with closing(store.engine):
                    store.clear()
            if (uploads := uploads_folder(self.id, self.settings)).is_dir():
                Index(self.settings).purge(absolute(uploads))
            shutil.rmtree(self._folder, ignore_errors=True)
            Journal(self.settings.home).erase(self.id)

    async def _work(
        self, tell: Callable[[ev.Event], object], begun: Callable[[], object] = lambda: None
    ) -> None:
        """`begun` is called once the run is owned and any answer is in the journal."""
        is_stopped = partial(Journal(self.settings.home).is_asked_to_stop, self.id)
        with owned(self.id, self.settings) as history:
            history.listeners.append(lambda entry: tell(entry.event))
            try:
                is_new = not history.entries[1:]
                if history.read_inbox() or not history.is_finished:
                    if self._answer and self._answer.pause != history.awaited:
                        self._check_answered(self._answer, history)
                    if self._resumed or not is_new:
                        history.record(self._resumed or self._resumption(history, (), Limits()))
                    if self._answer:
                        history.record(self._answer, self._answer.key)
                    begun()
                    await until(is_stopped, work(history, self.settings, self._objects))
                # Words that came in as the boss concluded.
                while history.is_finished and history.read_inbox():
                    history.record(self._resumption(history, (), Limits()))
                    await until(is_stopped, work(history, self.settings, self._objects))
            finally:
                sign(history, self.settings)
                write_report(history, summarise(history, self._folder, live=False))

    def _check_answered(self, answer: ev.Answered, history: History) -> None:
        """Waiting on the same handle again is fine. Somebody else's answer must not hide this."""
        if history.find(ev.Answered, answer.key) != answer:
            raise ConflictError(f"Run {self.id} has had another answer to that in the meantime.")

    def _resumption(
        self, history: History, docs: Sequence[str | Path], changes: Limits
    ) -> ev.Resumed:
        scenario = Scenario.model_validate(history.started.scenario)
        check_parts(scenario, Parts(Path(scenario.folder), self._objects), Fields({}))
        return ev.Resumed(
            docs=tuple(dict.fromkeys(history.docs + check_paths(docs))),
            model=checked_models(scenario, self.settings.model or history.model, self.settings),
            limits=changed_limits(history.limits, changes),
        )

    def _summary(self, history: History) -> RunResult:
        ended = history.ended is not None
        return summarise(
            history, self._folder, not ended and Journal(self.settings.home).is_live(self.id)
        )

    @property
    def _folder(self) -> Path:
        return self.settings.home / "runs" / self.id


def sign(history: History, settings: Settings) -> None:
    scenario = history.started.scenario  # An imported graph has none.
    if scenario.get("roles") and Scenario.model_validate(scenario).uses_network:
        network.check_installed()
        from synergy.team import signing

        signing.sign(history, settings)


def open_run(id: str, settings: Settings | None = None) -> Run:
    settings = settings or Settings.load()
    read_history(id, settings)
    return Run(id, settings)


def list_runs(settings: Settings | None = None) -> list[Run]:
    """The workspace's runs, oldest first."""
    settings = settings or Settings.load()
    return [Run(id, settings) for id in Journal(settings.home).runs()]
