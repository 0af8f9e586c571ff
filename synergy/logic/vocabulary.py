"""The predicates and names in use, so that a new sentence meets the ones before it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from synergy.logic.names import PREPOSITIONS, is_variable, key, predicate_key
from synergy.logic.statements import Literal, Relation, Statement
from synergy.text.words import terms

# A former customer is no customer.
_NOT_QUITE = re.compile(
    r"(former|ex|fake|false|potential|prospective|possible|future|past|non|no|not|half|almost|near"
    r"|retired|terminated|departed|previous"
    r"|deputy|vice|assistant|trainee|\w+ly|can|must|ha(s|ve)|share)_|.*_(of|to|in|for|by|with|from|on|at)(_|$)"
)
_LABELLED = re.compile(r"[^\W\d_]+_([a-z]{1,4}_?\d\w*)")
_PASSIVE = re.compile(r"(?:(can_|must_)be_)?([a-z]+ed|paid|sent|sold|held|made|built)_by")
_HINTS = 30


class Vocabulary:
    def __init__(self) -> None:
        self.predicates: dict[Relation, str] = {}
        self.names: dict[str, str] = {}
        self.subjects: set[str] = set()
        self.secret: set[str] = set()
        """The words that only private facts have. No hint holds one."""
        self._measures: dict[str, str] = {}
        self._voices: dict[str, str] = {}
        self._labels: dict[str, dict[str, str]] = defaultdict(dict)
        self._phrases: dict[str, Literal] = {}
        self._compounds: dict[str, dict[str, None]] = defaultdict(dict)
        self._by_word: dict[str, dict[str, None]] = defaultdict(dict)

    def add(self, literals: Iterable[Literal]) -> None:
        for literal in literals:
            if literal.relation not in self.predicates:
                self.predicates[literal.relation] = literal.predicate
                self._index(f"{literal.predicate}({', '.join('XYZ'[: len(literal.args)])})")
                if len(literal.args) == 1 and not literal.comparison:
                    for part in (part for cut in _cuts(literal.predicate) for part in cut):
                        self._compounds[predicate_key(part, 1)][literal.predicate] = None
            if literal.comparison:
                self._measures.setdefault(_tenseless(literal), literal.predicate)
            elif len(literal.args) == 2:
                self._voices.setdefault(_active(literal.predicate), literal.predicate)
            self.add_names(literal.args)
            self.subjects.update(literal.keys[:1])
            if phrase := _phrase(literal):
                self._phrases.setdefault(phrase, literal)

    def add_names(self, names: Iterable[str]) -> None:
        for name in names:
            if not is_variable(name) and key(name) not in self.names:
                self.names[key(name)] = name
                self._index(name)
                if labelled := _LABELLED.fullmatch(key(name)):
                    self._labels[labelled[1]][key(name)] = name

    def has_predicate(self, literal: Literal) -> bool:
        if literal.comparison:
            return _tenseless(literal) in self._measures
        return literal.relation in self.predicates

    def meant(self, name: str) -> str:
        """B30 is "order B30", unless something else has that label too."""
        if is_variable(name) or key(name) in self.names:
            return name
        if labelled := _LABELLED.fullmatch(key(name)):
            return self.names.get(labelled[1], name)
        bearers = list(self._labels.get(key(name), {}).values())
        return bearers[0] if len(bearers) == 1 else name

    def named(self, literal: Literal) -> Literal:
        return literal.bound({name: self.meant(name) for name in literal.things})

    def aligned(self, literal: Literal) -> Literal:
        """As the same words were put before: in that tense and voice, and cut in that place."""
        literal = self.named(literal)
        if literal.comparison:
            if literal.relation in self.predicates:
                return literal
            spelled = self._measures.get(_tenseless(literal), literal.predicate)
            return replace(literal, predicate=spelled)
        earlier = self._phrases.get(_phrase(literal))
        if earlier and earlier.relation != literal.relation:
            args = literal.args[:1] + earlier.args[1:]
            return replace(literal, predicate=earlier.predicate, args=args)
        if len(literal.args) != 2:
            return literal
        for verb, thing in _cuts_after_prepositions(literal):
            recut = replace(literal, predicate=verb, args=(literal.args[0], self.meant(thing)))
            if recut.relation in self.predicates:
                return recut
        if literal.relation in self.predicates:
            return literal
        other = self._voices.get(_active(literal.predicate))
        if other and bool(_PASSIVE.fullmatch(other)) != bool(_PASSIVE.fullmatch(literal.predicate)):
            return replace(literal, predicate=other, args=literal.args[::-1])
        return literal

    def hints(self, sentences: Iterable[str]) -> list[str]:
        """What is in use and shares a word with these, rarest word first."""
        own = terms(" ".join(sentences))
        shared = (self._by_word.get(word, {}) for word in sorted(own))
        found = (
            entry
            for entries in sorted(shared, key=len)
            for entry, _ in zip(entries, range(5), strict=False)
            if self.secret.isdisjoint(terms(entry) - own)
        )
        return list(dict.fromkeys(found))[:_HINTS]

    def links(self, relation: Relation) -> Iterator[Statement]:
        """What the words themselves say: a trial user is a user, and a late order is late."""
        spelled = self.predicates.get(relation, "")
        for compound in (
            [spelled, *self._compounds.get(relation[0], ())] if relation[1] == 1 else ()
        ):
            for parts in _cuts(compound):
                whole, quality, head = (Literal(part, ("X",)) for part in (compound, *parts))
                if head.relation in self.predicates or head.relation == relation:
                    yield Statement((head,), (whole,))
                is_wanted = quality.relation in self.predicates or quality.relation == relation
                if is_wanted and parts[0].endswith("ed"):
                    yield Statement((quality,), (whole,))
                if quality.relation in self.predicates and head.relation in self.predicates:
                    yield Statement((whole,), (quality, head))

    def kinds(self, name: str) -> list[Literal]:
        """What a name says of its bearer: "the sensor" is a sensor, and "order 17" an order."""
        found = [name, *(head for _, head in _cuts(name))]
        found += [kind for kind, label in _cuts(name) if len(label) == 1 or not label.isalpha()]
        literals = (Literal(kind, (name,)) for kind in found)
        return [literal for literal in literals if literal.relation in self.predicates]

    def _index(self, entry: str) -> None:
        for word in terms(entry.partition("(")[0]):
            self._by_word[word][entry] = None


def _cuts(compound: str) -> list[tuple[str, str]]:
    words = compound.split("_")
    if _NOT_QUITE.match(compound) or not all(words):
        return []
    return [("_".join(words[:n]), "_".join(words[n:])) for n in range(1, len(words))]


def _cuts_after_prepositions(literal: Literal) -> Iterator[tuple[str, str]]:
    """`waive(we, fee_for_acme)` is `waive_fee_for(we, acme)`."""
    words = literal.args[1].split("_")
    for n in range(2, len(words)):
        if words[n - 1] in PREPOSITIONS and all(words):
            yield "_".join([literal.predicate, *words[:n]]), "_".join(words[n:])


def _tenseless(measure: Literal) -> str:
    return predicate_key(measure.predicate, 2)


def _active(predicate: str) -> str:
    return predicate_key(
        _PASSIVE.sub(r"\1\2", predicate) if _PASSIVE.fullmatch(predicate) else predicate, 2
    )


def _phrase(literal: Literal) -> str:
    """All that is said of the subject, if it holds no variable."""
    objects = literal.args[1:]
    if literal.comparison or literal.is_order or any(map(is_variable, objects)) or objects[1:]:
        return ""
    words = [predicate_key(literal.predicate, 1), *map(key, objects)]
    return "_".join(words) if objects or "_" in words[0] else ""
