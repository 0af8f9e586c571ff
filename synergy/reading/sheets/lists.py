"""Several columns that hold one list: a name that repeats, or the boxes under one question."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from synergy.reading.sheets.cells import Raw, Row, is_label, is_missing, shown
from synergy.reading.sheets.columns import SEPARATOR, Origin
from synergy.reading.sheets.levels import Name
from synergy.reading.sheets.periods import period

_OPTION = re.compile(r"(.+?) (?:[-–] (.+)|\[(.+)\])")


def join_lists(
    names: list[Name], rows: list[Row], origin: Origin
) -> tuple[list[Name], list[Row], set[Name]]:
    """The table with one column for each list, and the names of those columns."""
    counts = Counter(names)
    split = [_split(name) if counts[name] == 1 else (" ".join(name), "") for name in names]
    joined: dict[int, tuple[Name, list[Raw]]] = {}
    gone: set[int] = set()
    for stem, group in groupby(range(len(names)), lambda index: split[index][0]):
        if not (block := list(group))[1:] or not stem:
            continue
        columns = {
            i: ["" if is_missing(r.cells[i]) else shown(r.cells[i]) for r in rows] for i in block
        }
        if len({names[index] for index in block}) == 1:
            name, chosen = names[block[0]], columns if _is_list(list(columns.values())) else {}
        else:
            options = _without_common_start({index: split[index][1] for index in block})
            name, chosen = (stem,), _ticked(stem, options, columns)
        if len(chosen) > 1:
            joined[min(chosen)] = (
                name,
                [_joined(cells) for cells in zip(*chosen.values(), strict=True)],
            )
            gone |= chosen.keys() - {min(chosen)}
            origin.note(f'the {len(chosen)} columns of "{" ".join(name)}" are read as one list.')
    if not joined:
        return names, rows, set()
    kept = [index for index in range(len(names)) if index not in gone]
    rows = [
        Row(row.number, [joined[i][1][n] if i in joined else row.cells[i] for i in kept])
        for n, row in enumerate(rows)
    ]
    names = [joined[index][0] if index in joined else names[index] for index in kept]
    return names, rows, {name for name, _ in joined.values()}


def _split(name: Name) -> tuple[str, str]:
    """The question and the option, as in "Which? - Mail" and "Which? [Mail]"."""
    if len(name) > 1:
        return " ".join(name[:-1]), name[-1]
    found = _OPTION.fullmatch(text := "".join(name))
    return (found[1], found[2] or found[3]) if found else (text, "")


def _without_common_start(options: dict[int, str]) -> dict[int, str]:
    """Some tools put the kind of answer between the question and each option."""
    starts = Counter(text.partition(" - ")[0] + " - " for text in options.values())
    start, count = starts.most_common(1)[0]
    return {i: text.removeprefix(start) for i, text in options.items()} if count > 1 else options


def _joined(cells: Sequence[str]) -> str:
    return SEPARATOR.join(cell.replace(SEPARATOR, ", ") for cell in cells if cell)


def _is_list(columns: Sequence[Sequence[str]]) -> bool:
    """Lists are of words or of a few numbers, differ in length and name nothing twice."""
    rows = list(zip(*columns, strict=True))
    lists = [[cell for cell in row if cell] for row in rows]
    values = {cell for cells in lists for cell in cells}
    if all(map(all, rows)):
        return False
    packed = all(all(row[: len(cells)]) for row, cells in zip(rows, lists, strict=True))
    shared = sum(len(set(column) - {""}) for column in columns) > len(values)
    if 2 * sum(map(is_label, values)) <= len(values):  # Such as versions, and not two amounts.
        is_reused = 2 * len(values) <= sum(map(len, lists))
        return packed and shared and is_reused and all(len(set(c)) == len(c) for c in lists)
    packed = packed and (len(columns) > 2 or not all(lists))
    return (packed or shared) and all(len(set(cells)) == len(cells) for cells in lists)


def _ticked(
    question: str, options: dict[int, str], columns: dict[int, list[str]]
) -> dict[int, list[str]]:
    """The columns that hold their own option or one common tick, each with its option."""
    values = {index: set(column) - {""} for index, column in columns.items()}
    boxes = [index for index in columns if values[index] <= {options[index]}]
    if not any(values[index] for index in boxes):
        boxes = [index for index in columns if len(values[index]) < 2]
        ticks = {tick for index in boxes for tick in values[index]}
        is_tick = len(ticks) == 1 and all(tick == "1" or is_label(tick) for tick in ticks)
        if not is_tick or len(boxes) < len(columns) - 1 or period(question):
            return {}
        if all(all(columns[index]) for index in boxes):
            return {}
    return {index: [cell and options[index] for cell in columns[index]] for index in boxes}
