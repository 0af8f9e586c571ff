"""The agent that runs a program: its reasoning cycle, and what a team may ask of it.

Intentions take one step each in turn, and one message is read a round. A percept becomes a belief
with `source(percept)`, and replaces the last one of its key. If the file changes while a run is
paused, the agent keeps its beliefs and takes the new plans; one under way finishes as written.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, Self

from synergy.bdi.agentspeak.actions import catalogue, perform
from synergy.bdi.agentspeak.executor import Executor
from synergy.bdi.agentspeak.inbox import take
from synergy.bdi.agentspeak.outline import outline
from synergy.bdi.agentspeak.program import Program
from synergy.bdi.agentspeak.saving import restore, save
from synergy.bdi.agentspeak.solver import OutOfStepsError, Solver
from synergy.bdi.agentspeak.state import AgentState, Intention
from synergy.bdi.agentspeak.syntax import read_plans
from synergy.bdi.agentspeak.values import (
    PlanError,
    Struct,
    Value,
    as_literal,
    brief,
    from_content,
    is_literal,
    text,
    to_term,
    variables,
)
from synergy.bdi.mind import PERCEPT, Goal, Outline
from synergy.bdi.terms import Term, as_term
from synergy.errors import InputError, PluginError
from synergy.records.turns import Message


def _conditions(context: Value) -> Iterator[Value]:
    if isinstance(context, Struct) and context.name in ("&", "|", "not"):
        for part in context.args:
            yield from _conditions(part)
    else:
        yield context


class Agent(AgentState):
    def __init__(self, program: Program, steps: int, name: str = "") -> None:
        super().__init__(program, steps, name, read_plans)
        self.solver = Solver(self, perform)
        self._running: Intention | None = None

    def spawn(self, name: str, state: Any = None) -> Self:
        agent = type(self)(self.program, self.steps, name)
        if state is None:
            agent._start()
        else:
            restore(agent, state)
        return agent

    def save(self) -> Any:
        return save(self)

    def receive(self, message: Message) -> None:
        self.inbox.append(message)

    async def acycle(self, percepts: Mapping[str, Any] | None = None) -> list[Any]:
        self.solver.left, self.tried = self.steps, None
        try:
            for key, value in (percepts or {}).items():
                self._perceive(key, value)
            while self.inbox or any(intention.is_ready for intention in self.intentions):
                await self._round()
        except (OutOfStepsError, RecursionError) as error:
            raise self._stopped(error) from None
        actions, self.actions = self.actions, []
        return actions

    async def settle(self, percepts: Mapping[str, Any] | None = None) -> list[Any]:
        return await self.acycle(percepts)

    def catalogue(self) -> list[Goal]:
        return catalogue(self)

    def lexicon(self) -> list[tuple[Term, bool]]:
        said: list[tuple[Value, bool]] = [(fact, False) for fact in self.facts]
        said += ((rule.head, False) for rule in self.program.rules)
        for plan in self.plans.all():
            said += [(plan.head, plan.sign.endswith("!"))]
            said += ((condition, False) for condition in _conditions(plan.context))
            said += ((step.term, False) for step in plan.steps if step.kind in ("+", "-+", "?"))
        return [
            (to_term(v), is_goal) for v, is_goal in said if isinstance(v, Struct) and is_literal(v)
        ]

    def plans_for(self, name: str, is_goal: bool = True) -> list[Outline]:
        trigger = ("+!" if is_goal else "+", name)
        return [outline(p) for p in self.plans.all() if (p.sign, p.head.name) == trigger]

    def answers(self, question: Term) -> list[Term]:
        query, self.solver.left = as_literal(from_content(str(question))), self.steps
        try:
            found = dict.fromkeys(self.solver.gather(query, query, {}))
        except (OutOfStepsError, RecursionError) as error:
            raise self._stopped(error) from None
        except PlanError as error:
            raise PluginError(f"{error}.") from None
        return [to_term(as_literal(answer)) for answer in found]

    def held(self) -> list[tuple[Term, str]]:
        return [(to_term(fact), text(source)) for fact in self.facts for source in fact.sources]

    def pending(self) -> list[str]:
        return [str(intention) for intention in self.intentions]

    def _start(self) -> None:
        for sign, clauses in (("+", self.program.beliefs), ("+!", self.program.goals)):
            for written, place in clauses:
                try:
                    literal = as_literal(Solver(self, perform).evaluate(written, {}))
                except (PlanError, OutOfStepsError, RecursionError) as error:
                    raise InputError(f"{place}: {str(error) or 'this is too large'}.") from None
                if sign == "+":
                    self.believe(literal, is_initial=True)
                else:
                    self.post(sign, literal, place)

    def _perceive(self, key: str, value: Any) -> None:
        try:
            new = as_literal(from_content(str(as_term(key, value)))).coming_from(PERCEPT)
            if variables(new):
                raise PlanError(f"{brief(new.bare)} has a variable")
        except (PlanError, ValueError) as error:
            self.actions.append(f"The percept {key} was ignored: {str(error).rstrip('.')}.")
            return
        old, self.percepts[key] = self.percepts.get(key), new
        if old and old not in self.percepts.values():
            self.forget(old)
        self.believe(new)

    async def _round(self) -> None:
        """One message, then one step of each intention, so that none can starve another."""
        if self.inbox:
            self._running = self.solver.rule = None
            take(self.solver, self.inbox.popleft())
        for intention in list(self.intentions):
            while intention in self.intentions and intention.is_ready:
                self._running, self.solver.rule = intention, None
                await Executor(self.solver, intention).advance()
                if intention in self.intentions:
                    # Behind the events that it caused, so their contexts see what it has just done.
                    self.intentions[intention] = self.intentions.pop(intention)
                if not intention.frames[-1].is_atomic:
                    break

    def _stopped(self, error: Exception) -> PluginError:
        frames = self._running.frames if self._running else []
        plans = Counter(frame.plan for frame in frames if frame.plan)
        suspects = [plan for plan, times in plans.most_common(1) if times > 1]
        suspects += [frame.plan for frame in reversed(frames) if frame.plan and frame.loops]
        suspects += [frame.plan for frame in frames[-1:] if frame.plan]
        plan, rule = suspects[0] if suspects else frames and self.tried, self.solver.rule
        if plan:
            what = f"{plan.place}: the plan for {plan.sign}{brief(plan.head)}"
            what += f", in the rule at {rule}," if rule else ""
        else:
            what = f"{rule}: the rule" if rule else f"{self.program.file}: the program"
        if self._running:
            self.intentions.pop(self._running, None)
        self.actions = []
        how = "went too deep for" if isinstance(error, RecursionError) else "did not end within"
        return PluginError(f"{what} {how} the limit of {self.steps:,} steps. Does it loop?")
