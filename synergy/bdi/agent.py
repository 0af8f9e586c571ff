"""The reasoning loop: revise beliefs, deliberate over desires, commit, and act through plans."""

import copy
import inspect
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self, TypeVar

from synergy.bdi import speech
from synergy.bdi.mind import MODEL, PERCEPT, Alone, Goal, Mind, Outline
from synergy.bdi.plans import Desire, Intention, Plan, Step, at_once, done, goal_of
from synergy.bdi.state import State
from synergy.bdi.terms import ATOM, Term, Variable, as_belief
from synergy.errors import InputError, PluginError
from synergy.records.turns import Act, Message

Percepts = Mapping[str, Any]
Revision = Callable[["Agent", Percepts, str], Any]
"""Given an agent, percepts and their source, returns the percepts to accept."""
F = TypeVar("F", bound=Step)
_MOST_CYCLES = 1000


def newest_wins(me: "Agent", percepts: Percepts, source: str) -> Percepts:
    """The rule of revision that accepts every percept.

    Args:
        me: The agent.
        percepts: The new beliefs, by key.
        source: Where they come from.
    """
    return percepts


def oldest_wins(me: "Agent", percepts: Percepts, source: str) -> Percepts:
    """The rule of revision that accepts only what the agent has no belief about.

    Args:
        me: The agent.
        percepts: The new beliefs, by key.
        source: Where they come from.
    """
    return {key: value for key, value in percepts.items() if key not in me.beliefs}


def priority(ranks: Mapping[str, float]) -> Revision:
    """A rule of revision by which a belief gives way to a source that ranks as high as its own.

    Args:
        ranks: The rank of each source, such as `percept` or an agent's name. Any other has 0.
    """

    def revise(me: "Agent", percepts: Percepts, source: str) -> Percepts:
        rank = ranks.get(source, 0)
        return {
            key: value
            for key, value in percepts.items()
            if key not in me.beliefs or rank >= ranks.get(me.source(key), 0)
        }

    return revise


