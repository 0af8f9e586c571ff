"""The figures in a sentence, and the words that say what each one measures."""

import re
from dataclasses import dataclass
from decimal import Decimal

from synergy.records import ASSUMED
from synergy.text.words import content_words, is_negated, stem, terms

_SPELLED = dict(
    zip(
        """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
        sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty
        ninety""".split(),
        [*range(1, 20), *range(20, 100, 10)],
        strict=True,
    )
)
_SCALES = {
    "k": 10**3,
    "thousand": 10**3,
    "m": 10**6,
    "million": 10**6,
    "bn": 10**9,
    "billion": 10**9,
}
_FIGURE = re.compile(
    rf"""(?<![\w.])(?<![A-Za-z]-)(?P<sign>(?<![^\s(])[-−])?(?P<currency>[$€£])?
    (?P<number>(?>\d\d?(?::[0-5]\d){{1,2}}(?!\d)|\d{{1,3}}(?:,\d{{3}})+(?!\d)(?:\.\d+)?|\d+(?:[.,]\d+)?)
      |(?:{"|".join(_SPELLED)})\b(?:-(?:{"|".join(list(_SPELLED)[:9])})\b)?)
    (?!\.\d|st\b|nd\b|rd\b|th\b)
    (?P<scale>(?:k|m|bn)\b|\s(?:thousand|million|billion)\b)?
    (?P<unit>\s?%|\s?[ap]m\b|\s(?:percent|per\ cent)\b|x\b|(?-i:[a-z]+|[kMG]Wh?|[KMGT]B))?(?!\w)""",
    re.VERBOSE | re.IGNORECASE,
)
# A number after one of these names something; it measures nothing.
_LABEL = re.compile(
    r"\b(?:step|phase|option|priority|hypothesis|version|tier|article|iso|iec|ieee|soc|ul)\s$", re.I
)
_CLAUSE_END = re.compile(r"[,;](?=\s)|\s(?:and|but|while|whereas)\s")
# Writers swap these freely for the people in a study.
_PEOPLE = terms("users customers homes households homeowners people participants respondents")
_LESS, _MORE = "(?:fewer|less) than|under|below", "more than|over|above"
_BOUNDS = {
    "under": rf"\b(?:not? (?:{_MORE})|(?<!no )(?<!not )(?:{_LESS})|up to|at most) $",
    "over": rf"\b(?:not? (?:{_LESS})|{_MORE}|at least) $",
}
_CONTRASTS = [
    [terms(sense) for sense in senses]
    for senses in (
        (
            "higher more longer up increase rise rose grew",
            "lower less fewer shorter down decrease fell drop",
        ),
        ("day daily", "week", "month", "year annual"),
    )
]


@dataclass(frozen=True)
class Figure:
    value: Decimal
    unit: str
    text: str
    start: int
    end: int
    spelled: bool
    """A small count in words, as in "three ideas": seldom a measurement."""
    about: frozenset[str]
    """The content words of its clause."""
    predicate: frozenset[str]
    """For "15% of users had problems, ...", the words that say what those users did."""
    denied: bool
    """As in "45% of users do not use it"."""
    share_of: frozenset[str]
    """For "65% of support tickets", the words after "of"."""

    compared_to: frozenset[str]
    """For "20% higher than rivals", the word after "than"."""

    bound: str
    """For "fewer than 10%", "under". Empty for an exact figure."""
    step: str
    """For "rose to 5%", the word "to". Likewise "by" and "from"."""

    def contradicts(self, other: "Figure") -> bool:
        """Whether the same number is given the other direction, period, bound or sign."""
        if (other.bound and self.bound != other.bound) or len({self.step, other.step} - {""}) > 1:
            return True
        for senses in _CONTRASTS:
            mine, theirs = ({s for s in senses if s & figure.about} for figure in (self, other))
            if mine and theirs and not mine & theirs:
                return True
        return bool(self.share_of) and self.denied != other.denied

    def equals(self, other: "Figure") -> bool:
        return (self.value, self.unit) == (other.value, other.unit)


def topic(text: str) -> frozenset[str]:
    """The words that tell one measure from another."""
    return terms(_FIGURE.sub(" ", text).replace(ASSUMED, "")) - _PEOPLE


def figures(sentence: str) -> list[Figure]:
    matches = [m for m in _FIGURE.finditer(sentence) if not _is_label(m)]
    found = []
    for index, match in enumerate(matches):
        unit = (match["unit"] or match["currency"] or "").strip().lower()
        unit = f"o'clock {unit}".strip() if ":" in match["number"] else unit
        before = sentence[max(match.start() - 20, 0) : match.start()].lower()
        found.append(
            Figure(
                value=_value(match),
                unit="%" if unit in ("percent", "per cent") else unit,
                text=match[0],
                start=match.start(),
                end=match.end(),
                spelled=match["number"][0].isalpha() and not unit and _value(match) <= 12,
                about=topic(_clause(sentence, matches, index)),
                predicate=_predicate(sentence[match.end() :]),
                denied=is_negated(_share_clause(sentence[match.end() :])),
                compared_to=_compared_to(sentence[match.end() :]),
                bound=next((name for name, said in _BOUNDS.items() if re.search(said, before)), ""),
                step="".join(re.findall(r"(?<!up )\b(by|to|from) $", before)),
                share_of=_share_of(sentence[match.end() :]),
            )
        )
    return found


def _is_label(match: re.Match[str]) -> bool:
    numbers_a_list = re.match(r"\d\) \w", match.string[match.start() :])
    return bool(numbers_a_list or _LABEL.search(match.string, 0, match.start()))


def _value(match: re.Match[str]) -> Decimal:
    number = match["number"].lower()
    if number[0].isalpha():
        value = Decimal(sum(_SPELLED.get(part, 0) for part in number.split("-")))
    elif ":" in number:
        value = Decimal(number.replace(":", ".", 1).replace(":", ""))
    else:
        value = Decimal(re.sub(r",(?=\d{3}(?!\d))", "", number).replace(",", "."))
    value *= _SCALES.get((match["scale"] or "").strip().lower(), 1)
    return -value if match["sign"] else value


def _clause(sentence: str, matches: list[re.Match[str]], index: int) -> str:
    """The sentence, cut at the clause breaks that part this figure from its neighbours."""
    match, start, end = matches[index], 0, len(sentence)
    if index > 0:
        breaks = list(_CLAUSE_END.finditer(sentence, matches[index - 1].end(), match.start()))
        start = breaks[0].end() if breaks else 0
    if index + 1 < len(matches):
        breaks = list(_CLAUSE_END.finditer(sentence, match.end(), matches[index + 1].start()))
        end = breaks[-1].start() if breaks else end
    return sentence[start:end]


def _share_clause(rest: str) -> str:
    return _CLAUSE_END.split(rest)[0] if rest.startswith(" of ") else ""


def _predicate(rest: str) -> frozenset[str]:
    clause = _share_clause(rest)
    return frozenset() if re.search(r"\b(it|them|this|so)\b", clause) else topic(clause)


def _compared_to(rest: str) -> frozenset[str]:
    found = re.match(r" (?:\w+er|more|less) than ([^,;.]+)", rest)
    return frozenset(map(stem, content_words(found[1])[:1])) - {"other"} if found else frozenset()


def _share_of(rest: str) -> frozenset[str]:
    if not rest.startswith(" of "):
        return frozenset()
    head = [stem(word) for word in content_words(re.split(r"[,;.]", rest)[0])[:2]]
    return frozenset({"people"} if _PEOPLE.intersection(head[:1]) else head) | (
        {"people"} if _PEOPLE.intersection(head) else set()
    )
