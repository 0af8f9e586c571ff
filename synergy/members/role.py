"""A role played by a strong model, which works with its tools until it can answer."""

from dataclasses import dataclass
from typing import Any

from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage

from synergy.citations.tags import untagged
from synergy.desk import Desk
from synergy.members.critic import attack
from synergy.members.loop import Loop
from synergy.members.maker import make
from synergy.members.prose import TOKENS_PER_SENTENCE, compose, invents_a_figure
from synergy.members.reflection import asking, fields_of, reflect
from synergy.members.toolbox import shown
from synergy.models.shapes import Text, shape
from synergy.prompts import quoted, render
from synergy.records.turns import MAKING, Assignment, Briefing, Contribution
from synergy.text.sentences import paragraph
from synergy.text.words import AUXILIARIES, estimate_tokens, fit, words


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
        response, stated = await respond(assignment, desk)
        return await reflect(response, untagged(response), assignment, desk, stated)

    async def _share(self, assignment: Assignment, desk: Desk) -> tuple[str, dict[str, Any]]:
        """The evidence is quoted by code, since a retelling may lose what mattered in it."""
        briefing, facts = assignment.briefing, list(assignment.briefing.private)
        prompt = render("member/sift", role=self, assignment=assignment)
        asked = conversation(briefing, f"{prompt}\n{asking(assignment, prompt, 'Go on')}")
        fields = {"leave_out": list[int], "meaning": Text} | fields_of(assignment)
        cap = 4 * len(facts) + 2 * TOKENS_PER_SENTENCE * len(fields)
        said = await desk.model.fill("sharing", asked, shape("Sharing", **fields), cap)
        stated = said.model_dump(by_alias=True)
        facts = [fact for number, fact in enumerate(facts, 1) if number not in stated["leave_out"]]
        if not invents_a_figure(stated["meaning"], desk):
            return paragraph([*facts, stated["meaning"]]), stated
        prompt = render("member/shared", role=self, assignment=assignment, facts=facts)
        meaning = await compose("response", conversation(briefing, prompt), desk)
        return paragraph([*facts, meaning]), {}

    async def _respond(self, assignment: Assignment, desk: Desk) -> tuple[str, dict[str, Any]]:
        briefing, budget = assignment.briefing, assignment.briefing.evidence_tokens
        passages = (await desk.search(assignment.topic)).passages
        found = (shown([passage]) for passage in passages if passage.kind != "note")
        notes = (shown([passage]) for passage in passages if passage.kind == "note")
        told = {*briefing.private, *(claim.text for claim in briefing.heard)}
        facts = dict.fromkeys([*await _proved(assignment, desk), *briefing.tests, *briefing.facts])
        news = (fact for fact in facts if fact not in told and fact not in briefing.context)
        budget = max(budget - sum(map(estimate_tokens, briefing.findings)), budget // 2)
        tables = desk.tables
        evidence = [
            *briefing.findings,
            *fit((f"The table {quoted(table.outline())}" for table in tables), budget // 3),
            *fit(found, budget // (3 if tables else 2)),
            *fit(news, budget // 4),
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
        citing = render("member/citing", has_tables=bool(tables))
        beliefs = asking(assignment, prompt, "After your answer, add one line of JSON")
        asked = conversation(briefing, "\n".join([prompt, citing, beliefs]))
        loop = Loop(asked, max(budget // 2, 200), desk)
        return await loop.answer(), loop.stated


async def _proved(assignment: Assignment, desk: Desk) -> list[str]:
    """The steps of a proof, so that the model need not ask for it.

    With rules, the team's own question may have one, and any may if the user gave some. Without,
    the user's facts or a memory may still settle a yes or no. Prose that only sounds like rules is
    not translated for an open question.
    """
    question, started, scenario = assignment.question, desk.history.started, desk.history.scenario
    if not question or "logic" in desk.without:
        return []
    has_given = bool(started.programs) or any(s.kind == "fact" or s.logic for s in started.given)
    is_yes_or_no, knowledge = not AUXILIARIES.isdisjoint(words(question)[:1]), desk.knowledge
    if knowledge.has_rules_in_logic or (
        is_yes_or_no and knowledge.has_rules(desk.member, desk.model)
    ):
        is_worth_asking = has_given or question == scenario.decision.question
    else:
        is_worth_asking = is_yes_or_no and (has_given or bool(scenario.memory))
    if not is_worth_asking:
        return []
    answer = await desk.ask(question)
    is_settled = answer.verdict in ("true", "false", "conflict")
    return [step.text for step in answer.proof] if is_settled else []


def conversation(briefing: Briefing, prompt: str) -> list[BaseMessage]:
    return [SystemMessage(briefing.context), HumanMessage(prompt)]
