"""The `chat` command."""

from __future__ import annotations

import sys
from contextlib import closing, redirect_stdout, suppress

import click

import synergy
from synergy.chat.commands import ANSWERS, command
from synergy.cli.options import guarded, model_option, print_json
from synergy.cli.terminal import Narrator, say

_HELP = 'Ask or tell the team something, or start with @NAME. Try "Who is here?". /quit leaves.'


@click.command()
@click.argument("id", required=False)
@click.option("--yes", is_flag=True, help="Make each change without asking, unless it is unsure.")
@model_option
@guarded
def chat(id: str | None, settings: synergy.Settings, yes: bool, as_json: bool) -> None:
    """Talk to a run: the latest, unless one is named."""
    talk, replies = synergy.open_chat(id, settings), []
    shown: set[str] = set()
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        say(f"Run {talk.run.id}. {_HELP}", dim=True)
        _show_pause(talk.run, shown)
        while (line := _read("> ")) not in (None, "/quit"):
            try:
                name, rest = command(line or "")
                if name in ANSWERS:
                    _answer(talk.run, ANSWERS[name], rest, shown)
                elif name == "/choose":
                    _answer(talk.run, None, None, shown, rest or "")
                elif name == "/undo":
                    _undo(talk.run, shown)
                elif name:
                    say(f"The commands are {', '.join(ANSWERS)}, /choose, /undo and /quit.")
                elif line:
                    replies.append(_exchange(talk, line, yes, shown))
            except synergy.SynergyError as error:
                say(f"Error: {error}", err=True)
    if as_json:
        print_json({"id": talk.run.id, "replies": replies})


def _answer(
    run: synergy.Run,
    approve: bool | None,
    words: str | None,
    shown: set[str],
    choice: str | None = None,
) -> None:
    """Somebody else may have answered, and the run may be at a request that was never seen."""
    resumed, pause = run.resume(approve=approve, answer=words, choice=choice), run.result().waiting
    if pause and pause.id not in shown:
        say("Nothing was answered, as the run has a new request.")
        _show_pause(run, shown)
    else:
        _follow(resumed, shown)


def _undo(run: synergy.Run, shown: set[str]) -> None:
    before = {change.id for change in run.result().changes if change.is_undone}
    _follow(run.undo(), shown)
    say(next(c.text for c in run.result().changes if c.is_undone and c.id not in before))


def _exchange(talk: synergy.Chat, line: str, yes: bool, shown: set[str]) -> dict[str, object]:
    reply = talk.say(line)
    if reply.reading:
        say(f"Read as: {reply.reading}", dim=True)
    say(reply.text)
    question = "Replace it? [y/N, or k to keep both] " if reply.replaces else "Go ahead? [y/N] "
    said = "y" * (reply.needs_confirmation and yes and all(r.is_sure for r in reply.replaces))
    if reply.needs_confirmation and not said:
        said = (_read(question) or "").lower()
    keeps = bool(reply.replaces) and said in ("k", "keep")
    is_made = keeps or said in ("y", "yes")
    if is_made and (run := talk.confirm(keep_both=keeps)):
        _follow(run, shown)
        for change in run.result().changes[-1:] if not reply.to else ():
            say(f"{change.text} /undo takes it back.")
    elif reply.needs_confirmation:
        say("The run will hear it before its next turn." if is_made else "Nothing was changed.")
    return reply.model_dump(mode="json") | {"confirmed": is_made}


def _follow(run: synergy.Run, shown: set[str]) -> None:
    narrator = Narrator(err=False, earlier=run.events())
    with suppress(KeyboardInterrupt), closing(run.stream()) as events:
        for event in events:
            narrator.tell(event)
    if not _show_pause(run, shown):
        result = run.result()
        if result.choice:
            say(result.choice, label="\nDecision:")
        say(f"\nThe run is {result.status}. {result.stop_reason or ''}".rstrip(), dim=True)


def _show_pause(run: synergy.Run, shown: set[str]) -> bool:
    if pause := run.result().waiting:
        shown.add(pause.id)
        how = (
            "Your next statement is the reply." if pause.kind == "turn" else "/approve or /refuse."
        )
        say("\n".join(filter(None, [pause.text, pause.details, how])), label="\nWaiting:")
    return pause is not None


def _read(prompt: str) -> str | None:
    try:
        return input(prompt if sys.stdin.isatty() else "").strip()
    except (EOFError, KeyboardInterrupt):
        return None
