"""An analysis as the console shows it, with the rows behind each finding."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from synergy.api.analysis import opened, read_design, studied
from synergy.api.previewing import ReadTable, read_table
from synergy.api.run_files import as_text
from synergy.errors import QueryError
from synergy.records import Record, Table
from synergy.records.findings import Design
from synergy.report import memo_page
from synergy.report.downloads import Handout
from synergy.settings import Settings


class AnalysisPage(Record):
    id: str
    memo: memo_page.MemoPage
    findings: tuple[str, ...]
    """Best first, as ids among the memo's `sources`."""
    notes: tuple[str, ...]
    tables: tuple[ReadTable, ...]
    design: Design | None
    doubt: str


@dataclass(frozen=True)
class HeldAnalysis:
    page: AnalysisPage
    handout: Handout
    rows: Mapping[str, Table]
    """By the id of the finding's source."""


def analysed(
    docs: Sequence[Path], goal: str, design: Mapping[str, object], settings: Settings
) -> HeldAnalysis:
    wanted, rows = read_design(design), {}
    with opened(docs, settings) as db:
        done, study, handout = studied(db, wanted, goal, None, settings)
        tables = tuple(read_table(table, db) for table in db.whole)
        for finding in done.findings:
            with suppress(QueryError):
                rows[finding.key] = as_text(db.select(finding.query))
    memo = memo_page.of_draft(handout.draft, handout.sources, {})
    page = AnalysisPage(
        id=done.report.parent.name,
        memo=memo.model_copy(update={"proof": done.proof, "sources": dict(handout.sources)}),
        findings=tuple(finding.key for finding in done.findings),
        notes=done.notes,
        tables=tables,
        design=done.design,
        doubt=study.doubt,
    )
    return HeldAnalysis(page, handout, rows)
