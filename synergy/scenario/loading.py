"""A scenario found, read and checked. A mistake gets file, line, field and a suggestion."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from synergy.errors import InputError, LogicError
from synergy.files import bundled
from synergy.logic.notation import parse_query
from synergy.models import providers
from synergy.plugins.references import name_of
from synergy.records import USER
from synergy.records.findings import Design
from synergy.records.scenario import (
    NOBODY,
    Auction,
    Decision,
    Phase,
    Role,
    Scenario,
    ScenarioLimits,
    ToolEntry,
    Wanted,
)
from synergy.retrieval.shelves import check_paths
from synergy.scenario import inputs
from synergy.scenario.checks import check_code, check_network
from synergy.scenario.code import SIGNATURES, CodeFinder, Objects
from synergy.scenario.facts import names_a_file, programs_in
from synergy.scenario.fields import Fields, LocatedYaml, Place, suggest
from synergy.scenario.problem import problem_file, read_problem
from synergy.scenario.work import in_order, read_output

FILE_NAME = "scenario.yaml"

_FILLED_IN = {"teams", "folder", "decides", "input_places"}
_NONE = ("none", "false", "no")
_SECTIONS: dict[object, type[BaseModel]] = {
    "roles": Role,
    "phases": Phase,
    "decision": Decision,
    "limits": ScenarioLimits,
    "auction": Auction,
    "experiment": Design,
}
_CREWAI: dict[object, str] = {
    (Role, "role"): "title",
    (Role, "goal"): "focus",
    (Role, "backstory"): "instructions",
    (Role, "llm"): "model",
    (Phase, "description"): "goal",
    (Phase, "expected_output"): "expects",
    (Phase, "agent"): "members",
    (Phase, "context"): "needs",
    (Phase, "human_input"): "approval",
    (Scenario, "agents"): "roles",
    (Scenario, "tasks"): "phases",
}
"""Our names for its fields, to suggest."""
_EXPECTED = {
    "string_type": "expected text. If it holds a colon or starts with {, put quotes around it.",
    "tuple_type": "expected a list. Start each item with '- '.",
    "dict_type": "expected named blocks, such as 'finance:' with its fields indented below.",
    "model_type": "expected 'field: value' lines, indented below it.",
}


def built_in() -> dict[str, Path]:
    """A variant beside a scenario's file is called SCENARIO/VARIANT."""
    return {
        f"{file.parent.name}/{file.stem}".removesuffix("/scenario"): file
        for file in sorted(bundled("scenarios").glob("*/*.yaml"), key=lambda f: f.name != FILE_NAME)
    }


def find_scenario(name: str | Path) -> Path:
    path = Path(name).expanduser()
    for file in (path / FILE_NAME, path):
        if os.path.isfile(file):
            return file
    if str(name) in built_in():
        return built_in()[str(name)]
    raise InputError(
        f"{name} is not a YAML file, a folder with {FILE_NAME}, or a built-in scenario. "
        + suggest(str(name), sorted(built_in()))
    )


def load_scenario(name: str | Path, within: tuple[Path, ...] = ()) -> Scenario:
    """The scenario, with every path in it made absolute. `within` has the teams that it is in."""
    file = LocatedYaml(find_scenario(name))
    file.data.setdefault(
        "name", file.folder.name if file.path.name == FILE_NAME else file.path.stem
    )
    for key, role in _roles(file):
        if "options" in role:
            role["options"] = file.typed(("roles", key, "options"))
    return checked_scenario(file, {}, (*within, file.path.resolve()))


