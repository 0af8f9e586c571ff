"""Replies checked and taken into the journal and the graph, in the order of their turns."""

from collections.abc import Iterator, Sequence
from functools import partial

from synergy.citations.checking import without_doubt
from synergy.citations.conflicts import conflicting, contradicts
from synergy.citations.tags import untagged
from synergy.desk import Desk
from synergy.journal import deals
from synergy.journal import events as ev
from synergy.journal.views import ClaimLog
from synergy.knowledge.beliefs import state
from synergy.knowledge.recall import same
from synergy.models.embedder import similarity
from synergy.records import Claim, Prose, content_id
from synergy.records.turns import MAKING, Beliefs, Contribution, Held, View, Work
from synergy.team import drafting, messages
from synergy.team.boss import agenda
from synergy.team.boss.routing import by_fit
from synergy.team.context import RunContext
from synergy.text.figures import figures
from synergy.text.sentences import paragraph, sentences

# Cosine similarity under MiniLM.
_RETELLS = 0.5
_PLAINLY_RETELLS = 0.75
_SAME_WORK = 0.85

_RECENT_CLAIMS = 40
_NEW_BELIEFS = 1000
_NO_BELIEF = "I state no belief."
_NO_ACTION = "I took no action."


def check_replies(run: RunContext) -> None:
    """Replies wait for the turns beside them, so that a resumed one sees what it would have."""
    history = run.history
    turns = agenda.unfinished(history)[: max(agenda.turns_left(history), 0)]
    replies = [history.find(ev.Replied, f"replied/{assigned.turn}") for assigned in turns]
    for assigned, replied in zip(turns, replies, strict=True):
        if replied and all(replies):
            checked = _checked(replied.contribution, assigned, run)
            history.record(checked, f"turn/{assigned.turn}")


async def take_in(run: RunContext) -> None:
    """What follows from the merged replies: withdrawals, challenges, logic and conflicts."""
    history, knowledge = run.history, run.knowledge
    taken = history.last(ev.TakenIn)
    fresh = [turn for turn in history.turns() if turn[1].turn > (taken.turn if taken else 0)]
    for _, done in fresh:
        _act_on(done, run)
    if fresh and "logic" not in run.scenario.without:
        # What is said in a dispute restates it, and would start it anew. None follows an attack.
        replies = [
            [claim for claim in (*done.claims, done.stance) if claim.id not in done.repeats]
            for assigned, done in fresh
            if assigned.kind not in ("dispute", "attack", *MAKING) and not done.is_formal
        ]
        desk = run.boss_desk()
        await knowledge.take_in(replies, desk.model, desk.translations)
        _find_conflicts([claim for claims in replies for claim in claims], history)
    knowledge.graph.publish()
    if fresh:
        history.record(ev.TakenIn(turn=fresh[-1][1].turn))


def _find_conflicts(new: Sequence[Claim], history: ClaimLog) -> None:
    """Between a fact that a member states and one that another has stated, by their meaning."""
    for claim in (claim for claim in new if _is_open_fact(claim)):
        disputed = {id for conflict in history.conflicts for id in conflict.claims}
        if claim.id in disputed or claim.id in history.withdrawn:
            continue
        others = (
            other
            for other in history.claims.values()
            if other.by != claim.by and (_is_open_fact(other) or other.status == "given")
            if not (other.audience or other.internal or other.id in history.withdrawn)
        )
        for other in conflicting(claim.text, others)[:1]:
            found = ev.Disputed(claims=(other.id, claim.id), about=f"“{other.text}”")
            history.record(found, found.key)


def _is_open_fact(claim: Claim) -> bool:
    """One that a source contradicts is settled already."""
    return claim.kind == "fact" and claim.status != "contradicted"


def _act_on(done: ev.Contributed, run: RunContext) -> None:
    history, said = run.history, done.contribution
    for id in (id for id in said.withdraws if id not in history.withdrawn):
        reason = f"{done.member} withdrew it in turn {done.turn}"
        history.record(ev.Retracted(claim=id, by=done.member, reason=reason))
    for id in (id for id in said.challenges if id not in history.withdrawn):
        about = f"{history.claims[id].by}'s claim of turn {history.claims[id].turn}"
        disputed = ev.Disputed(claims=(id, done.stance.id), about=about, challenger=done.member)
        history.record(disputed, disputed.key)


