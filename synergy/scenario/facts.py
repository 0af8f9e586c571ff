"""The user's facts and rules, read from files or from a scenario's own lines."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from synergy.errors import InputError, LogicError
from synergy.files import check_size, read_text
from synergy.journal.events import Program
from synergy.logic.notation import parse, written
from synergy.records import Source
from synergy.scenario.problem import locator
from synergy.text.markdown import Block, blocks
from synergy.text.sentences import sentences

_LOGIC = re.compile(r"\s*(?:[-*] )?((?:not )?\w+\((?!s\)).*?)\.?\s*$")
_FILE = re.compile(r"[^\n]*\.(lp|md|markdown|txt)", re.I)


class FactSplitter(Protocol):
    """Cuts a user's text into facts that stand alone: a rule keeps its list and its exception."""

    def passages(self, text: str) -> list[str]: ...

    def passages_in_blocks(self, markdown: str) -> list[tuple[str, Block]]:
        """Each with the paragraph or item in which it starts."""


@dataclass
class Facts:
    splitter: FactSplitter
    sources: list[Source] = field(default_factory=list)
    programs: list[Program] = field(default_factory=list)

    def add_file(self, file: Path) -> None:
        text = read_text(file)
        if not text.strip():
            raise InputError(f"{file} is empty.")
        if file.suffix.lower() == ".lp":
            taken = {program.name: program.text for program in self.programs}
            name = file.name if taken.get(file.name, text) == text else str(file)
            self.programs += [] if name in taken else [Program(name=name, text=text)]
        elif found := _sources(text, file, self.splitter):
            self.sources += found
        else:
            raise InputError(f"{file} holds no facts. Write them as plain sentences.")

    def add_entries(self, entries: Iterable[str], place: str) -> None:
        for entry in entries:
            check_size(entry, "A fact")
            if names_a_file(entry):
                self.add_file(Path(entry))
            elif logic := _in_logic(entry, place):
                self.sources.append(logic)
            else:
                self.sources += [Source.of("fact", place, s) for s in self.splitter.passages(entry)]


class _Uncut:
    def passages(self, text: str) -> list[str]:
        return [text]

    def passages_in_blocks(self, markdown: str) -> list[tuple[str, Block]]:
        return [(block.text, block) for block in blocks(markdown) if sentences(block.text)]


def programs_in(entries: Iterable[str]) -> list[Program]:
    """The .lp files among them. Raises InputError for any entry that a run could not read."""
    stated = Facts(_Uncut())
    stated.add_entries(entries, "an entry")
    return stated.programs


def names_a_file(entry: str) -> bool:
    return _FILE.fullmatch(entry) is not None


def _sources(text: str, file: Path, splitter: FactSplitter) -> list[Source]:
    """Each sentence of a file, with its line."""
    lines, found = text.splitlines(), []
    for number, line in enumerate(lines, 1):
        if logic := _in_logic(line, f"{file.name}:{number}"):
            found.append(logic)
            lines[number - 1] = ""
    return found + [
        Source.of("fact", locator(sentences(passage)[0], block, file), passage)
        for passage, block in splitter.passages_in_blocks("\n".join(lines))
    ]


def _in_logic(line: str, place: str) -> Source | None:
    """A line that starts like logic must be logic."""
    if not (match := _LOGIC.match(line)):
        return None
    try:
        logic = written(parse(match[1]))
    except LogicError as error:
        hint = " ASP goes in a file whose name ends in .lp." * (":-" in line)
        raise InputError(f"{place}: {error}{hint}") from error
    return Source.of("fact", place, f"{match[1]}.").model_copy(update={"logic": logic})
