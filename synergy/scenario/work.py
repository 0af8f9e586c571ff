"""The phases that make something: their outputs, what they need, and when they run."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from pathlib import PurePosixPath
from typing import Any

from jsonschema import Draft202012Validator, SchemaError
from jsonschema.validators import validator_for
from pydantic import BaseModel, PydanticUserError
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from synergy.errors import InputError
from synergy.files import read_text
from synergy.records.scenario import Phase, Scenario
from synergy.scenario.code import CodeFinder
from synergy.scenario.conditions import INPUTS, TEXT, Condition, inputs_schema, name_in_conditions
from synergy.scenario.fields import Fields, Place, suggest

_FILE_NAME = re.compile(r"\w[\w .-]{0,100}\.\w{1,10}")
_SAYS_WHAT = {"type", "properties", "enum", "$ref", "anyOf", "oneOf", "allOf"}


def read_output(place: Place, given: object, finder: CodeFinder, file: Fields) -> dict[str, Any]:
    """The fields of an `Output`."""
    if isinstance(given, dict):
        given = file.typed(place)
    with file.at(*place):
        if isinstance(given, dict):
            return {"shape": _checked(given)}
        if not isinstance(given, str):
            raise InputError("give a pydantic model, a JSON schema or the name of a file to write.")
        if given in finder.objects or ":" in given:
            return {"model": given, "shape": _schema_of(finder.find(given, "outputs"))}
        if given.lower().endswith(".json"):
            return {"shape": _checked(_schema_in(given, finder))}
        if given.endswith(".py") and (finder.folder / given).is_file():
            raise InputError(f"name the model in it, as in {given}:NAME.")
        if not _FILE_NAME.fullmatch(given):
            name = PurePosixPath(given).stem or "draft"
            raise InputError(
                f"name a model as FILE.py:NAME, a schema as NAME.json, or a file as {name}.md. "
                "A file is written in the run's folder, so it has no path."
            )
        return {"file": given}


def in_order(scenario: Scenario, file: Fields) -> Scenario:
    """With each phase after all that it needs."""
    written = []
    for number, phase in enumerate(scenario.phases):
        _check_reviewer(scenario, number, file)
        if phase.output and phase.output.file:
            if (name := phase.output.file.lower()) in written:
                raise file.error(("phases", number, "output"), "another phase writes that file.")
            written.append(name)
    phases = [_with_needs(scenario, number, file) for number in range(len(scenario.phases))]
    try:
        TopologicalSorter({phase.name: phase.needs or () for phase in phases}).prepare()
    except CycleError as error:
        circle = error.args[1][::-1]
        place = ("phases", [phase.name for phase in phases].index(circle[0]), "needs")
        how = "Drop one of these needs. To send a draft back, give its phase a 'reviewer'."
        raise file.error(place, f"a cycle: {' needs '.join(circle)}. {how}") from None
    ordered: dict[str, Phase] = {}
    while left := [phase for phase in phases if phase.name not in ordered]:
        ready = next(phase for phase in left if set(phase.needs or ()) <= ordered.keys())
        ordered[ready.name] = ready
    return scenario.model_copy(update={"phases": tuple(ordered.values())})


def _with_needs(scenario: Scenario, number: int, file: Fields) -> Phase:
    """It also needs the phases that its condition names."""
    phase, names = scenario.phases[number], {p.name.lower(): p.name for p in scenario.phases}
    for name in (name for name in phase.needs or () if name.lower() not in names):
        hint = suggest(name, names.values())
        raise file.error(("phases", number, "needs"), f"there is no phase {name!r}. {hint}")
    needs = [names[name.lower()] for name in phase.needs or ()]
    is_listed = any(other.needs is not None for other in scenario.phases)
    if phase.when:
        before = [p for p in scenario.phases[: None if is_listed else number] if p is not phase]
        inputs = {INPUTS: inputs_schema(scenario.inputs)} if scenario.inputs else {}
        with file.at("phases", number, "when"):
            condition = Condition(phase.when)
            condition.check(_schemas(before) | inputs)
        needs += (p.name for p in before if name_in_conditions(p.name) in condition.names)
    return phase.model_copy(update={"needs": tuple(dict.fromkeys(needs))}) if is_listed else phase


def check_conditions(scenario: Scenario, inputs: Mapping[str, str]) -> None:
    """Raises InputError now for an input that would fail the run half way, or skip a phase."""
    for when in (phase.when for phase in scenario.phases if phase.when):
        for name, form in Condition(when).misfits(inputs, _schemas(scenario.phases)):
            raise InputError(
                f"{scenario.input_places[name]}: the input {name!r} is {inputs[name]!r:.40}, "
                f"but `{when}` needs {form}."
            )
    for team in scenario.teams.values():
        check_conditions(team, inputs)


def _schemas(phases: Iterable[Phase]) -> dict[str, dict[str, Any]]:
    return {name_in_conditions(phase.name): phase.shape or TEXT for phase in phases}


def _check_reviewer(scenario: Scenario, number: int, file: Fields) -> None:
    phase, place = scenario.phases[number], ("phases", number, "reviewer")
    if not (key := phase.reviewer):
        if "revisions" in phase.model_fields_set:
            raise file.error(("phases", number, "revisions"), "this goes with a 'reviewer'.")
    elif key not in scenario.roles:
        hint = suggest(scenario.key(key) or key, scenario.roles)
        raise file.error(place, f"no role has the key {key!r}. {hint}")
    elif scenario.roles[key].kind == "human":
        raise file.error(place, f"for a person, write 'approval: {key}'.")
    elif scenario.members_of(phase) == [scenario.roles[key]]:
        raise file.error(place, "a role cannot review its own draft. Name another.")


def _schema_of(model: object) -> dict[str, Any]:
    if not (isinstance(model, type) and issubclass(model, BaseModel)):
        raise InputError(f"expected a pydantic model, not {model!r:.60}.")
    try:
        return model.model_json_schema()
    except PydanticUserError as error:
        raise InputError(f"it has no JSON schema: {error.message.splitlines()[0]}") from error


def _schema_in(name: str, finder: CodeFinder) -> object:
    if not (path := finder.folder / name).is_file():
        raise InputError(
            f"there is no schema {name} in {finder.folder}. A .json file is read as one."
        )
    try:
        return json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(f"{name}:{error.lineno}: not valid JSON: {error.msg}.") from error


def _checked(schema: Any) -> dict[str, Any]:
    if not isinstance(schema, dict) or _SAYS_WHAT.isdisjoint(schema):
        example = "{type: object, properties: {score: {type: integer}}, required: [score]}"
        raise InputError(f"this is no JSON schema. Write it as in {example}.")
    try:
        validator_for(schema, Draft202012Validator).check_schema(schema)
        resolver = Registry().resolver_with_root(DRAFT202012.create_resource(schema))
        for reference in _references(schema):
            resolver.lookup(reference)
    except SchemaError as error:
        types = ("string", "integer", "number", "boolean", "array", "object")
        is_a_type = "type" in list(error.path)[-1:]
        problem = f"{error.instance!r:.40} is no type. {suggest(str(error.instance), types)}"
        where = ".".join(map(str, error.path))
        raise InputError(
            f"at {where}, {problem if is_a_type else error.message[:200] + '.'}"
        ) from error
    except Unresolvable as error:
        raise InputError(
            f"the $ref {error.ref!r} is not in the schema. Put it in $defs."
        ) from error
    return {"type": "object", **schema} if "properties" in schema else schema


def _references(part: object) -> Iterator[str]:
    if isinstance(part, dict) and isinstance(part.get("$ref"), str):
        yield part["$ref"]
    for inner in (
        part.values() if isinstance(part, dict) else part if isinstance(part, list) else ()
    ):
        yield from _references(inner)
