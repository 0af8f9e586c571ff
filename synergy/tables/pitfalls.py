"""Sums and means that a model's SQL may ask for, but that the columns' meaning rules out."""

from synergy.errors import QueryError
from synergy.tables.database import Database
from synergy.tables.schema import Column

_ADDING = ("sum", "avg", "mean", "fsum", "favg")


def check_aggregates(query: str, db: Database) -> None:
    """Raises QueryError, which says what to do instead."""
    nodes = db.nodes(query)
    columns = {c.name.lower(): c for table in db.named_in(query) for c in table.columns}
    used = {node["column_names"][-1].lower() for node in nodes if "column_names" in node}
    for node in (node for node in nodes if node.get("function_name") in _ADDING):
        arguments = [argument["expression"] for argument in node.get("arguments", ())]
        name = arguments[0].get("column_names", [""])[-1].lower() if arguments else ""
        if name in columns and (fault := _fault(columns[name], used)):
            raise QueryError(fault)


def _fault(column: Column, used: set[str]) -> str:
    if column.role == "id":
        return f"{column.name} is an id. Count it, and do not add it up."
    if column.currency and column.currency.lower() not in used:
        return f"{column.name} is in several currencies. Group or filter by {column.currency}."
    if column.own_total:
        return column.overlap
    if column.measured_by and column.measured_by.lower() not in used:
        return f"{column.name} holds several measures. Group or filter by {column.measured_by}."
    if column.role == "rate" and (ratio := column.ratio):
        return f"{column.name} is a rate. Use sum({ratio.top}) / sum({ratio.bottom})."
    return ""
