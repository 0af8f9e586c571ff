"""The files of a run, and the rows that a source's query gives on them."""

from contextlib import closing
from pathlib import Path

from synergy.analysis.kit.interviews import interviews
from synergy.api.ownership import uploads_folder
from synergy.errors import ConflictError, QueryError
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.records import Record, Source, Table
from synergy.retrieval.collection import shared_collections
from synergy.settings import Settings
from synergy.tables.database import Database
from synergy.tables.results import figure
from synergy.team.roster import role_collections

PROBLEM = "problem.md"
"""What the server calls a problem that came as text."""


class RunFile(Record):
    name: str
    bytes: int | None
    """None for a folder, or if it is gone."""
    is_replaced: bool


def files_of(history: History, settings: Settings) -> list[RunFile]:
    """Its documents, and what else was uploaded. No path is given away."""
    ever = [*history.started.docs, *(doc for e in history.all(ev.Resumed) for doc in e.docs)]
    folder, docs = uploads_folder(history.run, settings), {Path(d).resolve(): d for d in ever}
    sent = (file.resolve() for file in sorted(folder.glob("*/*")))
    rules = [file for file in sent if file not in docs and file.name != PROBLEM]
    return [
        RunFile(
            name=file.name,
            bytes=file.stat().st_size if file.is_file() else None,
            is_replaced=file in docs and not file.is_dir() and docs[file] not in history.docs,
        )
        for file in (*docs, *rules)
    ]


def rows_of(source: Source, history: History, settings: Settings) -> Table:
    """What its query gives, on the files that its first reader could see. Each cell is text."""
    library = history.started.library
    found = shared_collections(settings, history.docs, library=library)
    for key, role in history.scenario.roles.items():
        if role.name in source.audience[:1]:
            found += role_collections(key, role, settings, library=library)
    found = [collection for collection in found if collection.kind != "note"]
    tables = list(dict.fromkeys(file for c in found for file in c.table_files))
    with closing(Database(tables)) as db:
        try:
            if not db.named_in(source.query):
                said = interviews([file for c in found for file in c.files], db)
                db.tables += [said] if said else []
            read, rows = db.named_in(source.query), db.select(source.query)
        except QueryError as error:
            raise ConflictError(
                f"The query cannot be run on the files as they are. {error}"
            ) from None
    was = history.findings.get(source.finding)
    if was and any(table.locator == was.table and table.digest != was.digest for table in read):
        raise ConflictError(f"{was.table} has changed since, so its rows would be others.")
    return as_text(rows)


def as_text(table: Table) -> Table:
    rows = (tuple("" if cell is None else figure(cell) for cell in row) for row in table.rows)
    return table.model_copy(update={"rows": tuple(rows)})
