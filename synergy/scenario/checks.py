"""The checks on a scenario's code, remote roles and auctions, and for keys written into it."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from synergy import network
from synergy.errors import InputError
from synergy.members.minds import is_mind
from synergy.members.python import PythonMember
from synergy.network.outbound import place_of
from synergy.plugins import references
from synergy.plugins.guard import Guard
from synergy.records.scenario import CONTRACT_NET, Role, Scenario, ToolEntry, Wanted
from synergy.scenario.code import POLICIES, SIGNATURES, CodeFinder, address, command_words
from synergy.scenario.fields import Fields
from synergy.text.words import spaced
from synergy.tools import servers
from synergy.tools.functions import function_tool

_NAME = re.compile(
    r"(\b(token|secret|password|passwd|pass|authorization|cookie|credentials?|apikey)|\w key)$"
)
_LOGIN = re.compile(r"://[^/:@]*:(?!\$\{)[^/@]+@|://[^/:@$]{20,}@")
_PAIR = re.compile(r"([\w-]+)=([^&\s]*)")


def has_secret(named: Mapping[str, object], words: Sequence[str] = ()) -> bool:
    """In the values, or in the words of a command."""
    texts = [*words, *(value for value in named.values() if isinstance(value, str))]
    flags = [(a, b) for a, b in pairwise(words) if a.startswith("-") and not b.startswith("-")]
    pairs = [*named.items(), *flags, *(pair for text in texts for pair in _PAIR.findall(text))]
    return any(map(_LOGIN.search, texts)) or any(
        isinstance(value, str) and value and "${" not in value and _names_one(name)
        for name, value in pairs
    )


def _names_one(name: str) -> bool:
    plain = spaced(name).replace("-", " ").strip().lower()
    return bool(_NAME.search(plain)) and not re.search(r"(sort|primary|foreign|cache) key$", plain)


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


def check_code(scenario: Scenario, finder: CodeFinder, file: Fields) -> None:
    for key, role in scenario.roles.items():
        for field in (f for f in ("member", "tools") if getattr(role, f)):
            if key == scenario.boss or role.team:
                who = "a team" if role.team else "the boss"
                raise file.error(("roles", key, field), f"{who} cannot have this field.")
        with file.at("roles", key, "member" if role.member else "options"):
            _check_member(role, finder)
        names = set()
        for number, entry in enumerate(role.tools):
            with file.at("roles", key, "tools", number):
                if (name := _checked_tool(entry, finder)) and name in names:
                    raise InputError(f"two tools are called {name}.")
                names.add(name)
    for model in (p.output.model for p in scenario.phases if p.output and p.output.model):
        finder.find(model, "outputs")
    for field, signature in SIGNATURES.items():
        if (named := getattr(scenario, field)) and not (field == "routing" and named in POLICIES):
            with file.at(field):
                try:
                    found = finder.find(named, field)
                except InputError as error:
                    hint = f" Built in: {', '.join(POLICIES)}." * (field == "routing")
                    raise InputError(f"{error}{hint}") from error
                references.check_signature(found, *signature)


def _check_member(role: Role, finder: CodeFinder) -> None:
    if has_secret(role.options):
        raise InputError(
            "a run stores its options, so keep keys out of them. Read them from the environment."
        )
    code = finder.find(role.member, "members") if role.member else None
    if role.member and not is_mind(code):
        PythonMember(code, role.options, Guard(role.name, role.timeout))
    elif role.options:
        raise InputError("only a member that is a function or a class takes options.")


def _checked_tool(entry: ToolEntry, finder: CodeFinder) -> str:
    """Its name, unless it is a server."""
    if bool(entry.function) == bool(entry.mcp):
        raise InputError("give either 'function' or 'mcp'.")
    if entry.function:
        if entry.env or entry.headers or entry.only or isinstance(entry.side_effects, tuple):
            raise InputError("a function takes only 'timeout', and 'side_effects: true' or false.")
        return function_tool(finder.find(entry.function, "tools"), Guard("", 1)).name
    servers.check_installed()
    command, url = address(entry)
    if has_secret(entry.env | entry.headers, [*command, url]):
        raise InputError(
            "a run stores its scenario, so keep keys out of it. Write ${NAME} for a variable of "
            "the environment or .env."
        )
    return ""
