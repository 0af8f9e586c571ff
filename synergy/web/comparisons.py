"""Routes that read the workspace's comparisons."""

from pathlib import Path

from fastapi import APIRouter
from fastapi.responses import HTMLResponse, Response

from synergy.comparison.results import Comparison, SystemResult
from synergy.errors import NotFoundError, SynergyError
from synergy.records import Record
from synergy.web.run_views import PAGE
from synergy.web.service import CurrentService, Service

router = APIRouter(prefix="/api/comparisons")


class Listed(Record):
    id: str
    title: str
    kind: str
    model: str
    systems: dict[str, SystemResult]


class Listing(Record):
    comparisons: tuple[Listed, ...]
    unreadable: tuple[str, ...]


@router.get("")
def list_comparisons(service: CurrentService) -> Listing:
    """Newest first."""
    found, unreadable = [], []
    for id, file in _files(service).items():
        try:
            found.append(Listed.model_validate(dict(_read(file)) | {"id": id}))
        except SynergyError:
            unreadable.append(id)
    return Listing(comparisons=tuple(found), unreadable=tuple(unreadable))


@router.get("/{id}")
def get_comparison(id: str, service: CurrentService) -> Comparison:
    """What `synergy compare --json` printed."""
    return _read(_file(id, service))


@router.get("/{id}/report", response_class=HTMLResponse)
def get_comparison_report(id: str, service: CurrentService) -> Response:
    return HTMLResponse(_file(id, service).with_name("report.html").read_bytes(), headers=PAGE)


def _files(service: Service) -> dict[str, Path]:
    files = sorted(service.settings.home.glob("comparisons/*/results.json"), reverse=True)
    return {file.parent.name: file for file in files}


def _file(id: str, service: Service) -> Path:
    if not (file := _files(service).get(id)):
        raise NotFoundError(f"There is no comparison {id[:80]}.")
    return file


def _read(file: Path) -> Comparison:
    try:
        return Comparison.model_validate_json(file.read_bytes())
    except (OSError, ValueError) as error:
        raise SynergyError(f"{file} is damaged, or from a newer Synergy.") from error
