"""The beliefs and Future Work that a model draws from its own response."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field

from synergy.desk import Desk
from synergy.language.names import has_phrase
from synergy.language.words import is_negated
from synergy.members.prose import TOKENS_PER_SENTENCE
from synergy.models.endpoint import Message
from synergy.models.shapes import Text, choice, shape
from synergy.prompts import render
from synergy.records import Assignment, Beliefs, Contribution

_NOBODY = "nobody"


async def reflect(
    response: str, conversation: Sequence[Message], assignment: Assignment, desk: Desk
) -> Contribution:
    """A small model would give everyone its own view, so it is asked about colleagues apart.

    It also agrees with whatever it is asked, so it cannot challenge or withdraw a claim.
    """
    briefing, guided = assignment.briefing, desk.model.profile.guided
    views = {
        f"view{number}": Annotated[Text, Field(alias=f"{colleague.name} believes that")]
        for number, colleague in enumerate(briefing.colleagues)
    }
    stances = {c.name: c.stance.id for c in briefing.colleagues if c.stance}
    disputed = [claim.id for claim in briefing.disputed if claim.by == assignment.member]
    fields: dict[str, Any] = {"main_conclusion": Text, "next_task": Text}
    fields |= {"choice": choice(list(briefing.options))} if briefing.options else {}
    if guided:  # It would copy a quotation mark, and so end the JSON string.
        asked: list[Message] = [*conversation, ("assistant", response.replace('"', "'"))]
    else:
        fields |= views
        if disputed:
            fields["my_claim"] = choice(["stands", "withdrawn"])
        elif stances and assignment.kind == "task":
            fields["contradicted"] = choice([_NOBODY, *stances])
        # The evidence has done its work, and would double the cost of the turn.
        asked = [("user", render("answered", assignment=assignment)), ("assistant", response)]
    asked.append(("user", render("reflect", briefing=briefing, fields=fields, nobody=_NOBODY)))
    cap = 2 * TOKENS_PER_SENTENCE * len(fields)
    said = (
        await desk.model.fill("reflection", asked, shape("Reflection", **fields), cap)
    ).model_dump()
    if guided and views:
        prompt = render("colleagues", briefing=briefing)
        asked = [("system", briefing.context), ("user", prompt)]
        cap = 2 * TOKENS_PER_SENTENCE * len(views)
        said |= (
            await desk.model.fill("beliefs", asked, shape("Colleagues", **views), cap)
        ).model_dump()
    if guided and not _names(said["main_conclusion"], said.get("choice", "")):
        said["choice"] = None  # Its pick is often at odds with what it has just said.
    opposed = said.get("contradicted", _NOBODY)
    return Contribution(
        beliefs=Beliefs(
            own=said["main_conclusion"],
            colleagues={c.name: said[f"view{n}"] for n, c in enumerate(briefing.colleagues)},
            choice=said.get("choice"),
        ),
        response=response,
        future_work=(said["next_task"],),
        challenges=(stances[opposed],) if opposed in stances else (),
        withdraws=tuple(disputed) if said.get("my_claim") == "withdrawn" else (),
    )


def _names(conclusion: str, option: str) -> bool:
    return has_phrase(conclusion, option) and is_negated(conclusion) == is_negated(option)
