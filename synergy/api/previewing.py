"""How a run would read its tables and its experiment. Nothing is stored."""

from collections.abc import Mapping, Sequence
from contextlib import aclosing, closing
from pathlib import Path

from synergy.analysis.design import merged, resolve
from synergy.api.analysis import _files
from synergy.api.blocking import finish
from synergy.api.profiles import open_gateway, part_for
from synergy.api.run_files import as_text
from synergy.api.team import Team
from synergy.desk import Desk
from synergy.errors import InputError, ModelError
from synergy.journal.history import History
from synergy.knowledge.questions import Knowledge
from synergy.prompts import replaced
from synergy.records import Record
from synergy.records import Table as Rows
from synergy.records.findings import Design
from synergy.retrieval.corrective import Replacements
from synergy.retrieval.shelves import check_paths
from synergy.scenario.facts import FactSplitter
from synergy.scenario.start import first_event
from synergy.tables.database import Database
from synergy.tables.schema import Column, Table
from synergy.team.seams import BrieferKind, BriefReader, Reading

_SAMPLE = 5


class ReadColumn(Record):
    name: str
    role: str
    held: str
    """Its range or its values, in words."""
    blanks: int
    doubt: str
    is_measure: bool
    groups: tuple[str, ...]
    """Its values, if they could be arms."""


class ReadTable(Record):
    name: str
    file: str
    rows: int
    noun: str
    columns: tuple[ReadColumn, ...]
    sample: Rows


class Preview(Record):
    tables: tuple[ReadTable, ...]
    notes: tuple[str, ...]
    skipped: tuple[str, ...]
    """Why a file cannot be read."""
    experiment: Design | None = None
    """None unless the brief was read. With no `by`, there is no experiment."""
    unsure: tuple[str, ...] = ()
    """The measures of which it is not clear whether more is better."""
    doubt: str = ""
    error: str = ""
    """Why the model could not read the brief."""


def preview(
    team: Team, problem: Path | None, inputs: Mapping[str, str], docs: Sequence[Path]
) -> Preview:
    """With a problem, the boss's model reads the experiment from it, as it does in a run."""
    with closing(Database(_files(check_paths(docs), team.settings))) as db:
        found = Preview(
            tables=tuple(read_table(table, db) for table in db.whole),
            notes=tuple(db.notes),
            skipped=tuple(db.skipped),
        )
        if not (problem and db.tables):
            return found
        history = History("")
        splitter = part_for(FactSplitter, team.settings)
        given = {"run": "", "problem": problem, "inputs": inputs, "docs": docs}
        history.record(first_event(team.scenario, team.settings, splitter, **given))  # type: ignore[arg-type]
        try:
            read = finish(_read(history, db, team))
        except ModelError as error:
            return found.model_copy(update={"error": str(error)})
        design, doubt = merged(read.design, history.started.experiment or Design()), read.doubt
        try:
            design = resolve(design, db).design if design.by or design.control else design
        except InputError as error:
            doubt = doubt or str(error)
        return found.model_copy(
            update={"experiment": design, "unsure": read.unsure, "doubt": doubt}
        )


async def _read(history: History, db: Database, team: Team) -> Reading:
    async def database() -> Database:
        return db

    scenario, settings = history.scenario, team.settings
    model = open_gateway(scenario.leader.model or history.model, settings, history)
    async with aclosing(model):
        with closing(Knowledge(history, settings)) as knowledge, replaced(scenario.prompts):
            tokens = scenario.limits.briefing_tokens or model.profile.briefing_tokens
            desk = Desk(
                member=history.boss,
                turn=0,
                model=model,
                history=history,
                knowledge=knowledge,
                collections=(),
                settings=settings,
                translations=0,
                without=scenario.without,
                tools={},
                replacements=Replacements(),
                database=database,
                tables=db.whole,
            )
            briefer = model.part(BrieferKind)(history, knowledge, tokens)
            given = history.started.experiment or Design()
            return await model.part(BriefReader).design(given, db, briefer, desk)


def read_table(table: Table, db: Database) -> ReadTable:
    return ReadTable(
        name=table.name,
        file=table.locator,
        rows=table.rows,
        noun=table.noun,
        columns=tuple(_column(column, table) for column in table.columns),
        sample=as_text(db.select(f"SELECT * FROM {table.sql} LIMIT {_SAMPLE}")),
    )


def _column(column: Column, table: Table) -> ReadColumn:
    return ReadColumn(
        name=column.name,
        role=column.role,
        held=column.held,
        blanks=table.rows - column.filled,
        doubt=column.doubt,
        is_measure=column.is_measure,
        groups=tuple(sorted(map(str, column.values))) * column.is_grouping,
    )
