"""A question answered from the graph or, where the graph is not enough, by the solver."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from synergy.errors import LogicError
from synergy.journal.events import Formalised
from synergy.journal.history import History
from synergy.knowledge import wording
from synergy.knowledge.graph import ClaimGraph
from synergy.language.words import AUXILIARIES, terms, words
from synergy.logic.fidelity import is_general
from synergy.logic.notation import Literal, key, parse_query, parse_statement
from synergy.logic.proof import prove
from synergy.logic.sandbox import Sandbox
from synergy.logic.translate import translate_question, translate_statement
from synergy.models import embedder
from synergy.models.gateway import Gateway
from synergy.records import Answer, Claim, ProofStep, Verdict

_CANDIDATES = 50
_RELEVANT = 0.5
_SHOWN = 4
_IN_REACH = 2000


class Knowledge:
    def __init__(self, history: History, enough_rows: int) -> None:
        self.graph = ClaimGraph(history)
        self._history = history
        self._enough_rows = enough_rows
        self._sandbox = Sandbox()

    def close(self) -> None:
        self.graph.close()
        self._sandbox.close()

    async def ask(self, question: str, model: Gateway, viewer: str, translations: int) -> Answer:
        """`translations` bounds how many claims the model may put into logic for this question."""
        query = _as_logic(question)
        rows = [] if query else self._rows_about(question, viewer)
        opener = "".join(words(question)[:1])
        is_open = not query and opener not in AUXILIARIES and question.rstrip().endswith("?")
        is_open |= not query and opener in ("who", "which", "what", "why", "how", "when", "where")
        settled = len(rows) >= self._enough_rows and not any(map(_needs_solver, rows))
        if is_open and (settled or opener not in ("who", "which", "what")):
            return self._listing(question, rows, [])
        try:
            query = query or await translate_question(question, model)
        except LogicError as error:
            return self._listing(
                question, rows, [f"The question was not formalised: {error}"], "unknown"
            )
        notes = await self._formalise_around(question, model, viewer, translations)
        try:
            answer = self._look_up(question, query, viewer) or await self.solve(
                question, query, viewer
            )
        except LogicError as error:
            return self._listing(question, rows, [*notes, str(error)], "unknown")
        if answer.verdict == "unknown" and rows:
            related = self._listing(question, rows, [])
            text = f"{answer.answer} Related: {related.answer}"
            answer = answer.model_copy(update={"answer": text, "sources": related.sources})
        return answer.model_copy(update={"notes": tuple(notes)})

    async def solve(self, question: str, query: Sequence[Literal], viewer: str = "") -> Answer:
        stated = [
            (c, parse_statement(s)) for c in self.graph.behind(query, viewer) for s in c.logic
        ]
        outcome = await asyncio.to_thread(prove, [s for _, s in stated], query, self._sandbox)
        proof = wording.proof(outcome, stated)
        text = wording.verdict(outcome.verdict, query, outcome.names, proof, question)
        return self._cited(
            Answer(
                question=question, answer=text, verdict=outcome.verdict, route="solver", proof=proof
            )
        )

    def _rows_about(self, question: str, viewer: str) -> list[Claim]:
        """Claims that share a word with the question and its meaning, sourced ones first."""
        wanted = terms(question)
        found = {
            claim.text: claim for claim in self.graph.mentioning(wanted, viewer, _CANDIDATES)[::-1]
        }
        relevant = [
            found[text]
            for text in embedder.nearest(question, list(found))
            if wanted <= terms(text) or embedder.similarity(question, text) >= _RELEVANT
        ]
        return sorted(relevant, key=lambda claim: claim.status == "assumed")

    def _listing(
        self, question: str, rows: list[Claim], notes: list[str], verdict: Verdict | None = None
    ) -> Answer:
        proof = tuple(map(wording.premise, rows[:_SHOWN]))
        return self._cited(
            Answer(
                question=question,
                answer=wording.quoted(proof) or "The graph holds nothing on this.",
                verdict=verdict if len(rows) >= self._enough_rows else "unknown",
                route="graph",
                proof=proof,
                notes=tuple(notes),
            )
        )

    def _look_up(self, question: str, query: Sequence[Literal], viewer: str) -> Answer | None:
        """The answer, if enough plain facts state it and no rule or dispute touches it."""
        proof: list[ProofStep] = []
        verdict: Verdict = "true"
        for literal in query:
            stated = self.graph.stating(literal.predicate, viewer)
            rows = [row for row in stated if row.args == tuple(map(key, literal.args))]
            claims = [self._history.claims[row.claim] for row in rows]
            if (
                literal.comparison
                or len(rows) < self._enough_rows
                or any(row.ruled for row in stated)
                or len({row.negated for row in rows}) > 1
                or any(
                    claim.status == "disputed" or "=" in "".join(claim.logic) for claim in claims
                )
            ):
                return None
            verdict = verdict if rows[0].negated == literal.negated else "false"
            proof += [step for step in map(wording.premise, claims) if step not in proof]
        text = wording.verdict(verdict, query, (), proof, question)
        return self._cited(
            Answer(
                question=question, answer=text, verdict=verdict, route="graph", proof=tuple(proof)
            )
        )

    async def _formalise_around(
        self, question: str, model: Gateway, viewer: str, most: int
    ) -> list[str]:
        """Put the claims near the question into logic, and say which stay as text."""
        notes, skipped = [], 0
        near = self.graph.around(question, viewer, _IN_REACH)
        for claim in sorted(near, key=lambda claim: claim.status != "given"):
            done = self._history.find(Formalised, f"logic/{claim.id}")
            if done is None:
                logic, reason = _written_in_logic(claim.text), None
                if not logic and most == 0:
                    skipped += 1
                    continue
                if not logic:
                    most -= 1
                    try:
                        logic = (str(await translate_statement(claim.text, model)),)
                    except LogicError as error:
                        reason = str(error)
                done = Formalised(claim=claim.id, logic=logic, reason=reason)
                self._history.record(done, f"logic/{claim.id}")
            if done.reason:
                notes.append(f'Not formalised: "{claim.text}" {done.reason}')
        if skipped:
            notes.append(f"{skipped} less related claims were not formalised.")
        return notes

    def _cited(self, answer: Answer) -> Answer:
        claims = [self._history.claims[step.claim] for step in answer.proof if step.claim]
        cited = dict.fromkeys(source for claim in claims for source in claim.sources)
        return answer.model_copy(update={"sources": tuple(self._history.sources[s] for s in cited)})


def _needs_solver(claim: Claim) -> bool:
    is_rule = any("->" in line for line in (*claim.logic, claim.text))
    return (
        claim.status == "disputed"
        or is_rule
        or (claim.status == "given" and is_general(claim.text))
    )


def _as_logic(question: str) -> tuple[Literal, ...]:
    with suppress(LogicError):
        return parse_query(question.strip().rstrip("?."))
    return ()


def _written_in_logic(sentence: str) -> tuple[str, ...]:
    with suppress(LogicError):
        return (str(parse_statement(sentence.rstrip("."))),)
    return ()
