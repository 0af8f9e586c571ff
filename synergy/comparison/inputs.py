"""What the systems of a comparison share. It is loaded first, so it counts against none's time."""

from collections.abc import Sequence, Set
from importlib import import_module
from itertools import zip_longest

from synergy.comparison.attempt import SharedInputs
from synergy.comparison.systems import AGENTS, TEAMS
from synergy.comparison.systems.baselines import numbered, within
from synergy.comparison.tasks import Item, Task
from synergy.journal.events import Started
from synergy.models import embedder, judges
from synergy.models.gateway import Gateway
from synergy.prompts import render
from synergy.records import Source
from synergy.records.scenario import Scenario
from synergy.retrieval.collection import Collection, shared_collections, tables_in
from synergy.settings import Settings
from synergy.team.boss.agenda import questions_of
from synergy.team.context import Wiring
from synergy.team.roster import role_collections

_NEAREST = 20


def load_inputs(
    item: Item,
    systems: Set[str],
    model: Gateway,
    settings: Settings,
    wiring: Wiring,
) -> tuple[Task, SharedInputs, list[str]]:
    """Also the task, which for a scenario or a case is made here, and notes."""
    if item.started or systems & {*TEAMS, *AGENTS, "rag", "solver"}:
        embedder.load()
    if systems & {*TEAMS, *AGENTS}:
        import_module("synergy.team.graph")
        judges.load()
    if item.started:
        return _scenario_task(
            item.started, item.task, settings, wiring, model.profile.pasted_tokens
        )
    collections = shared_collections(settings, item.task.documents, library=False)
    notes = [note for collection in collections for note in collection.notes]
    return (
        item.task,
        SharedInputs(settings=settings, wiring=wiring, collections=collections),
        notes,
    )


def _scenario_task(
    started: Started, case: Task, settings: Settings, wiring: Wiring, tokens: int
) -> tuple[Task, SharedInputs, list[str]]:
    """A scenario as one open-ended task, so that a baseline is asked for all that the team is.

    `case` has a case's options and private facts, and `tokens` is the room for documents.
    """
    scenario = Scenario.model_validate(started.scenario)
    phases = [scenario.phase(stage.phase) for stage in started.stages]
    in_a_memo = [p for p in phases if p.headline or p.problem_questions] or phases
    stock = [] if started.questions else [q for phase in in_a_memo for q in phase.questions]
    stock += (q for phase in phases if phase.headline for q in questions_of(phase, started))
    questions = tuple(dict.fromkeys([*started.questions, *stock]))
    documents = shared_collections(settings, started.docs, library=started.library)
    collections = documents + [
        collection
        for key, role in scenario.roles.items()
        for collection in role_collections(key, role, settings, library=started.library)
    ]
    notes = [note for collection in collections for note in collection.notes]
    sources = [
        s.model_copy(update={"text": f"Hypothesis: {s.text}"}) if s.kind == "hypothesis" else s
        for s in started.given
        if not s.audience
    ]
    for collection in documents:
        passages = _pasted(collection, [f"{q} {started.title}" for q in questions or [""]], tokens)
        sources += passages
        if db := tables_in([collection]):
            sources += (table.source() for table in db.whole)
            notes.append("Only teams and agents can compute on tables. Others got their columns.")
        if len(passages) < len(collection.passages):
            notes.append(
                f"The documents do not fit one prompt. Baselines got the {len(passages)} of "
                f"{len(collection.passages)} passages nearest to the questions; rag got more."
            )
    task = Task(
        context="\n".join([f"The problem: {started.title}", *numbered(sources)]),
        question=render(
            "compare/brief", questions=questions, decision=scenario.decision, options=case.options
        ),
        options=case.options,
        private=case.private
        or {role.name: role.facts for role in scenario.roles.values() if role.facts},
        documents=started.docs,
        open_ended=True,
    )
    inputs = SharedInputs(
        settings=settings,
        wiring=wiring,
        started=started,
        questions=questions,
        sources=tuple(sources),
        collections=collections,
    )
    return task, inputs, notes


def _pasted(collection: Collection, queries: Sequence[str], tokens: int) -> list[Source]:
    if len(whole := within(collection.passages, tokens)) == len(collection.passages):
        return whole
    rows = zip_longest(*(collection.search(query, _NEAREST) for query in queries))
    return within(
        list(dict.fromkeys(collection.source(p) for row in rows for p in row if p)), tokens
    )
