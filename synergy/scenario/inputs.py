"""A scenario's inputs: where its text names them, and that text with their values."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from synergy.errors import InputError
from synergy.files import check_size, read_text
from synergy.records.scenario import Scenario
from synergy.scenario.fields import Fields, Place, suggest
from synergy.scenario.problem import problem_file

_NAME = r"[^\W\d]\w*"
_SLOT = re.compile(rf"(\\)?\{{(\{{ *)?({_NAME})(?(2) *\}})\}}")
"""{name}, or {{ name }}. After a backslash it is plain text."""
_NAMING = "an input's name has only letters, digits and _."
_OWN = ("instructions", "facts")
"""What only its role is shown."""
_ROLE = ("title", "focus", *_OWN)
_PHASE = ("goal", "expects", "deliverable", "questions")


def declared(file: Fields) -> object:
    """A list of names, or each name with its default, or with nothing if it must be given."""
    given = file.data.get("inputs", {})
    if isinstance(given, str | list):
        return dict.fromkeys(map(str, [given] if isinstance(given, str) else given))
    if not isinstance(given, dict):
        return given
    required = dict.fromkeys(str(p[1]) for p in file.blanks if p[:-1] == ("inputs",))
    return required | {name: None if v is None else _as_text(v) for name, v in given.items()}


def with_inputs(scenario: Scenario, file: Fields) -> Scenario:
    """A scenario that lists none has those that its text names."""
    inputs, places = dict(scenario.inputs), {}
    for name in inputs:
        if not re.fullmatch(_NAME, name):
            raise file.error(("inputs", name), _NAMING)
        places[name] = file.where(("inputs", name))
    for place, name in _named(scenario):
        if scenario.inputs and name not in inputs:
            how = f"{suggest(name, inputs)} For plain braces, write \\{{{name}}}."
            raise file.error(place, f"there is no input {name!r}. {how}")
        places.setdefault(name, file.where(place))
    for team in scenario.teams.values():
        inputs = team.inputs | inputs
        places = {name: team.input_places[name] for name in team.inputs} | places
    if any(map(scenario.makes, scenario.phases)) or not scenario.decides:
        inputs = dict.fromkeys(places) | inputs
    return scenario.model_copy(update={"inputs": inputs, "input_places": places})


def values_for(scenario: Scenario, given: Mapping[str, object]) -> dict[str, str]:
    """With the defaults. Raises InputError for one that is unknown or missing."""
    places = scenario.input_places
    known = dict.fromkeys(places if given else ()) | scenario.inputs
    for name in (name for name in given if name not in known):
        hint = suggest(str(name), known) if known else f"Write {{{name}}} where its text needs it."
        hint = hint if known or re.fullmatch(_NAME, str(name)) else _NAMING.capitalize()
        where = next(iter(places.values()), scenario.name)
        raise InputError(f"{where}: there is no input {name!r}. {hint}")
    values = known | {name: _as_text(v) for name, v in given.items() if v is not None}
    if missing := [n for n, v in values.items() if v is None or not (v or known[n] == "")]:
        flags = " ".join(f"--input {name}=VALUE" for name in missing)
        raise InputError(f"{places[missing[0]]}: the input {missing[0]!r} is missing. Add {flags}.")
    check_size("".join(map(str, values.values())), "The text of the inputs")
    return {name: str(value) for name, value in values.items()}


def fill(text: str, values: Mapping[str, str]) -> str:
    """In one pass, so that braces in a value stay as they are."""
    return _SLOT.sub(lambda slot: slot[0][1:] if slot[1] else values.get(slot[3], slot[0]), text)


def filled(scenario: Scenario, values: Mapping[str, str]) -> Scenario:
    """No path, rule or name of code takes an input. The problem is filled as it is read."""
    if not (values or any(map(scenario.makes, scenario.phases))):
        return scenario
    data = scenario.model_dump(mode="json")
    for place, text in list(_texts(data)):
        *way, last = place
        holder = data
        for step in way:
            holder = holder[step]  # type: ignore[index]
        holder[last] = fill(text, values).strip() or "none"  # type: ignore[index]
    teams = {name: filled(team, values) for name, team in scenario.teams.items()}
    return Scenario.model_validate(data | {"teams": teams})


def beside_the_problem(scenario: Scenario) -> set[str]:
    """The names of those that some text holds, but not the problem."""
    named = list(_named(scenario))
    return {name for _, name in named} - {name for at, name in named if at == ("problem",)}


def private(scenario: Scenario) -> set[str]:
    """The names of those that stand only in some role's own facts or instructions."""
    named = [(at[0] == "roles" and at[2] in _OWN, name) for at, name in _named_by_all(scenario)]
    return {name for _, name in named} - {name for is_own, name in named if not is_own}


def _named_by_all(scenario: Scenario) -> Iterator[tuple[Place, str]]:
    yield from _named(scenario)
    for team in scenario.teams.values():
        yield from _named_by_all(team)


def _named(scenario: Scenario) -> Iterator[tuple[Place, str]]:
    file = problem_file(scenario.problem) if scenario.problem else None
    problem = read_text(file) if file else scenario.problem or ""
    for place, text in [(("problem",), problem), *_texts(scenario.model_dump(mode="json"))]:
        yield from ((place, slot[3]) for slot in _SLOT.finditer(text) if not slot[1])


def _texts(data: dict[str, Any]) -> Iterator[tuple[Place, str]]:
    sections: list[tuple[Place, Any, tuple[str, ...]]] = [
        *((("roles", key), role, _ROLE) for key, role in data["roles"].items()),
        *((("phases", n), phase, _PHASE) for n, phase in enumerate(data["phases"])),
        (("decision",), data["decision"], ("question",)),
        ((), data, ("hypotheses", "vital")),
    ]
    for place, section, fields in sections:
        for field in fields:
            if isinstance(value := section[field], list):
                yield from (((*place, field, n), text) for n, text in enumerate(value))
            elif value:
                yield (*place, field), value


def _as_text(value: object) -> str:
    items = value if isinstance(value, list | tuple) else [value]
    if any(isinstance(item, dict | list | tuple) for item in items):
        value = json.dumps(value, ensure_ascii=False, default=str)
    elif items is value:
        return ", ".join(map(_as_text, items))
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return text.replace("\0", "").encode(errors="replace").decode().strip()
