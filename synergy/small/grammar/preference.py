"""The readings that best fit the rest of the text. The model chooses among them."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from synergy.logic.names import ends_in_s, is_variable, key, predicate_key
from synergy.logic.statements import Literal
from synergy.logic.vocabulary import Vocabulary

T = TypeVar("T")

# A plural or a participle seldom stands inside a noun. It is where a noun ends or a clause begins.
_RUNS_ON = re.compile(r"[^\W_]{2}[^\W\dsu_]s(?=_)|(?<=_)[^\W_]{2,}(?:ed|ing)(?=_|$)")


def fittest(
    readings: Sequence[T], literals: Callable[[T], Iterable[Literal]], *known: Vocabulary
) -> list[T]:
    fits = [_fit(set(literals(reading)), known) for reading in readings]
    return [reading for reading, fit in zip(readings, fits, strict=True) if fit == max(fits)]


def _fit(literals: set[Literal], known: Sequence[Vocabulary]) -> float:
    """The words that are cut as elsewhere, less the cuts that are unlikely anywhere."""
    familiar: set[str] = set()
    odd: dict[str, float] = {}
    subjects = {name for literal in literals for name in literal.things[:1]}
    for literal in literals:
        said, names = literal.predicate, [n for n in literal.things if not is_variable(n)]
        for name in names:
            if name in subjects and "_" not in name and ends_in_s(name):
                # "Guests" is a kind, unless something has been said of one thing with that name.
                odd[name] = (
                    -1 if any(key(name) in v.subjects for v in known) else 0.5 * len(subjects)
                )
            elif any(key(vocabulary.meant(name)) in vocabulary.names for vocabulary in known):
                familiar.update(name.split("_"))
            else:
                odd[name] = len(_RUNS_ON.findall(name)) + (name in subjects and len(subjects) > 1)
        if literal.is_order:
            continue
        if said == "value":  # It uses no word, so it wins only against what is unfamiliar.
            odd[said] = -0.5
        elif any(v.has_predicate(v.aligned(literal)) for v in known):
            familiar.update(said.split("_"))
        elif literal.comparison:
            odd[said] = len(said.split("_")) / 2
        elif len(literal.args) == 1:
            odd[said] = len(_RUNS_ON.findall(said))
            head = said.rpartition("_")[2]
            if any((predicate_key(head, 1), 1) in v.predicates for v in known):
                familiar.add(head)
        if said == "has" and names and re.match(r"[^_]+ed_", names[-1]):
            odd[f"has {names[-1]}"] = 1.5  # "has passed checks"
    return len(familiar) - sum(odd.values())
