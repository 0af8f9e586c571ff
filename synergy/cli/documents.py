"""Commands on the user's documents and tables: ask, search, analyze and ingest."""

from __future__ import annotations

from typing import Any

import click

import synergy
from synergy.cli.options import (
    design_options,
    docs_option,
    facts_option,
    guarded,
    model_options,
    print_json,
)
from synergy.cli.terminal import say, show_memo, show_proof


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
        return print_json(done)
    if not options["paths"]:
        for path, role in done.library.items():
            say(f"{path}  ({role or 'all'})")
    say(
        f"Files: {done.added} added, {done.changed} changed, {done.removed} removed, "
        f"{done.unchanged} unchanged, {len(done.skipped)} skipped. "
        f"Passages: {done.passages:,}. Tables: {done.tables}."
    )


@click.command()
@click.argument("question")
@click.option("--run", metavar="ID", help="Answer from this run's claims.")
@facts_option
@docs_option
@click.option(
    "--suppose", multiple=True, metavar="TEXT", help="Answer as if this held. Nothing is stored."
)
@model_options
@guarded
def ask(question: str, settings: synergy.Settings, as_json: bool, **options: Any) -> None:
    """Answer a question from the graph, the solver, tables or documents."""
    answer = synergy.ask(question, settings=settings, **options)
    if as_json:
        return print_json(answer)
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
    for query in filter(None, dict.fromkeys([answer.query, *(s.query for s in answer.sources)])):
        say(f"Query: {query}", dim=True)
    for note in answer.notes:
        say(f"Note: {note}", err=True)


@click.command()
@click.argument("query")
@docs_option
@click.option("--role", metavar="NAME", help="Search this role's notes and documents too.")
@click.option("--scenario", metavar="SCENARIO", help="Where the role is, if not built in.")
@click.option("-k", type=int, default=5, metavar="N", help="How many passages at most.")
@model_options
@guarded
def search(query: str, settings: synergy.Settings, as_json: bool, **options: Any) -> None:
    """Find and grade passages."""
    evidence = synergy.search(query, settings=settings, **options)
    if as_json:
        return print_json(evidence)
    say(evidence.grade, label="Grade:")
    for passage in evidence.passages:
        say(f"\n{passage.cited}", bold=True)
        say(passage.text)
    if evidence.web_query:
        say(f"Sent to the web: {evidence.web_query}", err=True)
    for note in evidence.notes:
        say(f"Note: {note}", err=True)


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--goal", default="", metavar="TEXT", help="What you want to know.")
@design_options
@click.option("--rules", metavar="FILE", help="A .lp file in place of kb/experiment.lp.")
@click.option("--sql", metavar="QUERY", help="Only run this SELECT, such as a finding's query.")
@guarded
def analyze(
    paths: tuple[str, ...], sql: str | None, experiment: dict[str, Any], as_json: bool, **more: Any
) -> None:
    """Check tables, compare an experiment's arms and write a report, with no chat model."""
    if sql is not None:
        return _query(paths, sql, as_json)
    found = synergy.analyze(paths, **more, **experiment)
    if as_json:
        return print_json(found)
    show_memo(found.memo)
    say(f"\nReport: {found.report}\n        {found.report_html}")


def _query(paths: tuple[str, ...], query: str, as_json: bool) -> None:
    from synergy.api.analysis import select
    from synergy.tables.results import as_text, plain

    found = select(paths, query, synergy.Settings.load())
    if as_json:
        rows = [list(map(plain, row)) for row in found.rows]
        print_json({"columns": found.columns, "rows": rows, "cut": found.cut})
    else:
        say(as_text(found))


COMMANDS = (ask, search, analyze, ingest)
