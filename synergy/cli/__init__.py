"""The `synergy` command: parse, call the API, show."""

import gc
import os
import sys

import click

from synergy import tracing
from synergy.cli import (
    audit,
    batches,
    chat,
    comparisons,
    documents,
    kb,
    network,
    runs,
    servers,
    setup,
)


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="synergy-mas")
@click.option("--debug", is_flag=True, hidden=True)
def synergy(debug: bool) -> None:
    """Teams of LLM agents whose conclusions can be checked.

    Exit status: 0 done, 1 failed or stopped, 2 bad input, 3 waiting for you.
    """


for _command in (
    *runs.COMMANDS,
    batches.batch,
    audit.audit,
    chat.chat,
    comparisons.compare,
    kb.kb,
    *network.COMMANDS,
    *documents.COMMANDS,
    *setup.COMMANDS,
    *servers.COMMANDS,
):
    synergy.add_command(_command)


def main() -> None:
    gc.set_threshold(50_000, 20, 50)  # Imports and journals make many objects that stay.
    try:
        synergy(prog_name="synergy")
    except SystemExit as done:
        # A normal exit would wait for a download or for the local model's current reply.
        # Everything worth keeping is in the journal by now.
        try:
            tracing.flush()
            sys.stdout.flush()
            sys.stderr.flush()
        finally:
            os._exit(done.code if isinstance(done.code, int) else 1)
