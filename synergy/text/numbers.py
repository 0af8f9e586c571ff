"""One cell read as a number, under both a decimal point and a decimal comma."""

import math
import re
from typing import Literal, NamedTuple

Mark = Literal[".", ","]


class CellNumber(NamedTuple):
    """None under a decimal mark that cannot have written it."""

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
    if not _WITH_POINT.fullmatch(digits):
        return None
    value = sign * float(digits.translate(_GROUPING)) + 0.0  # Adding zero turns -0.0 into 0.0.
    return value if math.isfinite(value) else None


def written(number: float) -> str:
    """The shortest text that gives the number back."""
    return repr(number).removesuffix(".0")
