"""What a model replies while it translates, and how that becomes a rulebook."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import Any, TypeVar

from synergy.models.gateway import ATTEMPTS
from synergy.models.shapes import Shape
from synergy.rulebook import written
from synergy.rulebook.book import Book
from synergy.rulebook.syntax import WORD
from synergy.rulebook.words import reading
from synergy.rulebook.written import Passage, Rulebook, Untranslated

S = TypeVar("S", bound=Shape)

_SHOWN_FAULTS = 12


class NewKind(Shape):
    kind: str
    only: list[str]


class NewThing(Shape):
    thing: str
    kind: str
    called: str


class NewTerm(Shape):
    term: str
    type: str
    says: str
    denies: str
    asks: str


class NewRule(Shape):
    id: str
    passages: list[int]
    logic: str
    overrides: list[str]
    strict: bool


class LeftOut(Shape):
    passages: list[int]
    why: str
    affects: list[str]


class RuleFault(Shape):
    rule: str
    passages: list[int]
    problem: str
    affects: list[str]


class RuleFaults(Shape):
    faults: list[RuleFault]


def declared(
    kinds: Iterable[NewKind], things: Iterable[NewThing], terms: Iterable[NewTerm]
) -> Rulebook:
    return Rulebook.model_validate(
        {
            "kinds": [kind.model_dump() for kind in kinds],
            "things": [thing.model_dump() for thing in things],
            "terms": [term.model_dump() for term in terms],
        }
    )


def quotes(numbers: Iterable[int], passages: Sequence[Passage]) -> tuple[Passage, ...]:
    return tuple(passages[n - 1] for n in sorted(set(numbers)) if 0 < n <= len(passages))


def left_out(entries: Iterable[LeftOut], passages: Sequence[Passage]) -> tuple[Untranslated, ...]:
    return tuple(
        Untranslated(quotes=quoted, why=entry.why, affects=tuple(map(term_name, entry.affects)))
        for entry in entries
        if (quoted := quotes(entry.passages, passages))
    )


def term_name(term: str) -> str:
    return "".join(term.partition("(")[0].lower().split()[-1:])


def problems(own: Rulebook, base: Rulebook) -> list[str]:
    """What code finds wrong in it, in words for the model."""
    found = [f"{rule.id}: it cites no passage." for rule in own.rules if not rule.quotes]
    for entry, reason in Book(base + own).faults:
        names = (getattr(entry, key, "") for key in ("id", "term", "thing", "kind"))
        found.append(f"{next(filter(None, names), 'untranslated')}: {reason}")
    return found


def until_last(find: Callable[[S], list[str]]) -> Callable[[S], None]:
    """A check that lets the last attempt pass, so that one bad rule does not cost the others."""
    attempts = count(1)

    def check(reply: S) -> None:
        if (found := find(reply)) and next(attempts) < ATTEMPTS:
            raise ValueError(" ".join(found[:_SHOWN_FAULTS]))

    return check


def sound(own: Rulebook, base: Rulebook) -> Rulebook:
    """Without its wrong entries. A rule among them is listed as untranslated."""
    own = without(own, base, {r.id: "It cites no passage." for r in own.rules if not r.quotes})
    while faults := [(e, why) for e, why in Book(base + own).faults if _is_in(e, own)]:
        wrong = [entry for entry, _ in faults]
        known = Book(base + own).vocabulary.terms
        kept: dict[str, object] = {
            key: tuple(entry for entry in getattr(own, key) if not any(entry is w for w in wrong))
            for key in ("kinds", "things", "terms")
        }
        # A term that does not exist may stand for any.
        kept["untranslated"] = tuple(
            left.model_copy(update={"affects": tuple(known)}) if left in wrong else left
            for left in own.untranslated
        )
        reasons = {entry.id: why for entry, why in faults if isinstance(entry, written.Rule)}
        own = without(own.model_copy(update=kept), base, reasons)
    return own


def without(own: Rulebook, base: Rulebook, reasons: dict[str, str]) -> Rulebook:
    """These rules become untranslated passages, which could overturn what they were to set."""
    book, kept, dropped = Book(base + own), [], []
    for rule in own.rules:
        if rule.id in reasons:
            named = book.vocabulary.terms.keys() & re.findall(WORD, rule.logic.lower())
            affects = tuple(sorted(book.terms_set_by(rule) or named or book.vocabulary.terms))
            quoted = rule.quotes or (Passage(text=rule.logic),)
            dropped.append(Untranslated(quotes=quoted, why=reasons[rule.id], affects=affects))
        else:
            overrides = tuple(id for id in rule.overrides if id not in reasons)
            kept.append(rule.model_copy(update={"overrides": overrides}))
    changes = {"rules": tuple(kept), "untranslated": (*own.untranslated, *dropped)}
    return own.model_copy(update=changes)


def for_a_model(rulebook: Rulebook) -> str:
    lines = [
        f"kind {k.kind}" + f": only {', '.join(k.only)}" * bool(k.only) for k in rulebook.kinds
    ]
    lines += (f"thing {t.thing}: {t.kind}, called {t.called or t.thing}" for t in rulebook.things)
    lines += (f"term {t.term}: {t.type}, says {t.says}" for t in rulebook.terms)
    lines += (
        f"rule {r.id}: {r.logic}" + f" (overrides {', '.join(r.overrides)})" * bool(r.overrides)
        for r in rulebook.rules
    )
    return "\n".join(lines)


def read_back(own: Rulebook, base: Rulebook, passages: Sequence[Passage]) -> dict[str, Any]:
    """What a checker is shown of it: only words that code made from the logic."""
    book, known = Book(base + own), Book(base).vocabulary
    vocabulary = book.vocabulary
    things = [
        f"{kind} {'is one of' if kind in vocabulary.closed else 'includes'} {', '.join(new)}."
        for kind, names in vocabulary.kinds.items()
        if (new := [vocabulary.called[n] for n in names if n not in known.kinds.get(kind, ())])
    ]
    readings = [
        (r.id, numbers(r.quotes, passages), " ".join(reading(r, book).split("\n")))
        for r in own.rules
    ]
    return {"things": " ".join(things), "readings": readings}


def numbers(quoted: Iterable[Passage], passages: Sequence[Passage]) -> list[int]:
    return [passages.index(quote) + 1 for quote in quoted if quote in passages]


def _is_in(entry: written.Entry, own: Rulebook) -> bool:
    lists = (own.kinds, own.things, own.terms, own.rules, own.untranslated)
    return any(entry is other for entries in lists for other in entries)
