"""Cases as the items of a suite: each is the start of a run, as a user would make it."""

import hashlib
from collections.abc import Sequence
from itertools import cycle

from synergy.comparison.cases.folders import Case, Truth
from synergy.comparison.tasks import Item, Task
from synergy.errors import InputError
from synergy.journal.events import Started
from synergy.records import Limits
from synergy.records.scenario import Decision, Scenario
from synergy.scenario.facts import FactSplitter
from synergy.scenario.start import first_event, private_facts
from synergy.settings import Settings


def case_items(
    cases: Sequence[Case],
    scenario: Scenario,
    settings: Settings,
    splitter: FactSplitter,
    limits: Limits,
) -> tuple[list[Item], str]:
    """Also their digest. A task is filled in when its documents are read."""
    found = []
    for case in cases:
        truth = case.truth
        own = scenario.model_copy(update={"decision": _decision(truth)})
        started = first_event(
            own, settings, splitter, run="", problem=case.brief, docs=case.files, limits=limits
        )
        started, private = _with_private_facts(started, case)
        task = Task(question=truth.question, options=truth.options, private=private)
        answer = " | ".join(truth.answer)
        found.append(Item(case.folder.resolve().name, task, answer, started=started, truth=truth))
    return found, hashlib.sha256("".join(case.digest() for case in cases).encode()).hexdigest()


def _decision(truth: Truth) -> Decision:
    options = dict.fromkeys(truth.options, "")
    return Decision(question=truth.question, options=options, verdicts=dict(truth.verdicts))


def _with_private_facts(started: Started, case: Case) -> tuple[Started, dict[str, tuple[str, ...]]]:
    """They go to the members after the first, in turn. What was ingested is left out."""
    scenario = Scenario.model_validate(started.scenario)
    first, *others = (role.name for role in scenario.members)
    if case.truth.private and not others:
        raise InputError(f"{case.folder} has private facts, so the team needs a second member.")
    held: dict[str, tuple[str, ...]] = {first: ()} if case.truth.private else {}
    for facts, name in zip(case.truth.private.values(), cycle(others), strict=False):
        held[name] = held.get(name, ()) + facts
    roles = {
        k: r.model_copy(update={"facts": held.get(r.name, ())}) for k, r in scenario.roles.items()
    }
    scenario = scenario.model_copy(update={"roles": roles})
    changes = {
        "scenario": scenario.model_dump(mode="json"),
        "given": (*started.given, *private_facts(scenario)),
        "library": False,
    }
    return started.model_copy(update=changes), held
