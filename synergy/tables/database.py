"""The user's tables in a DuckDB that can write nothing and read no file."""

import hashlib
import json
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count, groupby
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any

from synergy import libraries, reading
from synergy.errors import InputError, QueryError
from synergy.reading import content
from synergy.reading.sheets import cells
from synergy.records import Table as Rows
from synergy.records import content_id
from synergy.tables.meaning import understood
from synergy.tables.schema import Column, Table, identifier, listed, literal, squeezed

SUFFIXES = reading.TABLE_SUFFIXES


@dataclass(frozen=True)
class File:
    """A file that may hold tables."""

    path: Path
    name: str
    """As a citation shows it."""
    audience: tuple[str, ...] = ()
    kept: tuple[content.Sheet, ...] = ()
    """Its tables as they were last read, if it is gone."""

    def digest(self) -> str:
        if self.kept:
            return content_id([(sheet.columns, sheet.rows) for sheet in self.kept])
        with self.path.open("rb") as data:
            return hashlib.file_digest(data, "sha256").hexdigest()[:16]


if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

SECONDS = 20
MOST_ROWS = 200
_LONGEST = 10_000
_FEW_VALUES = 60
_MEANING = ("role", "choices", "ratio", "currency", "per", "measured_by", "is_level")
_CONFIG: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "temp_directory": "",
    "memory_limit": "4GB",
}
# Other table functions change settings or tell of the machine.
_ROW_SOURCES = ("range", "generate_series", "unnest")


