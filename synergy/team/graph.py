"""A run as a LangGraph graph. `route` reads the journal, and sends the run to the step that is due.

Each step looks in the journal before it works, so a resumed run starts at `plan` like a new one,
and repeats nothing. That is why the graph needs no checkpointer.
"""

import asyncio
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command, Send
from langsmith import tracing_context

from synergy.decisions import hypotheses
from synergy.errors import LimitError
from synergy.journal import changes
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.journal.studies import Attacked, MemoDrafted, MemoWritten
from synergy.journal.views import EventLog
from synergy.members import Member
from synergy.members.person import PersonMember
from synergy.prompts import replaced
from synergy.records.scenario import Role
from synergy.scenario.code import Objects
from synergy.settings import Settings
from synergy.team import checking, messages, planning
from synergy.team.boss import (
    agenda,
    approval,
    attack,
    barring,
    closing,
    decision,
    disputes,
    making,
    routing,
    sharing,
)
from synergy.team.context import RunContext, Wiring
from synergy.team.subteam import TeamMember
from synergy.team.turn import take_turn

PLAN, ROUTE, TURN, CHECK, DISPUTE = "plan", "route", "member turn", "check", "dispute"
AUCTION, DECIDE, APPROVAL = "auction", "decide", "approval"
SUMMARISE, DRAFT, MEMO = "summarise the phase", "draft the memo", "write the memo"

NodeRuntime = Runtime[RunContext]
Next = Command[str]


@dataclass
class State:
    """Only what one step hands to the next. The journal holds the rest."""

    stage: ev.Stage
    turn: int = 0
    draft: approval.Draft | None = None
    refused: tuple[str, ...] = ()
    """The options that a person has refused for the decision in hand."""


async def plan(state: State, runtime: NodeRuntime) -> None:
    """Before the first turn, and again when a person has spoken."""
    await planning.plan(runtime.context)


async def route(state: State, runtime: NodeRuntime) -> Next:
    """The first of these that is due."""
    run, history = runtime.context, runtime.context.history
    if agenda.unfinished(history):
        return _start_turns((), history)
    if history.read_inbox():
        return Command(goto=PLAN)
    making.skip_what_is_not_wanted(history)
    made = making.finished(history)
    is_over = not (current := made or agenda.current_stage(history))
    stage = current or history.started.stages[-1]
    go: Callable[..., Next] = partial(Command, update={"stage": stage, "refused": ()})
    if not is_over and run.auctions and run.auctions.under_way:
        return go(goto=AUCTION)
    if turns := messages.next_round(stage, history):  # A person can write even after the phases.
        return _start_turns(turns, history)
    if is_over:
        is_open = not (history.started.is_member or history.last(ev.Concluded))
        is_due = (is_open and decision.is_due(stage, history)) or changes.undermine_the_decision(
            history
        )
        if is_due or attack.reopens_the_decision(history):
            return go(goto=DECIDE)
        return go(goto=DRAFT if attack.critic(run) else MEMO)
    if not made:
        if turns := await making.next_round(run):
            return _start_turns(turns, history)
        if disputes.are_due(stage, history):
            return go(goto=DISPUTE)
        if turns := await routing.next_round(stage, run):
            return _start_turns(turns, history)
        if run.auctions and run.auctions.under_way:
            return go(goto=AUCTION)
        if turns := await making.next_round(run) or await sharing.next_round(stage, run):
            return _start_turns(turns, history)
    decides = run.scenario.phase(stage.phase).decides and decision.is_due(stage, history)
    return go(goto=DECIDE if decides else SUMMARISE)


async def member_turn(state: State, runtime: NodeRuntime) -> None:
    """Turns that were given out together run at once."""
    run, assigned = runtime.context, runtime.context.history.assigned[state.turn]
    await take_turn(member_for(run.scenario.role(assigned.member), run), assigned, run)


async def check(state: State, runtime: NodeRuntime) -> None:
    """A fault that ends the run is raised only now, so that the turns beside it are not lost."""
    run = runtime.context
    checking.check_replies(run)
    if run.fault:
        raise run.fault
    await checking.take_in(run)
    disputes.enforce(run.history)


async def dispute(state: State, runtime: NodeRuntime) -> None:
    """Gives a turn to each side of a conflict, or rules on it."""
    _give_out(await disputes.next_round(state.stage, runtime.context), runtime.context.history)


async def auction(state: State, runtime: NodeRuntime) -> None:
    """Gives a turn to each member who has won a task."""
    if auctions := runtime.context.auctions:
        _give_out(await auctions.next_round(), runtime.context.history)


async def decide(state: State, runtime: NodeRuntime) -> Next:
    """The cycle's decision: recorded, or drafted for a person's approval."""
    run, cycle = runtime.context, state.stage.cycle
    await barring.review(run)
    await planning.recommend(run)
    await sharing.review(cycle, run)
    propose = partial(run.as_boss, partial(decision.decide, cycle, state.refused))
    if run.scenario.decision.approval:
        draft = await approval.draft_decision(cycle, state.refused, propose, run.history)
        return Command(goto=APPROVAL, update={"draft": draft})
    is_again = run.history.find(ev.Decided, key := f"decided/{cycle}")
    run.history.record(await propose(), None if is_again else key)
    return Command(goto=ROUTE)


