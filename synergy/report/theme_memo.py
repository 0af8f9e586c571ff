"""The memo's part on what people say: the themes, their counts and their quotations."""

from collections.abc import Sequence

from synergy.analysis.kit.themes import PRAISE, levels
from synergy.records import Claim
from synergy.records.findings import Finding, Study
from synergy.report import charts
from synergy.report.memo import Draft, Point, Question, capital, line
from synergy.tables.schema import listed

_ROWS = 8
_QUOTED = 4
_METHOD = (
    "Method. Sentences are grouped by meaning, and each theme is named in their own words. The "
    "counts are near, not exact: each theme's query lists its texts."
)


def add(memo: Draft, study: Study) -> None:
    """Themes lead the memo if nothing else does, and are else one of its sections."""
    if not (first := next((f for f in study.findings if f.kind == "theme"), None)):
        return
    own = [f for f in study.findings if (f.digest, f.by) == (first.digest, first.by)]
    found = [finding for finding in own if finding.kind == "theme"]
    rest = [line(f.text, f.key) for f in own if f.check == "themes"]
    if (
        study.design
        or study.doubt
        or first != next(f for f in study.findings if f.kind != "quality")
    ):
        points = [[line(finding.text, finding.key)] for finding in found[:_QUOTED]]
        memo.questions.append(Question("What do people say?", rest, points))
        return
    raised = [finding for finding in found if finding.label != PRAISE]
    verb, top = ("raise", raised) if raised else ("praise", found)
    names = listed(f"“{finding.group}”" for finding in top[:3])
    memo.headline = f"What {first.unit} {verb} most: {names}"
    memo.lead = [line(first.text.partition(" For example: ")[0], first.key), *_gaps(top[1:]), *rest]
    memo.table = _table([*raised[:_ROWS], *(f for f in found if f.label == PRAISE)])
    memo.charts = list(filter(None, [charts.of_finding(first)]))
    memo.questions.append(Question("In their own words", [], list(map(_quoted, top[:_QUOTED]))))
    memo.method = _METHOD


def _gaps(found: Sequence[Finding]) -> list[Claim]:
    """The other theme whose people differ most from the rest."""
    sure = [(f, f.outcome) for f in found if f.outcome and f.outcome.is_sure]
    sure.sort(key=lambda pair: -abs(pair[1].theirs - pair[1].others))
    return [line(f.text.partition(" For example: ")[0], f.key) for f, _ in sure[:1]]


def _table(found: Sequence[Finding]) -> list[list[Claim]]:
    rated = [capital(f"{f.outcome.label}, against the rest") for f in found if f.outcome][:1]
    rows = [list(map(line, ["Theme", f"{capital(found[0].unit)} (of {found[0].n:,})", *rated]))]
    for f in found:
        count = f.value or 0
        cells = [f"{count:,.0f} ({count / f.n:.0%})", *[""] * len(rated)]
        if f.outcome:
            is_near = not f.outcome.is_sure
            cells[1] = " against ".join(levels(f.outcome)) + " (may be chance)" * is_near
        name = f"{f.group}{' (praise)' * (f.label == PRAISE)}"
        rows.append([line(name, f.key), *map(line, cells)])
    return rows


def _quoted(finding: Finding) -> Point:
    quotes = " ".join(f"“{quote}”" for quote in finding.quotes)
    return [line(f"{finding.group}: {quotes}", finding.key)]
