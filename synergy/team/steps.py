"""What the graph's nodes do. Each looks in the journal first, so a resumed run repeats nothing."""

from contextlib import nullcontext
from functools import partial
from typing import TYPE_CHECKING

from synergy.errors import (
    BadReplyError,
    ContextOverflowError,
    LimitError,
    ModelError,
    NoReplyError,
    PluginError,
    SynergyError,
)
from synergy.journal import events as ev
from synergy.journal.studies import MemoWritten
from synergy.knowledge.backlog import proposed_work
from synergy.members import Member
from synergy.records import Assignment, Contribution, Prose
from synergy.report import run_memo
from synergy.team import (
    agenda,
    disputes,
    gates,
    intake,
    mail,
    preparation,
    routing,
    sharing,
)
from synergy.team.briefer import Briefer
from synergy.team.briefing import brief
from synergy.team.drivers import Writer
from synergy.team.office import Office
from synergy.team.scenario import CONTRACT_NET
from synergy.tracing import Attributes, span

if TYPE_CHECKING:
    from synergy.team.contracts import Contracts

_FAILED_TURNS = 3


class Steps:
    def __init__(self, office: Office) -> None:
        self._office = office
        self._history = office.history
        self._scenario = office.scenario
        self._bad_replies = 0
        self._fault: SynergyError | None = None
        self._contracts: Contracts | None = None
        if office.outside and office.scenario.routing == CONTRACT_NET:
            from synergy.team import contracts

            self._contracts = contracts.Contracts(office, office.outside)

    async def lead(self) -> list[ev.Assigned]:
        """The turns that run next, all at once. Empty when every phase is closed."""
        history = self._history
        intake.merge(self._office)
        if self._fault:
            raise self._fault
        await intake.take_in(self._office)
        while not (unfinished := agenda.unfinished(history)):
            if history.read_inbox():
                await preparation.prepare(self._office)
            if stage := agenda.current_stage(history, self._scenario):
                turns = await self._next_turns(stage)
            # A person can still write to a member once the phases are over.
            elif not (
                turns := mail.next_round(history.started.stages[-1], history, self._scenario)
            ):
                return []
            for assigned in turns:
                history.record(assigned, f"assigned/{assigned.turn}")
        self._check_turn_limit()
        unfinished = unfinished[: agenda.turns_left(history)]
        return [a for a in unfinished if not history.find(ev.Replied, f"replied/{a.turn}")]

    async def take_turn(self, member: Member, turn: int) -> None:
        """A fault that ends the run waits for the turns beside this one, so that none is lost."""
        assigned = self._history.assigned[turn]
        role = self._scenario.role(assigned.member)
        desk = self._office.desk(role, turn)

        async def contribute(briefer: Briefer) -> Contribution:
            assignment = Assignment(
                turn=turn,
                phase=assigned.stage.phase,
                member=role.name,
                task=assigned.task,
                question=assigned.question,
                briefing=brief(assigned, briefer, desk),
                kind=assigned.kind,
                messages=mail.delivered_in(assigned, self._history),
                state=self._office.staff.state(role.name),
                backlog=tuple(w for w in proposed_work(self._history) if w.id in assigned.about),
            )
            said = await member.contribute(assignment, desk)
            return said if role.member else mail.answered(said, assignment)

        about: Attributes = {
            "gen_ai.agent.name": role.name,
            "synergy.turn": turn,
            "synergy.phase": assigned.stage.phase,
        }
        async with self._office.seat(role):
            try:
                if not self._fault:
                    with span(self._office.settings.otlp_endpoint, f"turn {role.name}", about):
                        async with self._contracts.due(turn) if self._contracts else nullcontext():
                            said = await self._office.briefed(role, contribute)
                    self._history.record(
                        ev.Replied(turn=turn, contribution=said), f"replied/{turn}"
                    )
            except BadReplyError as error:
                failed = ev.TurnFailed(turn=turn, member=role.name, reason=str(error))
                self._history.record(failed, f"turn/{turn}")
                self._bad_replies += 1
                if self._bad_replies >= _FAILED_TURNS:
                    last = f"{_FAILED_TURNS} turns failed, the last by {role.name}."
                    self._fault = ModelError(f"{last} {error}")
            except PluginError as error:
                failed = ev.TurnFailed(
                    turn=turn, member=role.name, reason=str(error), own_fault=True
                )
                self._history.record(failed, f"turn/{turn}")
                if lost := mail.delivered_in(assigned, self._history):
                    said_in = ", ".join(message.content[:60] for message in lost[:5])
                    self._history.note(f"Turn {turn} lost its messages to {role.name}: {said_in}")
                if not agenda.able(self._history, [role]):
                    self._history.note(
                        f"{role.name} got no more turns after {agenda.FAULTS} had failed."
                    )
            except SynergyError as error:
                self._fault = self._fault or error

    async def conclude(self) -> None:
        history, started = self._history, self._history.started
        office, writer = self._office, self._office.part(Writer)
        if self._contracts:
            await self._contracts.appraise()
        if not history.last(ev.Concluded):
            decided = history.last(ev.Decided)
            if not started.is_member:
                decided = await self._decide(started.stages[-1].cycle)
            history.record(await office.as_boss(partial(writer.conclude, decided)), "concluded")
        if not (started.is_member or history.last(MemoWritten)):
            history.record(await self._memo(), "memo")
        self._office.knowledge.graph.catch_up()

    async def _memo(self) -> MemoWritten:
        """Its prompt is the longest. A model that cannot read it does not cost the run."""
        history = self._history
        try:
            return await self._office.as_boss(self._office.part(Writer).memo)
        except ContextOverflowError as error:
            history.note(f"The memo holds the members' own replies. {error}")
            return MemoWritten(by=history.boss, verdict=run_memo.frame(history).verdict)

    async def _next_turns(self, stage: ev.Stage) -> list[ev.Assigned]:
        """An auction, messages, disputes, the agenda and unshared evidence. Then it closes."""
        history, office = self._history, self._office
        if self._contracts and (turns := await self._contracts.next_round()):
            return turns
        if turns := mail.next_round(stage, history, self._scenario):
            return turns
        minds = "beliefs" not in self._scenario.without
        if minds and history.turns(stage) and (turns := await disputes.next_round(stage, office)):
            return turns
        if not history.find(ev.AgendaDone, key := agenda.stage_key("agenda", stage)):
            turns = await self._from_agenda(stage)
            if turns or (self._contracts and self._contracts.under_way):
                return turns
            self._check_for_replies()
            history.record(ev.AgendaDone(stage=stage), key)
        phase = self._scenario.phase(stage.phase)
        is_due = phase.decides or stage == history.started.stages[-1]
        is_due &= not history.find(ev.Decided, f"decided/{stage.cycle}")
        if minds and is_due and (turns := await sharing.next_round(stage, office)):
            return turns
        if phase.decides:
            await self._decide(stage.cycle)
        closing = await gates.close_phase(stage, partial(self._summary, stage), office)
        if isinstance(closing, ev.Assigned):
            return [closing]
        history.record(closing, agenda.stage_key("closed", stage))
        return []

    async def _summary(self, stage: ev.Stage) -> ev.PhaseClosed:
        history = self._history
        if any(done.claims for _, done in history.turns(stage)):
            return await self._office.as_boss(partial(self._office.part(Writer).summarise, stage))
        if not agenda.is_spare(stage, history, self._scenario):
            history.note(f"Nothing was said in the {stage.phase} phase, so it has no summary.")
        return ev.PhaseClosed(stage=stage, by=history.boss, summary=Prose(text=""))

    async def _from_agenda(self, stage: ev.Stage) -> list[ev.Assigned]:
        history, phase = self._history, self._scenario.phase(stage.phase)
        closed = f"The {phase.name} phase of cycle {stage.cycle} was closed"
        if not (openings := agenda.next_openings(history, self._scenario, stage)):
            if phase.follow_ups > 1 and history.turns(stage):
                history.note(f"{closed} at its limit of turns.")
            return []
        if not openings[0].optional:
            self._check_turn_limit()
        elif agenda.is_stalled(history, stage):
            history.note(f"{closed}, as the last replies added no new claim.")
            return []
        opened = ev.PhaseOpened(stage=stage, deliverable=phase.deliverable)
        history.record(opened, agenda.stage_key("opened", stage))
        if self._contracts:
            await self._contracts.put_up(openings[0], stage)
            return []
        return await self._office.as_boss(
            partial(routing.assign, openings, stage, self._office.staff)
        )

    async def _decide(self, cycle: int) -> ev.Decided | None:
        history, office, key = self._history, self._office, f"decided/{cycle}"
        if decided := history.find(ev.Decided, key):
            return decided
        if agenda.is_undecidable(history, self._scenario):
            return None
        await preparation.recommend(office)
        if "beliefs" not in self._scenario.without:
            gaps = tuple(await sharing.gaps(office))
            history.record(ev.Reviewed(gaps=gaps), f"reviewed/{cycle}")
        return history.record(await gates.decide(cycle, office), key)

    def _check_for_replies(self) -> None:
        history, scenario = self._history, self._scenario
        stages = history.started.stages
        names = {role.name for s in stages for role in scenario.members_of(scenario.phase(s.phase))}
        if not history.turns() and names <= {
            assigned.member for assigned in agenda.faults(history)
        }:
            last = history.all(ev.TurnFailed)[-1]
            raise NoReplyError(f"No member gave a reply. The last was {last.member}: {last.reason}")

    def _check_turn_limit(self) -> None:
        if agenda.turns_left(self._history) <= 0:
            limit = self._history.limits.turns
            raise LimitError(f"turn limit: {limit} of {limit} used")
