"""The name that a person gives a run: a label in its folder, and no part of its record."""

import json
from contextlib import suppress

from synergy.api.ownership import checked_id, folder_of
from synergy.errors import InputError
from synergy.files import write_text
from synergy.settings import Settings

_FORMAT = 1
_LONGEST = 200


def checked_run_name(name: str) -> str:
    if len(name := " ".join(name.split())) > _LONGEST:
        raise InputError(f"A run's name has up to {_LONGEST} characters.")
    return name


def rename(id: str, name: str, settings: Settings) -> None:
    """With an empty name, the run goes by its title again."""
    stored = {"format": _FORMAT, "name": checked_run_name(name)}
    write_text(folder_of(checked_id(id), settings) / "name.json", json.dumps(stored))


def name_of(id: str, settings: Settings) -> str:
    """Empty if it has none that this version can read."""
    with suppress(OSError, ValueError):
        match json.loads((folder_of(id, settings) / "name.json").read_bytes()):
            case {"format": int(version), "name": str(name)} if version == _FORMAT:
                return name
    return ""
