"""A role played by a language model, in small steps that each do one thing."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field, create_model

from synergy.desk import Desk
from synergy.errors import BadReplyError
from synergy.language.words import fit, sentences
from synergy.models.endpoint import Message
from synergy.models.gateway import Shape
from synergy.prompts import render
from synergy.records import Assignment, Beliefs, Contribution

_TOKENS_PER_SENTENCE = 45


class Lookup(Shape):
    question: str


@dataclass(frozen=True)
class RoleMember:
    name: str
    title: str
    focus: str

    async def contribute(self, assignment: Assignment, desk: Desk) -> Contribution:
        system: Message = ("system", assignment.briefing.context)
        prompt = await self._prompt(assignment, desk)
        conversation: list[Message] = [system, ("user", prompt)]
        response = await self._respond(conversation, assignment, desk)
        colleagues = assignment.briefing.colleagues
        reflect = render("reflect", role=self, colleagues=colleagues)
        conversation += [("assistant", response), ("user", reflect)]
        cap = _TOKENS_PER_SENTENCE * (len(colleagues) + 4)
        reflection = await desk.model.fill(
            "reflection", conversation, _reflection(list(colleagues)), cap
        )
        said = reflection.model_dump(by_alias=True)
        return Contribution(
            beliefs=Beliefs(
                own=said["I believe"], colleagues={n: said[f"{n} believes"] for n in colleagues}
            ),
            response=response,
            future_work=(said["next task for the team"],),
        )

    async def _prompt(self, assignment: Assignment, desk: Desk) -> str:
        briefing, topic = assignment.briefing, assignment.question or assignment.task
        known = [
            line
            for line in await self._consult_graph(assignment, desk)
            if line not in briefing.facts
        ]
        evidence = await desk.search(f"{topic} {briefing.subject}".strip())
        budget = briefing.evidence_tokens
        found = [" ".join(p.text.split()) for p in evidence.passages if p.kind != "note"]
        notes = [" ".join(p.text.split()) for p in evidence.passages if p.kind == "note"]
        return render(
            "respond",
            role=self,
            assignment=assignment,
            known=fit(known, budget // 6),
            passages=fit(found, budget // 2),
            notes=fit(notes[:1] if desk.model.endpoint.is_local else notes, budget // 3),
            length=desk.model.profile.reply_sentences,
        )

    async def _consult_graph(self, assignment: Assignment, desk: Desk) -> list[str]:
        ask = render("lookup", role=self, task=assignment.question or assignment.task)
        messages: list[Message] = [("system", assignment.briefing.context), ("user", ask)]
        try:
            lookup = await desk.model.fill("look-up", messages, Lookup, 60)
        except BadReplyError as error:
            desk.history.note(f"{self.name} asked the graph nothing in turn {desk.turn}. {error}")
            return []
        answer = await desk.ask(lookup.question or assignment.task)
        if answer.verdict not in (None, "unknown"):
            return [f"{answer.question} {answer.answer}"]
        # A colleague's guess, quoted back, would return as a second opinion.
        return [
            step.text for step in answer.proof if step.status in ("given", "derived", "disputed")
        ]

    async def _respond(
        self, conversation: list[Message], assignment: Assignment, desk: Desk
    ) -> str:
        """One second try if figures are misquoted or the reply mostly repeats earlier turns."""
        cap = _TOKENS_PER_SENTENCE * desk.model.profile.reply_sentences
        first = await desk.model.write("response", conversation, cap)
        misquoted, repeats = _faults(first, desk)
        if not misquoted and not repeats:
            return first
        again = render("respond_again", assignment=assignment, misquoted=misquoted, repeats=repeats)
        retry: list[Message] = [conversation[0], ("user", f"{conversation[1][1]}\n{again}")]
        second = await desk.model.write("response", retry, cap, temperature=0.7)
        return min(second, first, key=lambda text: sum(map(len, _faults(text, desk))))


def _faults(response: str, desk: Desk) -> tuple[list[str], list[str]]:
    said = sentences(response)
    repeats = list(filter(desk.already_said, said))
    return desk.support().misquoted(response), repeats if 2 * len(repeats) >= len(said) else []


def _reflection(colleagues: list[str]) -> type[Shape]:
    """The keys read as the start of a sentence, which keeps a small model on the subject."""
    keys = ["I believe", *(f"{name} believes" for name in colleagues), "next task for the team"]
    fields: dict[str, Any] = {
        f"part{number}": Annotated[str, Field(alias=key, min_length=1)]
        for number, key in enumerate(keys)
    }
    return create_model("Reflection", __base__=Shape, **fields)
