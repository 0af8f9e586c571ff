"""The code that a scenario names: found, and checked before a run depends on it."""

import inspect
import os
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from synergy import prompts
from synergy.bdi import load_agentspeak
from synergy.errors import InputError
from synergy.files import read_text
from synergy.members.minds import is_mind
from synergy.members.python import PythonMember
from synergy.members.runnables import is_runnable
from synergy.plugins import references
from synergy.plugins.guard import Guard
from synergy.team.located import Fields, suggest
from synergy.team.scenario import CONTRACT_NET, Role, Scenario, ToolEntry
from synergy.team.secrets import has_secret
from synergy.tools import servers
from synergy.tools.functions import function_tool

Objects = Mapping[str, Any]
"""The parts of a team that was built in Python, by the names that its scenario has for them."""

POLICIES = ("model", "catalogue", CONTRACT_NET)
SIGNATURES = {
    "routing": ("task", "candidates"),
    "grader": ("query", "passage"),
    "web_search": ("query",),
}


@dataclass(frozen=True)
class Parts:
    folder: Path
    objects: Objects

    def find(self, reference: str, group: str) -> Any:
        if reference in self.objects:
            return self.objects[reference]
        if reference.startswith("<"):
            raise InputError(
                f"{reference} was given in Python. Build the team again, and use team.open_run(id)."
            )
        if group == "members" and reference.lower().endswith(".asl"):
            return load_agentspeak(self.folder / os.path.expanduser(reference))
        return references.load(reference, self.folder, group)

    def profile(self, member: str, key: str) -> dict[str, str]:
        """The title and focus that the code gives itself."""
        code = self.find(member, "members")
        # Not inspect.getdoc: a docstring of a base class, or of a library, describes no role.
        is_own = not (is_mind(code) or is_runnable(code))
        doc = inspect.cleandoc(getattr(code, "__doc__", None) or "") if is_own else ""
        found = {"title": key.replace("_", " "), "focus": " ".join(doc.split("\n\n")[0].split())}
        return found | {f: getattr(code, f) for f in found if isinstance(getattr(code, f, 0), str)}

    def prompts(self, given: object) -> dict[str, str]:
        """From a mapping, a folder of NAME.txt files, or code that is a mapping."""
        if isinstance(given, str) and os.path.isdir(folder := self.folder / given):
            files = [f for f in sorted(folder.iterdir()) if f.suffix.lower() == ".txt"]
            if not files:
                raise InputError(f"{folder} has no .txt file.")
            given = {file.stem.lower(): read_text(file) for file in files if file.name[0] != "."}
        elif isinstance(given, str):
            try:
                given = self.find(given, "prompts")
            except InputError as error:
                raise InputError(f"{given} is no folder. {error}") from error
        if not isinstance(given, Mapping) or not all(isinstance(t, str) for t in given.values()):
            raise InputError("expected a folder, or templates by name.")
        for name, text in given.items():
            if name not in prompts.REPLACEABLE:
                hint = suggest(str(name), prompts.REPLACEABLE)
                raise InputError(f"{name!r} is no prompt that can be replaced. {hint}")
            prompts.check_template(name, text)
        return dict(given)


def check_parts(scenario: Scenario, parts: Parts, file: Fields) -> None:
    for key, role in scenario.roles.items():
        for field in (f for f in ("member", "tools") if getattr(role, f)):
            if key == scenario.boss or role.team:
                who = "a team" if role.team else "the boss"
                raise file.error(("roles", key, field), f"{who} cannot have this field.")
        with file.at("roles", key, "member" if role.member else "options"):
            _check_member(role, parts)
        names = set()
        for number, entry in enumerate(role.tools):
            with file.at("roles", key, "tools", number):
                if (name := _checked_tool(entry, parts)) and name in names:
                    raise InputError(f"two tools are called {name}.")
                names.add(name)
    for field, signature in SIGNATURES.items():
        if (named := getattr(scenario, field)) and not (field == "routing" and named in POLICIES):
            with file.at(field):
                try:
                    found = parts.find(named, field)
                except InputError as error:
                    hint = f" Built in: {', '.join(POLICIES)}." * (field == "routing")
                    raise InputError(f"{error}{hint}") from error
                references.check_signature(found, *signature)


def address(entry: ToolEntry) -> tuple[list[str], str]:
    """A server's command, or else its URL."""
    first, *rest = entry.mcp
    if first.lower().startswith(("http://", "https://")):
        return [], first
    return (list(entry.mcp) if rest else command_words(first)), ""


def command_words(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError as error:
        raise InputError(f"cannot read the command: {error}.") from error


def _check_member(role: Role, parts: Parts) -> None:
    if has_secret(role.options):
        raise InputError(
            "a run stores its options, so keep keys out of them. Read them from the environment."
        )
    code = parts.find(role.member, "members") if role.member else None
    if role.member and not is_mind(code):
        PythonMember(code, role.options, Guard(role.name, role.timeout))
    elif role.options:
        raise InputError("only a member that is a function or a class takes options.")


def _checked_tool(entry: ToolEntry, parts: Parts) -> str:
    """Its name, unless it is a server."""
    if bool(entry.function) == bool(entry.mcp):
        raise InputError("give either 'function' or 'mcp'.")
    if entry.function:
        if entry.env or entry.headers or entry.only or isinstance(entry.side_effects, tuple):
            raise InputError("a function takes only 'timeout', and 'side_effects: true' or false.")
        return function_tool(parts.find(entry.function, "tools"), Guard("", 1)).name
    servers.check_installed()
    command, url = address(entry)
    if has_secret(entry.env | entry.headers, [*command, url]):
        raise InputError(
            "a run stores its scenario, so keep keys out of it. Write ${NAME} for a variable of "
            "the environment or .env."
        )
    return ""