class Agent:
    """An agent with beliefs, desires and intentions, written in Python.

    Every step is a function of the agent, and may be async.

    Args:
        name: What messages call it.
        beliefs: What it believes at first.
        revise: Given the agent, percepts and their source, returns the percepts to accept.
        deliberate: Given the agent and its options, returns those to act on. By default, all.
    """

    def __init__(
        self,
        name: str,
        beliefs: Percepts | None = None,
        *,
        revise: Revision = newest_wins,
        deliberate: Step | None = None,
    ) -> None:
        self.name = name
        self._state = State(copy.deepcopy(dict(beliefs or {})))
        self.intentions: list[Intention] = []
        self.desk: Any = Alone()
        self.peers: Mapping[str, Mind] = {}
        self.asker = ""
        """While a plan runs: who asked for its goal."""
        self._revise, self._deliberate = revise, deliberate
        self._derived: list[Step] = []
        self._desires: list[Desire] = []
        self._plans: list[Plan] = []
        self._actions: list[Any] = []

    @property
    def beliefs(self) -> dict[str, Any]:
        """What it believes, by key. Its steps may change it."""
        return self._state.beliefs

    @beliefs.setter
    def beliefs(self, beliefs: dict[str, Any]) -> None:
        self._state.beliefs = beliefs

    def derived(self, function: F) -> F:
        """Add a belief that follows from the others. Use it as a decorator.

        Args:
            function: Gives the belief its name and, from the agent, its value.
        """
        self._derived.append(function)
        return function

    def desire(self, function: F) -> F:
        """Add a goal that the agent has while a condition holds. Use it as a decorator.

        Args:
            function: Gives the goal its name and description, and says whether it holds.
        """
        goal = replace(goal_of(function.__name__, function), is_desire=True)
        self._desires.append(Desire(goal, function))
        return function

    def plan(self, goal: str | None = None, *, when: Step | None = None) -> Callable[[F], F]:
        """A decorator that adds a plan, whose body returns the actions.

        Args:
            goal: What it is for. With none, it runs in each cycle in which `when` holds.
            when: The condition. The first plan for a goal whose condition holds is used.
        """
        if goal is not None and not (isinstance(goal, str) and ATOM.fullmatch(goal)):
            raise InputError('Write @agent.plan("goal_name") or @agent.plan(when=...).')

        def add(body: F) -> F:
            self._plans.append(
                Plan(body.__name__, goal_of(goal, body) if goal else None, when, body)
            )
            return body

        return add

    def send(self, to: str, act: Act, content: str) -> None:
        """Add a message to this cycle's actions.

        Args:
            to: An agent's name, or `everyone`.
            act: Such as `tell`, `achieve` or `askOne`.
            content: A term, such as `term` writes.
        """
        self._actions.append(Message(to, act, content))

    def achieve(self, goal: str, *args: Any) -> None:
        """Adopt a goal. It is intended until a plan for it has run.

        Args:
            goal: The goal's name.
            *args: What its plan is given after the agent.
        """
        self._state.adopt(Intention(goal, args, self.name))

    async def find_out(self, key: str, question: str, options: Sequence[str] = ()) -> Any:
        """The belief. If it is missing, it is asked of the model and kept.

        Args:
            key: The belief's key.
            question: What the model is asked.
            options: What it may answer. With none, it writes freely.
        """
        if key not in self.beliefs:
            asked = self.desk.choose(question, options) if options else self.desk.write(question)
            self._state.believe({key: await asked}, MODEL)
        return self.beliefs[key]

    def source(self, key: str) -> str:
        """Where a belief came from: `self`, `percept`, `model`, or the agent that told it.

        Args:
            key: The belief's key.
        """
        return self._state.source(key)

    def cycle(self, percepts: Percepts | None = None) -> list[Any]:
        """Revise beliefs, deliberate and act once. Returns the actions.

        Args:
            percepts: What it now perceives, by key.
        """
        return at_once(self.acycle(percepts), "acycle()")

    async def acycle(self, percepts: Percepts | None = None) -> list[Any]:
        """As `cycle`, for steps that have to wait.

        Args:
            percepts: What it now perceives, by key.
        """
        self._actions = []
        if percepts:
            await self._consider(percepts, PERCEPT)
        await self._derive()
        while self._state.inbox:
            await self._hear(self._state.inbox.pop(0))
            await self._derive()

        options = [Intention(d.goal.name) for d in self._desires if await done(d.when(self))]
        options = [o for o in options if all(replace(a, by="") != o for a in self._state.adopted)]
        options += self._state.adopted
        if self._deliberate:
            options = list(await done(self._deliberate(self, options)))
        self.intentions = options

        for intention in list(options):
            await self._pursue(intention)
        for plan in self._plans:
            if not plan.goal and (not plan.when or await done(plan.when(self))):
                await self._run(plan, ())
        return self._actions

    async def settle(self, percepts: Percepts | None = None) -> list[Any]:
        """Cycles until one changes nothing. What an earlier cycle did is not done again."""
        actions: list[Any] = []
        self._state.believe(percepts or {}, PERCEPT)
        for _ in range(_MOST_CYCLES):
            before = self._state.to_json()
            actions += [action for action in await self.acycle() if action not in actions]
            if self._state.to_json() == before:
                return actions
        raise PluginError(f"Its beliefs and goals still changed after {_MOST_CYCLES:,} cycles.")

    def receive(self, message: Message) -> None:
        self._state.inbox.append(message)

    def catalogue(self) -> list[Goal]:
        """Its desires, and the goals of the plans that have a docstring."""
        planned = (plan.goal for plan in self._plans if plan.goal and plan.goal.description)
        found: dict[tuple[str, int], Goal] = {}
        for goal in (*(desire.goal for desire in self._desires), *planned):
            if not (known := found.get((goal.name, goal.arity))) or not known.description:
                found[goal.name, goal.arity] = replace(known or goal, description=goal.description)
        return list(found.values())

    def lexicon(self) -> list[tuple[Term, bool]]:
        found = [(term, False) for term, _ in self.held()]
        for goal, body in ((plan.goal, plan.body) for plan in self._plans if plan.goal):
            names = list(inspect.signature(body).parameters)[1:]
            found.append((Term(goal.name, tuple(map(Variable, names))), True))
        return found

    def plans_for(self, name: str, is_goal: bool = True) -> list[Outline]:
        return [p.outline for p in self._plans if is_goal and p.goal and p.goal.name == name]

    def answers(self, question: Term) -> list[Term]:
        return self._state.answers(question)

    def held(self) -> list[tuple[Term, str]]:
        return [(term, self.source(key)) for key, term in self._state.terms().items()]

    def pending(self) -> list[str]:
        intended = {
            str(Term(i.goal, i.args)): None for i in (*self.intentions, *self._state.adopted)
        }
        return [f"Achieve {goal}." for goal in intended]

    def save(self) -> Any:
        return json.loads(self._state.to_json())

    def spawn(self, name: str, state: Any = None) -> Self:
        """Another agent with the same program.

        Args:
            name: The new agent's name.
            state: What an agent saved. By default, a copy of this one's beliefs and goals.
        """
        other = copy.copy(self)
        other.name, other.intentions = name, []
        other._state = State.from_dict(state or self._state.to_dict())
        return other

    async def _hear(self, message: Message) -> None:
        try:
            told = speech.terms(message.content) if message.act == "tell" else []
            self._actions += speech.carry_out(message, self._state, self._plans, self.name)
        except ValueError as error:
            self._actions.append(
                f"The {message.act} from {message.sender} was not understood: {error}"
            )
            return
        for term in told:
            key, value = as_belief(term, self.beliefs)
            await self._consider({key: value}, message.sender)

    def _learned(self) -> Iterator[Plan]:
        for name, text in self._state.learned:
            teacher = self.peers.get(name)
            yield from speech.taught(
                text, name, teacher._plans if isinstance(teacher, Agent) else []
            )

    async def _consider(self, percepts: Percepts, source: str) -> None:
        self._state.believe(await done(self._revise(self, percepts, source)), source)

    async def _derive(self) -> None:
        for function in self._derived:
            self.beliefs[function.__name__] = await done(function(self))

    async def _pursue(self, intention: Intention) -> None:
        args, self.asker = intention.args, intention.by
        for plan in (*self._plans, *self._learned()):
            fits = plan.goal and (plan.goal.name, plan.goal.arity) == (intention.goal, len(args))
            if fits and (not plan.when or await done(plan.when(self, *args))):
                if intention in self._state.adopted:
                    self._state.adopted.remove(intention)
                    self.intentions.remove(intention)
                await self._run(plan, args)
                break
        self.asker = ""

    async def _run(self, plan: Plan, args: tuple[Any, ...]) -> None:
        result = await done(plan.body(self, *args))
        if result is not None:
            self._actions += result if isinstance(result, list) else [result]
        await self._derive()
