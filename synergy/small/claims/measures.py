"""A figure with the words around it that say what it measures."""

import re
from dataclasses import dataclass

from synergy.records import ASSUMED
from synergy.text.figures import Figure, figures
from synergy.text.numbers import numbers
from synergy.text.words import content_words, is_negated, stem, terms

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
class Measure(Figure):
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

    def contradicts(self, other: "Measure") -> bool:
        """Whether the same number is given the other direction, period, bound or sign."""
        if (other.bound and self.bound != other.bound) or len({self.step, other.step} - {""}) > 1:
            return True
        for senses in _CONTRASTS:
            mine, theirs = ({s for s in senses if s & figure.about} for figure in (self, other))
            if mine and theirs and not mine & theirs:
                return True
        return bool(self.share_of) and self.denied != other.denied

    def is_share_of_others(self, other: "Measure") -> bool:
        """Whether both say whom they are a share of, and not the same."""
        return bool(self.share_of and other.share_of and not self.share_of & other.share_of)


def topic(text: str) -> frozenset[str]:
    """The words that tell one measure from another."""
    for number in reversed([n for n in numbers(text) if n.value or not n.in_words]):
        text = f"{text[: number.start]} {text[number.end :]}"
    return terms(text.replace(ASSUMED, "")) - _PEOPLE


def measures(sentence: str) -> list[Measure]:
    stated = figures(sentence)
    found = []
    for index, number in enumerate(stated):
        before = sentence[max(number.start - 20, 0) : number.start].lower()
        rest = sentence[number.end :]
        found.append(
            Measure(
                **vars(number),
                about=topic(_clause(sentence, stated, index)),
                predicate=_predicate(rest),
                denied=is_negated(_share_clause(rest)),
                compared_to=_compared_to(rest),
                bound=next((name for name, said in _BOUNDS.items() if re.search(said, before)), ""),
                step="".join(re.findall(r"(?<!up )\b(by|to|from) $", before)),
                share_of=_share_of(rest),
            )
        )
    return found


def _clause(sentence: str, stated: list[Figure], index: int) -> str:
    """The sentence, cut at the clause breaks that part this figure from its neighbours."""
    number, start, end = stated[index], 0, len(sentence)
    if index > 0:
        breaks = list(_CLAUSE_END.finditer(sentence, stated[index - 1].end, number.start))
        start = breaks[0].end() if breaks else 0
    if index + 1 < len(stated):
        breaks = list(_CLAUSE_END.finditer(sentence, number.end, stated[index + 1].start))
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
