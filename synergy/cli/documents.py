"""The command that adds documents."""

from typing import Any

import click

import synergy
from synergy.cli.options import guarded, print_json
from synergy.cli.terminal import say


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--role", metavar="NAME", help="The one role that may see them, or `all`.")
@click.option("--scenario", metavar="SCENARIO", help="Where the role is, if not built in.")
@guarded
def ingest(as_json: bool, **options: Any) -> None:
    """Add files and folders for every later command and run.

    With no PATH, bring them all up to date and list them.
    """
    done = synergy.ingest(**options)
    for note in done.notes:
        say(f"Note: {note}", err=True)
    if as_json:
        print_json(done.model_dump(mode="json"))
        return
    if not options["paths"]:
        for path, role in done.library.items():
            say(f"{path}  ({role or 'all'})")
    say(
        f"Files: {done.added} added, {done.changed} changed, {done.removed} removed, "
        f"{done.unchanged} unchanged, {len(done.skipped)} skipped. "
        f"Passages: {done.passages:,}. Tables: {done.tables}."
    )
