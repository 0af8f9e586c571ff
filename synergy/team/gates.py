"""A phase's summary and the decision, held back until a person approves them."""

from collections.abc import Awaitable, Callable
from functools import partial
from itertools import count
from typing import Any, Literal, TypeVar

from synergy.journal import events as ev
from synergy.journal.pauses import answer_to
from synergy.prompts import render
from synergy.records import USER, Pause, Prose, content_id
from synergy.team import agenda, deciding
from synergy.team.office import Office
from synergy.team.routing import by_fit

E = TypeVar("E", ev.PhaseClosed, ev.Decided)


async def close_phase(
    stage: ev.Stage, summarise: Callable[[], Awaitable[ev.PhaseClosed]], office: Office
) -> ev.PhaseClosed | ev.Assigned:
    """The summary that stands, or a turn on the objection to it."""
    history, phase = office.history, office.scenario.phase(stage.phase)
    if not phase.approval:
        return await summarise()
    reworked = {id for assigned in history.assigned.values() for id in assigned.about}
    ids = (content_id(history.path, stage, attempt) for attempt in count())
    id = next(id for id in ids if id not in reworked)
    draft = await _drafted(id, ev.PhaseClosed, summarise, office)
    text = f"{history.boss} asks you to approve the {phase.deliverable} of the {phase.name} phase."
    answer = _answer(id, "phase", phase.approval, text, draft.summary.text, office)
    if not answer or answer.approved:
        return draft
    roles = agenda.able(history, allowed := office.scenario.members_of(phase)) or allowed
    roles = [role for role in roles if role.kind != "human"] or roles
    task = render("rework", phase=phase, objection=answer.text)
    member = by_fit(answer.text or phase.goal, office.staff.candidates(roles))[0].name
    turn = len(history.assigned) + 1
    return ev.Assigned(turn=turn, stage=stage, member=member, task=task, question=None, about=(id,))


async def decide(cycle: int, office: Office) -> ev.Decided:
    """The boss's choice, or the person's own. What is refused is not offered again."""
    history, decision, refused = office.history, office.scenario.decision, list[str]()
    while True:
        propose = partial(office.as_boss, partial(deciding.decide, cycle, tuple(refused)))
        if not decision.approval:
            return await propose()
        id = content_id(history.path, cycle, refused)
        draft = await _drafted(id, ev.Decided, propose, office)
        text = f"{history.boss} asks you to approve the decision: {draft.choice}."
        answer = _answer(id, "decision", decision.approval, text, draft.reason.text, office)
        chosen = answer.pause.chosen(answer.text) if answer else None
        if answer and chosen not in (None, draft.choice):
            said = (history.payer.claims[source.id] for source in answer.sources)
            office.boss_desk().consult(answer.sources)
            own = Prose(text=answer.text, claims=tuple(said))
            return draft.model_copy(
                update={
                    "by": answer.pause.person,
                    "choice": chosen,
                    "reason": own,
                    "preferred": None,
                    "objection": None,
                }
            )
        if not answer or answer.approved:
            return draft
        refused.append(draft.choice)


async def _drafted(id: str, kind: type[E], write: Callable[[], Awaitable[E]], office: Office) -> E:
    """Kept, so that what is approved is what was shown."""
    history = office.history
    if not (drafted := history.find(ev.Drafted, key := f"draft/{id}")):
        value: Any = (await write()).model_dump(mode="json")
        drafted = history.record(
            ev.Drafted(turn=len(history.assigned), by=history.boss, value=value), key
        )
    return kind.model_validate(drafted.value)


def _answer(
    id: str,
    kind: Literal["phase", "decision"],
    approval: bool | str,
    text: str,
    details: str,
    office: Office,
) -> ev.Answered | None:
    scenario = office.scenario
    pause = Pause(
        id=id,
        kind=kind,
        person=scenario.roles[approval].name if isinstance(approval, str) else USER,
        text=text,
        details=details,
        options=tuple(scenario.decision.options) if kind == "decision" else (),
    )
    if not (answer := answer_to(pause, office.history)):
        office.history.note(f"Nobody was there to approve the {kind}, so the run went on.")
    return answer
