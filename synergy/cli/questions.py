"""Commands that ask and search."""

from typing import Any

import click

import synergy
from synergy.cli.options import (
    docs_option,
    facts_option,
    guarded,
    model_option,
    print_json,
    profile_option,
)
from synergy.cli.terminal import say, show_proof


@click.command()
@click.argument("question")
@click.option("--run", metavar="ID", help="Answer from this run's claims.")
@facts_option
@docs_option
@model_option
@profile_option
@guarded
def ask(
    question: str, model: str | None, profile: str | None, as_json: bool, **options: Any
) -> None:
    """Answer a question from the graph, the solver, tables or documents."""
    answer = synergy.ask(
        question, settings=synergy.Settings.load(model=model, profile=profile), **options
    )
    if as_json:
        print_json(answer.model_dump(mode="json"))
        return
    say(answer.answer)
    say(
        f"\nRoute: {answer.route}" + (f", verdict: {answer.verdict}" if answer.verdict else ""),
        dim=True,
    )
    if answer.logic:
        say(f"Read as: {answer.logic}", dim=True)
    show_proof(answer.proof, dim=True)
    for locator in dict.fromkeys(source.cited for source in answer.sources):
        say(f"Source: {locator}", dim=True)
    for note in answer.notes:
        say(f"Note: {note}", err=True)


@click.command()
@click.argument("query")
@docs_option
@click.option("--role", metavar="NAME", help="Search this role's notes and documents too.")
@click.option("--scenario", metavar="SCENARIO", help="Where the role is, if not built in.")
@click.option("-k", type=int, default=5, metavar="N", help="How many passages at most.")
@model_option
@profile_option
@guarded
def search(
    query: str, model: str | None, profile: str | None, as_json: bool, **options: Any
) -> None:
    """Find and grade passages."""
    evidence = synergy.search(
        query, settings=synergy.Settings.load(model=model, profile=profile), **options
    )
    if as_json:
        print_json(evidence.model_dump(mode="json"))
        return
    say(evidence.grade, label="Grade:")
    for passage in evidence.passages:
        say(f"\n{passage.cited}", bold=True)
        say(passage.text)
    if evidence.web_query:
        say(f"Sent to the web: {evidence.web_query}", err=True)
    for note in evidence.notes:
        say(f"Note: {note}", err=True)


COMMANDS = (ask, search)
