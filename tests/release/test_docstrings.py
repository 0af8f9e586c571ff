"""Each public function, class and method says what it does and what its arguments are."""

import inspect
import re
from dataclasses import dataclass

import pytest
from pydantic import BaseModel
from release.surface import EXPORTS, is_made_by_programs, read


def public():
    """The exported names, and the methods of theirs that the docs show."""
    found = {name: thing for name, thing in EXPORTS.items() if name != "synergy.Event"}
    for kind, _, name in (entry.partition(" ") for entry in read()):
        owner, _, method = name.rpartition(".")
        if kind == "call" and owner in EXPORTS:
            found[name] = getattr(EXPORTS[owner], method)
    return found


def arguments(thing):
    if inspect.isclass(thing) and issubclass(thing, BaseModel):
        return list(thing.model_fields)
    if inspect.isclass(thing) and (issubclass(thing, Exception) or not is_made_by_programs(thing)):
        return []
    names = inspect.signature(thing).parameters
    return [name for name in names if name not in ("self", "link") and not name.startswith("_")]


def faults(thing):
    # A class inherits no docstring here, and a dataclass's own making is none.
    doc = inspect.cleandoc(thing.__doc__ or "")
    if not doc or doc.startswith(("Args:", f"{thing.__name__}(")):
        return ["no summary"]
    section = re.search(r"^Args:\n((?: +.*\n?)*)", doc, re.M)
    listed = re.findall(r"^    \**(\w+): \S", section[1] if section else "", re.M)
    wanted = arguments(thing)
    return [
        *(f"{name} is not under Args" for name in wanted if name not in listed),
        *(f"{name} is not an argument" for name in listed if name not in wanted),
    ]


def test_each_public_name_has_a_docstring_with_its_arguments():
    assert {name: found for name, thing in public().items() if (found := faults(thing))} == {}


def renamed(new, *, more):
    """Does it.

    Args:
        old: What it was.
        more: How much.
    """


@dataclass
class Bare:
    size: int


class Model(BaseModel):
    """Holds it."""

    size: int


@pytest.mark.parametrize(
    ("thing", "found"),
    [
        (renamed, ["new is not under Args", "old is not an argument"]),
        (Bare, ["no summary"]),
        (Model, ["size is not under Args"]),
    ],
)
def test_a_missing_or_outdated_docstring_is_noticed(thing, found):
    assert faults(thing) == found
