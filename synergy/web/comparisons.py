"""Routes that read the workspace's comparisons."""

from pathlib import Path

from fastapi import APIRouter
from fastapi.responses import HTMLResponse, Response

from synergy.comparison.results import Comparison, SystemResult
from synergy.comparison.systems import about
from synergy.comparison.verdict import verdict
from synergy.errors import NotFoundError, SynergyError
from synergy.records import Record
from synergy.web.failures import explained
from synergy.web.run_views import PAGE
from synergy.web.service import CurrentService, Service

router = APIRouter(prefix="/api/comparisons")


class ListedSystem(SystemResult):
    about: str
    crashed: bool
    error: str | None
    """Its first."""


class Listed(Record):
    id: str
    title: str
    kind: str
    model: str
    verdict: str
    systems: dict[str, ListedSystem]


class Listing(Record):
    comparisons: tuple[Listed, ...]
    unreadable: tuple[str, ...]


@router.get("")
def list_comparisons(service: CurrentService) -> Listing:
    """Newest first."""
    found, unreadable = [], []
    for id, file in _files(service).items():
        try:
            found.append(_listed(id, _read(file), service))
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


def _listed(id: str, comparison: Comparison, service: Service) -> Listed:
    systems = {}
    for name, system in comparison.systems.items():
        error = next(filter(None, (item.systems[name].error for item in comparison.items)), None)
        said = error and explained(SynergyError(error), service.settings.home)[1]
        more = {"about": about(name), "crashed": system.has_crashed, "error": said}
        systems[name] = dict(system) | more
    fields = {"id": id, "verdict": verdict(comparison), "systems": systems}
    return Listed.model_validate(dict(comparison) | fields)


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
