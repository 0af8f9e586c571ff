"""Disputes, dissent and open questions, as a result lists them."""

from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.journal.views import EventLog, TurnLog
from synergy.knowledge.beliefs import rules, state
from synergy.records import Record


class Dissent(Record):
    member: str
    turn: int
    text: str
    choice: str | None = None


class Ruling(Record):
    about: str
    claims: tuple[str, ...]
    by: str
    overruled: str | None
    """The id of the claim that the boss found wrong."""
    withdrawn: tuple[str, ...]
    """The ids of those that their authors gave up."""
    reason: str | None
    dissent: tuple[Dissent, ...]


class CheckedOption(Record):
    option: str
    verdict: str
    reason: str | None


def ruling(ruled: ev.Ruled, history: History) -> Ruling:
    claims = ruled.dispute.claims
    replies = [done for assigned, done in history.turns() if assigned.about == claims]
    loser = history.claims[ruled.overruled].by if ruled.overruled else None
    return Ruling(
        about=ruled.dispute.about,
        claims=claims,
        by=ruled.by,
        overruled=ruled.overruled,
        withdrawn=tuple(id for done in replies for id in done.contribution.withdraws),
        reason=ruled.reason.text if ruled.reason else None,
        dissent=tuple(_dissent(done) for done in replies if done.member == loser),
    )


def dissent(history: TurnLog) -> list[Dissent]:
    """Those who last favoured another option than the one decided."""
    decided = history.last(ev.Decided)
    last = state.choices(history, decided.cycle).values() if decided else ()
    return [
        _dissent(d) for d in last if decided and d.contribution.beliefs.choice != decided.choice
    ]


def checks(history: EventLog) -> list[ev.Weighed]:
    last = history.last(ev.Weighed)
    own = (check for check in history.all(ev.Weighed) if last and check.cycle == last.cycle)
    return list({check.option: check for check in own}.values())


def options(history: EventLog) -> list[CheckedOption]:
    return [
        CheckedOption(
            option=check.option,
            verdict=check.verdict,
            reason=check.proof.answer
            if check.proof
            else check.reason.text
            if check.reason
            else None,
        )
        for check in checks(history)
    ]


def misreadings(history: History) -> list[str]:
    """The outdated and wrong beliefs when the boss last decided."""
    reviewed, kinds = history.last(ev.Reviewed), ("outdated", "outdated_view", "wrong_view")
    return [
        rules.worded(g, history) for g in (reviewed.gaps if reviewed else ()) if g.kind in kinds
    ]


def open_questions(history: History) -> list[str]:
    """What the run has left unsettled, beside its backlog."""
    found = [
        f"Does this hold? {test.hypothesis.text}"
        for test in history.tests()
        if test.answer.verdict not in ("true", "false")
    ]
    latest = {asked.answer.question: asked.answer for asked in history.all(ev.Asked)}
    agenda = {assigned.question for assigned in history.assigned.values()}
    found += [
        f"{question} It would help to know {'; '.join(answer.missing)}."
        for question, answer in latest.items()
        if answer.missing and question in agenda and "X" not in answer.logic
    ]
    answered = {
        a.question for a, done in history.turns() if done.claims or done.contribution.messages
    }
    lost = {
        history.assigned[e.turn].question: "Its turn failed." for e in history.all(ev.TurnFailed)
    }
    lost |= {
        a.question: f"{a.member} had no answer." for a, _ in history.turns() if a.kind == "task"
    }
    found += (f"{q} {why}" for q, why in lost.items() if q and q not in answered)
    found += dict.fromkeys(f"Who is right on {conflict.about}?" for conflict in history.conflicts)
    reviewed = history.last(ev.Reviewed)
    kept = dict.fromkeys(
        g.member for g in (reviewed.gaps if reviewed else ()) if g.kind == "unshared"
    )
    found += [
        f"What else does {member} know? It holds evidence on the decision that it has not shared."
        for member in kept
    ]
    return found


def _dissent(done: ev.Contributed) -> Dissent:
    beliefs = done.contribution.beliefs
    return Dissent(member=done.member, turn=done.turn, text=beliefs.own, choice=beliefs.choice)
