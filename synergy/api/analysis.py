"""Tables analysed by code alone, with no chat model."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from pydantic import ValidationError

from synergy.analysis import directions, playbook
from synergy.analysis.design import check_named
from synergy.analysis.kit.interviews import interviews
from synergy.api.ownership import new_id
from synergy.decisions import verdicts
from synergy.errors import InputError
from synergy.files import read_text
from synergy.journal.events import Program, Started
from synergy.models.shapes import describe
from synergy.records import ProofStep, Record, Table
from synergy.records.findings import Design, Finding, Study, Verdict
from synergy.report import memo, study_memo
from synergy.report.document import files_of, write_files
from synergy.report.downloads import Handout
from synergy.report.markup import MARKDOWN, Citations, SafeMarkdown
from synergy.retrieval.library import EVERYONE, read_library
from synergy.retrieval.shelves import Shelf, check_paths
from synergy.settings import Settings
from synergy.tables.database import SUFFIXES, Database, File
from synergy.tables.schema import listed

Paths = str | Path | Sequence[str | Path]


class Analysis(Record):
    """What `analyze` found in the tables, and where its report is.

    Args:
        verdict: ship, keep control, keep testing or fix the test. None without an experiment.
        arm: The one to ship.
        proof: The steps by which the rules reached the verdict.
        design: How the tables were read as an experiment, if they were.
        findings: Each result with the query that gives it, best first.
        memo: The conclusion in plain words. Its `text` is Markdown.
        notes: Remarks on the reading and the study, such as a file that was skipped.
        report: The Markdown file.
        report_html: The same report as a web page.
    """

    verdict: str | None
    arm: str | None
    proof: tuple[ProofStep, ...]
    design: Design | None
    findings: tuple[Finding, ...]
    memo: memo.Memo
    notes: tuple[str, ...]
    report: Path
    report_html: Path


def analyze(
    paths: Paths,
    *,
    goal: str = "",
    rules: str | Path | None = None,
    settings: Settings | None = None,
    **design: object,
) -> Analysis:
    """Study the tables in these files and folders, and write a report in the workspace.

    Args:
        paths: One path or several, to tables such as CSV, TSV, XLSX or JSON.
        goal: Titles the report, and ranks the findings by their bearing on it.
        rules: A .lp file in place of kb/experiment.lp, which derives the verdict.
        settings: The workspace and services to use. None means `Settings.load()`.
        **design: The experiment's design, such as `by`, `control` and `metrics`.
    """
    settings, wanted = settings or Settings.load(), read_design(design)
    program = Program(name=Path(rules).name, text=read_text(Path(rules))) if rules else None
    with opened(paths, settings) as db:
        return studied(db, wanted, goal, program, settings)[0]


def studied(
    db: Database, wanted: Design, goal: str, program: Program | None, settings: Settings
) -> tuple[Analysis, Study, Handout]:
    """Its report is written too."""
    study = playbook.study(db, wanted, goal)
    notes = (*db.skipped, *db.notes, *study.notes)
    title = goal or listed(table.locator for table in db.whole)
    study = directions.withheld(study, directions.like_harms(study))
    verdict = verdicts.derive(study.findings, program)
    sources = {finding.key: finding.source("") for finding in study.findings}
    draft = _draft(title, study.model_copy(update={"notes": notes}), verdict)
    written = memo.finished(draft, cite := Citations(sources))
    values = {"verdict": verdict, "findings": study.findings, "notes": notes, "withdrawn": ()}
    text = MARKDOWN.get_template("analysis.md.jinja").render(
        values, memo=SafeMarkdown(written.text), cite=cite
    )
    folder = settings.home / "analyses" / new_id()
    write_files(folder, files_of(title, text, draft))
    done = Analysis(
        verdict=verdict.name if verdict else None,
        arm=verdict.arm if verdict else None,
        proof=verdict.proof if verdict else (),
        design=study.design,
        findings=study.findings,
        memo=written,
        notes=notes,
        report=folder / "report.md",
        report_html=folder / "report.html",
    )
    return done, study, Handout(draft, sources, study.findings)


def select(paths: Paths, query: str, settings: Settings) -> Table:
    with opened(paths, settings) as db:
        return db.select(query)


def read_design(fields: Mapping[str, object]) -> Design:
    """`metric` and `guardrail` are taken too, as the flags have them."""
    plural = {"metric": "metrics", "guardrail": "guardrails"}
    given = {plural.get(k, k): value for k, value in fields.items() if value not in (None, ())}
    if isinstance(given.get("control"), bool):
        given["control"] = str(given["control"])
    try:
        return Design.model_validate(given)
    except ValidationError as error:
        raise InputError(f"The design is wrong at {describe(error)}") from error


def check_design(started: Started, settings: Settings) -> None:
    """What a run is told of its experiment must fit its tables, before any work is done."""
    design = started.experiment
    if not design or not design.given.keys() - {"names", "settled"}:
        return
    library = read_library(settings._library or settings.home)
    ingested = [shelf.root for shelf in library.shelves(EVERYONE)]
    if not (paths := [*started.docs, *filter(os.path.exists, ingested)]):
        raise InputError("The design of an experiment needs its table. Give that with --docs.")
    with closing(Database(_files(paths, settings))) as db:
        if not db.tables:
            raise InputError(db.skipped[0] if db.skipped else "There is no table among the files.")
        check_named(design, db)


def _files(roots: Sequence[str], settings: Settings, tables: bool = True) -> list[File]:
    shelves = [Shelf(root).apart_from(roots) for root in roots]
    found = {file: shelf.name_of(file) for shelf in shelves for file in shelf.listing(settings)[0]}
    return [File(p, name) for p, name in found.items() if (p.suffix.lower() in SUFFIXES) == tables]


@contextmanager
def opened(paths: Paths, settings: Settings) -> Iterator[Database]:
    """Raises InputError if there is no table, or if a file that was named cannot be read."""
    roots = check_paths([paths] if isinstance(paths, str | Path) else paths)
    with closing(Database(_files(roots, settings))) as db:
        said = interviews(
            _files(roots, settings, False), db, any_text=not (db.tables or db.skipped)
        )
        db.tables += [said] if said else []
        if db.skipped and (not db.tables or all(Path(root).is_file() for root in roots)):
            raise InputError(db.skipped[0])
        if not db.tables:
            names = listed(Path(root).name for root in roots) or "what was given"
            raise InputError(
                f"There is no table with rows in {names}: it is empty, or holds only text. Give a "
                f"file with a header and rows ({', '.join(SUFFIXES)}), or 3 or more interviews."
            )
        yield db


def _draft(title: str, study: Study, verdict: Verdict | None) -> memo.Draft:
    draft = study_memo.draft(title, study, verdict, {})
    if verdict:
        certainty = study_memo.answer("certainty", study, draft)
        draft.questions.append(memo.Question("Is it real, or noise?", certainty))
    return draft
