"""Markdown, plain text and logs."""

import re
from itertools import groupby
from pathlib import Path

import yaml

from synergy.files import read_verbatim
from synergy.reading.content import Document, Section
from synergy.reading.limits import MOST_BYTES
from synergy.reading.outline import clean
from synergy.text.markdown import Block, blocks, unwrap

# It opens with a key such as "title:". Prose between two rules is not front matter.
_FRONT_MATTER = re.compile(
    r"\s*+---[ \t]*\n(?=(?:#.*\n|\n)*+(?:[a-z_][\w-]*|Title|Author|Date):\s)"
    r"(?P<yaml>(?:.*\n){1,300}?)(?:---|\.\.\.)[ \t]*\n"
)
_TITLE = re.compile(r"^title:(.*(?:\n[ \t].*)*)", re.MULTILINE | re.IGNORECASE)
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def read(path: Path) -> Document:
    text = read_verbatim(path, MOST_BYTES)
    if path.suffix.lower() == ".log":  # Each line stands by itself.
        logged = tuple(filter(None, map(clean, _uncoloured(text).splitlines())))
        return Document((Section(logged),) if logged else ())
    return document_of(text, plain=path.suffix.lower() == ".txt")


def blocks_of(text: str, *, plain: bool = False) -> list[Block]:
    text = _uncoloured(text)
    if front := _FRONT_MATTER.match(text):
        text = text[front.end() :]
        text = text if text.lstrip().startswith("# ") else _title_heading(front["yaml"]) + text
    return blocks(text, plain=plain, bare_headings=True)


def without_front_matter(text: str) -> str:
    """Every other line keeps its number."""
    front = _FRONT_MATTER.match(text)
    return "\n" * front[0].count("\n") + text[front.end() :] if front else text


def document_of(text: str, *, plain: bool = False) -> Document:
    sections = []
    for headings, group in groupby(blocks_of(text, plain=plain), key=lambda block: block.headings):
        lines = (clean(line) for block in group for line in unwrap(block.text).splitlines())
        if paragraphs := tuple(filter(None, lines)):
            sections.append(Section(paragraphs, tuple(filter(None, map(clean, headings)))))
    return Document(tuple(sections))


def _uncoloured(text: str) -> str:
    return "\n".join(_COLOUR.sub("", text).splitlines()) + "\n"


def _title_heading(front_matter: str) -> str:
    """The title as a Markdown h1, which gives way to the file's own h1 if it has one."""
    if not (found := _TITLE.search(front_matter)):
        return ""
    try:
        title = yaml.load(found[1], yaml.BaseLoader)
    except yaml.YAMLError:
        title = None
    # An unquoted "Pricing: a guide" is not valid as a YAML string, but its meaning is plain.
    words = clean(title if isinstance(title, str) else found[1])
    return "# " + re.sub(r"[\\`*_\[<&#]", r"\\\g<0>", words) + "\n\n"
