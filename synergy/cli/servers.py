"""Commands that work until they are stopped: serve and worker."""

import json
import signal
import sys
from contextlib import redirect_stdout, suppress
from typing import Any

import click

import synergy
from synergy.cli.options import guarded, model_option, profile_option
from synergy.cli.terminal import log_to_terminal, say


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8765,
    metavar="N",
    help="8765 by default. 0 takes a free one.",
)
@click.option(
    "--host",
    default="127.0.0.1",
    metavar="ADDRESS",
    help="Any but loopback needs SYNERGY_TOKEN.",
)
@click.option(
    "--allow-host",
    "allowed_hosts",
    multiple=True,
    metavar="NAME",
    help="A name by which clients reach it. Needs SYNERGY_TOKEN. Repeatable.",
)
@click.option(
    "--scenario",
    "scenarios",
    multiple=True,
    metavar="PATH",
    help="A scenario of your own to offer. Repeatable.",
)
@model_option
@profile_option
@guarded
def serve(model: str | None, profile: str | None, as_json: bool, **options: Any) -> None:
    """Serve the console, the JSON API, OpenAI's chat routes and the registry."""
    from synergy.web.server import Server

    log_to_terminal()
    with redirect_stdout(sys.stderr):  # A user's code may print.
        server = Server(synergy.Settings.load(model=model, profile=profile), **options)
    if as_json:
        click.echo(json.dumps({"url": server.url}))  # One line, as a script waits for it.
    say(f"The console is at {server.url}. Ctrl-C stops it.", err=as_json)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), redirect_stdout(sys.stderr):
        server.serve_forever()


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


COMMANDS = (serve, worker)
