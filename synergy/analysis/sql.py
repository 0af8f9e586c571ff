"""Names and values written into SQL, so that a file's text stays text."""

import re
from functools import cache


def name(text: str) -> str:
    """Quoted only if it must be, since people read these queries."""
    is_plain = re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", text) and text.lower() not in _keywords()
    return text if is_plain else '"' + text.replace('"', '""') + '"'


def literal(value: object) -> str:
    if isinstance(value, bool | int | float):
        return repr(value).lower()
    return "'" + str(value).replace("'", "''") + "'"


@cache
def _keywords() -> frozenset[str]:
    import duckdb

    with duckdb.connect() as connection:
        query = "SELECT keyword_name FROM duckdb_keywords() WHERE keyword_category != 'unreserved'"
        return frozenset(word for (word,) in connection.execute(query).fetchall())
