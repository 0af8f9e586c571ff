"""`analyze` for the console. A result's rows and downloads are held in memory, and no upload."""

from fastapi import APIRouter
from fastapi.responses import Response
from pydantic import Field, JsonValue

from synergy.api.analysing import AnalysisPage, HeldAnalysis, analysed
from synergy.errors import InputError, NotFoundError
from synergy.records import Table
from synergy.web.downloads import attachment
from synergy.web.service import CurrentService, Service
from synergy.web.uploads import DOCUMENTS, Body, Text, Uploads, passing_uploads

router = APIRouter(prefix="/api/analyses")

_HELD = 50


class Analyse(Body):
    docs: Uploads
    goal: Text = Field(default="", max_length=2000)
    experiment: dict[str, JsonValue] | None = None


@router.post("")
def analyze(body: Analyse, service: CurrentService) -> AnalysisPage:
    """As `synergy analyze`. It needs no chat model."""
    if not body.docs:
        raise InputError("Add a table to analyse.")
    with passing_uploads() as files:
        docs = files.keep(body.docs, DOCUMENTS)
        held = analysed(docs, body.goal.strip(), body.experiment or {}, service.settings)
    service.analyses[held.page.id] = held
    for old in list(service.analyses)[:-_HELD]:
        service.analyses.pop(old, None)
    return held.page


@router.get("/{id}/sources/{source}/rows")
def get_analysis_rows(id: str, source: str, service: CurrentService) -> Table:
    """What a finding's query gave."""
    if not (rows := _held(id, service).rows.get(source)):
        raise NotFoundError("The rows of that query are not held. Run it with `analyze --sql`.")
    return rows


@router.get("/{id}/download/{name}", response_class=Response)
def download_analysis(id: str, name: str, service: CurrentService) -> Response:
    """The same files as of a run."""
    return attachment(_held(id, service).handout.file(name), id, name)


def _held(id: str, service: Service) -> HeldAnalysis:
    if not (held := service.analyses.get(id)):
        raise NotFoundError("The server no longer holds that analysis. Analyse the files again.")
    return held
