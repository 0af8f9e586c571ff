"""Where a run stands and what it still owes. Everything here is read from the journal."""

from dataclasses import dataclass

from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.team.scenario import Role, Scenario


@dataclass(frozen=True)
class Opening:
    """A turn that the boss can give out."""

    question: str | None
    candidates: list[Role]
    optional: bool = False


def stage_key(kind: str, stage: ev.Stage) -> str:
    return f"{kind}/{stage.cycle}/{stage.phase}"


def current_stage(history: History) -> ev.Stage | None:
    closed = {event.stage for event in history.all(ev.PhaseClosed)}
    return next((stage for stage in history.started.stages if stage not in closed), None)


def unfinished_turn(history: History) -> ev.Assigned | None:
    last = history.last(ev.Assigned)
    done = {event.turn for event in history.all(ev.Contributed)}
    done |= {event.turn for event in history.all(ev.TurnFailed)}
    return last if last and last.turn not in done else None


def next_opening(history: History, scenario: Scenario, stage: ev.Stage) -> Opening | None:
    """None when the phase has had all the turns that it may have."""
    phase, turns = scenario.phase(stage.phase), history.turns(stage)
    agenda = (phase.problem_questions and history.started.questions) or phase.questions
    answered = {assigned.question for assigned, _ in turns}
    questions = [question for question in agenda if question not in answered]

    spoken = [turn.member for _, turn in history.turns()]
    spoken_here = [turn.member for _, turn in turns]
    # Least heard first, so that a boss who cannot choose still spreads the work.
    members = sorted(scenario.members, key=lambda role: spoken.count(role.name))
    for question in agenda if phase.everyone_answers else ():
        heard = {turn.member for assigned, turn in turns if assigned.question == question}
        if unheard := [role for role in members if role.name not in heard]:
            return Opening(question, unheard)
    silent = [role for role in members if role.name not in spoken]
    owed = [role for role in members if role.name not in spoken_here] if phase.hear_everyone else []
    owed = owed or (silent if stage == history.started.stages[-1] else [])

    turns_left = (history.limits.turns or len(spoken) + len(members) + 1) - len(spoken)
    if silent and turns_left <= len(silent):
        candidates = silent
    elif owed and len(questions) <= len(owed):
        candidates = owed
    else:
        candidates = [role for role in members if [role.name] != spoken[-1:]] or members
    if questions or owed or not turns:
        return Opening(questions[0] if questions else None, candidates)
    asked = len(agenda) * (len(members) if phase.everyone_answers else 1)
    required = max(asked, len(members) if phase.hear_everyone else 1)
    if len(turns) < required + phase.follow_ups:
        return Opening(None, candidates, optional=True)
    return None
