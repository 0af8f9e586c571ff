"""A dispute taken to the members concerned for one round of evidence, and the boss's ruling."""

from functools import partial

from langchain_core.messages import AIMessage, HumanMessage

from synergy.desk import Desk
from synergy.errors import BadReplyError
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.journal.views import EventLog, TurnLog
from synergy.knowledge.recall import same
from synergy.members.prose import compose
from synergy.models.embedder import similarity
from synergy.models.shapes import one_of
from synergy.prompts import render
from synergy.records import Claim
from synergy.team.boss import agenda
from synergy.team.briefer import Briefer
from synergy.team.context import RunContext
from synergy.text.words import fit

_PER_PHASE = 3
_NONE = "none"
# Cosine similarity under MiniLM.
_BEARS_ON = 0.5


def are_due(stage: ev.Stage, history: History) -> bool:
    """One awaits its ruling, or another can be heard."""
    if "beliefs" in history.scenario.without or not history.turns(stage):
        return False
    return bool(_unruled(history) or _new_round(stage, history))


async def next_round(stage: ev.Stage, run: RunContext) -> list[ev.Assigned]:
    """Rules on the round that is over, and returns the turns of the next."""
    history = run.history
    for dispute in _unruled(history):
        if turns := _turns(dispute, stage, history):
            return turns
        history.record(await run.as_boss(partial(_rule, dispute)), f"ruled/{dispute.key}")
        enforce(history)
    return _new_round(stage, history)


def _rounds(log: TurnLog) -> dict[tuple[str, ...], ev.Stage]:
    return {a.about: a.stage for a in log.assigned.values() if a.kind == "dispute"}


def _heard(log: TurnLog) -> list[ev.Disputed]:
    rounds = _rounds(log)
    return [dispute for dispute in log.all(ev.Disputed) if dispute.claims in rounds]


def _unruled(log: TurnLog) -> list[ev.Disputed]:
    return [dispute for dispute in _heard(log) if not log.find(ev.Ruled, f"ruled/{dispute.key}")]


def _new_round(stage: ev.Stage, history: History) -> list[ev.Assigned]:
    if list(_rounds(history).values()).count(stage) < _PER_PHASE:
        heard = {dispute.about for dispute in _heard(history)}
        for dispute in (d for d in history.conflicts if d.about not in heard):
            turns = _turns(dispute, stage, history)
            if turns and len(turns) <= agenda.spare_turns(history):
                return turns
    return []


def _turns(dispute: ev.Disputed, stage: ev.Stage, history: History) -> list[ev.Assigned]:
    """One for each member concerned who has not had it."""
    claims = [history.claims[id] for id in dispute.claims]
    asked = {a.member for a in history.assigned.values() if a.about == dispute.claims}
    names = dict.fromkeys(c.by for c in _of_members(claims, history) if c.by not in asked)
    task = render("boss/dispute", claims=claims)
    return [
        ev.Assigned(
            turn=turn,
            stage=stage,
            member=name,
            task=task,
            question=None,
            kind="dispute",
            about=dispute.claims,
        )
        for turn, name in enumerate(names, len(history.assigned) + 1)
    ]


async def _rule(dispute: ev.Disputed, briefer: Briefer, desk: Desk) -> ev.Ruled:
    history = desk.history
    if dispute not in history.conflicts:
        return ev.Ruled(dispute=dispute, by=desk.member)
    claims = [history.as_made(id) for id in dispute.claims]
    replies = [done for assigned, done in history.turns() if assigned.about == dispute.claims]
    share = briefer.tokens // 2 // max(len(replies), 1)
    said = {done.member: " ".join(fit((c.text for c in done.claims), share)) for done in replies}
    conversation = briefer.opening(
        render("boss/rule", boss=briefer.scenario.leader, claims=claims, said=said)
    )
    weakest = (
        c for c in _weakest(claims, replies, history) if not briefer.scenario.role(c.by).kind
    )
    numbers = {str(claims.index(claim) + 1): claim.id for claim in weakest}
    try:
        reason = await compose("ruling", conversation, desk)
        prompt = render("boss/overrule", numbers=numbers, none=_NONE)
        conversation += [AIMessage(reason), HumanMessage(prompt)]
        shape = one_of("Ruling", "wrong", [*numbers, _NONE])
        wrong = (await desk.model.fill("overruling", conversation, shape, 20)).model_dump()["wrong"]
    except BadReplyError as error:
        history.note(f"{desk.member} gave no ruling on {dispute.about}. {error}")
        return ev.Ruled(dispute=dispute, by=desk.member)
    return ev.Ruled(
        dispute=dispute,
        by=desk.member,
        overruled=numbers.get(wrong),
        reason=await desk.verified(reason),
    )


def _weakest(claims: list[Claim], replies: list[ev.Contributed], history: EventLog) -> list[Claim]:
    """What a model may overrule: never what the user gave, nor a source in favour of a guess."""
    own = _of_members(claims, history)
    known = {source for claim in claims for source in claim.sources}
    guesses = [claim for claim in claims if not claim.is_backed]
    brought = {
        done.member
        for done in replies
        for claim in done.claims
        if claim.is_backed and not known.issuperset(claim.sources)
        if any(similarity(claim.text, guess.text) >= _BEARS_ON for guess in guesses)
    }
    if guesses and all(guess.by not in brought for guess in guesses):
        return [claim for claim in own if claim in guesses]
    return own


def enforce(history: History) -> None:
    for ruled in history.all(ev.Ruled):
        _enforce(ruled, history)


def _enforce(ruled: ev.Ruled, history: History) -> None:
    """The claim that fell goes, and with it its repetitions, unless they bring a new source."""
    fallen = [id for id in ruled.dispute.claims if id == ruled.overruled or id in history.withdrawn]
    for lost in _of_members([history.claims[id] for id in fallen], history):
        reason = f"overruled by {ruled.by}" if lost.id == ruled.overruled else "withdrawn"
        said = (c for _, turn in history.turns() for c in (*turn.claims, turn.stance))
        for claim in [c for c in said if c.by == lost.by and c.id not in history.withdrawn]:
            is_new = claim.is_backed and not set(claim.sources) <= set(lost.sources)
            if claim.id not in history.withdrawn and not is_new and same(claim.text, lost.text):
                history.record(ev.Retracted(claim=claim.id, by=ruled.by, reason=reason))


def _of_members(claims: list[Claim], history: EventLog) -> list[Claim]:
    return [c for c in claims if c.by in history.members and c.run == history.run]
