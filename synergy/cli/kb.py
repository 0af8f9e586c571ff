"""Commands on a run's knowledge graph."""

import json

import click

import synergy
from synergy.cli.options import docs_option, guarded, print_json
from synergy.cli.terminal import say, show_proof

run_option = click.option("--run", metavar="ID", help="The run. By default, the latest.")


@click.group()
def kb() -> None:
    """Look into, correct and move a run's knowledge graph."""


@kb.command()
@click.argument("claim")
@run_option
@guarded
def why(claim: str, run: str | None, as_json: bool) -> None:
    """Show what a claim rests on. CLAIM is its id or some of its words."""
    found = synergy.open_kb(run).why(claim)
    if as_json:
        return print_json(found)
    say(found.text, bold=True)
    say(f"{found.status}, by {found.by} in turn {found.turn} of run {found.run} (id {found.id})")
    if found.logic:
        say(found.logic, label="Logic:")
    show_proof(found.proof)
    for source in found.sources:
        say(f"{source.source}: {source.text}", label="Source:")
    for conflict in found.conflicts:
        others = (f"{c.text} ({c.by})" for c in conflict.claims if c.id != found.id)
        say(" ".join(others), label="In conflict with:")
    for note in found.notes:
        say(note)


@kb.command()
@click.argument("claim")
@click.option("--reason", default="", metavar="TEXT", help="Shown in the report.")
@run_option
@guarded
def retract(claim: str, reason: str, run: str | None, as_json: bool) -> None:
    """Withdraw a claim and what was derived from it."""
    withdrawn = synergy.open_kb(run).retract(claim, reason)
    if as_json:
        print_json({"retracted": withdrawn})
    else:
        lines = [f"Retracted: {claim.text} ({claim.by})" for claim in withdrawn]
        say("\n".join(lines) or "It was retracted already.")


@kb.command()
@click.argument("query")
@run_option
@docs_option
@guarded
def cypher(query: str, run: str | None, docs: tuple[str, ...], as_json: bool) -> None:
    """Run one read-only Cypher statement."""
    table = synergy.open_kb(run, docs=docs).cypher(query)
    if as_json:
        return print_json(table)
    say("\t".join(table.columns), bold=True)
    for row in table.rows:
        cells = (c if isinstance(c, str) else json.dumps(c, ensure_ascii=False) for c in row)
        say("\t".join(" ".join(cell.split()) for cell in cells))
    if table.cut:
        say(f"Note: only the first {len(table.rows):,} rows are shown.", err=True)


@kb.command()
@run_option
@guarded
def merges(run: str | None, as_json: bool) -> None:
    """List the names that were taken for one thing."""
    found = _with_merges(run).merges()
    if as_json:
        return print_json({"merges": found})
    lines = (
        f"{m.id}  {m.one.label} is {m.other.label} (by {m.by}{', undone' * m.undone})"
        for m in found
    )
    say("\n".join(lines) or "No names have been merged.")


@kb.command()
@click.argument("merge")
@run_option
@guarded
def unmerge(merge: str, run: str | None, as_json: bool) -> None:
    """Undo a merge, so that its two names stay apart. MERGE is its id."""
    undone = _with_merges(run).unmerge(merge)
    if as_json:
        print_json(undone)
    else:
        say(f"{undone.one.label} and {undone.other.label} now stay apart.")


def _with_merges(run: str | None) -> "synergy.KnowledgeBase":
    """A workspace with no run still has the merges of its documents."""
    if run or synergy.list_runs():
        return synergy.open_kb(run)
    return synergy.KnowledgeBase("", synergy.Settings.load())


@kb.command()
@run_option
@guarded
def rebuild(run: str | None, as_json: bool) -> None:
    """Build the graph again from the journal."""
    opened = synergy.open_kb(run)
    claims = opened.rebuild()
    if as_json:
        print_json({"run": opened.run, "claims": claims})
    else:
        say(f"The graph of run {opened.run} holds {claims:,} claims.")


@kb.command()
@click.argument("file", required=False)
@run_option
@guarded
def export(file: str | None, run: str | None, as_json: bool) -> None:
    """Write the claims, relations and sources as JSON, to FILE or the terminal."""
    opened = synergy.open_kb(run)
    text = opened.export(file)
    if not file:
        print_json(json.loads(text))
    elif as_json:
        print_json({"run": opened.run, "file": file})
    else:
        say(f"Run {opened.run} is exported to {file}.")


@kb.command("import")
@click.argument("file")
@click.option("--id", metavar="ID", help="A name for the run, if its own is taken.")
@guarded
def import_(file: str, id: str | None, as_json: bool) -> None:
    """Read an export into this workspace, as a finished run."""
    run = synergy.import_kb(file, id).run
    if as_json:
        print_json({"run": run})
    else:
        say(f"Imported as run {run}.")
