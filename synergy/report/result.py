"""What a run has produced so far. `--json` prints this."""

from pathlib import Path
from typing import Any, Literal

from synergy.decisions.results import RESULTS
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.journal.views import ClaimLog, EventLog
from synergy.knowledge.backlog import Item, backlog
from synergy.knowledge.beliefs.state import BeliefState, belief_state
from synergy.knowledge.wording import premise
from synergy.models.profiles import usual
from synergy.records import (
    ASSUMED,
    Answer,
    Claim,
    ClaimKind,
    ClaimStatus,
    Record,
    RunStatus,
    Source,
    Usage,
)
from synergy.records.findings import Design, Finding
from synergy.records.turns import Beliefs, Message, Pause, ToolCall, TurnKind
from synergy.report import changes, deals, deliverable, disputes, run_memo
from synergy.report.markup import Citations
from synergy.report.memo import Memo, finished

CallStatus = Literal["waiting", "approved", "refused", "unfinished", "done", "failed"]


class ReportedCall(ToolCall):
    status: CallStatus
    result: str | None


def tool_calls(history: EventLog) -> list[ReportedCall]:
    found: dict[str, tuple[ToolCall, CallStatus, str | None]] = {}
    for event in (entry.event for entry in history.entries):
        match event:
            case ev.Paused(pause=Pause(call=ToolCall() as call)):
                found[call.id] = call, "waiting", None
            case ev.Answered(pause=Pause(call=ToolCall() as call)):
                found[call.id] = call, "approved" if event.approved else "refused", None
            case ev.ToolStarted(call=call):
                found[call.id] = call, "unfinished", None
            case ev.ToolFinished(call=call):
                found[call.id] = call, event.status, event.text
    return [
        ReportedCall(**call.model_dump(), status=status, result=result)
        for call, status, result in found.values()
    ]


class Turn(Record):
    member: str
    phase: str
    cycle: int
    question: str | None
    task: str
    kind: TurnKind
    beliefs: Beliefs
    response: str
    future_work: tuple[str, ...]
    citations: tuple[Source, ...]
    messages: tuple[Message, ...]


class ReportedClaim(Record):
    id: str
    text: str
    by: str
    run: str
    turn: int
    status: ClaimStatus
    kind: ClaimKind
    unsourced: tuple[str, ...]
    """Its figures that no source gives."""
    reason: str
    """Why it is not supported."""
    logic: str | None
    sources: tuple[Source, ...]


class ReportedConflict(Record):
    about: str
    claims: tuple[ReportedClaim, ...]


class ReportedHypothesis(Record):
    name: str
    text: str
    assumed: bool
    result: str


class PhaseSummary(Record):
    phase: str
    cycle: int
    summary: str


class RunResult(Record):
    """What a run has produced so far.

    Args:
        id: What `open_run` takes to find the run again.
        title: Taken from the problem.
        status: `finished`, `stopped`, `failed`, `waiting` or `running`.
        stop_reason: Why it is not going on, such as a limit or a failed model.
        waiting: The person's turn or the approval that it waits for, if any.
        memo: The conclusion in plain words. Its `text` is Markdown.
        output: What the last phase made, with no marks: text, JSON values, or from `wait` your
            pydantic model. None until all phases are closed, or if none makes anything.
        output_claims: What that output states, each with its status and sources.
        outputs: What each phase made, by its name.
        output_files: Where those are written, in the same order.
        inputs: Those that the run was started with, and the defaults.
        changes: What people have added, corrected or withdrawn, each with what came of it.
        findings: The playbook's, best first, and then those that members asked for.
        design: How the tables were read as an experiment.
        decision: The choice, then the reason for it.
        choice: The option that was chosen. None if there is no decision yet.
        recommendation: What the rules recommend, with the proof. Its `names` hold the choice.
        options: Those of the decision, each with the verdict of its check and the reason.
        dissent: The members who last favoured another option than the one chosen.
        priorities: What the boss concludes should be done next.
        synthesis: The boss's closing summary. None until the run is concluded.
        hypotheses: Each with the result of its test.
        phases: The summary of each phase that has closed.
        turns: The members' contributions, in order.
        claims: What was given, said or derived, each with its status and sources.
        conflicts: Groups of claims that cannot all hold.
        rulings: How the boss settled disputes.
        beliefs: What each member knows and believes, by its name.
        backlog: The future work that was proposed, with each item's owner and status.
        open_questions: What the run has left unsettled, beside its backlog.
        answers: Every question put to the graph or the solver.
        tool_calls: Each with its arguments, status and result.
        auctions: The tasks that were put out to bid, with the bids and the outcome.
        signers: For each signed or remote turn, who played the member and under which address.
        notes: Warnings, failed turns and tool calls that gave no result.
        usage: The model calls and their tokens.
        seconds: The working time, over all resumes.
        model: The run's own, which a role may override.
        profile: `small` or `strong`: what that model is taken to be able to do.
        report: Where the Markdown report is written.
        report_html: Where the same report is written as a web page.
    """

    id: str
    title: str
    status: RunStatus
    stop_reason: str | None
    waiting: Pause | None
    memo: Memo
    output: Any
    output_claims: tuple[ReportedClaim, ...]
    outputs: dict[str, Any]
    output_files: tuple[Path, ...]
    inputs: dict[str, str]
    changes: tuple[changes.Change, ...]
    findings: tuple[Finding, ...]
    design: Design | None
    decision: str | None
    choice: str | None
    recommendation: Answer | None
    options: tuple[disputes.CheckedOption, ...]
    dissent: tuple[disputes.Dissent, ...]
    priorities: tuple[str, ...]
    synthesis: str | None
    hypotheses: tuple[ReportedHypothesis, ...]
    phases: tuple[PhaseSummary, ...]
    turns: tuple[Turn, ...]
    claims: tuple[ReportedClaim, ...]
    conflicts: tuple[ReportedConflict, ...]
    rulings: tuple[disputes.Ruling, ...]
    beliefs: dict[str, BeliefState]
    backlog: tuple[Item, ...]
    open_questions: tuple[str, ...]
    answers: tuple[Answer, ...]
    tool_calls: tuple[ReportedCall, ...]
    auctions: tuple[deals.ReportedAuction, ...]
    signers: tuple[deals.Signer, ...]
    notes: tuple[str, ...]
    usage: Usage
    seconds: float
    model: str
    profile: str
    report: Path
    report_html: Path


