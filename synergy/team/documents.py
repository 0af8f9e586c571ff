"""What one role alone can search."""

from contextlib import suppress
from pathlib import Path

from synergy.errors import InputError
from synergy.retrieval.collection import Collection
from synergy.retrieval.library import read_library
from synergy.settings import Settings
from synergy.team.loading import built_in, load_scenario
from synergy.team.located import suggest
from synergy.team.scenario import Role


def own(key: str, role: Role, settings: Settings, *, library: bool) -> list[Collection]:
    """Its documents, those ingested for it, and its notes on method."""
    shelves = [
        *role.documents,
        *(read_library(settings._library or settings.home).shelves(key) if library else ()),
    ]
    return [
        *([Collection(settings, shelves, "document", role.name)] if shelves else []),
        *([Collection(settings, role.notes, "note", role.name)] if role.notes else []),
    ]


def find_role(name: str, scenario: str | Path | None) -> tuple[str, Role]:
    """By its key or name, in the scenario or else in the built-in ones."""
    scenarios = [load_scenario(scenario)] if scenario else []
    for known in () if scenario else built_in().values():
        with suppress(InputError):  # It needs an extra that is not installed.
            scenarios.append(load_scenario(known))
    roles = {key: role for loaded in scenarios for key, role in loaded.roles.items()}
    for key, role in roles.items():
        if name.lower() in (key.lower(), role.name.lower()):
            return key, role
    hint = suggest(name, [*roles, *(role.name for role in roles.values())])
    elsewhere = "" if scenario else " For a role of your own, give --scenario."
    raise InputError(f"There is no role {name!r}. {hint}{elsewhere}")
