"""A comparison's items on the queue: one system's attempt at one item is one job."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import replace

from synergy.api.profiles import WIRING, open_gateway
from synergy.comparison.harness import Job, Send, attempt
from synergy.comparison.inputs import load_inputs
from synergy.comparison.results import Outcome
from synergy.comparison.runner import Plan
from synergy.comparison.systems import BUILT_IN
from synergy.errors import StoreError, SynergyError
from synergy.files import explained
from synergy.journal.history import History
from synergy.journal.leases import leases
from synergy.postgres import PATIENCE
from synergy.records import Record
from synergy.settings import ProfileName, Settings
from synergy.workers import queue, sending
from synergy.workers.receiving import receive

ITEM = "item"
_POLL = 0.2
_LOOK_EVERY = 1
_STORE_TRIES = 5

_log = logging.getLogger("synergy.worker")


class _Order(Record):
    parcel: str
    job: Job
    model: str
    cache: bool
    web: bool
    profile: ProfileName | None = None


class _Result(Record):
    outcome: Outcome | None = None
    error: str = ""


@asynccontextmanager
async def on_workers(plan: Plan) -> AsyncIterator[Send]:
    """Leaving it takes what is left off the queue."""
    settings, items, parcel = plan.settings, plan.suite.items, sending.COMPARISON + plan.id
    is_scenario = items[0].answer is None
    runs = (item.started for item in items if item.started)
    paths = [*items[0].task.documents, *(path for run in runs for path in sending.paths_of(run))]
    queue.warn_if_unattended(settings)
    waiting: set[str] = set()

    async def send(job: Job) -> Outcome:
        order = _Order(
            parcel=parcel,
            profile=plan.model.profile.name,
            job=job,
            model=plan.model.endpoint.model,
            cache=bool(settings.cache),
            web=is_scenario,  # A search of the web could find a suite's answers.
        )
        id = await asyncio.to_thread(queue.enqueue, ITEM, order.model_dump_json(), settings)
        waiting.add(id)
        while not (result := await asyncio.to_thread(_collected, id, settings)):
            await asyncio.sleep(_POLL)
        waiting.remove(id)
        if not result.outcome:
            raise SynergyError(result.error)
        return result.outcome

    try:
        with leases(queue.shared_database(settings)).hold(parcel, settings.lease):
            sending.send(parcel, paths, settings, library=is_scenario)
            yield send
    finally:
        with suppress(StoreError), queue.client(settings) as client:
            client.delete_workflows(list(waiting))
            sending.discard(parcel, settings)


def answer(order: str, settings: Settings) -> str:
    """On a worker. An outage is no system's fault, so it stops the comparison."""
    tries = 0
    while True:
        try:
            work = _while_wanted(_Order.model_validate_json(order), settings)
            return asyncio.run(work).model_dump_json()
        except Exception as error:
            is_known = isinstance(error, SynergyError | OSError)
            _log.warning("An item broke off. %s", error, exc_info=not is_known)
            if not isinstance(error, StoreError) or (tries := tries + 1) == _STORE_TRIES:
                return _Result(
                    error=f"A worker could not go on. {explained(error)}"
                ).model_dump_json()
            time.sleep(3 * tries)


async def _while_wanted(order: _Order, settings: Settings) -> _Result:
    """A comparison discards its parcel when it ends, as on Ctrl-C."""
    task = asyncio.create_task(_attempt(order, settings))
    while not (await asyncio.wait([task], timeout=_LOOK_EVERY))[0]:
        with suppress(StoreError):
            if not await asyncio.to_thread(sending.exists, order.parcel, settings):
                task.cancel()
                await asyncio.wait([task])
    return (
        _Result(error="Its comparison is over.")
        if task.cancelled()
        else _Result(outcome=task.result())
    )


async def _attempt(order: _Order, settings: Settings) -> Outcome:
    places, settings = receive(order.parcel, settings)
    order = places.record(order)
    key = settings.tavily_api_key if order.web else None
    settings = replace(
        settings, model=order.model, profile=order.profile, cache=order.cache, tavily_api_key=key
    )
    async with aclosing(open_gateway(order.model, settings)) as model:
        await model.endpoint.connect()
        job = order.job
        inputs = load_inputs(job.item, {job.system}, model, settings, WIRING)[1]
        history = History("", charge_cached=True)
        return await attempt(job, BUILT_IN[job.system], inputs, model, history)


def _collected(id: str, settings: Settings) -> _Result | None:
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            with queue.client(settings) as client:
                found = client.list_workflows(workflow_ids=[id], load_input=False)
                if found and found[0].status in ("ENQUEUED", "PENDING"):
                    return None
                client.delete_workflows([id])
            break
        except StoreError:
            if time.monotonic() > deadline:
                raise
            time.sleep(1)
    if not found or found[0].status != "SUCCESS":
        return _Result(error="An item was lost with one worker after another. Run it again.")
    return _Result.model_validate_json(str(found[0].output))
