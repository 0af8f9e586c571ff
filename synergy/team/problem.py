"""The user's problem, split into what it states and what it asks."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from synergy.errors import InputError
from synergy.files import read_text
from synergy.language.markdown import Block, blocks, unwrap
from synergy.language.words import sentences
from synergy.records import Source, SourceKind
from synergy.retrieval.documents import SUFFIXES

_ASKS = re.compile(r"(?:(?:open|our|key) )?(?:questions?|wanted)\b[^.:]{0,30}(?::|$)", re.I)
_BEFORE_ASKING = re.compile(r"(?<=[.!?]) (?=(?:Questions?|Wanted):)")
_FILE_NAME = re.compile(
    r"[^\s?]*[/\\][^\s?]*|[^\s?]+\.[A-Za-z]\w{1,4}|[^\n?]{1,80}\.(md|txt|pdf|docx)", re.I
)


@dataclass(frozen=True)
class Problem:
    title: str
    lines: tuple[str, ...]
    """The statements as they are shown to the team."""
    questions: tuple[str, ...]
    facts: tuple[Source, ...]


def problem_file(problem: str | Path, folder: Path = Path()) -> Path | None:
    """The file that is meant, or None for text. A mistyped file name is not taken for a problem."""
    path = folder / os.path.expanduser(problem)
    if str(problem).strip() and os.path.isdir(path):
        raise InputError(f"{problem} is a folder. Give the problem as text or as one file.")
    if os.path.isfile(path):
        if path.suffix and path.suffix.lower() not in SUFFIXES:
            raise InputError(f"{problem} is not Markdown or text. Save it as .md or .txt.")
        return path
    if isinstance(problem, Path) or _FILE_NAME.fullmatch(problem):
        raise InputError(f"There is no problem file {problem}.")
    return None


def read_problem(problem: str | Path) -> Problem:
    file = problem_file(problem)
    text = read_text(file) if file else str(problem).encode(errors="replace").decode()
    lines, questions, facts = [], [], []
    asking = False
    parts = blocks(text)
    for block in parts:
        asking = (asking and block.listed) or bool(
            block.headings and _ASKS.fullmatch(block.headings[-1])
        )
        for line in _BEFORE_ASKING.sub("\n", unwrap(block.text)).splitlines():
            if lead := _ASKS.match(line):
                asking, line = True, line[lead.end() :]
                line = line if "?" in line else re.sub(r"[,;] (?:and )?", "\n", line.rstrip("."))
            if asking and block.listed:
                questions.append(line)
                continue
            said = sentences(line)
            stated = [s for s in said if not asking and not s.endswith("?")]
            questions += [s for s in said if s not in stated]
            facts += [_source("problem", s, block, file) for s in stated]
            lines += [f"- {s}" if block.listed else s for s in stated]
    if not facts and not questions:
        raise InputError("The problem is empty. Say what the product is and what you want to know.")
    title = next((block.headings[0] for block in parts if block.headings), "")
    if not title or _ASKS.fullmatch(title):
        title = " ".join((facts[0].text if facts else questions[0]).split()[:16]).rstrip(".")
    return Problem(title, tuple(lines), tuple(dict.fromkeys(questions)), tuple(facts))


def read_facts(file: Path) -> list[Source]:
    """Each sentence of a file, with its line. Headings are left out."""
    return [
        _source("fact", sentence, block, file)
        for block in blocks(read_text(file))
        for sentence in sentences(unwrap(block.text))
    ]


def _source(kind: SourceKind, sentence: str, block: Block, file: Path | None) -> Source:
    locator = f"{file.name}:{block.line_of(sentence)}" if file else "the problem"
    return Source.of(kind, locator, sentence)
