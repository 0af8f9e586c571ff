"""What a batch has produced, and its one table."""

import json
import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field
from pydantic_core import to_jsonable_python

from synergy.errors import InputError
from synergy.files import write_bytes
from synergy.reading.sheets.json_data import free
from synergy.records import Record, Usage
from synergy.records.scenario import Scenario
from synergy.report.result import RunResult
from synergy.text.spreadsheets import as_csv


class BatchRow(Record):
    """One row of a batch, and what became of it.

    Args:
        number: Its place among the rows, from 1.
        row: Its cells as they were given, by column.
        status: That of its run, or `pending` if it has none yet. With a blank input it is `failed`.
        error: Why it failed or stopped, or what it waits for.
        run: The id that `open_run` takes. None if it has no run.
        output: What the last phase made: text, JSON values or your pydantic model.
        outputs: What each phase made, by its name.
        choice: The option that was chosen, if the team decides.
        usage: Its model calls, their tokens and their cost.
    """

    number: int
    row: dict[str, Any]
    status: Literal["finished", "failed", "stopped", "waiting", "running", "pending"] = "pending"
    error: str | None = None
    run: str | None = None
    output: Any = None
    outputs: dict[str, Any] = Field(default_factory=dict)
    choice: str | None = None
    usage: Usage = Usage()

    def _with(self, result: RunResult) -> "BatchRow":
        same = ("status", "output", "outputs", "choice", "usage")
        changes = {name: getattr(result, name) for name in same}
        return self.model_copy(update=changes | {"run": result.id, "error": result.stop_reason})


class BatchResult(Record):
    """What a batch has produced so far.

    Args:
        id: The same rows and team get the same id again.
        rows: In the order in which they were given.
        counts: How many rows have each status.
        tokens: Those of all rows, over all resumes.
        cost: Theirs in US dollars. None if the price of a call is unknown.
        stop_reason: Why rows were left untried, such as a model that is down.
        notes: What was in doubt as the rows were read.
        table: The same rows as flat records, such as `pandas.DataFrame` takes.
        file: Where that table is written.
    """

    id: str
    rows: tuple[BatchRow, ...]
    counts: dict[str, int]
    tokens: int
    cost: float | None
    stop_reason: str | None
    notes: tuple[str, ...]
    table: tuple[dict[str, Any], ...]
    file: Path


def counts(rows: Sequence[BatchRow]) -> dict[str, int]:
    return dict(Counter(row.status for row in rows).most_common())


def cost(rows: Sequence[BatchRow]) -> float | None:
    known = [row.usage.cost for row in rows if row.usage.cost is not None]
    return _rounded(sum(known)) if len(known) == len(rows) else None


def _rounded(dollars: float | None) -> float | None:
    return None if dollars is None else round(dollars, 8)


def table(rows: Sequence[BatchRow], scenario: Scenario) -> tuple[dict[str, Any], ...]:
    """Every record has every column. One of the user's gives way to ours of the same name."""
    made = [dict(_fields(row.outputs)) for row in rows]
    fields = dict.fromkeys([*_declared(scenario), *(name for own in made for name in own)])
    ours = ["status", "error", "run", *["choice"] * scenario.decides, "tokens", "cost"]
    outputs = _renamed(fields, ours, "output")
    given = dict.fromkeys(name for row in rows for name in row.row)
    carried = _renamed(given, [*ours, *outputs.values()], "input")
    return tuple(
        {column: plain(row.row.get(name)) for name, column in carried.items()}
        | {"status": row.status, "error": row.error, "run": row.run}
        | {column: own.get(name) for name, column in outputs.items()}
        | ({"choice": row.choice} if scenario.decides else {})
        | {"tokens": row.usage.tokens, "cost": _rounded(row.usage.cost)}
        for row, own in zip(rows, made, strict=True)
    )


def plain(value: object) -> Any:
    """As JSON values."""
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    return to_jsonable_python(value, fallback=str, inf_nan_mode="null")


def _declared(scenario: Scenario) -> Iterator[str]:
    """So that the columns are the same, whichever phases were skipped."""
    for phase in scenario.phases:
        if isinstance(fields := (phase.shape or {}).get("properties"), dict) and fields:
            yield from (f"{phase.name}.{field}" for field in fields)
        elif not scenario.decides or scenario.makes(phase):
            yield phase.name


def _fields(outputs: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for phase, output in outputs.items():
        is_model = isinstance(output, BaseModel)
        value = output.model_dump(mode="json", by_alias=True) if is_model else output
        if isinstance(value, dict):
            yield from ((f"{phase}.{field}", cell) for field, cell in value.items())
        else:
            yield phase, value


def _renamed(names: Collection[str], taken: Collection[str], kind: str) -> dict[str, str]:
    used = {*names, *taken}
    return {name: free(f"{name} ({kind})", used) if name in taken else name for name in names}


def checked_file(file: str | Path) -> Path:
    path = Path(file).expanduser().absolute()
    if path.suffix.lower() not in (".csv", ".jsonl"):
        raise InputError(f"The table is written as .csv or .jsonl, not as {path.name}.")
    return path


def write_table(records: Sequence[dict[str, Any]], file: Path) -> None:
    if file.suffix.lower() == ".jsonl":
        text = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    else:
        text = as_csv({name: _cell(value) for name, value in r.items()} for r in records)
    write_bytes(file, text.encode(errors="replace"))


def _cell(value: object) -> object:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list | bool) else value
