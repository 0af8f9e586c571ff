"""A scenario's fields given in Python, where code can stand in place of its name."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from synergy.plugins.references import name_of
from synergy.team.loading import checked_scenario
from synergy.team.located import Fields, Place
from synergy.team.parts import SIGNATURES, Objects
from synergy.team.scenario import Scenario


def build_scenario(fields: Mapping[str, Any]) -> tuple[Scenario, Objects]:
    objects: dict[str, Any] = {}

    def plain(value: Any, place: Place) -> Any:
        if place[2:] == ("tools",) and not isinstance(value, list | tuple):
            value = [value]
        if isinstance(value, Path):
            return str(value)
        if isinstance(value, Mapping):
            return {key: plain(item, (*place, key)) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [plain(item, (*place, n)) for n, item in enumerate(value)]
        if value is None or isinstance(value, str) or not _takes_code(place):
            return value
        name = name_of(value) or f"<{'.'.join(map(str, place))}>"
        objects[name] = value
        return name

    data = plain({"name": "team", **fields}, ())
    return checked_scenario(Fields(data), objects), objects


def _takes_code(place: Place) -> bool:
    match place:
        case (
            ("roles", _, "member") | ("roles", _, "tools", _) | ("roles", _, "tools", _, "function")
        ):
            return True
    return len(place) == 1 and place[0] in SIGNATURES
