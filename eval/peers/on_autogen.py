"""One run of AutoGen's SelectorGroupChat. Arguments: FOLDER TURNS [MESSAGES_KEPT]."""

import asyncio
import sys
import time
from pathlib import Path

from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.teams import SelectorGroupChat
from autogen_core.model_context import BufferedChatCompletionContext
from autogen_ext.models.openai import OpenAIChatCompletionClient
from cast import MEMBERS, PROBLEM
from outcome import Outcome, versions

_MODEL_INFO = {
    "family": "unknown",
    "function_calling": True,
    "json_output": True,
    "structured_output": True,
    "vision": False,
}


async def run(turns: int, kept: int | None) -> Outcome:
    def context() -> BufferedChatCompletionContext | None:
        return BufferedChatCompletionContext(kept) if kept else None

    model = OpenAIChatCompletionClient(model="stand-in", model_info=_MODEL_INFO)
    agents = [
        AssistantAgent(
            member.name,
            model,
            description=member.description,
            system_message=member.instruction,
            model_context=context(),
        )
        for member in MEMBERS
    ]
    team = SelectorGroupChat(agents, model, max_turns=turns, model_context=context())

    start = time.process_time()
    result = await team.run(task=PROBLEM)
    cpu = time.process_time() - start

    await model.close()
    if "Maximum number of turns" not in (result.stop_reason or ""):
        raise SystemExit(f"AutoGen stopped early: {result.stop_reason}")
    return Outcome(
        speakers=[message.source for message in result.messages if message.source != "user"],
        cpu_seconds=cpu,
        versions=versions("autogen-agentchat", "autogen-ext"),
    )


if __name__ == "__main__":
    folder, turns, *kept = sys.argv[1:]
    asyncio.run(run(int(turns), int(kept[0]) if kept else None)).save(Path(folder))
