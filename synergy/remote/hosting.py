"""One role, or a whole team, taking turns for runs in other processes.

State and replies are kept in memory for the latest callers, so a task that is sent again gets the
same reply.
"""

import asyncio
import logging
from collections.abc import Hashable
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from synergy.citations.tags import untagged
from synergy.desk import Desk
from synergy.errors import InputError
from synergy.journal import events as ev
from synergy.journal.account import Account
from synergy.journal.history import History
from synergy.knowledge.ranking import held_by, relevant
from synergy.members import Member
from synergy.members.minds import is_mind
from synergy.members.python import PythonMember
from synergy.network import protocols as p
from synergy.network import turns
from synergy.plugins.guard import Guard
from synergy.prompts import replaced
from synergy.records import Source
from synergy.records.scenario import Phase, Role, Scenario
from synergy.records.turns import Assignment, Briefing, Contribution
from synergy.scenario.code import CodeFinder
from synergy.scenario.facts import FactSplitter
from synergy.scenario.fields import suggest
from synergy.scenario.start import first_event
from synergy.settings import Settings
from synergy.team import messages
from synergy.team.briefer import Briefer
from synergy.team.context import RunContext, Wiring


def cast_alone(scenario: Scenario, name: str | None) -> tuple[Role, str, Scenario]:
    """The role, the name of its key, and a scenario in which it is the only member."""
    keys = [key for key in scenario.roles if key != scenario.boss]
    key = scenario.key(name) if name is not None else None
    if name is None:
        focus = " ".join([*(phase.goal for phase in scenario.phases), scenario.decision.question])
        role = Role(name=scenario.name[:60], title="team", focus=focus, team=scenario.name)
        alone, teams = Scenario.model_construct(folder=scenario.folder), {role.name: scenario}
    elif key is None or key not in keys:
        raise InputError(f"{scenario.name} has no member {name!r}. {suggest(name, keys)}")
    else:
        role, alone = scenario.roles[key], scenario
        teams = {n: team for n, team in scenario.teams.items() if n == role.name}
    if role.is_remote:
        raise InputError(f"{role.name} is itself remote, so there is nothing here to host.")
    if role.kind or any(map(_needs_a_person, teams.values())):
        raise InputError("A hosted turn cannot wait for a person. Leave out people and approvals.")
    kept = {"folder", "documents", "facts", "rules", "without", "limits", "prompts"}
    kept |= {"grader", "web_search"}
    boss = f"{key} caller"
    cast = Scenario(
        **{name: getattr(alone, name) for name in kept},
        name=scenario.name,
        problem="The caller states the problem.",
        boss=boss,
        roles={boss: Role(name=f"{role.name[:40]}'s caller", title="boss"), key or "team": role},
        phases=(Phase(name="hosted", goal="Do the task."),),
        teams=teams,
    )
    return role, f"{scenario.name}/{key or ''}", cast


def _needs_a_person(team: Scenario) -> bool:
    gates = [team.decision.approval, *(phase.approval for phase in team.phases)]
    people = (role.kind for role in team.roles.values())
    return any([*gates, *people]) or any(map(_needs_a_person, team.teams.values()))


_CALLERS = 16
_FACTS = 5
_INTERVAL = 60

_log = logging.getLogger("synergy.network")


class _Code(PythonMember):
    """One instance serves all callers. One that replaces a hung one is started again."""

    async def _make(self) -> Any:
        made = await super()._make()
        if self.has("on_startup"):
            await self._guard.call(made.on_startup)
        return made


@dataclass
class _Caller:
    """What is kept of one run that calls. Callers learn nothing of each other from it."""

    run: RunContext
    replies: dict[str, p.Reply] = field(default_factory=dict)
    state: Any = None


