"""A scenario found, read and checked. A mistake gets file, line, field and a suggestion."""

import os
import re
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from synergy.errors import InputError, LogicError
from synergy.files import bundled
from synergy.logic.notation import parse_query
from synergy.records import USER
from synergy.retrieval.shelves import check_paths
from synergy.team.facts import Facts, names_a_file
from synergy.team.located import LocatedYaml, Place, suggest
from synergy.team.problem import problem_file, read_problem
from synergy.team.scenario import Decision, Phase, Role, Scenario, ScenarioLimits, Section

FILE_NAME = "scenario.yaml"
NOBODY = "nobody"

_SECTIONS: dict[object, type[Section]] = {
    "roles": Role,
    "phases": Phase,
    "decision": Decision,
    "limits": ScenarioLimits,
}
_EXPECTED = {
    "string_type": "expected text. If it holds a colon, put quotes around it.",
    "tuple_type": "expected a list. Start each item with '- '.",
    "dict_type": "expected named blocks, such as 'finance:' with its fields indented below.",
    "model_type": "expected 'field: value' lines, indented below it.",
}


def built_in() -> list[str]:
    return sorted(file.parent.name for file in bundled("scenarios").glob(f"*/{FILE_NAME}"))


def find_scenario(name: str | Path) -> Path:
    path = Path(name).expanduser()
    for file in (path / FILE_NAME, path):
        if os.path.isfile(file):
            return file
    if str(name) in built_in():
        return bundled("scenarios") / str(name) / FILE_NAME
    raise InputError(
        f"{name} is not a YAML file, a folder with {FILE_NAME}, or a built-in scenario. "
        + suggest(str(name), built_in())
    )


def load_scenario(name: str | Path, within: tuple[Path, ...] = ()) -> Scenario:
    """The scenario, with every path in it made absolute. `within` has the teams that it is in."""
    file = LocatedYaml(find_scenario(name))
    if "teams" in file.data:
        raise file.error(("teams",), "unknown field. Give a role a 'team'.")
    data = {
        "name": file.path.resolve().parent.name if file.path.name == FILE_NAME else file.path.stem,
        **file.data,
    }
    roles = data.get("roles")
    for key, role in roles.items() if isinstance(roles, dict) else ():
        if isinstance(role, dict):
            role.setdefault("name", key.replace("_", " ").title())
    try:
        scenario = Scenario.model_validate(data)
    except ValidationError as error:
        # A misspelt field also shows up as a missing one; the misspelling is the useful report.
        first = min(error.errors(), key=lambda e: e["type"] != "extra_forbidden")
        raise file.error(first["loc"], _explain(first)) from error
    _check_names(scenario, file)
    teams = _teams(scenario, file, (*within, file.path.resolve()))
    return _with_paths(scenario, file).model_copy(update={"teams": teams})


def _teams(scenario: Scenario, file: LocatedYaml, within: tuple[Path, ...]) -> dict[str, Scenario]:
    teams = {}
    for key, role, team in ((k, r, r.team) for k, r in scenario.roles.items() if r.team):
        place, beside = ("roles", key, "team"), within[-1].parent / Path(team).expanduser()
        try:
            found = find_scenario(team if team in built_in() and not beside.exists() else beside)
        except InputError as error:
            raise file.error(place, str(error)) from error
        if key == scenario.boss:
            raise file.error(place, "the boss cannot be a team.")
        if found.resolve() in within:
            raise file.error(place, "a team cannot be a member of itself.")
        teams[role.name] = load_scenario(found, within)
    return teams


def _explain(error: ErrorDetails) -> str:
    place, kind = error["loc"], error["type"]
    if kind == "extra_forbidden":
        section = _SECTIONS[place[0]] if len(place) > 1 else Scenario
        fields = [name for name in section.model_fields if name != "teams"]
        return f"unknown field. {suggest(str(place[-1]), fields)}"
    if place == ("version",):
        return "this Synergy reads version 1 only. Upgrade Synergy."
    if kind == "missing":
        return f"this field is required. Add '{place[-1]}:' with a value."
    if kind == "too_short":
        return f"too few entries. List at least {error['ctx']['min_length']}."
    return _EXPECTED.get(kind, f"{error['msg'].split(', unable')[0]}, not {error['input']!r:.60}.")


def _check_names(scenario: Scenario, file: LocatedYaml) -> None:
    if scenario.boss not in scenario.roles:
        by_name = [key for key, role in scenario.roles.items() if role.name == scenario.boss]
        hint = suggest(by_name[0] if by_name else scenario.boss, scenario.roles)
        raise file.error(("boss",), f"no role has the key {scenario.boss!r}. {hint}")
    names = {("roles", key, "name"): role.name for key, role in scenario.roles.items()}
    phases = {("phases", n, "name"): phase.name for n, phase in enumerate(scenario.phases)}
    for group, taken in ((names.items(), {USER, NOBODY}), (phases.items(), set[str]())):
        for place, name in group:
            if name.lower() in taken:
                raise file.error(place, f"the name {name!r} is taken. Choose another.")
            taken.add(name.lower())
    for key, role in scenario.roles.items():
        if role.model and not re.fullmatch(r"local(:.+)?|openai:.+", role.model):
            raise file.error(
                ("roles", key, "model"), "use local, local:PATH_OR_HUB_NAME or openai:NAME."
            )


def _with_paths(scenario: Scenario, file: LocatedYaml) -> Scenario:
    folder = file.path.resolve().parent

    def checked(place: Place, paths: tuple[str, ...]) -> tuple[str, ...]:
        try:
            return check_paths(folder / Path(path).expanduser() for path in paths)
        except InputError as error:
            raise file.error(place, f"{error} Paths start at the scenario's folder.") from error

    roles = {}
    for key, role in scenario.roles.items():
        documents = checked(("roles", key, "documents"), role.documents)
        notes = checked(("roles", key, "notes"), role.notes) or _corpus(folder, key)
        model_file = folder / (role.model or "").removeprefix("local:")
        model = f"local:{model_file}" if os.path.isfile(model_file) else role.model
        roles[key] = role.model_copy(
            update={"notes": notes, "documents": documents, "model": model}
        )
    changes: dict[str, Any] = {
        "roles": roles,
        "documents": checked(("documents",), scenario.documents),
    }
    for field in ("facts", "rules"):
        entries = getattr(scenario, field)
        changes[field] = tuple(
            str(folder / Path(e).expanduser()) if names_a_file(e) else e for e in entries
        )
        try:
            Facts().add_entries(changes[field], "an entry")
        except InputError as error:
            raise file.error((field,), str(error)) from error
    try:
        if scenario.decision.derived_by and not parse_query(scenario.decision.derived_by).variables:
            raise LogicError("Use X for the choice, as in next_move(X).")
    except LogicError as error:
        raise file.error(("decision", "derived_by"), str(error)) from error
    if scenario.problem:
        try:
            changes["problem"] = str(problem_file(scenario.problem, folder) or scenario.problem)
            read_problem(changes["problem"])
        except InputError as error:
            raise file.error(("problem",), str(error)) from error
    return scenario.model_copy(update=changes)


def _corpus(folder: Path, key: str) -> tuple[str, ...]:
    """A role's notes: beside the scenario, or else the ones that ship for that key."""
    places = (folder / "rag_corpora" / key, bundled("rag_corpora") / key)
    return tuple(str(place) for place in places if os.path.isdir(place))[:1]
