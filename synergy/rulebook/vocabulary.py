"""A rulebook's kinds, things and typed terms."""

import difflib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from synergy.errors import LogicError
from synergy.rulebook import quantities, written
from synergy.rulebook.functions import RESERVED
from synergy.rulebook.quantities import Unit
from synergy.rulebook.syntax import KEYWORDS, WORD, as_name
from synergy.rulebook.written import ACTION, YES_OR_NO

Type = str | Unit
"""`YES_OR_NO`, `ACTION`, the name of a kind, or the unit of an amount."""

SLOT = re.compile(r"<([A-Z])>")
_MAX_RANGE = 50


@dataclass(frozen=True)
class Term:
    name: str
    letters: tuple[str, ...]
    kinds: tuple[str, ...]
    type: Type
    entry: written.Term = field(compare=False)
    values: range | None = None
    """For a whole number that can only be one of these."""

    @property
    def is_yes_or_no(self) -> bool:
        return self.type in (YES_OR_NO, ACTION)


@dataclass
class Vocabulary:
    kinds: dict[str, list[str]] = field(default_factory=dict)
    """Each with the names of its things."""
    closed: set[str] = field(default_factory=set)
    """The kinds that have no other things."""
    terms: dict[str, Term] = field(default_factory=dict)
    called: dict[str, str] = field(default_factory=dict)

    def add_kind(self, entry: written.Kind) -> None:
        kind = _checked(entry.kind, "kind")
        if kind in (ACTION, "date", "time", "number"):
            raise LogicError(f"{kind!r} is a type, so it cannot name a kind.")
        self.kinds.setdefault(kind, [])
        for name in entry.only:
            self.add_thing(as_name(name), kind)
        if entry.only and (others := set(self.kinds[kind]) - set(map(as_name, entry.only))):
            raise LogicError(f"{min(others)} is a {kind} too.")
        self.closed.update([kind] * bool(entry.only))

    def add_thing(self, name: str, kind: str, called: str = "") -> None:
        """One name may be in several kinds, as "none" or "basic" often is."""
        things = self.things(kind)
        if name not in things and kind in self.closed:
            raise LogicError(f"{name} is no {kind}. There are only {', '.join(things)}.")
        things += [name] * (name not in things)
        self.called[name] = called or self.called.get(name) or name.replace("_", " ")

    def add_term(self, entry: written.Term) -> None:
        head = re.fullmatch(rf"({WORD})\s*(?:\((.*)\))?", entry.term)
        slots = [part.split() for part in head[2].split(",")] if head and head[2] else []
        if not head or not all(len(s) == 2 and re.fullmatch("[A-Z]", s[1]) for s in slots):
            raise LogicError(
                "Write a term with a kind and a letter for each argument: fee(order O)."
            )
        name, letters = _checked(head[1], "term"), tuple(letter for _, letter in slots)
        kinds = tuple(kind.lower() for kind, _ in slots)
        for kind in kinds:
            self.things(kind)
        type, values = self._type(entry.type)
        term = Term(name, letters, kinds, type, entry, values)
        if name in RESERVED:
            raise LogicError(f"{name} is a function. Give the term a longer name.")
        if len(set(letters)) < len(letters):
            raise LogicError("Each argument needs a letter of its own.")
        _check_wording(term)
        if (earlier := self.terms.setdefault(name, term)).kinds != kinds or earlier.type != type:
            raise LogicError(f"{name} is declared already, as {earlier.entry.term}.")

    def things(self, kind: str) -> list[str]:
        if kind not in self.kinds:
            raise LogicError(f"There is no kind {kind!r}.{_nearest(kind, self.kinds)}")
        return self.kinds[kind]

    def term(self, name: str) -> Term:
        if name not in self.terms:
            raise LogicError(f"There is no term {name!r}.{_nearest(name, self.terms)}")
        return self.terms[name]

    def _type(self, text: str) -> tuple[Type, range | None]:
        text = text.strip()
        if text.lower() in (YES_OR_NO, ACTION, *self.kinds):
            return text.lower(), None
        if ends := re.fullmatch(r"(-?[0-9]{1,9})\.\.(-?[0-9]{1,9})", text):
            values = range(int(ends[1]), int(ends[2]) + 1)
            if not 0 < len(values) <= _MAX_RANGE:
                raise LogicError(f"A range has 1 to {_MAX_RANGE} values. Use 'whole number'.")
            return quantities.WHOLE, values
        return quantities.unit(text), None


def _check_wording(term: Term) -> None:
    """An action's first argument is who does it, and is not in its wording."""
    entry, wanted = term.entry, set(term.letters[term.type == ACTION :])
    for key, text in (("says", entry.says), ("denies", entry.denies), ("asks", entry.asks)):
        is_used = key == "says" or (text and term.type != ACTION)
        if is_used and (not text or set(SLOT.findall(text)) != wanted):
            slots = " and ".join(f"<{letter}>" for letter in sorted(wanted)) or "no <letter>"
            how = " An action is worded from its verb on." * (term.type == ACTION)
            raise LogicError(f"'{key}' must be words with {slots}, and no other.{how}")


def _checked(name: str, what: str) -> str:
    if not re.fullmatch(WORD, name) or name.lower() in KEYWORDS:
        raise LogicError(f"{name!r} cannot name a {what}. Use letters, digits and _.")
    return name.lower()


def _nearest(name: str, known: Iterable[str]) -> str:
    return "".join(f" Did you mean {n}?" for n in difflib.get_close_matches(name, list(known), 1))
