"""The checks on a scenario's remote roles, auctions and launched agents."""

import re

from synergy import network
from synergy.errors import InputError
from synergy.network.outbound import place_of
from synergy.team.located import Fields
from synergy.team.parts import command_words
from synergy.team.scenario import CONTRACT_NET, Role, Scenario, Wanted
from synergy.team.secrets import has_secret

_LOCAL = ("member", "team", "kind", "tools", "model", "documents", "notes")
_NO_KEYS = "a run stores its scenario, so keep keys out of it."


def check_network(scenario: Scenario, file: Fields) -> None:
    for key, role in scenario.roles.items():
        for field, problem in _problems(role, is_boss=key == scenario.boss).items():
            raise file.error(("roles", key, field), problem)
        if role.url:
            with file.at("roles", key, "url"):
                place_of(role.url)
    if "auction" in file.data and scenario.routing != CONTRACT_NET:
        raise file.error(("auction",), f"this needs 'routing: {CONTRACT_NET}'.")
    for number, command in enumerate(scenario.launch):
        with file.at("launch", number):
            if has_secret({}, command_words(command)):
                raise InputError(f"{_NO_KEYS} Let the agent read them from the environment.")
    if scenario.uses_network:
        network.check_installed()
    for key, role in scenario.roles.items():
        if role.find:
            _check_wanted(role.find, ("roles", key, "find"), file)


def _check_wanted(wanted: Wanted, place: tuple[str, ...], file: Fields) -> None:
    from synergy.network.registry import domains

    if not wanted.near and wanted.within_km != Wanted.model_fields["within_km"].default:
        raise file.error((*place, "within_km"), "this goes with 'near: [LAT, LON]'.")
    if wanted.domain:
        with file.at(*place, "domain"):
            domains.checked(wanted.domain)


def _problems(role: Role, *, is_boss: bool) -> dict[str, str]:
    found, way = {}, "url" if role.url else "find"
    if role.url and role.find:
        found["find"] = "give either 'url' or 'find'."
    if role.is_remote and is_boss:
        found[way] = "the boss cannot be remote."
    for field in (field for field in _LOCAL if role.is_remote and getattr(role, field)):
        found[field] = f"a role with '{way}' cannot have this field. It gets only its briefing."
    if role.address and not (role.url and re.fullmatch(network.ADDRESS, role.address)):
        found["address"] = "this goes with 'url', and is the agent1… that `synergy host` prints."
    if role.headers and not role.is_remote:
        found["headers"] = "only a role with 'url' or 'find' takes headers."
    elif has_secret(role.headers):
        found["headers"] = f"{_NO_KEYS} Write ${{NAME}} for a variable of the environment or .env."
    return found
