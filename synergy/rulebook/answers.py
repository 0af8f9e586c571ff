"""A question put to a rulebook: its verdict and proof, or the fewest facts that would settle it."""

import re
from dataclasses import dataclass, field, replace

from synergy.errors import LogicError
from synergy.records import ProofStep, Verdict
from synergy.rulebook import syntax
from synergy.rulebook.algebra import Sum
from synergy.rulebook.book import Book, concluded
from synergy.rulebook.circuit import NO, YES
from synergy.rulebook.formulas import Formula, Over, Use, free_variables, negated, parts, uses
from synergy.rulebook.grounding import Grounding
from synergy.rulebook.instances import Instance, Truth, Why
from synergy.rulebook.proofs import Proof
from synergy.rulebook.type_check import typed
from synergy.rulebook.unknowns import Open
from synergy.rulebook.words import Words, asked, listed, sentence
from synergy.rulebook.written import YES_OR_NO, Passage, Untranslated

_TRIED = 4
"""Possible answers for which the fewest facts are sought."""


@dataclass(frozen=True)
class Question:
    formula: Formula
    wants: str
    """One of "whether", "which", "count" and "value"."""

    def in_words(self, book: Book) -> str:
        words = Words.of_variables(book.vocabulary, self.formula)
        if self.wants in ("which", "count"):
            which = words.introduced("which", free_variables(self.formula)[0])
            lead = "how many are there, and " * (self.wants == "count")
            return sentence(f"{lead}for {which} is it true that {words(self.formula)}?")
        lead = "What is" if self.wants == "value" else "Is it true that"
        return f"{lead} {words(self.formula)}?"


@dataclass(frozen=True)
class Result:
    verdict: Verdict
    text: str
    names: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    """Questions to ask, the next one first."""
    steps: tuple[ProofStep, ...] = ()
    quoted: dict[int, Passage] = field(default_factory=dict)
    """For each step that is a passage."""
    notes: tuple[str, ...] = ()


def question(text: str, book: Book) -> Question:
    """From the notation. Raises LogicError."""
    prefix = re.match(r"\s*(count|value):", text)
    rest = text[prefix.end() if prefix else 0 :].strip().rstrip("?")
    formula, type = typed(syntax.formula(rest), book.vocabulary)
    if len(variables := free_variables(formula)) > (type == YES_OR_NO):
        raise LogicError("A question can have one free variable, and none if it asks for a value.")
    if type != YES_OR_NO or not variables:
        return Question(formula, "whether" if type == YES_OR_NO else "value")
    return Question(formula, "count" if prefix and prefix[1] == "count" else "which")


def answer(book: Book, asking: Question) -> Result:
    try:
        return _Answering(book, asking).result()
    except RecursionError:
        raise LogicError("The rules rest on one another too deeply.") from None


