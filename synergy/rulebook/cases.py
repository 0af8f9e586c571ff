"""A question, and what is said beside it, put into a rulebook's terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from synergy.errors import LogicError
from synergy.models.gateway import Gateway
from synergy.models.shapes import Shape
from synergy.prompts import render
from synergy.rulebook import answers, drafts
from synergy.rulebook.book import Book, concluded
from synergy.rulebook.drafts import LeftOut, NewTerm, NewThing, RuleFault
from synergy.rulebook.formulas import Name, parts, uses
from synergy.rulebook.written import Passage, Rule, Rulebook, Untranslated

QUERY = "query"
_CONTEXT = 3000


class Said(NamedTuple):
    role: Literal["question", "supposed", "known"]
    passage: Passage


class Case(NamedTuple):
    query: str
    """In the notation. Empty if the question is not one for the rulebook."""
    facts: Rulebook = Rulebook()
    """What is said, with any new things. What could not be read is its `untranslated`."""


class CaseReader(Protocol):
    can_compile: bool
    """Whether its model may compile a policy. Any model may use one that is compiled."""

    async def read(
        self, said: Sequence[Said], query: str, rulebook: Rulebook, model: Gateway
    ) -> Case:
        """`query` is the question, if that is in the notation. May raise LogicError."""


def in_notation(said: Sequence[Said], rulebook: Rulebook) -> tuple[Rulebook, list[Said]]:
    """Those that are written in the rulebook's notation, as its rules, and the rest."""
    lines = {
        n: Rule(id=f"line {n}", quotes=(p,), logic=p.text, strict=True, supposed=role == "supposed")
        for n, (role, p) in enumerate(said)
        if role != "question"
    }
    read = Book(rulebook + Rulebook(rules=tuple(lines.values()))).statements
    rules = {n: rule for n, rule in lines.items() if rule.id in read}
    return Rulebook(rules=tuple(rules.values())), [s for n, s in enumerate(said) if n not in rules]


class NewFact(Shape):
    passages: list[int]
    logic: str


class CaseInTerms(Shape):
    things: list[NewThing]
    terms: list[NewTerm]
    facts: list[NewFact]
    unread: list[LeftOut]
    query: str


class ModelCaseReader(CaseReader):
    """One call writes the logic. Another sees only the words and what code reads back."""

    can_compile = True

    async def read(
        self, said: Sequence[Said], query: str, rulebook: Rulebook, model: Gateway
    ) -> Case:
        reading = _Reading(said, query, rulebook, model)
        draft, case = await reading.write([])
        if faults := await reading.faults(case):
            problems = " ".join(f"{fault.rule}: {fault.problem}" for fault in faults)
            _, case = await reading.write(
                [AIMessage(draft), HumanMessage(render("repair", problem=problems))]
            )
            faults = await reading.faults(case)
        ids = {rule.id for rule in case.facts.rules}
        for fault in (fault for fault in faults if fault.rule not in ids):
            raise LogicError(f"The logic says something else. {fault.problem}")
        return Case(
            case.query, drafts.without(case.facts, rulebook, {f.rule: f.problem for f in faults})
        )


@dataclass(frozen=True)
class _Reading:
    said: Sequence[Said]
    query: str
    rulebook: Rulebook
    model: Gateway

    @property
    def _passages(self) -> list[Passage]:
        return [passage for _, passage in self.said]

    @property
    def _numbered(self) -> list[tuple[int, str, str]]:
        return [(n, role, passage.text) for n, (role, passage) in enumerate(self.said, 1)]

    async def write(self, earlier: Sequence[BaseMessage]) -> tuple[str, Case]:
        prompt = render(
            "rulebook/case",
            rulebook=drafts.for_a_model(self.rulebook),
            passages=self._numbered,
            is_formal=bool(self.query),
        )
        messages = [SystemMessage(render("rulebook/notation")), HumanMessage(prompt), *earlier]
        check, room = drafts.until_last(self._problems), 1500 + 60 * len(self.said)
        reply = await self.model.fill("case", messages, CaseInTerms, room, check=check)
        facts = drafts.sound(self._facts(reply), self.rulebook)
        if passed_over := self._passed_over(facts):
            everything = tuple(Book(self.rulebook + facts).vocabulary.terms)
            left = Untranslated(quotes=passed_over, why="It was not read.", affects=everything)
            facts += Rulebook(untranslated=(left,))
        return reply.model_dump_json(), Case(self.query or reply.query, facts)

    async def faults(self, case: Case) -> list[RuleFault]:
        if not case.query:
            return []
        book = Book(self.rulebook + case.facts)
        asking = answers.question(case.query, book)
        shown = drafts.read_back(case.facts, self.rulebook, self._passages)
        if not self.query:
            own = [number for number, role, _ in self._numbered if role == "question"]
            shown["readings"] = [*shown["readings"], (QUERY, own[-1:], asking.in_words(book))]
        elif not case.facts.rules:
            return []
        terms = {use.term for use in uses(asking.formula)}
        named = {part for part in parts(asking.formula) if isinstance(part, Name)}
        rules = (
            c.rule
            for c in sorted(book.clauses, key=lambda clause: clause.is_fact)
            if any(use.term in terms or not named.isdisjoint(use.args) for use in concluded(c))
        )
        quoted = (q for rule in rules if rule in self.rulebook.rules for q in rule.quotes)
        policy = " ".join(dict.fromkeys(quote.text for quote in quoted))[:_CONTEXT]
        prompt = render("rulebook/check_case", policy=policy, passages=self._numbered, **shown)
        reply = await self.model.fill("read back", [HumanMessage(prompt)], drafts.RuleFaults, 800)
        return reply.faults

    def _facts(self, reply: CaseInTerms) -> Rulebook:
        supposed = {number for number, role, _ in self._numbered if role == "supposed"}
        rules = tuple(
            Rule(
                id=f"fact {number}",
                quotes=drafts.quotes(fact.passages, self._passages),
                logic=fact.logic,
                supposed=not supposed.isdisjoint(fact.passages),
            )
            for number, fact in enumerate(reply.facts, 1)
        )
        unread = drafts.left_out(reply.unread, self._passages)
        return drafts.declared((), reply.things, reply.terms) + Rulebook(
            rules=rules, untranslated=unread
        )

    def _passed_over(self, facts: Rulebook) -> tuple[Passage, ...]:
        return tuple(p for role, p in self.said if role == "supposed" and p not in facts.passages)

    def _problems(self, reply: CaseInTerms) -> list[str]:
        facts = self._facts(reply)
        found = drafts.problems(facts, self.rulebook)
        if not (query := self.query or reply.query):
            return []
        if passed_over := drafts.numbers(self._passed_over(facts), self._passages):
            found.append(f"Passages {passed_over} are supposed, so put them in facts or in unread.")
        try:
            answers.question(query, Book(self.rulebook + facts))
        except LogicError as error:
            found.append(f"{QUERY}: {error}")
        return found
