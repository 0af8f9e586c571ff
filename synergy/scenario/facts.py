"""The user's facts and rules, read from files or from a scenario's own lines."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from synergy import reading
from synergy.errors import InputError, LogicError
from synergy.files import check_size, read_text
from synergy.journal.events import Program
from synergy.journal.policies import Policy
from synergy.logic.notation import parse, written
from synergy.reading.text import without_front_matter
from synergy.records import Source
from synergy.rulebook import files as rulebooks
from synergy.rulebook import syntax
from synergy.scenario.problem import locator
from synergy.text.markdown import Block, blocks
from synergy.text.sentences import sentences

_LOGIC = re.compile(r"\s*(?:[-*] )?((?:not |may |must ){0,3}\w+\((?!s\)).*?)\.?\s*$")
_FILE = re.compile(r"[^\n]*\.(lp|md|markdown|txt|pdf|docx|html?|rulebook\.yaml)", re.I)
DOCUMENTS = (".pdf", ".docx", ".html", ".htm")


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

    policies: list[Policy] = field(default_factory=list)
    """What is in words, whole, for a model that compiles it."""

    def add_file(self, file: Path) -> None:
        is_document = file.suffix.lower() in DOCUMENTS
        text = _as_markdown(file) if is_document else read_text(file)
        if not text.strip():
            raise InputError(f"{file} is empty.")
        if file.suffix.lower() == ".lp":
            taken = {program.name: program.text for program in self.programs}
            name = file.name if taken.get(file.name, text) == text else str(file)
            self.programs += [] if name in taken else [Program(name=name, text=text)]
        elif rulebooks.is_rulebook(file):
            said = _passages(text, str(file))
            self._add(Policy(name=file.name, text=text, is_rulebook=True), said)
        elif found := _sources(text := without_front_matter(text), file, self.splitter):
            if is_document:
                found = [Source.of("fact", file.name, source.text) for source in found]
            self._add(Policy(name=file.name, text=text, has_lines=not is_document), found)
        else:
            raise InputError(f"{file} holds no facts. Write them as plain sentences.")

    def add_entries(self, entries: Iterable[str], place: str, *, as_policy: bool = False) -> None:
        lines, found = list[str](), list[Source]()
        for entry in entries:
            check_size(entry, "A fact")
            if names_a_file(entry):
                self.add_file(Path(entry))
                continue
            if logic := _in_logic(entry, place):
                own = [logic]
            else:
                own = [Source.of("fact", place, said) for said in self.splitter.passages(entry)]
            self.sources += own
            lines, found = [*lines, entry], found + own
        if as_policy:
            self._note(Policy(name=place, text="\n\n".join(lines), has_lines=False), found)

    def _add(self, policy: Policy, sources: list[Source]) -> None:
        self.sources += sources
        self._note(policy, sources)

    def _note(self, policy: Policy, sources: list[Source]) -> None:
        """Lines of logic alone need no compiling."""
        has_words = any(not (s.logic or _LOGIC.match(s.text)) for s in sources)
        if (policy.is_rulebook or has_words) and all(policy.text != p.text for p in self.policies):
            self.policies.append(
                policy.model_copy(update={"sources": tuple(s.id for s in sources)})
            )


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


def _as_markdown(file: Path) -> str:
    lines: list[str] = []
    for section in reading.read(file).sections:
        lines += (f"{'#' * level} {text}" for level, text in enumerate(section.headings[:6], 1))
        lines += section.paragraphs
    return "\n\n".join(lines)


def _passages(rulebook: str, name: str) -> list[Source]:
    """What a rulebook quotes of its policy."""
    passages = rulebooks.loaded(rulebook, name).passages
    return [
        Source.of("fact", p.at.partition(" › ")[0] or Path(name).name, p.text) for p in passages
    ]


def _sources(text: str, file: Path, splitter: FactSplitter) -> list[Source]:
    """Each sentence of a file, with its line."""
    lines, found = text.splitlines(), []
    for number, line in enumerate(lines, 1):
        if logic := _in_logic(line, f"{file.name}:{number}"):
            found.append(logic)
            lines[number - 1] = ""
    return found + [
        Source.of("fact", locator(sentences(passage)[0].rpartition(": ")[2], block, file), passage)
        for passage, block in splitter.passages_in_blocks("\n".join(lines))
    ]


def _in_logic(line: str, place: str) -> Source | None:
    """A line that starts like logic must be logic."""
    if not (match := _LOGIC.match(line)):
        return None
    try:
        logic = written(parse(match[1]))
    except LogicError as error:
        if syntax.goes_beyond_claims(match[1]):
            return Source.of("fact", place, f"{match[1]}.")
        hint = " ASP goes in a file whose name ends in .lp." * (":-" in line)
        raise InputError(f"{place}: {error}{hint}") from error
    return Source.of("fact", place, f"{match[1]}.").model_copy(update={"logic": logic})
