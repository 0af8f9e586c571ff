"""A porter between a colleague who wants the door locked and one who wants it open.

The idea is from Timotheus Kampik's "Implementing Agents in JavaScript".
"""

from typing import Any

from synergy.bdi import Agent, Environment, term

porter = Agent("porter")
paranoid = Agent("paranoid")
claustrophobe = Agent("claustrophobe")


@porter.plan("set_door")
def turn_the_key(me: Agent, position: str) -> dict[str, str] | None:
    """Lock or unlock the door."""
    return None if me.beliefs["door"] == position else {"door": position, "for": me.asker}


@paranoid.desire
def safety(me: Agent) -> bool:
    """Have the door locked."""
    return bool(me.beliefs["door"] == "unlocked")


@paranoid.plan("safety")
def ask_to_lock(me: Agent) -> None:
    me.send("porter", "achieve", term("set_door", "locked"))


@claustrophobe.desire
def air(me: Agent) -> bool:
    """Have the door unlocked."""
    return bool(me.beliefs["door"] == "locked")


@claustrophobe.plan("air")
def ask_to_unlock(me: Agent) -> None:
    me.send("porter", "achieve", term("set_door", "unlocked"))


def update(state: dict[str, Any], actions: dict[str, list[Any]]) -> None:
    for action in actions.get("porter", []):
        state["door"] = action["door"]
        state["log"].append(f"{action['door']} for the {action['for']}")


def hall() -> Environment:
    agents = [agent.spawn(agent.name) for agent in (porter, paranoid, claustrophobe)]
    state = {"door": "locked", "log": []}
    return Environment(agents, state, update, lambda state, name: {"door": state["door"]})


if __name__ == "__main__":
    print(*hall().run(8)["log"], sep="\n")
