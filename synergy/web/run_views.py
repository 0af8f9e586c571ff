"""Routes that read runs."""

import json
from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Annotated

from fastapi import APIRouter, Header, Query
from fastapi.responses import HTMLResponse, Response, StreamingResponse

from synergy.api.following import Listing, Update
from synergy.api.ownership import read_history
from synergy.api.run import open_run
from synergy.api.run_files import RunFile, files_of, rows_of
from synergy.errors import ConflictError, NotFoundError, SynergyError
from synergy.records import Table
from synergy.report import memo_page
from synergy.report.drawing import Drawing, draw, search, searchable
from synergy.report.explanation import Explanation, explain
from synergy.report.memo_page import MemoPage
from synergy.report.result import RunResult
from synergy.web.failures import explained
from synergy.web.service import CurrentService

router = APIRouter(prefix="/api/runs")

PAGE = {"content-security-policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'"}
After = Annotated[int, Query(ge=0, description="The `position` of the last update that you have.")]


@router.get("")
def list_runs(
    service: CurrentService,
    skip: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 30,
    words: Annotated[str, Query(max_length=500)] = "",
) -> Listing:
    """Newest first. Each of the `words` must be in a run's name, id, scenario or brief."""
    return service.overview.page(skip, limit, words)


@router.get("/{id}")
def get_run(id: str, service: CurrentService) -> RunResult:
    """What `synergy show --json` prints."""
    return open_run(id, service.settings).result()


@router.get("/{id}/memo")
def get_memo(id: str, service: CurrentService) -> MemoPage:
    """The memo as it stands, with what each sentence rests on."""
    with service.follower(id).history() as history:
        if not history.members:
            raise ConflictError(f"Run {id} was imported. It has a graph, but no memo.")
        return memo_page.of_run(history)


@router.get("/{id}/files")
def get_files(id: str, service: CurrentService) -> list[RunFile]:
    """What the run was given, at its start and since."""
    with service.follower(id).history() as history:
        return files_of(history, service.settings)


@router.get("/{id}/sources/{source}/rows")
def get_rows(id: str, source: str, service: CurrentService) -> Table:
    """The source's query, run again. A request cannot give a query of its own."""
    history = read_history(id, service.settings)
    if not ((found := history.sources.get(source)) and found.query):
        raise NotFoundError(f"Run {id} has no source {source[:80]} with a query.")
    return rows_of(found, history, service.settings)


@router.get("/{id}/timeline")
def get_timeline(id: str, service: CurrentService, after: After = 0) -> Update:
    """Where the run stands, and what has happened."""
    return service.follower(id).update(after)


@router.get("/{id}/stream", response_class=StreamingResponse)
def stream(
    id: str,
    service: CurrentService,
    after: After = 0,
    last_event_id: Annotated[int | None, Header(ge=0)] = None,
) -> StreamingResponse:
    """Server-sent events. The data of each is as in `timeline`, and its id is the position."""
    start = after if last_event_id is None else last_event_id
    updates = service.broadcast.updates(service.follower(id), start, patience=15)

    async def events() -> AsyncIterator[str]:
        try:
            async with aclosing(updates):
                async for found in updates:
                    yield f"id: {found[0].position}\ndata: {found[1]}\n\n" if found else ":\n\n"
        except SynergyError as error:
            text = json.dumps({"error": explained(error, service.settings.home)[1]})
            yield f"event: failure\ndata: {text}\n\n"

    unbuffered = {"x-accel-buffering": "no"}
    return StreamingResponse(events(), media_type="text/event-stream", headers=unbuffered)


@router.get("/{id}/claims/{claim}")
def get_claim(id: str, claim: str, service: CurrentService) -> Explanation:
    """What `synergy kb why --json` prints."""
    with service.follower(id).history() as history:
        if claim not in history.claims:
            raise NotFoundError(f"Run {id} has no claim {claim[:80]}.")
        return explain(history.claims[claim], history)


@router.get("/{id}/graph")
def get_graph(
    id: str,
    service: CurrentService,
    words: Annotated[str, Query(max_length=500)] = "",
    around: str | None = None,
    limit: Annotated[int, Query(ge=1, le=5000)] = 100,
) -> Drawing:
    """Claims and relations: those like `words` in meaning, or those next to the node `around`."""
    follower, found = service.follower(id), None
    if words.strip():
        with follower.history() as history:
            texts = searchable(history)
        found = search(words, texts)  # The run's viewers need not wait for the encoder.
    with follower.history() as history:
        return draw(history, found, around, limit)


@router.get("/{id}/report", response_class=HTMLResponse)
def get_report(id: str, service: CurrentService) -> Response:
    """Of the run as it stands."""
    page = open_run(id, service.settings).write_report().report_html
    return HTMLResponse(page.read_bytes(), headers=PAGE)
