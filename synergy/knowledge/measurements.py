"""A hypothesis's threshold, and the sentences that measure the same thing."""

import re
from collections.abc import Iterable
from dataclasses import replace

from synergy.analysis.distributions import wilson
from synergy.records import Source
from synergy.small.grammar.tokens import comparison_in
from synergy.text.figures import Figure, figures, topic
from synergy.text.sentences import sentences
from synergy.text.words import is_negated, stem, terms, words

BOUNDS = {">=": "at_least", ">": "above", "<=": "at_most", "<": "below"}

_FEWEST = 10
_NOT_A_MEASUREMENT = re.compile(
    r"\b(will|would|should|could|if|targets?|goals?|aim|want|hope|expect|forecasts?|rivals?|competit\w+)\b",
    re.I,
)


def threshold_of(text: str) -> Figure | None:
    """The figure that the comparison is about: "at least 40%", or "40% or more"."""
    for figure in figures(text):
        near = " ".join([*text[: figure.start].split()[-3:], "0", *text[figure.end :].split()[:2]])
        if comparison_in(near)[0]:
            return figure
    return None


def measuring(
    hypothesis: str, threshold: Figure, sources: Iterable[Source]
) -> list[tuple[Source, str, Figure]]:
    """Figures in the same unit whose clause has every word of the hypothesis.

    This misses paraphrases on purpose: "untested" does less harm than a wrong verdict.
    """
    wanted, sources = topic(hypothesis), list(sources)
    # A table's figure was computed for this very hypothesis, so it is in the threshold's unit.
    computed = [
        (source, source.text, replace(figure, unit=threshold.unit))
        for source in sources
        if source.computed
        for figure in figures(source.computed.figure)
    ]
    others = [f for f in figures(hypothesis) if not f.equals(threshold)]
    return computed + [
        (source, sentence, figure)
        for source in sources
        if wanted
        and source.kind in ("problem", "fact", "document")
        and not _NOT_A_MEASUREMENT.search(" ".join(source.source.split(" › ")[1:]))
        for sentence in sentences(source.text)
        if not _NOT_A_MEASUREMENT.search(sentence)
        and not comparison_in(sentence)[0]
        and is_negated(sentence) == is_negated(hypothesis)
        and all(any(map(other.equals, figures(sentence))) for other in others)
        for figure in figures(sentence)
        if figure.unit == threshold.unit
        and wanted <= figure.about
        and _says_no_more(sentence, figure, terms(hypothesis))
        and not any(map(figure.equals, others))
        and (not figure.spelled or threshold.spelled)
        and (figure.share_of & threshold.share_of or not (figure.share_of and threshold.share_of))
    ]


def is_too_small(figure: Figure, threshold: Figure, sentence: str, source: Source) -> bool:
    """Whether the sample is known, and chance alone could put the figure on the other side."""
    counts = [f for f in figures(sentence) if not f.unit and f.value == int(f.value) >= 0]
    share, is_share = float(figure.value) / 100, figure.unit == "%" and 0 <= figure.value <= 100
    pairs = ((a, b) for a in counts for b in counts if a.end < b.start and 0 < b.value >= a.value)
    sizes = [b.value for a, b in pairs if abs(float(a.value / b.value) - share) < 0.006]
    if source.computed and not sizes:  # A mean, whose spread the source does not give.
        return 0 < source.computed.rows < _FEWEST
    # As in "75% of the 8 testers".
    sizes += (
        c.value for c in counts if re.fullmatch(r" of (\w+ )?", sentence[figure.end : c.start])
    )
    if not (is_share and sizes and sizes[0]):
        return False
    low, high = wilson(share * float(sizes[0]), float(sizes[0]))
    return low < threshold.value / 100 < high


def _says_no_more(sentence: str, figure: Figure, wanted: frozenset[str]) -> bool:
    """No other word comes between or right after: "85% failed to convert" is another measure."""
    clause = re.split(r"[,;]\s|\s(?:and|but)\s", sentence[figure.end :])[0]
    before = re.split(r"[,;:]\s|\s(?:and|but)\s", sentence[: figure.start])[-1]
    said = [*words(before), "0", *words(clause)]
    ours = [n for n, word in enumerate(said) if word == "0" or stem(word) in wanted]
    return topic(" ".join(said[ours[0] : ours[-1] + 2])) <= wanted
