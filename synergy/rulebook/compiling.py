"""A strong model compiles a policy: a vocabulary, two translations, and a check of meaning.

Neither translation sees the other. clingo looks for cases on which they differ, and the checker
gets those, the policy, and the first as code reads it back. Faults are revised once, and what is
still wrong becomes `untranslated`. A second file is compiled in the terms of the first, so a new
case never has the policy compiled again.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from synergy.concurrency import together
from synergy.errors import LogicError
from synergy.models.gateway import Gateway
from synergy.models.shapes import Shape
from synergy.prompts import render
from synergy.rulebook import drafts, review
from synergy.rulebook.book import Book
from synergy.rulebook.drafts import LeftOut, NewKind, NewRule, NewTerm, NewThing, RuleFault
from synergy.rulebook.passages import Outline
from synergy.rulebook.written import Rule, Rulebook, Untranslated

_DIFFERENCES = 12
_MAX_TOKENS = 16_000


class Terms(Shape):
    kinds: list[NewKind]
    things: list[NewThing]
    terms: list[NewTerm]


class Rules(Shape):
    rules: list[NewRule]
    untranslated: list[LeftOut]
    background: list[int]


class SecondRules(Rules):
    pass


class RevisedRules(Rules, Terms):
    pass


R = TypeVar("R", bound=Rules)


@dataclass(frozen=True)
class Compiler:
    outline: Outline
    base: Rulebook
    """What was compiled before it. Its terms are reused, and its rules can be overridden."""
    model: Gateway

    async def compile(self, in_use: Sequence[str] = ()) -> Rulebook:
        """Raises LogicError if the model finds no rule or fact in it."""
        vocabulary = await self._vocabulary(in_use)
        if not (vocabulary.terms or self.base.terms):
            raise LogicError("The model found no rule or fact in it.")
        work = (self._rules(vocabulary, shape, []) for shape in (Rules, SecondRules))
        (draft, first), (_, second) = await together(work, 2)
        faults, differences = await self._faults(first, second)
        if faults:
            said = [
                f"{fault.rule or 'missing'} {fault.passages}: {fault.problem}" for fault in faults
            ]
            earlier = [AIMessage(draft), HumanMessage(render("rulebook/revise", faults=said))]
            _, first = await self._rules(vocabulary, RevisedRules, earlier)
            faults, differences = await self._faults(first, second)
        found = self._without(faults, first)
        if not (found.rules or found.untranslated):
            raise LogicError("The model found no rule or fact in it.")
        return found.model_copy(update={"differences": tuple(differences)})

    async def _vocabulary(self, in_use: Sequence[str]) -> Rulebook:
        def read(reply: Terms) -> Rulebook:
            return drafts.declared(reply.kinds, reply.things, reply.terms)

        def problems(reply: Terms) -> list[str]:
            return drafts.problems(read(reply), self.base)

        base = drafts.for_a_model(self.base)
        messages = self._messages("vocabulary", base=base, in_use=in_use)
        check = drafts.until_last(problems)
        reply = await self.model.fill("vocabulary", messages, Terms, self._room, check=check)
        return drafts.sound(read(reply), self.base)

    async def _rules(
        self, vocabulary: Rulebook, shape: type[R], earlier: Sequence[BaseMessage]
    ) -> tuple[str, Rulebook]:
        """The reply as it came, and the rulebook that it makes."""

        def problems(reply: R) -> list[str]:
            found = self._read(reply, vocabulary)
            unplaced = drafts.numbers(self._unplaced(found).quotes, self.outline.passages)
            said = [f"Passages {unplaced} are in no rule, nor in untranslated or background."]
            return drafts.problems(found, self.base) + said * bool(unplaced)

        messages = self._messages(
            "rules",
            vocabulary=drafts.for_a_model(self.base + vocabulary),
            has_base=bool(self.base.rules),
            is_second=shape is SecondRules,
        )
        check = drafts.until_last(problems)
        reply = await self.model.fill(
            "rules", [*messages, *earlier], shape, self._room, check=check
        )
        found = drafts.sound(self._read(reply, vocabulary), self.base)
        if (unplaced := self._unplaced(found)).quotes:
            found += Rulebook(untranslated=(unplaced,))
        return reply.model_dump_json(), found

    def _read(self, reply: Rules, vocabulary: Rulebook) -> Rulebook:
        passages = self.outline.passages
        if isinstance(reply, RevisedRules):
            new = drafts.declared(reply.kinds, reply.things, reply.terms)
            both = vocabulary + new
            kinds = {kind.kind: kind for kind in both.kinds}.values()
            things = {thing.thing: thing for thing in both.things}.values()
            terms = {drafts.term_name(term.term): term for term in both.terms}.values()
            vocabulary = Rulebook(kinds=(*kinds,), things=(*things,), terms=(*terms,))
        rules = tuple(
            Rule(
                id=rule.id,
                quotes=drafts.quotes(rule.passages, passages),
                logic=rule.logic,
                overrides=tuple(rule.overrides),
                strict=rule.strict,
            )
            for rule in reply.rules
        )
        found = vocabulary + Rulebook(
            rules=rules, untranslated=drafts.left_out(reply.untranslated, passages)
        )
        background = (
            p for p in drafts.quotes(reply.background, passages) if p not in found.passages
        )
        return found + Rulebook(background=tuple(background))

    def _unplaced(self, found: Rulebook) -> Untranslated:
        placed = set(found.passages)
        return Untranslated(
            quotes=tuple(passage for passage in self.outline.passages if passage not in placed),
            why="The model passed over it.",
            affects=tuple(Book(self.base + found).vocabulary.terms),
        )

    async def _faults(self, first: Rulebook, second: Rulebook) -> tuple[list[RuleFault], list[str]]:
        """What a checker finds, and the cases on which the two differ. It sees no logic."""
        base, passages = self.base, self.outline.passages
        rival = drafts.sound(first.model_copy(update={"rules": second.rules}), base)
        try:
            found = await asyncio.to_thread(review.differences, base + first, base + rival)
        except LogicError as error:
            found = [f"The two translations could not be compared. {error}"]
        prompt = render(
            "rulebook/check",
            outline=self.outline.text,
            background=drafts.numbers(first.background, passages),
            untranslated=[
                f"{drafts.numbers(left.quotes, passages)} {', '.join(left.affects) or 'none'}"
                for left in first.untranslated
            ],
            differences=found[:_DIFFERENCES],
            terms=list(Book(base + first).vocabulary.terms),
            **drafts.read_back(first, base, passages),
        )
        reply = await self.model.fill("read back", [HumanMessage(prompt)], drafts.RuleFaults, 2000)
        return reply.faults, found

    def _without(self, faults: Sequence[RuleFault], found: Rulebook) -> Rulebook:
        """What is still wrong after one revision is given up."""
        ids, terms = {rule.id for rule in found.rules}, Book(self.base + found).vocabulary.terms
        missing = (
            Untranslated(
                quotes=drafts.quotes(fault.passages, self.outline.passages)
                or self.outline.passages[:1],
                why=fault.problem,
                affects=tuple(terms.keys() & map(drafts.term_name, fault.affects) or terms),
            )
            for fault in faults
            if fault.rule not in ids
        )
        found += Rulebook(untranslated=tuple(missing))
        return drafts.without(found, self.base, {fault.rule: fault.problem for fault in faults})

    def _messages(self, name: str, **values: object) -> list[BaseMessage]:
        prompt = render(f"rulebook/{name}", outline=self.outline.text, **values)
        return [SystemMessage(render("rulebook/notation")), HumanMessage(prompt)]

    @property
    def _room(self) -> int:
        return min(2000 + len(self.outline.text), _MAX_TOKENS)
