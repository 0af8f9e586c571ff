"""What a table can say to an open question: its columns, and where its groups differ most."""

from collections.abc import Sequence
from dataclasses import replace

from synergy.records import Source
from synergy.tables import wording
from synergy.tables.profile import Field
from synergy.tables.query import Condition, Group, Query
from synergy.tables.storage import Table

_SHOWN_VALUES = 6
_MOST_GROUPS = 12
_MOST_COLUMNS = 40
_MOST_CONTRASTS = 12
_SMALLEST_GROUP = 0.02


def outline(table: Table) -> Source:
    """The columns, so that a member knows what to ask."""
    profile = table.profile
    columns = "; ".join(map(_column, profile.fields))
    text = (
        f"The table {profile.locator} has {profile.rows:,} {profile.noun}. Its columns: {columns}."
    )
    source = Source.of("table", f"{profile.locator} › columns", text)
    return source.model_copy(update={"audience": table.audience})


def contrasts(table: Table, query: Query, columns: Sequence[Field]) -> list[list[Source]]:
    """Column by column, the groups in which the measure is highest and lowest; then the whole.

    The columns given come with all their groups. With none, those that tell most are taken.
    """
    (overall,) = table.compute(query)
    measured = query.field or query.outcome[0].field
    fields = [f for f in table.profile.fields if f != measured and _can_group(f)]
    asked = [field for field in fields if field in columns]
    found = [_groups(table, query, field, overall) for field in (asked or fields)[:_MOST_COLUMNS]]
    found = sorted((g for g in found if g[1:]), key=lambda groups: -_spread(groups, overall))
    shown = [groups if asked else [groups[0], groups[-1]] for groups in found[:_MOST_CONTRASTS]]
    return [[wording.source(table, query, g) for g in groups] for groups in [*shown, [overall]]]


def _groups(table: Table, query: Query, field: Field, overall: Group) -> list[Group]:
    """Not the very small ones, nor a "not applicable" beside Yes and No."""
    if field.yes is not None and field.no is not None:
        query = replace(query, where=(Condition(field, "=", (field.yes, field.no)),))
    groups = table.compute(replace(query, by=field, order="highest"))
    return [group for group in groups if group.rows >= _SMALLEST_GROUP * overall.rows]


def _can_group(field: Field) -> bool:
    return not field.is_key and (field.kind == "number" or field.distinct <= _MOST_GROUPS)


def _spread(groups: Sequence[Group], overall: Group) -> float:
    """The variance between the groups, which does not favour a small and extreme one."""
    return sum(g.rows * (float(g.value or 0) - float(overall.value or 0)) ** 2 for g in groups)


def _column(field: Field) -> str:
    if field.doubt:
        held = "unclear, so not computed on"
    elif field.kind != "text" and field.distinct > 2:
        held = " to ".join(wording.written(end, field.unit, 2) for end in (field.low, field.high))
    elif field.distinct <= _SHOWN_VALUES and len(field.values) == field.distinct:
        held = ", ".join(map(wording.written, field.values)) or "empty"
    else:
        held = f"{field.distinct:,} different values"
    return f"{field.name} ({held})"
