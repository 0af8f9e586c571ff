"""The phases that make something: which are ready, and whether a draft or a review is due."""

from functools import partial
from typing import Any, Literal

from synergy.errors import NoReplyError
from synergy.journal import events as ev
from synergy.journal import outputs
from synergy.journal.history import History
from synergy.records import Prose
from synergy.scenario.conditions import INPUTS, Condition, name_in_conditions
from synergy.team.boss import agenda, routing
from synergy.team.context import RunContext


def skip_what_is_not_wanted(history: History) -> None:
    """A phase whose condition fails, or all of whose needs were skipped, closes with no turn."""
    while history.scenario.hands_on_work and (
        found := [(stage, why) for stage in _ready(history) if (why := _why_not(stage, history))]
    ):
        for stage, why in found:
            closed = ev.PhaseClosed(
                stage=stage, by=history.boss, summary=Prose(text=""), skipped=why
            )
            history.record(closed, agenda.stage_key("closed", stage))


def finished(history: History) -> ev.Stage | None:
    """One that has its output, and is still to be closed."""
    return next((stage for stage in _making(history) if not _due(stage, history)), None)


async def next_round(run: RunContext) -> list[ev.Assigned]:
    """A turn for each phase that is ready. They run at once."""
    history, turns = run.history, list[ev.Assigned]()
    for stage in _making(history):
        if not (kind := _due(stage, history)):
            continue
        phase = run.scenario.phase(stage.phase)
        if (failed := failures(stage, history))[agenda.FAULTS - 1 :]:
            raise NoReplyError(f"{phase.name} failed {len(failed)} times. {failed[-1].reason}")
        agenda.check_turn_limit(history)
        opened = ev.PhaseOpened(stage=stage, deliverable=phase.deliverable)
        history.record(opened, agenda.stage_key("opened", stage))
        member, turn = await _member(kind, stage, run), len(history.assigned) + len(turns) + 1
        give = partial(ev.Assigned, turn=turn, stage=stage, member=member, kind=kind)
        turns.append(give(task=phase.goal, question=phase.goal))
    return turns


def failures(stage: ev.Stage, history: History) -> list[ev.TurnFailed]:
    """Since its last good turn. A run that is resumed after it failed starts afresh."""
    found: list[ev.TurnFailed] = []
    own = {turn for turn, assigned in history.assigned.items() if assigned.stage == stage}
    for event in (entry.event for entry in history.entries if history.last(ev.TurnFailed)):
        if isinstance(event, ev.Ended) and event.status == "failed":
            found = []
        elif isinstance(event, ev.TurnFailed | ev.Contributed) and event.turn in own:
            found = [*found, event] if isinstance(event, ev.TurnFailed) else []
    return found


def close(stage: ev.Stage, history: History) -> ev.PhaseClosed:
    """The output stands where a summary would, so that a person approves the thing itself."""
    made = outputs.draft(stage, history)
    assert made
    for review in outputs.reviews(stage, history)[-1:]:
        if not review.approved:
            why = review.feedback or "No reason was given."
            history.note(f"{review.by} did not approve the {stage.phase} draft: {why}")
    return ev.PhaseClosed(stage=stage, by=made.by, summary=Prose(text=outputs.as_text(made.value)))


def _ready(history: History) -> list[ev.Stage]:
    scenario, closed = history.scenario, {event.stage for event in history.all(ev.PhaseClosed)}
    left = [stage for stage in history.started.stages if stage not in closed]
    waiting = {stage.phase: stage for stage in left if stage.cycle == left[0].cycle}
    needs = {name: scenario.needs_of(scenario.phase(name)) for name in waiting}
    return [stage for name, stage in waiting.items() if waiting.keys().isdisjoint(needs[name])]


def _making(history: History) -> list[ev.Stage]:
    """One with an agenda has its discussion first."""
    scenario = history.scenario
    if not any(map(scenario.makes, scenario.phases)):
        return []
    return [
        stage
        for stage in _ready(history)
        if scenario.makes(phase := scenario.phase(stage.phase))
        if not phase.has_agenda or history.find(ev.AgendaDone, agenda.stage_key("agenda", stage))
    ]


def _why_not(stage: ev.Stage, history: History) -> str:
    phase, made = history.scenario.phase(stage.phase), outputs.outputs(history, stage.cycle)
    if not phase.when:
        is_idle = phase.needs and made.keys().isdisjoint(phase.needs)
        return "all that it needs was skipped" if is_idle else ""
    values: dict[str, Any] = {name_in_conditions(name): own.value for name, own in made.items()}
    holds = Condition(phase.when).holds(values | {INPUTS: history.started.inputs})
    return "" if holds else f"it is not so that {phase.when}"


def _due(stage: ev.Stage, history: History) -> Literal["make", "review"] | None:
    phase, reviews = history.scenario.phase(stage.phase), outputs.reviews(stage, history)
    drafts = [done.turn for assigned, done in history.turns(stage) if assigned.kind == "make"]
    if not drafts:
        return "make"
    if not phase.reviewer or len(reviews) > phase.revisions:
        return None
    if not reviews or reviews[-1].turn < drafts[-1]:
        return "review"
    return None if reviews[-1].approved else "make"


async def _member(kind: str, stage: ev.Stage, run: RunContext) -> str:
    """Whoever wrote a draft revises it."""
    scenario, phase = run.scenario, run.scenario.phase(stage.phase)
    reviewer = scenario.roles.get(phase.reviewer or "")
    if reviewer and kind == "review":
        return reviewer.name
    if made := outputs.draft(stage, run.history):
        return made.by
    roles = [role for role in scenario.members_of(phase) if role != reviewer]
    return await routing.one_of_these(roles, stage, run) if roles[1:] else roles[0].name
