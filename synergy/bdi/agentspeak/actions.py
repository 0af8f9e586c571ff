"""Internal actions that use the agent or its desk, and the list of all internal actions."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from difflib import get_close_matches
from functools import lru_cache
from inspect import signature
from typing import cast, get_args

from synergy.bdi.agentspeak.functions import FUNCTIONS, PREDICATES, Outcome
from synergy.bdi.agentspeak.solver import GATHERING, OutOfStepsError, Solver
from synergy.bdi.agentspeak.state import AgentState, Question
from synergy.bdi.agentspeak.values import (
    PlanError,
    Struct,
    Value,
    as_list,
    as_literal,
    as_number,
    brief,
    each,
    named,
    text,
    to_content,
    to_plain,
    variables,
)
from synergy.bdi.mind import EVERYONE, SELF, Goal, Reach
from synergy.bdi.terms import plain
from synergy.records.turns import Act, Message

QUESTIONS = ("askOne", "askAll", "askHow")


def _receivers(agent: AgentState, to: Value) -> list[str]:
    for one in each(to):
        if not isinstance(one, str | Struct) or (isinstance(one, Struct) and one.args):
            raise PlanError(f"{brief(one)} is not the name of an agent")
    return [agent.name if one == Struct(SELF) else text(one) for one in each(to)]


def _contents(act: Value, content: Value) -> tuple[Act, list[str]]:
    if (name := text(act)) not in get_args(Act):
        raise PlanError(f"{brief(act)} is not one of {', '.join(get_args(Act))}")
    texts = map(text, each(content)) if name.endswith("How") else [to_content(content)]
    return cast(Act, name), list(texts)


def _send(agent: AgentState, to: Value, act: Value, content: Value) -> Outcome:
    name, texts = _contents(act, content)
    agent.actions += [Message(one, name, said) for one in _receivers(agent, to) for said in texts]
    return True


def ask(agent: AgentState, to: Value, act: Value, content: Value) -> list[Question]:
    """Sends a question whose answers the intention will wait for."""
    (name, texts), receivers = _contents(act, content), _receivers(agent, to)
    if name not in QUESTIONS or len(texts) != 1:
        raise PlanError("only a single askOne, askAll or askHow can wait for an answer")
    if EVERYONE in receivers:
        raise PlanError("a question that waits needs a name or a list of names")
    asked = [Question(one, texts[0], f"{agent.name}#{agent.next('thread')}") for one in receivers]
    agent.actions += [Message(q.to, name, q.content, thread=q.thread) for q in asked]
    return asked


def _print(agent: AgentState, *values: Value) -> Outcome:
    agent.actions.append(text(*values))
    return True


def _public_goal(name: Value, arity: Value, description: Value) -> Goal:
    if (size := as_number(arity)) < 0 or size != int(size):
        raise PlanError(f"{brief(arity)} is not a number of arguments")
    goal = as_literal(named(name) if isinstance(name, str) else name)
    return Goal(goal.name, int(size), text(description))


def _set_public(agent: AgentState, name: Value, arity: Value, description: Value) -> Outcome:
    goal = _public_goal(name, arity, description)
    agent.published[goal.name, goal.arity] = goal
    return True


def catalogue(agent: AgentState) -> list[Goal]:
    """The goals that it has published, and those that its plans will, by constant arguments."""
    goals = {}
    for call in (step.term for plan in agent.program.plans for step in plan.steps):
        if isinstance(call, Struct) and call.name == ".set_public" and not variables(call):
            with suppress(PlanError, OutOfStepsError):
                goal = _public_goal(
                    *(Solver(agent, perform).evaluate(arg, {}) for arg in call.args)
                )
                goals[goal.name, goal.arity] = goal
    return list((goals | agent.published).values())


def _send_catalog(agent: AgentState, to: Value) -> Outcome:
    goals = [Struct("goal", (Struct(g.name), g.arity, g.description)) for g in catalogue(agent)]
    return _send(agent, to, "tell", Struct("catalog", (tuple(goals),)))


def _abolish(solver: Solver, pattern: Value) -> Outcome:
    for belief, _ in solver.matching(as_literal(pattern)):
        solver.agent.forget(belief)
    return True


def _add_plan(agent: AgentState, plans: Value) -> Outcome:
    for plan in each(plans):
        agent.plans.learn(text(plan), SELF)
    return True


def _remove_plan(agent: AgentState, labels: Value) -> Outcome:
    removed = [agent.plans.remove(text(label)) for label in each(labels)]
    return all(removed)


def _plan_label(agent: AgentState, plan: Value, label: Value) -> Outcome:
    return [((plan, label), (p.text, p.label.bare)) for p in agent.plans.all() if p.label]


def _relevant_plans(agent: AgentState, trigger: Value, plans: Value) -> Outcome:
    return [(plans, tuple(agent.plans.offers(text(trigger))))]


def _intend(agent: AgentState, goal: Value) -> Outcome:
    return [(goal, agent.fresh(one)) for i in agent.intentions for one in i.goals()]


def _drop(agent: AgentState, goal: Value) -> Outcome:
    agent.drop_goal(goal)
    return True


def _drop_all(agent: AgentState) -> Outcome:
    for intention in list(agent.intentions):
        agent.end(intention)
    return True


def _everyone(agent: AgentState, act: Value, content: Value) -> Outcome:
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


async def _prompt(desk: Reach, prompt: Value) -> Value:
    return str(await desk.write(text(*each(prompt))))


async def _choose(desk: Reach, prompt: Value, options: Value) -> Value:
    offered = {text(option): option for option in as_list(options)}
    if not offered:
        raise PlanError("there is nothing to choose from")
    choice = await desk.choose(text(*each(prompt)), list(offered))
    if choice not in offered:
        raise PlanError(f"{brief(choice)} is not one of the options")
    return offered[choice]


async def _ask(desk: Reach, question: Value) -> Value:
    answer = await desk.ask(text(*each(question)))
    return answer.answer if answer.verdict is None else Struct(answer.verdict)


async def _tool(desk: Reach, name: Value, arguments: Value) -> Value:
    given = {}
    for argument in as_list(arguments):
        if not isinstance(argument, Struct) or len(argument.args) != 1:
            raise PlanError(f'{brief(argument)} is not an argument such as query("ferries")')
        given[argument.name] = plain(to_plain(argument.args[0]))
    return str(await desk.call(text(name), **given))


# Each gives the value of its last argument.
REQUESTS: dict[tuple[str, int], Callable[..., Awaitable[Value]]] = {
    (".prompt", 2): _prompt,
    (".choose", 3): _choose,
    (".ask", 2): _ask,
    (".tool", 3): _tool,
}


ASKING = {(".send", 4), (".send", 5)}
_WAITING = {*ASKING, *REQUESTS, (".wait", 1)}
_FIXED = {*_WAITING, *GATHERING, *FUNCTIONS, (".count", 1), ("math.random", 0), (".abolish", 1)}
NAMES = sorted({*ACTIONS, *PREDICATES, *(name for name, _ in _FIXED if "." in name)})


@lru_cache(maxsize=512)
def objection(name: str, arity: int, is_step: bool) -> str:
    """Empty if there is none."""
    if (name, arity) in _WAITING and not is_step:
        return f"{name} waits, so it must be a step of its own and no part of a condition"
    if (name, arity) in _FIXED:
        return ""
    if name not in NAMES:
        close = get_close_matches(name, NAMES, 1, 0.8)
        return f"unknown internal action {name}" + "".join(f" (is it {c}?)" for c in close)
    try:
        signature((ACTIONS | PREDICATES)[name]).bind(*range(arity + (name in ACTIONS)))
    except (KeyError, TypeError):
        return f"{name} does not take {arity} argument{'s' * (arity != 1)}"
    return ""


def perform(solver: Solver, call: Struct, args: list[Value]) -> Outcome:
    if reason := objection(*call.key, False):
        raise PlanError(reason)
    if call.name == ".abolish":
        return _abolish(solver, *args)
    if call.name in ACTIONS:
        return ACTIONS[call.name](solver.agent, *args)
    if call.name in PREDICATES and call.key not in FUNCTIONS:
        return PREDICATES[call.name](*args)
    raise PlanError(f"{brief(call)} is a number, not a condition")
