"""The pieces of a sentence that could be a term's arguments."""

import calendar
import re
from dataclasses import dataclass
from typing import Any, Literal

from synergy.language.figures import figures
from synergy.language.words import content_words

Kind = Literal["number", "date", "time", "name", "word"]

_MONTHS = [name.lower()[:3] for name in calendar.month_name[1:]]
_MONTH = rf"(?P<month>(?:{'|'.join(_MONTHS)})[a-z]*)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_DATES = (
    rf"\b{_DAY} (?:of )?{_MONTH},? (?P<year>\d{{4}})",
    rf"\b{_MONTH} {_DAY},? (?P<year>\d{{4}})",
)
_NUMERIC_DATE = r"\b\d{4}-\d\d?-\d\d?\b|\b\d\d?[/.]\d\d?[/.]\d{2,4}\b"
_TIME = r"\b(?P<hour>\d\d?)(?::(?P<minute>\d\d))? ?(?P<half>[ap]m)\b|\b\d\d?:\d\d\b"
_QUOTED = r"[\"“]([^\"”]+)[\"”]|(?<!\w)'([^']+)'(?!\w)"
_NAME = r"[\w.+-]+@[\w.-]+\w|\b[^\W\d]+\d\w*|\b(?:(?:Mrs?|Ms|Dr)\. )?[A-Z]\w+(?: [A-Z]\w+)*"


@dataclass(frozen=True)
class Mention:
    kind: Kind
    value: Any
    """For a date that was written in words: its year, month and day."""
    start: int
    end: int

    @property
    def is_text(self) -> bool:
        return self.kind in ("name", "word")


def mentions(sentence: str) -> list[Mention]:
    """In their order. What is a part of one is no other."""
    found: list[Mention] = []

    def add(kind: Kind, value: Any, start: int, end: int) -> None:
        if all(end <= other.start or other.end <= start for other in found):
            found.append(Mention(kind, value, start, end))

    for match in (m for pattern in _DATES for m in re.finditer(pattern, sentence, re.I)):
        month = _MONTHS.index(match["month"].lower()[:3]) + 1
        add("date", (int(match["year"]), month, int(match["day"])), *match.span())
    for match in re.finditer(_NUMERIC_DATE, sentence):
        add("date", match[0], *match.span())
    for match in re.finditer(_TIME, sentence, re.I):
        hour = match["half"] and int(match["hour"]) % 12 + 12 * (match["half"].lower() == "pm")
        add(
            "time",
            f"{hour:02}:{match['minute'] or '00'}" if match["half"] else match[0],
            *match.span(),
        )
    for match in re.finditer(_QUOTED, sentence):
        add("name", match[1] or match[2], *match.span())
    for match in re.finditer(_NAME, sentence):
        first, _, rest = match[0].partition(" ")
        if content_words(first):
            add("name", match[0], *match.span())
        elif rest:
            add("name", rest, match.end() - len(rest), match.end())
    for figure in figures(sentence):
        value = int(figure.value) if figure.value == int(figure.value) else float(figure.value)
        add("number", value, figure.start, figure.end)
    for match in re.finditer(r"[^\W\d_]+", sentence):
        if content_words(match[0]):
            add("word", match[0], *match.span())
    return sorted(found, key=lambda mention: mention.start)


def kind_of(value: Any) -> Kind:
    if isinstance(value, int | float):
        return "number"
    if re.fullmatch(_NUMERIC_DATE, str(value)):
        return "date"
    return "time" if re.fullmatch(_TIME, str(value)) else "word"
