"""A role played by a small model, in small steps that each do one thing."""

from dataclasses import dataclass

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from synergy.citations.notes import method_in
from synergy.desk import Desk
from synergy.errors import BadReplyError
from synergy.members.maker import looked_up, request
from synergy.members.output import ask_for
from synergy.members.prose import compose
from synergy.members.role import conversation
from synergy.models.shapes import Shape, Text
from synergy.prompts import quoted, render
from synergy.records import Answer, Source
from synergy.records.turns import MAKING, Assignment, Contribution
from synergy.small.evidence import choose
from synergy.small.prose import argue
from synergy.small.reflection import reflect
from synergy.small.settled import by_code
from synergy.small.studied import computed
from synergy.small.tool_use import nearest_lines, use_tool
from synergy.text.words import AUXILIARIES, fit, words

_OUTPUT_TOKENS = 700
_SETTLED = ("true", "false", "conflict")


class Lookup(Shape):
    question: Text


@dataclass(frozen=True)
class SmallMember:
    name: str
    title: str
    focus: str

    async def contribute(self, assignment: Assignment, desk: Desk) -> Contribution:
        if assignment.kind in MAKING:
            return Contribution(response=await self._make(assignment, desk))
        if settled := await by_code(assignment, desk):
            return settled
        respond = self._share if assignment.kind == "share" else self._respond
        asked, response = await respond(assignment, desk)
        return await reflect(response, asked, assignment, desk)

    async def _make(self, assignment: Assignment, desk: Desk) -> str:
        brief = assignment.model_copy(update={"task": assignment.topic})
        results = await use_tool(self, brief, desk) if assignment.kind == "make" else []
        asked = request(assignment, (*results, *await looked_up(assignment, desk)), desk)
        if schema := assignment.output_schema:
            return await ask_for(schema, asked, _OUTPUT_TOKENS, desk)
        return (await desk.model.act("response", asked, (), _OUTPUT_TOKENS, whole=True)).text

    async def _share(self, assignment: Assignment, desk: Desk) -> tuple[list[BaseMessage], str]:
        """The evidence is quoted by code, since a retelling may lose what mattered in it."""
        briefing = assignment.briefing
        asked = conversation(briefing, render("argue", role=self, assignment=assignment))
        return asked, await argue(asked, briefing.private, desk, recommend=False)

    async def _respond(self, assignment: Assignment, desk: Desk) -> tuple[list[BaseMessage], str]:
        briefing, budget = assignment.briefing, assignment.briefing.evidence_tokens
        answer = await self._consult_graph(assignment, desk)
        proved = [s.text for s in answer.proof] if answer and answer.verdict in _SETTLED else []
        passages = (await desk.search(assignment.topic)).passages
        found = [passage for passage in passages if passage.kind != "note"]
        notes = [passage for passage in passages if passage.kind == "note"]
        facts = [*nearest_lines(assignment.topic, await use_tool(self, assignment, desk)), *proved]
        figures = await computed(assignment, answer, desk)
        if not facts or (found and not proved):
            facts += await self._choose_evidence(assignment, found, figures, desk)
        shared = fit((fact for fact in facts if fact not in briefing.private), budget // 3)
        if (evidence := [*briefing.private, *shared]) and not briefing.planning:
            asked = conversation(briefing, render("argue", role=self, assignment=assignment))
            return asked, await argue(asked, evidence, desk)
        prompt = render(
            "respond",
            role=self,
            assignment=assignment,
            guided=True,
            evidence=evidence,
            # It would report an example's figures as the user's.
            notes=fit((quoted(method_in(note)) for note in notes[:1]), budget // 4),
            words=20 * desk.model.profile.reply_sentences,
        )
        asked = conversation(briefing, prompt)
        return asked, await compose("response", asked, desk, fresh=assignment.kind == "task")

    async def _consult_graph(self, assignment: Assignment, desk: Desk) -> Answer | None:
        if "logic" in desk.without or assignment.kind == "dispute":
            return None
        if assignment.question and AUXILIARIES.intersection(words(assignment.question)[:1]):
            return await desk.ask(assignment.question)  # A yes or no may have a proof.
        can_derive = desk.history.scenario.memory or desk.knowledge.has_rules(self.name, desk.model)
        if not desk.tables and (assignment.briefing.options or not can_derive):
            return None  # The briefing has it all, or the boss puts the options to the solver.
        outlines = fit((s.text for s in desk.outlines), assignment.briefing.evidence_tokens // 2)
        prompt = render("small/lookup", role=self, task=assignment.topic, tables=outlines)
        # The problem keeps a small model to the subject, and its engine has it cached.
        asked = conversation(assignment.briefing, prompt)
        try:
            lookup = await desk.model.fill("look-up", asked, Lookup, 60)
        except BadReplyError as error:
            desk.history.note(f"{self.name} asked the graph nothing in turn {desk.turn}. {error}")
            return None
        return await desk.ask(lookup.question)

    async def _choose_evidence(
        self, assignment: Assignment, passages: list[Source], figures: list[str], desk: Desk
    ) -> list[str]:
        briefing, draft = assignment.briefing, ""
        if briefing.tests:
            return list(briefing.tests)
        if figures:
            prose = choose(assignment.topic, "", passages, desk) if passages else []
            return [*prose[:1], *figures]
        if briefing.problem and not passages and not briefing.planning:
            prompt = render("small/draft", assignment=assignment)
            begun: list[BaseMessage] = [
                SystemMessage(briefing.problem),
                HumanMessage(prompt),
                AIMessage(render("small/factors")),
            ]
            draft = await desk.model.write("draft", begun, 60)
        return choose(assignment.topic, draft, passages, desk, briefing.planning, briefing.options)
