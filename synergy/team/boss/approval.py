"""A phase's summary and the decision, held back until a person approves them."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any, Literal, TypeVar

from synergy.journal import changes
from synergy.journal import events as ev
from synergy.journal.account import Account
from synergy.journal.history import History
from synergy.journal.views import TurnLog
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
    """One that evidence has overtaken lapses, and the decision is derived again."""
    id = content_id(history.path, cycle, list(refused))
    while history.find(ev.Drafted, f"draft/{id}") and _is_overtaken(id, history):
        history.record(ev.Lapsed(draft=id), f"lapsed/{id}")
        earlier, id = id, content_id(id)
        draft = await _kept(id, ev.Decided, write, history)
        if not (history.find(ev.Answered, f"answered/{id}") or _is_overtaken(id, history)):
            _carry_over(earlier, draft, history)
    return await _kept(id, ev.Decided, write, history)


def _is_overtaken(id: str, history: History) -> bool:
    """A refusal stands, whatever has come since."""
    if (answer := history.find(ev.Answered, f"answered/{id}")) and not answer.approved:
        return False
    return bool(
        history.find(ev.Lapsed, f"lapsed/{id}") or changes.evidence_since(f"draft/{id}", history)
    )


def _carry_over(earlier: str, draft: Draft, history: History) -> None:
    """A person's word holds for the new draft only if that, and the rules, say what they saw."""
    answer, drafted = history.find(ev.Answered, f"answered/{earlier}"), f"draft/{earlier}"
    place = next(n for n, entry in enumerate(history.entries) if entry.key == drafted)
    shown = ev.Decided.model_validate(history.entries[place].event.model_dump()["value"])
    assert isinstance(draft.event, ev.Decided)
    is_same = (shown.choice, changes.before(place, history).ruling) == (
        draft.event.choice,
        history.ruling,
    )
    if answer and is_same:
        history.record(ev.Carried(draft=draft.id, answer=answer.key), f"carried/{draft.id}")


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
    if any(history.find(ev.Drafted, f"draft/{own.draft}") for own in history.all(ev.Lapsed)):
        text = f"The evidence has changed, so the decision was made again. {text}"
    if draft.preferred or (history.ruling and draft.choice != _ruled(history)):
        text += (
            f" The rules recommend {history.ruling}"
            + f", and {draft.by} would {draft.preferred}" * bool(draft.preferred)
            + "."
        )
    carried = history.find(ev.Carried, f"carried/{id}")
    answer = history.find(ev.Answered, carried.answer) if carried else None
    answer = answer or _answer(id, "decision", approver, text, draft.reason.text, history)
    if answer and answer.choice not in ("", draft.choice):
        said = (history.payer.claims[source.id] for source in answer.sources)
        run.boss_desk().consult(answer.sources)
        own = {
            "by": answer.pause.person,
            "choice": answer.choice,
            "preferred": None,
            "objection": None,
        }
        reason = Prose(text=answer.text, claims=tuple(said))
        draft = draft.model_copy(update={**own, "reason": reason})
    elif answer and not answer.approved:
        return False
    history.record(draft, f"decided/{draft.cycle}")
    return True


def _ruled(history: History) -> str | None:
    return history.ruled_option or history.ruling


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
