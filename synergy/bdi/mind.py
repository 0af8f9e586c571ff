"""What an agent with beliefs and plans, in any language, offers a team, and what it can reach."""

from collections.abc import Mapping, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, Self

from langchain_core.messages import HumanMessage

from synergy.bdi.terms import Term
from synergy.errors import ToolError
from synergy.records import Answer
from synergy.records.turns import Message

SELF, PERCEPT, MODEL = "self", "percept", "model"
"""Where a belief comes from, if no agent told it."""
EVERYONE = "everyone"
"""As the addressee of a message: all the other agents."""


@dataclass(frozen=True)
class Goal:
    """An entry of an agent's catalogue."""

    name: str
    arity: int
    description: str
    is_desire: bool = False
    """The agent takes it up by itself, when it holds."""


@dataclass(frozen=True)
class Outline:
    """A plan in plain words."""

    given: tuple[str, ...]
    """What its steps call the goal's arguments."""
    condition: str
    """Empty if it always applies."""
    steps: tuple[str, ...]
    """Sentences, indented where they are within another step."""


class Reach(Protocol):
    """The part of a member's desk that an agent uses."""

    async def write(self, prompt: str) -> str: ...
    async def choose(self, prompt: str, options: Sequence[str]) -> str: ...
    async def ask(self, question: str) -> Answer: ...
    async def call(self, tool: str, /, **arguments: Any) -> str: ...


class Mind(Protocol):
    name: str
    desk: Reach
    peers: "Mapping[str, Mind]"
    """The agents that it works with, itself included, by the names that messages use."""

    def spawn(self, name: str, state: Any = None) -> Self:
        """Another agent with the same program: a new one, or the one that `save` described."""

    def save(self) -> Any:
        """All that it needs to go on in another process, as JSON with a `format`."""

    def receive(self, message: Message) -> None:
        """It is dealt with in the next cycle."""

    async def acycle(self, percepts: Mapping[str, Any] | None = None) -> list[Any]:
        """Perceive, reason, and return the actions. A `Message` among them is to be delivered."""

    async def settle(self, percepts: Mapping[str, Any] | None = None) -> list[Any]:
        """Cycles until only a message or a percept could lead to more. Has a limit on steps."""

    def catalogue(self) -> list[Goal]: ...

    def lexicon(self) -> list[tuple[Term, bool]]:
        """The terms in its beliefs and its program, each with whether it is a goal."""

    def plans_for(self, name: str, is_goal: bool = True) -> list[Outline]:
        """For a goal, or else for a new belief, in the order in which they are tried."""

    def answers(self, question: Term) -> list[Term]:
        """From its beliefs and rules. No plan runs."""

    def held(self) -> list[tuple[Term, str]]:
        """Each belief, oldest first, with where it comes from."""

    def pending(self) -> list[str]:
        """Each intention that is not yet done, in a few words."""


if TYPE_CHECKING:
    from synergy.models.gateway import Gateway


class Alone:
    """The desk of an agent that is in no team: the model of the settings, and nothing else."""

    async def write(self, prompt: str) -> str:
        async with aclosing(_model()) as model:
            return await model.write("reply", [HumanMessage(prompt)], 300)

    async def choose(self, prompt: str, options: Sequence[str]) -> str:
        async with aclosing(_model()) as model:
            return await model.choose("choice", [HumanMessage(prompt)], options)

    async def ask(self, question: str) -> Answer:
        raise ToolError("Only a member of a team can ask the graph.")

    async def call(self, tool: str, /, **arguments: Any) -> str:
        raise ToolError("Only a member of a team has tools.")


def _model() -> "Gateway":
    from synergy.models.gateway import Gateway
    from synergy.settings import Settings

    return Gateway.plain(Settings.load())
