"""The bounds that hypotheses and requirements set, read word for word."""

import re
from collections.abc import Iterator, Sequence

from synergy.decisions.targets import Requirement, Target, TargetReader
from synergy.logic.statements import OPPOSITE_OPS
from synergy.records import ASSUMED, Claim
from synergy.small.grammar.tokens import comparison_in
from synergy.text.figures import Figure, figures
from synergy.text.numbers import numbers
from synergy.text.words import has_phrase, is_negated, terms, words

# Writers swap these freely for the people in a study.
_PEOPLE = terms("users customers homes households homeowners people participants respondents")
_FORBIDS = re.compile(r"\b(must not|mustn['’]t|must never|may not|cannot|can['’]t)\b", re.I)
# "Passengers have to wait an hour" and "It requires an hour" may be complaints.
_REQUIRES = re.compile(r"\b(must|we (require|need)|it (needs|has) to)\b", re.I)
_NOT_NOW = frozenset("used was were had did will would could might may should if when".split())
_QUALIFIED = re.compile(r"\b(if|unless|except|either|when|or(?! (more|less|fewer)))\b", re.I)
_ANY_OPTION = terms("option choice chosen choose pick")


class WordTargetReader(TargetReader):
    def target(self, hypothesis: str) -> Target | None:
        """Of the figures, the one that the comparison is about: "at least 40%", "40% or more"."""
        op, bare = comparison_in(hypothesis.replace(ASSUMED, ""))
        for figure in figures(hypothesis):
            before, after = hypothesis[: figure.start].split(), hypothesis[figure.end :].split()
            if op and comparison_in(" ".join([*before[-3:], "0", *after[:2]]))[0]:
                # It predicts what a measurement reports.
                return Target(op, figure, " ".join(w for w in bare.split() if w != "will"))
        return None

    def requirements(
        self, question: str, options: Sequence[str], claims: Sequence[Claim]
    ) -> list[Requirement]:
        """Sentences that set one bound, with no condition and for no option by name."""
        found = []
        for claim in (claim for claim in claims if not _named(claim.text, options)):
            text, forbids = _FORBIDS.subn("must", claim.text)
            if not _REQUIRES.search(text) or _QUALIFIED.search(text):
                continue
            bare, target = comparison_in(text)[1], self.target(text)
            if not target or is_negated(bare) or len(figures(text)) > 1:
                continue
            target = target._replace(op=OPPOSITE_OPS[target.op]) if forbids else target
            measure = topic(_REQUIRES.sub(" ", bare)) - terms(question) - _ANY_OPTION
            on_it = _figures(claim.text, target.figure.unit, measure, question, options, claims)
            found.append(Requirement(claim, target, list(on_it)))
        return found


def _figures(
    required: str,
    unit: str,
    measure: frozenset[str],
    question: str,
    options: Sequence[str],
    claims: Sequence[Claim],
) -> Iterator[tuple[Claim, str, Figure]]:
    for claim in claims if measure else ():
        text, named = claim.text, _named(claim.text, options)
        if len(named) != 1 or is_negated(text) or comparison_in(text)[0]:
            continue
        if _NOT_NOW.intersection(words(text)) - set(words(required)):
            continue
        allowed = terms(required) | terms(named[0]) | terms(question)
        found = figures(re.sub(re.escape(named[0]), "", text, flags=re.I))
        # Any other word or figure may be a condition, a date or another measure.
        if len(found) == 1 and found[0].unit == unit and measure <= topic(text) <= allowed:
            yield claim, named[0], found[0]


def _named(text: str, options: Sequence[str]) -> list[str]:
    named = [option for option in options if terms(option) and has_phrase(text, option)]
    return [a for a in named if not any(a != b and has_phrase(b, a) for b in named)]


def topic(text: str) -> frozenset[str]:
    """The words that tell one measure from another."""
    for number in reversed([n for n in numbers(text) if n.value or not n.in_words]):
        text = f"{text[: number.start]} {text[number.end :]}"
    return terms(text.replace(ASSUMED, "")) - _PEOPLE
