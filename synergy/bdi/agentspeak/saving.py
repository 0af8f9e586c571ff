"""An agent's state as JSON, and back."""

from dataclasses import asdict, astuple
from typing import Any

from synergy.bdi.agentspeak.program import Place, Plan, ProgramError
from synergy.bdi.agentspeak.state import AgentState, Frame, Intention, Loop, Question
from synergy.bdi.agentspeak.syntax import read_plans
from synergy.bdi.agentspeak.values import PlanError, Struct, Value, Var, as_literal
from synergy.bdi.mind import Goal
from synergy.errors import PluginError
from synergy.records.turns import Message

FORMAT = 1


def save(agent: AgentState) -> dict[str, Any]:
    # A running plan is saved as text, so it can finish though the file has changed.
    used = [frame.plan for i in agent.intentions for frame in i.frames if frame.plan]
    used += [plan for plan, _ in agent.plans.learned]
    numbers = {plan: number for number, plan in enumerate(dict.fromkeys(used))}
    return {
        "format": FORMAT,
        "beliefs": [[_packed(fact), fact.bare in agent.facts.initial] for fact in agent.facts],
        "percepts": {key: _packed(belief) for key, belief in agent.percepts.items()},
        "plans": [[plan.text, *astuple(plan.place)] for plan in numbers],
        "learned": [[numbers[plan], teacher] for plan, teacher in agent.plans.learned],
        "removed": sorted(map(list, agent.plans.removed)),
        "published": [asdict(goal) for goal in agent.published.values()],
        "inbox": [message.model_dump() for message in agent.inbox],
        "counts": dict(agent.counts),
        "intentions": [
            {
                "frames": [_packed_frame(frame, numbers) for frame in intention.frames],
                "questions": [asdict(question) for question in intention.questions],
                "until": intention.until,
                "owed": intention.owed and intention.owed.model_dump(),
            }
            for intention in agent.intentions
        ],
    }


def restore(agent: AgentState, state: Any) -> None:
    whose = f"The saved state of {agent.name} ({agent.program.file})"
    try:
        if state["format"] > FORMAT:
            raise PluginError(f"{whose} has format {state['format']}. Upgrade Synergy to read it.")
        _restore(agent, state)
    except (LookupError, TypeError, ValueError, AttributeError, PlanError, ProgramError) as error:
        raise PluginError(f"{whose} is damaged, or is not an AgentSpeak agent's.") from error


def _restore(agent: AgentState, state: Any) -> None:
    written = {(plan.text, plan.place): plan for plan in agent.program.plans}
    plans = [
        written.get((text, Place(*place))) or read_plans(text, Place(*place))[0]
        for text, *place in state["plans"]
    ]
    for fact, is_initial in state["beliefs"]:
        agent.facts.add(_literal(fact), is_initial)
    agent.percepts = {key: _literal(belief) for key, belief in state["percepts"].items()}
    agent.plans.learned = [(plans[number], teacher) for number, teacher in state["learned"]]
    agent.plans.removed = set(map(tuple, state["removed"]))
    agent.published = {(goal["name"], goal["arity"]): Goal(**goal) for goal in state["published"]}
    agent.inbox.extend(Message(**message) for message in state["inbox"])
    agent.counts.update(state["counts"])
    for saved in state["intentions"]:
        intention = Intention(
            [_frame(frame, plans) for frame in saved["frames"]],
            [Question(**question) for question in saved["questions"]],
            saved["until"],
            saved["owed"] and Message(**saved["owed"]),
        )
        agent.intentions[intention] = None


def _packed_frame(frame: Frame, numbers: dict[Plan, int]) -> dict[str, Any]:
    return {
        "sign": frame.sign,
        "event": _packed(frame.event),
        "origin": list(astuple(frame.origin)),
        "plan": frame.plan and numbers[frame.plan],
        "at": frame.at,
        # Pairs, since their order matters and JSON's keys have none.
        "bound": _packed(tuple(frame.bound.items())),
        "loops": [_packed((loop.size, loop.variables, *loop.rest)) for loop in frame.loops],
        "atomic": frame.is_atomic,
    }


def _frame(saved: Any, plans: list[Plan]) -> Frame:
    return Frame(
        saved["sign"],
        _literal(saved["event"]),
        Place(*saved["origin"]),
        None if saved["plan"] is None else plans[saved["plan"]],
        saved["at"],
        {name: _value(value) for name, value in saved["bound"]},
        [Loop(size, _value(free), [*map(_value, rest)]) for size, free, *rest in saved["loops"]],
        saved["atomic"],
    )


def _packed(value: Value) -> Any:
    match value:
        case Var():
            return {"variable": value.name}
        case Struct():
            lists = {"args": _packed(value.args), "annots": _packed(value.annots)}
            return {"name": value.name} | {key: items for key, items in lists.items() if items}
        case tuple():
            return [_packed(item) for item in value]
    return value


def _value(saved: Any) -> Value:
    match saved:
        case str() | int() | float():
            return saved
        case list():
            return tuple(map(_value, saved))
        case {"variable": name}:
            return Var(name)
    args, annots = (tuple(map(_value, saved.get(key, ()))) for key in ("args", "annots"))
    return Struct(saved["name"], args, annots)


def _literal(saved: Any) -> Struct:
    return as_literal(_value(saved))
