"""The attack on the draft memo: when it is worth a turn, who makes it, and what follows."""

from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.journal.studies import Attacked, MemoDrafted, MemoWritten
from synergy.prompts import render
from synergy.records.scenario import Role
from synergy.report import memo, run_memo
from synergy.report.markup import Citations
from synergy.team.boss import agenda
from synergy.team.context import RunContext


def critic(run: RunContext) -> Role | None:
    """The member who has said least, of those who have tools and something to use them on.

    None once the answer is settled: the rules gave it, and no question needed a member's work.
    Nor does anybody reopen what a person has approved.
    """
    history, scenario = run.history, run.scenario
    is_wanted = scenario.critic and scenario.decides and not history.started.is_member
    is_done = history.last(MemoWritten) or _turn(history) or scenario.decision.approval
    is_settled = history.verdict and all(a.kind != "task" for a in history.assigned.values())
    if not is_wanted or is_done or is_settled or agenda.turns_left(history) < 1:
        return None
    spoken = [assigned.member for assigned in history.assigned.values()]
    able = [role for role in scenario.members if _can_attack(role, run)]
    able *= run.boss_desk().model.profile.calls_tools  # Else code words the memo.
    return min(able, key=lambda role: spoken.count(role.name), default=None)


def _can_attack(role: Role, run: RunContext) -> bool:
    desk = run.desk(role, 0)
    has_files = desk.tables or any(
        c.kind == "document" and c.has_passages for c in desk.collections
    )
    return bool(role.is_played_by_a_model and desk.model.profile.calls_tools and has_files)


def turn_for(role: Role, history: History) -> ev.Assigned:
    stages = [opened.stage for opened in history.all(ev.PhaseOpened)] or history.started.stages
    return ev.Assigned(
        turn=len(history.assigned) + 1,
        stage=stages[-1],
        member=role.name,
        task=render("boss/attack"),
        question=None,
        kind="attack",
    )


def draft_text(history: History) -> str:
    """As its reader would get it."""
    draft = run_memo.with_share(history.all(MemoDrafted)[-1].memo, history)
    draft.notices, draft.charts = [n for n in draft.notices if n != run_memo.UNFINISHED], []
    return memo.markdown(draft, Citations(history.sources, history))


def reopens_the_decision(history: History) -> bool:
    """The critic objects and does not back the boss's own choice, and the boss has not heard it."""
    attacked, decided = history.last(Attacked), history.last(ev.Decided)
    done = attacked and attacked.objects and history.find(ev.Contributed, f"turn/{attacked.turn}")
    if (
        not (done and decided)
        or history.last(MemoWritten)
        or history.ruled_option
        or history.verdict
    ):
        return False
    events = [entry.event for entry in history.entries]
    is_heard = any(isinstance(event, ev.Decided) for event in events[events.index(done) :])
    return not is_heard and done.contribution.beliefs.choice != decided.choice


def survivor(history: History) -> MemoWritten | None:
    """The draft, unless the critic or the evidence has since found against it."""
    drafted, attacked = history.last(MemoDrafted), history.last(Attacked)
    if not drafted or (attacked and attacked.objects):
        return None
    is_current = run_memo.is_for(drafted.memo, run_memo.frame(history).verdict, history)
    since = history.entries[[entry.event for entry in history.entries].index(drafted) :]
    has_news = any(isinstance(entry.event, ev.Words | ev.Retracted) for entry in since)
    return drafted.memo if is_current and not has_news else None


def _turn(history: History) -> ev.Assigned | None:
    return next((a for a in history.assigned.values() if a.kind == "attack"), None)
