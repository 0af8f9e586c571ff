"""The systems that can be compared, by name."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from synergy.comparison.attempt import System
from synergy.comparison.systems import agent, baselines, custom, solver, teams
from synergy.errors import InputError
from synergy.scenario.fields import suggest

BUILT_IN: dict[str, System] = {
    "direct": baselines.direct,
    "pooled": partial(baselines.direct, pooled=True),
    "cot": baselines.chain_of_thought,
    "self-consistency": baselines.self_consistency,
    "tot": baselines.tree_of_thoughts,
    "rag": baselines.rag,
    "solver": solver.solve,
    "agent": agent.agent,
    "agent-pooled": partial(agent.agent, pooled=True),
    "team": teams.team,
    "team-no-logic": partial(teams.team, without=("logic",)),
    "team-no-rag": partial(teams.team, without=("rag",)),
    "team-no-beliefs": partial(teams.team, without=("beliefs",)),
    "team-no-critic": partial(teams.team, has_critic=False),
}
TEAMS = frozenset(name for name in BUILT_IN if name.startswith("team"))
AGENTS = frozenset(name for name in BUILT_IN if name.startswith("agent"))
_ABOUT = {
    "direct": "One call to the model, which answers at once.",
    "pooled": "One call, with every member's private facts.",
    "cot": "Chain of thought: one model reasons step by step.",
    "self-consistency": "Five chains of thought, and a vote.",
    "tot": "Tree of Thoughts: one model tries several lines of reasoning and keeps the best.",
    "rag": "Retrieval: one call, with the nearest passages from the documents.",
    "solver": "One member with the knowledge graph and the logic solver.",
    "agent": "One model in a loop, with all of the team's tools, files and findings.",
    "agent-pooled": "The same agent, with every member's private facts.",
    "team": "The whole team, under its boss.",
    "team-no-logic": "The team without the logic solver.",
    "team-no-rag": "The team without searching documents.",
    "team-no-critic": "The team without the attack on its draft memo.",
    "team-no-beliefs": "The team without keeping track of who knows what.",
}


def about(name: str) -> str:
    return _ABOUT.get(name, "Your own function.")


def resolve(systems: Sequence[str | Callable[..., Any]]) -> dict[str, System]:
    found: dict[str, System] = {}
    for given in dict.fromkeys(systems):
        if isinstance(given, str) and given.lower() in BUILT_IN:
            found[given.lower()] = BUILT_IN[given.lower()]
            continue
        if isinstance(given, str) and ":" not in given:
            raise InputError(
                f"There is no system {given!r}. {suggest(given, BUILT_IN)} "
                "Your own is FILE.py:FUNCTION or MODULE:FUNCTION."
            )
        name, system = custom.adapt(custom.load(given) if isinstance(given, str) else given)
        if name in found or name in BUILT_IN:
            raise InputError(f"The name {name!r} is taken by another system. Rename the function.")
        found[name] = system
    if not found:
        raise InputError(f"Name at least one system: {', '.join(BUILT_IN)}.")
    return found
