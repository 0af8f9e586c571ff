"""Every system on every item, a few at a time."""

import asyncio
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from statistics import fmean
from typing import Any

from synergy.comparison.answers import same
from synergy.comparison.attempt import Attempt, Setting, System
from synergy.comparison.results import Cost, Outcome
from synergy.comparison.systems import TEAMS, baselines
from synergy.comparison.systems.voting import within_budget
from synergy.comparison.tasks import Item
from synergy.errors import BadReplyError, ContextOverflowError, ModelError
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.models.endpoint import Request
from synergy.models.gateway import Gateway
from synergy.report.result import note

Progress = Callable[[int, int, float | None], object]
"""Given the answers done, the answers in all, and the seconds left if they can be told."""


@dataclass(kw_only=True)
class Harness:
    items: Sequence[Item]
    systems: Mapping[str, System]
    setting: Setting
    model: Gateway
    concurrency: int
    match_budget: bool
    progress: Progress
    _outcomes: dict[tuple[str, int], asyncio.Future[Outcome]] = field(default_factory=dict)
    _times: dict[str, list[float]] = field(default_factory=dict)

    async def run(self) -> dict[str, list[Outcome]]:
        places = range(len(self.items))
        # A baseline may wait for the team's budget, so the team goes first.
        names = sorted(self.systems, key=lambda name: name != "team")
        # One item for each system tells the time left. After that each works on undisturbed,
        # so that the server keeps its prompt warm, as it would in real use.
        jobs = [(name, 0) for name in names] + [(name, n) for name in names for n in places[1:]]
        self._outcomes = {job: asyncio.Future() for job in jobs}
        self._times = {name: [] for name in names}
        waiting = iter(jobs)

        async def work() -> None:
            for name, place in waiting:
                outcome = await self._attempt(name, place)
                self._outcomes[name, place].set_result(outcome)
                self._times[name].append(outcome.seconds)
                self.progress(sum(map(len, self._times.values())), len(jobs), self._time_left())
                await asyncio.sleep(0)  # Cached answers never wait, and Ctrl-C must get through.

        self.progress(0, len(jobs), None)
        workers = [asyncio.create_task(work()) for _ in range(self.concurrency)]
        try:
            await asyncio.gather(*workers)
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.wait(workers)
        return {name: [self._outcomes[name, n].result() for n in places] for name in self.systems}

    async def _attempt(self, name: str, place: int) -> Outcome:
        item, history = self.items[place], History("")
        system = await self._budgeted(name, place)
        attempt = Attempt(
            task=item.task,
            setting=self.setting,
            history=history,
            model=self.model.on_account(history),
        )
        start = time.monotonic()
        try:
            reply = await system(attempt)
        except Exception as error:  # A user's function can raise anything.
            seconds, found = time.monotonic() - start, await self._failure(error)
        else:
            seconds = time.monotonic() - start
            found = {"text": reply.text, "answer": reply.answer, "sources": reply.sources}
            found["status"] = _status(reply.answer, item)
        notes = dict.fromkeys(filter(None, (note(entry.event) for entry in history.entries)))
        return Outcome(**cost_of(history, seconds).model_dump(), **found, notes=tuple(notes))

    async def _budgeted(self, name: str, place: int) -> System:
        # The solver's answer does not vary, so more tries would buy it nothing.
        if not self.match_budget or name in TEAMS or name == "solver":
            return self.systems[name]
        team = await self._outcomes["team", place]
        one_try = baselines.one_chain if name == "self-consistency" else self.systems[name]
        return partial(within_budget, one_try, team.all_tokens)

    async def _failure(self, error: Exception) -> dict[str, Any]:
        if isinstance(error, BadReplyError):
            return {"status": "unreadable", "error": str(error)}
        if isinstance(error, ModelError) and not isinstance(error, ContextOverflowError):
            await check_server(self.model)
        kind = "" if isinstance(error, ModelError) else f"{type(error).__name__}: "
        return {"status": "failed", "error": f"{kind}{error}".encode(errors="replace").decode()}

    def _time_left(self) -> float | None:
        if not all(self._times.values()):
            return None
        left = (fmean(t[-50:]) * (len(self.items) - len(t)) for t in self._times.values())
        return sum(left) / self.concurrency


async def check_server(model: Gateway) -> None:
    """An outage says nothing about a system, so it stops the comparison and is not scored."""
    try:
        await model.endpoint.complete(
            Request(messages=(("user", "Say OK."),), max_tokens=16, temperature=0)
        )
    except ModelError as error:
        raise ModelError(f"{error} Run the comparison again to go on from the cache.") from error


def cost_of(history: History, seconds: float) -> Cost:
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
    right = answer == item.answer if item.task.options else same(answer, item.answer)
    return "right" if right else "wrong"
