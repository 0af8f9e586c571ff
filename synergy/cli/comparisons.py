"""The command that compares systems."""

from __future__ import annotations

import signal
import sys
import time
from contextlib import redirect_stdout
from dataclasses import replace
from datetime import timedelta
from typing import Any

import click

import synergy
from synergy.cli.options import guarded, model_options, print_json, problem_options
from synergy.cli.terminal import say


@click.command()
@click.argument("scenario", required=False)
@click.option(
    "--suite",
    metavar="NAME",
    help="`cases`, `policies`, `decisions`, a folder of cases, or JSONL, JSON or CSV.",
)
@click.option(
    "--systems",
    metavar="A,B",
    help="team, agent, agent-pooled, direct, pooled, cot, self-consistency, tot, rag, solver, "
    "team-no-logic, team-no-rag, team-no-beliefs, team-no-critic, or FILE.py:FUNCTION.",
)
@click.option("--limit", type=int, metavar="N", help="Take the suite's first N items.")
@click.option("--sample", type=int, metavar="N", help="Draw N of the suite's items.")
@click.option("--skip", type=int, default=0, metavar="N", help="Leave out the first N items.")
@click.option("--seed", type=int, default=0, metavar="S", help="For --sample and the generators.")
@click.option("--depth", type=int, metavar="N", help="Rules to an answer, in `policies`.")
@problem_options
@click.option("--max-turns", type=int, metavar="N", help="Stop the team after this many turns.")
@click.option("--judge", metavar="MODEL", help="Have this model judge the reports or memos.")
@click.option("--match-budget", is_flag=True, help="Give baselines the team's tokens.")
@click.option("--concurrency", type=int, metavar="N", help="Answers in progress at once.")
@click.option("--no-cache", is_flag=True, help="Make every call anew, and keep none.")
@model_options
@guarded
def compare(
    systems: str | None, settings: synergy.Settings, no_cache: bool, as_json: bool, **options: Any
) -> None:
    """Compare the team with single-model baselines, on a scenario or on a suite."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    settings = replace(settings, cache=False) if no_cache else settings
    names = None if systems is None else [n.strip() for n in systems.split(",") if n.strip()]
    try:
        # What a user's system prints must not end up in the JSON.
        with redirect_stdout(sys.stderr):
            result = synergy.compare(
                systems=names, settings=settings, progress=_Progress(), **options
            )
    except KeyboardInterrupt:
        advice = "" if settings.cache is False else " Run the same command to go on."
        raise synergy.SynergyError(f"Interrupted.{advice}") from None
    if as_json:
        print_json(result)
    else:
        _show(result)
    if all(system.failed == system.n for system in result.systems.values()):
        say("Error: every answer failed. The report has the reasons.", err=True)
        sys.exit(1)


class _Progress:
    """One line that is rewritten in a terminal. In a log, a new line every few seconds."""

    def __init__(self) -> None:
        self._shown = 0.0

    def __call__(self, done: int, total: int, seconds_left: float | None) -> None:
        live = sys.stderr.isatty()
        if 0 < done < total and time.monotonic() - self._shown < (0.1 if live else 5):
            return
        self._shown = time.monotonic()
        line = f"{done}/{total} done"
        if seconds_left is not None:
            line += f", about {timedelta(seconds=round(seconds_left))} left"
        click.echo(f"\r{line:50}" if live else line, err=True, nl=not live or done == total)


def _show(result: synergy.Comparison) -> None:
    from synergy.comparison.tables import notes, tables
    from synergy.comparison.verdict import verdict

    say(f"{result.title}, on {result.model}", bold=True)
    say(verdict(result))
    for table in tables(result):
        say(f"\n{table.title}", bold=True)
        rows = [{head: head for head in row} for row in table.rows[:1]] + table.rows
        widths = {head: max(len(row[head]) for row in rows) for row in rows[:1] for head in row}
        for row in rows:
            say("  ".join(cell.ljust(widths[head]) for head, cell in row.items()).rstrip())
        say(table.footnote, dim=True)
    say("")
    for note in notes(result):
        say(f"Note: {note}")
    say(f"Report: {result.report}\nBeside it: results.json, systems.csv and items.csv")
