"""The things, figures and dates that a sentence names."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

from synergy.errors import LogicError
from synergy.reading.sheets.cells import read_moment
from synergy.rulebook.quantities import DATE, TIME, Unit, unit
from synergy.rulebook.syntax import as_name
from synergy.rulebook.vocabulary import SLOT, Vocabulary
from synergy.text.figures import Figure, bound_on
from synergy.text.words import content_words, has_phrase, names, stem, terms, tokens, words

_DATE_TOKENS = 9


class Value(NamedTuple):
    text: str
    logic: str
    unit: Unit
    is_bound: bool = False

    def written_as(self, wanted: Unit) -> str:
        """Empty if it is no such amount. Of a rate, the wording says per what."""
        if wanted.text.startswith(f"{self.unit.text} per "):
            return self.logic + wanted.text.removeprefix(self.unit.text)
        is_alike = (bool(wanted.text), wanted.label) == (bool(self.unit.text), self.unit.label)
        return self.logic * (is_alike and wanted.fits(self.unit))


def stems(text: str) -> str:
    """Spaced at both ends, so that `in` finds whole words."""
    return f" {' '.join(map(stem, words(text)))} "


def things_in(text: str, called: Mapping[str, str]) -> list[str]:
    """In their order. A name that is a part of a longer one does not count."""
    said, places = stems(text), dict[str, int]()
    for name in sorted(called, key=lambda name: -len(called[name])):
        whole = stems(called[name])
        for phrase in filter(str.strip, (whole, whole.removeprefix(" the"))):
            while phrase in said:
                places.setdefault(name, said.index(phrase))
                said = said.replace(phrase, f" {'.' * (len(phrase) - 2)} ", 1)
    return sorted(places, key=places.__getitem__)


def new_things(question: str, vocabulary: Vocabulary) -> tuple[dict[str, str], dict[str, str]]:
    """Names that the rulebook lacks, and words that it lacks which may be one, as "the van"."""
    wordings = (SLOT.sub("", term.entry.says) for term in vocabulary.terms.values())
    known = terms(" ".join([*wordings, *vocabulary.kinds, *vocabulary.called.values()]))
    for value in values_in(question):
        question = question.replace(value.text, ",")
    rest = question.partition(" ")[2]  # Any word opens a sentence with a capital.
    proper = [name for name in names(rest) if not terms(name) <= known]
    proper += ["I"] * ("I" in (token.text for token in tokens(question)))
    content = set(content_words(question)) - set(words(" ".join(proper)))
    runs = groupby(words(question), lambda word: word in content and stem(word) not in known)
    phrases = (f"the {word}" for is_new, run in runs if is_new for word in list(run)[:1])
    common = [phrase for phrase in phrases if has_phrase(question, phrase)]
    taken = {*vocabulary.called, *vocabulary.terms}
    return (
        {as_name(name): name for name in proper if as_name(name) not in taken},
        {name: phrase for phrase in common if (name := words(phrase)[1]) not in taken},
    )


def values_in(text: str) -> Iterator[Value]:
    """A date such as 03/04/2031, which can be read in two ways, is left as bare numbers."""
    found, end = tokens(text), 0
    for place, token in enumerate(found):
        if token.start < end:
            continue
        spans = (text[token.start : last.end] for last in found[place : place + _DATE_TOKENS])
        if date := next(filter(None, map(_date, reversed(list(spans)))), None):
            end = token.start + len(date.text)
            yield date
        elif number := token.number:
            after = [own for own in found[place + 1 : place + 2] if own.kind == "word"]
            is_bound = bool(bound_on(Figure(**vars(number)), text))
            if not number.unit:
                yield Value(number.text, f"{number.value:f}", Unit(), is_bound)
            for word in [number.unit] if number.unit else [own.text.lower() for own in after]:
                said = number.text if number.unit else f"{number.text} {word}"
                with suppress(LogicError):
                    yield Value(said, f"{number.value:f} {word}", unit(word), is_bound)


def _date(text: str) -> Value | None:
    moment = read_moment(text)
    if not moment or moment.short_year or not (iso := moment.day_first):
        return None
    if iso != moment.month_first or iso[16:] != ":00":
        return None
    return Value(text, iso[:16], TIME) if ":" in text else Value(text, iso[:10], DATE)
