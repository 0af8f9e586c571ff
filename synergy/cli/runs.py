"""Commands that start, resume and read runs."""

from __future__ import annotations

import signal
import sys
from collections import Counter
from contextlib import closing, redirect_stdout, suppress
from pathlib import Path
from typing import Any

import click

import synergy
from synergy.cli.options import (
    design_options,
    docs_option,
    facts_option,
    guarded,
    input_option,
    limit_options,
    model_options,
    print_json,
    problem_options,
)
from synergy.cli.terminal import Narrator, say, show_pause, show_result
from synergy.errors import DamagedError
from synergy.files import write_bytes

detach_option = click.option("--detach", is_flag=True, help="Leave it to the workers, and return.")


@click.command()
@click.argument("scenario")
@problem_options
@input_option
@click.option(
    "--vital",
    multiple=True,
    metavar="TEXT",
    help="A hypothesis that the business rests on. Repeatable.",
)
@facts_option
@design_options
@limit_options
@click.option("--id", metavar="ID", help="A name for the run.")
@detach_option
@model_options
@guarded
def run(
    scenario: str, settings: synergy.Settings, detach: bool, as_json: bool, **options: Any
) -> None:
    """Run a team. SCENARIO is a built-in name, a folder or a YAML file."""
    with redirect_stdout(sys.stderr):  # A user's code may print.
        team = synergy.load_team(scenario, settings)
    if detach:
        _check_workers(team.settings)
    started = team.start(**options)
    if options["docs"] and options["problem"] is None:
        say("Note: --docs is added to the scenario's own problem. --problem replaces it.", err=True)
    if not detach:
        return _follow(started, as_json)
    try:
        _detach(started, as_json)
    except synergy.InputError:
        started.forget()  # Nothing was done, and its id is free again.
        raise


@click.command()
@click.argument("id")
@click.option("--answer", metavar="TEXT", help="Your reply, measurements or corrections.")
@click.option("--approve", is_flag=True, help="Approve what it is waiting with.")
@click.option("--choose", "choice", metavar="OPTION", help="Take this option as the decision.")
@click.option("--refuse", is_flag=True, help="Refuse it, or pass your turn.")
@docs_option
@limit_options
@detach_option
@model_options
@guarded
def resume(
    id: str, settings: synergy.Settings, detach: bool, as_json: bool, refuse: bool, **options: Any
) -> None:
    """Go on with a run that is stopped, failed or waiting."""
    if refuse and options["approve"]:
        raise synergy.InputError("Give either --approve or --refuse.")
    model, profile = map(click.get_current_context().params.get, ("model", "profile"))
    options["approve"] = False if refuse else options["approve"] or None
    with redirect_stdout(sys.stderr):
        stored = synergy.open_run(id, settings)
        if (
            profile
            and (was := stored.result()).profile != profile.lower()
            and model in (None, was.model)
        ):
            raise synergy.InputError(f"Run {id} keeps the {was.profile} profile for {was.model}.")
        resumed = stored.resume(**options)
    if detach:
        _check_workers(resumed.settings)
    (_detach if detach else _follow)(resumed, as_json)


@click.command()
@click.argument("id")
@model_options
@guarded
def undo(id: str, settings: synergy.Settings, as_json: bool) -> None:
    """Take back the latest fact, correction or retraction in a run."""
    run = synergy.open_run(id, settings)
    standing = [change for change in run.result().changes if not change.is_undone]
    run = run.undo(standing[-1].id if standing else None)
    say(next(c.text for c in run.result().changes if c.id == standing[-1].id), err=True)
    _follow(run, as_json)


@click.command()
@click.argument("id")
@guarded
def stop(id: str, as_json: bool) -> None:
    """Ask a run to stop, wherever it is at work."""
    was_running = synergy.open_run(id).stop()
    if as_json:
        print_json({"id": id, "was_running": was_running})
    else:
        say(f"Run {id} is stopping." if was_running else f"Run {id} is not running.")


@click.command()
@click.argument("id")
@guarded
def show(id: str, as_json: bool) -> None:
    """Show a run's turns and result."""
    result, events = synergy.Run(id, synergy.Settings.load())._reported()
    if as_json:
        return print_json(result)
    narrator = Narrator(err=False, earlier=[])
    for event in events:
        narrator.tell(event)
    show_result(result)
    if result.waiting:
        show_pause(result.waiting, result.id, err=False)
    elif result.stop_reason:
        say(f"Reason: {result.stop_reason}")


