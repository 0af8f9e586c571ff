"""The boss's choice of who acts next, as a typed step over known names."""

from synergy.desk import Desk
from synergy.errors import BadReplyError
from synergy.journal import events as ev
from synergy.models.embedder import similarity
from synergy.models.shapes import one_of
from synergy.prompts import render
from synergy.team.agenda import Opening
from synergy.team.briefing import Briefer
from synergy.team.loading import NOBODY

_SAME_TASK = 0.9


async def assign(
    opening: Opening, stage: ev.Stage, briefer: Briefer, desk: Desk
) -> ev.Assigned | None:
    """None if the boss closes the phase."""
    scenario, history = briefer.scenario, desk.history
    phase = scenario.phase(stage.phase)
    turn = len(history.all(ev.Assigned)) + 1
    # The best fit comes first, where a small model is most likely to pick it.
    asked = opening.question
    candidates = sorted(
        opening.candidates,
        key=lambda r: -similarity(asked, f"{r.title}: {r.focus}") if asked else 0,
    )
    names = [role.name for role in candidates]
    # A small model that rewords a question changes it, so it hands questions out as they are.
    words_task = not (briefer.guided and asked)
    prompt = render(
        "route",
        boss=scenario.leader,
        phase=phase,
        future_work=briefer.future_work() if words_task else [],
        candidates=candidates,
        question=opening.question,
        optional=opening.optional,
        nobody=NOBODY,
        words_task=words_task,
    )
    shape = one_of(
        "Routing",
        "member",
        names + [NOBODY] * opening.optional,
        **({"task": (str, ...)} if words_task else {}),
    )
    try:
        reply = await desk.model.fill(
            "routing", [("system", briefer.context()), ("user", prompt)], shape, 90
        )
        member, task = reply.model_dump()["member"], reply.model_dump().get("task", "")
    except BadReplyError as error:
        member, task = NOBODY if opening.optional else names[0], ""
        outcome = "The phase was closed" if opening.optional else f"It went to {member} by default"
        history.note(f"{desk.member} could not route turn {turn}. {error} {outcome}.")
    earlier = [assigned.task for assigned, _ in history.turns(stage)]
    if (
        opening.optional
        and member != NOBODY
        and any(similarity(task, t) >= _SAME_TASK for t in earlier)
    ):
        history.note(
            f"The {phase.name} phase was closed, as {desk.member} set the same task again."
        )
        return None
    if member == NOBODY:
        return None
    task = desk.support().mark(task) or opening.question or phase.goal
    return ev.Assigned(turn=turn, stage=stage, member=member, task=task, question=opening.question)
