"""The beliefs and Future Work that a model draws from its own response."""

from typing import Annotated, Any

from langchain_core.messages import AIMessage, HumanMessage
from pydantic import Field

from synergy.desk import Desk
from synergy.members.prose import TOKENS_PER_SENTENCE
from synergy.models.shapes import Text, choice, shape
from synergy.prompts import render
from synergy.records.turns import Assignment, Beliefs, Contribution
from synergy.text.figures import figures
from synergy.text.sentences import quote_key

_NOBODY = "nobody"


async def reflect(response: str, plain: str, assignment: Assignment, desk: Desk) -> Contribution:
    """`plain` is the response without its tags. Only a colleague who has spoken has a view."""
    briefing = assignment.briefing
    stances = {c.name: c.stance for c in briefing.colleagues if c.stance}
    disputed = [claim.id for claim in briefing.disputed if claim.by == assignment.member]
    fields: dict[str, Any] = {"main_conclusion": Text, "next_task": Text}
    fields |= {"choice": choice(list(briefing.options))} if briefing.options else {}
    for number, name in enumerate(stances):
        fields[f"view{number}"] = Annotated[Text, Field(alias=f"{name} believes that")]
    fields |= {f"result_{number}": str for number, _ in enumerate(assignment.backlog, 1)}
    if disputed:
        fields["my_claim"] = choice(["stands", "withdrawn"])
    elif stances and assignment.kind == "task":
        fields["contradicted"] = choice([_NOBODY, *stances])
    # The evidence has done its work, and would double the cost of the turn.
    asked = [
        HumanMessage(render("member/answered", assignment=assignment)),
        AIMessage(response),
        HumanMessage(
            render("member/reflect", assignment=assignment, fields=fields, nobody=_NOBODY)
        ),
    ]

    async def fill() -> Any:
        wanted, cap = shape("Reflection", **fields), 2 * TOKENS_PER_SENTENCE * len(fields)
        return (await desk.model.fill("reflection", asked, wanted, cap)).model_dump()

    said = await desk.once(("reflection", response, list(fields)), fill)
    opposed = stances.get(said.get("contradicted", _NOBODY))
    quotes = (quote_key(said[f"result_{n}"]) for n, _ in enumerate(assignment.backlog, 1))
    results = zip(assignment.backlog, quotes, strict=True)
    views = {name: _view(said[f"view{n}"], stances[name].text) for n, name in enumerate(stances)}
    return Contribution(
        beliefs=Beliefs(own=said["main_conclusion"], colleagues=views, choice=said.get("choice")),
        response=response,
        future_work=(said["next_task"],),
        challenges=(opposed.id,) if opposed else (),
        withdraws=tuple(disputed) if said.get("my_claim") == "withdrawn" else (),
        completes=tuple(
            work.id
            for work, quote in results
            if quote and any(quote in quote_key(text) for text in (plain, response))
        ),
    )


def _view(view: str, said: str) -> str:
    """The colleague's own words, if the view puts a figure in their mouth."""
    given = figures(said)
    return view if all(any(map(figure.equals, given)) for figure in figures(view)) else said
