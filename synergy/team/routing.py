"""The boss's choice of who acts next, as a typed step over known names."""

from typing import Any, Literal

from pydantic import Field, create_model

from synergy.desk import Desk
from synergy.errors import BadReplyError
from synergy.journal import events as ev
from synergy.models.gateway import Shape
from synergy.prompts import render
from synergy.team.agenda import Opening
from synergy.team.briefing import Briefer
from synergy.team.loading import NOBODY


def one_of(name: str, key: str, options: list[str], **others: Any) -> type[Shape]:
    """A reply shape whose first field must be one of the options."""
    literal: Any = Literal
    # A lone option would be written as `const`, which fewer servers take than `enum`.
    field = Field(json_schema_extra=lambda schema: _as_enum(schema, options))
    fields: dict[str, Any] = {key: (literal[tuple(options)], field), **others}
    return create_model(name, __base__=Shape, **fields)


def _as_enum(schema: dict[str, Any], options: list[str]) -> None:
    schema.pop("const", None)
    schema["enum"] = options


async def assign(
    opening: Opening, stage: ev.Stage, briefer: Briefer, desk: Desk
) -> ev.Assigned | None:
    """None if the boss closes the phase."""
    scenario, history = briefer.scenario, desk.history
    phase = scenario.phase(stage.phase)
    turn = len(history.all(ev.Assigned)) + 1
    names = [role.name for role in opening.candidates]
    prompt = render(
        "route",
        boss=scenario.leader,
        phase=phase,
        future_work=briefer.future_work(),
        candidates=opening.candidates,
        question=opening.question,
        optional=opening.optional,
        nobody=NOBODY,
    )
    shape = one_of("Routing", "member", names + [NOBODY] * opening.optional, task=(str, ...))
    try:
        reply = await desk.model.fill(
            "routing", [("system", briefer.context()), ("user", prompt)], shape, 90
        )
        member, task = reply.model_dump()["member"], reply.model_dump()["task"]
    except BadReplyError as error:
        member, task = NOBODY if opening.optional else names[0], ""
        outcome = (
            "The phase was closed"
            if opening.optional
            else f"It went to {member}, as the least heard"
        )
        history.note(f"{desk.member} could not route turn {turn}. {error} {outcome}.")
    if member == NOBODY:
        return None
    task = desk.support().mark(task) or opening.question or phase.goal
    return ev.Assigned(turn=turn, stage=stage, member=member, task=task, question=opening.question)
