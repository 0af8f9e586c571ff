"""One comparison, from checked input to its files."""

import asyncio
import hashlib
import subprocess
from collections.abc import Mapping, Sequence, Set
from contextlib import AsyncExitStack, aclosing, suppress
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path

from synergy.comparison import statistics
from synergy.comparison.attempt import SharedInputs, System
from synergy.comparison.cases.marker import Marking
from synergy.comparison.harness import Harness, Progress, Send
from synergy.comparison.inputs import load_inputs
from synergy.comparison.judging import judge
from synergy.comparison.output import write_files
from synergy.comparison.plain import plain_sentences
from synergy.comparison.results import (
    Comparison,
    ItemResult,
    Judge,
    JudgedPair,
    Marker,
    Outcome,
    Pair,
    Scores,
)
from synergy.comparison.scoring import scores
from synergy.comparison.suites import Suite
from synergy.comparison.systems import AGENTS, BUILT_IN, TEAMS
from synergy.comparison.tasks import Item
from synergy.errors import ModelError
from synergy.models.gateway import Gateway
from synergy.retrieval.collection import Collection
from synergy.settings import Settings
from synergy.team.context import Wiring


@dataclass(frozen=True, kw_only=True)
class Plan:
    id: str
    folder: Path
    suite: Suite
    """A scenario is one item with no answer."""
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


@dataclass(frozen=True)
class _Judged:
    """What a checker or a judge adds to the answers."""

    outcomes: dict[str, list[Outcome]]
    scores: dict[str, Scores] = field(default_factory=dict)
    pairs: tuple[Pair, ...] | tuple[JudgedPair, ...] = ()
    judge: Judge | None = None
    marker: Marker | None = None
    faults: Sequence[str] = ()
    stopped: ModelError | None = None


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
        if suite.items[0].answer is None:
            judged = await _on_a_scenario(suite.items[0], inputs[0], outcomes, plan)
        else:
            judged = await _on_a_suite(suite.items, inputs, outcomes, plan)
    write_files(comparison := _comparison(suite, judged, plan))
    if judged.stopped:
        failed = f"The judge failed. {judged.stopped}"
        raise ModelError(f"{failed} The scores are in {comparison.report}.") from judged.stopped
    return comparison


async def _on_a_scenario(
    item: Item, inputs: SharedInputs, outcomes: dict[str, list[Outcome]], plan: Plan
) -> _Judged:
    written = {name: row[0] for name, row in outcomes.items() if row[0].status == "written"}
    scored = _Judged(outcomes, scores(written, inputs))
    if not plan.judge:
        return scored
    blind = {n: "\n".join(plain_sentences(o.text, inputs.names)) for n, o in written.items()}
    brief = item.task.prompt(pooled=True)
    try:
        how, pairs, faults = await judge(brief, blind, plan.judge, plan.concurrency, plan.progress)
    except ModelError as error:
        return replace(scored, faults=[f"The judge failed. {error}"], stopped=error)
    return replace(scored, judge=how, pairs=pairs, faults=faults)


async def _on_a_suite(
    items: Sequence[Item],
    inputs: Sequence[SharedInputs],
    outcomes: dict[str, list[Outcome]],
    plan: Plan,
) -> _Judged:
    pairs = statistics.pairs({n: [o.status == "right" for o in row] for n, row in outcomes.items()})
    if not items[0].truth:
        return _Judged(outcomes, pairs=pairs)
    marking = Marking(plan.judge, plan.concurrency, plan.progress)
    marked = await marking.mark(items, [own.names for own in inputs], outcomes)
    faults, stopped = list(marking.faults), marking.outage
    return _Judged(marked, pairs=pairs, marker=marking.marker, faults=faults, stopped=stopped)


def _comparison(suite: Suite, judged: _Judged, plan: Plan) -> Comparison:
    endpoint, outcomes, folder = plan.model.endpoint, judged.outcomes, plan.folder
    graded = suite.items[0].answer is not None
    kinds = [item.truth.kind for item in suite.items if item.truth]
    rivals = [(a, b) for a in outcomes for b in outcomes if a in TEAMS and b in AGENTS]
    return Comparison(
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
            name: statistics.summarise(row, graded, judged.scores.get(name), kinds)
            for name, row in outcomes.items()
        },
        pairs=judged.pairs,
        judge=judged.judge,
        marker=judged.marker,
        token_ratios=tuple(filter(None, (statistics.token_ratio(*r, outcomes) for r in rivals))),
        items=tuple(
            ItemResult(
                id=item.id,
                prompt=item.task.prompt(pooled=True),
                question=item.truth.question if item.truth else item.task.question,
                answer=item.answer,
                systems={name: row[place] for name, row in outcomes.items()},
                kind=item.truth.kind if item.truth else None,
            )
            for place, item in enumerate(suite.items)
        ),
        notes=(*suite.notes, *judged.faults),
        report=folder / "report.html",
        json_file=folder / "results.json",
        csv_file=folder / "systems.csv",
        items_csv_file=folder / "items.csv",
    )


def _prepare(plan: Plan, systems: Set[str]) -> tuple[Suite, list[SharedInputs]]:
    """The items of a plain suite share their inputs. A scenario or a case has its own."""
    suite, first = plan.suite, plan.suite.items[0]
    loaded = [
        load_inputs(item, systems, plan.model, plan.settings, plan.wiring)
        for item in (suite.items if first.started else [first])
    ]
    notes = tuple(dict.fromkeys([*suite.notes, *(note for *_, own in loaded for note in own)]))
    task, inputs, _ = loaded[0]
    digest = suite.sha256
    if not digest or first.task.documents:
        digest = _digest(digest or task.prompt(pooled=True), inputs.collections)
    if not first.started:
        return replace(suite, sha256=digest, notes=notes), [inputs] * len(suite.items)
    items = [replace(item, task=own[0]) for item, own in zip(suite.items, loaded, strict=True)]
    return Suite(suite.name, items, digest, notes), [own[1] for own in loaded]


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
