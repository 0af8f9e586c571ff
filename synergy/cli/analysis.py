"""The command that analyses tables."""

from typing import Any

import click

import synergy
from synergy.cli.options import design_options, guarded, print_json
from synergy.cli.terminal import say, show_memo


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
        return print_json(found.model_dump(mode="json"))
    show_memo(found.memo)
    say(f"\nReport: {found.report}\n        {found.report_html}")


def _query(paths: tuple[str, ...], query: str, as_json: bool) -> None:
    from synergy.analysis.results import as_text, plain
    from synergy.api.analysis import select

    found = select(paths, query, synergy.Settings.load())
    if as_json:
        rows = [list(map(plain, row)) for row in found.rows]
        print_json({"columns": found.columns, "rows": rows, "cut": found.cut})
    else:
        say(as_text(found))
