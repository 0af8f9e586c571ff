"""`audit` for the console."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse, Response
from pydantic import Field

from synergy.api.audit import Counts, audit
from synergy.api.ownership import checked_id
from synergy.api.profiles import part_for
from synergy.auditing.claims import AuditedClaim
from synergy.citations.model_judge import ClaimJudge
from synergy.errors import InputError, NotFoundError
from synergy.records import Record
from synergy.web.run_views import PAGE
from synergy.web.service import CurrentService
from synergy.web.uploads import DOCUMENTS, Body, Text, Upload, Uploads, passing_uploads

router = APIRouter(prefix="/api/audits")


class Check(Body):
    """Give the document as either `text` or `document`."""

    text: Text = ""
    document: Upload | None = None
    sources: list[Text] = Field(default=[], max_length=100)
    docs: Uploads = Field(default=[])
    judge: bool = Field(default=False, description="The server's model judges the facts too.")


class AuditPage(Record):
    id: str
    claims: tuple[AuditedClaim, ...]
    counts: Counts
    notes: tuple[str, ...]


@router.post("")
def audit_document(body: Check, service: CurrentService) -> AuditPage:
    """As `synergy audit`. The uploads are not kept."""
    if bool(body.text.strip()) == bool(body.document):
        raise InputError("Give the document either as text or as one file.")
    if not (body.docs or any(source.strip() for source in body.sources)):
        raise InputError("Add a source to check it against.")
    settings = service.settings
    if body.judge and not part_for(ClaimJudge, settings).can_judge:
        raise InputError("The server's model is a small one, and cannot judge. Audit without it.")
    with passing_uploads() as files:
        text = files.keep([body.document], DOCUMENTS)[0] if body.document else body.text
        docs, model = files.keep(body.docs, DOCUMENTS), settings.model or "local"
        done = audit(
            text, body.sources, docs, model=model if body.judge else None, settings=settings
        )
        page = AuditPage.model_validate(dict(done) | {"id": done.report.parent.name})
        return files.without_paths(page)


@router.get("/{id}/report", response_class=HTMLResponse)
def get_audit_report(id: str, service: CurrentService) -> Response:
    """The document, with each claim marked."""
    file = service.settings.home / "audits" / checked_id(id) / "report.html"
    if not file.is_file():
        raise NotFoundError(f"There is no audit {id}.")
    return HTMLResponse(file.read_bytes(), headers=PAGE)
