"""What a sentence might mean: the nearest terms, of the things and figures that it names."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product
from typing import NamedTuple

from synergy.models.embedder import similarity
from synergy.rulebook.quantities import Unit
from synergy.rulebook.syntax import KEYWORDS
from synergy.rulebook.vocabulary import Term, Vocabulary
from synergy.rulebook.words import asked, compared, listed, sentence, stated
from synergy.rulebook.written import ACTION
from synergy.small.policies.mentions import things_in, values_in
from synergy.text.words import has_phrase, terms

_TERMS = 6
_FILLINGS = 60
_FREE = "X"
Things = tuple[str, ...]


class Reading(NamedTuple):
    logic: str
    wording: str
    term: Term
    short: str = ""
    """Worded by the term's name, as people ask for it."""
    implied: Things = ()
    """What the sentence leaves out, as it is the only one of its kind."""


class Readings:
    """`new` has things that the rulebook lacks, with what they are called."""

    def __init__(self, text: str, vocabulary: Vocabulary, new: Mapping[str, str]) -> None:
        self.text, self.vocabulary, self.new = text, vocabulary, new
        self.called = {**vocabulary.called, **new}
        self.named = things_in(text, self.called)
        self._values = list(values_in(text))
        self.nearness = {term: self._nearness(term) for term in vocabulary.terms.values()}
        self.terms = sorted(self.nearness, key=lambda term: -self.nearness[term])[:_TERMS]

    def questions(self) -> Iterator[Reading]:
        for term in self.terms:
            for things in self._fillings(term):
                yield from (self._which if _FREE in things else self._asking)(term, things)

    def statements(self) -> Iterator[Reading]:
        for term in self.terms:
            for things in (own for own in self._fillings(term) if set(own) <= set(self.named)):
                for logic, wording in self._clauses(term, things, self._names(things)):
                    yield Reading(logic, sentence(wording), term)

    def _asking(self, term: Term, things: Things) -> Iterator[Reading]:
        use, names = _use(term, things), self._names(things)
        implied = tuple(thing for thing in things if thing not in self.named)
        name, own = term.name.replace("_", " "), self._names([t for t in things if t in self.named])
        if term.type == ACTION:
            for mode in ("may", "must", ""):
                yield Reading(f"{mode} {use}".strip(), asked(term, names, mode), term, "", implied)
            can = asked(term, names, "may").replace("May", "Can", 1)
            yield Reading(f"may {use}", can, term, "", implied)
        elif term.is_yes_or_no:
            short = sentence(f"{' '.join([*own[:1], name, *own[1:]])}?")
            yield Reading(use, asked(term, names), term, short, implied)
        else:
            said = stated(term, names)
            short = f"What is the {name}{' for ' * bool(own)}{listed(own)}?"
            yield Reading(use, asked(term, names), term, short, implied)
            if not isinstance(term.type, Unit):
                yield Reading(use, f"Who is {said}?", term, "", implied)
            for logic, wording in self._clauses(term, things, names):
                yield Reading(logic, f"Is {said}{wording[len(said + ' is') :]}?", term, "", implied)

    def _which(self, term: Term, things: Things) -> Iterator[Reading]:
        if not term.is_yes_or_no or not set(things) <= {_FREE, *self.named}:
            return
        kind = term.kinds[things.index(_FREE)].replace("_", " ")
        for lead, word in (("", "who"), ("", f"which {kind}"), ("count: ", f"how many {kind}s")):
            names = [word if thing == _FREE else self.called[thing] for thing in things]
            for logic, wording in self._clauses(term, things, names):
                yield Reading(lead + logic, sentence(f"{wording}?"), term)

    def _clauses(self, term: Term, things: Things, names: list[str]) -> Iterator[tuple[str, str]]:
        """What can be true of these things, in the notation and in words."""
        use, said = _use(term, things), stated(term, names)
        if term.is_yes_or_no:
            modes = ("may", "must", "") if term.type == ACTION else ("",)
            for mode, holds in product(modes, (True, False)):
                logic = "not " * (not holds) + f"{mode} {use}".strip()
                yield logic, stated(term, names, mode, holds)
            for forbids in ("must not", "cannot") * (term.type == ACTION):
                yield (
                    f"not may {use}",
                    stated(term, names, "may", False).replace("may not", forbids, 1),
                )
        elif isinstance(term.type, Unit):
            signs = (">=", "<=", ">", "<")
            bounds = (s for s in signs if has_phrase(self.text, compared(s, term.type)[3:]))
            sign = next(bounds, "=")
            for value in (own for own in self._values if not (own.is_bound and sign == "=")):
                if logic := value.written_as(term.type):
                    amount = value.text + logic.removeprefix(value.logic)
                    yield f"{use} {sign} {logic}", f"{said} {compared(sign, term.type)} {amount}"
        else:
            for thing in (own for own in self._of_kind(term.type) if own not in things):
                yield f"{use} = {_quoted(thing)}", f"{said} is {self.called[thing]}"

    def _fillings(self, term: Term) -> Iterator[Things]:
        """Each argument is named, asked for, or the only one of its kind."""
        slots = []
        for kind in term.kinds:
            only = self.vocabulary.kinds[kind]
            is_implied = len(only) == 1 and not terms(kind) & terms(self.text)
            slots.append(dict.fromkeys([*self._of_kind(kind), *only * is_implied, _FREE]))
        for things in islice(product(*slots), _FILLINGS):
            is_all_implied = things and set(things).isdisjoint([_FREE, *self.named])
            if len(set(things)) == len(things) and not is_all_implied:
                yield things

    def _of_kind(self, kind: str) -> list[str]:
        is_open, own = kind not in self.vocabulary.closed, self.vocabulary.kinds[kind]
        return [thing for thing in self.named if thing in own or (is_open and thing in self.new)]

    def _names(self, things: Sequence[str]) -> list[str]:
        return [self.called[thing] for thing in things]

    def names_for(self, term: Term) -> list[str]:
        """For each argument, a thing of its kind that the sentence names, or else the kind."""
        kinds = (kind.replace("_", " ") for kind in term.kinds)
        named = (self._names(self._of_kind(kind)) for kind in term.kinds)
        return [own[0] if own else f"the {kind}" for own, kind in zip(named, kinds, strict=True)]

    def _nearness(self, term: Term) -> float:
        wordings = stated(term, self.names_for(term), "may"), term.name.replace("_", " ")
        return max(similarity(self.text, wording) for wording in wordings)


def _use(term: Term, things: Things) -> str:
    return f"{term.name}({', '.join(map(_quoted, things))})" if things else term.name


def _quoted(thing: str) -> str:
    return thing if thing.isidentifier() and thing not in KEYWORDS else f'"{thing}"'
