"""One comparison, from checked input to its files."""

import asyncio
import hashlib
import subprocess
from collections.abc import Mapping, Sequence, Set
from contextlib import AsyncExitStack, aclosing, suppress
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from synergy.comparison import statistics
from synergy.comparison.attempt import SharedInputs, System
from synergy.comparison.harness import Harness, Progress, Send
from synergy.comparison.inputs import load_inputs
from synergy.comparison.judging import judge
from synergy.comparison.output import write_files
from synergy.comparison.results import Comparison, ItemResult, JudgedPair, Pair
from synergy.comparison.scoring import score
from synergy.comparison.suites import Suite
from synergy.comparison.systems import BUILT_IN
from synergy.comparison.tasks import Item
from synergy.errors import ModelError
from synergy.journal.events import Started
from synergy.models.gateway import Gateway
from synergy.retrieval.collection import Collection
from synergy.settings import Settings
from synergy.team.context import Wiring


@dataclass(frozen=True, kw_only=True)
class Plan:
    id: str
    subject: Suite | Started
    systems: Mapping[str, System]
    model: Gateway
    judge: Gateway | None
    settings: Settings
    wiring: Wiring
    seed: int
    options: dict[str, int | str]
    concurrency: int
    match_budget: bool
    progress: Progress


async def run_comparison(plan: Plan, send: Send | None = None) -> Comparison:
    async with AsyncExitStack() as models:
        for model in filter(None, (plan.model, plan.judge)):
            await models.enter_async_context(aclosing(model))
        if here := plan.systems.keys() - (BUILT_IN if send else ()):
            await plan.model.endpoint.connect()
        suite, inputs = await asyncio.to_thread(_prepare, plan, here)
        outcomes = await Harness(
            items=suite.items,
            systems=plan.systems,
            inputs=inputs,
            model=plan.model,
            concurrency=plan.concurrency,
            match_budget=plan.match_budget,
            progress=plan.progress,
            send=send,
        ).run()
        written = {name: row[0] for name, row in outcomes.items() if row[0].status == "written"}
        pairs: tuple[Pair, ...] | tuple[JudgedPair, ...] = ()
        judged, faults, stopped = None, list[str](), None
        if plan.judge:
            reports = {name: outcome.text for name, outcome in written.items()}
            prompt = suite.items[0].task.prompt(pooled=True)
            try:
                judged, pairs, faults = await judge(
                    prompt, reports, plan.judge, plan.concurrency, plan.progress
                )
            except ModelError as error:
                faults, stopped = [f"The judge failed. {error}"], error
    if graded := isinstance(plan.subject, Suite):
        pairs = statistics.pairs(
            {n: [o.status == "right" for o in row] for n, row in outcomes.items()}
        )
    folder, endpoint = plan.settings.home / "comparisons" / plan.id, plan.model.endpoint
    comparison = Comparison(
        id=plan.id,
        title=suite.name,
        kind="suite" if graded else "scenario",
        model=endpoint.model,
        quant=plan.settings.quant if endpoint.model == "local" else None,
        version=version("synergy-mas"),
        commit=_commit(),
        seed=plan.seed,
        options=plan.options,
        data_sha256=suite.sha256,
        concurrency=plan.concurrency,
        match_budget=plan.match_budget,
        systems={
            name: statistics.summarise(
                row, graded, score(written[name], inputs) if name in written else None
            )
            for name, row in outcomes.items()
        },
        pairs=pairs,
        judge=judged,
        items=tuple(
            ItemResult(
                id=item.id,
                prompt=item.task.prompt(pooled=True),
                question=item.task.question,
                answer=item.answer,
                systems={name: row[place] for name, row in outcomes.items()},
            )
            for place, item in enumerate(suite.items)
        ),
        notes=(*suite.notes, *faults),
        report=folder / "report.html",
        json_file=folder / "results.json",
        csv_file=folder / "systems.csv",
        items_csv_file=folder / "items.csv",
    )
    write_files(comparison)
    if stopped:
        raise ModelError(f"{faults[0]} The scores are in {comparison.report}.") from stopped
    return comparison


def _prepare(plan: Plan, systems: Set[str]) -> tuple[Suite, SharedInputs]:
    subject = plan.subject
    first = subject.items[0].task if isinstance(subject, Suite) else subject
    task, inputs, notes = load_inputs(first, systems, plan.model, plan.settings, plan.wiring)
    if isinstance(subject, Suite):
        digest = _digest(subject.sha256, inputs.collections) if task.documents else subject.sha256
        return replace(subject, sha256=digest, notes=(*subject.notes, *notes)), inputs
    digest = _digest(task.prompt(pooled=True), inputs.collections)
    return Suite(subject.title, [Item(subject.title, task)], digest, tuple(notes)), inputs


def _digest(text: str, collections: Sequence[Collection]) -> str:
    passages = [passage.text for collection in collections for passage in collection.passages]
    passages += [file.digest() for collection in collections for file in collection.table_files]
    return hashlib.sha256("\n".join([text, *passages]).encode()).hexdigest()


def _commit() -> str | None:
    """Of Synergy itself, if it runs from a checkout. "-dirty" means with uncommitted changes."""
    checkout = Path(__file__).parents[2]
    if (checkout / ".git").exists():
        with suppress(OSError, subprocess.SubprocessError):
            command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
            return subprocess.check_output(
                command, cwd=checkout, text=True, stderr=subprocess.DEVNULL
            ).strip()
    return None
