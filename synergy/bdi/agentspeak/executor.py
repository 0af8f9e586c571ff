"""Taking one step of one intention."""

from synergy.bdi.agentspeak.actions import ASKING, REQUESTS, ask
from synergy.bdi.agentspeak.program import Step
from synergy.bdi.agentspeak.solver import Solver, is_condition
from synergy.bdi.agentspeak.state import Frame, Intention, Loop
from synergy.bdi.agentspeak.values import (
    Bindings,
    PlanError,
    Struct,
    Value,
    Var,
    as_literal,
    brief,
    from_content,
    is_literal,
    substitute,
    to_term,
    undo,
    unify,
    variables,
    walk,
)
from synergy.bdi.mind import SELF
from synergy.errors import BadReplyError, ContextOverflowError, ToolError


class Executor:
    def __init__(self, solver: Solver, intention: Intention) -> None:
        self.agent, self.solver, self.intention = solver.agent, solver, intention
        self.frame = intention.frames[-1]

    async def advance(self) -> None:
        frame = self.frame
        self.solver.spend(1)
        try:
            if frame.plan is None:
                self._begin()
            elif frame.at == len(frame.plan.steps):
                self._finish()
            elif await self._take(frame.plan.steps[frame.at]):
                frame.at += 1
        except PlanError as error:
            self._fail(error)

    def _begin(self) -> None:
        try:
            self._select(self.frame)
        except PlanError:
            if self.frame.sign in ("+", "-"):
                self.agent.end(self.intention)
            else:
                raise

    def _select(self, frame: Frame) -> None:
        """Gives the frame the first plan that applies."""
        kind, problem = "no_relevant", ""
        for plan in self.agent.plans.like(frame.sign, frame.event):
            bound: Bindings = {}
            self.agent.tried = plan
            try:
                for _ in self.solver.solve(Struct("=", (plan.head, frame.event)), bound):
                    kind = "no_applicable"
                    if self.solver.holds(plan.context, bound):
                        frame.plan, frame.bound = plan, bound
                        frame.is_atomic |= plan.is_atomic
                        return
            except PlanError as error:
                problem = f" ({plan.place}: {error})"
        if frame.sign == "+?":
            raise PlanError(f"it is not believed, and no plan applies{problem}", "test_goal_failed")
        raise PlanError(f"no plan applies{problem}", kind)

    def _finish(self) -> None:
        frames, goal = self.intention.frames, self.frame.event
        result = self.agent.fresh(self.solver.evaluate(goal.bare, self.frame.bound))
        if len(frames) == 1:
            self.agent.end(self.intention, result)
        else:
            frames.pop()
            unify(goal, result, frames[-1].bound)
            frames[-1].at += 1

    def _fail(self, error: PlanError) -> None:
        frames, failed = self.intention.frames, self.frame
        self.intention.questions = []
        notes = Struct("error", (Struct(error.kind),)), Struct("error_msg", (str(error),))
        for depth, frame in reversed(list(enumerate(frames))):
            if frame.sign not in ("+!", "+?"):
                continue
            recovery = Frame(f"-{frame.sign[1]}", frame.event.noting(*notes), failed.place)
            recovery.is_atomic = frame.is_atomic
            try:
                self._select(recovery)
            except PlanError:
                continue
            frames[depth:] = [recovery]
            return
        is_just_unknown = self.intention.owed and frames[0].plan is None
        if not is_just_unknown:
            what = {"+!": "goal ", "+?": "test ?"}.get(failed.sign, f"plan for {failed.sign}")
            self.agent.actions.append(
                f"The {what}{brief(failed.event.bare)} failed ({failed.place}): {error}."
            )
        self.agent.end(self.intention)

    async def _take(self, step: Step) -> bool:
        """Whether the plan goes on with the step that follows."""
        match step.kind:
            case "":
                return await self._act(walk(step.term, self.frame.bound))
            case "?" if self.solver.holds(step.term, self.frame.bound):
                return True
            case "!" | "?":
                self._pursue(step)
                return False
            case "!!":
                self.agent.post("+!", self._literal(step.term), self.frame.place)
            case "+" | "-" | "-+":
                self._revise(step.kind, self._literal(step.term))
            case _ if not self._stays(step):
                self.frame.at = step.jump
                return False
        return True

    def _literal(self, term: Value) -> Struct:
        return as_literal(self.solver.evaluate(term, self.frame.bound)).coming_from(SELF)

    def _pursue(self, step: Step) -> None:
        frame, term = self.frame, walk(step.term, self.frame.bound)
        if step.kind == "?" and not is_literal(term):
            raise PlanError(f"{self._shown(term)} does not hold", "test_goal_failed")
        written = self._literal(term)
        # The sub-plan has bindings of its own. These copies carry its results back.
        goal = self.agent.fresh(written)
        unify(written, goal, frame.bound)
        called = Frame(f"+{step.kind}", goal, frame.place, is_atomic=frame.is_atomic)
        self.intention.frames.append(called)

    def _revise(self, sign: str, belief: Struct) -> None:
        if sign != "-" and variables(belief):
            raise PlanError(f"{brief(belief.bare)} has an unbound variable")
        if sign != "+":
            blanks = tuple(Var(f"_#{at}") for at in range(len(belief.args)))
            sources = tuple(Struct("source", (source,)) for source in belief.sources)
            pattern = belief if sign == "-" else Struct(belief.name, blanks, sources)
            for old, bound in self.solver.matching(pattern)[:1]:
                self.agent.forget(old)
                if sign == "-":
                    self.frame.bound |= bound
        if sign != "-":
            self.agent.believe(belief)

    def _stays(self, step: Step) -> bool:
        """Whether a block is entered, rather than jumped over."""
        bound, loops = self.frame.bound, self.frame.loops
        match step.kind:
            case "goto":
                return False
            case "if":
                return self.solver.holds(step.term, bound)
            case "enter":
                loops.append(Loop(len(bound)))
                return True
            case "for":
                free = variables(self.solver.evaluate(variables(step.term), bound))
                found = [self.agent.fresh(v) for v in self.solver.gather(free, step.term, bound)]
                loops.append(Loop(len(bound), free, found[::-1]))
                return True
        loop = loops[-1]
        undo(bound, loop.size)
        if step.kind == "while":
            goes_on = self.solver.holds(step.term, bound)
        else:
            goes_on = bool(loop.rest) and unify(loop.variables, loop.rest.pop(), bound)
        if not goes_on:
            loops.pop()
        return goes_on

    async def _act(self, action: Value) -> bool:
        bound = self.frame.bound
        if not isinstance(action, Struct) or not is_condition(action):
            self.agent.actions.append(to_term(as_literal(self.solver.evaluate(action, bound))))
        elif action.key == (".wait", 1):
            return self._wait(walk(action.args[0], bound))
        elif action.key in ASKING:
            return self._ask(*(self.solver.evaluate(arg, bound) for arg in action.args[:4]))
        elif action.key in REQUESTS:
            *given, wanted = (self.solver.evaluate(arg, bound) for arg in action.args)
            try:
                self._expect(wanted, await REQUESTS[action.key](self.agent.desk, *given))
            except (BadReplyError, ContextOverflowError, ToolError) as error:
                raise PlanError(str(error)) from error
        elif not self.solver.holds(action, bound):
            if action.name.startswith("."):
                raise PlanError(f"{self._shown(action)} failed")
            raise PlanError(f"{self._shown(action)} does not hold", "constraint_failed")
        return True

    def _wait(self, until: Value) -> bool:
        """Others get a step in any case, which is all that waiting for a time does."""
        is_query = isinstance(until, Struct) and (is_literal(until) or is_condition(until))
        if is_query and not (isinstance(until, Struct) and until.name.startswith("math.")):
            if not self.solver.holds(until, self.frame.bound):
                self.intention.until = self._shown(until)
        elif not isinstance(self.solver.evaluate(until, self.frame.bound), int | float):
            raise PlanError(".wait takes a number or a condition")
        return not self.intention.until

    def _ask(self, to: Value, act: Value, content: Value, wanted: Value) -> bool:
        """This step is taken twice: to ask, and once all the answers are in."""
        intention = self.intention
        if not intention.questions and to != ():
            intention.questions = ask(self.agent, to, act, content)
            return False
        answers = tuple(
            self.agent.fresh(from_content(question.answer or ""))
            for question in intention.questions
        )
        intention.questions = []
        self._expect(wanted, answers if isinstance(to, tuple) else answers[0])
        return True

    def _expect(self, wanted: Value, answer: Value) -> None:
        if not unify(wanted, answer, self.frame.bound):
            raise PlanError(f"the answer {brief(answer)} does not match {brief(wanted)}")

    def _shown(self, term: Value) -> str:
        bound = self.frame.bound
        return brief(substitute(term, lambda variable: self.solver.evaluate(variable, bound)))
