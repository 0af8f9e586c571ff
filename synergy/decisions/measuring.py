"""The figures that measure what a hypothesis is about, found by their meaning."""

from collections.abc import Iterator, Sequence

from synergy.citations import meaning
from synergy.citations.lines import Line, lines_of
from synergy.decisions.targets import Measurement, Target
from synergy.models.embedder import similarity
from synergy.models.entailer import entailment
from synergy.records import Source
from synergy.text.figures import figures, with_shares

# Cosine similarity under MiniLM.
_ON_THE_TOPIC = 0.45
_MOST_READ = 8
# A measurement is of some period or study, which reads a little like a condition.
_A_PERIOD = 1.3
_A_STUDY = "In the trial, "
_NOT_OURS = ("This is about a competitor.", "This is a target or a forecast.")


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
    premise = f"{line.heading} {said}".strip()
    for figure in (figure for figure in figures(said) if figure.unit == target.figure.unit):
        claim = target.worded(figure.text)
        if entailment(premise, claim) < meaning.SAYS:
            continue
        if meaning.is_narrower(said, claim, _A_PERIOD) and entailment(_A_STUDY + claim, said) < 0:
            continue
        if all(entailment(premise, no) <= max(entailment(claim, no), 0) for no in _NOT_OURS):
            yield Measurement(line.source, line.text, figure)