def _checked(said: Contribution, assigned: ev.Assigned, run: RunContext) -> ev.Contributed:
    """The runtime, not the member, decides what is cited and which figures count as sourced."""
    role = run.scenario.role(assigned.member)
    desk = run.desk(role, assigned.turn)
    history, member, recall = desk.history, desk.member, desk.knowledge.recall
    is_foreign = role.is_remote and not history.find(deals.Signed, f"signed/{assigned.turn}")
    check = partial(_as_assumed if is_foreign else _for_the_record, desk)
    if assigned.kind in MAKING:
        return _as_made(said, check(drafting.claimed(said, assigned, history)), desk)
    reply = check(said.response)
    sent = tuple(messages.addressed(said.messages, member, history))
    told = messages.worded(sent, run.scenario)
    response = paragraph(filter(None, [reply.text, *told])) if told else reply.text
    own = said.beliefs.own
    if not sentences(own):
        own = _NO_BELIEF if said.holds is not None else [_NO_BELIEF, *sentences(reply.text)][-1]
    stance, heard = (
        _stance(_restating(check(own), reply), reply.claims, desk),
        history.awareness.heard[member],
    )
    held, dropped = _revised(said.holds or (), desk)
    views = {
        run.scenario.roles[key].name: view
        for name, view in said.beliefs.colleagues.items()
        if (key := run.scenario.key(name)) and view.strip()
    }
    is_option = said.beliefs.choice in run.scenario.decision.options
    contribution = Contribution(
        beliefs=Beliefs(
            own=stance.text,
            colleagues={name: untagged(view) for name, view in views.items()},
            choice=said.beliefs.choice if is_option else None,
        ),
        response=response or _NO_ACTION,
        future_work=tuple(untagged(item) for item in said.future_work if item.strip()),
        messages=sent,
        citations=tuple(dict.fromkeys(id for claim in reply.claims for id in claim.sources)),
        challenges=tuple(
            c for c in said.challenges if c in heard and history.claims[c].by != member
        ),
        withdraws=tuple(c for c in said.withdraws if c in heard and history.claims[c].by == member),
        completes=said.completes if reply.claims else (),
    )
    firsts = {claim.id: recall.first_said(claim) for claim in (*reply.claims, stance)}
    return ev.Contributed(
        turn=assigned.turn,
        member=member,
        contribution=contribution,
        claims=reply.claims,
        stance=stance,
        replaces=_replaced(contribution.beliefs, assigned, desk),
        views=tuple(_view(*view, stance, desk) for view in contribution.beliefs.colleagues.items()),
        repeats={id: first for id, first in firsts.items() if first},
        # An agent's intentions are its own, and no work for the boss to give out.
        work=tuple(_new_work(contribution, assigned, run)) if said.holds is None else (),
        held=held,
        dropped=dropped,
        is_formal=said.holds is not None,
    )


def _as_made(said: Contribution, checked: Prose, desk: Desk) -> ev.Contributed:
    """The response stays as it is, and its claims stand beside it."""
    cited = dict.fromkeys(id for claim in checked.claims for id in claim.sources)
    stance = _stance(Prose(text=_NO_BELIEF), (), desk).model_copy(update={"internal": True})
    own = Contribution(response=said.response, beliefs=Beliefs(own=_NO_BELIEF), citations=(*cited,))
    return ev.Contributed(
        turn=desk.turn, member=desk.member, contribution=own, claims=checked.claims, stance=stance
    )


def _revised(holds: Sequence[Held], desk: Desk) -> tuple[dict[str, Claim], tuple[str, ...]]:
    """The claims for an agent's new beliefs, and the ids of those that it no longer has."""
    history, member, turn = desk.history, desk.member, desk.turn
    own = [done for done in history.all(ev.Contributed) if done.member == member]
    gone = {id for done in own for id in done.dropped}
    before = {term: c.id for done in own for term, c in done.held.items() if c.id not in gone}
    new = [belief for belief in holds if belief.term not in before]
    if new[_NEW_BELIEFS:]:
        history.note(f"Only {_NEW_BELIEFS:,} of {member}'s new beliefs enter the graph in a turn.")
    held = {
        belief.term: Claim(
            id=content_id(history.run, member, turn, "holds", belief.term),
            run=history.run,
            text=belief.text,
            by=member,
            turn=turn,
            status="assumed",
            logic=(belief.logic,) * bool(belief.logic),
        )
        for belief in new[:_NEW_BELIEFS]
    }
    terms = {belief.term for belief in holds}
    return held, tuple(id for term, id in before.items() if term not in terms)


