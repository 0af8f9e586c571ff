"""A member's beliefs about itself and its colleagues, as the journal has them now."""

from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.journal.views import ClaimLog, EventLog, TurnLog
from synergy.records import Record
from synergy.records.turns import View

_RECENT = 3


class Stance(Record):
    turn: int
    topic: str
    text: str
    claim: str
    grounds: tuple[str, ...]
    """The ids of the sourced claims that the member made with it."""
    choice: str | None
    replaces: str | None
    """The id of the stance that it changed its mind from."""
    holds: bool
    """It has been neither replaced nor withdrawn."""


class Picture(Record):
    """One member's picture of a colleague."""

    believes: str
    claim: str | None
    """The id of the claim that this retells. None for a guess."""
    intends: str
    seen: tuple[str, ...]
    """The ids of the claims that have passed between the two."""
    turn: int


class BeliefState(Record):
    stances: tuple[Stance, ...]
    actions: tuple[str, ...]
    heard: tuple[str, ...]
    """The ids of the others' claims that it has been told."""
    colleagues: dict[str, Picture]


def belief_state(member: str, history: History) -> BeliefState:
    heard, claims = history.awareness.heard, history.claims

    def passed(speaker: str, hearer: str) -> list[str]:
        return [id for id in heard[hearer] if claims[id].by == speaker]

    return BeliefState(
        stances=tuple(stances(member, history)),
        actions=tuple(actions(member, history)),
        heard=tuple(id for id in heard[member] if claims[id].by != member),
        colleagues={
            name: Picture(
                believes=view.text,
                claim=view.claim,
                intends=history.awareness.intentions[member].get(name, ""),
                seen=(*passed(name, member), *passed(member, name)),
                turn=turn,
            )
            for name, (turn, view) in views(member, history).items()
        },
    )


def stances(member: str, history: History) -> list[Stance]:
    gone = replaced(history) | history.withdrawn.keys()
    return [
        Stance(
            turn=done.turn,
            topic=assigned.topic,
            text=done.stance.text,
            claim=done.stance.id,
            grounds=tuple(claim.id for claim in done.claims if claim.is_backed),
            choice=done.contribution.beliefs.choice,
            replaces=done.replaces,
            holds=done.stance.id not in gone,
        )
        for assigned, done in history.turns()
        if done.member == member
    ]


def actions(member: str, history: TurnLog) -> list[str]:
    """Its last tasks."""
    tasks = [assigned.task for assigned, done in history.turns() if done.member == member]
    return tasks[-_RECENT:]


def views(member: str, history: EventLog) -> dict[str, tuple[int, View]]:
    """Its latest view of each colleague, and the turn in which it formed it."""
    own = (done for done in history.all(ev.Contributed) if done.member == member)
    return {view.colleague: (done.turn, view) for done in own for view in done.views}


def replaced(history: EventLog) -> set[str]:
    return {done.replaces for done in history.all(ev.Contributed) if done.replaces}


def latest(history: ClaimLog) -> dict[str, ev.Contributed]:
    """Each member's last turn whose stance has not been withdrawn, newest first."""
    found: dict[str, ev.Contributed] = {}
    for done in reversed(history.all(ev.Contributed)):
        if done.stance.id not in history.withdrawn:
            found.setdefault(done.member, done)
    return found


def choices(history: TurnLog, cycle: int) -> dict[str, ev.Contributed]:
    """Each member's last turn of that cycle in which it favoured an option."""
    return {
        done.member: done
        for assigned, done in history.turns()
        if assigned.stage.cycle == cycle and done.contribution.beliefs.choice
    }
