"""A scenario and the user's options, checked and turned into the first event of a run."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from synergy.analysis.design import merged
from synergy.errors import InputError
from synergy.files import check_size
from synergy.journal import events as ev
from synergy.models import profiles
from synergy.models.prices import check_priced
from synergy.models.providers import checked_name
from synergy.records import Limits, Source
from synergy.records.findings import Design
from synergy.records.scenario import Scenario
from synergy.retrieval.shelves import check_paths
from synergy.scenario.facts import Facts, FactSplitter
from synergy.scenario.fields import suggest
from synergy.scenario.inputs import beside_the_problem, fill, filled, private, values_for
from synergy.scenario.problem import Problem, read_problem
from synergy.settings import Settings
from synergy.text.sentences import sentences
from synergy.text.words import spaced

_MAX_CYCLES = 1000
_SHORT = 200


def first_event(
    scenario: Scenario,
    settings: Settings,
    splitter: FactSplitter,
    *,
    run: str,
    problem: str | Path | None = None,
    docs: Sequence[str | Path] = (),
    hypotheses: Sequence[str] = (),
    phase: str | None = None,
    cycles: int = 1,
    limits: Limits | None = None,
    facts: Sequence[str | Path] = (),
    vital: Sequence[str] = (),
    experiment: Design | None = None,
    inputs: Mapping[str, object] | None = None,
) -> ev.Started:
    values = values_for(scenario, inputs or {})
    hidden = private(scenario) if values else ()
    if problem is not None:
        scenario = _without_its_problem(scenario)
    brief = _brief(problem, scenario, {n: v for n, v in values.items() if n not in hidden})
    scenario = filled(scenario, values)
    if not 1 <= cycles <= _MAX_CYCLES:
        raise InputError(f"The number of cycles must be from 1 to {_MAX_CYCLES}.")
    if not all(text.strip() for text in (*vital, *hypotheses)):
        raise InputError("A hypothesis is empty.")
    check_size("".join((*vital, *hypotheses)), "The text of the hypotheses")
    if not (vital or hypotheses):
        vital, hypotheses = scenario.vital, scenario.hypotheses
    vital = tuple(" ".join(text.split()) for text in vital)
    agreed = tuple(dict.fromkeys(" ".join(text.split()) for text in (*vital, *hypotheses)))
    if experiment and experiment.given:
        experiment = merged(scenario.experiment or Design(), experiment)
    else:  # That the example has no experiment says nothing of the user's own tables.
        experiment = scenario.experiment or (Design() if docs else None)
    stated = _stated(scenario, splitter)
    for file in facts:
        stated.add_file(Path(file).expanduser())
    own = scenario.limits
    defaults = Limits(
        turns=own.turns * cycles, tokens=own.tokens, seconds=own.seconds, cost=own.cost
    )
    limits = changed_limits(defaults, limits or Limits())
    model = checked_models(scenario, settings.model or "local", settings, limits)
    teams = _teams(scenario, run, model, splitter)
    given = [
        *brief.facts,
        *stated.sources,
        *private_facts(scenario),
        *_held_by(teams),
        *(Source.of("hypothesis", f"hypothesis H{n}", text) for n, text in enumerate(agreed, 1)),
    ]
    return ev.Started(
        scenario=scenario.model_dump(mode="json"),
        title=brief.title,
        problem=brief.lines,
        questions=brief.questions,
        given=tuple(source.model_copy(update={"run": run}) for source in given),
        hypotheses=agreed,
        docs=tuple(dict.fromkeys(scenario.documents + check_paths(docs))),
        stages=tuple(
            ev.Stage(phase=name, cycle=cycle)
            for cycle in range(1, cycles + 1)
            for name in _phases(scenario, phase)
        ),
        model=model,
        limits=limits,
        programs=tuple(stated.programs),
        policies=tuple(stated.policies),
        library=True,
        profile=profiles.chosen(model, settings),
        experiment=experiment,
        vital=vital,
        teams=teams,
        inputs=values,
    )


def _brief(problem: str | Path | None, scenario: Scenario, values: Mapping[str, str]) -> Problem:
    """Each input is a source too. A team that makes something needs no problem."""
    if problem is not None:
        brief = read_problem(problem)
    elif scenario.problem:
        brief = read_problem(scenario.problem, partial(fill, values=values))
    elif values or not scenario.needs_a_problem:
        title = " ".join(fill(scenario.phases[-1].goal, values).split()[:16]).rstrip(".")
        brief = Problem(title, (), (), ())
    else:
        raise InputError(f"{scenario.name} has no problem of its own. Give one with --problem.")
    said = {name: f"{spaced(name)}: {value}" for name, value in values.items() if value}
    # A problem is read as Markdown and cut into sentences, so a value may not be whole in it.
    placed, read = beside_the_problem(scenario), " ".join(brief.lines)
    lines = (
        f"- {text}"
        for name, text in said.items()
        if len(text) < _SHORT or not (name in placed or values[name] in read)
    )
    facts = (Source.of("problem", f"the input {name}", text) for name, text in said.items())
    return replace(brief, lines=(*brief.lines, *lines), facts=(*brief.facts, *facts))


def _without_its_problem(scenario: Scenario) -> Scenario:
    """All of these are about the scenario's own problem, and must not leak into the user's."""
    cleared: dict[str, object] = {"facts": (), "documents": ()}
    roles = {
        key: role.model_copy(
            update=cleared | {"tools": tuple(t for t in role.tools if not t.example)}
        )
        for key, role in scenario.roles.items()
    }
    teams = {name: _without_its_problem(team) for name, team in scenario.teams.items()}
    if scenario.documents:  # The design is that of the tables that are now left out.
        cleared |= {"experiment": Design()}
    return scenario.model_copy(
        update=cleared
        | {"vital": (), "problem": None, "hypotheses": (), "roles": roles, "teams": teams}
    )


def _teams(
    scenario: Scenario, run: str, model: str, splitter: FactSplitter
) -> dict[str, ev.Started]:
    """What each team that is a member brings of its own. A turn adds the problem and the task."""
    found = {}
    for name, team in scenario.teams.items():
        stated, inner = _stated(team, splitter), _teams(team, run, model, splitter)
        given = [*stated.sources, *private_facts(team), *_held_by(inner)]
        found[name] = ev.Started(
            scenario=team.model_dump(mode="json"),
            title="",
            problem=(),
            questions=(),
            given=tuple(source.model_copy(update={"run": run}) for source in given),
            hypotheses=(),
            docs=team.documents,
            stages=tuple(ev.Stage(phase=phase.name) for phase in team.phases),
            model=model,
            limits=Limits(turns=team.limits.turns),
            programs=tuple(stated.programs),
            policies=tuple(stated.policies),
            teams=inner,
            is_member=True,
        )
    return found


def _held_by(teams: dict[str, ev.Started]) -> list[Source]:
    """Seen from outside, all that a team knows is one member's private facts."""
    return [
        source.model_copy(update={"audience": (name,)})
        for name, team in teams.items()
        for source in team.given
    ]


