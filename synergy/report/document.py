"""The report. It is written once, as Markdown, and the HTML page is rendered from that."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown_it import MarkdownIt

from synergy.files import write_text
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.knowledge import hypotheses
from synergy.language.figures import ASSUMED
from synergy.records import Claim
from synergy.report.result import RunResult

_FILES = FileSystemLoader(Path(__file__).parent)
_MARKUP = re.compile(
    r"[\\`*\[\]<>|~#]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|\$(?=.*\$)|^[-+=]|:(?=//)"
)


def escape(value: object) -> str:
    """One line in which nothing is Markdown. Every value in the template passes through here."""
    text = " ".join(
        re.sub(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", " ", str(value)).split()
    )
    return re.sub(r"^(\d+)([.)])(?=\s|$)", r"\1\\\2", _MARKUP.sub(r"\\\g<0>", text))


class _Citations:
    """Sources numbered in the order in which the report first cites them."""

    def __init__(self) -> None:
        self.order: list[str] = []

    def marks(self, sources: Iterable[str]) -> str:
        cited = list(sources)
        self.order += [source for source in dict.fromkeys(cited) if source not in self.order]
        numbers = sorted({self.order.index(source) + 1 for source in cited})
        return f" ⟨{', '.join(map(str, numbers))}⟩" if numbers else ""

    def prose(self, claims: Sequence[Claim]) -> str:
        return " ".join(
            f"{claim.text}{'†' * (claim.status == 'assumed')}{self.marks(claim.sources)}"
            for claim in claims
        )


def markdown(history: History, result: RunResult) -> str:
    templates = Environment(
        loader=_FILES,
        undefined=StrictUndefined,
        finalize=escape,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    claims = list(history.claims.values())
    return templates.get_template("report.md.jinja").render(
        result=result,
        history=history,
        ev=ev,
        cite=_Citations(),
        hypotheses=hypotheses,
        several_cycles=history.started.stages[-1].cycle > 1,
        unsourced=[
            c for c in claims if c.status == "assumed" and ASSUMED in c.text and not c.logic
        ],
        disputed=[claim for claim in claims if claim.status == "disputed"],
    )


def write_report(history: History, result: RunResult) -> None:
    text = markdown(history, result)
    body = (
        MarkdownIt("commonmark", {"html": False})
        .enable("table")
        .disable(["link", "image", "autolink"])
        .render(text)
    )
    body = re.sub(r" ⟨([\d, ]+)⟩", r"<sup>⟨\1⟩</sup>", body)
    page = Environment(loader=_FILES, undefined=StrictUndefined, autoescape=True).get_template(
        "report.html.jinja"
    )
    write_text(result.report, text)
    write_text(result.report_html, page.render(title=result.title, body=body))
