"""What a model is shown of the run, within the budget of one prompt."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage

from synergy.citations.tags import tags_in, with_tags
from synergy.decisions import results
from synergy.decisions.facts import scored_facts
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.journal.studies import Judged
from synergy.journal.views import EventLog
from synergy.knowledge.questions import Knowledge
from synergy.knowledge.ranking import held_by, relevant
from synergy.models.embedder import nearest
from synergy.prompts import quoted, render
from synergy.records import USER, Claim, Source
from synergy.records.scenario import Scenario
from synergy.text.words import estimate_tokens, fit

# Cosine similarity under MiniLM.
_RECALLED = 0.35
_FINDING_TOKENS = 1300
_TOLD = 4


@dataclass(frozen=True)
class Briefer:
    """This is the plain one, which shows all that bears on a topic and fits."""

    history: History
    knowledge: Knowledge
    tokens: int

    recall_from: ClassVar[float] = _RECALLED
    """How close to its topic a claim must be, for a member to hear it."""
    most_heard: ClassVar[int] = 8

    @property
    def scenario(self) -> Scenario:
        return self.history.scenario

    def context(self) -> str:
        """What opens every prompt."""
        lines, started = self.problem(), self.history.started
        questions = dict.fromkeys(
            [*[started.title] * started.title.endswith("?"), *started.questions]
        )
        asked = [question for question in questions if all(question not in line for line in lines)]
        return render("context", problem=[*lines, *fit(asked, self.tokens // 20)])

    def rest_of_problem(self) -> str:
        """Empty if the context holds all of it."""
        return ""

    def private(self, held: Sequence[Source], topic: str) -> list[Source]:
        """Of a member's own facts, those on the topic and then, if they are few, the others."""
        found = relevant(held, topic, self.history)
        are_few = sum(estimate_tokens(source.text) for source in held) <= self.tokens // 10
        return found + [source for source in held if are_few and source not in found]

    def withdrawn(self, outdated: Sequence[str]) -> list[Claim]:
        """The claims to warn a member of. A fact that the user took back is just left out."""
        claims, withdrawn = self.history.claims, self.history.withdrawn
        return [claims[id] for id in outdated if claims[withdrawn[id].claim].by != USER]

    def summaries(self, assigned: ev.Assigned) -> list[ev.PhaseClosed]:
        """Those that a member may draw on in this turn."""
        return self.history.all(ev.PhaseClosed)

    def stages(self, cycle: int) -> list[ev.Stage]:
        """Those whose replies the boss decides on."""
        return [e.stage for e in self.history.all(ev.PhaseOpened) if e.stage.cycle == cycle]

    def gist(self, claims: Sequence[Claim]) -> str:
        """A reply as the boss sees it."""
        return with_tags(claims, self.history.sources)

    def evidence_on(self, topic: str) -> list[Claim]:
        """For the boss: what members have said on it, with sources."""
        near = self.knowledge.recall.on(topic, self.history.boss, _RECALLED)
        return [claim for claim in near if self.history.is_sourced(claim.id)][:5]

    def proved(self) -> list[str]:
        """For the boss: what the solver, the rules and people have established."""
        return [*self.established(), *self._standing()]

    def opening(self, prompt: str) -> list[BaseMessage]:
        context = self.instructed(self.context(), self.history.boss)
        return [SystemMessage(context), HumanMessage(prompt)]

    def citing(self, prompt: str) -> list[BaseMessage]:
        """The same, with how to cite, if what the prompt holds has ids."""
        return self.opening(f"{prompt}\n{render('member/tags')}" if tags_in(prompt) else prompt)

    def whole(self, prompt: str) -> list[BaseMessage]:
        """With the problem's title and questions too, and room for a long one."""
        started = self.history.started
        lines = dict.fromkeys([started.title, *self.problem(2), *started.questions])
        context = self.instructed(render("context", problem=list(lines)), self.history.boss)
        return [SystemMessage(context), HumanMessage(prompt)]

    def findings(self) -> list[str]:
        """The verdict, and the playbook's findings after their ids."""
        study, judged = self.history.study, self.history.last(Judged)
        lines, sources = [study.doubt, study.reading], self.history.sources
        lines += [judged.source.text] if judged and judged.source else []
        lines += (f"[{sources[bar.claim].label}] {bar.in_a_proof}" for bar in self.history.bars)
        lines += (f"[{finding.id}] {finding.text}" for finding in study.findings)
        results = (f"[{s.label}] {quoted(s.text)} (from {s.query})" for s in self.history.looked_up)
        found = fit(filter(None, lines), min(_FINDING_TOKENS, self.tokens // 3))
        return [*found, *fit(results, self.tokens // 6)]

    def problem(self, share: int = 4) -> list[str]:
        return fit(self._stated() or self.history.started.questions, self.tokens // share)

    def whole_problem(self) -> list[str]:
        return [*self._stated(), *self.history.started.questions]

    def instructed(self, context: str, member: str) -> str:
        """After what all are told, so that servers can still cache that."""
        if instructions := self.scenario.role(member).instructions:
            return render("member/instructions", context=context, instructions=instructions)
        return context

    def _stated(self) -> list[str]:
        history, lines = self.history, list(self.history.started.problem)
        for retracted in (s.text for s in history.started.given if s.id in history.withdrawn):
            lines = [line.replace(retracted, "").strip() for line in lines]
        return [line for line in lines if line.strip("- ")]

    def tests(self) -> list[str]:
        lines = list(map(results.result, self.history.tests()))
        if "logic" in self.scenario.without and (agreed := self.history.last(ev.Hypothesised)):
            for text in (hypothesis.text for hypothesis in agreed.hypotheses):
                lines += [f"The hypothesis: {text}", *list(scored_facts([text], self.history))[:1]]
        return fit(lines, self.tokens // 5)

    def established(self) -> list[str]:
        """For the decision: what the solver and people have said, and what the boss alone knows."""
        history, question = self.history, self.scenario.decision.question
        answers = [
            asked.answer.answer
            for asked in history.all(ev.Asked)
            if asked.answer.question == question
            and asked.answer.verdict
            and asked.answer.logic
            and _is_public(asked, history)
            and history.withdrawn.keys().isdisjoint(step.claim for step in asked.answer.proof)
        ]
        own = [source.text for source in relevant(held_by(history.boss, history), "", history)]
        told = [source.text for source in history.told if source.id not in history.withdrawn]
        return fit([*answers[-1:], *own, *nearest(question, told)[:_TOLD]], self.tokens // 4)

    def lacking(self) -> list[str]:
        """What the solver lacked for the latest yes-or-no questions, as work for someone."""
        history = self.history
        latest = {asked.answer.question: asked for asked in history.all(ev.Asked)}
        lines = (
            f'The solver: To settle "{question}", find out {"; ".join(asked.answer.missing)}.'
            for question, asked in reversed(latest.items())
            if asked.answer.missing and "X" not in asked.answer.logic and _is_public(asked, history)
        )
        return fit(lines, self.tokens // 20)

    def _standing(self) -> list[str]:
        """What the rules recommend, and the disputes that are open."""
        history, derived = self.history, self.history.last(ev.Recommended)
        lines = (
            [f"The rules recommend: {name}." for name in derived.answer.names] if derived else []
        )
        lines *= not history.verdict
        for conflict in history.conflicts:
            lines.append(
                f"In dispute: {' / '.join(history.claims[id].text for id in conflict.claims)}"
            )
        return fit(lines, self.tokens // 10)


def _is_public(asked: ev.Asked, history: EventLog) -> bool:
    """What an unknown lacks cites nothing, and may come from the asker's private rules."""
    has_secrets = any(asked.by in source.audience for source in history.started.given)
    if asked.answer.missing and has_secrets and asked.by != history.boss:
        return False
    return not any(source.audience for source in asked.answer.sources)
