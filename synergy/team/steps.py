"""What the graph's nodes do. Each looks in the journal first, so a resumed run repeats nothing."""

from functools import partial

from synergy.errors import BadReplyError, LimitError, ModelError, SynergyError
from synergy.journal import events as ev
from synergy.members import Member
from synergy.records import Assignment, Contribution
from synergy.team import agenda, boss, deciding, disputes, intake, preparation, routing, sharing
from synergy.team.briefer import Briefer
from synergy.team.briefing import brief
from synergy.team.office import Office

_FAILED_TURNS = 3


class Steps:
    def __init__(self, office: Office) -> None:
        self._office = office
        self._history = office.history
        self._scenario = office.scenario
        self._failed_before = len(self._history.all(ev.TurnFailed))
        self._fault: SynergyError | None = None

    async def lead(self) -> list[ev.Assigned]:
        """The turns that run next, all at once. None when every phase is closed."""
        history = self._history
        intake.merge(self._office)
        if self._fault:
            raise self._fault
        await intake.take_in(self._office)
        while not (unfinished := agenda.unfinished(history)):
            if (stage := agenda.current_stage(history)) is None:
                return []
            for assigned in await self._next_turns(stage):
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
            )
            return await member.contribute(assignment, desk)

        async with self._office.seat(role):
            try:
                if not self._fault:
                    said = await self._office.briefed(role, contribute)
                    self._history.record(
                        ev.Replied(turn=turn, contribution=said), f"replied/{turn}"
                    )
            except BadReplyError as error:
                failed = ev.TurnFailed(turn=turn, member=role.name, reason=str(error))
                self._history.record(failed, f"turn/{turn}")
                if len(self._history.all(ev.TurnFailed)) - self._failed_before >= _FAILED_TURNS:
                    last = f"{_FAILED_TURNS} turns failed, the last by {role.name}."
                    self._fault = ModelError(f"{last} {error}")
            except SynergyError as error:
                self._fault = self._fault or error

    async def conclude(self) -> None:
        history, started = self._history, self._history.started
        if not history.last(ev.Concluded):
            decided = history.last(ev.Decided)
            if not started.is_member:
                decided = await self._decide(started.stages[-1].cycle)
            history.record(await self._office.as_boss(partial(boss.conclude, decided)), "concluded")
        self._office.knowledge.graph.catch_up()

    async def _next_turns(self, stage: ev.Stage) -> list[ev.Assigned]:
        """Disputes come first, then the agenda, then unshared evidence. With none, it closes."""
        history, office = self._history, self._office
        minds = "beliefs" not in self._scenario.without
        if minds and history.turns(stage) and (turns := await disputes.next_round(stage, office)):
            return turns
        if not history.find(ev.AgendaDone, key := agenda.stage_key("agenda", stage)):
            if turns := await self._from_agenda(stage):
                return turns
            history.record(ev.AgendaDone(stage=stage), key)
        phase = self._scenario.phase(stage.phase)
        is_due = phase.decides or stage == history.started.stages[-1]
        is_due &= not history.find(ev.Decided, f"decided/{stage.cycle}")
        if minds and is_due and (turns := await sharing.next_round(stage, office)):
            return turns
        if phase.decides:
            await self._decide(stage.cycle)
        summary = await office.as_boss(partial(boss.summarise, stage))
        history.record(summary, agenda.stage_key("closed", stage))
        return []

    async def _from_agenda(self, stage: ev.Stage) -> list[ev.Assigned]:
        history, phase = self._history, self._scenario.phase(stage.phase)
        closed = f"The {phase.name} phase of cycle {stage.cycle} was closed"
        if not (openings := agenda.next_openings(history, self._scenario, stage)):
            if phase.follow_ups > 1:
                history.note(f"{closed} at its limit of turns.")
            return []
        if not openings[0].optional:
            self._check_turn_limit()
        elif agenda.is_stalled(history, stage):
            history.note(f"{closed}, as the last replies added no new claim.")
            return []
        opened = ev.PhaseOpened(stage=stage, deliverable=phase.deliverable)
        history.record(opened, agenda.stage_key("opened", stage))
        return await self._office.as_boss(partial(routing.assign, openings, stage))

    async def _decide(self, cycle: int) -> ev.Decided:
        history, office, key = self._history, self._office, f"decided/{cycle}"
        if decided := history.find(ev.Decided, key):
            return decided
        await preparation.recommend(office)
        if "beliefs" not in self._scenario.without:
            gaps = tuple(await sharing.gaps(office))
            history.record(ev.Reviewed(gaps=gaps), f"reviewed/{cycle}")
        return history.record(await office.as_boss(partial(deciding.decide, cycle)), key)

    def _check_turn_limit(self) -> None:
        if agenda.turns_left(self._history) <= 0:
            limit = self._history.limits.turns
            raise LimitError(f"turn limit: {limit} of {limit} used")
