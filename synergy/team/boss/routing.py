"""The boss's choice of who acts next, as a typed step over known names."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from synergy.citations.tags import untagged
from synergy.concurrency import together
from synergy.desk import Desk
from synergy.errors import BadReplyError, NoReplyError, PluginError
from synergy.journal import events as ev
from synergy.journal.views import TurnLog
from synergy.knowledge.backlog import open_work
from synergy.models.embedder import similarity
from synergy.models.shapes import one_of
from synergy.prompts import render
from synergy.records.scenario import NOBODY, Role
from synergy.records.turns import Candidate, Work
from synergy.team.boss import agenda
from synergy.team.boss.agenda import Opening
from synergy.team.briefer import Briefer
from synergy.team.context import RunContext
from synergy.team.roster import Roster
from synergy.team.seams import Boss
from synergy.text.words import fit

_SHORTLIST = 6
_BACKLOG = 4
# Cosine similarity under MiniLM.
_SAME_TASK = 0.9
_TAKES_UP = 0.7
_PLAINLY_BEST = 0.2


def by_fit(text: str, candidates: Sequence[Candidate]) -> list[Candidate]:
    """The members, the one whose focus is nearest to the text first."""
    return sorted(candidates, key=lambda member: -_closeness(text, member))


def _closeness(text: str, member: Candidate) -> float:
    about = (f"{member.title}: {member.focus}", *member.goals)
    return max(similarity(text, line) for line in about)


async def next_round(stage: ev.Stage, run: RunContext) -> list[ev.Assigned]:
    """The agenda's next turns. None if it is done, or if its next task has gone to auction."""
    history = run.history
    if history.find(ev.AgendaDone, key := agenda.stage_key("agenda", stage)):
        return []
    turns = await _from_agenda(stage, run)
    if not turns and not (run.auctions and run.auctions.under_way):
        _check_for_replies(history)
        history.record(ev.AgendaDone(stage=stage), key)
    return turns


async def _from_agenda(stage: ev.Stage, run: RunContext) -> list[ev.Assigned]:
    history, phase = run.history, run.scenario.phase(stage.phase)
    closed = f"The {phase.name} phase of cycle {stage.cycle} was closed"
    if not (openings := agenda.next_openings(history, stage)):
        if phase.follow_ups > 1 and history.turns(stage):
            history.note(f"{closed} at its limit of turns.")
        return []
    if not openings[0].optional:
        agenda.check_turn_limit(history)
    elif agenda.is_stalled(history, stage):
        history.note(f"{closed}, as the last replies added no new claim.")
        return []
    opened = ev.PhaseOpened(stage=stage, deliverable=phase.deliverable)
    history.record(opened, agenda.stage_key("opened", stage))
    if run.auctions:
        await run.auctions.put_up(openings[0], stage)
        return []
    return await run.as_boss(partial(_assign, openings, stage, run.roster))


async def one_of_these(roles: list[Role], stage: ev.Stage, run: RunContext) -> str:
    """The member for a phase's goal."""
    choose = _by_model if run.scenario.routing == "model" else _by_policy
    opening = Opening(run.scenario.phase(stage.phase).goal, roles)
    return (await run.as_boss(partial(choose, opening, [], stage, run.roster)))[0]


def _check_for_replies(log: TurnLog) -> None:
    phases = (log.scenario.phase(stage.phase) for stage in log.started.stages)
    names = {role.name for phase in phases for role in log.scenario.members_of(phase)}
    if not log.turns() and names <= {assigned.member for assigned in agenda.faults(log)}:
        last = log.all(ev.TurnFailed)[-1]
        raise NoReplyError(f"No member gave a reply. The last was {last.member}: {last.reason}")


async def _assign(
    openings: Sequence[Opening], stage: ev.Stage, roster: Roster, briefer: Briefer, desk: Desk
) -> list[ev.Assigned]:
    """Each to a different member. Empty if the boss closes the phase."""
    history, phase = desk.history, briefer.scenario.phase(stage.phase)
    backlog, found = open_work(history), list[ev.Assigned]()
    choose = _by_model if briefer.scenario.routing == "model" else _by_policy
    choices = (choose(opening, backlog, stage, roster, briefer, desk) for opening in openings)
    chosen = await together(choices, desk.model.profile.parallel)
    for opening, (member, task) in zip(openings, chosen, strict=True):
        if member == NOBODY:
            continue
        if opening.optional and any(
            similarity(task, earlier.task) >= _SAME_TASK for earlier, _ in history.turns(stage)
        ):
            history.note(
                f"The {phase.name} phase was closed, as {desk.member} set the same task again."
            )
            continue
        task = untagged(task) or opening.question or phase.goal
        if member in (busy := {assigned.member for assigned in found}):
            task = opening.question or task  # The boss's wording was for another member.
            free = [role for role in opening.candidates if role.name not in busy]
            if not free or briefer.scenario.routing != "model":
                continue  # It waits for the next round.
            member = by_fit(task, roster.candidates(free))[0].name
        found.append(
            ev.Assigned(
                turn=len(history.assigned) + len(found) + 1,
                stage=stage,
                member=member,
                task=task,
                question=opening.question,
                about=tuple(w.id for w in backlog if similarity(task, w.text) >= _TAKES_UP),
            )
        )
    return found