def _for_the_record(desk: Desk, text: str) -> Prose:
    """Colleagues are handed these claims, so a reason that may quote a private source goes."""
    reply, private = desk.check(text), {s.id for s in desk.shown() if s.audience}
    claims = (
        claim if private.isdisjoint(claim.sources) else claim.model_copy(update={"reason": ""})
        for claim in reply.claims
    )
    return Prose(text=reply.text, claims=tuple(claims))


def _as_assumed(desk: Desk, text: str) -> Prose:
    """Nobody has signed a foreign agent's words, so they never count as evidence."""
    reply = _for_the_record(desk, text)
    claims = (c.model_copy(update={"status": "assumed", "premises": ()}) for c in reply.claims)
    return Prose(text=reply.text, claims=tuple(claims))


def _restating(belief: Prose, response: Prose) -> Prose:
    """A belief sums up its response, so a figure that stands there stands here."""
    sound = {
        (abs(figure.value), figure.unit)  # "Fell by 2 points" restates "-2 points".
        for claim in response.claims
        for figure in figures(claim.text)
        if claim.kind == "proposal" or all(figure.start != start for start, _ in claim.unsourced)
    }
    claims = (
        without_doubt(claim, [f for f in figures(claim.text) if (abs(f.value), f.unit) in sound])
        for claim in belief.claims
    )
    return Prose(text=belief.text, claims=tuple(claims))


def _stance(reply: Prose, claims: tuple[Claim, ...], desk: Desk) -> Claim:
    """One claim, however many sentences it has."""
    if len(reply.claims) == 1:
        return next((c for c in claims if c.id == reply.claims[0].id), reply.claims[0])
    return Claim(
        id=content_id(desk.history.run, desk.member, desk.turn, reply.text),
        run=desk.history.run,
        text=reply.text,
        by=desk.member,
        turn=desk.turn,
        status="assumed",
        unsourced=tuple(
            (start + at, end + at)
            for claim in reply.claims
            if claim.kind != "proposal" and (at := reply.text.find(claim.text)) >= 0
            for start, end in claim.unsourced
        ),
    )


def _replaced(now: Beliefs, assigned: ev.Assigned, desk: Desk) -> str | None:
    for earlier in reversed(state.stances(desk.member, desk.history)):
        if earlier.topic == assigned.topic or (earlier.choice and now.choice):
            is_same = earlier.choice == now.choice and (now.choice or same(earlier.text, now.own))
            return None if is_same else earlier.claim
    return None


def _view(colleague: str, text: str, stance: Claim, desk: Desk) -> View:
    """Tied to the colleague's claim that it retells or else, as a mix-up, to another's."""
    history = desk.history
    heard = [history.claims[id] for id in history.awareness.heard[desk.member]]
    theirs = [claim for claim in heard if claim.by == colleague][-_RECENT_CLAIMS:]
    others = [*heard[-_RECENT_CLAIMS:], stance] if theirs else []
    for claims, least in ((theirs, _RETELLS), (others, _PLAINLY_RETELLS)):
        near = {claim: similarity(text, claim.text) for claim in reversed(claims)}
        if (best := max(near, key=near.__getitem__, default=None)) and near[best] >= least:
            denies = near[best] >= _PLAINLY_RETELLS and contradicts(best.text, text)
            return View(colleague=colleague, text=text, claim=best.id, denies=denies)
    return View(colleague=colleague, text=text)


def _new_work(said: Contribution, assigned: ev.Assigned, run: RunContext) -> Iterator[Work]:
    """What was proposed before, done or not, is not listed again."""
    listed = [work.text for done in run.history.all(ev.Contributed) for work in done.work]
    for text in said.future_work:
        if text and all(similarity(text, earlier) < _SAME_WORK for earlier in listed):
            listed.append(text)
            owner = by_fit(text, run.roster.candidates(run.scenario.members))[0].name
            yield Work(
                id=content_id(assigned.turn, text), text=text, by=assigned.member, owner=owner
            )
