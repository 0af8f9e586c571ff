"""Commands that work until they are stopped: serve, mcp and worker."""

from __future__ import annotations

import json
import signal
import sys
from contextlib import redirect_stdout, suppress
from typing import Any

import click

import synergy
from synergy.cli.options import guarded, host_option, model_options, serving
from synergy.cli.terminal import log_to_terminal, say

_scenarios_option = click.option(
    "--scenario",
    "scenarios",
    multiple=True,
    metavar="PATH",
    help="A scenario of your own to offer. Repeatable.",
)


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8765,
    metavar="N",
    help="8765 by default. 0 takes a free one.",
)
@host_option
@click.option(
    "--allow-host",
    "allowed_hosts",
    multiple=True,
    metavar="NAME",
    help="A name by which clients reach it. Needs SYNERGY_TOKEN. Repeatable.",
)
@_scenarios_option
@model_options
@guarded
def serve(settings: synergy.Settings, as_json: bool, **options: Any) -> None:
    """Serve the console, the JSON API, OpenAI's chat routes and the registry."""
    from synergy.web.server import Server

    log_to_terminal()
    with redirect_stdout(sys.stderr):  # A user's code may print.
        server = Server(settings, **options)
    if as_json:
        click.echo(json.dumps({"url": server.url}))  # One line, as a script waits for it.
    say(f"The console is at {server.url}. Ctrl-C stops it.", err=as_json)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), redirect_stdout(sys.stderr):
        server.serve_forever()


@click.command()
@click.argument("folders", nargs=-1, required=True, metavar="FOLDER...")
@_scenarios_option
@model_options
@guarded
def mcp(settings: synergy.Settings, as_json: bool, **options: Any) -> None:
    """Serve audit, analyze, ask, search and run to an MCP client, on these folders' files."""
    from synergy.tools.servers import check_installed

    check_installed()
    from synergy.mcp import server

    log_to_terminal()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        server.serve(settings=settings, **options)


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
    from synergy.api.queued.worker import Worker

    with serving(as_json) as ready:
        made = Worker(synergy.Settings.load(), concurrency)
        said = f"Worker {made.name} is ready. Ctrl-C hands its runs to the others."
        made.work_forever(lambda: ready({"worker": made.name}, said))


COMMANDS = (serve, mcp, worker)
