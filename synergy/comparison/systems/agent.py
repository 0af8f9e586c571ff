"""The fair rival: one model with all of the team's tools, files and findings, and its budget."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Protocol

from langchain_core.messages import BaseMessage, HumanMessage, ToolMessage

from synergy.comparison.answers import read_answer
from synergy.comparison.attempt import Attempt, Reply
from synergy.comparison.systems.solver import verdict_options
from synergy.comparison.systems.teams import looked_up, started_for
from synergy.desk import Desk
from synergy.errors import LimitError
from synergy.journal import events as ev
from synergy.members.loop import Loop
from synergy.members.toolbox import shown
from synergy.prompts import quoted, render
from synergy.records import Source
from synergy.records.scenario import Role, Scenario
from synergy.records.turns import Assignment, Briefing
from synergy.tables.database import Database
from synergy.team import planning, studying
from synergy.team.briefer import Briefer
from synergy.team.context import RunContext
from synergy.text.words import estimate_tokens, fit
from synergy.tools import Tool

_TOOL_TOKENS = 2000
"""About what the tools' descriptions add to a prompt."""


class ToolChooser(Protocol):
    """Calls a role's own tool for a model that cannot."""

    async def __call__(self, role: object, assignment: Assignment, desk: Desk) -> list[Source]: ...


async def agent(attempt: Attempt, pooled: bool = False) -> Reply:
    history, inputs = attempt.history, attempt.inputs
    if not (tries := len(history.all(ev.Ready))):
        history.record(_alone(await started_for(attempt), attempt, pooled))
    run, limit = RunContext(history, inputs.settings, inputs.wiring, {}), history.limits.seconds
    try:
        await run.roster.open()
        await run.open_documents()
        history.record(ev.Ready())
        async with asyncio.timeout(None if limit is None else limit - history.seconds):
            await _study(run)
            desk = await _desk(run, attempt, tries + 1)
            return replace(await _work(attempt, desk, pooled), sources=looked_up(history))
    except (LimitError, TimeoutError) as error:
        history.note(f"The agent was stopped by its {str(error) or 'time limit'}.")
        return Reply("")
    finally:
        await run.close()


def _alone(started: ev.Started, attempt: Attempt, pooled: bool) -> ev.Started:
    """The team's run, with no colleague to start and only the private facts that it may know."""
    scenario, holders = Scenario.model_validate(started.scenario), list(attempt.task.private)
    known = set(holders if pooled else holders[:1])
    roles = {
        k: r.model_copy(update={"member": None, "facts": ()}) for k, r in scenario.roles.items()
    }
    plain = {"if_open": False, "with_hypotheses": False}
    phases = tuple(phase.model_copy(update=plain) for phase in scenario.phases)
    given = (s for s in started.given if not s.audience or pooled or known.intersection(s.audience))
    own = scenario.model_copy(update={"roles": roles, "phases": phases})
    return started.model_copy(
        update={
            "scenario": own.model_dump(mode="json"),
            "given": tuple(source.model_copy(update={"audience": ()}) for source in given),
        }
    )


async def _study(run: RunContext) -> None:
    """The findings and the verdict. It pays for rules and hypotheses only if there are some."""
    started = run.history.started
    has_rules = started.hypotheses or started.programs or started.policies or run.scenario.memory
    await (planning.plan(run) if has_rules else studying.study(run))


async def _desk(run: RunContext, attempt: Attempt, turn: int) -> Desk:
    """Every role's desk in one."""
    roles = run.scenario.roles
    desks = {key: run.desk(role, turn) for key, role in roles.items()}
    tools: dict[str, Tool] = {}
    for key, tool in ((key, tool) for key, desk in desks.items() for tool in desk.tools.values()):
        first = tools.setdefault(tool.name, tool)
        if (first.description, first.schema) != (tool.description, tool.schema):
            tools[f"{key}_{tool.name}"] = replace(tool, name=f"{key}_{tool.name}")
    files = tuple(dict.fromkeys(file for role in roles.values() for file in run.table_files(role)))
    desk = replace(
        desks[run.scenario.boss],
        model=attempt.model,
        tools=tools,
        collections=list({id(c): c for desk in desks.values() for c in desk.collections}.values()),
    )
    if files == run.table_files(run.scenario.leader):
        return desk
    db = await asyncio.to_thread(Database, files)

    async def database() -> Database:
        return db

    return replace(desk, database=database, tables=db.whole)


