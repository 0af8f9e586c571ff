"""CSV whose text stays text in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
# A spreadsheet set to another separator splits cells there, whatever the quotes.
_INNER_FORMULA = re.compile(r'(?<=[;\t\r\n])(?=[ "]*[=+\-@])')


def as_csv(rows: Iterable[Mapping[str, object]], columns: Sequence[str] = ()) -> str:
    """With a byte order mark, without which Excel misreads UTF-8. No rows need `columns`."""
    cells = [{_inert(name): _inert(value) for name, value in row.items()} for row in rows]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(cells[0] if cells else columns))
    writer.writeheader()
    writer.writerows(cells)
    return "\ufeff" + text.getvalue()


def _inert(value: object) -> object:
    if not isinstance(value, str):
        return value
    return "'" * bool(_FORMULA.match(value)) + _INNER_FORMULA.sub("'", value)
