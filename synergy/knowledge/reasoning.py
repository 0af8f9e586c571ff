"""A query answered from the graph or by the solver, and the search for contradictions."""

import asyncio
from collections.abc import Callable, Iterable, Sequence

from synergy.journal.events import Disputed
from synergy.journal.views import ClaimLog
from synergy.knowledge import supposing, wording
from synergy.knowledge.graph import ClaimGraph
from synergy.knowledge.relevance import MAX_FACTS, Relevant
from synergy.knowledge.rule_files import phrases
from synergy.knowledge.rule_index import RuleIndex
from synergy.logic.missing import missing, unify
from synergy.logic.names import is_variable
from synergy.logic.proof import Outcome, Step, contradictions, prove
from synergy.logic.sandbox import Sandbox
from synergy.logic.statements import AspRule, Literal, Premise, Query, Statement
from synergy.records import USER, Answer, Claim


class Reasoner:
    def __init__(
        self, history: ClaimLog, graph: ClaimGraph, index: RuleIndex, sandbox: Sandbox
    ) -> None:
        self._history, self._graph = history, graph
        self._index, self._sandbox = index, sandbox

    def look_up(self, question: str, query: Query, viewer: str, enough: int) -> Answer | None:
        """The answer, if enough plain facts state it and no rule or dispute touches it."""
        if query.joint != "&" or (query.variables and query.literals[1:]):
            return None
        if supposing.supposed(self._history):
            return None
        relevant = Relevant(self._graph, self._index, viewer)
        steps: list[Step] = []
        claims: list[Claim] = []
        names: list[str] = []
        is_true = True
        for literal in query.literals:
            if literal.comparison or self._index.decides(literal, viewer):
                return None
            stated = [
                (self._history.claims[id], said)
                for id in dict.fromkeys(fact.claim for fact in relevant.facts(literal))
                for said in _facts(self._index.premise(id))
                if said.relation == literal.relation and unify(literal.args, said.args) is not None
            ]
            senses = {(said.negated, said.comparison) for _, said in stated}
            if len(stated) < enough or len(senses) > 1 or relevant.cut:
                return None
            negated, value = senses.pop()
            is_value = value is not None and value.op == "="
            if (query.wants == "value") != is_value or (value and not is_value):
                return None
            if any(claim.status == "disputed" for claim, _ in stated):
                return None
            is_true &= negated == literal.negated
            for claim, said in stated:
                steps.append(Step((said,), (len(claims),), stated=True))
                claims.append(claim)
                names += (
                    [value.quantity] if value else (unify(literal.args, said.args) or {}).values()
                )
        if query.variables and not is_true:
            return None
        outcome = Outcome("true" if is_true else "false", tuple(steps), tuple(dict.fromkeys(names)))
        return self.cited(wording.answer(question, query, outcome, claims, (), "graph"))

    async def solve(
        self,
        question: str,
        query: Query,
        viewer: str = "",
        counts: Callable[[Claim], bool] = lambda claim: True,
    ) -> Answer:
        if reason := supposing.unusable(self._history, self._index, query):
            return supposing.not_applied(question, reason)
        relevant = self._gathered(query.literals, viewer, together=query.joint == "&")
        relevant.claims |= dict.fromkeys(claim.id for claim in supposing.supposed(self._history))
        changed = supposing.Overruled(*self._premises(relevant, counts))
        claims, premises = changed.claims, changed.premises
        outcome = await asyncio.to_thread(prove, premises, query, self._sandbox)
        lacking: list[Literal] = []
        if outcome.verdict == "unknown" and query.wants != "value":
            parts = (p.outline if isinstance(p, AspRule) else p for ps in premises for p in ps)
            lacking = missing(query, [p for p in parts if p and not p.is_fact], outcome.known)
        if outcome.verdict == "conflict" or outcome.disputed_names:
            await self._dispute(claims, premises)
        now = self._history.claims
        current = [c.model_copy(update={"status": now[c.id].status}) for c in claims]
        said = phrases(self._history)
        answer = self.cited(
            wording.answer(question, query, outcome, current, lacking, "solver", said)
        )
        if reason := changed.doubt(answer):
            answer = supposing.not_applied(question, reason)
        notes = [f"Only {MAX_FACTS:,} of the facts that bear on this were used."] * relevant.cut
        return answer.model_copy(update={"notes": (*changed.notes, *notes)})

    async def find_conflicts(self, ids: Sequence[str]) -> None:
        """Among what everyone may see, around these claims."""
        parts = [part for id in ids for part in self._index.premise(id)]
        goals = [lit for part in parts if isinstance(part, Statement) for lit in part.literals]
        for rule in (part for part in parts if isinstance(part, AspRule)):
            goals += rule.patterns
        if goals:
            relevant = self._gathered(list(dict.fromkeys(goals)), USER)
            await self._dispute(*self._premises(relevant, lambda claim: True))

    def orders(self, query: Query, viewer: str) -> list[Literal]:
        """The statements of order that bear on the query."""
        _, premises = self._premises(self._gathered(query.literals, viewer), lambda claim: True)
        said = (part for premise in premises for part in premise if isinstance(part, Statement))
        literals = [*(literal for part in said for literal in part.literals), *query.literals]
        return [literal for literal in literals if literal.is_order]

    def bearing_on(
        self, goals: Sequence[Literal], viewer: str
    ) -> tuple[list[Claim], list[Premise]]:
        """The facts and rules that can lead to the goals. Each claim's premise has its position."""
        return self._premises(self._gathered(goals, viewer), lambda claim: True)

    def cited(self, answer: Answer) -> Answer:
        claims = [self._history.claims[step.claim] for step in answer.proof if step.claim]
        cited = dict.fromkeys(source for claim in claims for source in claim.sources)
        return answer.model_copy(update={"sources": tuple(self._history.sources[s] for s in cited)})

    def _gathered(self, goals: Sequence[Literal], viewer: str, together: bool = False) -> Relevant:
        relevant = Relevant(self._graph, self._index, viewer)
        relevant.gather(goals, together)
        return relevant

    def _premises(
        self, relevant: Relevant, counts: Callable[[Claim], bool]
    ) -> tuple[list[Claim], list[Premise]]:
        """Each claim's premise has its position. What the words say comes after them."""
        history = self._history
        found = (history.claims[id] for id in sorted(relevant.claims, key=history.place))
        claims = list(filter(counts, found))
        premises = [self._index.premise(claim.id) for claim in claims]
        # What a name says of its bearer comes in with the claim that has the name, or not at all.
        left_out = (
            self._index.premise(id) for id in relevant.claims if not counts(history.claims[id])
        )
        strangers = _subjects(left_out) - _subjects(premises)
        links = [(link,) for link in relevant.links if not _subjects([(link,)]) & strangers]
        return claims, [*premises, *(link for link in links if not _is_idle(link[0], premises))]

    async def _dispute(self, claims: Sequence[Claim], premises: Sequence[Premise]) -> None:
        for found in await asyncio.to_thread(contradictions, premises, self._sandbox):
            blamed = [claims[n] for n in found.origins if n < len(claims)]
            ids = tuple(claim.id for claim in blamed)
            if ids and not any(claim.audience for claim in blamed):
                disputed = Disputed(claims=ids, about=wording.subject(found.about, blamed))
                self._history.record(disputed, disputed.key)


def _is_idle(link: Statement, premises: Sequence[Premise]) -> bool:
    """A name that nothing bears would only put in doubt what a program derives."""
    parts = [part for premise in premises for part in premise] if link.conditions else []
    programs = (part.outline for part in parts if isinstance(part, AspRule) and part.outline)
    derived = {literal.predicate for rule in programs for literal in rule.conclusions}
    if derived.isdisjoint(lit.predicate for lit in link.conclusions):
        return False
    stated = (lit for part in parts if isinstance(part, Statement) for lit in part.conclusions)
    borne = derived | {literal.predicate for literal in stated}
    return borne.isdisjoint(literal.predicate for literal in link.conditions)


def _subjects(premises: Iterable[Premise]) -> set[str]:
    stated = (part for premise in premises for part in premise if isinstance(part, Statement))
    names = (name for part in stated for literal in part.literals for name in literal.things[:1])
    return {name for name in names if not is_variable(name)}


def _facts(premise: Premise) -> list[Literal]:
    stated = (part for part in premise if isinstance(part, Statement) and part.is_fact)
    return [literal for statement in stated for literal in statement.conclusions]
