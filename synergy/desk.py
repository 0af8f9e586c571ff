"""What a member can reach during one turn, within what it may see."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from synergy.analysis.playbook import numbered
from synergy.analysis.questions import TableReader, nearest_tables
from synergy.citations.checking import ReplyChecker
from synergy.citations.model_judge import Case, ClaimJudge, Verdict
from synergy.decisions.facts import scored_facts
from synergy.errors import ToolError
from synergy.journal.events import (
    Asked,
    Consulted,
    Drafted,
    Learned,
    Searched,
    Tested,
    ToolFinished,
    Weighed,
)
from synergy.journal.history import History
from synergy.journal.studies import Analysed, Judged
from synergy.knowledge.questions import Knowledge
from synergy.models.gateway import Gateway
from synergy.records import (
    UNBACKED,
    Answer,
    Claim,
    Evidence,
    Part,
    Prose,
    Source,
    content_id,
    is_too_deep,
)
from synergy.records.findings import Finding
from synergy.records.turns import ToolCall
from synergy.retrieval import corrective
from synergy.retrieval.collection import Collection
from synergy.retrieval.corrective import Replacements
from synergy.retrieval.web import public_words
from synergy.settings import Settings
from synergy.tables.database import Database
from synergy.tables.schema import Table
from synergy.tools import Tool
from synergy.tools.arguments import check_arguments
from synergy.tools.calling import call_once

_SAME_POINT = 0.85
_JUDGED_AT_ONCE = 32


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
    tools: Mapping[str, Tool]
    replacements: Replacements
    database: Callable[[], Awaitable[Database]]
    tables: Sequence[Table]
    """Those of its database, which holds what the member may see."""

    @property
    def full_name(self) -> str:
        """After those of the teams that it is in."""
        return " › ".join([*(team for _, team in self.history.path), self.member])

    @property
    def outlines(self) -> list[Source]:
        """What each table holds."""
        return [*self.stamped(table.source() for table in self.tables)]

    async def ask(self, question: str) -> Answer:
        """Of the tables, or else of the graph and the solver."""
        if asked := self.history.find(Asked, self.step_key("asked", question)):
            return asked.answer
        answer = await self._from_tables(question)
        if not answer or not answer.sources:
            answer = await self.knowledge.ask(question, self.model, self.member, self.translations)
            if answer.verdict in (None, "unknown"):
                answer = await self._along_a_path(question) or answer
            # A colleague's assumption may draw on a private source that it has not quoted.
            open = (s for s in answer.sources if self.history.awareness.may_see(self.member, s))
            answer = answer.model_copy(update={"sources": tuple(open)})
        return self._answered(answer)

    async def _along_a_path(self, question: str) -> Answer | None:
        documents = () if "rag" in self.without else self.collections
        answer = await self.knowledge.follow(
            question, self.model, self.member, self.translations, documents
        )
        quoted = {step.by for step in answer.proof} if answer else set()
        self.consult(s for s in (answer.sources if answer else ()) if s.source in quoted)
        return answer

    def facts(self, topics: Sequence[str]) -> dict[str, float]:
        """The given facts, by how close they are to the topics.

        A member with beliefs gets its private facts apart, as what the others lack.
        """
        return scored_facts(topics, self.history, self.member * ("beliefs" in self.without))

    async def compute(self, question: str, *, only_if_plain: bool = False) -> Answer | None:
        """Of the tables alone. A plain question needs no call to a model."""
        if asked := self.history.find(Asked, self.step_key("asked", question)):
            return asked.answer
        answer = await self._from_tables(question, only_if_plain=only_if_plain)
        return self._answered(answer) if answer and answer.sources else None

    async def _from_tables(self, question: str, *, only_if_plain: bool = False) -> Answer | None:
        if not nearest_tables(question, self.tables):
            return None
        reader, db = self.model.part(TableReader), await self.database()
        if only_if_plain:
            return await asyncio.to_thread(reader.answer_if_plain, question, db)
        return await reader.answer(question, db, self.model)

    async def search(self, query: str) -> Evidence:
        if "rag" in self.without:
            return Evidence(query=query, grade="incorrect")
        key = self.step_key("searched", query, self.history.docs)
        if searched := self.history.find(Searched, key):
            return searched.evidence
        found = await self._search(query, self.collections, web=True)
        evidence = found.model_copy(update={"passages": self.stamped(found.passages)})
        return self.history.record(
            Searched(turn=self.turn, by=self.member, evidence=evidence), key
        ).evidence

    async def search_own(self, query: str) -> list[Source]:
        """In the documents that nobody else has. Nothing is sent to the web."""
        own = [c for c in self.collections if c.audience and c.kind == "document"]
        return self.consult((await self._search(query, own, web=False)).passages) if own else []

    async def call(self, name: str, arguments: dict[str, Any], nth: int = 0) -> Source:
        """`nth` tells equal calls in one turn apart. Raises ToolError if there is no result."""
        if not (tool := self.tools.get(name)):
            known = ", ".join(self.tools) or "none"
            raise ToolError(f"{self.member} has no tool {name!r}. Its tools: {known}.")
        return self.result_of(await self.run(tool, arguments, nth))

    async def run(self, tool: Tool, arguments: dict[str, Any], nth: int = 0) -> ToolFinished:
        name = tool.name
        try:
            if is_too_deep(arguments):
                raise ValueError("they are nested too deeply.")
            check_arguments(tool, arguments)
        except ValueError as error:
            raise ToolError(f"Wrong arguments for {name}: {error}") from error
        path = (*self.history.path, (self.turn, self.member))
        call = ToolCall(
            id=content_id(path, name, sorted(arguments.items()), nth),
            turn=path[0][0],
            member=self.full_name,
            tool=name,
            arguments=arguments,
            side_effects=tool.side_effects,
        )
        return await call_once(tool, call, self.history.payer)

    def result_of(self, finished: ToolFinished) -> Source:
        if finished.status != "done":
            raise ToolError(f"{finished.call.written} gave no result. {finished.text}")
        source = Source.of("tool", finished.call.written, finished.text)
        # Two members may get the same result, and each may cite its own.
        own = {"id": content_id(source.id, self.member), "audience": (self.member,)}
        return self.consult([source.model_copy(update=own)])[0]

    async def once(self, about: object, work: Callable[[], Awaitable[Any]]) -> Any:
        """The JSON that the work gave in this turn, even if that was before a resume."""
        if drafted := self.history.find(Drafted, key := self.step_key("drafted", about)):
            return drafted.value
        drafted = Drafted(turn=self.turn, by=self.member, value=await work())
        return self.history.record(drafted, key).value

    def drafted(self, about: object) -> Any:
        """What `once` has kept under that name, or None."""
        drafted = self.history.find(Drafted, self.step_key("drafted", about))
        return drafted.value if drafted else None

    def keep(self, findings: Sequence[Finding]) -> list[Finding]:
        """Each with an id of the run's. One that the run already has keeps its own."""
        known = {finding.key: finding for finding in self.history.findings.values()}
        new = {finding.key: finding for finding in findings if finding.key not in known}
        known |= {f.key: f for f in numbered(new.values(), len(self.history.findings) + 1)}
        kept = tuple(known[finding.key] for finding in findings)
        analysed = Analysed(turn=self.turn, by=self.member, findings=kept)
        self.history.record(analysed, self.step_key("analysed", [f.key for f in kept]))
        return list(kept)

    def consult(self, sources: Iterable[Source]) -> list[Source]:
        """Put sources on the desk, so that the reply can cite them."""
        if stamped := self.stamped(sources):
            consulted = Consulted(turn=self.turn, by=self.member, sources=stamped)
            self.history.record(consulted, self.step_key("consulted", [s.id for s in stamped]))
        return list(stamped)

    def shown(self) -> list[Source]:
        """What the member may cite: what it was given, has looked up, or has heard cited."""
        history, awareness = self.history, self.history.awareness
        own = (*history.known_to(self.member), *self.outlines)
        own += tuple(history.sources[finding.key] for finding in history.study.findings)
        own += (judged.source,) if (judged := history.last(Judged)) and judged.source else ()
        own += (*(history.sources[bar.claim] for bar in history.bars), *history.looked_up)
        shown = {s.id: s for s in (*own, *awareness.found[self.turn, self.member])}
        for claim in self._heard():
            for source in (history.sources[s] for s in claim.sources if s not in history.withdrawn):
                if source.kind != "rule" and awareness.may_see(self.member, source):
                    shown[source.id] = source
        return list(shown.values())

    async def verify(self, *texts: str, untagged_too: bool = False) -> None:
        """Has a strong model judge what these cite, for `check` to go by. A small one does not."""
        judge = self.model.part(ClaimJudge)
        if not judge.can_judge:
            return
        cases = self._checker().cases("\n".join(texts), untagged_too=untagged_too)
        for some in (
            cases[at : at + _JUDGED_AT_ONCE] for at in range(0, len(cases), _JUDGED_AT_ONCE)
        ):
            for case, verdict in zip(some, await judge.verdicts(some, self.model), strict=True):
                if verdict:
                    said = Drafted(turn=self.turn, by=self.member, value=verdict.model_dump())
                    self.history.record(said, _verdict_key(case))
                else:
                    self.history.note("The model judged some claims badly, so the encoder did.")

    def vouch(self, said: Iterable[str]) -> None:
        """Code wrote these sentences from the findings, so they need no check."""
        for sentence in said:
            written = Drafted(turn=self.turn, by=self.member, value=sentence)
            self.history.record(written, f"by code/{content_id(sentence)}")

    async def verified(self, text: str) -> Prose:
        await self.verify(text)
        return self.check(text)

    def check(self, text: str) -> Prose:
        """Each sentence as a claim. It calls no chat model."""
        derived = self._derived()
        prose = self._checker().check(text, run=self.history.run, by=self.member, turn=self.turn)
        sound = {"status": "derived", "kind": "fact", "unsourced": (), "reason": ""}
        claims = [
            claim.model_copy(update=sound | derived[claim.text]) if claim.text in derived else claim
            for claim in prose.claims
        ]
        return Prose(text=prose.text, claims=tuple(claims))

    def _checker(self) -> ReplyChecker:
        history, derived = self.history, self._derived()

        def verdict_on(case: Case) -> Verdict | None:
            said = history.find(Drafted, _verdict_key(case))
            return Verdict.model_validate(said.value) if said else None

        def is_by_code(sentence: str) -> bool:
            return sentence in derived or bool(
                history.find(Drafted, f"by code/{content_id(sentence)}")
            )

        return ReplyChecker(self.shown(), [*history.findings.values()], verdict_on, is_by_code)

    def _derived(self) -> dict[str, dict[str, Any]]:
        """The grounds of each sentence that the solver has derived, of those the member saw."""
        derived: dict[str, dict[str, Any]] = {
            claim.text: {"sources": claim.sources, "premises": claim.premises}
            for claim in self._heard()
            if claim.status == "derived"
        }
        for answer in self._proofs():
            grounds = {
                "sources": tuple(source.id for source in answer.sources),
                "premises": tuple(step.claim for step in answer.proof if step.claim),
            }
            if self.history.withdrawn.keys().isdisjoint(grounds["premises"]):
                derived |= {step.text: grounds for step in answer.proof if step.premises}
        return derived

    def already_said(self, sentence: str) -> bool:
        """Whether an earlier turn made the same point."""
        return self.knowledge.recall.nearest(sentence) >= _SAME_POINT

    async def _search(self, query: str, among: Sequence[Collection], *, web: bool) -> Evidence:
        most, title = self.model.profile.passages, self.history.started.title
        outward = self._public_words if web else None
        return await corrective.search(
            query, among, most, self.model, self.settings, title, web=outward, own=self.replacements
        )

    def _public_words(self, query: str) -> str:
        sources = self.history.sources | self.history.payer.sources
        return public_words(query, self.history, sources.values(), self.tables)

    def _heard(self) -> list[Claim]:
        """Standing claims with sources. Every reply goes to the boss, and every test to all."""
        history = self.history
        ids = [*history.awareness.heard[self.member]]
        if self.member == history.boss:
            ids += (id for id, claim in history.claims.items() if claim.run == history.run)
        elif history.last(Tested):
            ids += (c.id for e in history.all(Learned) for c in e.claims if c.run == history.run)
        claims = (history.claims[id] for id in ids)
        return [
            claim
            for claim in claims
            if claim.sources and claim.status != "retracted" and claim.is_open_to(self.member)
        ]

    def _proofs(self) -> list[Answer]:
        """The answers that rest on no assumption, of those that the member has seen."""
        history, is_boss = self.history, self.member == self.history.boss
        answers = [e.answer for e in history.all(Asked) if is_boss or e.by == self.member]
        answers += (e.proof for e in history.all(Weighed) if is_boss and e.proof)
        return [
            answer
            for answer in answers
            if answer.verdict in ("true", "false")
            and all(step.status not in UNBACKED for step in answer.proof)
        ]

    def _answered(self, answer: Answer) -> Answer:
        if answer.route == "table":
            answer = answer.model_copy(update={"sources": self.stamped(answer.sources)})
        asked = Asked(turn=self.turn, by=self.member, answer=answer)
        return self.history.record(asked, self.step_key("asked", answer.question)).answer

    def step_key(self, step: str, *about: object) -> str:
        return f"{step}/{self.turn}/{self.member}/{content_id(*about)}"

    def stamped(self, sources: Iterable[Source]) -> tuple[Source, ...]:
        return tuple(source.model_copy(update={"run": self.history.run}) for source in sources)


def _verdict_key(case: Case) -> str:
    return f"verdict/{content_id(case.claim, sorted(source.id for source in case.sources))}"
