"""One run of langgraph-supervisor. Arguments: FOLDER TURNS [saved]."""

import sys
import time
from pathlib import Path
from typing import Any

from cast import BOSS, GOAL, MEMBERS, PROBLEM
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.prebuilt import create_react_agent
from langgraph_supervisor import create_supervisor
from outcome import Outcome, versions


def run(turns: int, saver: InMemorySaver | None) -> Outcome:
    model = ChatOpenAI(model="stand-in")
    agents = [create_react_agent(model, [], prompt=m.instruction, name=m.name) for m in MEMBERS]
    roster = " ".join(f"{member.name}: {member.description}" for member in MEMBERS)
    prompt = f"You are {BOSS.name}, the {BOSS.title}. {GOAL} {roster}"
    team = create_supervisor(agents, model=model, prompt=prompt).compile(checkpointer=saver)
    config = {"recursion_limit": 2 * turns + 10, "configurable": {"thread_id": "run"}}

    start = time.process_time()
    messages = team.invoke({"messages": [("user", PROBLEM)]}, config)["messages"]
    cpu = time.process_time() - start

    *said, last = [m for m in messages if m.type == "ai" and not m.tool_calls]
    if last.name != "supervisor" or not last.content:
        raise SystemExit("The supervisor gave no final answer.")
    return Outcome(
        speakers=[message.name for message in said],
        cpu_seconds=cpu,
        stored_bytes=_size([saver.storage, saver.writes, saver.blobs]) if saver else None,
        versions=versions("langgraph-supervisor", "langgraph", "langchain-openai"),
    )


def _size(saved: Any) -> int:
    """The serialised values alone, which is the least that a database would hold."""
    if isinstance(saved, dict):
        return _size(list(saved.values()))
    if isinstance(saved, list | tuple):
        return sum(map(_size, saved))
    return len(saved) if isinstance(saved, bytes) else 0


if __name__ == "__main__":
    folder, turns, *saved = sys.argv[1:]
    run(int(turns), InMemorySaver() if saved else None).save(Path(folder))
