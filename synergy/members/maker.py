"""A strong model makes a phase's output, or reviews it. Code finds the sources of its claims."""

from contextlib import suppress
from functools import partial

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from synergy.desk import Desk
from synergy.errors import BadReplyError, ContextOverflowError
from synergy.members import output
from synergy.members.loop import Loop
from synergy.members.prose import is_invention
from synergy.prompts import quoted, render
from synergy.records import Source
from synergy.records.turns import Assignment, Contribution
from synergy.text.words import fit

_TOKENS = 4000


async def make(assignment: Assignment, desk: Desk) -> Contribution:
    """It gets one chance to mend a figure that no source gives, or what one contradicts."""
    writer = _Writer(assignment, request(assignment, await looked_up(assignment, desk), desk), desk)
    text = await writer.write()
    if assignment.kind == "make":
        schema = assignment.output_schema
        said = output.statements(output.read(text, schema) if schema else text)
        await desk.verify(said, untagged_too=True)
        # A field such as a score is the writer's own figure.
        others = {s.id for s in desk.shown() if s.audience and desk.member not in s.audience}
        wrong = [  # A reason may quote what only a colleague has seen.
            claim if others.isdisjoint(claim.sources) else claim.model_copy(update={"reason": ""})
            for claim in desk.check(said).claims
            if (claim.status == "contradicted" if schema else is_invention(claim))
        ]
        with suppress(BadReplyError, ContextOverflowError):  # The draft stands, with its doubts.
            text = await writer.write(render("make/mend", wrong=wrong)) if wrong else text
    return Contribution(response=text)


async def looked_up(assignment: Assignment, desk: Desk) -> tuple[Source, ...]:
    """What the role's documents and notes have on the goal."""
    has_any = any(collection.has_passages for collection in desk.collections)
    return (await desk.search(assignment.topic)).passages if has_any else ()


def request(assignment: Assignment, found: tuple[Source, ...], desk: Desk) -> list[BaseMessage]:
    briefing, tokens = assignment.briefing, assignment.briefing.evidence_tokens
    evidence = [
        *briefing.facts,
        *briefing.private,
        *briefing.findings,
        *fit((f"The table {quoted(table.outline())}" for table in desk.tables), tokens // 4),
        *fit((quoted(source.headed) for source in found if source.kind != "note"), tokens // 2),
    ]
    notes = fit((quoted(source.text) for source in found if source.kind == "note"), tokens // 6)
    prompt = render("make/respond", task=assignment.task, evidence=evidence, notes=notes)
    return [SystemMessage(briefing.context), HumanMessage(prompt)]


class _Writer:
    """With a schema and nothing to look up, one call for structured output is enough."""

    def __init__(self, assignment: Assignment, asked: list[BaseMessage], desk: Desk) -> None:
        self._asked, self._desk, self._schema = asked, desk, assignment.output_schema
        has_documents = any(collection.kind == "document" for collection in desk.collections)
        can_search = has_documents or desk.settings.tavily_api_key or desk.replacements.web
        self._loop = None
        if not self._schema or desk.tools or can_search:
            *before, last = asked
            with_tools = [*before, HumanMessage(f"{last.text}\n{render('make/tools')}")]
            self._loop = Loop(with_tools, max(assignment.briefing.evidence_tokens // 2, 200), desk)

    async def write(self, advice: str = "") -> str:
        self._asked += [HumanMessage(advice)] * bool(advice)
        text = await self._loop.whole(advice, _TOKENS) if self._loop else ""
        if schema := self._schema:
            try:
                output.read(text, schema)
            except ValueError as error:
                repair = [AIMessage(text), HumanMessage(render("repair", problem=error))]
                asked = [*self._asked, *repair * bool(text)]
                work = partial(output.ask_for, schema, asked, _TOKENS, self._desk)
                text = await self._desk.once(("output", advice), work)
        self._asked.append(AIMessage(text))
        return text
