"""The memo alone, with its charts and sources, as one file to hand on. The findings, as CSV."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from synergy.errors import NotFoundError
from synergy.journal.history import History
from synergy.records import Source
from synergy.records.findings import Finding
from synergy.report import charts, deliverable, memo, run_memo
from synergy.report.markup import MARKDOWN, Citations, SafeMarkdown, page
from synergy.report.result import open_findings
from synergy.text.spreadsheets import as_csv

MEDIA_TYPES = {
    "memo.html": "text/html",
    "memo.md": "text/markdown",
    "memo.docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "findings.csv": "text/csv",
}
_COLUMNS = (
    "id", "kind", "text", "measure", "by", "group", "direction", "value", "low", "high", "unit",
    "p", "p_adjusted", "n", "table", "query",
)  # fmt: skip


@dataclass(frozen=True)
class Handout:
    draft: memo.Draft
    sources: Mapping[str, Source]
    findings: Sequence[Finding]
    history: History | None = None

    @classmethod
    def of_run(cls, history: History) -> "Handout":
        findings = [f for f in open_findings(history) if f.key not in history.withdrawn]
        return cls(run_memo.draft(history), history.sources, findings, history)

    def file(self, name: str) -> bytes:
        if name not in MEDIA_TYPES:
            raise NotFoundError(f"There is no {name[:80]}. There are {', '.join(MEDIA_TYPES)}.")
        if name == "findings.csv":
            return as_csv(map(_row, self.findings), _COLUMNS).encode()
        text, numbered = self._markdown(), list(enumerate(self.draft.charts, 1))
        if name == "memo.docx":
            from synergy.report.word import document

            return document(self.draft.title, text, {memo.chart_file(n): c for n, c in numbered})
        drawn = {memo.chart_file(n): charts.svg(chart, n) for n, chart in numbered}
        if name == "memo.md":
            return _inlined(text, drawn).encode()
        return page(self.draft.title, text, drawn).encode()

    def _markdown(self) -> str:
        cite = Citations(self.sources, self.history)
        text = SafeMarkdown(memo.markdown(self.draft, cite))
        # An output has no marks of its own.
        output = deliverable.final(self.history) if self.history else None
        backed = [claim for claim in output.claims if claim.is_backed] if output else []
        statements = [cite.plain([claim]) for claim in backed if claim.sources]
        found = [s for s in self.sources.values() if s.finding and s.finding in cite.findings]
        cited = {s.finding: s for s in sorted(found, key=lambda s: (len(s.finding), s.finding))}
        cited |= {str(n): self.sources[id] for n, id in enumerate(cite.order, 1)}
        template = MARKDOWN.get_template("handout.md.jinja")
        return template.render(memo=text, statements=statements, cited=cited)


def _inlined(text: str, drawn: Mapping[str, str]) -> str:
    """The charts go at the end, where they keep out of a reader's way."""
    for name, svg in drawn.items():
        text = text.replace(f"]({name})\n", f"][{name}]\n")
        text += f"\n[{name}]: data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}\n"
    return text


def _row(finding: Finding) -> dict[str, object]:
    low, high = finding.interval or (None, None)
    values = dict(finding) | {"low": low, "high": high}
    return {name: values[name] for name in _COLUMNS}
