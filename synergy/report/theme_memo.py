"""The memo's part on what people say: the themes, their counts and their quotations."""

from collections.abc import Sequence

from synergy.analysis.kit.themes import PRAISE, levels
from synergy.analysis.wording import capital
from synergy.records import Claim
from synergy.records.findings import Finding, Study
from synergy.report import charts
from synergy.report.memo import Draft, Point, Question, line
from synergy.tables.schema import listed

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
    leader = next(finding for finding in study.findings if finding.kind != "quality")
    if study.design or study.doubt or first != leader:
        points = [[line(finding.text, finding.key)] for finding in found[:_QUOTED]]
        memo.sections.append(Question("What do people say?", rest, points))
        return
    raised = [finding for finding in found if finding.label != PRAISE]
    top = raised or found
    names = listed(f"“{finding.group}”" for finding in top[:3])
    memo.headline = f"What {first.n:,} {first.unit} {'raise' if raised else 'praise'} most: {names}"
    memo.lead = [line(first.text.partition(" For example: ")[0], first.key), *rest]
    passed = {f.key for f in study.findings if f.check == "blanks" and f.severity == "ok"}
    memo.caveats = [point for point in memo.caveats if passed.isdisjoint(point[-1].sources)]
    memo.table = _table(found)
    memo.charts = list(filter(None, [charts.of_finding(first)]))
    memo.sections.append(Question("In their own words", [], list(map(_quoted, top[:_QUOTED]))))
    step = f"Start with “{first.group}”: read all that they wrote, and talk to a few of them."
    memo.steps, memo.method = [[line(step, first.key)]] * bool(raised), _METHOD
    memo.method += " A gap not marked as clear may be chance." * any(f.outcome for f in found)


def _table(found: Sequence[Finding]) -> list[list[Claim]]:
    label = next((f.outcome.label for f in found if f.outcome), "")
    rated = [capital(label), "For the rest"] * bool(label)
    rows = [list(map(line, ["Theme", capital(found[0].unit), *rated]))]
    for f in found:
        count = f.value or 0
        cells = [f"{count:,.0f} ({count / f.n:.0%})", *[""] * len(rated)]
        if f.outcome:
            theirs, others = levels(f.outcome)
            cells[1:] = theirs + " (a clear gap)" * f.outcome.is_sure, others
        name = f"{f.group}{' (praise)' * (f.label == PRAISE)}"
        rows.append([line(name, f.key), *map(line, cells)])
    return rows


def _quoted(finding: Finding) -> Point:
    quotes = " ".join(f"“{quote}”" for quote in finding.quotes)
    return [line(f"{finding.group}: {quotes}", finding.key)]
