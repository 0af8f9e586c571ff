"""A role played by a language model, in small steps that each do one thing."""

from dataclasses import dataclass

from synergy.desk import Desk
from synergy.errors import BadReplyError
from synergy.language.words import AUXILIARIES, fit, paragraph, words
from synergy.members.evidence import choose
from synergy.members.figures import computed
from synergy.members.prose import argue, compose
from synergy.members.reflection import reflect
from synergy.members.tool_use import nearest_lines, use_tools
from synergy.models.endpoint import Message
from synergy.models.shapes import Shape, Text
from synergy.prompts import quoted, render
from synergy.records import Answer, Assignment, Briefing, Contribution, Source

_SETTLED = ("true", "false", "conflict")


class Lookup(Shape):
    question: Text


class Sharing(Shape):
    leave_out: list[int]


@dataclass(frozen=True)
class RoleMember:
    name: str
    title: str
    focus: str

    async def contribute(self, assignment: Assignment, desk: Desk) -> Contribution:
        respond = self._share if assignment.kind == "share" else self._respond
        conversation, response = await respond(assignment, desk)
        return await reflect(response, conversation, assignment, desk)

    async def _share(self, assignment: Assignment, desk: Desk) -> tuple[list[Message], str]:
        """The evidence is quoted by code, since a retelling may lose what mattered in it."""
        briefing, facts = assignment.briefing, list(assignment.briefing.private)
        if desk.model.profile.guided:
            prompt = render("argue", role=self, assignment=assignment)
            conversation = _conversation(briefing, prompt)
            return conversation, await argue(conversation, facts, desk, recommend=False)
        conversation = _conversation(briefing, render("sift", role=self, assignment=assignment))
        sifted = await desk.model.fill("sharing", conversation, Sharing, 20 + 4 * len(facts))
        facts = [fact for number, fact in enumerate(facts, 1) if number not in sifted.leave_out]
        prompt = render("shared", role=self, assignment=assignment, facts=facts)
        conversation = _conversation(briefing, prompt)
        return conversation, paragraph([*facts, await compose("response", conversation, desk)])

    async def _respond(self, assignment: Assignment, desk: Desk) -> tuple[list[Message], str]:
        briefing, profile = assignment.briefing, desk.model.profile
        budget = briefing.evidence_tokens
        answer = await self._consult_graph(assignment, desk)
        proved = (
            [step.text for step in answer.proof] if answer and answer.verdict in _SETTLED else []
        )
        passages = (await desk.search(assignment.topic)).passages
        found = [passage for passage in passages if passage.kind != "note"]
        notes = [quoted(passage.text) for passage in passages if passage.kind == "note"]
        results, calls = await use_tools(self, assignment, found, desk)
        figures = await computed(assignment, answer, bool(found), desk)
        if profile.guided:
            facts = [*nearest_lines(assignment.topic, results), *proved]
            if not facts or (found and not proved):
                facts += await self._choose_evidence(assignment, found, figures, desk)
            evidence = [
                *briefing.private,
                *fit((f for f in facts if f not in briefing.private), budget // 3),
            ]
            notes = notes[:1]
            if evidence and not briefing.planning:
                conversation = _conversation(
                    briefing, render("argue", role=self, assignment=assignment)
                )
                return conversation, await argue(conversation, evidence, desk)
        else:
            # A colleague's guess, quoted back as evidence, would return as a second opinion.
            known = [s.text for s in answer.proof if s.status != "assumed"] if answer else []
            shown = {*briefing.private, *(claim.text for claim in briefing.heard)}
            facts = list(dict.fromkeys([*proved, *briefing.tests, *briefing.facts, *known]))
            evidence = [*calls, *fit(figures, budget // 4)]
            room = budget // (4 if evidence else 2)
            evidence += fit((quoted(passage.headed) for passage in found), room)
            evidence += fit((fact for fact in facts if fact not in shown), budget // 4)
        prompt = render(
            "respond",
            role=self,
            assignment=assignment,
            guided=profile.guided,
            evidence=evidence,
            notes=fit(notes, budget // 4),
            words=20 * profile.reply_sentences,
        )
        conversation = _conversation(briefing, prompt)
        is_task = assignment.kind == "task"
        return conversation, await compose("response", conversation, desk, fresh=is_task)

    async def _consult_graph(self, assignment: Assignment, desk: Desk) -> Answer | None:
        if "logic" in desk.without or assignment.kind == "dispute":
            return None
        if assignment.question and AUXILIARIES.intersection(words(assignment.question)[:1]):
            return await desk.ask(assignment.question)  # A yes or no may have a proof.
        if not desk.can_derive or (assignment.briefing.options and not desk.tables):
            return None  # The boss puts the options to the solver.
        outlines = fit((s.text for s in desk.outlines), assignment.briefing.evidence_tokens // 2)
        prompt = render("lookup", role=self, task=assignment.topic, tables=outlines)
        # The problem keeps a small model to the subject, and its engine has it cached.
        asked = _conversation(assignment.briefing, prompt)[0 if desk.model.profile.guided else 1 :]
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
            prompt = render("draft", assignment=assignment)
            begun: list[Message] = [
                ("system", briefing.problem),
                ("user", prompt),
                ("assistant", render("factors")),
            ]
            draft = await desk.model.write("draft", begun, 60)
        return choose(assignment.topic, draft, passages, desk, briefing.planning, briefing.options)


def _conversation(briefing: Briefing, prompt: str) -> list[Message]:
    return [("system", briefing.context), ("user", prompt)]
