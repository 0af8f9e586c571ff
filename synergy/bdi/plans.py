"""A Python agent's desires, plans and intentions, and how their steps are run, plain or async."""

import inspect
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any, TypeVar

from synergy.bdi.mind import Goal, Outline
from synergy.bdi.wording import name_in_words
from synergy.errors import InputError
from synergy.text.sentences import sentences

Step = Callable[..., Any]
T = TypeVar("T")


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
    def outline(self) -> Outline:
        """Python cannot be put into words, so this goes by docstrings and names."""
        given = tuple(map(name_in_words, list(inspect.signature(self.body).parameters)[1:]))
        doc = " ".join((inspect.getdoc(self.body) or "").split())
        steps = sentences(doc) or [f"Run “{name_in_words(self.name)}”, which has no description."]
        return Outline(given, _condition(self.when) if self.when else "", tuple(steps))


def _condition(when: Step) -> str:
    name = getattr(when, "__name__", "")
    if not name.isidentifier():
        return "a condition in its code holds"
    return f"“{goal_of(name, when).description.rstrip('.') or name_in_words(name)}” holds"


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


async def done(result: Any) -> Any:
    return await result if inspect.iscoroutine(result) else result


def at_once(work: Coroutine[Any, Any, T], instead: str) -> T:
    """With no event loop, which would cost more than a plain cycle does."""
    try:
        work.send(None)
    except StopIteration as end:
        return end.value  # type: ignore[no-any-return]
    except RuntimeError as error:
        if "no running event loop" not in str(error):
            raise
    work.close()
    raise InputError(f"A step has to wait, as for the model. Use `await {instead}`.")
