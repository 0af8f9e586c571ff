"""Comparing systems on a suite with known answers, or on a scenario."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from synergy.api import many
from synergy.api.blocking import finish
from synergy.api.ownership import new_id
from synergy.api.profiles import WIRING, open_gateway, part_for
from synergy.api.queued.items import on_workers
from synergy.comparison.cases.suite import case_items
from synergy.comparison.harness import Progress
from synergy.comparison.results import Comparison
from synergy.comparison.runner import Plan, run_comparison
from synergy.comparison.suites import Suite, is_of_cases, load_cases, load_suite
from synergy.comparison.systems import BUILT_IN, resolve
from synergy.comparison.tasks import Item, Task
from synergy.errors import InputError
from synergy.records import Limits
from synergy.records.scenario import Scenario
from synergy.retrieval.shelves import check_paths
from synergy.scenario.facts import FactSplitter
from synergy.scenario.loading import built_in, load_scenario
from synergy.scenario.start import first_event
from synergy.settings import Settings

_MOST_AT_ONCE = 64
_ON_WORKERS = 32


def compare(
    scenario: str | Path | None = None,
    *,
    suite: str | Path | None = None,
    systems: Sequence[str | Callable[..., Any]] | None = None,
    limit: int | None = None,
    sample: int | None = None,
    skip: int = 0,
    seed: int = 0,
    depth: int | None = None,
    problem: str | Path | None = None,
    docs: Sequence[str | Path] = (),
    hypotheses: Sequence[str] = (),
    phase: str | None = None,
    cycles: int = 1,
    max_turns: int | None = None,
    judge: str | None = None,
    match_budget: bool = False,
    concurrency: int | None = None,
    progress: Progress | None = None,
    settings: Settings | None = None,
) -> Comparison:
    """Compare the team with single-model baselines, on a scenario or on a suite.

    Input is checked before any model call. The same call again goes on from the cache.

    Args:
        scenario: A built-in name, a folder or a YAML file. Give either this or `suite`. With
            cases, it is the team, and None means the usual one.
        suite: Items with known answers: `cases`, `policies`, `decisions`, a folder of cases, or a
            JSONL, JSON or CSV file.
        systems: Names such as `team` and `cot`, or functions of `(task, model)`. None means the
            team, `agent` and some baselines.
        limit: Take only this many of a suite's first items.
        sample: Draw this many of a suite's items, in place of `limit`.
        skip: First leave out this many of a suite's opening items.
        seed: For `sample` and the generated suites.
        depth: How many rules lead to an answer, in the suite `policies`.
        problem: Text or a file, in place of the scenario's problem.
        docs: Files and folders of documents. With a suite, they go to `rag` and the team.
        hypotheses: Sentences to test, in place of the scenario's.
        phase: The one phase of the scenario to run. None means all.
        cycles: How many passes to make through the scenario's phases.
        max_turns: The limit on the team's turns, in a scenario or a case.
        judge: A model that also compares each pair of a scenario's reports, or marks the memos
            on cases.
        match_budget: Give each baseline the tokens that `team` used on the same item.
        concurrency: Answers in progress at once. None means 1 for a local model, 32 on the workers,
            and otherwise 4.
        progress: Called with `(done, total, seconds_left)`. The last may be None.
        settings: The workspace and services to use. None means `Settings.load()`.
    """
    settings = settings or Settings.load()
    settings = replace(settings, cache=settings.cache is not False)
    folder = settings.home / "comparisons" / (id := new_id())
    splitter, limits = part_for(FactSplitter, settings), Limits(turns=max_turns)
    if suite is not None:
        _refuse("a scenario", problem=problem, hypothesis=hypotheses or None, phase=phase)
        _refuse("a scenario", cycles=cycles != 1 or None)
        # A search of the web could find the suite's answers.
        settings = replace(settings, tavily_api_key=None)
    if on_cases := suite is not None and is_of_cases(suite):
        _refuse("the suite `policies`", depth=depth)
        _refuse("a scenario or a suite of questions", docs=docs or None)
        team = _team(scenario or _usual_team())
        with _writing_in(settings):
            title, cases, notes = load_cases(
                suite or "", folder / "cases", limit=limit, sample=sample, seed=seed, skip=skip
            )
        subject = Suite(title, *case_items(cases, team, settings, splitter, limits), tuple(notes))
        usual = ["team", "agent", *["agent-pooled"] * any(case.truth.private for case in cases)]
    elif scenario is not None and suite is None:
        _refuse("a suite", limit=limit, sample=sample, skip=skip or None, depth=depth)
        started = first_event(
            _team(scenario),
            settings,
            splitter,
            run="",
            problem=problem,
            docs=many(docs),
            hypotheses=many(hypotheses),
            phase=phase,
            cycles=cycles,
            limits=limits,
        )
        subject = Suite(
            started.title, [Item(started.title, Task(question=""), started=started)], ""
        )
        usual = ["team", "agent", "direct", "cot", "tot"]
    elif suite is not None and scenario is None:
        _refuse("a scenario or cases", max_turns=max_turns, judge=judge)
        subject = load_suite(suite, limit=limit, sample=sample, seed=seed, depth=depth, skip=skip)
        subject = subject.with_documents(check_paths(many(docs)))
        split = any(item.task.private for item in subject.items)
        usual = [
            "team",
            "agent",
            "direct",
            "cot",
            "pooled" if split else "rag" if docs else "solver",
        ]
    else:
        raise InputError("Give either a scenario or --suite. Only cases take both.")
    chosen = resolve(usual if systems is None else many(systems))
    if match_budget and "team" not in chosen:
        raise InputError("--match-budget needs `team` among the systems, to set the budget.")
    if judge is not None and len(chosen) < 2 and not on_cases:
        raise InputError("--judge needs at least two systems.")
    model = open_gateway(None, settings)
    if concurrency is None:
        is_sent = settings.database_url and chosen.keys() <= BUILT_IN.keys()
        concurrency = _ON_WORKERS if is_sent else 1 if model.endpoint.is_local else 4
    if not 1 <= concurrency <= _MOST_AT_ONCE:
        raise InputError(f"The concurrency must be from 1 to {_MOST_AT_ONCE}.")
    chose: dict[str, int | str | None] = {
        "limit": limit,
        "sample": sample,
        "skip": skip or None,
        "depth": depth,
        "phase": phase,
    }
    chose |= {"cycles": None if suite else cycles, "max_turns": max_turns}
    chose |= {"team": team.name if on_cases else None}
    work = Plan(
        id=id,
        folder=folder,
        suite=subject,
        systems=chosen,
        model=model,
        judge=None if judge is None else open_gateway(judge, settings),
        settings=settings,
        wiring=WIRING,
        seed=seed,
        options={name: value for name, value in chose.items() if value is not None},
        concurrency=concurrency,
        match_budget=match_budget,
        progress=progress or (lambda done, total, seconds_left: None),
    )
    with _writing_in(settings):
        folder.parent.mkdir(parents=True, exist_ok=True)
    return finish(_on_workers(work) if settings.database_url else run_comparison(work))


def _team(scenario: str | Path) -> Scenario:
    loaded = load_scenario(scenario)
    if not loaded.decides:
        raise InputError(f"{loaded.name} has no decision, and `compare` scores decisions.")
    # A role's own model would make this a comparison of models.
    roles = {key: role.model_copy(update={"model": None}) for key, role in loaded.roles.items()}
    return loaded.model_copy(update={"roles": roles})


def _usual_team() -> Path:
    """As in the console, the first built-in one that can decide on an experiment."""
    return next(file for file in built_in().values() if load_scenario(file).decision.verdicts)


@contextmanager
def _writing_in(settings: Settings) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write in {settings.home}: {error.strerror}.") from error


async def _on_workers(work: Plan) -> Comparison:
    async with on_workers(work) as send:
        return await run_comparison(work, send)


def _refuse(meant_for: str, **options: object) -> None:
    for name, value in options.items():
        if value is not None:
            raise InputError(f"--{name.replace('_', '-')} is for {meant_for} only.")
