"""A role played by a language model, in small steps that each do one thing."""

import re
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field, create_model

from synergy.desk import Desk
from synergy.errors import BadReplyError
from synergy.knowledge.facts import RELEVANT
from synergy.language.words import fit
from synergy.members.prose import TOKENS_PER_SENTENCE, compose
from synergy.models.embedder import similarity
from synergy.models.endpoint import Message
from synergy.models.gateway import Shape, Text
from synergy.prompts import render
from synergy.records import Assignment, Beliefs, Briefing, Contribution

_FACTS = 5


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
        conversation = _conversation(assignment.briefing, await self._prompt(assignment, desk))
        response = await compose("response", conversation, desk, fresh=True)
        conversation += [("assistant", response), ("user", render("reflect"))]
        own = await desk.model.fill("reflection", conversation, Reflection, 4 * TOKENS_PER_SENTENCE)
        colleagues = await _infer_beliefs(assignment.briefing, desk)
        return Contribution(
            beliefs=Beliefs(own=own.main_conclusion, colleagues=colleagues),
            response=response,
            future_work=(own.next_task,),
        )

    async def _prompt(self, assignment: Assignment, desk: Desk) -> str:
        briefing, profile = assignment.briefing, desk.model.profile
        known = await self._consult_graph(assignment, desk)
        evidence = await desk.search(assignment.topic)
        found = [" ".join(p.text.split()) for p in evidence.passages if p.kind != "note"]
        notes = [" ".join(p.text.split()) for p in evidence.passages if p.kind == "note"]
        facts = [*briefing.facts, *known]
        if profile.guided:
            facts = list(
                dict.fromkeys([*briefing.facts, *await self._recall(assignment, desk), *known])
            )[:_FACTS]
        budget = briefing.evidence_tokens
        return render(
            "respond",
            role=self,
            assignment=assignment,
            colleagues={} if profile.guided else briefing.colleagues,
            evidence=fit(found, budget // 2) + fit(dict.fromkeys(facts), budget // 4),
            notes=fit(notes[:1] if profile.guided else notes, budget // 4),
            words=20 * profile.reply_sentences,
        )

    async def _consult_graph(self, assignment: Assignment, desk: Desk) -> list[str]:
        prompt = render("lookup", role=self, task=assignment.topic)
        try:
            lookup = await desk.model.fill(
                "look-up", _conversation(assignment.briefing, prompt), Lookup, 60
            )
        except BadReplyError as error:
            desk.history.note(f"{self.name} asked the graph nothing in turn {desk.turn}. {error}")
            return []
        answer = await desk.ask(lookup.question)
        if answer.verdict not in (None, "unknown"):
            return [f"{answer.question} {answer.answer}"]
        # A colleague's guess, quoted back as evidence, would return as a second opinion.
        known = [step.text for step in answer.proof if step.status != "assumed"]
        return [text for text in known if similarity(assignment.topic, text) >= RELEVANT]

    async def _recall(self, assignment: Assignment, desk: Desk) -> list[str]:
        """A small model cannot pick facts from a list, but its first thoughts point at them."""
        prompt = render("draft", role=self, assignment=assignment)
        draft = await desk.model.write("draft", _conversation(assignment.briefing, prompt), 90)
        return desk.facts_about(
            [part for part in re.split(r"[,.;:]\s|\band\b|\n", draft) if part.strip()]
        )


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
