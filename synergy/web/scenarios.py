"""Routes that say what can be started, and with what files."""

from pathlib import Path

from fastapi import APIRouter
from pydantic import Field

from synergy.errors import SynergyError
from synergy.reading import TABLE_SUFFIXES
from synergy.records import Record
from synergy.report.standing import Person
from synergy.scenario.problem import read_problem
from synergy.web import uploads
from synergy.web.failures import explained
from synergy.web.service import CurrentService, Service

router = APIRouter(prefix="/api")


class Offer(Record):
    name: str
    error: str | None = None
    """Why it cannot be started now."""
    question: str = ""
    example: str | None = None
    """The title of its own problem."""
    roles: tuple[Person, ...] = ()
    phases: tuple[str, ...] = ()
    inputs: dict[str, str | None] = Field(default_factory=dict)
    """Each with its default, or null if it must be given."""


class UploadLimits(Record):
    bytes: int = uploads.MAX_BYTES
    files: int = uploads.MAX_FILES
    docs: tuple[str, ...] = uploads.DOCUMENTS
    tables: tuple[str, ...] = TABLE_SUFFIXES
    facts: tuple[str, ...] = uploads.FACTS


class Offers(Record):
    scenarios: tuple[Offer, ...]
    usual: str
    """The first that the server was given, or else one that can decide on an experiment."""
    model: str


@router.get("/scenarios")
def list_scenarios(service: CurrentService) -> Offers:
    """The scenarios that the server was started with, and the built-in ones."""
    model = service.settings.model or "local"
    found = offers(service)
    sound = (offer.name for offer in found if not (offer.error or service.was_given_teams))
    general = (name for name in sound if service.team(name).scenario.decision.verdicts)
    return Offers(
        scenarios=tuple(found),
        usual=next(general, found[0].name),
        model=f"local:{Path(model[6:]).name}" if model.startswith("local:") else model,
    )


@router.get("/limits")
def get_limits() -> UploadLimits:
    """What one request can carry."""
    return UploadLimits()


def offers(service: Service) -> list[Offer]:
    return [_offer(name, service) for name in service.scenarios]


def _offer(name: str, service: Service) -> Offer:
    try:
        scenario = service.team(name).scenario
        example = read_problem(scenario.problem).title if scenario.problem else None
    except SynergyError as error:
        text = explained(error, service.settings.home)[1]
        return Offer(name=name, error=text.replace(str(service.scenarios[name].parent), name))
    return Offer(
        name=name,
        question=scenario.decision.question * scenario.decides,
        inputs=scenario.inputs,
        example=example,
        roles=tuple(Person(name=r.name, title=r.title) for r in scenario.roles.values()),
        phases=tuple(phase.name for phase in scenario.phases),
    )
