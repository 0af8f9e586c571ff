"""The command that checks a document against sources."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Any

import click

import synergy
from synergy.cli.options import guarded, print_json, profile_option
from synergy.cli.terminal import say

_FAILED = 4


class _Contradicted(SystemExit):
    pass


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """`--docs a b` is `--docs a --docs b`."""
        spread: list[str] = []
        for word in args:
            is_another = spread[-2:-1] == ["--docs"] and not word.startswith("-")
            spread += ["--docs", word] if is_another else _split(word)
        return super().parse_args(ctx, spread)

    def invoke(self, ctx: click.Context) -> Any:
        """A pipeline must be able to tell a contradicted claim from a failure."""
        try:
            return super().invoke(ctx)
        except SystemExit as end:
            if end.code == 1 and not isinstance(end, _Contradicted):
                raise SystemExit(_FAILED) from end
            raise


def _split(word: str) -> list[str]:
    return word.split("=", 1) if word.startswith("--docs=") else [word]


@click.command(cls=_Command)
@click.argument("file", required=False, metavar="FILE")
@click.option(
    "--docs",
    multiple=True,
    metavar="PATH...",
    help="Documents, tables or folders to check against.",
)
@click.option("--out", metavar="FILE", help="Where to write the page. By default, the workspace.")
@click.option("--model", "judge", metavar="MODEL", help="A strong model to judge. By default none.")
@profile_option
@guarded
def audit(
    file: str | None, judge: str | None, profile: str | None, as_json: bool, **options: Any
) -> None:
    """Check each claim of a memo, deck or report against documents and tables.

    Exit status: 0 nothing contradicted, 1 a claim is contradicted, 2 bad input, 4 failed.
    """
    from synergy.api.audit import summary

    if file is None:
        raise synergy.InputError("Give the file to audit first: synergy audit FILE --docs PATH...")
    settings = synergy.Settings.load(profile=profile)
    done = synergy.audit(Path(file), model=judge, settings=settings, **options)
    with suppress(BrokenPipeError):  # The reader has seen enough. The status is still the audit's.
        for note in done.notes:
            say(f"Note: {note}", err=True)
        if as_json:
            print_json(done)
        else:
            for label, line in summary(done):
                say(line, label=label, fg="red" if label == "Contradicted:" else None)
    if done.counts.contradicted:
        raise _Contradicted(1)
