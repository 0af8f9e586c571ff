"""An option's figures, what each is for, and which of two that differ still stands."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from synergy.models.entailer import entailment
from synergy.rulebook.quantities import DATE
from synergy.small.options.remarks import Remark
from synergy.small.policies.mentions import values_in
from synergy.tables.results import figure
from synergy.text.figures import stated_figures
from synergy.text.sentences import joints
from synergy.text.words import spaced

Basis = Literal["once", "month", "year", "unit"]
CURRENCIES = ("$", "€", "£", "¥")
MONTHS: dict[Basis | None, int] = {"month": 1, "year": 12}
_BASES: dict[Basis, tuple[str, ...]] = {
    "once": ("{} is paid once.",),
    "month": ("It is {} per month.", "{} a month."),
    "year": ("It is {} per year.", "{} a year."),
    "unit": ("It is {} for each person or item.",),
}


@dataclass(frozen=True)
class Amount:
    value: float
    unit: str
    written: str
    context: str
    """Its part of the sentence, or its cell after the column's name."""
    remark: Remark

    @property
    def basis(self) -> Basis | None:
        odds = {
            basis: max(entailment(self.context, claim.format(self.written)) for claim in claims)
            for basis, claims in _BASES.items()
        }
        best = max(odds, key=odds.__getitem__)
        return "unit" if odds["unit"] > 0 else best if odds[best] > -2 else None

    @property
    def is_money(self) -> bool:
        if self.unit:
            return self.unit in CURRENCIES or self.unit.isupper()
        claims = [f"{self.written} is an amount of money.", "This is a price or a cost."]
        claims += [said[0].format(self.written) for said in _BASES.values() if self.remark.column]
        return any(entailment(self.context, claim) > 0 for claim in claims)

    @property
    def label(self) -> str:
        """What it measures, in its source's words."""
        column = self.remark.column
        return spaced(column.name) if column else self.context.replace(self.written, "")

    @property
    def is_a_correction(self) -> bool:
        said = self.remark.paragraph
        return bool(said) and entailment(said, "A figure has been corrected or changed.") > 0

    @property
    def date(self) -> str:
        """Of its document, by the heading or the file's name."""
        places = reversed(self.remark.source.source.split(" › "))
        found = (value for place in places for value in values_in(spaced(place)))
        return next((value.logic for value in found if value.unit == DATE), "")


def amounts(remarks: Sequence[Remark]) -> list[Amount]:
    return [amount for remark in remarks for amount in _in(remark)]


def _in(remark: Remark) -> Iterator[Amount]:
    text, column = remark.text, remark.column
    if column and remark.value is not None:
        yield Amount(remark.value, column.unit, figure(remark.value, column.unit), text, remark)
        return
    found, cuts = stated_figures(text), [0]
    breaks = sorted(
        {*(at for at, _ in joints(text)), *(at for at, c in enumerate(text) if c == ",")}
    )
    for before, after in pairwise(found):
        cuts += [at for at in breaks if before.end <= at < after.start][-1:] or [after.start]
    for one in found:
        start = max(at for at in cuts if at <= one.start)
        end = min((at for at in cuts if at >= one.end), default=len(text))
        yield Amount(float(one.value), one.unit, one.text, text[start:end].strip(",; "), remark)


@dataclass(frozen=True)
class Standing:
    amount: Amount
    replaced: Amount | None = None


def standing(found: Sequence[Amount]) -> Standing | None:
    """Of an option's figures on one measure. None if they differ, and none is plainly the last."""
    if len({amount.value for amount in found}) < 2:
        return Standing(found[0]) if found else None
    # A correction may repeat the figure that it takes back.
    earlier = [amount for amount in found if not amount.is_a_correction]
    fresh = [a for a in found if a.is_a_correction and all(a.value != e.value for e in earlier)]
    last = fresh or list(found)
    if all(amount.date for amount in last):
        last = [amount for amount in last if amount.date == max(a.date for a in last)]
    if len({amount.value for amount in last}) > 1:
        return None
    return Standing(last[0], next(amount for amount in found if amount.value != last[0].value))
