"""One member's turn: its briefing, its reply in the journal, and what a failure costs."""

from contextlib import nullcontext

from synergy.errors import BadReplyError, ModelError, PluginError, SynergyError
from synergy.journal import events as ev
from synergy.knowledge.backlog import proposed_work
from synergy.members import Member
from synergy.models.streaming import speaking
from synergy.records.turns import MAKING, Assignment, Contribution
from synergy.team import drafting, messages
from synergy.team.boss import agenda, attack
from synergy.team.briefer import Briefer
from synergy.team.briefing import brief
from synergy.team.context import RunContext
from synergy.tracing import Attributes, span

_FAILED_TURNS = 3


async def take_turn(member: Member, assigned: ev.Assigned, run: RunContext) -> None:
    """A fault that ends the run is left in `run.fault`, as other turns may be under way."""
    history, turn, role = run.history, assigned.turn, run.scenario.role(assigned.member)
    desk = run.desk(role, turn)

    async def contribute(briefer: Briefer) -> Contribution:
        if assigned.kind in MAKING:
            return await drafting.draft(member, assigned, desk, run, briefer)
        assignment = Assignment(
            turn=turn,
            phase=assigned.stage.phase,
            member=role.name,
            task=assigned.task,
            question=assigned.question,
            briefing=brief(assigned, briefer, desk),
            kind=assigned.kind,
            messages=messages.delivered_in(assigned, history),
            state=run.roster.state(role.name),
            backlog=tuple(work for work in proposed_work(history) if work.id in assigned.about),
            inputs=history.started.inputs,
            draft=attack.draft_text(history) if assigned.kind == "attack" else None,
        )
        said = await member.contribute(assignment, desk)
        if not (role.member or role.is_remote or role.kind):
            await desk.verify(said.response)
        return said if role.member else messages.answered(said, assignment)

    about: Attributes = {
        "gen_ai.agent.name": role.name,
        "synergy.turn": turn,
        "synergy.phase": assigned.stage.phase,
    }
    async with run.seat(role):
        if run.fault:
            return
        try:
            with span(run.settings, f"turn {role.name}", about), speaking(role.name):
                async with run.auctions.due(turn) if run.auctions else nullcontext():
                    said = await run.briefed(role, contribute)
            history.record(ev.Replied(turn=turn, contribution=said), f"replied/{turn}")
        except (BadReplyError, PluginError) as error:
            _lose(assigned, error, run)
        except SynergyError as error:
            run.fault = run.fault or error


def _lose(assigned: ev.Assigned, error: SynergyError, run: RunContext) -> None:
    """A model's bad reply, or a fault in a member's own code, costs only the turn, a few times."""
    history, turn, name = run.history, assigned.turn, assigned.member
    is_own = not isinstance(error, BadReplyError)
    failed = ev.TurnFailed(turn=turn, member=name, reason=str(error), own_fault=is_own)
    history.record(failed, f"turn/{turn}")
    if not is_own:
        run.bad_replies += 1
        if run.bad_replies >= _FAILED_TURNS:
            run.fault = ModelError(f"{_FAILED_TURNS} turns failed, the last by {name}. {error}")
        return
    if lost := messages.delivered_in(assigned, history):
        said = ", ".join(message.content[:60] for message in lost[:5])
        history.note(f"Turn {turn} lost its messages to {name}: {said}")
    if not agenda.able(history, [run.scenario.role(name)]):
        history.note(f"{name} got no more turns after {agenda.FAULTS} had failed.")
