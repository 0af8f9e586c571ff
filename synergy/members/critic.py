"""A strong model attacks the draft memo with its tools."""

from dataclasses import replace
from typing import Any

from langchain_core.messages import AIMessage, HumanMessage, SystemMessage

from synergy.desk import Desk
from synergy.journal.studies import Attacked
from synergy.members.loop import Loop
from synergy.models.shapes import Text, choice, shape
from synergy.prompts import quoted, render
from synergy.records.turns import Assignment, Beliefs, Contribution
from synergy.text.words import fit

_STANDS, _FALLS = "stands", "must change"


async def attack(assignment: Assignment, desk: Desk) -> Contribution:
    """It sees the memo and the files, and none of the talk that led there. It changes nothing."""
    briefing, scenario = assignment.briefing, desk.history.scenario
    room = max(briefing.evidence_tokens // 3, 200)
    documents = (c for c in desk.collections if c.kind == "document")
    prompt = render(
        "member/attack",
        role=scenario.role(desk.member),
        draft=assignment.draft,
        tables=fit((quoted(table.outline()) for table in desk.tables), room),
        files=fit((file.name for c in documents for file in c.files), room // 4),
        private=briefing.private,
    )
    harmless = {name: tool for name, tool in desk.tools.items() if not tool.side_effects}
    asked = [SystemMessage(briefing.context), HumanMessage(prompt)]
    response = await Loop(asked, room, replace(desk, tools=harmless)).answer()

    is_ruled = (desk.history.ruling or "") in scenario.decision.verdicts
    options = [] if is_ruled or desk.history.verdict else list(scenario.decision.options)
    fields: dict[str, Any] = {"main_conclusion": Text, "next_task": Text}
    fields["memo"] = choice([_STANDS, _FALLS])
    fields |= {"choice": choice(options)} if options else {}

    async def fill() -> Any:
        after = [
            HumanMessage(render("member/answered", assignment=assignment)),
            AIMessage(response),
            HumanMessage(render("member/attacked", options=options, headline=headline)),
        ]
        return (
            await desk.model.fill("reflection", after, shape("Attack", **fields), 200)
        ).model_dump()

    headline = str(assignment.draft).partition("\n")[0].lstrip("# ")
    said = await desk.once(("attacked", response), fill)
    objects = said["memo"] == _FALLS
    desk.history.record(Attacked(turn=desk.turn, objects=objects), f"attacked/{desk.turn}")
    beliefs = Beliefs(own=said["main_conclusion"], choice=said.get("choice") if objects else None)
    return Contribution(response=response, beliefs=beliefs, future_work=(said["next_task"],))