def _stated(scenario: Scenario, splitter: FactSplitter) -> Facts:
    stated = Facts(splitter)
    stated.add_entries(scenario.facts, "the scenario's facts")
    stated.add_entries(scenario.rules, "the scenario's rules", as_policy=True)
    return stated


def private_facts(scenario: Scenario) -> list[Source]:
    return [
        Source.of("fact", f"{role.name}'s fact {number}", sentence).model_copy(
            update={"audience": (role.name,)}
        )
        for role in scenario.roles.values()
        for number, text in enumerate(role.facts, 1)
        for sentence in fact_sentences(text)
    ]


def fact_sentences(fact: str) -> list[str]:
    """The lines of a list mean nothing without the line that heads it, so they stay whole."""
    return [fact] if "\n" in fact else sentences(fact)


def checked_models(scenario: Scenario, model: str, settings: Settings, limits: Limits) -> str:
    for role in scenario.roles.values():
        name = checked_name(role.model or model, settings)
        if limits.cost is not None:
            check_priced(name, settings)
    for name, team in scenario.teams.items():
        checked_models(team, scenario.role(name).model or model, settings, limits)
    return checked_name(model, settings)


def changed_limits(limits: Limits, changes: Limits) -> Limits:
    given = changes.model_dump(exclude_none=True)
    for name, value in given.items():
        if not 0 < value < math.inf:
            raise InputError(f"The limit on {name} must be above 0.")
    return limits.model_copy(update=given)


def _phases(scenario: Scenario, wanted: str | None) -> list[str]:
    names = [phase.name for phase in scenario.phases]
    if wanted is None:
        return names
    typed = wanted.lower().replace(" ", "-").replace("_", "-")
    matching = [n for n in names if n.lower() == wanted.lower()]
    matching = matching or [n for n in names if n.lower().replace(" ", "-").startswith(typed)]
    if len(matching) != 1:
        raise InputError(f"{scenario.name} has no phase {wanted!r}. {suggest(wanted, names)}")
    for phase in reversed(scenario.phases):
        if phase.name in matching and (scenario.makes(phase) or phase.when):
            matching += scenario.needs_of(phase)
    return [name for name in names if name in matching]
