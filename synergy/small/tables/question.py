"""A question's words, and the few that say what to compute and never name anything in a table."""

import calendar
import re
from typing import NamedTuple
from unicodedata import normalize

from synergy.small.tables.query import Op, Order, Statistic
from synergy.text import words
from synergy.text.numbers import read_number
from synergy.text.words import AUXILIARIES, content_words, spaced, stem

_MEASURING: dict[Statistic, str] = {
    "share": "share shares percent percentage proportion fraction portion rate rates % likely",
    "distinct": "distinct different unique",
    "median": "median",
    "mean": "average averages mean avg typical typically",
    "count": "many number count volume",
    "sum": "total totals sum combined altogether",
}
STATISTICS = {word: statistic for statistic, said in _MEASURING.items() for word in said.split()}
_ORDERING: dict[Order, str] = {
    "highest": "highest largest biggest greatest most maximum max top longest latest",
    "lowest": "lowest smallest least fewest minimum min bottom shortest earliest",
}
ORDERS = {word: order for order, said in _ORDERING.items() for word in said.split()}
_BEFORE: dict[Op, str] = {
    ">=": "at least|no less than|no fewer than|not less than|since|>=",
    "<=": "at most|within|no more than|not more than|up to|until|<=",
    ">": "(?:more|greater|higher|longer|older|larger) than|over|above|exceed(?:s|ing)?|after|>",
    "<": "(?:less|fewer|lower|shorter|younger|smaller) than|under|below|before|<",
}
_AFTER: dict[Op, str] = {
    ">=": r"\+|(or|and) (more|over|above|higher|longer|older|later|up)",
    "<=": "(or|and) (less|fewer|under|below|lower|younger|earlier)",
}
NEGATING = frozenset(
    "not no never without non except excluding outside neither nor lack lacks lacking !=".split()
)
CONTRASTING = frozenset(
    """vs versus compare compared comparison differ vary than more less higher lower bigger larger
    smaller better worse best worst""".split()
)
GROUPING = frozenset("by per each every across which what".split())
BLANK = frozenset("blank blanks missing empty null".split())
_FILLING = frozenset(
    """among amongst out up between break breakdown down split grouped table data dataset file sheet
    spreadsheet csv column overall whole entire show tell give list find calculate
    compute please much me per across exactly equal equals ve re rows records = , common popular
    frequent either type types kind""".split()
)
# What product teams say for one another, and the encoders do not know. "-" says the opposite.
JARGON = [
    {stem(word.lstrip("-")): word[0] == "-" for word in said.split()}
    for said in (
        "churn churner attrition cancel leave left quit lost lose -retain -retention -stay -remain",
        "revenue sales total amount value",
    )
]
SIZES = (
    {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800},
    {"month": 1, "quarter": 3, "year": 12},
)
UNITS = {unit: unit for sizes in SIZES for unit in sizes} | {"min": "minute", "hr": "hour"}
UNITS |= {"sec": "second", "dollar": "$", "euro": "€", "pound": "£", "percent": "%"}
MONTHS = {
    name.lower(): n
    for names in (calendar.month_name, calendar.month_abbr)
    for n, name in enumerate(names)
    if n
}
_MONTH, _ORDINAL = "|".join(MONTHS), r"(\d\d?)(?:st|nd|rd|th)?"
_DAY = re.compile(rf"\b(?:({_MONTH}) {_ORDINAL}|{_ORDINAL} ({_MONTH})),? (\d{{4}})\b")
_RANGE = re.compile(r"\b(?!\d{4}-\d\d\b)(?<!-)(\d+)[-–](?=\d+\b(?!-))")
_SIGNS = frozenset("< <= > >= = != % , +".split())


class Word(NamedTuple):
    text: str
    value: float | None = None
    unit: str = ""
    in_words: bool = False

    @property
    def stem(self) -> str:
        return stem(self.text)


def words_of(text: str) -> list[Word]:
    """Of a question, a column's name or a value, so that they can be matched."""
    text = re.sub(r"n['’]t\b", " not", spaced(normalize("NFKC", text)).lower())
    text = re.sub(r"\ball but\b|\bother than\b|\bapart from\b", "except", text)
    text = re.sub(r"\bwith (?:vs\.?|versus|and|or) without(?: an?)?\b", "by", text)
    text = _RANGE.sub(r"\1 to ", _DAY.sub(_in_iso, text.replace("≥", ">=").replace("≤", "<=")))
    found = []
    for token in words.tokens(text):
        number = token.number or (read_number(token.text) if token.kind == "word" else None)
        if number and not re.fullmatch(r"\d+,\d\d?", token.text):  # "3,4" may be two.
            found.append(
                Word(f"{number.value:f}", float(number.value), number.unit, number.in_words)
            )
        elif token.kind != "mark" or token.text in _SIGNS:
            found.append(Word(token.text))
    return found


def _in_iso(day: re.Match[str]) -> str:
    month, number = (day[1], day[2]) if day[1] else (day[4], day[3])
    return f"{day[5]}-{MONTHS[month]:02}-{int(number):02}"


def is_plain(word: str) -> bool:
    """It shapes the question, and by itself names nothing."""
    is_cue = any(word in known for known in (STATISTICS, ORDERS, NEGATING, CONTRASTING, _FILLING))
    return is_cue or (word.isalpha() and not content_words(word))


class Question:
    def __init__(self, text: str) -> None:
        self.text = re.sub(r"\bhalf of\b", "50% of", text, flags=re.I)
        self.words = words_of(self.text)
        self.places = range(len(self.words))
        is_open = bool({"what", "which", "how", "who"} & {word.text for word in self.words})
        self.is_claim = not is_open or self.word(0) in AUXILIARIES
        """It asks for yes or no, or states something."""

    def before(self, place: int) -> str:
        """The word that leads to that one, as "which" does in "which type of plan"."""
        skipped = ("of", "type", "kind", "the", "all", "our", "total", "different", "unique")
        said = [w.text for w in self.words[:place] if w.text not in skipped and w.value is None]
        return "".join(said[-1:])

    def word(self, place: int) -> str:
        return self.words[place].text if place in self.places else ""

    def comparison(self, start: int, ends: range) -> tuple[Op | None, range]:
        """One that stands before `start`, as "at least" does, or from one of the `ends`."""
        spans = [(_BEFORE, range(start - length, start)) for length in (3, 2, 1)]
        spans += [(_AFTER, range(end, end + length)) for end in ends for length in (2, 1)]
        for phrases, span in spans:
            for op, pattern in phrases.items():
                if re.fullmatch(pattern, " ".join(map(self.word, span))):
                    return op, span
        return None, range(0)
