"""Phrases that say how much, or that put things in order."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from synergy.logic.names import PREPOSITIONS, ends_in_s
from synergy.logic.statements import OUTRANKS, RANKED, SEQUENCE, Literal, Statement
from synergy.logic.units import is_time
from synergy.small.grammar.tokens import ARTICLES, ORDINALS, POSSESSIVES, Word, Words, joined

_EARLIER = dict.fromkeys(["before", "above", "ahead"], True)
_EARLIER |= dict.fromkeys(["after", "below", "behind"], False)
_DEGREES = {"better": "good", "best": "good", "worse": "bad", "worst": "bad"}
# "older than 30 days" compares a number, and only the word says which way.
_MEASURES = {
    "older": ("old", ">"), "younger": ("old", "<"), "newer": ("old", "<"),
    "longer": ("long", ">"), "shorter": ("long", "<"), "larger": ("", ">"), "bigger": ("", ">"),
    "smaller": ("", "<"), "cheaper": ("", "<"), "heavier": ("weighs", ">"),
}  # fmt: skip
_SPANS = {"within": "<=", "after": ">"}
_CURRENCIES = frozenset("$€£")
_LIGHT = frozenset(
    "worth cost costs costing total totals amount amounts price priced exactly".split()
)


def measure(words: Words, subject: str, of: str = "") -> Literal | None:
    """A phrase with one figure: its other words name the measure."""
    figures = [(n, word.amount) for n, word in enumerate(words) if word.amount]
    if len(figures) != 1 or (figures[0][1].op == "=" and is_label(words, figures[0][0])):
        return None
    place, amount = figures[0]
    before, after = list(words[:place]), words[place + 1 :]
    of = "" if of in _LIGHT else of
    stated = [of]
    if before and before[-1].text in _SPANS and amount.op == "=":
        amount = replace(amount, op=_SPANS[before.pop().text])
        if after and after[0].among(("of",)) and is_time(amount.unit):
            after = (Word("after"), *after[1:])  # To meet "3 days after delivery".
    if before and before[-1].among(("for",)) and amount.unit in _CURRENCIES:
        before.pop()
    if before[-2:-1] and before[-1].text == "than":
        if before[-2].text not in _MEASURES or amount.op != "=":
            return None
        scale, op = _MEASURES[before[-2].text]
        before, amount, stated = before[:-2], replace(amount, op=op), [of, scale]
    while before and before[-1].among(("of", "at", "to")):
        before.pop()
    rest = [word for word in (*before, *after) if not word.among(_LIGHT)]
    allowed = PREPOSITIONS | ARTICLES | POSSESSIVES | {"every", "each", "'s"}
    if not all(word.is_content or word.among(allowed) for word in rest):
        return None
    name = "_".join(filter(None, [*stated, joined(rest)])) or "value"
    return Literal(name, (subject,), comparison=amount) if name[0].isalnum() else None


def narrows_object(words: Words) -> bool:
    """In "reviews bids over $500", the figure measures the bids."""
    said = [word for word in words if not word.among(("of", "worth"))]
    return any(
        noun.is_plain and ends_in_s(noun.text) and figure.amount and figure.amount.op != "="
        for noun, figure in pairwise(said[1:])
    )


def for_each_object(statement: Statement, words: Words) -> Iterator[Statement]:
    """What is said of "bids over $500" holds of each such bid too."""
    figure = words[-1]
    pattern = rf"(\w+?s)_(?:of_|worth_)?{re.escape(figure.text)}"
    for literal in statement.literals if figure.amount and narrows_object(words) else ():
        if literal.args[1:] and (kind := re.fullmatch(pattern, literal.args[1])):
            each = {kind[0]: "Z"}
            such = (Literal(kind[1], ("Z",)), Literal("value", ("Z",), comparison=figure.amount))
            yield replace(
                statement,
                conclusions=tuple(lit.bound(each) for lit in statement.conclusions),
                conditions=(*(lit.bound(each) for lit in statement.conditions), *such),
            )


def as_age(measured: Literal) -> Iterator[Literal]:
    """The 18 of "under 18" may be years."""
    amount = measured.comparison
    if amount and measured.predicate == "value" and not amount.unit and 0 < amount.number < 100:
        yield replace(measured, predicate="old", comparison=replace(amount, unit="years"))


def as_received(measured: Literal) -> Literal:
    """To be paid $5 is not to pay $5."""
    is_money = measured.comparison and measured.comparison.unit in _CURRENCIES
    return replace(measured, predicate=f"being_{measured.predicate}") if is_money else measured


def as_stated(statement: Statement, words: Words) -> Statement:
    """In a fact, "after 9 days" tells when. Only in a rule is it any later time."""
    if statement.conditions:
        return statement
    return replace(statement, conclusions=after(statement.conclusions, words, "="))


def after(literals: tuple[Literal, ...], words: Words, op: str) -> tuple[Literal, ...]:
    """With `op` as the meaning of "after" before a figure."""
    spans = [b.amount for a, b in pairwise(words) if a.text == "after" and b.amount]
    later = {replace(span, op=">"): replace(span, op=op) for span in spans if span.op == "="}
    return tuple(
        replace(lit, comparison=later[lit.comparison]) if lit.comparison in later else lit
        for lit in literals
    )


def is_label(words: Words, place: int) -> bool:
    """The 17 of "signed contract 17" or "is on floor 3" names something."""
    amount = words[place].amount
    counted = place + 1 < len(words) and words[place + 1].is_content
    named = place > 1 and words[place - 1].is_content
    return bool(amount and not amount.unit and not counted and named)


def comparisons(words: Words, verb: str, subject: str, other: str) -> Iterator[Literal]:
    """`words` stand between the verb, if there is one, and the other thing."""
    said = [word.text for word in words if not word.among(ARTICLES | {"to", "of"})]
    scale, ahead = "", True
    if len(said) == 1 and said[0] in _EARLIER:
        scale, ahead, verb = verb or SEQUENCE, _EARLIER[said[0]], ""
    elif len(said) == 1 and [word.text for word in words] == ["to", "the", said[0], "of"]:
        scale = said[0]
    elif said[-1:] == ["than"] and said[0] in ("more", "less", "fewer"):
        scale, ahead = "_".join(said[1:-1]), said[0] == "more"
        scale, verb = (scale, verb) if scale else (verb, "")
    elif said[-1:] == ["than"] and said[1:] and (root := _root(said[0], "er")):
        scale = "_".join([root, *said[1:-1]])
    if scale:
        pair = (subject, other) if ahead else (other, subject)
        yield Literal(OUTRANKS, (*pair, _scale(verb, scale)))


def rank(words: Words, verb: str, subject: str) -> Literal | None:
    """A phrase with an ordinal or a superlative: its other words name the scale."""
    said = [word.text for word in words if not word.among(ARTICLES | {"to", "from", "on"})]
    if not said or not all(word.is_plain or word.among(ARTICLES | PREPOSITIONS) for word in words):
        return None
    numbered = re.fullmatch(r"([1-9][0-9]?)(st|nd|rd|th)", said[0])
    place = int(numbered[1]) if numbered else said[0] in ORDINALS and ORDINALS.index(said[0]) + 1
    degree, *rest = said[bool(place) :] or [""]
    top = True
    if degree in ("", "last") and not rest:
        degree, top, verb = verb or SEQUENCE, not degree, ""
    elif degree in ("most", "least") and (rest or verb):
        top = degree == "most"
        (degree, *rest), verb = (rest, verb) if rest else ([verb], "")
    elif degree.endswith("most") and degree != "almost":
        degree = degree.removesuffix("most")
    elif place and words[-3:-1] == (Word("from"), Word("the")) and not rest:
        pass  # The end that is counted from names the scale.
    elif words[0].text == "the" or place:
        degree = _root(degree, "est")
    else:
        return None
    if not degree:
        return None
    scale = _scale(verb, "_".join([degree, *rest]))
    return Literal(RANKED, (subject, scale, str((place or 1) * (1 if top else -1))))


def _scale(verb: str, quality: str) -> str:
    return "_".join(filter(None, (verb, quality)))


def _root(word: str, ending: str) -> str:
    """The plain form of "bigger" or "heaviest", as nearly as spelling shows it."""
    if word in _DEGREES:
        return _DEGREES[word]
    if not word.endswith(ending) or len(word) < len(ending) + 3 or word in ("other", "rather"):
        return ""
    root = re.sub(r"i$", "y", re.sub(r"([bdgmnpt])\1$", r"\1", word.removesuffix(ending)))
    silent_e = re.search(r"[^n]g$|[^aeiou]l$|^[^aeiou]*[aeiou][cdfnrst]$", root)
    return root + "e" * bool(silent_e and word[: -len(ending)] == root and root[-2:] != "ll")
