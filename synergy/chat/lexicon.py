"""What an agent can talk about, and the entry that a sentence is nearest to."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from synergy.bdi.mind import Goal
from synergy.bdi.terms import Term, Variable
from synergy.chat.mentions import mentions
from synergy.language.words import spaced, terms, words
from synergy.models.embedder import similarity

_EXAMPLES = 8
# What is added to the cosine similarity under MiniLM.
_NAME_SAID = 0.25
_VALUE_SAID = 0.1
_NO_ROOM = 0.08
_UNUSUAL = 0.05


@dataclass(frozen=True)
class Entry:
    name: str
    examples: tuple[Term, ...]
    is_goal: bool = False
    description: str = ""

    @property
    def arity(self) -> int:
        return len(self.examples[0].args)

    @cached_property
    def labels(self) -> list[str]:
        """What the source calls each argument, if anything."""
        found = []
        for column in zip(*(example.args for example in self.examples), strict=True):
            names = (v.name for arg in column for v in leaves(arg) if isinstance(v, Variable))
            found.append(next((in_words(n) for n in names if len(n.strip("_")) > 2), ""))
        return found

    def __str__(self) -> str:
        shown = ", ".join(label or "…" for label in self.labels)
        return f"{in_words(self.name)}{f' ({shown})' * bool(self.arity)}"

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        args = [list(example.args) for example in self.examples]
        texts = [*self.labels, *(in_words(v) for v in leaves(args) if isinstance(v, str))]
        sorts = (arg.name for example in args for arg in example if isinstance(arg, Term))
        return self.name_terms | terms(" ".join([*texts, *sorts]))

    @cached_property
    def name_terms(self) -> frozenset[str]:
        return terms(in_words(self.name)) or frozenset(words(in_words(self.name)))

    def closeness(self, sentence: str, rarity: Mapping[str, float]) -> float:
        """A word counts for less, the more entries have it."""
        name, said = in_words(self.name), terms(sentence) | set(words(sentence))
        cases = {in_words(" ".join(words(_ground(example)))) for example in self.examples}
        fullest = sorted(cases, key=lambda case: (-len(case), case))[:_EXAMPLES]
        about = (" ".join([name, *self.labels]).strip(), self.description or name)
        by_name = max(similarity(sentence, text) for text in about)
        by_cases = sum(similarity(sentence, case) for case in fullest) / len(fullest)
        named = sum(rarity[term] for term in self.name_terms & said) / len(self.name_terms)
        known = sum(rarity[term] for term in self.vocabulary & said - self.name_terms)
        room = sum(1 for _ in leaves(list(self.examples[-1].args)))
        spare = sum(m.kind != "word" and m.start > 0 for m in mentions(sentence)) - room
        bonus = _NAME_SAID * named + _VALUE_SAID * min(known, 2) - _NO_ROOM * max(spare, 0)
        return (by_name + by_cases) / 2 + bonus


def _ground(example: Term) -> str:
    return re.sub(r"(?<=[(, ])[A-Z_]\w*(?=[,)])", "", str(example))


def lexicon(mentioned: Iterable[tuple[Term, bool]], catalogue: Sequence[Goal] = ()) -> list[Entry]:
    """From terms, each with whether it is a goal."""
    grouped: dict[tuple[str, int, bool], dict[str, Term]] = defaultdict(dict)
    for term, is_goal in mentioned:
        grouped[term.name, len(term.args), is_goal][str(term)] = term
    described = {(goal.name, goal.arity, True): goal.description for goal in catalogue}
    return [
        Entry(key[0], tuple(examples.values()), key[2], described.get(key, ""))
        for key, examples in grouped.items()
    ]


def ranked(sentence: str, entries: Iterable[Entry]) -> list[tuple[float, Entry]]:
    """Of one name with several arities, the one in most use has the edge."""
    listed = sorted(entries, key=lambda entry: len(entry.examples))
    usual = {entry.name: entry for entry in listed}
    times = Counter(term for entry in usual.values() for term in entry.vocabulary)
    rarity = defaultdict(lambda: 1.0, {term: n**-0.5 for term, n in times.items()})
    scored = (
        (e.closeness(sentence, rarity) - _UNUSUAL * (usual[e.name] is not e), e) for e in listed
    )
    return sorted(scored, key=lambda pair: -pair[0])


def in_words(name: str) -> str:
    return " ".join(spaced(name).lower().split())


def leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, Term | list):
        for part in value.args if isinstance(value, Term) else value:
            yield from leaves(part)
    else:
        yield value
