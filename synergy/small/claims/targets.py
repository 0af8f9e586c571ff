"""Targets and their measurements, matched word for word. A paraphrase is missed on purpose."""

import re
from collections.abc import Iterator, Sequence

from synergy.decisions.targets import Measurement, Requirement, Target, TargetReader
from synergy.logic.statements import OPPOSITE_OPS
from synergy.records import ASSUMED, Claim, Source
from synergy.small.claims.measures import measures, topic
from synergy.small.grammar.tokens import comparison_in
from synergy.text.figures import Figure, figures
from synergy.text.sentences import sentences
from synergy.text.words import has_phrase, is_negated, stem, terms, words

_NOT_A_MEASUREMENT = re.compile(
    r"\b(will|would|should|could|if|targets?|goals?|aim|want|hope|expect|forecasts?|rivals?|competit\w+)\b",
    re.I,
)
_FORBIDS = re.compile(r"\b(must not|mustn['’]t|must never|may not|cannot|can['’]t)\b", re.I)
# "Passengers have to wait an hour" and "It requires an hour" may be complaints.
_REQUIRES = re.compile(r"\b(must|we (require|need)|it (needs|has) to)\b", re.I)
_NOT_NOW = frozenset("used was were had did will would could might may should if when".split())
_QUALIFIED = re.compile(r"\b(if|unless|except|either|when|or(?! (more|less|fewer)))\b", re.I)
_ANY_OPTION = terms("option choice chosen choose pick")


class WordTargetReader(TargetReader):
    def target(self, hypothesis: str) -> Target | None:
        """Of the figures, the one that the comparison is about: "at least 40%", "40% or more"."""
        op = comparison_in(hypothesis.replace(ASSUMED, ""))[0]
        for figure in figures(hypothesis):
            before, after = hypothesis[: figure.start].split(), hypothesis[figure.end :].split()
            if op and comparison_in(" ".join([*before[-3:], "0", *after[:2]]))[0]:
                return Target(op, figure)
        return None

    def measurements(
        self, hypothesis: str, target: Target, sources: Sequence[Source]
    ) -> list[Measurement]:
        """Figures in the same unit whose clause has every word of the hypothesis."""
        threshold = next(m for m in measures(hypothesis) if m.start == target.figure.start)
        bare = comparison_in(hypothesis.replace(ASSUMED, ""))[1]
        wanted, others = topic(bare), [f for f in figures(bare) if not f.equals(threshold)]
        return [
            Measurement(source, sentence, figure)
            for source in sources
            if wanted
            and source.kind in ("problem", "fact", "document")
            and not _NOT_A_MEASUREMENT.search(" ".join(source.source.split(" › ")[1:]))
            for sentence in sentences(source.text)
            if not _NOT_A_MEASUREMENT.search(sentence)
            and not comparison_in(sentence)[0]
            and is_negated(sentence) == is_negated(bare)
            and all(any(map(other.equals, figures(sentence))) for other in others)
            for figure in measures(sentence)
            if figure.unit == threshold.unit
            and wanted <= figure.about
            and _says_no_more(sentence, figure, terms(bare))
            and not any(map(figure.equals, others))
            and (not figure.spelled or threshold.spelled)
            and not figure.is_share_of_others(threshold)
        ]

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
            target = Target(OPPOSITE_OPS[target.op], target.figure) if forbids else target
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


def _says_no_more(sentence: str, figure: Figure, wanted: frozenset[str]) -> bool:
    """No other word comes between or right after: "85% failed to convert" is another measure."""
    clause = re.split(r"[,;]\s|\s(?:and|but)\s", sentence[figure.end :])[0]
    before = re.split(r"[,;:]\s|\s(?:and|but)\s", sentence[: figure.start])[-1]
    said = [*words(before), "0", *words(clause)]
    ours = [n for n, word in enumerate(said) if word == "0" or stem(word) in wanted]
    return topic(" ".join(said[ours[0] : ours[-1] + 2])) <= wanted
