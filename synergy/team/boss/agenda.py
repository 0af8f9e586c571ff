"""Where a run stands and what it still owes. Everything here is read from the journal."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from synergy.errors import LimitError
from synergy.journal import deals
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.journal.studies import AgendaSet
from synergy.journal.views import EventLog, Turn, TurnLog
from synergy.records.scenario import CONTRACT_NET, Phase, Role

_IDLE_TURNS = 2
FAULTS = 3
"""After this many, a member gets no more turns until the run is stopped and resumed."""


@dataclass(frozen=True)
class Opening:
    """A turn that the boss can give out."""

    question: str | None
    candidates: list[Role]
    optional: bool = False


def stage_key(kind: str, stage: ev.Stage) -> str:
    return f"{kind}/{stage.cycle}/{stage.phase}"


def current_stage(history: EventLog) -> ev.Stage | None:
    """A phase with stock questions to ask waits for the one that has the brief's own."""
    closed = {event.stage for event in history.all(ev.PhaseClosed)}
    left = [stage for stage in history.started.stages if stage not in closed]
    if left and asks_only_what_is_open(left[0], history) and _asked(left[0], history):
        before = takewhile(lambda stage: asks_only_what_is_open(stage, history), left)
        for stage in left[: len(list(before)) + 1]:
            if stage.cycle == 1 and _has_own(history.scenario.phase(stage.phase), history.started):
                return stage
    return left[0] if left else None


def stock_questions(history: EventLog) -> list[str]:
    """Those that the brief may have made needless. A phase that is run alone keeps its own."""
    phases = [history.scenario.phase(s.phase) for s in history.started.stages if s.cycle == 1]
    if not any(phase.problem_questions for phase in phases):
        return []
    return [q for phase in phases if _is_stock(phase, history.started) for q in phase.questions]


def may_be_settled(history: EventLog) -> list[str]:
    """The brief's questions, unless only a member's turn can tell what there is to say on them.

    That is so if a member has tools, files or a mind of its own. And with no files, somebody
    must work on the first.
    """
    scenario, started = history.scenario, history.started
    phases = [scenario.phase(stage.phase) for stage in started.stages if stage.cycle == 1]
    own = [phase for phase in phases if _has_own(phase, started)]
    roles = (role for phase in own for role in scenario.members_of(phase))
    if any(p.approval or p.everyone_answers or p.hear_everyone for p in own) or any(
        role.tools or role.documents or not role.is_played_by_a_model for role in roles
    ):
        return []
    return list(started.questions[0 if started.docs else 1 :]) if own else []


def rests_on_the_memo(history: EventLog) -> bool:
    """A question had no member's turn, so no reply can stand in if the memo fails."""
    return bool((chosen := history.last(AgendaSet)) and chosen.settled)


def asks_only_what_is_open(stage: ev.Stage, history: EventLog) -> bool:
    """The brief has set the agenda, so this phase asks only what that leaves open."""
    is_stock = _is_stock(history.scenario.phase(stage.phase), history.started)
    return is_stock and stage.cycle == 1 and history.last(AgendaSet) is not None


def _is_stock(phase: Phase, started: ev.Started) -> bool:
    return phase.if_open and not phase.approval and not _has_own(phase, started)


def _has_own(phase: Phase, started: ev.Started) -> bool:
    return phase.problem_questions and bool(started.questions)


def _asked(stage: ev.Stage, history: EventLog) -> list[str]:
    questions = questions_of(history.scenario.phase(stage.phase), history.started)
    if not (chosen := history.last(AgendaSet)) or stage.cycle > 1:
        return list(questions)
    if asks_only_what_is_open(stage, history):
        return [question for question in questions if question in chosen.open]
    return [question for question in questions if question not in chosen.settled]


def is_needless(stage: ev.Stage, history: EventLog) -> bool:
    """The brief and the findings leave the phase nothing to ask."""
    has_questions = questions_of(history.scenario.phase(stage.phase), history.started)
    is_cut = has_questions or asks_only_what_is_open(stage, history)
    return bool(is_cut) and not _asked(stage, history)


def unfinished(history: TurnLog) -> list[ev.Assigned]:
    """The turns that have been given out and not yet taken in."""
    done = {event.turn for event in history.all(ev.Contributed)}
    done |= {event.turn for event in history.all(ev.TurnFailed)}
    return [history.assigned[turn] for turn in sorted(history.assigned.keys() - done)]


def turns_left(history: History) -> int:
    limit = history.limits.turns
    return len(history.members) + 1000 if limit is None else limit - len(history.turns())


def check_turn_limit(history: History) -> None:
    if turns_left(history) <= 0:
        limit = history.limits.turns
        raise LimitError(f"turn limit: {limit} of {limit} used")


def faults(history: TurnLog) -> list[ev.Assigned]:
    """The turns that members' own code has lost. It may be mended while the run is stopped."""
    if not any(failed.own_fault for failed in history.all(ev.TurnFailed)):
        return []
    found: list[ev.Assigned] = []
    was_stopped = False
    for event in (entry.event for entry in history.entries):
        if isinstance(event, ev.Ended):
            was_stopped = event.status != "waiting"
        elif isinstance(event, ev.Resumed) and was_stopped:
            found, was_stopped = [], False
        elif isinstance(event, ev.TurnFailed) and event.own_fault:
            found.append(history.assigned[event.turn])
    return found