def checked_scenario(file: Fields, objects: Objects, within: tuple[Path, ...] = ()) -> Scenario:
    for field in _FILLED_IN & file.data.keys():
        raise file.error((field,), "unknown field." + " Give a role a 'team'." * (field == "teams"))
    finder = CodeFinder(file.folder, objects)
    for key, role in _roles(file):
        role.setdefault("name", key.replace("_", " ").title())
        if "url" in role or "find" in role:
            wanted = role.get("find", "")
            can = wanted.get("can") if isinstance(wanted, dict) else wanted
            role.setdefault("title", key.replace("_", " "))
            role.setdefault("focus", can if isinstance(can, str) else "")
        if isinstance(role.get("member"), str):
            with file.at("roles", key, "member"):
                role.update(finder.description(role["member"], key) | role)
    data = file.data | _without_a_decision(file) | {"folder": str(file.folder)}
    data["inputs"] = inputs.declared(file)
    for number, phase in enumerate(
        phases if isinstance(phases := data.get("phases"), list) else ()
    ):
        if isinstance(phase, dict) and phase.get("output") is not None:
            phase["output"] = read_output(
                ("phases", number, "output"), phase["output"], finder, file
            )
    with file.at("prompts"):
        data["prompts"] = finder.prompts(data.get("prompts", {}))
    try:
        scenario = Scenario.model_validate(data)
    except ValidationError as error:
        # A misspelt field also shows up as a missing one; the misspelling is the useful report.
        first = min(error.errors(), key=lambda e: e["type"] != "extra_forbidden")
        raise file.error(first["loc"], _explain(first)) from error
    _check_names(scenario, file)
    check_code(scenario, finder, file)
    check_network(scenario, file)
    teams = _teams(scenario, file, within)
    scenario = _with_paths(scenario, file).model_copy(update={"teams": teams})
    return in_order(inputs.with_inputs(scenario, file), file)


def _without_a_decision(file: Fields) -> dict[str, Any]:
    """A team that only makes things needs no boss. An empty `decision:` is the usual one."""
    data, phases = file.data, file.data.get("phases")
    is_null = file.blanks.get(("decision",)) or str(data.get("decision", "")).lower() in _NONE
    listed = (
        [phase for phase in phases if isinstance(phase, dict)] if isinstance(phases, list) else []
    )
    makes = any(field in phase for phase in listed for field in ("expects", "output", "needs"))
    if not (is_null or (makes and not (data.get("boss") or "decision" in data))):
        return {}
    found: dict[str, Any] = {"decision": {}, "decides": False}
    if not data.get("boss") and isinstance(roles := data.get("roles"), dict):
        key = "boss" if "boss" not in roles else "team_boss"
        boss = {"name": key.replace("_", " ").title(), "title": "coordinator"}
        found |= {"boss": key, "roles": roles | {key: boss}}
    return found


def _roles(file: Fields) -> list[tuple[str, dict[str, Any]]]:
    roles = file.data.get("roles")
    found = roles.items() if isinstance(roles, dict) else ()
    return [(key, role) for key, role in found if isinstance(key, str) and isinstance(role, dict)]


def _teams(scenario: Scenario, file: Fields, within: tuple[Path, ...]) -> dict[str, Scenario]:
    teams = {}
    for key, role, team in ((k, r, r.team) for k, r in scenario.roles.items() if r.team):
        place, beside = ("roles", key, "team"), file.folder / Path(team).expanduser()
        with file.at(*place):
            found = find_scenario(team if team in built_in() and not beside.exists() else beside)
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
        section = ToolEntry if place[2:3] == ("tools",) and place[3:] else section
        section = Wanted if place[2:3] == ("find",) and place[3:] else section
        fields = [name for name in section.model_fields if name not in _FILLED_IN]
        ours = _CREWAI.get((section, place[-1]), str(place[-1]))
        return f"unknown field. {suggest(ours, fields)}"
    if place == ("version",):
        return "this Synergy reads version 1 only. Upgrade Synergy."
    if kind == "missing":
        return f"this field is required. Add '{place[-1]}:' with a value."
    if kind == "too_short":
        return f"too few entries. List at least {error['ctx']['min_length']}."
    return _EXPECTED.get(kind, f"{error['msg'].split(', unable')[0]}, not {error['input']!r:.60}.")


