"""Markdown, or plain text, as blocks of plain words."""

import json
import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token

from synergy.text.sentences import is_finished

# Anything else in angle brackets, such as <name>, is more likely a placeholder than markup.
_TAG = re.compile(r"<(!--|/?(a|b|i|u|p|br|em|img|div|kbd|span|code|mark|small|strong)\b)", re.I)
_PARSER = MarkdownIt("commonmark").enable("table")
_PLAIN_PARSER = MarkdownIt("zero").enable(["heading", "lheading", "list", "table", "hr"])
# 2*10 and 3*20 are not 210 and 320, and "# of seats" is no heading. These hide from the parser.
_NOT_MARKUP = re.compile(r"(?<=\d)\*(?=\d)|^#(?= of )", re.M)
_CODE = re.compile(r'```.*?(?:```|\Z)|`[^`\n]+`|(?P<json>\{(?=\s*")|\[(?=\s*[\[{"\d-]))', re.S)
_HIDDEN, _SHOWN = str.maketrans("*#", "\ufdd0\ufdd1"), str.maketrans("\ufdd0\ufdd1", "*#")

Form = Literal["prose", "heading", "row", "code"]
_FORMS: dict[str, Form] = {
    "heading_open": "heading",
    "tr_close": "row",
    "fence": "code",
    "code_block": "code",
}


@dataclass(frozen=True)
class Block:
    """A paragraph, list item, table row or code block, and the headings above it."""

    text: str
    headings: tuple[str, ...]
    line: int
    listed: bool
    form: Form = "prose"

    def line_of(self, sentence: str) -> int:
        found = re.search(r"\s+".join(map(re.escape, sentence.split())), self.text)
        return self.line + (self.text.count("\n", 0, found.start()) if found else 0)


def code_spans(text: str) -> list[tuple[int, int]]:
    """Where code stands: in a fence, between backticks, or as JSON."""
    found, end = [], 0
    while opening := _CODE.search(text, end):
        start, end = opening.span()
        if opening["json"]:
            try:
                end = json.JSONDecoder().raw_decode(text, start)[1]
            except (ValueError, RecursionError):
                continue
        found.append((start, end))
    return found


def blocks(text: str, *, plain: bool = False, bare_headings: bool = False) -> list[Block]:
    """`plain` text has headings, lists and tables, but no other markup.

    With `bare_headings`, one with nothing under it is a block, as it is often a statement.
    """
    found: list[Block] = []
    headings: dict[int, str] = {}
    header: list[str] = []
    row: list[str] = []
    depth = line = 0
    text = _NOT_MARKUP.sub(lambda found: found[0].translate(_HIDDEN), text)
    tokens = (_PLAIN_PARSER if plain else _PARSER).parse(text)
    for index, token in enumerate(tokens):
        line = token.map[0] + 1 if token.map else line
        opener, words = tokens[index - 1], ""
        if token.type.startswith("list_item"):
            depth += token.nesting
        elif token.type == "table_open":
            header = []
        elif token.type == "tr_close":
            words = "; ".join(f"{h}: {c}" for h, c in zip(header, row, strict=False) if c)
            row = []
        elif token.type in ("fence", "code_block"):
            words = token.content
        elif token.type == "html_block":
            words = _without_tags(token.content)
        elif token.type != "inline":
            continue
        elif opener.type == "heading_open":
            level = int(opener.tag[1])
            headings = {n: h for n, h in headings.items() if n < level}
            following = [(t.type, t.tag) for t in tokens[index + 2 : index + 3]]
            if bare_headings and all(t == "heading_open" and h <= opener.tag for t, h in following):
                words = _plain(token)
            else:
                headings[level] = _plain(token)
        elif opener.type in ("th_open", "td_open"):
            (header if opener.type == "th_open" else row).append(_plain(token))
        else:
            words = _plain(token)
        if words.strip():
            above = tuple(heading.translate(_SHOWN) for heading in headings.values())
            form = _FORMS.get(opener.type if token.type == "inline" else token.type, "prose")
            found.append(Block(words.strip().translate(_SHOWN), above, line, depth > 0, form))
    return found


def _plain(token: Token) -> str:
    """Line breaks stay, because only the caller knows whether they wrap or end a sentence."""
    return "".join(
        "\n"
        if child.type in ("softbreak", "hardbreak")
        else " " * (child.content[:3].lower() == "<br")
        if child.type == "html_inline" and _TAG.match(child.content)
        else child.content
        for child in token.children or ()
        if child.type != "image"
    )


def _without_tags(html: str) -> str:
    from bs4 import BeautifulSoup

    return BeautifulSoup(html, "html.parser").get_text(" ")


def unwrap(text: str) -> str:
    """Join the lines of a wrapped paragraph. Short or unpunctuated lines stay apart."""
    lines = [" ".join(line.split()) for line in text.splitlines() if line.strip()]
    joined = lines[:1]
    ends = bool(lines) and (is_finished(lines[-1]) or lines[-1].rstrip('"”)').endswith(":"))
    for before, line in pairwise(lines):
        wrapped = line[0].islower() or len(before) > 60
        if wrapped and ends and not line.startswith("•"):
            joined[-1] += f" {line}"
        else:
            joined.append(line)
    return "\n".join(joined)
