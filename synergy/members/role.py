"""A role played by a strong model, which works with its tools until it can answer."""

from dataclasses import dataclass

from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage

from synergy.citations.tags import untagged
from synergy.desk import Desk
from synergy.members.critic import attack
from synergy.members.loop import Loop
from synergy.members.maker import make
from synergy.members.prose import compose
from synergy.members.reflection import reflect
from synergy.members.toolbox import shown
from synergy.models.shapes import Shape
from synergy.prompts import quoted, render
from synergy.records.turns import MAKING, Assignment, Briefing, Contribution
from synergy.text.sentences import paragraph
from synergy.text.words import AUXILIARIES, estimate_tokens, fit, words


class Sharing(Shape):
    leave_out: list[int]


@dataclass(frozen=True)
class RoleMember:
    name: str
    title: str
    focus: str

    async def contribute(self, assignment: Assignment, desk: Desk) -> Contribution:
        if assignment.kind in MAKING:
            return await make(assignment, desk)
        if assignment.kind == "attack":
            return await attack(assignment, desk)
        respond = self._share if assignment.kind == "share" else self._respond
        response = await respond(assignment, desk)
        return await reflect(response, untagged(response), assignment, desk)

    async def _share(self, assignment: Assignment, desk: Desk) -> str:
        """The evidence is quoted by code, since a retelling may lose what mattered in it."""
        briefing, facts = assignment.briefing, list(assignment.briefing.private)
        asked = conversation(briefing, render("member/sift", role=self, assignment=assignment))
        sifted = await desk.model.fill("sharing", asked, Sharing, 20 + 4 * len(facts))
        facts = [fact for number, fact in enumerate(facts, 1) if number not in sifted.leave_out]
        prompt = render("member/shared", role=self, assignment=assignment, facts=facts)
        return paragraph([*facts, await compose("response", conversation(briefing, prompt), desk)])

    async def _respond(self, assignment: Assignment, desk: Desk) -> str:
        briefing, budget = assignment.briefing, assignment.briefing.evidence_tokens
        passages = (await desk.search(assignment.topic)).passages
        found = (shown([passage]) for passage in passages if passage.kind != "note")
        notes = (shown([passage]) for passage in passages if passage.kind == "note")
        told = {*briefing.private, *(claim.text for claim in briefing.heard)}
        facts = dict.fromkeys([*await _proved(assignment, desk), *briefing.tests, *briefing.facts])
        budget = max(budget - sum(map(estimate_tokens, briefing.findings)), budget // 2)
        tables = desk.tables
        evidence = [
            *briefing.findings,
            *fit((f"The table {quoted(table.outline())}" for table in tables), budget // 3),
            *fit(found, budget // (3 if tables else 2)),
            *fit((fact for fact in facts if fact not in told), budget // 4),
        ]
        prompt = render(
            "respond",
            role=self,
            assignment=assignment,
            guided=False,
            evidence=evidence,
            notes=fit(notes, budget // 6),
            words=20 * desk.model.profile.reply_sentences,
        )
        asked = conversation(briefing, f"{prompt}\n{render('member/citing')}")
        return await Loop(asked, max(budget // 2, 200), desk).answer()


async def _proved(assignment: Assignment, desk: Desk) -> list[str]:
    """The steps of a proof, so that the model need not ask for it.

    With rules, the team's own question may have one, and any may if the user gave some. Without,
    the user's facts or a memory may still settle a yes or no.
    """
    question, started, scenario = assignment.question, desk.history.started, desk.history.scenario
    if not question or "logic" in desk.without:
        return []
    has_given = bool(started.programs) or any(s.kind == "fact" or s.logic for s in started.given)
    if desk.knowledge.has_rules(desk.member, desk.model):
        is_worth_asking = has_given or question == scenario.decision.question
    else:
        is_yes_or_no = not AUXILIARIES.isdisjoint(words(question)[:1])
        is_worth_asking = is_yes_or_no and (has_given or bool(scenario.memory))
    if not is_worth_asking:
        return []
    answer = await desk.ask(question)
    is_settled = answer.verdict in ("true", "false", "conflict")
    return [step.text for step in answer.proof] if is_settled else []


def conversation(briefing: Briefing, prompt: str) -> list[BaseMessage]:
    return [SystemMessage(briefing.context), HumanMessage(prompt)]
