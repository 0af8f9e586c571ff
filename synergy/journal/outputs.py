"""What a run's phases have made, read from their turns."""

import json
from typing import NamedTuple

from pydantic import JsonValue

from synergy.journal import events as ev
from synergy.journal.views import TurnLog
from synergy.records import Claim


class Made(NamedTuple):
    value: JsonValue
    """Text, unless the phase has a schema."""
    claims: tuple[Claim, ...]
    by: str


class Review(NamedTuple):
    turn: int
    by: str
    approved: bool
    feedback: str


def draft(stage: ev.Stage, history: TurnLog) -> Made | None:
    """The latest."""
    for assigned, done in reversed(history.turns(stage)):
        if assigned.kind == "make":
            return Made(
                value_of(done.contribution.response, stage, history), done.claims, done.member
            )
    return None


def value_of(response: str, stage: ev.Stage, history: TurnLog) -> JsonValue:
    return json.loads(response) if history.scenario.phase(stage.phase).shape else response


def reviews(stage: ev.Stage, history: TurnLog) -> list[Review]:
    return [
        Review(done.turn, done.member, **json.loads(done.contribution.response))
        for assigned, done in history.turns(stage)
        if assigned.kind == "review"
    ]


def outputs(history: TurnLog, cycle: int | None = None) -> dict[str, Made]:
    """Of the closed phases that were run, by name. That of a discussion is its summary."""
    closed, found = {event.stage: event for event in history.all(ev.PhaseClosed)}, {}
    for stage in history.started.stages:
        if (event := closed.get(stage)) and not event.skipped and cycle in (None, stage.cycle):
            summary = Made(event.summary.text, event.summary.claims, event.by)
            found[stage.phase] = draft(stage, history) or summary
    return found


def as_text(value: JsonValue) -> str:
    return value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False)
