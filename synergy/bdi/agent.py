"""The reasoning loop: revise beliefs, deliberate over desires, commit, and act through plans."""

import copy
import inspect
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple, replace
from typing import Any, Self, TypeVar

from synergy.bdi import speech
from synergy.bdi.alone import Alone
from synergy.bdi.beliefs import as_term
from synergy.bdi.mind import MODEL, PERCEPT, SELF, Goal, Mind, Outline
from synergy.bdi.plans import Desire, Intention, Plan, Step, goal_of
from synergy.bdi.revision import Percepts, Revision, newest_wins
from synergy.bdi.steps import at_once, done
from synergy.bdi.terms import ATOM, Term, Variable, matches
from synergy.errors import InputError, PluginError
from synergy.records import Act, Message

F = TypeVar("F", bound=Step)

_FORMAT = 1
_MOST_CYCLES = 1000


class Agent:
    """Every step is a function of the agent, and may be async."""

    def __init__(
        self,
        name: str,
        beliefs: Percepts | None = None,
        *,
        revise: Revision = newest_wins,
        deliberate: Step | None = None,
    ) -> None:
        """`deliberate(me, options)` returns the intentions to act on. By default, all."""
        self.name = name
        self.beliefs: dict[str, Any] = copy.deepcopy(dict(beliefs or {}))
        self.intentions: list[Intention] = []
        self.desk: Any = Alone()
        self.peers: Mapping[str, Mind] = {}
        self.asker = ""
        """While a plan runs: who asked for its goal."""
        self._revise, self._deliberate = revise, deliberate
        self._derived: list[Step] = []
        self._desires: list[Desire] = []
        self._plans: list[Plan] = []
        self._sources: dict[str, tuple[str, Any]] = {}
        self._adopted: list[Intention] = []
        self._learned: list[tuple[str, str]] = []
        """The teacher and the text of each plan that it was told."""
        self._inbox: list[Message] = []
        self._actions: list[Any] = []

    def derived(self, function: F) -> F:
        """A belief, named as the function is, that follows from the others."""
        self._derived.append(function)
        return function

    def desire(self, function: F) -> F:
        """A goal, named as the function is, that the agent has while the function holds."""
        goal = replace(goal_of(function.__name__, function), is_desire=True)
        self._desires.append(Desire(goal, function))
        return function

    def plan(self, goal: str | None = None, *, when: Step | None = None) -> Callable[[F], F]:
        """The first plan for a goal whose `when` holds is used. Its body returns the actions."""
        if goal is not None and not (isinstance(goal, str) and ATOM.fullmatch(goal)):
            raise InputError('Write @agent.plan("goal_name") or @agent.plan(when=...).')

        def add(body: F) -> F:
            self._plans.append(
                Plan(body.__name__, goal_of(goal, body) if goal else None, when, body)
            )
            return body

        return add

    def send(self, to: str, act: Act, content: str) -> None:
        self._actions.append(Message(to, act, content))

    def achieve(self, goal: str, *args: Any) -> None:
        """Adopt a goal. It is intended until a plan for it has run."""
        self._adopt(Intention(goal, args, self.name))

    async def find_out(self, key: str, question: str, options: Sequence[str] = ()) -> Any:
        """The belief. If it is missing, it is asked of the model and kept."""
        if key not in self.beliefs:
            asked = self.desk.choose(question, options) if options else self.desk.write(question)
            self._believe({key: await asked}, MODEL)
        return self.beliefs[key]

    def source(self, key: str) -> str:
        """`self`, `percept`, `model`, or the agent that told it."""
        source, value = self._sources.get(key, (SELF, None))
        return source if key in self.beliefs and self.beliefs[key] == value else SELF

    def cycle(self, percepts: Percepts | None = None) -> list[Any]:
        return at_once(self.acycle(percepts), "acycle()")

    async def acycle(self, percepts: Percepts | None = None) -> list[Any]:
        self._actions = []
        if percepts:
            await self._consider(percepts, PERCEPT)
        await self._derive()
        while self._inbox:
            await speech.hear(self, self._inbox.pop(0))
            await self._derive()

        options = [Intention(d.goal.name) for d in self._desires if await done(d.when(self))]
        options = [o for o in options if all(replace(a, by="") != o for a in self._adopted)]
        options += self._adopted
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
        self._believe(percepts or {}, PERCEPT)
        for _ in range(_MOST_CYCLES):
            before = self._snapshot()
            actions += [action for action in await self.acycle() if action not in actions]
            if self._snapshot() == before:
                return actions
        raise PluginError(f"Its beliefs and goals still changed after {_MOST_CYCLES:,} cycles.")

    def receive(self, message: Message) -> None:
        self._inbox.append(message)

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
        return [term for term, _ in self.held() if matches(question, term)]

    def held(self) -> list[tuple[Term, str]]:
        """A key that starts with _ is the agent's own business."""
        beliefs = json.loads(self._snapshot())["beliefs"]
        return [(as_term(k, v), self.source(k)) for k, v in beliefs.items() if k[:1] != "_"]

    def pending(self) -> list[str]:
        intended = {str(Term(i.goal, i.args)): None for i in (*self.intentions, *self._adopted)}
        return [f"Achieve {goal}." for goal in intended]

    def save(self) -> Any:
        return json.loads(self._snapshot())

    def spawn(self, name: str, state: Any = None) -> Self:
        other = copy.copy(self)
        state = copy.deepcopy(state or self._state())
        if state.get("format") != _FORMAT or "beliefs" not in state:
            raise PluginError("Its state is from another kind of member, or a newer Synergy.")
        other.name, other.beliefs, other.intentions = name, state["beliefs"], []
        other._sources = {k: (by, other.beliefs[k]) for k, by in state.get("sources", {}).items()}
        other._adopted = [Intention(g, tuple(args), by) for g, args, by in state.get("goals", ())]
        other._learned = [(teacher, text) for teacher, text in state.get("learned", ())]
        other._inbox = [Message(**message) for message in state.get("inbox", ())]
        return other

    def _state(self) -> dict[str, Any]:
        return {
            "format": _FORMAT,
            "beliefs": self.beliefs,
            "sources": {key: self.source(key) for key in self.beliefs},
            "goals": list(map(astuple, self._adopted)),
            "learned": self._learned,
            "inbox": [message.model_dump() for message in self._inbox],
        }

    def _snapshot(self) -> str:
        try:
            return json.dumps(self._state(), allow_nan=False)
        except (TypeError, ValueError) as error:
            raise PluginError(
                f"Its beliefs must be JSON, so that they can be kept: {error}."
            ) from error

    async def _consider(self, percepts: Percepts, source: str) -> None:
        self._believe(await done(self._revise(self, percepts, source)), source)

    def _believe(self, accepted: Percepts, source: str) -> None:
        for key, value in accepted.items():
            own = copy.deepcopy(value) if isinstance(value, list | dict | set) else value
            self.beliefs[key], self._sources[key] = own, (source, own)

    async def _derive(self) -> None:
        for function in self._derived:
            self.beliefs[function.__name__] = await done(function(self))

    def _adopt(self, intention: Intention) -> None:
        if intention not in self._adopted:
            self._adopted.append(intention)

    async def _pursue(self, intention: Intention) -> None:
        args, self.asker = intention.args, intention.by
        for plan in (*self._plans, *speech.learned(self)):
            fits = plan.goal and (plan.goal.name, plan.goal.arity) == (intention.goal, len(args))
            if fits and (not plan.when or await done(plan.when(self, *args))):
                if intention in self._adopted:
                    self._adopted.remove(intention)
                    self.intentions.remove(intention)
                await self._run(plan, args)
                break
        self.asker = ""

    async def _run(self, plan: Plan, args: tuple[Any, ...]) -> None:
        result = await done(plan.body(self, *args))
        if result is not None:
            self._actions += result if isinstance(result, list) else [result]
        await self._derive()
