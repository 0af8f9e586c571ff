"""The words of a question about a table that are not the table's own."""

import calendar
import re
from unicodedata import normalize

from synergy.tables.query import Measure, Op, Order
from synergy.text import words
from synergy.text.numbers import read_number
from synergy.text.words import AUXILIARIES, spaced, stem


def _set(said: str) -> frozenset[str]:
    return frozenset(said.split())


_MEASURING: dict[Measure, str] = {
    "share": "share shares percent percentage proportion fraction portion rate rates % likely",
    "distinct": "distinct different unique",
    "median": "median",
    "mean": "average averages mean avg typical typically",
    "count": "many number count volume",
    "sum": "total totals sum combined altogether",
}
MEASURES = {word: measure for measure, said in _MEASURING.items() for word in said.split()}
ORDERS: dict[str, Order] = {
    **dict.fromkeys(
        _set("highest largest biggest greatest most maximum max top longest latest best"), "highest"
    ),
    **dict.fromkeys(
        _set("lowest smallest least fewest minimum min bottom shortest earliest worst"), "lowest"
    ),
}
COMPARING: dict[Op, str] = {
    ">=": "at least|no less than|no fewer than|not less than|since|>=",
    "<=": "at most|within|no more than|not more than|up to|until|<=",
    ">": "(?:more|greater|higher|longer|older|larger) than|over|above|exceed(?:s|ing)?|after|>",
    "<": "(?:less|fewer|lower|shorter|younger|smaller) than|under|below|before|<",
}
NEGATING = _set(
    "not no never without non except excluding outside neither nor lack lacks lacking !="
)
GROUPING = _set("by per each every across which what")
CONTRASTING = _set("vs versus compare compared")
UNWANTED = frozenset(map(stem, "churn attrition refund cost error bug response time".split()))
RELATIVE = _set("who that which whose where")
VERBS = AUXILIARIES | _set(
    """use uses used pay pays paid get gets got buy buys bought choose chose subscribe subscribes
    subscribed live lives come comes came go goes went make makes made spend spends spent lack
    lacks receive received sign signed work works belong belongs hold holds take took sell sells
    sold bring brings brought generate generates generated earn earns earned end ended opt opted
    exist exists appear appears contain contains fall falls placed enrolled marked flagged gave
    filed opened created submitted raised wait waited"""
)
PEOPLE = _set(
    """row rows record records entry entries item items case cases people person customer customers
    user users client clients subscriber subscribers respondent respondents account accounts those
    ones them"""
)
KINDS = _set(
    """type types kind option status category level service services plan plans subscription
    subscriptions company business method time score"""
)
_GLUE = _set(
    """a an the this these it its they their we us our you your i me my of to in on at for from with
    as into about and or but if than also there when how all any both = , s ve re among amongst
    still out up between versus vs compare compared comparison differ vary break breakdown down
    split group grouped table data dataset file sheet spreadsheet csv column value values overall
    whole entire show tell give list find calculate compute please much amount using paying having
    getting being based located during exactly equal equals common popular frequent frequently often
    currently ever so far via through then eventually actually roughly approximately base"""
)
FILLING = VERBS | PEOPLE | GROUPING | RELATIVE | KINDS | _GLUE
ASKING_WHY = _set(
    """why drive drives driver drivers driving factor factors affect affects predict predicts
    influence influences explain explains associated linked segment segments groups kinds risk"""
)
UNITS = _set("% percent dollar euro pound second minute hour day week month year point")
MONTHS = {
    name.lower(): n
    for names in (calendar.month_name, calendar.month_abbr)
    for n, name in enumerate(names)
    if n
}

# What product teams say for one another. A word after "-" says the opposite.
_SAME = (
    "churn churner attrition cancel leave left quit lost lose -retain -retention -stay -remain",
    "female woman women",
    "male man men",
    "revenue sales",
    "charge bill fee",
    "convert conversion",
    "resolve resolution",
    "unit quantity qty",
    "fiber fibre",
)
_REWORDED = {
    r"\$(\d[\d,]*(?:\.\d+)?[km]?)(?! *(?:-|to |and \$))": r"\1 dollars",
    r"(\d|dollars) (?:a|per) month\b": r"\1 monthly",
    r"\bhow long\b": "what time",
    r"\b(?!\d{4}-\d\d\b)(?<!-)(\d+)[-–](?=\d+\b(?!-))": r"\1 to ",
    r"\b(\d{4}) (q[1-4])\b": r"\2 \1",
    r"\ball but\b|\bother than\b|\bapart from\b": "except",
    r"\bwith (?:vs\.?|versus|and|or) without(?: an?)?\b": "by",
    r"(?<=\d )mins?\b|(?<=\()mins?(?=\))|(?<= )mins$": "minutes",
    r"\bhrs?\b": "hours",
    r"\bsecs?\b": "seconds",
}
_SIGNS = _set("< <= > >= = != % , +")
_MONTH, _ORDINAL = "|".join(MONTHS), r"(\d\d?)(?:st|nd|rd|th)?"
_DAY = re.compile(rf"\b(?:({_MONTH}) {_ORDINAL}|{_ORDINAL} ({_MONTH})),? (\d{{4}})\b")


def tokens(text: str) -> list[str]:
    text = (
        re.sub(r"n['’]t\b", " not", spaced(normalize("NFKC", text)).lower())
        .replace("≥", ">=")
        .replace("≤", "<=")
    )
    text = _DAY.sub(_in_iso, text)
    for pattern, plainer in _REWORDED.items():
        text = re.sub(pattern, plainer, text)
    return [part for token in words.tokens(text) for part in _parts(token)]


def _parts(token: words.Token) -> list[str]:
    """A number comes in digits, and apart from its percent sign. Other signs say nothing."""
    if found := token.number:
        bare = re.sub(r"[$€£]|\s?(%|per ?cent)$", "", token.text)
        if found.in_words and found.unit in ("", "%"):
            bare = f"{found.value:f}"
        return [bare, *["%"] * (found.unit == "%")]
    if token.kind == "mark":
        return [token.text] if token.text in _SIGNS else words.words(token.text)
    return [token.text]


def _in_iso(day: re.Match[str]) -> str:
    month, number = (day[1], day[2]) if day[1] else (day[4], day[3])
    return f"{day[5]}-{MONTHS[month]:02}-{int(number):02}"


def is_money(name: str, noun: str) -> bool:
    """A column such as Amount or order_total, which people call revenue."""
    return {stem(word) for word in tokens(name)} - {stem(noun)} in ({"total"}, {"amount"}, {"valu"})


def number(token: str) -> float | None:
    """None for "3,4", which may be two."""
    found = read_number(token)
    if not found or found.unit or ("," in token and "." not in token and found.precision < 1):
        return None
    return float(found.value)


def is_plain(token: str) -> bool:
    """It shapes the question, and by itself names nothing in a table."""
    return any(token in known for known in (FILLING, MEASURES, ORDERS, NEGATING))


def alike(token: str) -> list[tuple[str, bool]]:
    """The stems of the words for the same thing, each with whether it says the opposite."""
    for group in _SAME:
        signs = {stem(word.lstrip("-")): word[0] == "-" for word in group.split()}
        if stem(token) in signs:
            return [(other, sign != signs[stem(token)]) for other, sign in signs.items()]
    return []