@click.command()
@click.option("--batch", metavar="ID", help="List the runs of this batch.")
@guarded
def runs(batch: str | None, as_json: bool) -> None:
    """List the runs in the workspace. A batch takes one line."""
    from synergy.api.naming import name_of
    from synergy.api.ownership import batch_of

    results, unreadable, everything = [], [], synergy.list_runs()
    batches = Counter(filter(None, (batch_of(run.id) for run in everything)))
    if batch and (batch := batch.lower()) not in batches:
        raise synergy.InputError(f"There is no batch {batch}. `synergy runs` lists them.")
    batches = Counter() if batch else batches
    for listed in (run for run in everything if batch_of(run.id) == (batch or None)):
        try:
            results.append(listed.result())
        except DamagedError as error:
            unreadable.append(listed.id)
            say(str(error), err=True)
    if as_json:
        keys = {"id", "title", "status", "stop_reason", "choice", "report", "usage"}
        rows = [result.model_dump(mode="json", include=keys) for result in results]
        folded = [{"id": id, "runs": count} for id, count in batches.items()]
        return print_json({"runs": rows, "batches": folded, "unreadable": unreadable})
    names = {run.id: name_of(run.id, run.settings) for run in everything}
    width = max(map(len, [*batches, *(result.id for result in results)]), default=0)
    lines = [
        f"{r.id:{width}}  {r.status:8}  {len(r.turns):3} turns  {names[r.id] or r.title}"
        for r in results
    ]
    lines += [
        f"{id:{width}}  batch     {count:3} runs   `synergy runs --batch {id}` lists them"
        for id, count in batches.items()
    ]
    say("\n".join(lines) or "No runs yet.")


@click.command()
@click.argument("id")
@guarded
def report(id: str, as_json: bool) -> None:
    """Write a run's reports again from its journal."""
    result = synergy.open_run(id).write_report()
    if as_json:
        print_json(result.model_dump(mode="json", include={"id", "report", "report_html"}))
    else:
        say(f"{result.report}\n{result.report_html}")


@click.command()
@click.argument("id")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@guarded
def download(id: str, file: Path, force: bool, as_json: bool) -> None:
    """Save a run's memo as .html, .md or .docx, or its findings as .csv."""
    from synergy.report.downloads import MEDIA_TYPES

    names, file = {Path(name).suffix: name for name in MEDIA_TYPES}, file.expanduser()
    if not (name := names.get(file.suffix.lower())):
        raise synergy.InputError(f"The name of the file must end in one of {', '.join(names)}.")
    if file.exists() and not force:
        raise synergy.InputError(f"{file} exists. Choose another name, or add --force.")
    write_bytes(file, synergy.open_run(id).download(name))
    print_json({"id": id, "file": str(file)}) if as_json else say(str(file))


@click.command()
@click.argument("target", metavar="ID|PATH")
@guarded
def forget(target: str, as_json: bool) -> None:
    """Remove a run, a batch, or ingested documents, for good."""
    from synergy.api.ownership import batch_of

    everything = synergy.list_runs()
    named = [run for run in everything if run.id == target]
    if runs := named or [run for run in everything if batch_of(run.id) == target.lower()]:
        for run in runs:
            run.forget()
        kind = "Run" if named else "Batch"
        print_json({"id": target}) if as_json else say(f"{kind} {target} is removed.")
        return
    files = synergy.forget_documents(target)
    if as_json:
        print_json({"path": target, "files": files})
    else:
        say(f"{target} is out of the index. The files, and what runs quoted of them, stay.")


def _check_workers(settings: synergy.Settings) -> None:
    from synergy.workers.queue import warn_if_unattended

    warn_if_unattended(settings)


def _detach(run: synergy.Run, as_json: bool) -> None:
    result = run.submit().result()
    if as_json:
        print_json(result)
    else:
        say(f"Run {run.id} is {result.status}. `synergy resume {run.id}` watches it.")


def _narrate(run: synergy.Run, narrator: Narrator, *, is_live: bool) -> None:
    from synergy.cli.live import LiveReplies
    from synergy.models.streaming import Words

    with closing(run._stream(with_words=is_live)) as events, closing(LiveReplies()) as live:
        for event in events:
            if isinstance(event, Words):
                live.show(event)
            else:
                with live.lifted():
                    narrator.tell(event)


def _follow(run: synergy.Run, as_json: bool) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    say(f"Run {run.id}", err=True, bold=True)
    narrator = Narrator(err=True, earlier=run.events())
    with suppress(KeyboardInterrupt, click.Abort), redirect_stdout(sys.stderr):
        while True:
            _narrate(run, narrator, is_live=sys.stderr.isatty() and not as_json)
            pause = None if as_json or not sys.stdin.isatty() else run.result().waiting
            if not pause or pause.kind not in ("award", "work"):
                break
            say(f"\n{pause.text}\n{pause.details}", err=True)
            run = run.resume(approve=click.confirm("Approve?", default=None, err=True))
    result = run.result()
    if as_json:
        print_json(result)
    else:
        show_result(result)
    if result.waiting:
        show_pause(result.waiting, run.id, err=True)
        sys.exit(3)
    if result.status == "running":
        say(f"The workers go on. `synergy stop {run.id}` stops it.", err=True)
        sys.exit(1)
    if result.status != "finished":
        label = "Error" if result.status == "failed" else "Stopped"
        reason = " ".join((result.stop_reason or "").split()).rstrip(".")
        higher = " and a higher limit" if " limit: " in reason else ""
        say(f"{label}: {reason}. Go on with `synergy resume {run.id}`{higher}.", err=True)
        sys.exit(1)


COMMANDS = (run, resume, undo, stop, show, runs, report, download, forget)
