"""A role played by a language model, in small steps that each do one thing."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field, create_model

from synergy.desk import Desk
from synergy.errors import BadReplyError
from synergy.language.words import AUXILIARIES, fit, words
from synergy.members.evidence import choose
from synergy.members.figures import computed
from synergy.members.prose import TOKENS_PER_SENTENCE, argue, compose
from synergy.models.endpoint import Message
from synergy.models.shapes import Shape, Text
from synergy.prompts import quoted, render
from synergy.records import Answer, Assignment, Beliefs, Briefing, Contribution, Source

_SETTLED = ("true", "false", "conflict")


class Lookup(Shape):
    question: Text


class Reflection(Shape):
    main_conclusion: Text
    next_task: Text


@dataclass(frozen=True)
class RoleMember:
    name: str
    title: str
    focus: str

    async def contribute(self, assignment: Assignment, desk: Desk) -> Contribution:
        conversation, response = await self._respond(assignment, desk)
        conversation += [("assistant", response), ("user", render("reflect"))]
        own = await desk.model.fill("reflection", conversation, Reflection, 4 * TOKENS_PER_SENTENCE)
        colleagues = await _infer_beliefs(assignment.briefing, desk)
        return Contribution(
            beliefs=Beliefs(own=own.main_conclusion, colleagues=colleagues),
            response=response,
            future_work=(own.next_task,),
        )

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
        figures = await computed(assignment, answer, bool(found), desk)
        if profile.guided:
            facts = proved or await self._choose_evidence(assignment, found, figures, desk)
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
            evidence = fit(figures, budget // 4)
            room = budget // (4 if figures else 2)
            evidence += fit((quoted(passage.headed) for passage in found), room)
            evidence += briefing.private
            evidence += fit(
                dict.fromkeys([*proved, *briefing.tests, *briefing.facts, *known]), budget // 4
            )
        prompt = render(
            "respond",
            role=self,
            assignment=assignment,
            colleagues={} if profile.guided else briefing.colleagues,
            evidence=evidence,
            notes=fit(notes, budget // 4),
            words=20 * profile.reply_sentences,
        )
        conversation = _conversation(briefing, prompt)
        return conversation, await compose("response", conversation, desk, fresh=True)

    async def _consult_graph(self, assignment: Assignment, desk: Desk) -> Answer | None:
        if "logic" in desk.without:
            return None
        if assignment.question and AUXILIARIES.intersection(words(assignment.question)[:1]):
            return await desk.ask(assignment.question)  # A yes or no may have a proof.
        outlines = fit((s.text for s in desk.outlines), assignment.briefing.evidence_tokens // 2)
        prompt = render("lookup", role=self, task=assignment.topic, tables=outlines)
        try:
            lookup = await desk.model.fill(
                "look-up", _conversation(assignment.briefing, prompt), Lookup, 60
            )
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
            prose = choose(assignment.topic, "", passages, desk.history) if passages else []
            return [*prose[:1], *figures]
        if briefing.problem and not passages and not briefing.planning:
            prompt = render("draft", assignment=assignment)
            begun: list[Message] = [
                ("system", briefing.problem),
                ("user", prompt),
                ("assistant", render("factors")),
            ]
            draft = await desk.model.write("draft", begun, 90)
        return choose(assignment.topic, draft, passages, desk.history, briefing.planning)


async def _infer_beliefs(briefing: Briefing, desk: Desk) -> dict[str, str]:
    """Asked apart from the member's own view, or a small model gives everyone the same one."""
    if not briefing.colleagues:
        return {}
    fields: dict[str, Any] = {
        f"view{number}": Annotated[Text, Field(alias=f"{name} believes that")]
        for number, name in enumerate(briefing.colleagues)
    }
    shape = create_model("Colleagues", __base__=Shape, **fields)
    prompt = render("colleagues", colleagues=briefing.colleagues)
    cap = 2 * TOKENS_PER_SENTENCE * len(fields)
    views = await desk.model.fill("beliefs", _conversation(briefing, prompt), shape, cap)
    return dict(zip(briefing.colleagues, views.model_dump().values(), strict=True))


def _conversation(briefing: Briefing, prompt: str) -> list[Message]:
    return [("system", briefing.context), ("user", prompt)]