class HostedMember:
    def __init__(
        self, scenario: Scenario, role: str | None, settings: Settings, wiring: Wiring
    ) -> None:
        self.role, self.key_name, self._scenario = cast_alone(scenario, role)
        self._settings, self._wiring = settings, wiring
        model = wiring.open_gateway(settings.model or "local", settings, Account(""))
        splitter = model.part(FactSplitter)
        self._started = first_event(self._scenario, settings, splitter, run="hosted")
        self._callers: dict[Hashable, _Caller] = {}
        self._busy, self._open = asyncio.Lock(), AsyncExitStack()
        self.code: PythonMember | None = None
        self.interval: float | None = None
        if self.role.member:
            found = CodeFinder(Path(scenario.folder), {}).find(self.role.member, "members")
            if not is_mind(found):
                self._open.callback((guard := Guard(self.role.name, self.role.timeout)).close)
                self.code = _Code(found, self.role.options, guard)
                self.interval = _interval(found) if self.code.has("on_interval") else None

    async def open(self) -> None:
        """What is wrong with its documents, tools or model shows now, and not in a turn."""
        await (await self._context([])).close()
        if self.code:
            await self.code.instance()

    async def close(self) -> None:
        async with self._open:
            for caller in self._callers.values():
                await caller.run.close()
            if self.code:
                await self.code.call("on_shutdown")

    async def take_turn(self, sender: Hashable, task: p.Task) -> p.Reply:
        """One at a time. A caller that was cut off and asks again gets the same reply."""
        async with self._busy:
            caller = await self._caller((sender, task.run, task.member), task)
            if task.id not in caller.replies:
                with replaced(self._scenario.prompts):
                    caller.replies[task.id] = await self._reply(task, caller)
            return caller.replies[task.id]

    async def answer_once(self, task: p.Task) -> p.Reply:
        """For a caller that will not be back, and so must not push out one that will."""
        async with self._busy:
            caller = _Caller(await self._context(task.problem))
            try:
                with replaced(self._scenario.prompts):
                    return await self._reply(task, caller)
            finally:
                await caller.run.close()

    async def _caller(self, key: Hashable, task: p.Task) -> _Caller:
        caller = self._callers.pop(key, None) or _Caller(await self._context(task.problem))
        self._callers[key] = caller
        if len(self._callers) > _CALLERS:
            await self._callers.pop(next(iter(self._callers))).run.close()
        return caller

    async def _context(self, problem: list[str]) -> RunContext:
        """The caller's problem takes the place of the scenario's. It is never read as a path."""
        given = [
            Source.of("problem", "the problem", s.removeprefix("- "), "hosted") for s in problem
        ]
        given += (source for source in self._started.given if source.kind != "problem")
        title = " ".join(" ".join(problem[:1]).split()[:16])
        changes = {"title": title, "problem": tuple(problem), "given": tuple(given)}
        history = History("hosted")
        history.listeners.append(lambda entry: _log_note(entry.event))
        history.record(self._started.model_copy(update=changes), "started")
        run = RunContext(history, self._settings, self._wiring, {})
        try:
            await run.open(load_models=not self.role.member)
        except BaseException:
            await run.close()
            raise
        return run

    async def _reply(self, task: p.Task, caller: _Caller) -> p.Reply:
        run, role, history = caller.run, self.role, caller.run.history
        turn, stage = len(history.assigned) + 1, history.started.stages[0]
        asked = task.dict(include={"task", "question", "kind"})
        history.record(ev.Assigned(turn=turn, stage=stage, member=role.name, **asked))
        desk = run.desk(role, turn)
        told = [Source.of("quote", "the briefing", text) for text in (*task.facts, *task.private)]
        told = desk.consult(told)

        async def contribute(briefer: Briefer) -> Contribution:
            assignment = Assignment(
                **asked,
                turn=turn,
                phase=task.phase,
                member=task.member,
                briefing=self._briefing(task, briefer, desk),
                messages=turns.messages_in(task),
                state=caller.state,
            )
            said = await (self.code or _member_for(role, run)).contribute(assignment, desk)
            return said if role.member else messages.answered(said, assignment)

        said = await run.briefed(role, contribute)
        caller.state = caller.state if said.state is None else said.state
        if not (said.response or said.messages):  # An agent that has only changed its beliefs.
            said = said.model_copy(update={"response": said.beliefs.own})
        own = {s.id: s for s in (*history.known_to(role.name), *desk.outlines)}
        own |= {source.id: source for source in history.awareness.found[turn, role.name]}
        own = {id: s for id, s in own.items() if s.kind != "problem" and s not in told}
        # An assumption may draw on a few words of a source that is not meant to leave.
        claims = desk.check(said.response).claims if own else ()
        cited = (id for claim in claims if claim.is_backed for id in claim.sources)
        said = said.model_copy(update={"response": untagged(said.response)})  # The ids are ours.
        return turns.as_reply(said, task.id, [own[id] for id in dict.fromkeys(cited) if id in own])

    def _briefing(self, task: p.Task, briefer: Briefer, desk: Desk) -> Briefing:
        history, topic = briefer.history, task.question or task.task
        held = held_by(self.role.name, history)
        private = [source.text for source in relevant(held, topic, history)] if held else []
        facts = list(desk.facts([topic]))[:_FACTS] if self._scenario.facts else []
        return Briefing(
            **task.dict(include={"planning", "settled", "withdrawn", "options"}),
            context=briefer.context(),
            problem=briefer.rest_of_problem(),
            facts=tuple(dict.fromkeys([*task.facts, *facts])),
            private=(*task.private, *private),
            heard=turns.claims_in(task.heard),
            disputed=turns.claims_in(task.disputed),
            evidence_tokens=briefer.tokens // 2,
        )


def _interval(code: object) -> float:
    seconds = getattr(code, "interval", _INTERVAL)
    if not (isinstance(seconds, int | float) and seconds > 0):
        raise InputError("A member's `interval` must be a number of seconds above 0.")
    return seconds


def _log_note(event: ev.Event) -> None:
    if isinstance(event, ev.Noted):
        _log.info("%s", event.text)


def _member_for(role: Role, run: RunContext) -> Member:
    from synergy.team.graph import member_for  # An agent that is code starts without LangGraph.

    return member_for(role, run)
