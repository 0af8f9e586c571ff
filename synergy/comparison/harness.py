"""Every system on every item, a few at a time, with an estimate of the time left."""

import asyncio
import time
from collections import Counter, deque
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from statistics import fmean
from typing import Any

from langchain_core.messages import HumanMessage

from synergy.comparison.answers import same
from synergy.comparison.attempt import Attempt, SharedInputs, System
from synergy.comparison.results import Cost, Outcome
from synergy.comparison.systems import BUILT_IN, TEAMS, baselines
from synergy.comparison.tasks import Item
from synergy.concurrency import together
from synergy.errors import BadReplyError, ContextOverflowError, ModelError, StoreError
from synergy.journal import events as ev
from synergy.journal.account import Account
from synergy.journal.events import Called
from synergy.journal.history import History
from synergy.journal.store import Entry
from synergy.models.calls import Request
from synergy.models.gateway import Gateway
from synergy.records import Record
from synergy.report.result import note
from synergy.scenario.start import fact_sentences

Progress = Callable[[int, int, float | None], object]
"""Given the answers done, the answers in all, and the seconds left if they can be told."""

_CAPPED = ("reasoning", "report", "reply")
_RECENT = 50
_USUAL_CALLS = {"cot": 2, "self-consistency": 8, "tot": 31, "solver": 15, "agent": 5}
_CALLS_PER_TURN = 8


class Job(Record):
    system: str
    item: Item
    budget: int | None = None
    """The team's tokens, if they are to be matched. 0 if it gave no answer."""


Send = Callable[[Job], Awaitable[Outcome]]


@dataclass(kw_only=True)
class Harness:
    items: Sequence[Item]
    systems: Mapping[str, System]
    inputs: Sequence[SharedInputs]
    """For each item."""
    model: Gateway
    concurrency: int
    match_budget: bool
    progress: Progress
    send: Send | None
    """Has a job done elsewhere. The user's own systems stay here, with their code."""
    _outcomes: dict[tuple[str, int], asyncio.Future[Outcome]] = field(default_factory=dict)

    async def run(self) -> dict[str, list[Outcome]]:
        places = range(len(self.items))
        # A baseline may wait for the team's budget, so the team goes first.
        names = sorted(self.systems, key=lambda name: name != "team")
        # One item for each system tells the time left. After that each works on undisturbed,
        # so that the server keeps its prompt warm, as it would in real use.
        jobs = [(name, 0) for name in names] + [(name, n) for name in names for n in places[1:]]
        self._outcomes = {job: asyncio.Future() for job in jobs}
        clock = _Clock(
            names, len(self.items), len(self.inputs[0].questions), self.concurrency, self.progress
        )
        waiting = iter(jobs)

        async def work() -> None:
            for name, place in waiting:
                history = History("", charge_cached=True)
                history.listeners.append(partial(clock.hear, name))
                outcome = await self._attempt(name, place, history)
                self._outcomes[name, place].set_result(outcome)
                clock.finish(name, outcome.seconds)
                await asyncio.sleep(0)  # Cached answers never wait, and Ctrl-C must get through.

        self.progress(0, len(jobs), None)
        await together((work() for _ in range(self.concurrency)), self.concurrency)
        return {name: [self._outcomes[name, n].result() for n in places] for name in self.systems}

    async def _attempt(self, name: str, place: int, history: History) -> Outcome:
        job = Job(system=name, item=self.items[place])
        # The solver's answer does not vary, so more tries would buy it nothing.
        if self.match_budget and name not in TEAMS and name != "solver":
            team = await self._outcomes["team", place]
            job = job.model_copy(update={"budget": 0 if team.error else team.all_tokens})
        if self.send and name in BUILT_IN:
            return await self.send(job)
        return await attempt(job, self.systems[name], self.inputs[place], self.model, history)


async def attempt(
    job: Job, system: System, inputs: SharedInputs, model: Gateway, history: History
) -> Outcome:
    if job.budget:
        one_try = baselines.one_chain if job.system == "self-consistency" else system
        system = partial(baselines.within_budget, one_try, job.budget)
    elif job.budget is not None:
        history.note("The team gave no answer, so there was no budget to match.")
    item, own, start = job.item, model.on_account(history), time.monotonic()
    try:
        reply = await system(Attempt(task=item.task, inputs=inputs, history=history, model=own))
    except StoreError:
        raise  # An outage says nothing about a system.
    except Exception as error:  # A user's function can raise anything.
        seconds, found = time.monotonic() - start, await _failure(error, model)
    else:
        seconds = time.monotonic() - start
        sources = reply.sources if item.task.open_ended else ()
        found = {"text": reply.text, "answer": reply.answer, "sources": sources}
        found["status"] = _status(reply.answer, item)
    found |= _shared_facts(item, history) if job.system in TEAMS else {}
    calls = history.all(ev.Called)
    found["largest_prompt"] = max((call.prompt_tokens for call in calls), default=0)
    for call in calls:
        if call.cut_short and call.purpose in _CAPPED:
            history.note(f"The {call.purpose} was cut at its cap on tokens.")
    notes = dict.fromkeys(filter(None, (note(entry.event) for entry in history.entries)))
    return Outcome(**cost_of(history, seconds).model_dump(), **found, notes=tuple(notes))


