"""What an agent can talk about."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from synergy.bdi.mind import Goal
from synergy.bdi.terms import Term, Variable
from synergy.bdi.wording import name_in_words
from synergy.text.words import terms, words


@dataclass(frozen=True)
class Entry:
    name: str
    examples: tuple[Term, ...]
    is_goal: bool = False
    description: str = ""
    kin: tuple[tuple[str, ...], ...] = ()
    """For each argument, the texts that places of its sort hold in any entry."""
    elsewhere: tuple[str, ...] = ()
    """All the agent's texts, which show the style for a place that has no example."""

    @property
    def arity(self) -> int:
        return len(self.examples[0].args)

    @cached_property
    def labels(self) -> list[str]:
        """What the source calls each argument, if anything."""
        found = []
        for column in zip(*(example.args for example in self.examples), strict=True):
            names = (v.name for arg in column for v in leaves(arg) if isinstance(v, Variable))
            found.append(next((name_in_words(n) for n in names if len(n.strip("_")) > 2), ""))
        return found

    @cached_property
    def texts(self) -> list[list[str]]:
        columns = zip(*(example.args for example in self.examples), strict=True)
        return [[arg for arg in column if isinstance(arg, str)] for column in columns]

    def __str__(self) -> str:
        shown = ", ".join(label or "…" for label in self.labels)
        return f"{name_in_words(self.name)}{f' ({shown})' * bool(self.arity)}"

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        args = [list(example.args) for example in self.examples]
        texts = [*self.labels, *(name_in_words(v) for v in leaves(args) if isinstance(v, str))]
        sorts = (arg.name for example in args for arg in example if isinstance(arg, Term))
        return self.name_terms | terms(" ".join([*texts, *sorts]))

    @cached_property
    def name_terms(self) -> frozenset[str]:
        return terms(name_in_words(self.name)) or frozenset(words(name_in_words(self.name)))


def lexicon(mentioned: Iterable[tuple[Term, bool]], catalogue: Sequence[Goal] = ()) -> list[Entry]:
    """From terms, each with whether it is a goal."""
    grouped: dict[tuple[str, int, bool], dict[str, Term]] = defaultdict(dict)
    for term, is_goal in mentioned:
        grouped[term.name, len(term.args), is_goal][str(term)] = term
    described = {(goal.name, goal.arity, True): goal.description for goal in catalogue}
    entries = [
        Entry(key[0], tuple(examples.values()), key[2], described.get(key, ""))
        for key, examples in grouped.items()
    ]
    return [_with_kin(entry, entries) for entry in entries]


def _with_kin(entry: Entry, entries: Sequence[Entry]) -> Entry:
    """Two places hold the same sort of thing if they share a label or a text."""
    everywhere = [pair for other in entries for pair in zip(other.labels, other.texts, strict=True)]
    kin = tuple(
        tuple(
            text
            for other, theirs in everywhere
            if (label and label == other) or not set(own).isdisjoint(theirs)
            for text in theirs
        )
        for label, own in zip(entry.labels, entry.texts, strict=True)
    )
    texts = dict.fromkeys(text for _, theirs in everywhere for text in theirs)
    return replace(entry, kin=kin, elsewhere=tuple(texts))


def leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, Term | list):
        for part in value.args if isinstance(value, Term) else value:
            yield from leaves(part)
    else:
        yield value
