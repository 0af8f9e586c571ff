"""The folders that a client is given. Every path from it is checked here."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from synergy.api.ownership import new_id
from synergy.errors import InputError, NotFoundError
from synergy.files import bundled, check_size
from synergy.records import content_id
from synergy.records.scenario import Scenario
from synergy.retrieval.library import read_library
from synergy.retrieval.private import held_back
from synergy.scenario.facts import names_a_file
from synergy.settings import Settings

_SHIPPED = ("scenarios", "rag_corpora", "kb")


class Folders:
    def __init__(self, given: Iterable[str | Path], settings: Settings) -> None:
        self.roots = tuple(dict.fromkeys(map(_folder, given)))
        self._settings = settings
        self._mark = f"mcp-{content_id(sorted(self.roots))[:8]}"

    @property
    def listed(self) -> str:
        return ", ".join(map(str, self.roots))

    def settings(self) -> Settings:
        """With no ingested library, and with each file of a folder checked as it is listed."""
        may_read = partial(self._may_read, self._closed())
        return replace(self._settings, _library=self._settings.home / "mcp", _may_read=may_read)

    def path(self, given: str) -> Path:
        """A relative one starts at a folder, or with its name, as a citation does."""
        if not given.strip() or "\0" in given:
            raise InputError("A path is empty.")
        starts = [*self.roots, *(root.parent for root in self.roots)]
        found = (Path(os.path.realpath(start / os.path.expanduser(given))) for start in starts)
        closed = self._closed()
        if not (inside := [path for path in found if self._holds(closed, path)]):
            raise InputError(f"{given} is outside what this server may read: {self.listed}.")
        if not (existing := next(filter(os.path.exists, inside), None)):
            raise InputError(f"There is no file or folder {given} in {self.listed}.")
        if not (existing.is_file() or existing.is_dir()):
            raise InputError(f"{given} is neither a file nor a folder.")
        return existing

    def paths(self, given: Sequence[str]) -> tuple[Path, ...]:
        return tuple(map(self.path, given))

    def problem(self, given: str) -> str | Path:
        """Text ends in a line break, so that nothing later takes it for the name of a file."""
        check_size(line := given.strip(), "The problem")
        if "\n" not in line and (names_a_file(line) or len(line.split()) == 1):
            return self.path(line)
        return f"{line}\n"

    def new_run(self) -> str:
        return f"{new_id()}-{self._mark}"

    def run(self, id: str) -> str:
        """Only a run that was started over the same folders, as another may quote any file."""
        if not id.endswith(f"-{self._mark}"):
            raise NotFoundError(f"There is no run {id[:80]} among those that this server started.")
        return id

    def confined(self, scenario: Scenario) -> Scenario:
        """Raises InputError if it names a file outside. It remembers only the runs made here."""
        closed = self._closed()
        for path in _named_by(scenario):
            if not self._may_read(closed, Path(path)):
                raise InputError(
                    f"The scenario {scenario.name} names {path}, which is outside {self.listed}. "
                    "Give its folder too."
                )
        memory = scenario.memory and f"{scenario.memory}-{self._mark}"
        return scenario.model_copy(update={"memory": memory})

    def _closed(self) -> list[Path]:
        """The workspace, and what was forgotten or is one role's alone."""
        library = read_library(self._settings.home)
        private = [path for path, owner in library.owners.items() if owner]
        paths = [str(self._settings.home), *private, *library.forgotten]
        for root in self.roots:
            paths += map(str, held_back(library.shelf_for_docs(str(root)), self._settings))
        return [Path(os.path.realpath(path)) for path in paths]

    def _may_read(self, closed: Sequence[Path], file: Path) -> bool:
        real = Path(os.path.realpath(file))
        is_shipped = any(real.is_relative_to(bundled(name).resolve()) for name in _SHIPPED)
        return is_shipped or self._holds(closed, real)

    def _holds(self, closed: Sequence[Path], real: Path) -> bool:
        """Hidden files, such as .env, are left out. So is a closed path, unless it was given."""
        return any(
            real.is_relative_to(root)
            and not any(part.startswith(".") for part in real.relative_to(root).parts)
            and not any(real.is_relative_to(c) and not root.is_relative_to(c) for c in closed)
            for root in self.roots
        )


def _folder(given: str | Path) -> Path:
    folder = Path(os.path.realpath(os.path.expanduser(given)))
    if not (str(given).strip() and folder.is_dir()):
        raise InputError(f"There is no folder {given}.")
    return folder


def _named_by(scenario: Scenario) -> Iterator[str]:
    yield from scenario.documents
    yield from filter(names_a_file, (*scenario.facts, *scenario.rules))
    if scenario.problem and os.path.isfile(scenario.problem):
        yield scenario.problem
    for role in scenario.roles.values():
        yield from (*role.notes, *role.documents)
    for team in scenario.teams.values():
        yield from _named_by(team)
