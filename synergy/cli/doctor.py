"""The `doctor` command."""

import sys

import click

import synergy
from synergy.cli.options import guarded, model_option, print_json
from synergy.cli.terminal import say


@click.command()
@model_option
@guarded
def doctor(model: str | None, as_json: bool) -> None:
    """Check the model, the stores and the keys, and say how to mend each."""
    from synergy.api.doctor import examine

    checks = []
    for check in examine(synergy.Settings.load(model=model)):
        checks.append(check)
        say(check.detail, label=f"{check.status:7}  {check.name}:", err=as_json)
    is_well = all(check.status != "failed" for check in checks)
    if as_json:
        print_json({"ok": is_well, "checks": [check.model_dump() for check in checks]})
    sys.exit(not is_well)
