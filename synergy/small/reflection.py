"""A small model's beliefs and Future Work.

It would give every colleague its own view, so its belief about one is what that one said. It
agrees with whatever it is asked, so it cannot challenge a claim or call any work done.
"""

from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage

from synergy.desk import Desk
from synergy.members.prose import TOKENS_PER_SENTENCE
from synergy.models.shapes import Text, choice, shape
from synergy.prompts import render
from synergy.records.turns import Assignment, Beliefs, Briefing, Contribution
from synergy.text.words import has_phrase, is_negated


async def reflect(
    response: str, conversation: Sequence[BaseMessage], assignment: Assignment, desk: Desk
) -> Contribution:
    briefing = assignment.briefing
    fields: dict[str, Any] = {"main_conclusion": Text, "next_task": Text}
    fields |= {"choice": choice(list(briefing.options))} if briefing.options else {}
    asked = [
        *conversation,
        AIMessage(
            response.replace('"', "'")
        ),  # It would copy the mark, and so end the JSON string.
        HumanMessage(render("member/reflect", assignment=assignment, fields=fields)),
    ]
    wanted, cap = shape("Reflection", **fields), 2 * TOKENS_PER_SENTENCE * len(fields)
    said = (await desk.model.fill("reflection", asked, wanted, cap)).model_dump()
    own, option = said["main_conclusion"], said.get("choice", "")
    # Its pick is often at odds with what it has just said.
    is_meant = option and has_phrase(own, option) and is_negated(own) == is_negated(option)
    return Contribution(
        beliefs=Beliefs(own=own, colleagues=views(briefing), choice=option if is_meant else None),
        response=response,
        future_work=(said["next_task"],),
        completes=(),
    )


def views(briefing: Briefing) -> dict[str, str]:
    return {c.name: c.stance.text for c in briefing.colleagues if c.stance}
