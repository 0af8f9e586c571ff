"""The figures that measure what a hypothesis is about, found by their meaning."""

import re
from collections.abc import Iterator, Sequence

from synergy.citations import meaning
from synergy.citations.lines import Line, lines_of
from synergy.decisions.targets import Measurement, Target
from synergy.models.embedder import similarity
from synergy.models.entailer import entailment
from synergy.records import Source
from synergy.text.figures import bound_on, figures, with_shares
from synergy.text.words import content_words, terms

# Cosine similarity under MiniLM.
_ON_THE_TOPIC = 0.45
_MOST_READ = 8
# Log odds. A measurement is of some period or study, which reads a little like a condition.
_IN_A_PERIOD = 3.0
_SLACK = 1.3
_NOT_OURS = ("This is about a competitor.", "This is a target or a forecast.")
_MORE_SO = 2.5
_ANOTHER_WHOLE = -2.5
_SAMPLE = re.compile(r"(?<=% of )(?:the )?\d[\d,]* ")


def measurements(target: Target, sources: Sequence[Source]) -> list[Measurement]:
    """A figure counts if its sentence says the hypothesis, with that figure for the bound."""
    stated = (s for s in sources if s.kind in ("problem", "fact", "document"))
    near = {
        line: similarity(target.worded(target.figure.text), line.text)
        for source in stated
        for line in lines_of(source)
        if any(figure.unit == target.figure.unit for figure in figures(with_shares(line.text)))
    }
    best = sorted(near, key=near.__getitem__, reverse=True)[:_MOST_READ]
    lines = (line for line in near if line in best and near[line] >= _ON_THE_TOPIC)
    return [found for line in lines for found in _in_line(target, line)]


def _in_line(target: Target, line: Line) -> Iterator[Measurement]:
    said = with_shares(line.text) if target.figure.unit == "%" else line.text
    for figure in (figure for figure in figures(said) if figure.unit == target.figure.unit):
        claim, change = target.worded(figure.text), f"Something went up or down by {figure.text}."
        if bound_on(figure, said) or not _reports(line.heading, _SAMPLE.sub("", said), claim):
            continue
        if _is_of_another_whole(said[figure.start :], said, claim):
            continue
        if entailment(said, change) < meaning.SAYS or entailment(claim, change) > 0:
            yield Measurement(line.source, line.text, figure)


def _is_of_another_whole(share: str, said: str, claim: str) -> bool:
    """A share of the tickets is no share of the users, though it comes close to saying so."""
    whole, other = (content_words(text.partition("% of ")[2])[:1] for text in (claim, share))
    if not (whole and other) or whole == other:
        return False
    return entailment(said, f"This is a percentage of {whole[0]}.") < _ANOTHER_WHOLE


def _reports(heading: str, said: str, claim: str) -> bool:
    headed = f"{heading} {said}".strip()
    if not (_says_plainly(headed, said, claim) or _says_of_a_period(headed, said, claim)):
        return False
    return all(
        entailment(headed, no) < max(entailment(claim, no) + _MORE_SO, -2) for no in _NOT_OURS
    )


def _says_plainly(headed: str, said: str, claim: str) -> bool:
    if entailment(headed, claim) < meaning.SAYS:
        return False
    is_narrower = meaning.is_narrower(said, claim, _SLACK)
    return not is_narrower or entailment(f"In the trial, {claim}", said) > 0


def _says_of_a_period(headed: str, said: str, claim: str) -> bool:
    """This passes more, so the sentence must have the claim's own words too."""
    then, of_a_group = f"In one period, {claim}", f"For a specific group, {claim}"
    if not terms(claim) <= terms(headed) or entailment(headed, then) < _IN_A_PERIOD:
        return False
    return entailment(said, of_a_group) < entailment(then, of_a_group) - _MORE_SO