async def summarise(state: State, runtime: NodeRuntime) -> Next:
    """The phase's summary: recorded, or drafted for a person's approval."""
    run, write = runtime.context, partial(closing.summarise, state.stage, runtime.context)
    if run.scenario.phase(state.stage.phase).approval:
        draft = await approval.draft_summary(state.stage, write, run.history)
        return Command(goto=APPROVAL, update={"draft": draft})
    run.history.record(await write(), agenda.stage_key("closed", state.stage))
    return Command(goto=ROUTE)


async def approve(state: State, runtime: NodeRuntime) -> Next:
    """Raises WaitingError, which pauses the run, until the person has answered."""
    assert state.draft
    run, id, drafted = runtime.context, state.draft.id, state.draft.event
    if isinstance(drafted, ev.PhaseClosed):
        _give_out(approval.settle_summary(id, drafted, run), run.history)
    elif not approval.settle_decision(id, drafted, run):
        return Command(goto=DECIDE, update={"refused": (*state.refused, drafted.choice)})
    return Command(goto=ROUTE)


async def draft_memo(state: State, runtime: NodeRuntime) -> None:
    """And gives a member a turn to attack it."""
    run, history = runtime.context, runtime.context.history
    if not history.last(MemoDrafted):
        history.record(MemoDrafted(memo=await closing.draft_memo(run)), "memo draft")
    if critic := attack.critic(run):
        _give_out([attack.turn_for(critic, history)], history)


async def write_memo(state: State, runtime: NodeRuntime) -> None:
    """The run's last step. The critic may have brought out something that bars an arm."""
    run = runtime.context
    if run.history.last(Attacked) and not run.history.last(MemoWritten):
        await barring.review(run)
        hypotheses.follow_the_rules(run.history)
    await closing.write_memo(run)


@cache
def graph() -> CompiledStateGraph[Any, RunContext, Any, Any]:
    """The picture in docs/architecture.md is drawn from this."""
    steps = StateGraph(State, context_schema=RunContext)
    steps.add_node(PLAN, plan)
    steps.add_node(CHECK, check)
    steps.add_node(
        ROUTE,
        route,
        destinations={
            TURN: "a task or a message",
            DISPUTE: "claims conflict",
            AUCTION: "bids are in",
            DECIDE: "all are heard",
            SUMMARISE: "the phase is done",
            DRAFT: "a critic is due",
            MEMO: "all phases are done",
            PLAN: "a person has spoken",
        },
    )
    steps.add_node(TURN, member_turn)
    steps.add_node(DISPUTE, dispute)
    steps.add_node(AUCTION, auction)
    steps.add_node(DECIDE, decide, destinations=(APPROVAL, ROUTE))
    steps.add_node(SUMMARISE, summarise, destinations=(APPROVAL, ROUTE))
    steps.add_node(APPROVAL, approve, destinations={DECIDE: "refused", ROUTE: "settled"})
    steps.add_node(DRAFT, draft_memo)
    steps.add_node(MEMO, write_memo)
    steps.add_edge(START, PLAN)
    steps.add_edge(PLAN, CHECK)  # A resumed run may hold replies that are not yet checked.
    steps.add_edge(TURN, CHECK)
    for step in (CHECK, DISPUTE, AUCTION, DRAFT):
        steps.add_edge(step, ROUTE)
    steps.add_edge(MEMO, END)
    return steps.compile()


async def run_team(
    history: History, settings: Settings, wiring: Wiring, objects: Objects | None = None
) -> None:
    """Raises whatever ends the run early."""
    run, limit = RunContext(history, settings, wiring, objects or {}), history.limits.seconds
    try:
        await run.open()
        history.record(ev.Ready())
        try:
            async with asyncio.timeout(None if limit is None else limit - history.seconds):
                with replaced(run.scenario.prompts), tracing_context(enabled=False):
                    # The run's own limits end it with a reason; LangGraph's would give none.
                    start = State(history.started.stages[0])
                    await graph().ainvoke(start, {"recursion_limit": sys.maxsize}, context=run)
        except TimeoutError:
            raise LimitError(f"time limit: {limit:g} s used") from None
    finally:
        await run.close()


def member_for(role: Role, run: RunContext) -> Member:
    """Every kind of member is chosen here."""
    if own := run.roster.members.get(role.name):  # The user's code, or an agent with plans.
        return own
    if role.is_remote and run.remote:
        return run.remote.member(role)
    if role.kind == "human":
        return PersonMember()
    if role.team:
        return TeamMember(role, partial(run_team, settings=run.settings, wiring=run.wiring))
    return run.played_by_model(role)


def _give_out(turns: Sequence[ev.Assigned], history: EventLog) -> None:
    for assigned in turns:
        history.record(assigned, f"assigned/{assigned.turn}")


def _start_turns(new: Sequence[ev.Assigned], history: History) -> Next:
    """These and any others that wait for a reply, as far as the limit on turns allows."""
    _give_out(new, history)
    agenda.check_turn_limit(history)
    allowed = agenda.unfinished(history)[: agenda.turns_left(history)]
    waiting = (a for a in allowed if not history.find(ev.Replied, f"replied/{a.turn}"))
    return Command(goto=[Send(TURN, State(a.stage, a.turn)) for a in waiting])
