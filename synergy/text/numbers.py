"""The reader of numbers: in prose, and in a table's cell.

Prose is taken to have a decimal point, unless its digits only make sense with a comma. A cell is
read under both marks, and its column decides.
"""

import math
import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal, NamedTuple

Mark = Literal[".", ","]


@dataclass(frozen=True)
class Number:
    """A number in prose."""

    value: Decimal
    """With its sign and scale, so -1,500 for "-1.5k". The time 9:30 is 9.30."""
    unit: str
    """In lower case: `%`, a currency sign, `o'clock`, or letters that touch the digits."""
    text: str
    start: int
    end: int
    in_words: bool
    precision: Decimal
    """What its last digit is worth: 0.01 for "3.25", 1 for "800", 100 for "1.5k"."""


class CellNumber(NamedTuple):
    """A cell's number. It is None under a decimal mark that cannot have written it."""

    point: float | None
    comma: float | None
    unit: str = ""

    def under(self, mark: Mark) -> float | None:
        return self.point if mark == "." else self.comma


CURRENCY = (
    r"(?:US|CA|AU|NZ|HK|MX|[ACRS])?\$|[¢£¥฿₠-⃀]|zł|Kč|kr\.?|USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|CNY"
    r"|INR|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|SGD|HKD|KRW|TRY|AED"
)
_SPELLINGS = str.maketrans({"−": "-", "–": "-", "‐": "-", "‑": "-", "’": "'"})
_SPELLINGS |= {code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}  # Full width.
_PARTS = re.compile(
    rf"(?P<before>[-+( ]*)(?P<prefix>{CURRENCY}|%)?(?P<between>[-+( ]*)"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?(?:[eE][-+]?[0-9]+)?)"
    rf"(?P<after>[-) ]*)(?P<suffix>{CURRENCY}|%)?(?P<end>[-) ]*)"
)
_SIGNS = {"|": 1, "+|": 1, "-|": -1, "|-": -1, "(|)": -1}
# Excel's accounting format shows zero as a dash beside the currency.
_ZERO = re.compile(rf"({CURRENCY}) ?-|- ?({CURRENCY})")
_WITH_POINT = re.compile(
    r"(?:0|[1-9]\d*|[1-9]\d{0,2}([,' ])\d{3}(?:\1\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3})?"
    r"(?:\.\d+)?(?:[eE][-+]?\d+)?"
)
_SWAP = str.maketrans(".,", ",.")
_GROUPING = str.maketrans("", "", ",' ")
# As numbers these would lose a leading zero, their last digits or a dialling prefix.
_IDENTIFIER = re.compile(r"0[0-9]+|-?[0-9]{16,}|\+[0-9]{10,}")


_ONES = "one two three four five six seven eight nine".split()
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_IN_WORDS = dict(
    zip(["zero", *_ONES, *_TEENS, *_TENS], [*range(20), *range(20, 100, 10)], strict=True)
)
_POWERS = {"k": 3, "thousand": 3, "m": 6, "million": 6, "bn": 9, "billion": 9}
_SIGN = r"(?P<sign>(?<![^\s(])[-−])?(?P<currency>[$€£])?"
_DIGITS = r"""\d\d?(?::[0-5]\d){1,2}(?!\d) | \d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?
    | (?:\d+(?:[.,]\d+)? | (?<![^\s(=<>$€£−-])\.\d+) (?:e(?:[-+]\d{1,3}|\d\d?)\b)?"""
_WORDS = rf"\b(?a:{'|'.join(_IN_WORDS)})\b(?:-(?a:{'|'.join(_ONES)})\b)?"
_UNIT = r"""(?P<scale>(?a:k|m|bn)\b|\s(?a:thousand|million|billion)\b)?
    (?P<unit>\s?%|\s?[ap]m\b|\s(?:percent|per\ cent)\b|x\b|(?-i:[a-z]+|[kMG]Wh?|[KMGT]B))?"""
_NUMBER = rf"{_SIGN}(?P<number>(?>{_DIGITS})|{_WORDS})"
_EMBEDDED = re.compile(_NUMBER + _UNIT, re.VERBOSE | re.IGNORECASE)
_ALONE = re.compile(
    rf"(?<![\w.])(?<![A-Za-z]-){_NUMBER}(?!\.\d|st\b|nd\b|rd\b|th\b){_UNIT}(?!\w)",
    re.VERBOSE | re.IGNORECASE,
)


def numbers(text: str, *, embedded: bool = False) -> list[Number]:
    """The numbers in prose, in digits or in words, in their order.

    With `embedded`, also those that are a part of something else, as in room_12, Q3 or 2nd.
    """
    return [_number(match) for match in (_EMBEDDED if embedded else _ALONE).finditer(text)]


def read_number(text: str) -> Number | None:
    """The number, if the text is one and nothing more."""
    match = _ALONE.fullmatch(text)
    return _number(match) if match else None


def _number(match: re.Match[str]) -> Number:
    said, unit = match["number"].lower(), (match["unit"] or match["currency"] or "").strip().lower()
    if in_words := said[0].isalpha():
        digits = str(sum(_IN_WORDS[part] for part in said.split("-")))
    elif ":" in said:
        digits, unit = said.replace(":", ".", 1).replace(":", ""), f"o'clock {unit}".strip()
    else:
        said = re.sub(r"^0+(?=\d)", "", said)
        digits = _ungrouped(said) or _ungrouped(said.translate(_SWAP)) or said.replace(",", "")
    value, scale = Decimal(digits), 10 ** _POWERS.get((match["scale"] or "").strip().lower(), 0)
    return Number(
        value=(-value if match["sign"] else value) * scale,
        unit="%" if unit in ("percent", "per cent") else unit,
        text=match[0],
        start=match.start(),
        end=match.end(),
        in_words=in_words,
        precision=Decimal(f"1e{value.as_tuple().exponent}") * scale,
    )


def _ungrouped(digits: str) -> str | None:
    """None if they cannot have been written with a decimal point."""
    return digits.translate(_GROUPING) if _WITH_POINT.fullmatch(digits) else None


def is_identifier(text: str) -> bool:
    return _IDENTIFIER.fullmatch(text) is not None


def read_cell_number(text: str) -> CellNumber | None:
    if not text.isascii():
        text = text.translate(_SPELLINGS)
    if len(text) > 60 or is_identifier(text):
        return None
    parts = _PARTS.fullmatch(text)
    if not parts:
        zero = _ZERO.fullmatch(text)
        return CellNumber(0.0, 0.0, zero[1] or zero[2]) if zero else None
    before, prefix, between, digits, after, suffix, end = parts.groups("")
    sign = _SIGNS.get(f"{before}{between}|{after}{end}".replace(" ", ""))
    if sign is None or (prefix and suffix):
        return None
    point, comma = _value(digits, sign), _value(digits.translate(_SWAP), sign)
    return None if point is None and comma is None else CellNumber(point, comma, prefix or suffix)


def _value(digits: str, sign: int) -> float | None:
    if not (plain := _ungrouped(digits)):
        return None
    value = sign * float(plain) + 0.0  # Adding zero turns -0.0 into 0.0.
    return value if math.isfinite(value) else None


def written(number: float) -> str:
    """The shortest text that gives the number back."""
    return repr(number).removesuffix(".0")
