"""The LangGraph graph: control returns to the boss after every turn."""

import sys
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langsmith import tracing_context

from synergy.members.role import RoleMember
from synergy.team.office import Office
from synergy.team.steps import Steps


class State(TypedDict):
    """Only the next node. The journal holds the rest, so no checkpointer is needed."""

    next: str


async def run_graph(office: Office) -> None:
    steps = Steps(office)
    nodes = {role.name: f"member-{number}" for number, role in enumerate(office.scenario.members)}

    async def boss(state: State) -> State:
        member = await steps.lead()
        return {"next": nodes[member] if member else "conclude"}

    graph = StateGraph(State)
    graph.add_node("prepare", _node(steps.prepare))
    graph.add_node("boss", boss)
    graph.add_node("conclude", _node(steps.conclude))
    for role in office.scenario.members:
        member = RoleMember(role.name, role.title, role.focus)
        graph.add_node(nodes[role.name], _node(partial(steps.take_turn, role, member)))
        graph.add_edge(nodes[role.name], "boss")
    graph.add_edge(START, "prepare")
    graph.add_edge("prepare", "boss")
    graph.add_conditional_edges("boss", lambda state: state["next"], [*nodes.values(), "conclude"])
    graph.add_edge("conclude", END)
    with tracing_context(enabled=False):
        # The run's own limits end it with a reason; LangGraph's would end it without one.
        await graph.compile().ainvoke({"next": "boss"}, {"recursion_limit": sys.maxsize})


def _node(step: Callable[[], Awaitable[None]]) -> Any:
    async def node(state: State) -> None:
        await step()

    return node
