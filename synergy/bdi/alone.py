"""The desk of an agent that is in no team: the model of the settings, and nothing else."""

from collections.abc import Sequence
from contextlib import aclosing
from typing import TYPE_CHECKING, Any

from langchain_core.messages import HumanMessage

from synergy.errors import ToolError
from synergy.records import Answer

if TYPE_CHECKING:
    from synergy.models.gateway import Gateway


class Alone:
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
