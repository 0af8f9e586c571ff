"""The report. It is written once, as Markdown, and the HTML page is rendered from that."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown_it import MarkdownIt

from synergy.files import write_text
from synergy.journal import events as ev
from synergy.journal.history import REVISED, History
from synergy.knowledge import hypotheses
from synergy.knowledge.lines import wording
from synergy.language.figures import ASSUMED
from synergy.logic.names import key
from synergy.records import Claim
from synergy.report import deals, minds
from synergy.report.result import RunResult

_FILES = FileSystemLoader(Path(__file__).parent)
_LATER = {"disputed": " (disputed)", "retracted": " (retracted)"}
_MARKUP = re.compile(
    r"[\\`*\[\]<>|~#]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|\$(?=.*\$)|^[-+=]|:(?=//)"
)


def escape(value: object) -> str:
    """One line in which nothing is Markdown. Every value in the template passes through here."""
    text = " ".join(
        re.sub(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", " ", str(value)).split()
    )
    return re.sub(r"^(\d+)([.)])(?=\s|$)", r"\1\\\2", _MARKUP.sub(r"\\\g<0>", text))


class Citations:
    """Sources numbered in the order in which the report first cites them, and what it has said."""

    def __init__(self, history: History) -> None:
        self._claims = history.claims
        self._first = {a: b for _, turn in history.turns() for a, b in turn.repeats.items()}
        self._stated: set[str] = set()
        self.order: list[str] = []

    def marks(self, sources: Iterable[str]) -> str:
        cited = list(sources)
        self.order += [source for source in dict.fromkeys(cited) if source not in self.order]
        numbers = sorted({self.order.index(source) + 1 for source in cited})
        return f" ⟨{', '.join(map(str, numbers))}⟩" if numbers else ""

    def prose(self, claims: Sequence[Claim]) -> str:
        for claim in claims:
            self._stated.update(self._points(claim))
        return " ".join(
            f"{claim.text}{'†' * (claim.status == 'assumed')}"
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
        return self._first.get(claim.id, claim.id), f"{claim.status} {wording(claim.text)}"


_MARKDOWN = Environment(
    loader=_FILES, undefined=StrictUndefined, finalize=escape, trim_blocks=True, lstrip_blocks=True
)
_MARKDOWN.filters["key"] = key
_HTML = Environment(loader=_FILES, undefined=StrictUndefined, autoescape=True)


def markdown(history: History, result: RunResult) -> str:
    agents = [done for _, done in history.turns() if done.is_formal]
    kept = {c.id for done in agents for c in (done.stance, *done.held.values())}
    claims = [claim for claim in history.claims.values() if claim.id not in kept]
    return _MARKDOWN.get_template("report.md.jinja").render(
        result=result,
        history=history,
        ev=ev,
        cite=Citations(history),
        hypotheses=hypotheses,
        minds=minds,
        deals=deals,
        retracted=_retracted(history),
        agents=agents,
        headlines=[
            p["name"] for p in history.started.scenario.get("phases", ()) if p.get("headline")
        ],
        several_cycles=any(stage.cycle > 1 for stage in history.started.stages),
        unsourced=[
            c for c in claims if c.status == "assumed" and ASSUMED in c.text and not c.internal
        ],
        evidence={id for id, source in history.sources.items() if source.kind != "rule"},
        unformalised={
            history.claims[done.claim].text: done.reason
            for done in history.all(ev.Formalised)
            if done.reason
        },
    )


def _retracted(history: History) -> dict[str, str]:
    found: dict[str, str] = {}
    for id, event in history.withdrawn.items():
        if id == event.claim and event.reason == REVISED:
            continue  # Part of an agent's ordinary work.
        if id == event.claim:
            found.setdefault(history.claims[id].text, event.reason or f"by {event.by}")
        elif not history.claims[id].internal:
            found.setdefault(history.claims[id].text, "it rested on a retracted claim")
    return found


def write_report(history: History, result: RunResult) -> None:
    for file, text in report_files(history, result).items():
        write_text(file, text)


def report_files(history: History, result: RunResult) -> dict[Path, str]:
    text = markdown(history, result)
    body = (
        MarkdownIt("commonmark", {"html": False})
        .enable("table")
        .disable(["link", "image", "autolink"])
        .render(text)
    )
    body = re.sub(r" ⟨([\d, ]+)⟩", r"<sup>⟨\1⟩</sup>", body)
    page = _HTML.get_template("report.html.jinja")
    return {result.report: text, result.report_html: page.render(title=result.title, body=body)}
