"""Commands that come before a run: new, check and doctor."""

from __future__ import annotations

import sys
from contextlib import redirect_stdout

import click

import synergy
from synergy.cli.options import guarded, model_option, print_json
from synergy.cli.terminal import say


@click.group()
def new() -> None:
    """Create a scenario or a role."""


@new.command("scenario")
@click.argument("folder", metavar="DIR")
@click.option("--from", "source", metavar="SCENARIO", help="Start from a copy of this one.")
@guarded
def new_scenario(folder: str, source: str | None, as_json: bool) -> None:
    """Create a scenario in DIR."""
    file = synergy.new_scenario(folder, source)
    if as_json:
        print_json({"scenario": str(file)})
    else:
        say(f"Created {file}. Edit it, then run `synergy check {folder}`.")


@new.command("role")
@click.argument("name")
@click.option("--in", "scenario", required=True, metavar="DIR", help="The scenario's folder.")
@guarded
def new_role(name: str, scenario: str, as_json: bool) -> None:
    """Add a role to a scenario."""
    documents = synergy.new_role(name, scenario)
    if as_json:
        print_json({"role": documents.name, "documents": str(documents)})
    else:
        say(f"Added {documents.name}. Edit its title and focus, and put its notes in {documents}.")


@click.command()
@click.argument("scenario")
@guarded
def check(scenario: str, as_json: bool) -> None:
    """Check a scenario without running it."""
    with redirect_stdout(sys.stderr):  # A user's code may print.
        team = synergy.load_team(scenario)
    team.check_rules()
    loaded = team.scenario
    members, phases = [role.name for role in loaded.members], [p.name for p in loaded.phases]
    if as_json:
        print_json(
            {"name": loaded.name, "boss": loaded.leader.name, "members": members, "phases": phases}
        )
    else:
        say(
            f"{loaded.name} is valid. {loaded.leader.name} leads {', '.join(members)} "
            f"through {', '.join(phases)}."
        )


@click.command()
@model_option
@guarded
def doctor(settings: synergy.Settings, as_json: bool) -> None:
    """Check the model, the stores and the keys, and say how to mend each."""
    from synergy.api.doctor import examine

    checks = []
    for check in examine(settings):
        checks.append(check)
        say(check.detail, label=f"{check.status:7}  {check.name}:", err=as_json)
    is_well = all(check.status != "failed" for check in checks)
    if as_json:
        print_json({"ok": is_well, "checks": checks})
    sys.exit(not is_well)


COMMANDS = (new, check, doctor)
