"""What an agent is made of."""

import inspect
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from synergy.bdi.mind import Goal

Step = Callable[..., Any]


@dataclass(frozen=True)
class Desire:
    goal: Goal
    when: Step


@dataclass(frozen=True)
class Plan:
    """Its head is the goal and `when`. With no goal, it runs in every cycle in which that holds."""

    name: str
    goal: Goal | None
    when: Step | None
    body: Step

    @property
    def source(self) -> str:
        try:
            return textwrap.dedent(inspect.getsource(self.body)).strip()
        except (OSError, TypeError):
            return f"{self.name}, whose source is not at hand."


@dataclass(frozen=True)
class Intention:
    goal: str
    args: tuple[Any, ...] = ()
    by: str = ""
    """Who asked for it. Empty for a desire, which lasts as long as its condition does."""


def goal_of(name: str, function: Step) -> Goal:
    """Its arguments are those after the agent, and its description is the docstring."""
    arity = len(inspect.signature(function).parameters) - 1
    return Goal(name, arity, " ".join((inspect.getdoc(function) or "").split("\n\n")[0].split()))