class Database:
    def __init__(self, files: Sequence[File]) -> None:
        """A file that cannot be read costs only itself. `skipped` says why."""
        with libraries.loading("duckdb"):
            import duckdb

        self._db = duckdb.connect(config=_CONFIG)
        self.tables: list[Table] = []
        self.notes: list[str] = []
        self.skipped: list[str] = []
        for number, file in enumerate(files):
            try:
                self._add(file, f"loading_{number}")
            except (InputError, OSError, duckdb.Error) as error:
                self.skipped.append(str(error).splitlines()[0])
        self._stack()
        self.tables = [understood(table, self.rows) for table in self.tables]
        for (stored,) in self.rows("SELECT table_name FROM duckdb_tables()"):
            if all(stored != table.name for table in self.tables):
                self._db.execute(f"DROP TABLE {identifier(stored)}")
        self._db.execute("SET enable_external_access = false; SET lock_configuration = true")

    def close(self) -> None:
        self._db.close()

    def table(self, typed: str) -> Table:
        for table in self.tables:
            names = table.name, table.locator, PurePath(table.locator).name
            if squeezed(typed) in map(squeezed, names):
                return table
        raise InputError(f"There is no table {typed!r}. There is {self.listed}.")

    @property
    def listed(self) -> str:
        return listed(table.name for table in self.tables) or "none"

    @property
    def whole(self) -> list[Table]:
        """Without those that another stacks."""
        parts = {part for table in self.tables for part in table.parts}
        return [table for table in self.tables if table.name not in parts]

    def named_in(self, query: str) -> list[Table]:
        """The tables that a query reads."""
        names = {str(node.get("table_name")).lower() for node in self.nodes(query)}
        return [table for table in self.tables if table.name in names]

    def nodes(self, query: str) -> list[dict[str, Any]]:
        """Of its syntax tree."""
        found: list[dict[str, Any]] = []

        def visit(node: dict[str, Any]) -> dict[str, Any]:
            found.append(node)
            return node

        ((tree,),) = self.rows(f"SELECT json_serialize_sql({literal(query)})")
        json.loads(tree, object_hook=visit)
        return found

    def within(self, table: Table, condition: str) -> Table:
        """Its rows that meet a condition from a user or a model. Raises QueryError."""
        rows = f"(SELECT * FROM {table.sql} WHERE {condition})"
        if self.named_in(rows) != [table] or self.select(f"SELECT count(*) FROM {rows}").rows == (
            (0,),
        ):
            self.select(f"SELECT * FROM {rows} LIMIT 0")
            raise QueryError(f"The condition must be on {table.name} alone, and fit some rows.")
        return self.profiled(replace(table, subquery=rows))

    def profiled(self, table: Table) -> Table:
        """With the counts and values that its subquery gives. Its columns keep their meaning."""
        count, columns = self._profile(table.sql, table.columns)
        return replace(table, rows=count, columns=columns)

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        """Of a query that our own code wrote."""
        with self._db.cursor() as cursor:
            return cursor.execute(query).fetchall()

    def arrays(self, query: str) -> dict[str, Any]:
        """The same, as a numpy array for each column."""
        with self._db.cursor() as cursor:
            return dict(cursor.execute(query).fetchnumpy())

    def select(self, query: str, seconds: float = SECONDS) -> Rows:
        """One SELECT from a user or a model. Raises QueryError."""
        import duckdb

        if len(query) > _LONGEST:
            raise QueryError(f"A query may have {_LONGEST:,} characters.")
        try:
            with self._db.cursor() as cursor, _stopped_after(seconds, cursor):
                _check(query, cursor)
                rows = cursor.execute(query).fetchmany(MOST_ROWS + 1)
                columns = tuple(column[0] for column in cursor.description)
        except duckdb.InterruptException:
            raise QueryError(f"The query was stopped after {seconds:g} s.") from None
        except duckdb.PermissionException:
            raise QueryError(f"A query can read no file. The tables: {self.listed}.") from None
        except (duckdb.Error, UnicodeError) as error:
            raise QueryError(" ".join(str(error).partition("\nLINE")[0].split())[:500]) from None
        return Rows(columns=columns, rows=tuple(rows[:MOST_ROWS]), cut=len(rows) > MOST_ROWS)

    def _add(self, file: File, stored: str) -> None:
        from synergy.tables import loading

        if file.kept:
            found, notes = loading.from_sheets(file.kept, stored, self._db), tuple[str, ...]()
        else:
            found, notes = loading.load(file.path, stored, self._db)
        self.notes += notes
        if not found and file.path.suffix.lower() not in (".json", ".jsonl"):
            raise InputError(f"{file.name} is an empty table: it has no rows under a header.")
        digest = file.digest()
        for loaded in found:
            sheet = loaded.sheet * (len(found) > 1)
            name = self._free_name(f"{file.path.stem} {sheet}")
            locator = f"{file.name} › sheet {sheet}" if sheet else file.name
            parts = (
                f"{self._narrowed(column, loaded.stored, locator)} AS {identifier(column.name)}"
                for column in loaded.columns
            )
            select = f"SELECT {', '.join(parts)} FROM {loaded.stored}"
            self._db.execute(f"CREATE TABLE {identifier(name)} AS {select}")
            self._db.execute(f"DROP TABLE {loaded.stored}")
            rows, columns = self._profile(identifier(name), loaded.columns)
            self.tables.append(Table(name, locator, digest, rows, columns, file.audience))

    def _narrowed(self, column: content.Column, stored: str, locator: str) -> str:
        """The SQL that makes whole numbers, days and true or false what they are."""
        cell = identifier(column.name)
        if column.kind != "text":
            is_whole, type = {
                "number": (f"{cell} = round({cell}) AND abs({cell}) < 1e15", "BIGINT"),
                "date": (f"{cell} = {cell}::DATE", "DATE"),
            }[column.kind]
            ((fits,),) = self.rows(f"SELECT bool_and({is_whole}) FROM {stored}")
            return f"{cell}::{type}" if fits else cell
        values = self._commonest(cell, stored)
        said = {value.lower() for value in values if not cells.is_missing(value)}
        if said and said <= {"true", "false"}:
            return f"TRY_CAST({cell} AS BOOLEAN)"
        usual = {value.casefold(): value for value in reversed(values)}
        merged = {v: usual[v.casefold()] for v in values if v != usual[v.casefold()]}
        if not merged:
            return cell
        pairs = listed(f"{other} as {value}" for other, value in merged.items())
        self.notes.append(f'In {locator}, column "{column.name}" is read with {pairs}.')
        cases = (f"WHEN {literal(a)} THEN {literal(b)}" for a, b in merged.items())
        return f"CASE {cell} {' '.join(cases)} ELSE {cell} END"

    def _commonest(self, cell: str, table: str) -> tuple[Any, ...]:
        found = self.rows(
            f"SELECT {cell} FROM {table} WHERE {cell} NOTNULL "
            f"GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT {_FEW_VALUES + 1}"
        )
        return () if found[_FEW_VALUES:] else tuple(value for (value,) in found)

    def _profile(
        self, table: str, read: Sequence[content.Column | Column]
    ) -> tuple[int, tuple[Column, ...]]:
        columns = []
        for position, (title, type, *_) in enumerate(self.rows(f"DESCRIBE {table}")):
            c, known = identifier(title), next((r for r in read if r.name == title), None)
            query = f"SELECT count({c}), count(DISTINCT {c}), min({c}), max({c}) FROM {table}"
            ((filled, distinct, low, high),) = self.rows(query)
            values = self._commonest(c, table) if distinct <= _FEW_VALUES else ()
            about = (known.unit, known.doubt, known.separator, known.own_total) if known else ()
            column = Column(title, type, position, filled, distinct, values, low, high, *about)
            if isinstance(known, Column):  # Some of the rows mean what all of them do.
                column = replace(column, **{name: getattr(known, name) for name in _MEANING})
            columns += [column] * bool(filled)
        return self.rows(f"SELECT count(*) FROM {table}")[0][0], tuple(columns)

    def _stack(self) -> None:
        """Sheets or files with the same columns are also one table, as an arm may be on each."""

        def shape(table: Table) -> tuple[object, ...]:
            kinds = ((squeezed(c.name), c.is_number, c.unit) for c in table.columns)
            return table.audience, sorted(kinds)

        for _, group in groupby(sorted(self.tables, key=shape), shape):
            if (parts := list(group))[1:]:
                self.tables.append(self._stacked(parts))

    def _stacked(self, parts: Sequence[Table]) -> Table:
        files = list(dict.fromkeys(part.locator.partition(" › ")[0] for part in parts))
        title, first = "file" if files[1:] else "sheet", parts[0]
        while first.find(title):
            title = f"from_{title}"
        selects = []
        for part in parts:
            label = part.name if files[1:] else part.locator.partition(" › sheet ")[2]
            same = (f"{part.column(c.name).sql} AS {c.sql}" for c in first.columns)
            selects.append(f"SELECT {literal(label)} {title}, {', '.join(same)} FROM {part.sql}")
        name = self._free_name("all files" if files[1:] else PurePath(files[0]).stem)
        self._db.execute(f"CREATE TABLE {identifier(name)} AS {' UNION ALL '.join(selects)}")
        digest = content_id([part.digest for part in parts])
        rows, columns = self._profile(identifier(name), first.columns)
        names = tuple(part.name for part in parts)
        return Table(name, listed(files), digest, rows, columns, first.audience, names)

    def _free_name(self, text: str) -> str:
        base = re.sub(r"\W+", "_", text.lower()).strip("_") or "data"
        names = (f"{base}_{n}" if n > 1 else base for n in count(1))
        return next(name for name in names if all(name != table.name for table in self.tables))


@contextmanager
def _stopped_after(seconds: float, cursor: "DuckDBPyConnection") -> Iterator[None]:
    timer = threading.Timer(seconds, cursor.interrupt)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _check(query: str, cursor: "DuckDBPyConnection") -> None:
    import duckdb

    def visit(node: dict[str, Any]) -> dict[str, Any]:
        called = node["function"].get("function_name") if "function" in node else None
        if node.get("type") == "TABLE_FUNCTION" and called not in _ROW_SOURCES:
            raise QueryError(f"A query can read only the tables, and cannot call {called}.")
        return node

    kinds = [statement.type for statement in cursor.extract_statements(query)]
    ((tree,),) = cursor.execute(f"SELECT json_serialize_sql({literal(query)})").fetchall()
    if kinds != [duckdb.StatementType.SELECT] or json.loads(tree, object_hook=visit)["error"]:
        raise QueryError("Give one SELECT statement. The tables are read-only, and have no PIVOT.")
