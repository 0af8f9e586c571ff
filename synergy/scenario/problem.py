"""The user's problem, split into what it states and what it asks."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from synergy.errors import InputError
from synergy.files import as_typed, check_size, read_text
from synergy.records import Source
from synergy.text.markdown import Block, blocks, unwrap
from synergy.text.sentences import sentences

_ASKS = re.compile(r"(?:(?:open|our|key) )?(?:questions?|wanted)(?: to answer)?(?::|$)", re.I)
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
    check_size(str(problem), "The problem")
    path = folder / os.path.expanduser(problem)
    if str(problem).strip() and os.path.isdir(path):
        raise InputError(f"{problem} is a folder. Give the problem as text or as one file.")
    if os.path.isfile(path):
        if path.suffix and path.suffix.lower() not in (".md", ".markdown", ".txt"):
            raise InputError(f"{problem} is not Markdown or text. Save it as .md or .txt.")
        return path
    if isinstance(problem, Path) or _FILE_NAME.fullmatch(problem):
        raise InputError(f"There is no problem file {problem}.")
    return None


def read_problem(problem: str | Path, fill: Callable[[str], str] = str) -> Problem:
    """`fill` gets the text once it is read, so that an input can never name a file."""
    file = problem_file(problem)
    text = fill(read_text(file) if file else as_typed(str(problem)))
    parts = blocks(text)
    stated, questions = _split(parts)
    if not stated and not questions:
        raise InputError("The problem is empty. Say what the product is and what you want to know.")
    title = next((block.headings[0] for block in parts if block.headings), "")
    if not title or _ASKS.fullmatch(title):
        title = " ".join((stated[0][0] if stated else questions[0]).split()[:16]).rstrip(".")
    # Where facts stand under several headings, each needs its own to be understood.
    sectioned = len({block.headings for _, block in stated}) > 1
    lines: list[str] = []
    facts: list[Source] = []
    for sentence, block in stated:
        place = locator(sentence, block, file)
        if sectioned and block.headings[-1:] not in ((), (title,)) and (facts or block.listed):
            sentence = f"{block.headings[-1].rstrip(':?')}: {sentence}"
        lines.append(f"- {sentence}" if block.listed else sentence)
        facts.append(Source.of("problem", place, sentence))
    return Problem(title, tuple(lines), tuple(dict.fromkeys(questions)), tuple(facts))


def _split(parts: list[Block]) -> tuple[list[tuple[str, Block]], list[str]]:
    """The statements, each with its block, and the questions."""
    stated, questions = [], []
    labelled = False
    for block in parts:
        labelled &= block.listed
        listing = block.listed and (
            labelled or bool(block.headings and _ASKS.fullmatch(block.headings[-1]))
        )
        for line in _BEFORE_ASKING.sub("\n", unwrap(block.text)).splitlines():
            if lead := _ASKS.match(line):
                labelled, line = True, line[lead.end() :]
                questions += sentences(
                    line if "?" in line else re.sub(r"[,;] (?:and )?", "\n", line.rstrip("."))
                )
            elif listing:
                questions.append(line)
            else:
                questions += [s for s in sentences(line) if s.endswith("?")]
                stated += [(s, block) for s in sentences(line) if not s.endswith("?")]
    return stated, questions


def locator(sentence: str, block: Block, file: Path | None) -> str:
    return f"{file.name}:{block.line_of(sentence)}" if file else "the problem"
