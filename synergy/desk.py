"""What a member can reach during one turn, within what it may see."""

from collections.abc import Sequence
from dataclasses import dataclass

from synergy.journal.events import Asked, Searched
from synergy.journal.history import History
from synergy.knowledge.questions import Knowledge
from synergy.knowledge.support import Support
from synergy.models import embedder
from synergy.models.gateway import Gateway
from synergy.records import Answer, Evidence, Finding, Part, Source, content_id
from synergy.retrieval import corrective
from synergy.retrieval.index import Collection
from synergy.settings import Settings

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

    async def ask(self, question: str) -> Answer:
        key = f"asked/{self.turn}/{self.member}/{content_id(question)}"
        if asked := self.history.find(Asked, key):
            return asked.answer
        answer = await self.knowledge.ask(question, self.model, self.member, self.translations)
        return self.history.record(Asked(turn=self.turn, by=self.member, answer=answer), key).answer

    async def search(self, query: str) -> Evidence:
        if "rag" in self.without:
            return Evidence(query=query, grade="incorrect")
        key = f"searched/{self.turn}/{self.member}/{content_id(query, self.history.docs)}"
        if searched := self.history.find(Searched, key):
            return searched.evidence
        most = self.model.profile.passages
        found = await corrective.search(
            query, self.collections, most, self.model, self.settings, self.history.started.title
        )
        evidence = found.model_copy(update={"passages": tuple(map(self._stamped, found.passages))})
        return self.history.record(
            Searched(turn=self.turn, by=self.member, evidence=evidence), key
        ).evidence

    def support(self) -> Support:
        """What the member may cite: the problem, its own look-ups, and what the team has cited."""
        history = self.history
        shown = {source.id: source for source in history.known_to(self.member)}
        for searched in history.all(Searched):
            if (searched.turn, searched.by) == (self.turn, self.member):
                shown |= {passage.id: passage for passage in searched.evidence.passages}
        # A memory can be vast, so its claims count only once an answer has brought them up.
        recalled = {step.claim for asked in history.all(Asked) for step in asked.answer.proof}
        heard = (c for c in history.claims.values() if c.run == history.run or c.id in recalled)
        for claim in (claim for claim in heard if claim.status != "retracted"):
            cited = (history.sources[s] for s in claim.sources if s not in history.withdrawn)
            shown |= {s.id: s for s in cited if not s.audience and s.kind != "rule"}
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

    def _stamped(self, passage: Source) -> Source:
        audience = (self.member,) if passage.kind == "note" else ()
        return passage.model_copy(update={"run": self.history.run, "audience": audience})
