"""One member's turns outside a run, through the desk and the checks that a run has."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import ExitStack, asynccontextmanager
from typing import Any

from pydantic import JsonValue

from synergy.api.blocking import finish
from synergy.api.profiles import WIRING, part_for
from synergy.errors import PluginError, WaitingError
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.records import USER, Claim
from synergy.records.turns import Assignment, Contribution, Message, TurnKind
from synergy.report.result import ReportedCall, Turn, reported_turn, tool_calls
from synergy.scenario.facts import FactSplitter
from synergy.scenario.loading import build_scenario
from synergy.scenario.start import first_event
from synergy.settings import Settings
from synergy.team import checking
from synergy.team.briefer import Briefer
from synergy.team.briefing import brief
from synergy.team.context import RunContext
from synergy.testing.scripted import ScriptedModel

PROBLEM = "We are planning next year's work."


class TakenTurn(Turn):
    claims: tuple[Claim, ...]
    state: JsonValue
    tool_calls: tuple[ReportedCall, ...]


def take_turn(
    member: object,
    task: str,
    *,
    problem: str = PROBLEM,
    messages: Sequence[Message] = (),
    state: JsonValue = None,
    approve: bool = False,
    model: ScriptedModel | None = None,
    **role: Any,
) -> TakenTurn:
    """Give a member one turn, with the checks of a run. Raises AssertionError if it fails.

    Args:
        member: Its code, or the name of that as in a scenario.
        task: What it is asked.
        problem: The team's problem.
        messages: Those that it is to deal with.
        state: What it kept from an earlier turn.
        approve: Whether calls with side effects are made, rather than refused.
        model: Its model. By default, any call to a model fails the test.
        **role: More fields of its role, such as `tools` and `options`.
    """

    async def work(settings: Settings) -> TakenTurn:
        async with opened(member, problem, role, settings) as trial:
            assigned = trial.assign(task, "message" if messages else "task")
            said = await trial.reply(assigned, messages, state, approve)
            done, history = trial.take_in(assigned, said), trial.run.history
            turn = reported_turn(assigned, done, history).model_copy(
                update={"messages": said.messages}
            )
            return TakenTurn(
                **dict(turn),
                claims=(*done.claims, *done.held.values()),
                state=state if said.state is None else said.state,
                tool_calls=tuple(tool_calls(history)),
            )

    with ExitStack() as stack:
        return finish(work((model or stack.enter_context(ScriptedModel())).settings))


class Trial:
    def __init__(self, run: RunContext) -> None:
        self.run, self._role = run, run.scenario.roles["member"]

    def assign(self, task: str, kind: TurnKind, about: tuple[str, ...] = ()) -> ev.Assigned:
        history = self.run.history
        assigned = ev.Assigned(
            turn=len(history.assigned) + 1,
            stage=history.started.stages[0],
            member=self._role.name,
            task=task,
            question=task if kind == "task" else None,
            kind=kind,
            about=about,
        )
        return history.record(assigned)

    async def reply(
        self, assigned: ev.Assigned, messages: Sequence[Message], state: JsonValue, approve: bool
    ) -> Contribution:
        """After each answer to a request, the turn starts again, as it does on a resume."""
        run, desk = self.run, self.run.desk(self._role, assigned.turn)
        sent = tuple(m.model_copy(update={"sender": m.sender or "colleague"}) for m in messages)

        async def contribute(briefer: Briefer) -> Contribution:
            briefing = brief(assigned, briefer, desk)
            assignment = Assignment(
                **assigned.model_dump(include={"turn", "member", "task", "question", "kind"}),
                phase=assigned.stage.phase,
                briefing=briefing,
                messages=sent,
                state=state,
            )
            own = assignment.model_copy(deep=True)
            return await run.roster.members[self._role.name].contribute(own, desk)

        while True:
            try:
                return await run.briefed(self._role, contribute)
            except PluginError as error:
                raise AssertionError(f"The {assigned.kind} turn failed. {error}") from error
            except WaitingError:
                assert run.history.awaited
                answer = ev.Answered(by=USER, pause=run.history.awaited, approved=approve)
                run.history.record(answer, answer.key)

    def take_in(self, assigned: ev.Assigned, said: Contribution) -> ev.Contributed:
        history = self.run.history
        history.record(
            ev.Replied(turn=assigned.turn, contribution=said), f"replied/{assigned.turn}"
        )
        checking.check_replies(self.run)
        return history.turns()[-1][1]


@asynccontextmanager
async def opened(
    member: object, problem: str, role: Mapping[str, Any], settings: Settings
) -> AsyncIterator[Trial]:
    roles = {"boss": {"title": "boss"}, "colleague": {"title": "colleague"}}
    scenario, objects = build_scenario(
        {
            "problem": problem,
            "boss": "boss",
            "roles": roles | {"member": {"member": member, **role}},
            "phases": [{"name": "trial", "goal": "Do the task."}],
        }
    )
    history = History("trial")
    history.is_stored = True  # So that a call with side effects waits for its answer.
    history.record(first_event(scenario, settings, part_for(FactSplitter, settings), run="trial"))
    run = RunContext(history, settings, WIRING, objects)
    try:
        await run.open()
        yield Trial(run)
    finally:
        await run.close()
