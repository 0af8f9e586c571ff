"""What an agent can talk about."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from synergy.bdi.mind import Goal
from synergy.bdi.terms import Term, Variable
from synergy.bdi.wording import name_in_words


@dataclass(frozen=True)
class Entry:
    """A belief or a goal, by its name and arity, with the terms in which the agent has it."""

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
            found.append(next((name_in_words(n) for n in names if len(n.strip("_")) > 2), ""))
        return found

    def __str__(self) -> str:
        shown = ", ".join(label or "…" for label in self.labels)
        return f"{name_in_words(self.name)}{f' ({shown})' * bool(self.arity)}"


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


def leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, Term | list):
        for part in value.args if isinstance(value, Term) else value:
            yield from leaves(part)
    else:
        yield value
