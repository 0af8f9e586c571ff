"""The beliefs and Future Work that a model draws from its own response."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any

from langchain_core.messages import AIMessage, HumanMessage
from pydantic import Field, ValidationError

from synergy.desk import Desk
from synergy.members.prose import TOKENS_PER_SENTENCE
from synergy.models.shapes import Text, choice, shape
from synergy.prompts import render
from synergy.records import Claim
from synergy.records.turns import Assignment, Beliefs, Contribution
from synergy.text.figures import figures
from synergy.text.sentences import quote_key

CONCLUSION = "main_conclusion"
_NOBODY = "nobody"


def fields_of(assignment: Assignment) -> dict[str, Any]:
    """What a member is asked for beside its response."""
    options, stances = assignment.briefing.options, _stances(assignment)
    fields: dict[str, Any] = {CONCLUSION: Text, "next_task": Text}
    fields |= {"choice": choice(list(options))} if options else {}
    for number, name in enumerate(stances):
        fields[f"view{number}"] = Annotated[Text, Field(alias=f"{name} believes that")]
    fields |= {f"result_{number}": str for number, _ in enumerate(assignment.backlog, 1)}
    if _disputed(assignment):
        fields["my_claim"] = choice(["stands", "withdrawn"])
    elif stances and assignment.kind == "task":
        fields["contradicted"] = choice([_NOBODY, *stances])
    return fields


def asking(assignment: Assignment, prompt: str = "", opening: str = "") -> str:
    """The words that ask for those. What the prompt already quotes is not quoted again."""
    return render(
        "member/reflect",
        assignment=assignment,
        fields=fields_of(assignment),
        nobody=_NOBODY,
        prompt=prompt,
        opening=opening,
    )


def parted(reply: str) -> tuple[str, dict[str, Any]]:
    """The prose, and the JSON object with the beliefs. A broken one is dropped."""
    key = reply.find(f'"{CONCLUSION}"')
    if key < 0 or (start := reply.rfind("{", 0, key)) < 0:
        return reply, {}
    try:
        stated, length = json.JSONDecoder(strict=False).raw_decode(reply[start:])
        json.dumps(stated, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        stated, length = {}, len(reply)
    before = re.sub(r"`+\w*\Z", "", reply[:start].rstrip())
    return f"{before.strip()} {reply[start + length :].strip().lstrip('`').strip()}".strip(), stated


async def reflect(
    response: str,
    plain: str,
    assignment: Assignment,
    desk: Desk,
    stated: Mapping[str, Any] | None = None,
) -> Contribution:
    """`plain` is the response without its tags.

    `stated` is what came with the response. The model is called only if that will not do.
    """
    stances, disputed = _stances(assignment), _disputed(assignment)
    said = await _filled(response, stated or {}, assignment, desk)
    opposed = stances.get(said.get("contradicted", _NOBODY))
    quotes = (quote_key(said[f"result_{n}"]) for n, _ in enumerate(assignment.backlog, 1))
    results = zip(assignment.backlog, quotes, strict=True)
    views = {name: _view(said[f"view{n}"], stances[name].text) for n, name in enumerate(stances)}
    return Contribution(
        beliefs=Beliefs(own=said[CONCLUSION], colleagues=views, choice=said.get("choice")),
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


async def _filled(
    response: str, stated: Mapping[str, Any], assignment: Assignment, desk: Desk
) -> Any:
    fields = fields_of(assignment)
    wanted = shape("Reflection", **fields)
    with suppress(ValidationError):
        return wanted.model_validate(stated).model_dump()
    # The evidence has done its work, and would double the cost of the turn.
    asked = [
        HumanMessage(render("member/answered", assignment=assignment)),
        AIMessage(response),
        HumanMessage(asking(assignment)),
    ]

    async def fill() -> Any:
        cap = 2 * TOKENS_PER_SENTENCE * len(fields)
        return (await desk.model.fill("reflection", asked, wanted, cap)).model_dump()

    return await desk.once(("reflection", response, list(fields)), fill)


def _stances(assignment: Assignment) -> dict[str, Claim]:
    """Only a colleague who has spoken has a view."""
    return {c.name: c.stance for c in assignment.briefing.colleagues if c.stance}


def _disputed(assignment: Assignment) -> list[str]:
    return [claim.id for claim in assignment.briefing.disputed if claim.by == assignment.member]


def _view(view: str, said: str) -> str:
    """The colleague's own words, if the view puts a figure in their mouth."""
    given = figures(said)
    return view if all(any(map(figure.equals, given)) for figure in figures(view)) else said
