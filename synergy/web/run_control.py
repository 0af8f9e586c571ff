"""Routes that start, stop and resume runs, and talk to them."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import APIRouter
from pydantic import Field, JsonValue

from synergy.api.naming import checked_run_name, rename
from synergy.api.ownership import new_id, uploads_folder
from synergy.api.previewing import Preview, preview
from synergy.api.run import Run, open_run
from synergy.api.run_files import PROBLEM
from synergy.chat.replies import Reply
from synergy.errors import ConflictError, DamagedError, InputError
from synergy.report.standing import Standing
from synergy.web.service import CurrentService, Service
from synergy.web.uploads import (
    DOCUMENTS,
    FACTS,
    Body,
    Text,
    Upload,
    UploadFolder,
    Uploads,
    receiving_uploads,
)

router = APIRouter(prefix="/api/runs")


class Limited(Body):
    docs: Uploads = Field(default_factory=list)
    max_turns: int | None = Field(default=None, lt=2**53)
    max_tokens: int | None = Field(default=None, lt=2**53)
    max_seconds: float | None = None
    max_cost: float | None = None


class Start(Limited):
    scenario: Text
    problem: Text | None = Field(default=None, description="Text or Markdown. Never a file's name.")
    inputs: dict[str, str] = Field(default_factory=dict)
    facts: Uploads = Field(default_factory=list)
    hypotheses: Annotated[list[Text], Field(max_length=100)] = Field(default_factory=list)
    phase: Text | None = None
    cycles: int = 1
    id: Text | None = None
    name: Text = Field(default="", description="In any words.")
    vital: Annotated[list[Text], Field(max_length=100)] = Field(default_factory=list)
    experiment: dict[str, JsonValue] | None = None


class Look(Body):
    scenario: Text
    docs: Uploads
    problem: Text | None = Field(default=None, description="With it, the experiment is read too.")
    inputs: dict[str, str] = Field(default_factory=dict)


class Rename(Body):
    name: Text


class Resume(Limited):
    approve: bool | None = None
    answer: Text | None = None
    choice: Text | None = None
    pause: str | None = Field(default=None, description="Refuse, unless this is `waiting.id`.")


class Say(Body):
    text: Text
    chat: str | None = None


class Confirm(Body):
    chat: str
    keep_both: bool = False
    reading: str | None = Field(default=None, description="Refuse, unless the reply had this.")


class Undo(Body):
    change: str | None = Field(default=None, description="Refuse, unless this is the latest.")


class Said(Reply):
    chat: str


@router.post("", status_code=201)
def start_run(body: Start, service: CurrentService) -> Standing:
    """Checks the input, and returns while the run is at work."""
    return service.follower(start(body, service).id).standing


@router.post("/preview")
def preview_run(body: Look, service: CurrentService) -> Preview:
    """How a run would read these tables, and the experiment in them. Nothing is kept."""
    team = service.team(body.scenario)
    with TemporaryDirectory() as folder:
        files = UploadFolder(Path(folder))
        docs, problem = files.keep(body.docs, DOCUMENTS), _kept(body.problem, files)
        return preview(team, problem, body.inputs, docs)


@router.post("/{id}/rename")
def rename_run(id: str, body: Rename, service: CurrentService) -> Standing:
    """With an empty name, it goes by its title again."""
    rename(service.follower(id).standing.id, body.name, service.settings)
    return service.follower(id).standing


@router.delete("/{id}", status_code=204)
def remove_run(id: str, service: CurrentService) -> None:
    """As `synergy forget` does: for good, with its uploads and reports."""
    with suppress(DamagedError):
        if service.follower(id).standing.status == "running":
            raise ConflictError("The run is at work. Stop it first.")
    service.background.await_tidying(id)
    service.forget(id)


@router.post("/{id}/resume")
def resume_run(id: str, service: CurrentService, body: Resume | None = None) -> Standing:
    """Goes on with a run that is stopped, failed or waiting."""
    resume(id, body or Resume(), service)
    return service.follower(id).standing


@router.post("/{id}/stop", status_code=202)
def stop_run(id: str, service: CurrentService) -> Standing:
    """Asks the run to stop, whichever process is at work on it."""
    follower = service.follower(id)
    if not Run(id, service.settings).stop():
        raise ConflictError(f"Run {id} is not running.")
    return follower.standing


@router.post("/{id}/chat")
def say(id: str, body: Say, service: CurrentService) -> Said:
    """Changes nothing. Send `chat` back to go on with the same conversation."""
    name, chat = service.chat(id, body.chat)
    return Said(**dict(chat.say(body.text)), chat=name)


@router.post("/{id}/chat/confirm")
def confirm(id: str, body: Confirm, service: CurrentService) -> Standing:
    """Makes the change that the chat's last reply described."""
    chat = service.chat(id, body.chat)[1]
    if body.reading not in (None, *(reply.reading for _, reply in chat._earlier[-1:])):
        raise ConflictError("That no longer waits to be confirmed. Say it again.")
    if run := chat.confirm(keep_both=body.keep_both):
        service.background.start(run)
    return service.follower(id).standing


@router.post("/{id}/undo")
def undo(id: str, service: CurrentService, body: Undo | None = None) -> Standing:
    """Takes back the latest fact, correction or retraction."""
    service.background.start(open_run(id, service.settings).undo(body.change if body else None))
    return service.follower(id).standing


def start(body: Start, service: Service) -> Run:
    team, id = service.team(body.scenario), new_id() if body.id is None else body.id
    if body.problem is not None and not body.problem.strip():
        raise InputError("The problem is empty. Write one, or leave it out to use the example.")
    if body.problem is None and team.scenario.needs_a_problem and not body.inputs:
        raise InputError(f"{body.scenario} has no problem of its own. Give one.")
    service.background.check_room()
    name = checked_run_name(body.name)
    with receiving_uploads(uploads_folder(id, service.settings)) as files:
        run = team.start(
            _kept(body.problem, files),
            docs=files.keep(body.docs, DOCUMENTS),
            facts=files.keep(body.facts, FACTS),
            id=id,
            **body.model_dump(exclude={"scenario", "problem", "docs", "facts", "id", "name"}),
        )
    if name:
        rename(run.id, name, service.settings)
    service.background.start(run)
    return run


def _kept(problem: str | None, files: UploadFolder) -> Path | None:
    """As a file, the problem cannot be taken for the name of one."""
    return files.keep([Upload(name=PROBLEM, text=problem)], FACTS)[0] if problem else None


def resume(id: str, body: Resume, service: Service) -> None:
    run = open_run(id, service.settings)
    with receiving_uploads(uploads_folder(id, service.settings)) as files:
        docs = files.keep(body.docs, DOCUMENTS)
        resumed = run.resume(docs=docs, **body.model_dump(exclude={"docs", "pause"}))
        # Looked at afterwards, so that a change in between cannot slip through.
        waiting = service.follower(id).standing.waiting
        if body.pause is not None and body.pause != (waiting and waiting.id):
            raise ConflictError("That has been answered. The run is waiting for something else.")
        service.background.start(resumed)
