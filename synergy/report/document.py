"""A run's report: the memo, and then the full record. The page is rendered from the Markdown."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from synergy.decisions import results
from synergy.files import write_text
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.journal.views import REVISED, ClaimLog
from synergy.records import ASSUMED
from synergy.report import charts, deals, deliverable, disputes, memo, run_memo
from synergy.report.changes import for_all
from synergy.report.markup import MARKDOWN, Citations, SafeMarkdown, escape, page
from synergy.report.result import RunResult, open_findings


def record_values(history: History, result: RunResult, cite: Citations) -> dict[str, Any]:
    agents = [done for _, done in history.turns() if done.is_formal]
    kept = {c.id for done in agents for c in (done.stance, *done.held.values())}
    claims = [claim for claim in history.claims.values() if claim.id not in kept]
    return {
        "result": result,
        "history": history,
        "ev": ev,
        "cite": cite,
        "hypotheses": results,
        "open_findings": open_findings,
        "disputes": disputes,
        "deals": deals,
        "retracted": _retracted(history),
        "agents": agents,
        "headlines": [p.name for p in history.scenario.phases if p.headline],
        "several_cycles": any(stage.cycle > 1 for stage in history.started.stages),
        "unsourced": [
            c for c in claims if c.status == "assumed" and ASSUMED in c.marked and not c.internal
        ],
        "evidence": {id for id, source in history.sources.items() if source.kind != "rule"},
        "unformalised": {
            history.claims[done.claim].text: done.reason
            for done in history.all(ev.Formalised)
            if done.reason
        },
    }


def _retracted(history: ClaimLog) -> dict[str, str]:
    found: dict[str, str] = {}
    for id, event in history.withdrawn.items():
        if id == event.claim and event.reason == REVISED:
            continue  # Part of an agent's ordinary work.
        if id == event.claim:
            found.setdefault(for_all(history.claims[id]), event.reason or f"by {event.by}")
        elif not history.claims[id].internal:
            found.setdefault(for_all(history.claims[id]), "it rested on a retracted claim")
    return found


def write_report(history: History, result: RunResult) -> None:
    write_files(result.report.parent, report_files(history, result))


def report_files(history: History, result: RunResult) -> dict[str, str]:
    """By name: the Markdown, its charts, and the page."""
    cite, draft = Citations(history.sources, history), run_memo.draft(history)
    values = record_values(history, result, cite) | {
        "memo": SafeMarkdown(memo.markdown(draft, cite))
    }
    text = MARKDOWN.get_template("report.md.jinja").render(values)
    return deliverable.files(history) | files_of(result.title, text, draft)


def files_of(title: str, text: str, draft: memo.Draft) -> dict[str, str]:
    drawn = {memo.chart_file(n): charts.svg(chart, n) for n, chart in enumerate(draft.charts, 1)}
    return {**drawn, "report.md": text, "report.html": page(title, text, drawn)}


def write_files(folder: Path, files: Mapping[str, str]) -> None:
    for stale in folder.glob(memo.chart_file("*")):
        if stale.name not in files:
            stale.unlink(missing_ok=True)
    for name, text in files.items():
        write_text(folder / name, text)


def digests(files: Mapping[str, str]) -> dict[str, str]:
    return {name: hashlib.sha256(text.encode()).hexdigest() for name, text in files.items()}


_QUOTED = 200


def in_short(history: History) -> str:
    """A run's memo as a chat's reply: without its charts, and with its sources."""
    cite, draft = Citations(history.sources, history), run_memo.draft(history)
    draft.charts = []
    text = memo.markdown(draft, cite)
    cited = [(f.id, f.table, f.query) for f in history.findings.values() if f.id in cite.findings]
    numbered = enumerate((history.sources[id] for id in cite.order), 1)
    cited += ((str(n), s.cited, s.query or _opening(s.text)) for n, s in numbered)
    sources = (f"- ⟨{mark}⟩ {escape(place)}: {escape(said)}" for mark, place, said in cited)
    return "\n\n".join([text, "\n".join(sources)]).strip()


def _opening(text: str) -> str:
    return text if len(text) <= _QUOTED else f"{text[:_QUOTED].rsplit(' ', 1)[0]}…"
