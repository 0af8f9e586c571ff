"""The LangGraph graph: the boss sends out turns, and control returns to it after them."""

import sys
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.types import Send
from langsmith import tracing_context

from synergy.members import Member
from synergy.members.person import PersonMember
from synergy.team.office import Office
from synergy.team.preparation import prepare
from synergy.team.scenario import Role
from synergy.team.steps import Steps
from synergy.team.subteam import TeamMember


class State(TypedDict):
    """Only the turns to run. The journal holds the rest, so no checkpointer is needed."""

    turns: list[int]


async def run_graph(office: Office) -> None:
    steps, assigned = Steps(office), office.history.assigned
    nodes = {role.name: f"member-{number}" for number, role in enumerate(office.scenario.members)}

    async def boss(state: State) -> State:
        return {"turns": [turn.turn for turn in await steps.lead()]}

    async def send(state: State) -> list[Send] | str:
        sent = [Send(nodes[assigned[turn].member], {"turns": [turn]}) for turn in state["turns"]]
        return sent or "conclude"

    graph = StateGraph(State)
    graph.add_node("prepare", _node(partial(prepare, office)))
    graph.add_node("boss", boss)
    graph.add_node("conclude", _node(steps.conclude))
    for role in office.scenario.members:
        member = office.staff.members.get(role.name) or _built_in(role, office)
        graph.add_node(nodes[role.name], _node(partial(steps.take_turn, member)))
        graph.add_edge(nodes[role.name], "boss")
    graph.add_edge(START, "prepare")
    graph.add_edge("prepare", "boss")
    graph.add_conditional_edges("boss", send, [*nodes.values(), "conclude"])
    graph.add_edge("conclude", END)
    with tracing_context(enabled=False):
        # The run's own limits end it with a reason; LangGraph's would end it without one.
        await graph.compile().ainvoke({"turns": []}, {"recursion_limit": sys.maxsize})


def _built_in(role: Role, office: Office) -> Member:
    if role.is_remote and office.outside:
        from synergy.team.remote import RemoteMember

        return RemoteMember(role, office.outside)
    if role.kind == "human":
        return PersonMember()
    return TeamMember(role, office.open_gateway) if role.team else office.played_by_model(role)


def _node(step: Callable[..., Awaitable[None]]) -> Any:
    """A member's step gets its turn."""

    async def node(state: State) -> None:
        await step(*state["turns"])

    return node