async def _work(attempt: Attempt, desk: Desk, pooled: bool) -> Reply:
    task, history, profile = attempt.task, desk.history, desk.model.profile
    briefer = Briefer(history, desk.knowledge, profile.briefing_tokens)
    questions = attempt.inputs.questions or (task.question,)
    given = task.prompt(pooled=pooled)
    outlines = [f"The table {quoted(table.outline())}" for table in desk.tables]
    prompt = render(
        "compare/equipped",
        given=given,
        findings=[*briefer.findings(), *briefer.tests(), *briefer.proved()],
        evidence=[
            *fit(outlines * profile.calls_tools, briefer.tokens // 3),
            *([] if profile.calls_tools else await _fetched(questions, given, attempt, desk)),
            *fit(await _passages(questions, given, desk), briefer.tokens // 3),
        ],
        files=[file.name for c in desk.collections if c.kind == "document" for file in c.files],
        instructions=[r.instructions for r in history.scenario.roles.values() if r.instructions],
        has_tools=profile.calls_tools,
        task=task,
    )
    if task.open_ended:
        prompt = f"{prompt}\n\n{render('compare/conclude', task=task)}"
    asked = attempt.conversation("agent" if profile.calls_tools else "cot", prompt)
    length = attempt.report_length if task.open_ended else attempt.length
    if profile.calls_tools:
        text = await _LongLoop(asked, briefer.tokens, desk).whole("", length)
    else:
        text = await desk.model.write("report", asked, length, attempt.temperature)
    return await attempt.settle(asked, text, read_answer(text, task.options))


async def _passages(questions: Sequence[str], given: str, desk: Desk) -> Iterable[str]:
    """What a member is handed before it starts, unless the task already holds it."""
    if not desk.collections:
        return []
    found = [p for question in questions for p in (await desk.search(question)).passages]
    new = (p for p in found if p.kind != "note" and " ".join(p.text.split()) not in given)
    return dict.fromkeys(shown([passage]) for passage in new)


async def _fetched(questions: Sequence[str], given: str, attempt: Attempt, desk: Desk) -> list[str]:
    """For a model with no tool calls, code asks the tables, the solver and the roles' tools."""
    role, said = Role(name=desk.member, title="analyst"), []
    look_up = desk.ask if verdict_options(attempt.task) else desk.compute
    for number, question in enumerate(questions):
        answer = await look_up(question)
        said += [answer.answer] if answer and answer.sources and answer.verdict != "unknown" else []
        own = replace(desk, turn=desk.turn * len(questions) + number)
        assignment = Assignment(
            turn=own.turn,
            phase="",
            member=role.name,
            task=question,
            question=question,
            briefing=Briefing(context=given, evidence_tokens=0),
        )
        said += (shown([s]) for s in await desk.model.part(ToolChooser)(role, assignment, own))
    return fit(dict.fromkeys(said), desk.model.profile.briefing_tokens // 2)


class _LongLoop(Loop):
    """With the steps and calls of all the team's turns. It answers before its budget runs out."""

    def __init__(self, conversation: Sequence[BaseMessage], tokens: int, desk: Desk) -> None:
        turns = desk.history.limits.turns or desk.history.scenario.limits.turns
        super().__init__(conversation, tokens, desk, turns=turns)

    async def _reply(self, tokens: int, **how: bool) -> Any:
        if isinstance(self._messages[-1], ToolMessage) and self._is_nearly_spent(tokens):
            self._messages.append(HumanMessage(render("member/last_step")))
            self._desk.history.note("The agent was near its limit, and answered with what it had.")
            how["must_answer"] = True
        return await super()._reply(tokens, **how)

    def _is_nearly_spent(self, reply_tokens: int) -> bool:
        history, limits = self._desk.history, self._desk.history.limits
        prompt = _TOOL_TOKENS + sum(estimate_tokens(message.text) for message in self._messages)
        two_steps = 2 * prompt + self._result_tokens + reply_tokens
        return bool(
            (limits.tokens and history.charged_tokens + two_steps > limits.tokens)
            or (limits.seconds and history.seconds > 0.75 * limits.seconds)
            or (limits.cost and (history.usage.cost or 0) > 0.6 * limits.cost)
        )
