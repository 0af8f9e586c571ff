"""A strong model attacks the draft memo with its tools."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from langchain_core.messages import AIMessage, HumanMessage, SystemMessage

from synergy.desk import Desk
from synergy.errors import BadReplyError
from synergy.journal.studies import Attacked
from synergy.members.loop import Loop
from synergy.models.shapes import Text, choice, shape
from synergy.prompts import quoted, render
from synergy.records.turns import Assignment, Beliefs, Contribution
from synergy.text.words import fit

_STANDS, _FALLS = "stands", "must change"


async def attack(assignment: Assignment, desk: Desk) -> Contribution:
    """It sees the memo and the files, and none of the talk that led there. It changes nothing."""
    briefing, history = assignment.briefing, desk.history
    room = max(briefing.evidence_tokens // 3, 200)
    documents = (c for c in desk.collections if c.kind == "document")
    options = (
        [] if history.ruled_option or history.verdict else [*history.scenario.decision.options]
    )
    wanted = render("member/attacked", options=options)
    prompt = render(
        "member/attack",
        role=history.scenario.role(desk.member),
        draft=assignment.draft,
        tables=fit((quoted(table.outline()) for table in desk.tables), room),
        files=fit((file.name for c in documents for file in c.files), room // 4),
        private=briefing.private,
        wanted=wanted,
    )
    harmless = {name: tool for name, tool in desk.tools.items() if not tool.side_effects}
    asked = [SystemMessage(briefing.context), HumanMessage(prompt)]
    loop = Loop(asked, room, replace(desk, tools=harmless))
    try:
        response = await loop.answer()
    except BadReplyError:  # Its conclusion alone may still be an objection.
        if not (response := str(loop.stated.get("main_conclusion") or "")):
            raise

    fields: dict[str, Any] = {"main_conclusion": Text, "next_task": Text}
    fields |= {
        "memo": choice([_STANDS, _FALLS]),
        **({"choice": choice(options)} if options else {}),
    }
    verdict = shape("Attack", **fields)

    async def fill() -> Any:
        with suppress(ValueError):
            return verdict.model_validate(loop.stated).model_dump()
        again = [*asked, AIMessage(response), HumanMessage(f"Reply in JSON: {wanted}")]
        with suppress(BadReplyError):
            return (await desk.model.fill("reflection", again, verdict, 200)).model_dump()
        return {"memo": _FALLS}  # The boss must read what it cannot be told is harmless.

    said = await desk.once(("attacked", response), fill)
    objects = said["memo"] == _FALLS
    history.record(Attacked(turn=desk.turn, objects=objects), f"attacked/{desk.turn}")
    favoured = said.get("choice") if objects else None
    beliefs = Beliefs(own=said.get("main_conclusion", ""), choice=favoured)
    return Contribution(response=response, beliefs=beliefs, future_work=said.get("next_task", ()))
