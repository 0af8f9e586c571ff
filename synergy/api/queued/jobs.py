"""A run in the workers' hands: submitted, taken up by one of them, and followed."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import takewhile

from synergy.api.ownership import folder_of, owned, read_history
from synergy.api.working import resumption, seal, seal_and_report, work_on
from synergy.errors import (
    ConflictError,
    DamagedError,
    InputError,
    NotFoundError,
    StoreError,
    SynergyError,
)
from synergy.files import explained
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.journal.opening import open_journal
from synergy.journal.store import Lease
from synergy.records.scenario import CONTRACT_NET
from synergy.settings import Settings
from synergy.workers import queue, sending
from synergy.workers.receiving import receive

RUN = "run"
MOST_TRIES = 8
"""Without a turn between them. A run that kills its worker must not go on to kill them all."""
_PAUSE = 1.5

_log = logging.getLogger("synergy.worker")


def send_documents(history: History, more: Sequence[str], settings: Settings) -> None:
    paths = [*sending.paths_of(history.started), *history.docs, *more]
    for note in sending.send(history.run, paths, settings, library=history.started.library):
        history.note(note)


def hand_over(id: str, lease: Lease, settings: Settings) -> None:
    """A job that the lease does not name is dropped, so a kill between the two does no harm."""
    lease.queue(queue.enqueue(RUN, id, settings))


def take_back(id: str, settings: Settings) -> None:
    """Stops a run that no worker has yet."""
    with suppress(ConflictError), owned(id, settings) as (history, lease):
        if open_journal(settings).job(id):
            if not history.ended:
                history.record(ev.Ended(status="stopped", reason="interrupted"))
            lease.queue(None)


async def follow(
    id: str, heard: int | None, settings: Settings, tell: Callable[[ev.Event], object]
) -> None:
    """Tells the events after the first `heard`, or from now, until the workers are done."""
    journal, last, count, is_over = open_journal(settings), 0, 0, False
    while not is_over:
        is_over = not await asyncio.to_thread(journal.job, id)
        if not (found := await asyncio.to_thread(journal.since, id, last)):
            raise NotFoundError(f"Run {id} was forgotten.")
        entries, last = found
        heard = len(entries) if heard is None else heard
        for entry in entries[max(heard - count, 0) :]:
            tell(entry.event)
        count += len(entries)
        await asyncio.sleep(0 if is_over else 0.2)


def take_up(id: str, job: str, worker: str, settings: Settings) -> None:
    """Returns only once the job is done, here or elsewhere."""
    while True:
        try:
            return _try(id, job, worker, settings)
        except NotFoundError:
            return None
        except ConflictError:  # Its submitter, or a worker whose lease has yet to lapse.
            time.sleep(0.5)
        except StoreError as error:
            _log.warning("Run %s will be tried again. %s", id, error)
            time.sleep(_PAUSE)


def _try(id: str, job: str, worker: str, settings: Settings) -> None:
    try:
        places, here = receive(id, settings)
        with owned(id, here, places.entry, places.reversed().entry) as (history, lease):
            if open_journal(settings).job(id) == job:
                _work(history, lease, worker, here)
                lease.queue(None)
    except (ConflictError, NotFoundError, StoreError):
        raise
    except Exception as error:
        is_known = isinstance(error, SynergyError | OSError)
        _log.error("Run %s broke off. %s", id, error, exc_info=not is_known)
        _give_up(id, job, f"The worker {worker} could not go on. {explained(error)}", settings)


def _work(history: History, lease: Lease, worker: str, settings: Settings) -> None:
    if not history.ended:  # A worker may have died just after it had finished.
        events = (entry.event for entry in reversed(history.entries))
        recent = takewhile(lambda e: not isinstance(e, ev.Contributed | ev.Ended), events)
        if (tries := sum(isinstance(event, ev.PickedUp) for event in recent)) > MOST_TRIES:
            raise SynergyError(f"It was taken up {tries} times without finishing a turn.")
        history.record(ev.PickedUp(worker=worker))
        _log.info("Run %s is taken up.", history.run)
        _check(history, settings)
        history.read_inbox()
        try:
            asyncio.run(work_on(history, lease, settings, {}, (StoreError,) * (tries < MOST_TRIES)))
        except StoreError as error:
            history.note(f"{error} The run went on when it was back.")
            time.sleep(_PAUSE * tries)
            raise
    # `forget` cannot reach a worker's disk, so a report is only brought up to date.
    has_report = folder_of(history.run, settings).is_dir()
    (seal_and_report if has_report else seal)(history, settings)
    _log.info("Run %s has ended: %s.", history.run, history.ended and history.ended.status)


def _check(history: History, settings: Settings) -> None:
    resumption(history, settings, {})
    scenario = history.scenario
    if scenario.uses_network and not settings.seed:
        raise InputError("To sign, all workers need the same SYNERGY_SEED.")
    if scenario.routing == CONTRACT_NET and not settings.registry:
        raise InputError("To hold auctions, all workers need the same SYNERGY_REGISTRY.")


def _give_up(id: str, job: str, reason: str, settings: Settings) -> None:
    journal = open_journal(settings)
    with journal.lease(id) as lease:
        if journal.job(id) == job:
            with suppress(NotFoundError, DamagedError):
                history = read_history(id, settings)
                history.listeners.append(lease.append)
                if not history.ended:
                    history.record(ev.Ended(status="failed", reason=reason))
            lease.queue(None)
