"""The numbers in a sentence that count or measure something."""

import re
from dataclasses import dataclass

from synergy.text.numbers import Number, numbers

# A number after one of these names something; it measures nothing.
_LABEL = re.compile(
    r"\b(?:step|phase|option|priority|hypothesis|version|tier|article|iso|iec|ieee|soc|ul)\s$", re.I
)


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
