"""A proof in sentences: each passage that it rests on, and what follows from it."""

from collections.abc import Iterable, Iterator

from synergy.records import USER, ProofStep
from synergy.rulebook.algebra import Sum
from synergy.rulebook.circuit import NO, YES
from synergy.rulebook.formulas import Amount, Formula, Name, Operation, Use, free_variables
from synergy.rulebook.grounding import Grounding
from synergy.rulebook.instances import Binding, Case, Instance, Seen, Why
from synergy.rulebook.quantities import NUMBER, shown
from synergy.rulebook.words import listed, reading, sentence, unit_of
from synergy.rulebook.written import Passage, Rule

_CHOICES = 3


class Proof:
    def __init__(
        self, grounding: Grounding, certain: Iterable[Instance] = (), is_contradicted: bool = False
    ) -> None:
        """`certain` are instances that the solver has shown to apply."""
        self._is_contradicted = is_contradicted
        self._grounding, self._certain = grounding, set(certain)
        self.steps: list[ProofStep] = []
        self.quoted: dict[int, Passage] = {}
        """By their places among the steps."""
        self.used: list[Instance] = []
        self._grounds: dict[str, str] = {}
        """For each step that passes over a rule, why."""
        self._applied: dict[int, list[int]] = {}
        self._places: dict[object, tuple[int, ...]] = {}

    def add(self, why: Why) -> tuple[int, ...]:
        """The places of the steps that these reasons end in."""
        found = (
            self.add(reason.why) if isinstance(reason, Seen) else self._instance(reason)
            for reason in why
        )
        return tuple(sorted({place for places in found for place in places}))

    def conclude(
        self,
        text: str,
        premises: tuple[int, ...],
    ) -> tuple[int, ...]:
        if text not in self._places:
            self._places[text] = (len(self.steps),)
            self.steps.append(ProofStep(text=sentence(text), premises=premises))
        return self._places[text]

    @property
    def ends_in_a_quote(self) -> bool:
        return len(self.steps) - 1 in self.quoted

    def outcome(self, said: str) -> str:
        """What was proved, with the nearest reason for it."""
        last = self.steps[-1] if self.steps and not self.ends_in_a_quote else ProofStep(text="")
        if last.text.startswith("So "):
            return sentence(last.text.removeprefix("So "))
        said_before = [self.steps[n].text for n in last.premises if n not in self.quoted]
        if grounds := [self._grounds[text] for text in said_before if self._grounds.get(text)]:
            return sentence(f"{said}, as {listed(list(dict.fromkeys(grounds))[-_CHOICES:])}")
        return " ".join([sentence(said), *said_before[-2:]])

    def deciding(self) -> list[str]:
        """The passages that the last step applies."""
        last = len(self.steps) - 1
        places = self._applied.get(last) or [last, *self.steps[last].premises] if self.steps else []
        return [self.quoted[place].text for place in places if place in self.quoted][:_CHOICES]

    def reasons(self, why: Why) -> str:
        """As a clause that starts with ", as", or nothing."""
        said = list(dict.fromkeys(self._seen(why)))
        return f", as {listed(said)}" if said else ""

    def known(self, formula: Formula, binding: Binding) -> str:
        """Its value, the few that it may have, or the least."""
        cases = self._grounding.cases(formula, binding)
        values = [self.value(case, formula) for case in cases]
        if all(values) and len(values) <= _CHOICES:
            return listed(values, "or")
        floors = [case.value.least for case in cases if isinstance(case.value, Sum)]
        if not floors or not all(floors):
            return ""
        return f"{self.value(Case(YES, Sum(min(filter(None, floors)))), formula)} or more"

    def value(self, case: Case, formula: Formula) -> str:
        if not isinstance(case.value, Sum):
            return case.value.text * (not case.value.depth)
        of = unit_of(formula, self._grounding.book.vocabulary) or NUMBER
        return "" if case.value.parts else shown(case.value.number, of)

    def _instance(self, instance: Instance) -> tuple[int, ...]:
        if instance in self._places:
            return self._places[instance]
        self._places[instance] = ()  # Rules may go in a circle.
        self.used.append(instance)
        premises = self.add(instance.why)
        if clause := instance.clause:
            premises = tuple(sorted({*premises, *(own := list(self._quotes(clause.rule)))}))
            if said := self._follows(instance):
                premises = self.conclude(said, premises)
                self._applied[premises[0]] = own
        self._places[instance] = premises
        return premises

    def _follows(self, instance: Instance) -> str:
        """Nothing for a fact that its passage states, or a rule that may or may not apply."""
        clause, binding = instance.clause, instance.binding
        assert clause
        if any(thing.depth for thing in binding.values()):
            return ""
        said, is_computed = self._grounding.words(binding)(clause.conclusion), False
        if instance.applies == NO:
            text = f"It does not follow from this that {said}{(why := self.reasons(instance.why))}"
            self._grounds[sentence(text)] = why.removeprefix(", as ")
            return text
        if instance.applies != YES and instance not in self._certain:
            return ""
        match clause.conclusion:
            case Operation("=", (Use() as subject, value)) if not isinstance(value, Amount | Name):
                words = self._grounding.words(binding, lambda part: self.known(part, binding))
                is_set = instance.applies == YES and not self._is_contradicted
                if is_computed := bool(result := self.known(subject if is_set else value, binding)):
                    said = f"{words(subject)} is {result}: {words(value)}"
        if clause.is_fact and not is_computed:
            return ""
        if clause.is_fallback:
            lead = (
                "The policy gives no other way" if clause.sets is False else "No other rule applies"
            )
            return f"{lead}, so {said}{self.reasons(instance.why)}"
        own = tuple(r for r in instance.why if getattr(r, "formula", None) != clause.conclusion)
        return f"So {said}{self.reasons(own)}"

    def _seen(self, why: Why) -> Iterator[str]:
        for seen in (reason for reason in why if isinstance(reason, Seen)):
            binding = seen.binding
            if any(binding[v.letter].depth for v in free_variables(seen.formula)):
                continue
            is_named = seen.is_true and getattr(seen.formula, "sign", "") == "="

            def known(part: Formula, binding: Binding = binding, skip: bool = is_named) -> str:
                return "" if skip else self.known(part, binding)

            yield self._grounding.words(binding, known)(seen.formula, seen.is_true)

    def _quotes(self, rule: Rule) -> Iterator[int]:
        """A rule that quotes nothing, as one written by hand may, stands in its plain reading."""
        book = self._grounding.book
        passages = rule.quotes or [Passage(text=reading(rule, book), at=rule.place)]
        for passage in passages:
            if (key := (passage.at, passage.text)) not in self._places:
                self._places[key] = (len(self.steps),)
                self.quoted[len(self.steps)] = passage
                logic = " ".join(rule.logic.split()) * (passage is passages[0])
                self.steps.append(
                    ProofStep(text=passage.text, logic=logic, by=USER, status="given")
                )
            yield self._places[key][0]
