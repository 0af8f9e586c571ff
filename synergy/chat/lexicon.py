"""What an agent can talk about, and the entry that a sentence is nearest to."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from synergy.bdi.mind import Goal
from synergy.bdi.terms import Term, Variable
from synergy.language.words import spaced, terms, words
from synergy.models.embedder import similarity

_EXAMPLES = 8
# What is added to the cosine similarity under MiniLM.
_NAME_SAID = 0.25
_VALUE_SAID = 0.05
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

    def closeness(self, sentence: str) -> float:
        name, said = in_words(self.name), terms(sentence) | set(words(sentence))
        values = [
            [v for v in leaves(list(e.args)) if type(v) is not Variable] for e in self.examples
        ]
        fullest = sorted(values, key=len, reverse=True)[:_EXAMPLES]
        cases = [similarity(sentence, " ".join([name, *map(str, v)])) for v in fullest]
        about = (" ".join([name, *self.labels]).strip(), self.description or name)
        near = (max(similarity(sentence, text) for text in about) + sum(cases) / len(cases)) / 2
        own = terms(name) or set(words(name))
        known = terms(" ".join([*self.labels, *(in_words(str(v)) for vs in values for v in vs)]))
        return (
            near
            + _NAME_SAID * len(own & said) / max(len(own), 1)
            + _VALUE_SAID * min(len(known & said - own), 2)
        )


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
    scored = ((e.closeness(sentence) - _UNUSUAL * (usual[e.name] is not e), e) for e in listed)
    return sorted(scored, key=lambda pair: -pair[0])


def in_words(name: str) -> str:
    return " ".join(spaced(name).lower().split())


def leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, Term | list):
        for part in value.args if isinstance(value, Term) else value:
            yield from leaves(part)
    else:
        yield value