def able(history: TurnLog, roles: Sequence[Role]) -> list[Role]:
    times = Counter(assigned.member for assigned in faults(history))
    return [role for role in roles if times[role.name] < FAULTS]


def spare_turns(history: History, speakers: Sequence[str] = ()) -> int:
    """How many turns the limit leaves for these, once the agenda has had its own."""
    closed = {event.stage for event in history.all(ev.PhaseClosed)}
    owed = sum(
        max(_required(history, s) - len(_tasks(history, s)), 0)
        for s in history.started.stages
        if s not in closed
    )
    heard = {*speakers, *(a.member for a in (*faults(history), *(a for a, _ in history.turns())))}
    last = history.scenario.phase(history.started.stages[-1].phase)
    silent = sum(role.name not in heard for role in history.scenario.members_of(last))
    silent *= not history.last(AgendaSet)
    return max(turns_left(history) - max(owed, silent), 0)


def is_stalled(history: TurnLog, stage: ev.Stage) -> bool:
    """The last replies have added no claim."""
    last = [turn for _, turn in _tasks(history, stage)[-_IDLE_TURNS:]]
    return len(last) == _IDLE_TURNS and all(c.id in t.repeats for t in last for c in t.claims)


def next_openings(history: History, stage: ev.Stage) -> list[Opening]:
    """Turns that can run at once. Empty when the phase has had all that it may have."""
    phase, turns = history.scenario.phase(stage.phase), _tasks(history, stage)
    given_up = {auction.question for auction in abandoned(history) if auction.stage == stage}
    agenda = [q for q in _asked(stage, history) if q not in given_up]
    if is_needless(stage, history) or (not agenda and asks_only_what_is_open(stage, history)):
        return []
    left = turns_left(history)
    at_once = max(left, 1) if phase.parallel else 1
    # A turn that a member's own code has lost counts as had, but answers no question.
    lost = [a for a in faults(history) if a.stage == stage and a.kind == "task"]
    had = [*(assigned for assigned, _ in turns), *lost]

    spoken = [turn.member for _, turn in history.turns()]
    times = Counter([*spoken, *(assigned.member for assigned in faults(history))])
    # Least heard first, so that a boss who cannot choose still spreads the work.
    members = sorted(
        able(history, history.scenario.members_of(phase)), key=lambda role: times[role.name]
    )

    def untried(question: str | None, roles: list[Role]) -> list[Role]:
        tried = {assigned.member for assigned in had if assigned.question == question}
        return [role for role in roles if role.name not in tried]

    for question in agenda if phase.everyone_answers else ():
        if unheard := untried(question, members):
            return [Opening(question, [role]) for role in unheard[:at_once]]
    answered = {assigned.question for assigned, _ in turns}
    questions = [q for q in agenda if q not in answered and untried(q, members)]
    # Whoever is always outbid is owed no turn, and nor is one whom the brief does not need.
    all_speak = history.scenario.routing != CONTRACT_NET and not history.last(AgendaSet)
    silent = [role for role in members if not times[role.name] and all_speak]
    spoken_here = {assigned.member for assigned in had}
    unheard = [role for role in members if role.name not in spoken_here]
    owed = (unheard if phase.hear_everyone else []) or (
        silent if stage == history.started.stages[-1] else []
    )

    if silent and left <= len(silent):
        candidates = silent
    elif owed and len(questions) <= len(owed):
        candidates = owed
    elif (
        (phase.parallel and questions[1:])
        or history.scenario.routing != "model"
        or (questions and _has_own(phase, history.started))
    ):
        candidates = members
    else:
        candidates = [role for role in members if [role.name] != spoken[-1:]] or members
    if questions:
        return [
            Opening(q, untried(q, candidates) or untried(q, members))
            for q in questions[: min(at_once, len(candidates))]
        ]
    if owed[1:] and at_once > 1:
        return [Opening(None, [role]) for role in candidates[:at_once]]
    if owed or not (turns or given_up or phase.only_follow_ups):
        candidates = [role for role in candidates if role in unheard] or unheard
        return [Opening(None, candidates)] if candidates else []
    if candidates and len(had) < _required(history, stage) + phase.follow_ups:
        return [Opening(None, candidates, optional=True)]
    return []


def abandoned(history: EventLog) -> list[deals.Auctioned]:
    """The tasks that are not put up for auction again."""
    outcomes = {closed.auction: closed.outcome for closed in history.all(deals.AuctionClosed)}
    return [
        auction
        for auction in history.all(deals.Auctioned)
        if (outcomes.get(auction.id) == "refused" and not auction.is_vital)
        or (outcomes.get(auction.id) == "failed" and not auction.required)
    ]


def questions_of(phase: Phase, started: ev.Started) -> tuple[str, ...]:
    return (phase.problem_questions and started.questions) or phase.questions


def _required(history: EventLog, stage: ev.Stage) -> int:
    members = len(history.scenario.members_of(phase := history.scenario.phase(stage.phase)))
    asked = len(_asked(stage, history)) * (members if phase.everyone_answers else 1)
    if is_needless(stage, history):
        return 0
    return max(asked, members if phase.hear_everyone else int(not phase.only_follow_ups))


def _tasks(history: TurnLog, stage: ev.Stage) -> list[Turn]:
    return [turn for turn in history.turns(stage) if turn[0].kind == "task"]
