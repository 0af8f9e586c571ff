"""A phase's summary and the decision, held back until a person approves them."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any, Literal, TypeVar

from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.journal.views import Account, TurnLog
from synergy.prompts import render
from synergy.records import USER, Prose, content_id
from synergy.records.turns import Pause
from synergy.team.boss import agenda
from synergy.team.boss.routing import by_fit
from synergy.team.context import RunContext

E = TypeVar("E", ev.PhaseClosed, ev.Decided)


@dataclass(frozen=True)
class Draft:
    id: str
    """Also that of its pause. Paused runs rest on how it is hashed."""
    event: ev.PhaseClosed | ev.Decided


async def draft_summary(
    stage: ev.Stage, write: Callable[[], Awaitable[ev.PhaseClosed]], history: History
) -> Draft:
    reworked = {id for assigned in history.assigned.values() for id in assigned.about}
    ids = (content_id(history.path, stage, attempt) for attempt in count())
    return await _kept(next(id for id in ids if id not in reworked), ev.PhaseClosed, write, history)


async def draft_decision(
    cycle: int, refused: Sequence[str], write: Callable[[], Awaitable[ev.Decided]], history: History
) -> Draft:
    return await _kept(content_id(history.path, cycle, list(refused)), ev.Decided, write, history)


def settle_summary(id: str, draft: ev.PhaseClosed, run: RunContext) -> list[ev.Assigned]:
    """Closes the phase, or else returns a turn on the objection."""
    history, stage, phase = run.history, draft.stage, run.scenario.phase(draft.stage.phase)
    text = f"{history.boss} asks you to approve the {phase.deliverable} of the {phase.name} phase."
    answer = _answer(id, "phase", phase.approval, text, draft.summary.text, history)
    if not answer or answer.approved:
        history.record(draft, agenda.stage_key("closed", stage))
        return []
    roles = agenda.able(history, allowed := run.scenario.members_of(phase)) or allowed
    roles = [role for role in roles if role.kind != "human"] or roles
    task = render("boss/rework", phase=phase, objection=answer.text)
    rework = partial(
        ev.Assigned, turn=len(history.assigned) + 1, stage=stage, task=task, about=(id,)
    )
    if run.scenario.makes(phase):
        return [rework(member=draft.by, question=phase.goal, kind="make")]
    name = by_fit(answer.text or phase.goal, run.roster.candidates(roles))[0].name
    return [rework(member=name, question=None)]


def settle_decision(id: str, draft: ev.Decided, run: RunContext) -> bool:
    """Records the boss's choice, or the person's own. False if it was refused."""
    history, approver = run.history, run.scenario.decision.approval
    text = f"{history.boss} asks you to approve the decision: {draft.choice}."
    answer = _answer(id, "decision", approver, text, draft.reason.text, history)
    if answer and (chosen := answer.pause.chosen(answer.text)) not in (None, draft.choice):
        said = (history.payer.claims[source.id] for source in answer.sources)
        run.boss_desk().consult(answer.sources)
        own = {"by": answer.pause.person, "choice": chosen, "preferred": None, "objection": None}
        reason = Prose(text=answer.text, claims=tuple(said))
        draft = draft.model_copy(update={**own, "reason": reason})
    elif answer and not answer.approved:
        return False
    history.record(draft, f"decided/{draft.cycle}")
    return True


async def _kept(
    id: str, kind: type[E], write: Callable[[], Awaitable[E]], history: TurnLog
) -> Draft:
    """In the journal, so that what is approved is what was shown."""
    if not (drafted := history.find(ev.Drafted, key := f"draft/{id}")):
        value: Any = (await write()).model_dump(mode="json")
        drafted = ev.Drafted(turn=len(history.assigned), by=history.boss, value=value)
        history.record(drafted, key)
    return Draft(id, kind.model_validate(drafted.value))


def _answer(
    id: str,
    kind: Literal["phase", "decision"],
    approver: bool | str,
    text: str,
    details: str,
    account: Account,
) -> ev.Answered | None:
    scenario = account.scenario
    pause = Pause(
        id=id,
        kind=kind,
        person=scenario.roles[approver].name if isinstance(approver, str) else USER,
        text=text,
        details=details,
        options=tuple(scenario.decision.options) if kind == "decision" else (),
    )
    if not (answer := account.answer_to(pause)):
        account.note(f"Nobody was there to approve the {kind}, so the run went on.")
    return answer
