"""A comparison's files: JSON, two CSVs and one self-contained page."""

import csv
import io
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from synergy.comparison import plots, tables
from synergy.comparison.results import Comparison, Scores, SystemResult
from synergy.files import write_text

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
# A spreadsheet set to another separator splits cells there, whatever the quotes.
_INNER_FORMULA = re.compile(r'(?<=[;\t\r\n])(?=[ "]*[=+\-@])')


def write_files(comparison: Comparison) -> None:
    write_text(comparison.json_file, comparison.model_dump_json(indent=2) + "\n")
    systems = (_flat(name, result) for name, result in comparison.systems.items())
    write_text(comparison.csv_file, _csv(systems))
    answers = (
        {"id": item.id, "system": name, "question": item.question, "expected": item.answer}
        | outcome.model_dump(exclude={"sources"})
        | {"notes": " ".join(outcome.notes)}
        for item in comparison.items
        for name, outcome in item.systems.items()
    )
    write_text(comparison.items_csv_file, _csv(answers))
    page = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        undefined=StrictUndefined,
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    ).get_template("comparison.html.jinja")
    write_text(
        comparison.report,
        page.render(
            comparison=comparison,
            tables=tables.tables(comparison),
            notes=tables.notes(comparison),
            scatter=plots.against_tokens(comparison),
            intervals=plots.intervals(comparison),
        ),
    )


def _flat(name: str, result: SystemResult) -> dict[str, object]:
    row = {"system": name} | result.model_dump(exclude={"ci95", "notes", "scores"})
    if result.ci95:
        return row | {"ci95_low": result.ci95[0], "ci95_high": result.ci95[1]}
    return row | (
        result.scores.model_dump() if result.scores else dict.fromkeys(Scores.model_fields)
    )


def _csv(rows: Iterable[Mapping[str, object]]) -> str:
    """With a byte order mark, without which Excel misreads UTF-8."""
    cells = [{name: _inert(value) for name, value in row.items()} for row in rows]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(cells[0]))
    writer.writeheader()
    writer.writerows(cells)
    return "\ufeff" + text.getvalue()


def _inert(value: object) -> object:
    if not isinstance(value, str):
        return value
    return "'" * bool(_FORMULA.match(value)) + _INNER_FORMULA.sub("'", value)
