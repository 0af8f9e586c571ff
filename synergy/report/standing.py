"""Where a run stands, in a size that does not grow with it."""

from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.records import Limits, Record, RunStatus, Usage
from synergy.records.turns import ASKING, Pause
from synergy.report import changes
from synergy.report.result import run_status

_LIMITS = {
    "turn limit": "turns",
    "token limit": "tokens",
    "time limit": "seconds",
    "cost limit": "cost",
}


class Person(Record):
    name: str
    title: str


class OpenTurn(Record):
    turn: int
    member: str
    task: str


class Standing(Record):
    id: str
    title: str
    name: str = ""
    """What a person has called it."""
    scenario: str
    model: str
    started_at: float
    status: RunStatus
    stop_reason: str | None
    limit_reached: str | None
    """The key in `limits` of the one that stopped it."""
    waiting: Pause | None
    asked_by: str | None
    """The agent that a person's turn is a reply to. It understands chat, but no plain answer."""
    is_loading: bool
    """Its models and documents are being loaded."""
    boss: Person | None
    members: tuple[Person, ...]
    phases: tuple[str, ...]
    stage: ev.Stage | None
    turns: int
    open_turns: tuple[OpenTurn, ...]
    usage: Usage
    limits: Limits
    choice: str | None
    verdict: str | None
    """On an experiment, for which the choice is only the scenario's word."""
    proposed: str | None
    """The option that waits for approval."""
    ruling: str | None
    """The verdict, or what the rules recommend."""
    ruled: str | None
    """The option that this stands for."""
    rules_disagree: bool
    """With the proposed option or, if none waits, with the choice."""
    conflicts: int
    changes: tuple[changes.Change, ...]
    """The latest few."""


def standing(history: History, live: bool) -> Standing:
    started, (status, reason) = history.started, run_status(history, live)
    roles = history.scenario.roles.values()
    people = [Person(name=role.name, title=role.title) for role in roles]
    over = {done.turn for done in history.all(ev.Contributed)}
    over |= {failed.turn for failed in history.all(ev.TurnFailed)}
    unfinished = [history.assigned[turn] for turn in sorted(history.assigned.keys() - over)]
    opened, decided = history.last(ev.PhaseOpened), history.last(ev.Decided)
    proposed = _proposed(history)
    taken = proposed or (decided.choice if decided else "")
    return Standing(
        id=history.run,
        title=started.title,
        scenario=history.scenario.name,
        model=history.model,
        started_at=history.entries[0].at,
        status=status,
        stop_reason=reason,
        limit_reached=_LIMITS.get((reason or "").partition(":")[0])
        if status == "stopped"
        else None,
        waiting=history.awaited if status == "waiting" else None,
        asked_by=asker(history),
        is_loading=live and not history.is_ready,
        boss=next((person for person in people if person.name == history.boss), None),
        members=tuple(person for person in people if person.name != history.boss),
        phases=tuple(dict.fromkeys(stage.phase for stage in started.stages)),
        stage=opened.stage if opened else None,
        turns=len(history.turns()),
        open_turns=tuple(OpenTurn(turn=a.turn, member=a.member, task=a.topic) for a in unfinished),
        usage=history.usage,
        limits=history.limits,
        choice=decided.choice if decided else None,
        verdict=history.verdict.name if history.verdict else None,
        proposed=proposed,
        ruling=history.ruling,
        ruled=_ruled(history),
        rules_disagree=goes_against_the_rules(taken, history),
        conflicts=len(history.conflicts),
        changes=tuple(changes.reported(history, 5)),
    )


def goes_against_the_rules(choice: str, history: History) -> bool:
    ruled = _ruled(history) if choice else None
    return ruled is not None and choice.casefold() != ruled.casefold()


def _ruled(history: History) -> str | None:
    return history.ruled_option or history.ruling


def _proposed(history: History) -> str | None:
    if not (pause := history.awaited) or pause.kind != "decision":
        return None
    drafted = history.find(ev.Drafted, f"draft/{pause.id}")
    return ev.Decided.model_validate(drafted.value).choice if drafted else None


def asker(history: History) -> str | None:
    """The agent that waits for the reply of the person whose turn it is."""
    if not (pause := history.awaited) or pause.kind != "turn":
        return None
    own = [a for a in history.assigned.values() if a.member == pause.person]
    delivered = {id for a in own[-1:] if a.kind == "message" for id in a.about}
    for done in history.all(ev.Contributed):
        sent = enumerate(done.contribution.messages if done.is_formal else ())
        if any(m.act in ASKING and f"{done.turn}.{n}" in delivered for n, m in sent):
            return done.member
    return None
