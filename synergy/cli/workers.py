"""The `worker` command."""

import json
import signal
import sys
from contextlib import redirect_stdout, suppress

import click

import synergy
from synergy.cli.options import guarded
from synergy.cli.terminal import log_to_terminal, say


@click.command()
@click.option(
    "--concurrency",
    type=click.IntRange(1, 500),
    metavar="N",
    help="Jobs at once on each worker, the others too. At first it is 4.",
)
@guarded
def worker(concurrency: int | None, as_json: bool) -> None:
    """Take runs and comparison items from the queue at SYNERGY_DATABASE_URL."""
    from synergy.api.worker import Worker

    log_to_terminal()
    made, out = Worker(synergy.Settings.load(), concurrency), sys.stdout

    def ready() -> None:
        if as_json:  # One line, as a script waits for it.
            click.echo(json.dumps({"worker": made.name}), out)
        say(f"Worker {made.name} is ready. Ctrl-C hands its runs to the others.", err=True)

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), redirect_stdout(sys.stderr):  # A user's code may print.
        made.work_forever(ready)
