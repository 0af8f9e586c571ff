"""The id of a row's run is a digest of all that its result rests on.

So the journal is a batch's only state: a row finds its run again, and a changed one finds none.
"""

import hashlib
import inspect
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from synergy.errors import InputError
from synergy.journal.events import Started
from synergy.records import content_id
from synergy.records.scenario import Scenario
from synergy.retrieval.library import read_library
from synergy.retrieval.shelves import Shelf
from synergy.scenario.code import CodeFinder, Objects
from synergy.settings import Settings
from synergy.workers.sending import paths_of

VERSION = 1
"""Raise it when a digest is made in another way. Batches then start afresh."""


def setup_digest(scenario: Scenario, started: Started, objects: Objects, settings: Settings) -> str:
    """Of what all rows share: the scenario, its code, the model, the facts and the documents."""
    given = started.model_dump(mode="json", exclude={"scenario", "limits"}, exclude_defaults=True)
    fields = scenario.model_dump(mode="json", exclude_defaults=True)
    for name in ("turns", "tokens", "seconds", "cost"):  # To raise a limit is to go on.
        fields.get("limits", {}).pop(name, None)
    fields["limits"] = fields.get("limits", {})
    shelves = [Shelf(root) for root in document_roots(started, settings)]
    files = [file for shelf in shelves for file in shelf.listing(settings)[0]]
    contents = [(file, _digest(file)) for file in files]
    return content_id(VERSION, fields, given, contents, list(_code(scenario, objects)))


def document_roots(started: Started, settings: Settings) -> list[str]:
    return sorted({*paths_of(started), *read_library(settings.home).owners})


def batch_id(given: str | None, name: str, *about: object) -> str:
    """In lower case, as ids name folders and some file systems ignore case."""
    if given is None:
        stem = "-".join(re.findall(r"[a-z0-9]+", name.lower()))[:40] or "batch"
        return f"{stem}-{content_id(*about)[:8]}"
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,49}", given):
        raise InputError("A batch's id has up to 50 letters, digits, dots, dashes and underscores.")
    return given.lower()


def row_digests(setup: str, inputs: Iterable[dict[str, object]]) -> Iterator[str]:
    """Equal rows get a run each."""
    seen: Counter[str] = Counter()
    for values in inputs:
        key = content_id(sorted((name, str(value)) for name, value in values.items()))
        seen[key] += 1
        yield content_id(setup, key, seen[key])


def _digest(file: Path) -> str:
    with suppress(OSError), file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()
    return ""


def _code(scenario: Scenario, objects: Objects) -> Iterator[str]:
    """The text of what was given as an object, and the digests of the files that are named."""
    finder, files = CodeFinder(Path(scenario.folder), objects), set[Path]()
    for reference, group in _references(scenario):
        with suppress(InputError, OSError, TypeError):  # A built-in policy, or code with no text.
            if reference not in objects and (finder.folder / reference).is_file():
                files.add(finder.folder / reference)
            elif reference in objects:
                yield inspect.getsource(_written(objects[reference]))
            elif group:
                files |= _files_of(_written(finder.find(reference, group)), finder.folder)
                files.add(finder.folder / reference.rpartition(":")[0])
    yield from map(_digest, sorted(files))
    for team in scenario.teams.values():
        yield from _code(team, objects)


def _references(scenario: Scenario) -> Iterator[tuple[str, str]]:
    for role in scenario.roles.values():
        yield from [(role.member, "members")] if role.member else []
        for tool in role.tools:
            yield from [(tool.function, "tools")] if tool.function else []
            yield from ((word, "") for part in tool.mcp for word in part.split())
    for phase in scenario.phases:
        yield from [(phase.output.model, "outputs")] if phase.output and phase.output.model else []
    for group in ("routing", "grader", "web_search"):
        yield from [(named, group)] if (named := getattr(scenario, group)) else []


def _written(code: object) -> type:
    """An instance has no text of its own."""
    return code if inspect.isroutine(code) or inspect.isclass(code) else type(code)  # type: ignore[return-value]


def _files_of(code: object, folder: Path) -> set[Path]:
    """Its module's file, and those beside the scenario that this imports."""
    files, waiting = set[Path](), [code]
    while waiting:
        module = inspect.getmodule(waiting.pop())
        name = getattr(module, "__file__", None)
        if name and (file := Path(name)) not in files and (not files or file.parent == folder):
            files.add(file)
            waiting += [v for v in vars(module).values() if callable(v) or inspect.ismodule(v)]
    return files
