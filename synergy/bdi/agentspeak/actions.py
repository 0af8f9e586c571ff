"""Internal actions that read or change the agent."""

from collections.abc import Callable
from typing import TYPE_CHECKING, cast, get_args

from synergy.bdi.agentspeak.intentions import Question
from synergy.bdi.agentspeak.predicates import Outcome
from synergy.bdi.agentspeak.values import (
    PlanError,
    Struct,
    Value,
    as_literal,
    as_number,
    brief,
    each,
    named,
    text,
)
from synergy.bdi.agentspeak.wire import to_content
from synergy.bdi.mind import EVERYONE, SELF, Goal
from synergy.records import Act, Message

if TYPE_CHECKING:
    from synergy.bdi.agentspeak.agent import Agent

QUESTIONS = ("askOne", "askAll", "askHow")


def _receivers(agent: "Agent", to: Value) -> list[str]:
    for one in each(to):
        if not isinstance(one, str | Struct) or (isinstance(one, Struct) and one.args):
            raise PlanError(f"{brief(one)} is not the name of an agent")
    return [agent.name if one == Struct(SELF) else text(one) for one in each(to)]


def _contents(act: Value, content: Value) -> tuple[Act, list[str]]:
    if (name := text(act)) not in get_args(Act):
        raise PlanError(f"{brief(act)} is not one of {', '.join(get_args(Act))}")
    texts = map(text, each(content)) if name.endswith("How") else [to_content(content)]
    return cast(Act, name), list(texts)


def _send(agent: "Agent", to: Value, act: Value, content: Value) -> Outcome:
    name, texts = _contents(act, content)
    agent.actions += [Message(one, name, said) for one in _receivers(agent, to) for said in texts]
    return True


def ask(agent: "Agent", to: Value, act: Value, content: Value) -> list[Question]:
    """Sends a question whose answers the intention will wait for."""
    (name, texts), receivers = _contents(act, content), _receivers(agent, to)
    if name not in QUESTIONS or len(texts) != 1:
        raise PlanError("only a single askOne, askAll or askHow can wait for an answer")
    if EVERYONE in receivers:
        raise PlanError("a question that waits needs a name or a list of names")
    asked = [Question(one, texts[0], f"{agent.name}#{agent.next('thread')}") for one in receivers]
    agent.actions += [Message(q.to, name, q.content, thread=q.thread) for q in asked]
    return asked


def _print(agent: "Agent", *values: Value) -> Outcome:
    agent.actions.append(text(*values))
    return True


def public_goal(name: Value, arity: Value, description: Value) -> Goal:
    if (size := as_number(arity)) < 0 or size != int(size):
        raise PlanError(f"{brief(arity)} is not a number of arguments")
    goal = as_literal(named(name) if isinstance(name, str) else name)
    return Goal(goal.name, int(size), text(description))


def _set_public(agent: "Agent", name: Value, arity: Value, description: Value) -> Outcome:
    goal = public_goal(name, arity, description)
    agent.published[goal.name, goal.arity] = goal
    return True


def _send_catalog(agent: "Agent", to: Value) -> Outcome:
    goals = [Struct("goal", (Struct(g.name), g.arity, g.description)) for g in agent.catalogue()]
    return _send(agent, to, "tell", Struct("catalog", (tuple(goals),)))


def _abolish(agent: "Agent", pattern: Value) -> Outcome:
    for belief, _ in agent.matching(as_literal(pattern)):
        agent.forget(belief)
    return True


def _add_plan(agent: "Agent", plans: Value) -> Outcome:
    for plan in each(plans):
        agent.plans.learn(text(plan), SELF)
    return True


def _remove_plan(agent: "Agent", labels: Value) -> Outcome:
    removed = [agent.plans.remove(text(label)) for label in each(labels)]
    return all(removed)


def _plan_label(agent: "Agent", plan: Value, label: Value) -> Outcome:
    return [((plan, label), (p.text, p.label.bare)) for p in agent.plans.all() if p.label]


def _relevant_plans(agent: "Agent", trigger: Value, plans: Value) -> Outcome:
    return [(plans, tuple(agent.plans.offers(text(trigger))))]


def _intend(agent: "Agent", goal: Value) -> Outcome:
    return [(goal, agent.solver.fresh(one)) for i in agent.intentions for one in i.goals()]


def _drop(agent: "Agent", goal: Value) -> Outcome:
    agent.drop_goal(goal)
    return True


def _drop_all(agent: "Agent") -> Outcome:
    for intention in list(agent.intentions):
        agent.end(intention)
    return True


def _everyone(agent: "Agent", act: Value, content: Value) -> Outcome:
    return _send(agent, EVERYONE, act, content)


ACTIONS: dict[str, Callable[..., Outcome]] = {
    ".print": _print,
    ".println": _print,
    ".send": _send,
    ".broadcast": _everyone,
    ".set_public": _set_public,
    ".send_catalog": _send_catalog,
    ".my_name": lambda agent, name: [(name, named(agent.name))],
    ".all_names": lambda agent, names: [(names, tuple(map(named, agent.peers or [agent.name])))],
    ".random": lambda agent, number: [(number, agent.random())],
    ".abolish": _abolish,
    ".add_plan": _add_plan,
    ".remove_plan": _remove_plan,
    ".plan_label": _plan_label,
    ".relevant_plans": _relevant_plans,
    ".intend": _intend,
    ".desire": _intend,
    ".drop_intention": _drop,
    ".drop_desire": _drop,
    ".drop_all_intentions": _drop_all,
    ".drop_all_desires": _drop_all,
}
