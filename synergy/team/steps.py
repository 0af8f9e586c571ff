"""What the graph's nodes do. Each looks in the journal first, so a resumed run repeats nothing."""

from functools import partial

from synergy.desk import Desk
from synergy.errors import BadReplyError, InputError, LimitError, LogicError, ModelError
from synergy.journal import events as ev
from synergy.journal.store import Journal
from synergy.knowledge import hypotheses
from synergy.knowledge.given import program_claims
from synergy.knowledge.memory import remembered
from synergy.language.figures import ASSUMED
from synergy.members import Member
from synergy.records import Assignment, Beliefs, Contribution, Source, content_id
from synergy.team import agenda, boss, routing
from synergy.team.briefing import Briefer
from synergy.team.office import Office
from synergy.team.scenario import Role

_FAILED_TURNS = 3
_GIVEN_AT_ONCE = 200


class Steps:
    def __init__(self, office: Office) -> None:
        self._office = office
        self._history = office.history
        self._scenario = office.scenario
        self._leader = office.scenario.leader
        self._failed_before = len(self._history.all(ev.TurnFailed))

    async def prepare(self) -> None:
        """Settle the hypotheses, and test them against what has been measured."""
        history = self._history
        await self._load_knowledge()
        agreed = history.last(ev.Hypothesised) or history.record(
            await self._office.briefed(
                self._leader, partial(boss.hypothesise, desk=self._boss_desk())
            ),
            "hypotheses",
        )
        for hypothesis in () if "logic" in self._scenario.without else agreed.hypotheses:
            key = f"tested/{hypothesis.name}/{content_id(history.docs)}"
            if not history.find(ev.Tested, key):
                sources = [*history.known_to(""), *await self._bearing_on(hypothesis.text)]
                knowledge = self._office.knowledge
                history.record(
                    await hypotheses.test(
                        hypothesis, sources, self._leader.name, history, knowledge
                    ),
                    key,
                )
        await self._recommend()

    async def lead(self) -> str | None:
        """The member who acts next. None when every phase is closed."""
        history = self._history
        await self._take_in()
        while (assigned := agenda.unfinished_turn(history)) is None:
            stage = agenda.current_stage(history)
            if stage is None:
                return None
            opening = agenda.next_opening(history, self._scenario, stage)
            if opening:
                if not opening.optional:
                    self._check_turn_limit()
                deliverable = self._scenario.phase(stage.phase).deliverable
                history.record(
                    ev.PhaseOpened(stage=stage, deliverable=deliverable),
                    agenda.stage_key("opened", stage),
                )
                route = partial(routing.assign, opening, stage, desk=self._boss_desk())
                if assigned := await self._office.briefed(self._leader, route):
                    history.record(assigned, f"assigned/{assigned.turn}")
                    continue
            await self._close(stage, at_limit=opening is None)
        self._check_turn_limit()
        return assigned.member

    async def take_turn(self, role: Role, member: Member) -> None:
        assigned = agenda.unfinished_turn(self._history)
        assert assigned is not None
        desk = self._office.desk(role, assigned.turn)

        async def contribute(briefer: Briefer) -> Contribution:
            assignment = Assignment(
                turn=assigned.turn,
                phase=assigned.stage.phase,
                member=role.name,
                task=assigned.task,
                question=assigned.question,
                briefing=briefer.briefing(assigned),
            )
            return await member.contribute(assignment, desk)

        key = f"turn/{assigned.turn}"
        try:
            contribution = await self._office.briefed(role, contribute)
        except BadReplyError as error:
            self._history.record(
                ev.TurnFailed(turn=assigned.turn, member=role.name, reason=str(error)), key
            )
            if len(self._history.all(ev.TurnFailed)) - self._failed_before >= _FAILED_TURNS:
                raise ModelError(
                    f"{_FAILED_TURNS} turns failed, the last by {role.name}. {error}"
                ) from error
        else:
            self._history.record(_checked(contribution, desk), key)

    async def conclude(self) -> None:
        if not self._history.last(ev.Concluded):
            decided = await self._decide(self._history.started.stages[-1].cycle)
            work = partial(boss.conclude, decided, desk=self._boss_desk())
            self._history.record(await self._office.briefed(self._leader, work), "concluded")
        self._office.knowledge.graph.catch_up()

    async def _bearing_on(self, hypothesis: str) -> list[Source]:
        """The passages on it, and the figure that a table gives for it."""
        desk = self._boss_desk()
        if not any(collection.kind == "document" for collection in desk.collections):
            return []
        answer = desk.compute(hypothesis.replace(ASSUMED, ""))
        figures = answer.sources if answer and answer.verdict not in (None, "unknown") else ()
        return [*figures, *(await desk.search(hypothesis)).passages]

    async def _load_knowledge(self) -> None:
        """The memory, and the user's own facts and rules. A refused .lp file costs only itself."""
        history, knowledge = self._history, self._office.knowledge
        if self._scenario.memory and not history.find(ev.Learned, "remembered"):
            journal = Journal(self._office.settings.home)
            history.record(remembered(self._scenario.memory, history, journal), "remembered")
        if "logic" in self._scenario.without:
            return
        for program in history.started.programs:
            if not history.find(ev.Learned, key := f"rules/{program.name}"):
                try:
                    history.record(program_claims(program, history.run, knowledge.sandbox), key)
                except InputError as error:
                    history.note(f"The rules were left out. {error}")
        facts = [history.claims[s.id] for s in history.known_to("") if s.kind == "fact"]
        await knowledge.formaliser.formalise(facts[:_GIVEN_AT_ONCE], self._boss_desk().model)
        await knowledge.find_conflicts()

    async def _take_in(self) -> None:
        """The last reply's claims go into the graph and into logic."""
        knowledge, done = self._office.knowledge, self._history.last(ev.Contributed)
        knowledge.graph.catch_up()
        if done and "logic" not in self._scenario.without:
            key, desk = f"taken-in/{done.turn}", self._boss_desk()
            if not self._history.find(ev.Learned, key):
                await knowledge.take_in(done.claims, desk.model, desk.translations)
                self._history.record(ev.Learned(claims=()), key)

    async def _recommend(self) -> None:
        if (query := self._scenario.decision.derived_by) and "logic" not in self._scenario.without:
            try:
                await hypotheses.recommend(query, self._history, self._office.knowledge)
            except LogicError as error:
                self._history.note(f"The rules gave no recommendation. {error}")

    async def _close(self, stage: ev.Stage, at_limit: bool) -> None:
        history, phase = self._history, self._scenario.phase(stage.phase)
        if at_limit and phase.follow_ups > 1:
            history.note(
                f"The {phase.name} phase of cycle {stage.cycle} was closed at its limit of turns."
            )
        if phase.decides:
            await self._decide(stage.cycle)
        work = partial(boss.summarise, stage, desk=self._boss_desk())
        history.record(
            await self._office.briefed(self._leader, work), agenda.stage_key("closed", stage)
        )

    async def _decide(self, cycle: int) -> ev.Decided:
        key = f"decided/{cycle}"
        if decided := self._history.find(ev.Decided, key):
            return decided
        await self._recommend()
        work = partial(boss.decide, cycle, desk=self._boss_desk())
        return self._history.record(await self._office.briefed(self._leader, work), key)

    def _boss_desk(self) -> Desk:
        """The boss's words are filed under the turn that they follow."""
        return self._office.desk(self._leader, len(self._history.all(ev.Assigned)))

    def _check_turn_limit(self) -> None:
        limit = self._history.limits.turns
        if limit is not None and len(self._history.all(ev.Contributed)) >= limit:
            raise LimitError(f"turn limit: {limit} of {limit} used")


def _checked(said: Contribution, desk: Desk) -> ev.Contributed:
    """The runtime, not the member, decides what is cited and which figures count as sourced."""
    finding, mark = desk.check(said.response), desk.support().mark
    contribution = Contribution(
        beliefs=Beliefs(
            own=mark(said.beliefs.own),
            colleagues={name: mark(view) for name, view in said.beliefs.colleagues.items()},
        ),
        response=finding.text,
        future_work=tuple(map(mark, said.future_work)),
        citations=tuple(
            dict.fromkeys(source for claim in finding.claims for source in claim.sources)
        ),
    )
    return ev.Contributed(
        turn=desk.turn, member=desk.member, contribution=contribution, claims=finding.claims
    )