def _check_names(scenario: Scenario, file: Fields) -> None:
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
    members = [key for key in scenario.roles if key != scenario.boss]
    for number, phase in enumerate(scenario.phases):
        has_tasks = phase.questions or phase.problem_questions or phase.hear_everyone
        if phase.only_follow_ups and (has_tasks or not phase.follow_ups):
            problem = "such a phase needs 'follow_ups', and can have no questions."
            raise file.error(("phases", number, "only_follow_ups"), problem)
        if phase.decides and not scenario.decides:
            raise file.error(("phases", number, "decides"), "this scenario has no decision.")
        for key in (key for key in phase.members if key not in members):
            hint = suggest(scenario.key(key) or key, members)
            raise file.error(
                ("phases", number, "members"), f"no member has the key {key!r}. {hint}"
            )
    for verdict, option in scenario.decision.verdicts.items():
        if option not in scenario.decision.options:
            hint = suggest(option, scenario.decision.options)
            raise file.error(("decision", "verdicts", verdict), f"{option!r} is no option. {hint}")
    people = [key for key, role in scenario.roles.items() if role.kind == "human"]
    gates: dict[Place, bool | str] = {("decision",): scenario.decision.approval}
    gates |= {("phases", n): phase.approval for n, phase in enumerate(scenario.phases)}
    for gate, approval in gates.items():
        if isinstance(approval, str) and approval not in people:
            hint = suggest(approval, ["true", *people])
            raise file.error((*gate, "approval"), f"no human role has the key {approval!r}. {hint}")
    for key, role in scenario.roles.items():
        if role.kind and (key == scenario.boss or role.member or role.team or role.tools):
            wrong = "be the boss. Use 'approval'" if key == scenario.boss else "have code or a team"
            raise file.error(("roles", key, "kind"), f"a person cannot {wrong}.")
        with file.at("roles", key, "model"):
            providers.parts(role.model or "local")


def _with_paths(scenario: Scenario, file: Fields) -> Scenario:
    folder = file.folder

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
            programs_in(changes[field])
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


def build_scenario(fields: Mapping[str, Any]) -> tuple[Scenario, Objects]:
    objects: dict[str, Any] = {}

    def plain(value: Any, place: Place) -> Any:
        if place[2:] == ("tools",) and not isinstance(value, list | tuple):
            value = [value]
        if isinstance(value, Path):
            return str(value)
        if isinstance(value, Mapping):
            return {key: plain(item, (*place, key)) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [plain(item, (*place, n)) for n, item in enumerate(value)]
        if value is None or isinstance(value, str) or not _takes_code(place):
            return value
        name = name_of(value) or f"<{'.'.join(map(str, place))}>"
        objects[name] = value
        return name

    data = plain({"name": "team", **fields}, ())
    return checked_scenario(Fields(data), objects), objects


def _takes_code(place: Place) -> bool:
    match place:
        case (
            ("roles", _, "member") | ("roles", _, "tools", _) | ("roles", _, "tools", _, "function")
        ):
            return True
        case ("phases", _, "output"):
            return True
    return len(place) == 1 and place[0] in SIGNATURES


def find_role(name: str, scenario: str | Path | None) -> tuple[str, Role]:
    """By its key or name, in the scenario or else in the built-in ones."""
    scenarios = [load_scenario(scenario)] if scenario else []
    for known in () if scenario else built_in().values():
        with suppress(InputError):  # It needs an extra that is not installed.
            scenarios.append(load_scenario(known))
    roles = {key: role for loaded in scenarios for key, role in loaded.roles.items()}
    for key, role in roles.items():
        if name.lower() in (key.lower(), role.name.lower()):
            return key, role
    hint = suggest(name, [*roles, *(role.name for role in roles.values())])
    elsewhere = "" if scenario else " For a role of your own, give --scenario."
    raise InputError(f"There is no role {name!r}. {hint}{elsewhere}")