async def _by_policy(
    opening: Opening,
    backlog: Sequence[Work],
    stage: ev.Stage,
    roster: Roster,
    briefer: Briefer,
    desk: Desk,
) -> tuple[str, str]:
    """With no call to a model, so a follow-up is an item of the backlog as it stands."""
    if opening.optional and not backlog:
        return NOBODY, ""
    goal = briefer.scenario.phase(stage.phase).goal
    task = opening.question or (_foremost(backlog, goal)[0].text if opening.optional else goal)
    candidates = by_fit(task, roster.candidates(opening.candidates))
    try:
        chosen = await roster.route(task, list(candidates)) if roster.route else None
        name = chosen.name if isinstance(chosen, Candidate) else chosen or candidates[0].name
        key = briefer.scenario.key(name) if isinstance(name, str) else None
        if not key or briefer.scenario.roles[key] not in opening.candidates:
            raise PluginError(f"The routing policy returned {name!r:.60}, who is no candidate.")
        return briefer.scenario.roles[key].name, task
    except PluginError as error:
        desk.history.note(f"{error} The task went to the member who fits it best.")
        return candidates[0].name, task


async def _by_model(
    opening: Opening,
    backlog: Sequence[Work],
    stage: ev.Stage,
    roster: Roster,
    briefer: Briefer,
    desk: Desk,
) -> tuple[str, str]:
    """A member and a task."""
    phase, asked = briefer.scenario.phase(stage.phase), opening.question
    if asked and (phase.everyone_answers or len(phase.members) == 1):
        return opening.candidates[0].name, asked
    if asked and (plain := _plain_choice(asked, roster.candidates(opening.candidates), briefer)):
        return plain, asked
    writes_instruction = desk.model.part(Boss).writes_instruction(asked)
    work = _foremost(backlog, asked or phase.goal) if writes_instruction else []
    # The best fit comes first, where a small model is most likely to pick it.
    candidates = roster.candidates(opening.candidates)
    candidates = by_fit(asked, candidates) if asked else candidates
    if not await desk.model.part(Boss).picks_who_answers(desk):
        return NOBODY if opening.optional else candidates[0].name, asked or ""
    if not asked and candidates[_SHORTLIST:]:
        candidates = sorted(candidates, key=lambda role: all(role.name != w.owner for w in work))
    names = [role.name for role in candidates[:_SHORTLIST]]
    lines = fit((f"For {item.owner}: {item.text}" for item in work), briefer.tokens // 10)
    prompt = render(
        "boss/route",
        boss=briefer.scenario.leader,
        phase=phase,
        future_work=lines + briefer.lacking() if writes_instruction else [],
        candidates=candidates[:_SHORTLIST],
        question=asked,
        optional=opening.optional,
        nobody=NOBODY,
        writes_instruction=writes_instruction,
    )
    fields = {"task": str} if writes_instruction else {}
    shape = one_of("Routing", "member", names + [NOBODY] * opening.optional, **fields)
    # A question says what is wanted, so the start of the problem will do.
    told = replace(briefer, tokens=briefer.tokens // 4) if asked and writes_instruction else briefer
    try:
        reply = (await desk.model.fill("routing", told.opening(prompt), shape, 90)).model_dump()
    except BadReplyError as error:
        member, turn = NOBODY if opening.optional else names[0], len(desk.history.assigned) + 1
        outcome = "The phase was closed" if opening.optional else f"It went to {member} by default"
        desk.history.note(f"{desk.member} could not route turn {turn}. {error} {outcome}.")
        return member, ""
    return reply["member"], reply.get("task", "")


def _plain_choice(question: str, candidates: Sequence[Candidate], briefer: Briefer) -> str | None:
    """The only candidate, or one who fits far best, unless the boss has something to pass on."""
    if briefer.scenario.leader.instructions or briefer.lacking():
        return None
    best, *others = by_fit(question, candidates)
    if others and _closeness(question, best) - _closeness(question, others[0]) < _PLAINLY_BEST:
        return None
    return best.name


def _foremost(backlog: Sequence[Work], topic: str) -> list[Work]:
    """The newest items, and those closest to the topic however old they are."""
    newest = backlog[::-1][: _BACKLOG // 2]
    older = sorted(backlog[: -len(newest)], key=lambda work: -similarity(topic, work.text))
    return [*newest, *older][:_BACKLOG]
