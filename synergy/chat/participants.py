"""The members of a stored run, as they are now, and what they can say of themselves."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from synergy.bdi.mind import Mind, Outline
from synergy.bdi.wording import listed, name_in_words
from synergy.chat.lexicon import Entry, lexicon
from synergy.errors import InputError
from synergy.members.minds import PERCEPTS, described, is_mind
from synergy.records.scenario import Role, Scenario
from synergy.scenario.code import CodeFinder, Objects
from synergy.scenario.fields import suggest


class Participants:
    def __init__(
        self, scenario: Scenario, objects: Objects, state_of: Callable[[str], Any]
    ) -> None:
        """`state_of` gives what an agent last saved, by its name."""
        self.scenario = scenario
        parts, roles = CodeFinder(Path(self.scenario.folder), objects), self.scenario.roles
        code = {
            key: parts.find(role.member, "members") for key, role in roles.items() if role.member
        }
        self.minds: dict[str, Mind] = {
            key: found.spawn(key, state_of(roles[key].name))
            for key, found in code.items()
            if is_mind(found)
        }

    def addressed(self, text: str) -> tuple[str | None, str]:
        """The key of the role after an opening @, and the rest."""
        if not text.startswith("@"):
            return None, text
        names = [*self.scenario.roles, *(role.name for role in self.scenario.roles.values())]
        for name in sorted(names, key=len, reverse=True):
            start, rest = text[1 : len(name) + 1], text[len(name) + 1 :]
            if start.lower() == name.lower() and not rest[:1].isalnum():
                return self.scenario.key(name), rest.lstrip(" ,:")
        typed = text.split()[0][1:].rstrip(",:")
        raise InputError(f"Nobody here is called {typed!r}. {suggest(typed, self.scenario.roles)}")

    def entries(self, key: str) -> list[Entry]:
        mind = self.minds[key]
        # These are the run's to give. A reply holds words that were not read.
        own = (pair for pair in mind.lexicon() if pair[0].name not in (*PERCEPTS, "reply"))
        return lexicon(own, mind.catalogue())

    def who(self) -> str:
        roles = self.scenario.roles.items()
        return "\n".join(f"{r.name}, the {r.title}, is {self._kind(key, r)}." for key, r in roles)

    def abilities(self, key: str | None) -> str:
        return "\n".join(
            f"{self.scenario.roles[key].name}: {' '.join(self._can(key)) or 'Nothing is listed.'}"
            for key in ([key] if key else self.scenario.roles)
        )

    def how(self, entries: Sequence[tuple[str, Entry]]) -> str | None:
        """The plans for the first of these entries that has any. Each comes with its agent."""
        for owner, entry in entries:
            if plans := self.minds[owner].plans_for(entry.name, entry.is_goal):
                break
        else:
            return None
        name, about = self.scenario.roles[owner].name, f"“{name_in_words(entry.name)}”"
        occasion = f"For {about}" if entry.is_goal else f"On learning of {about}"
        which = "this plan" if len(plans) == 1 else "the first of these plans that applies"
        lines = (line for n, plan in enumerate(plans) for line in _told(plan, is_first=not n))
        return "\n".join([f"{occasion}, {name} follows {which}.", *lines])

    def _can(self, key: str) -> Iterator[str]:
        role = self.scenario.roles[key]
        yield from filter(None, [role.focus])
        if mind := self.minds.get(key):
            yield from map(described, mind.catalogue())
            if known := [str(entry) for entry in self.entries(key) if not entry.is_goal]:
                yield f"It knows of: {'; '.join(known[:20])}."
        if tools := [
            (entry.function or "an MCP server").rpartition(":")[2] for entry in role.tools
        ]:
            yield f"Its tools: {', '.join(tools)}."

    def _kind(self, key: str, role: Role) -> str:
        kinds = {
            "the boss": key == self.scenario.boss,
            "a person": role.kind,
            "a team": role.team,
            "an agent with beliefs and plans": key in self.minds,
            "a remote agent": role.is_remote,
            "Python code": role.member,
        }
        return next((kind for kind, holds in kinds.items() if holds), "played by a model")


def _told(plan: Outline, is_first: bool) -> Iterator[str]:
    parts = {
        "otherwise": not (is_first or plan.condition),
        f"given {listed(plan.given)}": plan.given,
        f"if {plan.condition}": plan.condition,
    }
    if heading := ", ".join(part for part, applies in parts.items() if applies):
        yield f"{heading[0].upper()}{heading[1:]}:"
    yield from (f"  {step}" for step in plan.steps or ["Do nothing."])
