"""A comparison's files: JSON, two CSVs and one self-contained page with its plots."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from synergy.comparison import tables
from synergy.comparison.results import (
    NO_DIFFERENCE,
    Comparison,
    Marks,
    Pair,
    Scores,
    Share,
    SystemResult,
)
from synergy.comparison.systems import about
from synergy.comparison.verdict import verdict
from synergy.files import write_text
from synergy.text.spreadsheets import as_csv

_PERCENTS = {n / 4: f"{25 * n}%" for n in range(5)}
_LINE = 0.06
_NESTED = {"ci95", "notes", "scores", "tokens_ci95", "cases", "kinds"}


@dataclass(frozen=True)
class Mark:
    label: str
    value: float
    low: float
    high: float
    x: float = 0
    label_at: float = 0
    faint: bool = False
    across: tuple[float, float] = (0, 0)
    """The interval of `x`."""


@dataclass(frozen=True)
class Plot:
    """Places go from 0 to 1 along each axis. The template draws them."""

    title: str
    marks: list[Mark]
    ticks: dict[float, str]


def write_files(comparison: Comparison) -> None:
    write_text(comparison.json_file, comparison.model_dump_json(indent=2) + "\n")
    systems = (_flat(name, result) for name, result in comparison.systems.items())
    write_text(comparison.csv_file, as_csv(systems))
    answers = (
        {"id": item.id, "system": name, "question": item.question, "expected": item.answer}
        | outcome.model_dump(exclude={"sources", "marks"})
        | _marks(item.kind, outcome.marks)
        | {"notes": " ".join(outcome.notes)}
        for item in comparison.items
        for name, outcome in item.systems.items()
    )
    write_text(comparison.items_csv_file, as_csv(answers))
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
            verdict=verdict(comparison),
            about=about,
            tables=tables.tables(comparison),
            notes=tables.notes(comparison),
            scatter=_against_tokens(comparison),
            intervals=_intervals(comparison),
        ),
    )


def _marks(kind: str | None, marks: Marks | None) -> dict[str, object]:
    if not marks:
        return {}
    false = " | ".join(marks.false_statements or ())
    return {"kind": kind, "figure": marks.figure, "trap": marks.trap, "false_statements": false}


def _flat(name: str, result: SystemResult) -> dict[str, object]:
    row = {"system": name} | result.model_dump(exclude=_NESTED)
    if result.tokens_ci95:
        row |= dict(zip(("tokens_low", "tokens_high"), result.tokens_ci95, strict=True))
    for score in ("figure", "trap", "with_false_statements") if result.cases else ():
        share: Share | None = getattr(result.cases, score)
        row[score] = share.count / share.n if share else None
    if result.ci95:
        return row | {"ci95_low": result.ci95[0], "ci95_high": result.ci95[1]}
    return row | (
        result.scores.model_dump() if result.scores else dict.fromkeys(Scores.model_fields)
    )


def _against_tokens(comparison: Comparison) -> Plot:
    """Tokens on a log scale, because a team can cost a hundred times what one call does."""
    logs = {n: math.log10(max(r.tokens_per_item, 1)) for n, r in _ran(comparison).items()}
    first = math.floor(min(logs.values(), default=0))
    span = math.floor(max(logs.values(), default=0)) + 1 - first
    marks: list[Mark] = []
    for name, result in sorted(_ran(comparison).items(), key=lambda pair: -_height(pair[1])):
        x, y = (logs[name] - first) / span, _height(result)
        # A label moves down until it is clear of those beside it.
        taken = [mark.label_at - _LINE for mark in marks if abs(mark.x - x) < 0.25]
        ends = ((math.log10(max(end, 1)) - first) / span for end in result.tokens_ci95 or ())
        left, right = [min(max(end, 0), 1) for end in ends] or (x, x)
        low, high = result.ci95 or (y, y)
        marks.append(Mark(name, y, low, high, x, min([y, *taken]), across=(left, right)))
    lowest = min((mark.label_at for mark in marks), default=0)
    if lowest < 0:
        marks = [replace(m, label_at=m.label_at - lowest) if m.label_at < 0.5 else m for m in marks]
    measure = "Accuracy" if comparison.kind == "suite" else "Facts supported"
    measure = "Right decisions" if comparison.marker else measure
    ticks = {n / span: f"{10 ** (first + n):,}" for n in range(span + 1)}
    return Plot(f"{measure} against tokens per item", marks, ticks)


def _intervals(comparison: Comparison) -> list[Plot]:
    ran = _ran(comparison)
    systems = [Mark(n, _height(r), *r.ci95) for n, r in ran.items() if r.ci95]
    pairs = [
        Mark(
            f"{pair.a} - {pair.b}",
            (pair.difference + 1) / 2,
            (pair.ci95[0] + 1) / 2,
            (pair.ci95[1] + 1) / 2,
            faint=pair.verdict == NO_DIFFERENCE,
        )
        for pair in comparison.pairs
        if isinstance(pair, Pair) and pair.a in ran and pair.b in ran
    ]
    points = {n / 4: f"{50 * n - 100:+}".replace("+0", "0") for n in range(5)}
    plots = [
        Plot("Accuracy, with 95% intervals", systems, _PERCENTS),
        Plot("Differences in points, with 95% intervals (grey: none shown)", pairs, points),
    ]
    return [plot for plot in plots if plot.marks]


def _ran(comparison: Comparison) -> dict[str, SystemResult]:
    return {name: r for name, r in comparison.systems.items() if not r.has_crashed}


def _height(result: SystemResult) -> float:
    if result.scores:
        return (result.scores.facts_supported or 0) / (result.scores.facts or 1)
    return result.accuracy or 0
