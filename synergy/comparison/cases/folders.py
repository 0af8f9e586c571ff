"""A case as a folder: brief.md, its files, and case.yaml with what is true."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError

from synergy.comparison.answers import option_named, plain
from synergy.errors import InputError
from synergy.reading import SUFFIXES
from synergy.records.scenario import Section, Text, Texts
from synergy.retrieval.shelves import check_paths, files_in
from synergy.scenario.fields import LocatedYaml, suggest
from synergy.scenario.problem import read_problem
from synergy.text.numbers import read_number

BRIEF, TRUTH = "brief.md", "case.yaml"
SHIP = "ship"
VERDICTS = (SHIP, "keep control", "keep testing", "fix the test")


class KeyFigure(Section):
    value: Annotated[Text, AfterValidator(lambda value: value.removeprefix("+"))]
    """A number as it is written, such as 3.4% or $1,200."""
    tolerance: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None
    """In the value's unit. None is half of its last digit."""
    what: str = ""


def _as_figures(value: object) -> object:
    listed = value if isinstance(value, list | tuple) else [value]
    return [{"value": one} if isinstance(one, str) else one for one in listed]


class Truth(Section):
    """What case.yaml says. Only the question, the options and a role's own facts are handed on."""

    version: Annotated[Literal[1], BeforeValidator(lambda v: 1 if v == "1" else v)] = 1
    kind: Text = "other"
    question: Text
    options: Texts
    answer: Texts
    """Every option that is accepted."""
    verdicts: dict[Text, Text] = Field(default_factory=dict)
    """On an experiment, the option that each verdict means. `ship ARM` names the arm."""
    figure: Annotated[tuple[KeyFigure, ...], BeforeValidator(_as_figures)] = ()
    """Ways to give the key figure. One is enough."""
    trap: Texts = ()
    """Ways to name the trap. One is enough."""
    false_statements: Texts = ()
    private: dict[Text, Texts] = Field(default_factory=dict)


@dataclass(frozen=True)
class Case:
    folder: Path
    brief: Path
    files: tuple[str, ...]
    truth: Truth

    def digest(self) -> str:
        paths = [self.brief, *(file for path in self.files for file in files_in(path))]
        parts = [self.truth.model_dump_json().encode(), *(path.read_bytes() for path in paths)]
        return hashlib.sha256(b"\n".join(parts)).hexdigest()


def read_cases(folder: Path) -> list[Case]:
    """The folder's own case, or else one for each folder in it."""
    if _named(folder, TRUTH) or _named(folder, BRIEF):
        return [read_case(folder)]
    if not (found := [read_case(path) for path in _entries(folder) if path.is_dir()]):
        raise InputError(f"{folder} holds no case. A case is a folder with {BRIEF} and {TRUTH}.")
    return found


def read_case(folder: Path) -> Case:
    brief, truth = _named(folder, BRIEF), _named(folder, TRUTH)
    if not (brief and truth):
        lacking = TRUTH if brief else BRIEF
        raise InputError(f"{folder} has no {lacking}. A case is a folder with {BRIEF} and {TRUTH}.")
    # A copy of case.yaml under another ending holds the answer too.
    files = [p for p in _entries(folder) if not p.name.lower().startswith((BRIEF, "case."))]
    files = [path for path in files if path.is_dir() or path.suffix.lower() in SUFFIXES]
    for inner in (p for file in files if file.is_dir() for p in file.rglob("*")):
        if inner.name.lower() == TRUTH:
            raise InputError(f"{inner} is inside another case, whose systems would read it.")
    try:
        read_problem(brief)
        paths = check_paths(files)
    except InputError as error:
        raise InputError(f"{folder}: {error}") from error
    return Case(folder, brief, paths, _truth(LocatedYaml(truth, "'question:' and 'options:'")))


def _entries(folder: Path) -> list[Path]:
    try:
        return sorted(p for p in folder.iterdir() if not p.name.startswith((".", "__")))
    except OSError as error:
        raise InputError(f"Cannot read {folder}: {error.strerror}.") from error


def _named(folder: Path, name: str) -> Path | None:
    names = (name, name.replace(".yaml", ".yml"))
    return next((path for path in _entries(folder) if path.name.lower() in names), None)


def _truth(file: LocatedYaml) -> Truth:
    truth = _validated(file)
    for place, node in file.nodes.items():  # YAML would read [$1,200] as $1 and 200.
        end = node.end_mark.index
        if place[:1] == ("figure",) and re.fullmatch(r"\d,\d", file.text[end - 1 : end + 2]):
            raise file.error(place, "put quotes around a number that holds a comma.")
    if len({plain(option) for option in truth.options}) < max(len(truth.options), 2):
        raise file.error(("options",), "give a list of two or more that differ.")
    if not truth.answer:
        raise file.error(("answer",), "give at least one of the options.")

    def option(said: str, *place: str) -> str:
        if not (found := option_named(said, truth.options)):
            raise file.error(place, f"{said!r} is no option. {suggest(said, truth.options)}")
        return found

    verdicts = {}
    for said, meant in truth.verdicts.items():
        verdict = " ".join(said.lower().split())
        if verdict not in VERDICTS and not verdict.startswith(f"{SHIP} "):
            known = suggest(said, [*VERDICTS, f"{SHIP} ARM"])
            raise file.error(("verdicts", said), f"no such verdict. {known}")
        verdicts[verdict] = option(meant, "verdicts", said)
    for figure in (figure for figure in truth.figure if not read_number(figure.value)):
        raise file.error(("figure",), f"{figure.value!r} is not one number, such as 3.4% or 1200.")
    answer = tuple(option(said, "answer") for said in truth.answer)
    return truth.model_copy(update={"answer": answer, "verdicts": verdicts})


def _validated(file: LocatedYaml) -> Truth:
    if file.data.get("version", "1") != "1":
        raise file.error(
            ("version",), "this Synergy reads version 1. A later one needs an upgrade."
        )
    try:
        return Truth.model_validate(file.data)
    except ValidationError as invalid:
        # A mistyped name also leaves a field missing, and is the cause.
        error = min(invalid.errors(), key=lambda error: error["type"] != "extra_forbidden")
        place, known = error["loc"], KeyFigure if error["loc"][1:] else Truth
        said = {
            "missing": "this field is needed.",
            "extra_forbidden": f"unknown field. {suggest(str(place[-1]), known.model_fields)}",
            "string_type": "expected text. Put quotes around text that holds a colon.",
            "dict_type": "expected names, each with a colon and its value.",
            "tuple_type": "expected text or a list.",
        }
        raise file.error(place, said.get(error["type"], f"{error['msg']}.")) from invalid