async def _failure(error: Exception, model: Gateway) -> dict[str, Any]:
    if isinstance(error, BadReplyError):
        return {"status": "unreadable", "error": str(error)}
    if isinstance(error, ModelError) and not isinstance(error, ContextOverflowError):
        await check_server(model)
    kind = "" if isinstance(error, ModelError) else f"{type(error).__name__}: "
    return {"status": "failed", "error": f"{kind}{error}".encode(errors="replace").decode()}


async def check_server(model: Gateway) -> None:
    """An outage says nothing about a system, so it stops the comparison and is not scored."""
    try:
        await model.endpoint.complete(
            Request(messages=(HumanMessage("Say OK."),), max_tokens=16, temperature=0)
        )
    except ModelError as error:
        raise ModelError(f"{error} Run the comparison again to go on.") from error


def cost_of(history: Account, seconds: float) -> Cost:
    cached = [call for call in history.all(ev.Called) if call.cached]
    return Cost(
        **history.usage.model_dump(),
        cached_tokens=sum(call.prompt_tokens + call.completion_tokens for call in cached),
        seconds=round(seconds + sum(call.seconds for call in cached), 3),
    )


def _status(answer: str | None, item: Item) -> str:
    if item.answer is None:
        return "written"
    if answer is None:
        return "unreadable"
    if item.truth:
        return "right" if answer in item.truth.answer else "wrong"
    right = answer == item.answer if item.task.options else same(answer, item.answer)
    return "right" if right else "wrong"


class _Clock:
    """Until a system has finished an item, its time is guessed from the calls it usually makes."""

    def __init__(
        self, names: Sequence[str], items: int, questions: int, at_once: int, progress: Progress
    ) -> None:
        team = _CALLS_PER_TURN * max(questions, 3)
        self._usual = {name: team if name in TEAMS else _USUAL_CALLS.get(name, 1) for name in names}
        self._items, self._at_once, self._progress = items, at_once, progress
        self._item_seconds = {name: deque[float](maxlen=_RECENT) for name in names}
        self._call_seconds = deque[float](maxlen=_RECENT)
        self._calls = Counter[str]()
        self._done = Counter[str]()

    def hear(self, name: str, entry: Entry) -> None:
        if isinstance(entry.event, Called) and not entry.event.cached:
            self._calls[name] += 1
            self._call_seconds.append(entry.event.seconds)
            self._tell()

    def finish(self, name: str, seconds: float) -> None:
        self._done[name] += 1
        self._item_seconds[name].append(seconds)
        self._tell()

    def _tell(self) -> None:
        left = [self._left(name) for name in self._usual]
        known = self._call_seconds or all(self._item_seconds.values())
        total = self._items * len(self._usual)
        # Workers can share the items out, but no one item can be split.
        seconds = max(sum(left) / self._at_once, max(left) if self._items == 1 else 0)
        self._progress(self._done.total(), total, seconds if known else None)

    def _left(self, name: str) -> float:
        if times := self._item_seconds[name]:
            return fmean(times) * (self._items - self._done[name])
        calls = max(self._usual[name] * self._items - self._calls[name], 1)
        return calls * fmean(self._call_seconds or [0])


def _shared_facts(item: Item, history: History) -> dict[str, float]:
    """How much of the item's private evidence reached the boss.

    A fact counts if, for each of its sentences, a claim in the deciding prompt says it.
    """
    facts = item.task.facts(pooled=True)
    if not facts or item.truth:  # A case does not say which of its facts matter.
        return {}
    decided = history.last(ev.Decided)
    ids = decided.evidence if decided else []
    if item.task.open_ended or not item.task.options:  # It draws on all the replies.
        ids = [c.id for _, turn in history.turns() for c in turn.claims if c.status == "supported"]
    sources = {source for id in ids for source in history.claims[id].sources}
    cited = {history.sources[source].text for source in sources & history.awareness.disclosed}
    out = {fact for fact in facts if cited.issuperset(fact_sentences(fact))}
    wanted = item.key_facts or facts
    return {
        "shared_facts": len(out.intersection(wanted)) / len(wanted),
        "other_facts": len(out.difference(wanted)),
    }
