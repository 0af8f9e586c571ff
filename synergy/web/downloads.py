"""The route that hands a run's memo and findings on as files."""

from fastapi import APIRouter
from fastapi.responses import Response

from synergy.api.run import Run
from synergy.report.downloads import MEDIA_TYPES
from synergy.web.run_views import PAGE
from synergy.web.service import CurrentService

router = APIRouter(prefix="/api/runs")


@router.get("/{id}/download/{name}", response_class=Response)
def download(id: str, name: str, service: CurrentService) -> Response:
    """`memo.html`, `memo.md`, `memo.docx` or `findings.csv`, of the run as it stands."""
    return attachment(Run(id, service.settings).download(name), id, name)


def attachment(content: bytes, id: str, name: str) -> Response:
    saved = {"content-disposition": f'attachment; filename="{id}-{name}"'}
    return Response(content, media_type=MEDIA_TYPES[name], headers=PAGE | saved)
