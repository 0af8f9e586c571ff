"""Finding the code that a scenario names: members, tools, policies and prompts."""

import inspect
import json
import os
import shlex
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from synergy import prompts
from synergy.bdi import load_agentspeak
from synergy.errors import InputError
from synergy.files import read_text
from synergy.members.minds import is_mind
from synergy.members.runnables import is_runnable
from synergy.plugins import references
from synergy.records.scenario import CONTRACT_NET, Scenario, ToolEntry
from synergy.scenario.fields import suggest

Objects = Mapping[str, Any]
"""The parts of a team that was built in Python, by the names that its scenario has for them."""

POLICIES = ("model", "catalogue", CONTRACT_NET)
SIGNATURES = {
    "routing": ("task", "candidates"),
    "grader": ("query", "passage"),
    "web_search": ("query",),
}


@dataclass(frozen=True)
class CodeFinder:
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

    def description(self, member: str, key: str) -> dict[str, str]:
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


def typed_outputs(
    outputs: Mapping[str, Any], scenario: Scenario, objects: Objects
) -> dict[str, Any]:
    """Each as its phase's pydantic model. It stays JSON if that is gone, or has changed since."""
    finder, found = CodeFinder(Path(scenario.folder), objects), dict(outputs)
    for phase in scenario.phases:
        if phase.name in outputs and phase.output and phase.output.model:
            with suppress(InputError, ValueError):
                model = finder.find(phase.output.model, "outputs")
                found[phase.name] = model.model_validate_json(json.dumps(outputs[phase.name]))
    return found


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
