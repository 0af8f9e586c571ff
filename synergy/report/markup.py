"""Markdown in which text stays text, its marks of citation, and the page made from it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown_it import MarkdownIt

from synergy.journal.history import History
from synergy.logic.names import noun_key
from synergy.records import Claim, Source
from synergy.text.sentences import quote_key

_FILES = FileSystemLoader(Path(__file__).parent)
_LATER = {"disputed": " (disputed)", "retracted": " (retracted)"}
_MARKUP = re.compile(
    r"[\\`*\[\]<>|~#]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|\$(?=.*\$)|^[-+=]|:(?=//)"
)
_BEYOND_LAYOUT = re.compile(r"[\\`~<\[\]]|:(?=//)")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class SafeMarkdown(str):
    """Markdown that code has made, with all its text escaped."""


def _code(text: str) -> SafeMarkdown:
    line = _CONTROL.sub(" ", text)
    fence = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    return SafeMarkdown(f"{fence} {line} {fence}" if fence[1:] else f"`{line}`")


def escape(value: object) -> str:
    """One line in which nothing is Markdown. Every value in a template passes through here."""
    if isinstance(value, SafeMarkdown):
        return value
    text = " ".join(_CONTROL.sub(" ", str(value)).split())
    return re.sub(r"^(\d+)([.)])(?=\s|$)", r"\1\\\2", _MARKUP.sub(r"\\\g<0>", text))


def with_layout(text: str) -> SafeMarkdown:
    """Its headings, lists, tables and emphasis stay. It can hold no HTML, link, image or fence."""
    lines = (_CONTROL.sub(" ", line) for line in text.expandtabs(4).splitlines())
    return SafeMarkdown(_BEYOND_LAYOUT.sub(r"\\\g<0>", "\n".join(lines)).replace("⟨", "‹"))


class Citations:
    """Sources numbered in the order in which the report first cites them, and what it has said."""

    def __init__(self, sources: Mapping[str, Source], history: History | None = None) -> None:
        self._sources, self._claims = sources, history.claims if history else {}
        turns = history.turns() if history else []
        self._first = {a: b for _, turn in turns for a, b in turn.repeats.items()}
        self._stated: set[str] = set()
        self.order: list[str] = []
        self.findings: set[str] = set()

    def marks(self, sources: Iterable[str]) -> str:
        """A finding goes by its own id."""
        cited = [self._sources[id] for id in dict.fromkeys(sources)]
        self.order += [s.id for s in cited if s.id not in self.order and not s.finding]
        self.findings.update(source.finding for source in cited)
        numbers = sorted(self.order.index(s.id) + 1 for s in cited if not s.finding)
        marks = [*(s.finding for s in cited if s.finding), *map(str, numbers)]
        return f" ⟨{', '.join(marks)}⟩" if marks else ""

    def plain(self, claims: Sequence[Claim]) -> str:
        """For the memo: no †, and one mark for sentences in a row that cite the same."""
        parts = []
        for sources, group in groupby(claims, self._leads_to):
            said = (
                c.marked_in_a_memo + _LATER.get(self._claims.get(c.id, c).status, "") for c in group
            )
            parts.append(" ".join(said) + self.marks(sources))
        return " ".join(parts)

    def _leads_to(self, claim: Claim) -> tuple[str, ...]:
        """Not what a sentence only resembles."""
        return claim.sources if claim.cites or claim.status != "assumed" else ()

    def prose(self, claims: Sequence[Claim]) -> str:
        for claim in claims:
            self._stated.update(self._points(claim))
        return " ".join(
            f"{claim.marked}{'†' * (claim.status == 'assumed' and claim.kind != 'proposal')}"
            f"{_LATER.get(self._claims[claim.id].status, '')}{self.marks(claim.sources)}"
            for claim in claims
        )

    def once(self, claims: Sequence[Claim]) -> str:
        """Without what the report has already stated. Its sources are still cited."""
        parts = []
        for is_new, group in groupby(claims, lambda c: self._stated.isdisjoint(self._points(c))):
            run = list(group)
            cited = (source for claim in run for source in claim.sources)
            parts.append(self.prose(run) if is_new else f"(As above.){self.marks(cited)}")
        return " ".join(parts)

    def _points(self, claim: Claim) -> tuple[str, str]:
        """A guess does not stand in for the same words with a source."""
        return self._first.get(claim.id, claim.id), f"{claim.status} {quote_key(claim.text)}"


MARKDOWN = Environment(
    loader=_FILES, undefined=StrictUndefined, finalize=escape, trim_blocks=True, lstrip_blocks=True
)
MARKDOWN.filters |= {
    "key": noun_key,
    "code": _code,
    "ready": lambda text: SafeMarkdown(text.strip()),
}
HTML = Environment(loader=_FILES, undefined=StrictUndefined, autoescape=True)


def parser() -> MarkdownIt:
    return MarkdownIt("commonmark", {"html": False}).enable("table").disable(["link", "autolink"])


def page(title: str, text: str, charts: Mapping[str, str]) -> str:
    """One file, with the charts in it, and each mark a link to its source."""

    def chart(self: object, tokens: Any, place: int, *rest: object) -> str:
        return charts[tokens[place].attrs["src"]]

    def links(found: re.Match[str]) -> str:
        marks = (f'<a href="#source-{mark}">{mark}</a>' for mark in found[1].split(", "))
        return f"<sup>⟨{', '.join(marks)}⟩</sup>"

    def text_with_links(self: Any, tokens: Any, place: int, *rest: object) -> str:
        said = str(self.text(tokens, place, *rest))
        if found := re.fullmatch(r"⟨(F?\d+)⟩", said):
            return f'<span id="source-{found[1]}">{said}</span>'
        return re.sub(r" ⟨(F?\d+(?:, F?\d+)*)⟩", links, said)

    markdown = parser()
    markdown.add_render_rule("image", chart)
    markdown.add_render_rule("text", text_with_links)
    return HTML.get_template("report.html.jinja").render(title=title, body=markdown.render(text))
