"""What the systems of a comparison share. It is loaded first, so it counts against none's time."""

from collections.abc import Set
from importlib import import_module

from synergy.comparison.attempt import Setting
from synergy.comparison.brief import brief
from synergy.comparison.systems import TEAMS
from synergy.comparison.tasks import Task
from synergy.journal.events import Started
from synergy.models import embedder, judges
from synergy.models.gateway import Gateway
from synergy.retrieval.collection import shared
from synergy.settings import Settings
from synergy.team.context import Wiring


def setting_for(
    subject: Started | Task,
    systems: Set[str],
    model: Gateway,
    settings: Settings,
    wiring: Wiring,
) -> tuple[Task, Setting, list[str]]:
    """Also the task, which for a scenario is made here, and notes."""
    if isinstance(subject, Started) or systems & {*TEAMS, "rag", "solver"}:
        embedder.load()
    if systems & TEAMS:
        import_module("synergy.team.graph")
        judges.load()
    if isinstance(subject, Started):
        return brief(subject, settings, wiring, model.profile.pasted_tokens)
    collections = shared(settings, subject.documents, library=False)
    notes = [note for collection in collections for note in collection.notes]
    return (
        subject,
        Setting(settings=settings, wiring=wiring, collections=collections),
        notes,
    )
