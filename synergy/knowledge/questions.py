"""A question answered from the graph or, where the graph is not enough, by the solver.

Claims go into logic only when needed, as each costs a call. The user's facts and rules go in at the
start, a reply's shortest claims if there are such rules, and any other claim once a question or a
rival claim comes near it.
"""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from langchain_core.messages import HumanMessage

from synergy.errors import BadReplyError, InputError, LogicError
from synergy.journal.events import Formalised
from synergy.journal.history import History
from synergy.journal.policies import Compiled
from synergy.journal.relations import Related
from synergy.knowledge import supposing, wording
from synergy.knowledge.beliefs import questions as beliefs
from synergy.knowledge.doubts import Doubts
from synergy.knowledge.entities import paths
from synergy.knowledge.entities.documents import Searchable
from synergy.knowledge.entities.questions import PathQuestion
from synergy.knowledge.formalising import Formaliser
from synergy.knowledge.graph import ClaimGraph
from synergy.knowledge.policies import Policies
from synergy.knowledge.reasoning import Reasoner
from synergy.knowledge.recall import Recall, same
from synergy.knowledge.rule_index import RuleIndex, words_of
from synergy.logic.notation import parse_query, written
from synergy.logic.programs import statements_of
from synergy.logic.proof import contradictions
from synergy.logic.sandbox import POOL
from synergy.logic.statements import Literal, Query
from synergy.logic.translate import Translator
from synergy.logic.vocabulary import Vocabulary
from synergy.models import embedder
from synergy.models.gateway import Gateway
from synergy.models.shapes import Shape, Text
from synergy.prompts import render
from synergy.records import USER, Answer, Claim, Solved, Verdict
from synergy.settings import Settings
from synergy.text.words import AUXILIARIES, terms, words

_CANDIDATES = 50
_RELEVANT = 0.5
_RIVAL = 0.75
_GIVEN = 200
_SHOWN = 4
_KEY_CLAIMS = 5
_OPEN = ("who", "which", "what", "why", "how", "when", "where")
# "What do we know about churn?" asks for the claims on a topic. As logic, it would be about "we".
_ON_A_TOPIC = re.compile(
    r"(what|how much)( else)?('s| (is|do|does|did|have|has|can))( (we|you|i|the team))?"
    r"( already)? (known?|learn(ed|t)?|(find|found) out|tell (me|us)) (about|of|on) (?P<topic>.+)",
    re.IGNORECASE,
)


class Cypher(Shape):
    cypher: Text


