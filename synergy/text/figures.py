"""The numbers in a sentence that count or measure something."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from synergy.text.numbers import Number, numbers, read_number
from synergy.text.sentences import is_finished

# A number after one of these names something; it measures nothing.
_LABEL = re.compile(
    r"\b(?:step|phase|option|priority|hypothesis|version|tier|article|iso|iec|ieee|soc|ul)\s$", re.I
)

# A part of a telephone number or of a date.
_DIALLED = re.compile(r"\b\d+(?:-0\d+|(?:-\d+){2,})\b")
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
_FRACTION = re.compile(
    rf"\b(?:(?P<count>an?|one|two|three|four)[ -])?(?P<part>{'|'.join(_PARTS)})s? (?=of\b)", re.I
)
_MORE, _LESS = "more than|over|above", "(?:fewer|less) than|under|below"
_BOUND = re.compile(
    rf"\b(?:(?P<least>at least|not? (?:{_LESS})|{_MORE})|at most|up to|not? (?:{_MORE})|{_LESS}) $",
    re.I,
)
_OUT_OF = re.compile(r" (?:out of|of|in)(?: the| our| every)? ")


@dataclass(frozen=True)
class Figure(Number):
    """A number that a source may have to back."""

    @property
    def spelled(self) -> bool:
        """A small count in words, as in "three ideas": seldom a measurement."""
        return self.in_words and not self.unit and self.value <= 12

    def equals(self, other: Number) -> bool:
        """Whether it is the same amount, however it is written."""
        return (self.value, self.unit) == (other.value, other.unit)


def figures(sentence: str) -> list[Figure]:
    """In their order, without the "2" of "step 2" or the "zero" of "zero tolerance"."""
    return [
        Figure(**vars(number))
        for number in numbers(sentence)
        if number.value or not number.in_words
        if not re.match(r"\d\) \w", sentence[number.start :])
        if not _LABEL.search(sentence, 0, number.start)
    ]


class Bound(NamedTuple):
    """The words that make a figure a limit, as in "up to 10"."""

    start: int
    is_least: bool

    def allows(self, limit: Figure, other: Figure) -> bool:
        return other.value >= limit.value if self.is_least else other.value <= limit.value


def bound_on(figure: Figure, sentence: str) -> Bound | None:
    found = _BOUND.search(sentence, max(figure.start - 20, 0), figure.start)
    return Bound(found.start(), bool(found["least"])) if found else None


def stated_figures(sentence: str) -> list[Figure]:
    """Those that need a source."""
    dialled = [range(*found.span()) for found in _DIALLED.finditer(sentence)]
    return [
        f for f in figures(sentence) if not f.spelled and all(f.start not in d for d in dialled)
    ]


def is_bare_label(line: str) -> bool:
    """Up to three words, with no full stop and no figure, name something and claim nothing."""
    return not (line.split()[3:] or is_finished(line) or stated_figures(line))


@lru_cache(maxsize=20_000)
def with_shares(sentence: str) -> str:
    """With "3 of 4 users" as "75% of users", and "half of" as "50% of"."""
    for part, whole in reversed(list(pairwise(numbers(sentence)))):
        is_share = _OUT_OF.fullmatch(sentence, part.end, whole.start) and not part.unit + whole.unit
        is_date = sentence[part.end : whole.start] == " in " and whole.text.isdigit()
        if is_share and 0 <= part.value < whole.value and not (is_date and whole.value > 1000):
            share = _percent(float(part.value / whole.value))
            sentence = f"{sentence[: part.start]}{share} of{sentence[whole.end :]}"
    return _FRACTION.sub(_fraction, sentence)


def _fraction(found: re.Match[str]) -> str:
    parts, count = _PARTS[found["part"].lower()], read_number(found["count"] or "")
    is_share = found["count"] or not found.string[: found.start()].endswith(("first ", "second "))
    if not is_share or (parts > 2 and not found["count"]):
        return found[0]
    return f"{_percent((float(count.value) if count else 1) / parts)} "


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%"
