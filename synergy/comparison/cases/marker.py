"""Every memo of a comparison on cases, marked by the encoder or by a judge."""

import asyncio
import time
from collections.abc import Mapping, Sequence

from synergy.comparison.cases import marking
from synergy.comparison.cases.folders import Truth
from synergy.comparison.harness import Progress, check_server, cost_of
from synergy.comparison.plain import plain_sentences
from synergy.comparison.results import Marker, Marks, Outcome
from synergy.comparison.tasks import Item
from synergy.concurrency import together
from synergy.errors import ModelError
from synergy.journal.account import Account
from synergy.models import entailer
from synergy.models.gateway import Gateway


class Marking:
    def __init__(self, judge: Gateway | None, concurrency: int, progress: Progress) -> None:
        self._account, self._start = Account(""), time.monotonic()
        self._judge = judge.on_account(self._account) if judge else None
        self._concurrency, self._progress = concurrency if judge else 1, progress
        self.faults: dict[str, None] = {}
        self.outage: ModelError | None = None

    @property
    def marker(self) -> Marker:
        if not self._judge:
            return Marker(model=entailer.NAME, labels="encoder")
        cost = cost_of(self._account, time.monotonic() - self._start)
        return Marker(model=self._judge.endpoint.model, labels="model-labelled", cost=cost)

    async def mark(
        self,
        items: Sequence[Item],
        names: Sequence[Sequence[str]],
        outcomes: Mapping[str, Sequence[Outcome]],
    ) -> dict[str, list[Outcome]]:
        """`names` has, for each item, those that the checker must not see."""
        marked = {system: list(row) for system, row in outcomes.items()}
        total, done = len(items) * len(outcomes), 0

        async def one(row: list[Outcome], place: int) -> None:
            nonlocal done
            truth = items[place].truth
            assert truth
            marks = await self._marks(plain_sentences(row[place].text, names[place]), truth)
            row[place], done = row[place].model_copy(update={"marks": marks}), done + 1
            self._progress(done, total, (time.monotonic() - self._start) * (total - done) / done)

        jobs = (one(row, place) for row in marked.values() for place in range(len(items)))
        await together(jobs, self._concurrency)
        return marked

    async def _marks(self, said: Sequence[str], truth: Truth) -> Marks:
        """What the judge fails on is left unmarked, so that no score mixes two checkers."""
        if not self._judge:
            return await asyncio.to_thread(marking.by_encoder, said, truth)
        try:
            if not self.outage:
                return await marking.by_model(said, truth, self._judge)
        except ModelError as error:
            self.faults[f"The judge left some memos unmarked. {error}"] = None
            try:
                await check_server(self._judge)
            except ModelError as outage:
                self.outage = outage
        return marking.by_code(said, truth)
