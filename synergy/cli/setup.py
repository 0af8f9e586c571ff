"""Commands that come before a run: new, check and doctor."""

from __future__ import annotations

import sys
from contextlib import redirect_stdout
from pathlib import Path

import click

import synergy
from synergy.cli.options import guarded, model_option, model_options, print_json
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
@click.argument("scenario", metavar="SCENARIO|POLICY")
@click.argument("more", nargs=-1, metavar="[POLICY]...")
@model_options
@guarded
def check(scenario: str, more: tuple[str, ...], settings: synergy.Settings, as_json: bool) -> None:
    """Check a scenario without running it, or compile a policy and review its rulebook."""
    from synergy.scenario.facts import names_a_file

    if more or (names_a_file(scenario) and not Path(scenario).is_dir()):
        return _check_policy(synergy.check_policy([scenario, *more], settings), as_json)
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


def _check_policy(found: synergy.PolicyCheck, as_json: bool) -> None:
    if as_json:
        print_json(found)
        sys.exit(not found.ok)
    for path in found.rulebooks:
        say(path, label="Rulebook:")
    for id in found.edited:
        say(found.rules[id], label=f"Edited, {id} now reads:")
    for left in found.untranslated:
        quotes = " ".join(f"“{quote.text}” ({quote.at})" for quote in left.quotes)
        risk = f" Answers that rest on {', '.join(left.affects)} are unknown." * bool(left.affects)
        say(f"{quotes} {left.why}{risk}", label="\nNot translated:")
    for difference in found.differences:
        say(difference, label="\nTranslations differed:")
    for fault in found.faults:
        quotes = "".join(f"\n  “{quote}”" for quote in fault.quotes)
        say(f"{fault.text} ({', '.join(fault.rules)}){quotes}", label=f"\n{fault.kind.title()}:")
    for case in (case for case in found.cases if not case.passed):
        said = f"{case.answer.question} Expected {case.expected}, but: {case.answer.answer}"
        say(said, label=f"\nFailed, {case.place}:")
    kinds = [fault.kind for fault in found.faults]
    counts = (
        f"{kind.title()}s: {kinds.count(kind)}" for kind in ("gap", "overlap", "contradiction")
    )
    passed = sum(case.passed for case in found.cases)
    say(
        f"\nRules: {len(found.rules)}. Not translated: {len(found.untranslated)}. "
        f"{'. '.join(counts)}. Cases passed: {passed} of {len(found.cases)}."
    )
    sys.exit(not found.ok)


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