class Knowledge:
    def __init__(self, history: History, settings: Settings) -> None:
        self.graph = ClaimGraph(history, settings)
        self.sandbox = POOL
        self._history, self._settings = history, settings
        self._searched, self._reading = 0, asyncio.Lock()
        self._index = RuleIndex(history, self.sandbox)
        self.formaliser = Formaliser(history, self._index)
        self.reasoner = Reasoner(history, self.graph, self._index, self.sandbox)
        self.recall = Recall(history, self.graph)
        self.policies = Policies(history, self.graph, self._index, settings)

    def close(self) -> None:
        self.graph.close()

    def knows_of(self, literal: Literal) -> bool:
        return literal.relation in self._index.vocabulary.predicates

    @property
    def has_rules_in_logic(self) -> bool:
        return self._index.has_rules or self.policies.has_rules

    def has_rules(self, viewer: str, model: Gateway) -> bool:
        """The user's own: in logic already, or among the sentences that it was given."""
        given = (source.text for source in self._history.known_to(viewer))
        return self.has_rules_in_logic or any(map(model.part(Translator).looks_like_rule, given))

    async def ask(self, question: str, model: Gateway, viewer: str, translations: int) -> Answer:
        """`translations` bounds how many claims the model may put into logic for this question."""
        if believed := beliefs.answer(question, self._history, self.sandbox, viewer):
            return believed
        ruled = (
            None if is_on_a_topic(question) else await self.policies.ask(question, model, viewer)
        )
        if ruled and not (
            ruled.verdict == "unknown" and self.policies.has_claims_beside(question, viewer)
        ):
            return ruled
        found = await self.from_claims(question, model, viewer, translations)
        if ruled and (found.verdict in (None, "unknown") or (ruled.logic and self._repeats(found))):
            return ruled
        return found

    def _repeats(self, answer: Answer) -> bool:
        """It rests on a policy and on sentences that its rulebook has weighed, with more care."""
        history = self._history
        compiled = {id for policy in history.all(Compiled) for id in policy.sources}
        used = [history.claims[step.claim] for step in answer.proof if step.claim]
        others = [claim for claim in used if compiled.isdisjoint(claim.sources)]
        return len(others) < len(used) and all(
            c.status == "given" and not c.internal and history.find(Formalised, f"logic/{c.id}")
            for c in others
        )

    async def from_claims(
        self, question: str, model: Gateway, viewer: str, translations: int
    ) -> Answer:
        """As `ask`, with no rulebook."""
        if paths.has_several_unknowns(question) and (
            followed := await self.follow(question, model, viewer, translations)
        ):
            return followed
        query, notes, translator = self._as_logic(question), list[str](), model.part(Translator)
        if about := _ON_A_TOPIC.match(question.strip()):
            rows = await self._rows_about(about["topic"], model, viewer, notes)
            return self._listing(question, rows, notes)
        supposed = supposing.supposed(self._history)  # Then a stated claim may no longer hold.
        rows = [] if query or supposed else await self._rows_about(question, model, viewer, notes)
        opener = "".join(words(question)[:1])
        is_open = opener in _OPEN or (opener not in AUXILIARIES and question.rstrip().endswith("?"))
        needs_solver = any(_needs_solver(row, translator) for row in rows)
        settled = len(rows) >= self._settings.graph_rows and not needs_solver
        has_form = re.match(r"(who|which|how many|how much)\b", question.lower()) or (
            opener == "what" and not settled
        )
        if not query and is_open and not has_form:
            return self._listing(question, rows, notes)
        try:
            if not query:
                translator.check_question(question, model)
            topic = " ".join([question, *(claim.text for claim in supposed)])
            notes += await self.formaliser.formalise_around(topic, model, viewer, translations)
            await self.formaliser.formalise(supposed, model)
            vocabulary = self._index.vocabulary
            if query:
                query = replace(query, literals=tuple(map(vocabulary.named, query.literals)))
            else:
                vocabulary.read(question)
                query = await translator.question(question, model, vocabulary)
                if any(literal.is_order for literal in query.literals):
                    await self.formaliser.relate_scales(self.reasoner.orders(query, viewer), model)
            answer = self.reasoner.look_up(
                question, query, viewer, self._settings.graph_rows
            ) or await self.reasoner.solve(question, query, viewer)
            answer = await Doubts(answer, self._history, viewer).weighed(self.reasoner)
        except LogicError as error:
            if not query and is_open and settled:
                return self._listing(question, rows, notes)
            unread = [f"The question was not formalised: {error}", *translator.advice]
            notes += [str(error)] if query else unread
            return self._listing(question, rows, notes, "unknown")
        if answer.verdict == "unknown" and is_open and settled:
            return self._listing(question, rows, notes)
        if answer.verdict == "unknown" and rows:
            related = self._listing(question, rows, [])
            text = f"{answer.answer} Related: {related.answer}"
            answer = answer.model_copy(update={"answer": text, "sources": related.sources})
        notes += answer.notes
        notes += translator.advice if notes and answer.verdict == "unknown" else ()
        return answer.model_copy(update={"notes": tuple(notes)})

    async def follow(
        self,
        question: str,
        model: Gateway,
        viewer: str,
        translations: int,
        documents: Sequence[Searchable] = (),
    ) -> Answer | None:
        """Along the relations in claims and documents. None if no path answers it."""
        if is_on_a_topic(question):
            return None
        known = (self.graph, self._index, self.formaliser, self.reasoner)
        asked = PathQuestion(
            question, viewer, model, documents, self._history, self._settings, known
        )
        answer = await asked.answer(translations, self._reading)
        # Where no model has read relations, an edge is only as sure as its sentence's logic.
        if answer and (answer.route == "solver" or not self._history.last(Related)):
            return await Doubts(answer, self._history, viewer).weighed(self.reasoner)
        return answer

    async def take_in(
        self, replies: Sequence[Sequence[Claim]], model: Gateway, translations: int
    ) -> None:
        """Put into logic the claims that a rule or a rival claim needs, and look for conflicts."""
        history, chosen = self._history, list[Claim]()
        for claims in replies:
            own = [history.claims[claim.id] for claim in claims if self._is_open(claim)]
            rivals = {claim: self._rivals(claim) for claim in own}
            own = [claim for claim in own if self._index.can_use(claim.text) or rivals[claim]]
            chosen += (rival for claim in own for rival in rivals[claim])
            chosen += sorted(own, key=lambda claim: len(claim.text))[:_KEY_CLAIMS]
        await self.formaliser.formalise(list(dict.fromkeys(chosen)), model)
        formal = [history.claims[c.id] for c in chosen if history.claims[c.id].logic]
        if formal:
            said = " ".join(claim.text for claim in formal)
            is_rule = model.part(Translator).looks_like_rule
            rules = (s for claim in formal for s in statements_of(claim.logic) if not s.is_fact)
            ruled = frozenset().union(*(words_of(lit) for rule in rules for lit in rule.literals))

            def can_meet(claim: Claim) -> bool:
                """A member's fact meets a new fact only as its rival, which is in logic by now."""
                return claim.turn == 0 or bool(ruled & terms(claim.text)) or is_rule(claim.text)

            await self.formaliser.formalise_around(said, model, USER, translations, can_meet)
        await self.find_conflicts()

    def _is_open(self, claim: Claim) -> bool:
        """Code has not already worked it out, and it is no plan."""
        cited = (self._history.sources[id] for id in claim.sources)
        is_computed = claim.cites and any(source.is_computed for source in cited)
        return claim.status != "derived" and claim.kind != "proposal" and not is_computed

    def _rivals(self, claim: Claim) -> list[Claim]:
        """What others have said on the very same point, in a way that may not agree."""
        history, is_quoted = self._history, claim.status == "supported"
        given = (history.claims[s.id] for s in history.known_to("") if s.id in history.claims)
        others = [*self.recall.near(claim.text, _RIVAL), *islice(given, _GIVEN)]
        return [
            other
            for other in others
            if other.by != claim.by and not (is_quoted and other.id in claim.sources)
            if self._is_open(other) and embedder.similarity(claim.text, other.text) >= _RIVAL
            if not same(claim.text, other.text)
        ][:2]

    async def find_conflicts(self) -> None:
        """Around each claim that has come into logic since the last search."""
        history = self._history
        changed = dict.fromkeys(history.changes[self._searched :])
        self._searched = len(history.changes)
        ids = [id for id in changed if history.claims[id].logic and id not in history.withdrawn]
        try:
            await self.reasoner.find_conflicts(ids)
        except LogicError as error:
            history.note(f"Conflicts were not looked for. {error}")

    async def consistency(self, sentences: Sequence[str], model: Gateway) -> Solved:
        """Of these sentences alone, whatever the graph holds."""
        results = await model.part(Translator).statements(sentences, model, Vocabulary())
        pairs = zip(sentences, results, strict=True)
        read = {text: logic for text, logic in pairs if not isinstance(logic, LogicError)}
        found = await asyncio.to_thread(contradictions, list(read.values()), self.sandbox)
        return Solved(
            logic={text: written(logic) for text, logic in read.items()},
            conflicts=tuple(tuple(list(read)[n] for n in clash.origins) for clash in found),
        )

    def _as_logic(self, question: str) -> Query | None:
        with suppress(LogicError):
            query = parse_query(question.strip().rstrip("?."))
            known = self._index.vocabulary.predicates
            if all(literal.args or literal.relation in known for literal in query.literals):
                return query
        return None

    async def _rows_about(
        self, question: str, model: Gateway, viewer: str, notes: list[str]
    ) -> list[Claim]:
        """Claims that share a word with the question and its meaning, sourced ones first."""
        if self._settings.cypher == "model":
            try:
                return await self._rows_by_model(question, model, viewer)
            except BadReplyError as error:
                notes.append(f"The model's Cypher was not used. {error}")
        wanted = terms(question)
        found = {c.text: c for c in self.graph.mentioning(wanted, viewer, _CANDIDATES)[::-1]}
        exact = [text for text in reversed(found) if wanted <= terms(text)]
        near = exact or [
            text
            for text in embedder.nearest(question, list(found))
            if embedder.similarity(question, text) >= _RELEVANT
        ]
        return sorted((found[text] for text in near), key=lambda claim: not claim.is_backed)

    async def _rows_by_model(self, question: str, model: Gateway, viewer: str) -> list[Claim]:
        """Only the ids are used, so that the answer is still made of claims."""
        history, ids = self._history, list[object]()

        def run(reply: Cypher) -> None:
            try:
                ids[:] = [row[0] for row in self.graph.cypher(reply.cypher, viewer).rows]
            except InputError as error:
                raise ValueError(str(error)) from error
            if not all(isinstance(id, str) and id in history.claims for id in ids):
                raise ValueError("The first column must be a claim's id, as in RETURN c.id.")

        prompt = render("logic/cypher", question=question, terms=sorted(terms(question)))
        await model.fill("cypher", [HumanMessage(prompt)], Cypher, 200, check=run)
        claims = (history.claims[str(id)] for id in dict.fromkeys(ids))
        shown = (claim for claim in claims if claim.is_open_to(viewer) and not claim.internal)
        return [claim for claim in shown if claim.status != "retracted"]

    def _listing(
        self, question: str, rows: list[Claim], notes: list[str], verdict: Verdict | None = None
    ) -> Answer:
        proof = tuple(map(wording.premise, rows[:_SHOWN]))
        return self.reasoner.cited(
            Answer(
                question=question,
                answer=wording.quoted(proof) or "The graph holds nothing on this.",
                verdict=verdict if len(rows) >= self._settings.graph_rows else "unknown",
                route="graph",
                proof=proof,
                notes=tuple(notes),
            )
        )


def is_on_a_topic(question: str) -> bool:
    """It only asks for a list of claims."""
    return _ON_A_TOPIC.match(question.strip()) is not None


def _needs_solver(claim: Claim, translator: Translator) -> bool:
    is_rule = any("->" in line or ":-" in line for line in claim.logic)
    is_rule |= (
        claim.status == "given" and not claim.logic and translator.looks_like_rule(claim.text)
    )
    return is_rule or claim.status == "disputed"
