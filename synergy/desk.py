"""What a member can reach during one turn, within what it may see."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from synergy.journal.events import Asked, Searched, Surveyed
from synergy.journal.history import History
from synergy.knowledge.questions import Knowledge
from synergy.knowledge.support import Support
from synergy.models import embedder
from synergy.models.gateway import Gateway
from synergy.records import Answer, Evidence, Finding, Part, Source, content_id
from synergy.retrieval import corrective
from synergy.retrieval.collection import Collection
from synergy.settings import Settings
from synergy.tables import answers, survey
from synergy.tables.storage import Table

_SAME_POINT = 0.85


@dataclass(frozen=True, kw_only=True)
class Desk:
    """Look-ups are journalled, and one that the journal already holds is not made again."""

    member: str
    turn: int
    model: Gateway
    history: History
    knowledge: Knowledge
    collections: Sequence[Collection]
    settings: Settings
    translations: int
    without: tuple[Part, ...]

    @property
    def tables(self) -> list[Table]:
        return [table for collection in self.collections for table in collection.tables]

    @property
    def outlines(self) -> list[Source]:
        """What each table holds."""
        return [*self._stamped(map(survey.outline, self.tables))]

    async def ask(self, question: str) -> Answer:
        """Of the tables, or else of the graph and the solver."""
        if asked := self.history.find(Asked, self._key("asked", question)):
            return asked.answer
        answer = await answers.answer(question, self.tables, self.model)
        if not answer or not answer.sources:
            answer = await self.knowledge.ask(question, self.model, self.member, self.translations)
        return self._answered(answer)

    def compute(self, question: str) -> Answer | None:
        """Of the tables alone, and with no call to a model."""
        found = answers.readings(question, self.tables)
        return self._answered(answers.computed(question, found)) if found else None

    async def survey(self, topic: str, *, broadly: bool) -> tuple[tuple[Source, ...], ...]:
        """Groups that differ in what the topic names or, `broadly`, in what the problem does."""
        started, key = self.history.started, self._key("surveyed", topic, self.history.docs)
        if surveyed := self.history.find(Surveyed, key):
            return surveyed.contrasts
        problem = " ".join([started.title, *started.problem, *started.questions])
        found = await asyncio.to_thread(survey.across, self.tables, topic, problem, broadly)
        contrasts = tuple(map(self._stamped, found))
        if contrasts:
            self.history.record(Surveyed(turn=self.turn, by=self.member, contrasts=contrasts), key)
        return contrasts

    async def search(self, query: str) -> Evidence:
        if "rag" in self.without:
            return Evidence(query=query, grade="incorrect")
        key = self._key("searched", query, self.history.docs)
        if searched := self.history.find(Searched, key):
            return searched.evidence
        most = self.model.profile.passages
        found = await corrective.search(
            query, self.collections, most, self.model, self.settings, self.history.started.title
        )
        evidence = found.model_copy(update={"passages": self._stamped(found.passages)})
        return self.history.record(
            Searched(turn=self.turn, by=self.member, evidence=evidence), key
        ).evidence

    def support(self) -> Support:
        """What the member may cite: the problem, its own look-ups, and what the team has cited."""
        history = self.history
        shown = {
            s.id: s for s in (*history.known_to(self.member), *self.outlines, *self._looked_up())
        }
        # A memory can be vast, so its claims count only once an answer has brought them up.
        recalled = {step.claim for asked in history.all(Asked) for step in asked.answer.proof}
        heard = (c for c in history.claims.values() if c.run == history.run or c.id in recalled)
        for claim in (claim for claim in heard if claim.status != "retracted"):
            cited = (history.sources[s] for s in claim.sources if s not in history.withdrawn)
            shown |= {s.id: s for s in cited if _is_open_once_cited(s)}
        return Support(shown.values())

    def check(self, text: str) -> Finding:
        finding = self.support().check(text, run=self.history.run, by=self.member, turn=self.turn)
        derived = {
            claim.text: {"sources": claim.sources, "premises": claim.premises}
            for claim in self.history.claims.values()
            if claim.status == "derived"
        }
        for asked in self.history.all(Asked):
            if asked.answer.verdict != "conflict" and all(
                s.status != "assumed" for s in asked.answer.proof
            ):
                grounds = {
                    "sources": tuple(source.id for source in asked.answer.sources),
                    "premises": tuple(step.claim for step in asked.answer.proof if step.claim),
                }
                if self.history.withdrawn.keys().isdisjoint(grounds["premises"]):
                    derived |= {step.text: grounds for step in asked.answer.proof if step.premises}
        claims = [
            claim.model_copy(update={"status": "derived", **derived[claim.text]})
            if claim.text in derived
            else claim
            for claim in finding.claims
        ]
        return Finding(text=finding.text, claims=tuple(claims))

    def already_said(self, sentence: str) -> bool:
        """Whether an earlier turn made the same point."""
        said = [c.text for _, turn in self.history.turns() for c in turn.claims]
        return any(embedder.similarity(sentence, earlier) >= _SAME_POINT for earlier in said)

    def _looked_up(self) -> list[Source]:
        history, mine = self.history, (self.turn, self.member)
        found = [e.evidence.passages for e in history.all(Searched) if (e.turn, e.by) == mine]
        found += [c for e in history.all(Surveyed) if (e.turn, e.by) == mine for c in e.contrasts]
        asked = [e.answer for e in history.all(Asked) if (e.turn, e.by) == mine]
        found += [answer.sources for answer in asked if answer.route == "table"]
        return [source for sources in found for source in sources]

    def _answered(self, answer: Answer) -> Answer:
        if answer.route == "table":
            answer = answer.model_copy(update={"sources": self._stamped(answer.sources)})
        asked = Asked(turn=self.turn, by=self.member, answer=answer)
        return self.history.record(asked, self._key("asked", answer.question)).answer

    def _key(self, step: str, *about: object) -> str:
        return f"{step}/{self.turn}/{self.member}/{content_id(*about)}"

    def _stamped(self, sources: Iterable[Source]) -> tuple[Source, ...]:
        return tuple(source.model_copy(update={"run": self.history.run}) for source in sources)


def _is_open_once_cited(source: Source) -> bool:
    """A member who cites a passage of its own documents has shown it to the team."""
    return source.kind in ("document", "table") or (not source.audience and source.kind != "rule")
