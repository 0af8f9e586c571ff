"""The command that runs a team over many rows."""

from __future__ import annotations

import signal
import sys
from contextlib import redirect_stdout
from typing import Any

import click

import synergy
from synergy.cli.options import (
    docs_option,
    facts_option,
    guarded,
    input_option,
    limit_options,
    model_options,
    print_json,
)
from synergy.cli.terminal import say

_SHOWN = 10
_ADVICE = {
    "failed": "The same command tries the failed rows again.",
    "stopped": "The same command goes on with the stopped rows. Raise the limit, if they met one.",
    "pending": "The same command goes on with the pending rows.",
    "waiting": "Answer each waiting row with `synergy resume RUN`, and give this command again.",
}


@click.command()
@click.argument("scenario")
@click.argument("file")
@input_option
@click.option("--out", metavar="FILE", help="Where to write the table: .csv or .jsonl.")
@click.option("--concurrency", type=int, metavar="N", help="Rows at once. By default 4.")
@docs_option
@facts_option
@limit_options
@click.option("--id", metavar="ID", help="A name for the batch. A new one starts afresh.")
@model_options
@guarded
def batch(
    scenario: str, file: str, settings: synergy.Settings, as_json: bool, **options: Any
) -> None:
    """Run a team on each row of a CSV or JSONL file. Limits are for each row.

    The columns are the scenario's inputs. The same command goes on from where it stopped.
    """
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with redirect_stdout(sys.stderr):  # A user's code may print.
            result = synergy.load_team(scenario, settings).batch(file, **options)
    except KeyboardInterrupt:
        raise synergy.SynergyError("Interrupted. The same command goes on from here.") from None
    _explain(result)
    if as_json:
        print_json(result.model_dump(mode="json", exclude={"rows"}))
    else:
        counts = ", ".join(f"{count:,} {status}" for status, count in result.counts.items())
        from synergy.records import Usage

        used = f"{result.tokens:,} tokens, {Usage(cost=result.cost).price}"
        say(f"Batch {result.id}: {counts}. {used}.\nTable: {result.file}")
    if left := result.counts.keys() - {"finished"}:
        sys.exit(3 if left == {"waiting"} else 1)


def _explain(result: synergy.BatchResult) -> None:
    for note in result.notes:
        say(f"Note: {note}", err=True)
    troubled = [row for row in result.rows if row.error]
    for row in troubled[:_SHOWN]:
        run, error = f" ({row.run})" * bool(row.run), " ".join(str(row.error).split())
        say(f"Row {row.number}{run}, {row.status}: {error}", err=True)
    if more := len(troubled[_SHOWN:]):
        say(f"The table has {more:,} more.", err=True)
    if result.stop_reason:
        say(f"Stopped: {result.stop_reason}", err=True)
    for status in (status for status in _ADVICE if status in result.counts):
        say(_ADVICE[status], err=True)
