"""A world that agents perceive and act on, in rounds or each at its own pace."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from synergy.bdi.mind import EVERYONE, Mind
from synergy.bdi.plans import at_once, done
from synergy.concurrency import together
from synergy.errors import InputError
from synergy.records.turns import Message

Actions = dict[str, list[Any]]


class Environment:
    """A world that agents perceive and act on. It delivers their messages.

    Args:
        agents: Python and AgentSpeak agents, each with a name of its own.
        state: The world at first.
        update: Given the state and each agent's actions by name, returns the next state.
        perceive: Given the state and a name, returns that agent's percepts. By default, the state.
    """

    def __init__(
        self,
        agents: Iterable[Mind],
        state: Any,
        update: Callable[[Any, Actions], Any],
        perceive: Callable[[Any, str], Mapping[str, Any]] | None = None,
    ) -> None:
        self.agents: dict[str, Mind] = {}
        for agent in agents:
            if agent.name in self.agents:
                raise InputError(f"Two agents are called {agent.name!r}.")
            self.agents[agent.name], agent.peers = agent, self.agents
        self.state = state
        self._update, self._perceive = update, perceive or (lambda state, name: state)
        self._updating = asyncio.Lock()

    def run(self, rounds: int = 1) -> Any:
        """Run rounds, in which all perceive the same state and then all act. Returns the state.

        Args:
            rounds: How many to run.
        """
        return at_once(self.arun(rounds), "arun()")

    async def arun(self, rounds: int = 1) -> Any:
        """As `run`, for steps that have to wait.

        Args:
            rounds: How many to run.
        """
        for _ in range(rounds):
            await self._apply({name: await self._cycle(name) for name in self.agents})
        return self.state

    async def arun_freely(self, cycles: int) -> Any:
        """Let each agent cycle without waiting for the others, and act at once. Returns the state.

        Args:
            cycles: How many each agent does.
        """

        async def live(name: str) -> None:
            for _ in range(cycles):
                await self._apply({name: await self._cycle(name)})
                await asyncio.sleep(0)

        await together(map(live, self.agents), len(self.agents))
        return self.state

    async def _cycle(self, name: str) -> list[Any]:
        return await self.agents[name].acycle(await done(self._perceive(self.state, name)))

    async def _apply(self, actions: Actions) -> None:
        for name, taken in actions.items():
            for message in (action for action in taken if isinstance(action, Message)):
                self._deliver(message.model_copy(update={"sender": name}))
        others: Actions = defaultdict(list)
        others |= {n: [a for a in all if not isinstance(a, Message)] for n, all in actions.items()}
        async with self._updating:
            state = await done(self._update(self.state, others))
            self.state = self.state if state is None else state

    def _deliver(self, message: Message) -> None:
        if message.to == EVERYONE:
            for name in (name for name in self.agents if name != message.sender):
                self.agents[name].receive(message)
        elif message.to in self.agents:
            self.agents[message.to].receive(message)
        else:
            raise InputError(f"{message.sender} wrote to {message.to!r}, who is not here.")