class _Answering:
    def __init__(self, book: Book, asking: Question) -> None:
        self._asking, self._formula = asking, asking.formula
        self._grounding = grounding = Grounding(book)
        self._circuit, self._words = grounding.circuit, grounding.words({})
        self._goals = self._candidates()
        grounding.finish()
        self._theory = grounding.theory
        self._askable = list(grounding.unknowns.open.values())
        self._notes: list[str] = []

    def result(self) -> Result:
        if (clash := self._circuit.core([], self._theory)) is not None:
            return self._conflict(clash)
        if not (proved := self._proved()) or self._asking.wants in ("which", "count"):
            self._widen()
            proved = self._proved()
        found = self._settled(proved) if proved else self._unknown()
        notes = [
            f"Replaced: that {self._grounding.words(i.binding)(i.clause.conclusion)}."
            for i in self._grounding.replaced
            if i.clause
        ]
        return replace(found, notes=tuple(dict.fromkeys([*self._notes, *notes])))

    def _candidates(self) -> list[tuple[str, Truth, str]]:
        """Each possible answer: its name, when it is the answer, and what it says."""
        grounding, formula, words = self._grounding, self._formula, self._words
        if self._asking.wants == "whether":
            node, why = grounding.truth(formula, {})
            yes, no = Truth(node, why), Truth(-node, why)
            return [("Yes", yes, words(formula)), ("No", no, words(formula, False))]
        if self._asking.wants == "value":
            values = [(Proof(grounding).value(c, formula), c) for c in grounding.cases(formula, {})]
            return [(v, Truth(c.guard, c.why), f"{words(formula)} is {v}") for v, c in values if v]
        (variable,) = free_variables(formula)
        found = [
            (thing.text, grounding.truth(formula, own), grounding.words(own)(formula))
            for thing in grounding.named(variable.kind)
            for own in [{variable.letter: thing}]
        ]
        node, why = grounding.truth(some := Over("some", variable, (formula,)), {})
        return [*found, ("None", Truth(-node, why), words(some, False))]

    def _proved(self) -> list[tuple[str, Truth, str]]:
        doubts = self._circuit.possible(self._theory, [-goal.node for _, goal, _ in self._goals])
        return [goal for goal in self._goals if -goal[1].node not in doubts]

    def _widen(self) -> None:
        """A contradiction out there does not touch the question, so its rules are left out."""
        self._grounding.widen()
        wider = [node for node in self._grounding.theory if node not in set(self._theory)]
        while wider and (clash := self._circuit.core(self._theory, wider)):
            wider = [node for node in wider if node not in clash]
            self._notes = ["Rules or facts that this does not rest on contradict each other."]
        self._theory += wider

    def _instances(self, nodes: list[int]) -> list[Instance]:
        found = {i.holds: i for i in reversed(self._grounding.instances)}
        return sorted((found[node] for node in nodes), key=lambda i: i.applies != YES)

    def _proof(self, core: list[int]) -> Proof:
        instances = self._instances(core)
        doubts = self._circuit.possible(core, [-instance.applies for instance in instances])
        return Proof(self._grounding, (i for i in instances if -i.applies not in doubts))

    def _conflict(self, clash: list[int]) -> Result:
        proof, instances = Proof(self._grounding, is_contradicted=True), self._instances(clash)
        proof.conclude("These cannot all hold", proof.add(tuple(instances)))
        at_odds = [i.clause.rule for i in instances if i.clause]
        if len(at_odds) < 2:  # A value is at odds with the rule or the fact that gave it.
            at_odds = [i.clause.rule for i in proof.used if i.clause and i.applies != NO]
        texts = (q.text for rule in at_odds for q in rule.quotes or [Passage(text=rule.logic)])
        quotes = listed([f"“{text}”" for text in dict.fromkeys(texts)])
        text = f"The policy and the facts contradict each other here. {quotes} cannot all hold."
        return Result("conflict", text, steps=tuple(proof.steps), quoted=proof.quoted)

    def _settled(self, proved: list[tuple[str, Truth, str]]) -> Result:
        cores = [self._circuit.core([-goal.node], self._theory) or [] for _, goal, _ in proved]
        proof = self._proof([node for core in cores for node in core])
        for (_, goal, said), core in zip(proved, cores, strict=True):
            premises = proof.add((*goal.why, *self._instances(core)))
            if not any(
                said.lower() in step.text.lower() for step in proof.steps[-1:] if not step.by
            ):
                is_stated = (
                    isinstance(_bare(self._formula), Use) and not core and proof.ends_in_a_quote
                )
                lead = "Taken together," if core else "So"
                if not is_stated:
                    proof.conclude(f"{lead} {self._worked(proof, said, goal.why)}", premises)
        names = tuple(name for name, _, _ in proved)
        verdict: Verdict = "false" if names in (("No",), ("None",)) else "true"
        head = f"{len(names)} known: " * (self._asking.wants == "count" and verdict == "true")
        head += f"{', '.join(names)}."
        if len(proved) == 1:
            head += f" {proof.outcome(proved[0][2])}"
            head += "".join(f" “{text}”" for text in proof.deciding())
        is_named = self._asking.wants != "whether" and verdict == "true"
        found = Result(verdict, head, names * is_named, (), tuple(proof.steps), proof.quoted)
        if doubt := self._overturning(proof):
            quotes = listed([f"“{quote.text}”" for left in doubt for quote in left.quotes])
            text = (
                f"Unknown. By the rules that were translated, {listed([g[2] for g in proved])}. "
                f"But this was not translated, and could change that: {quotes}"
            )
            return Result("unknown", text, missing=(f"Does this change it? {quotes}",))
        return found

    def _worked(self, proof: Proof, said: str, why: Why) -> str:
        """With the figures that it is made of."""
        if isinstance(_bare(self._formula), Use | Over):
            return said
        if self._asking.wants == "value":
            words = self._grounding.words({}, lambda part: proof.known(part, {}))
            return words(self._formula) + said.removeprefix(self._words(self._formula))
        is_comparison = getattr(self._formula, "unit", None)
        return (is_comparison and proof.reasons(why).removeprefix(", as ")) or said

    def _overturning(self, proof: Proof) -> list[Untranslated]:
        clauses = (instance.clause for instance in proof.used if instance.clause)
        terms = {use.term for use in uses(self._formula)}
        terms |= {use.term for clause in clauses for use in concluded(clause)}
        return [
            left for left in self._grounding.book.written.untranslated if terms & {*left.affects}
        ]

    def _unknown(self) -> Result:
        ways = [way for name, goal, _ in self._wanted() if (way := self._way(name, goal.node))]
        if self._asking.wants != "whether":
            ways.sort(key=lambda way: len(way[1]))
        text, asks = ways[0] if ways else ("", ())
        if not asks:
            asks = self._computed_from() or self._undecided() or (self._itself(),)
            if asks == (self._itself(),):
                return Result(
                    "unknown", f"Unknown. Nothing given settles this: {asks[0]}", (), asks
                )
        return Result("unknown", f"Unknown. {text}To settle it: {' '.join(asks)}", missing=asks)

    def _wanted(self) -> list[tuple[str, Truth, str]]:
        possible = self._circuit.possible(self._theory, [goal.node for _, goal, _ in self._goals])
        return [goal for goal in self._goals if goal[1].node in possible][:_TRIED]

    def _way(self, name: str, goal: int) -> tuple[str, tuple[str, ...]] | None:
        """The fewest facts that would make this the answer: in words, and as questions."""
        grounding = self._grounding
        own = {ground.key for use in self._plain_uses() for _, ground in grounding.grounds(use, {})}
        own = own if isinstance(_bare(self._formula), Use) else own & grounding.derived
        facts = [fact for fact in self._askable if fact.asks and own.isdisjoint(fact.keys)]
        costs = [
            (_cost(fact, place, grounding.derived), list(fact.wordings))
            for place, fact in enumerate(facts)
        ]
        if not (literals := self._circuit.fewest(self._theory, goal, costs)):
            return None
        needed = (fact for fact in facts if not fact.wordings.keys().isdisjoint(literals))
        said = listed(grounding.unknowns.described(literals))
        name = name.lower() if self._asking.wants == "whether" else name
        asks = tuple(dict.fromkeys(ask for fact in needed for ask in fact.asks))
        return f"The answer is {name} if {said}. ", asks

    def _computed_from(self) -> tuple[str, ...]:
        """What a value that is no plain figure yet is made of."""
        cases = self._grounding.cases(self._formula, {}) if self._asking.wants == "value" else []
        possible = self._circuit.possible(self._theory, [case.guard for case in cases])
        found = []
        for case in [case for case in cases if case.guard in possible][:_TRIED]:
            unknowns = case.value.unknowns if isinstance(case.value, Sum) else []
            way = self._way("", case.guard)
            asks = (*(way[1] if way else ()), *(ask for u in unknowns for ask in u.asks))
            found += [tuple(dict.fromkeys(asks))] * (self._itself() not in asks)
        return min(filter(None, found), key=len, default=())

    def _undecided(self) -> tuple[str, ...]:
        """For a total or a count: all that it still turns on, as no few facts settle it."""
        if not any(isinstance(part, Over) and part.unit for part in parts(self._formula)):
            return ()
        leaves = set(self._circuit.leaves(goal.node for _, goal, _ in self._goals))
        facts = (fact for fact in self._askable if not leaves.isdisjoint(fact.wordings))
        return tuple(dict.fromkeys(ask for fact in facts for ask in fact.asks))

    def _plain_uses(self) -> list[Use]:
        return [use for use in uses(self._formula) if not free_variables(use)]

    def _itself(self) -> str:
        book, formula = self._grounding.book, _bare(self._formula)
        if isinstance(formula, Use) and not free_variables(formula):
            names = [self._words(arg) for arg in formula.args]
            return asked(book.vocabulary.terms[formula.term], names, formula.mode)
        return self._asking.in_words(book)


def _bare(formula: Formula) -> Formula:
    """Without its `not`."""
    return negated(formula) if getattr(formula, "sign", "") == "not" else formula


def _cost(fact: Open, place: int, derived: set[str]) -> int:
    """What the rules could derive is asked for last. Of equals, the first that a rule names."""
    return 100 * (len(fact.asks) + 4 * len(derived.intersection(fact.keys))) + min(place, 12)