def open_findings(history: History) -> list[Finding]:
    """One on a private table is shown only once its holder has cited it."""
    cited = {id for _, turn in history.turns() for claim in turn.claims for id in claim.sources}
    return [f for f in history.findings.values() if not f.audience or f.key in cited]


def summarise(history: History, folder: Path, live: bool) -> RunResult:
    status, reason = run_status(history, live)
    decided, concluded = history.last(ev.Decided), history.last(ev.Concluded)
    final = deliverable.final(history)
    return RunResult(
        id=history.run,
        title=history.started.title,
        status=status,
        stop_reason=reason,
        waiting=history.awaited,
        memo=finished(run_memo.draft(history), Citations(history.sources, history)),
        output=final.value if final else None,
        output_claims=tuple(reported(history.claims[c.id], history) for c in final.claims)
        if final
        else (),
        outputs={name: own.value for name, own in deliverable.made(history).items()},
        output_files=tuple(folder / name for name in deliverable.files(history)),
        inputs=history.started.inputs,
        changes=tuple(changes.reported(history)),
        findings=tuple(f for f in open_findings(history) if f.key not in history.withdrawn),
        design=history.study.design,
        decision=f"{decided.choice}: {decided.reason.text}" if decided else None,
        choice=decided.choice if decided else None,
        recommendation=derived.answer if (derived := history.last(ev.Recommended)) else None,
        options=tuple(disputes.options(history)),
        dissent=tuple(disputes.dissent(history)),
        priorities=tuple(p.text for p in concluded.priorities) if concluded else (),
        synthesis=concluded.synthesis.text if concluded else None,
        hypotheses=tuple(
            ReportedHypothesis(**test.hypothesis.model_dump(), result=RESULTS[test.answer.verdict])
            for test in history.tests()
        ),
        phases=tuple(
            PhaseSummary(
                phase=closed.stage.phase, cycle=closed.stage.cycle, summary=closed.summary.text
            )
            for closed in history.all(ev.PhaseClosed)
        ),
        turns=tuple(reported_turn(assigned, done, history) for assigned, done in history.turns()),
        claims=tuple(reported(c, history) for c in history.claims.values() if not c.internal),
        conflicts=conflicts(history),
        rulings=tuple(disputes.ruling(ruled, history) for ruled in history.all(ev.Ruled)),
        beliefs={member: belief_state(member, history) for member in history.members},
        backlog=tuple(backlog(history)),
        open_questions=tuple(disputes.open_questions(history)),
        answers=tuple(
            e.event.answer for e in history.entries if isinstance(e.event, ev.Asked | ev.Tested)
        ),
        tool_calls=tuple(tool_calls(history)),
        auctions=tuple(deals.auctions(history)),
        signers=tuple(deals.signers(history)),
        notes=tuple(filter(None, (note(entry.event) for entry in history.entries))),
        usage=history.usage,
        seconds=round(history.seconds, 1),
        model=history.model,
        profile=history.profiles.get(history.model) or usual(history.model),
        report=folder / "report.md",
        report_html=folder / "report.html",
    )


def reported(claim: Claim, history: ClaimLog) -> ReportedClaim:
    is_own_view = not history.is_sourced(claim.id) and ASSUMED not in claim.marked
    return ReportedClaim(
        **claim.model_dump(include={"id", "text", "by", "run", "turn", "status"}),
        reason=claim.reason,
        kind=claim.kind or ("inference" if is_own_view else "fact"),
        unsourced=tuple(claim.text[start:end] for start, end in claim.unsourced),
        logic=premise(claim).logic or None,
        sources=tuple(history.sources[source] for source in claim.sources),
    )


def conflicts(history: ClaimLog) -> tuple[ReportedConflict, ...]:
    return tuple(
        ReportedConflict(
            about=conflict.about,
            claims=tuple(reported(history.claims[id], history) for id in conflict.claims),
        )
        for conflict in history.conflicts
    )


def note(event: ev.Event) -> str | None:
    if isinstance(event, ev.TurnFailed):
        return f"Turn {event.turn} by {event.member} failed. {event.reason}"
    if isinstance(event, ev.ToolFinished) and event.status != "done":
        return f"{event.call.member}'s call {event.call.written} gave no result. {event.text}"
    return event.text if isinstance(event, ev.Noted) else None


def run_status(history: History, live: bool) -> tuple[RunStatus, str | None]:
    if history.awaited and not live:
        return "waiting", history.awaited.text
    if history.ended:
        return history.ended.status, history.ended.reason
    return ("running", None) if live else ("stopped", "interrupted")


def reported_turn(assigned: ev.Assigned, done: ev.Contributed, history: ClaimLog) -> Turn:
    said = done.contribution
    return Turn(
        member=done.member,
        phase=assigned.stage.phase,
        cycle=assigned.stage.cycle,
        question=assigned.question,
        task=assigned.task,
        kind=assigned.kind,
        beliefs=said.beliefs,
        response=said.response,
        future_work=said.future_work,
        citations=tuple(history.sources[source] for source in said.citations),
        messages=said.messages,
    )
