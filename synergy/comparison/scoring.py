"""A scenario's reports, scored as plain text by one checker with the same sources for all."""

from collections.abc import Mapping, Sequence

from synergy.citations.checker import Checker
from synergy.comparison.attempt import SharedInputs
from synergy.comparison.plain import plain_sentences
from synergy.comparison.results import Outcome, Scores
from synergy.models.embedder import similarity
from synergy.text.figures import figures, stated_figures
from synergy.text.words import words

# Cosine similarity under MiniLM.
_ON_TOPIC = 0.5
_REPEATS = 0.85

Given = tuple[str, object, str]
"""A figure's source, value and unit."""


def scores(reports: Mapping[str, Outcome], inputs: SharedInputs) -> dict[str, Scores]:
    """What any system looked up or computed is a source for them all."""
    private = [s for s in inputs.started.given if s.audience] if inputs.started else []
    passages = [passage for collection in inputs.collections for passage in collection.passages]
    found = [source for report in reports.values() for source in report.sources]
    checker = Checker({s.id: s for s in [*found, *passages, *private, *inputs.sources]}.values())
    given: set[Given] = {
        (source.id, figure.value, figure.unit)
        for source in [*inputs.sources, *private]
        if source.kind in ("problem", "fact")
        for figure in figures(source.text)
        if not figure.spelled
    }
    return {
        name: _score(plain_sentences(report.text, inputs.names), inputs.questions, given, checker)
        for name, report in reports.items()
    }


def _score(
    said: Sequence[str], questions: Sequence[str], given: set[Given], checker: Checker
) -> Scores:
    prose = [sentence for sentence in said if len(words(sentence)) > 3]
    judged = {sentence: checker.judge(sentence) for sentence in prose}
    facts = {s: j for s, j in judged.items() if j.kind == "fact" or j.status != "assumed"}
    sourced: list[Given] = []
    for sentence, judgement in facts.items():
        for figure in (f for f in stated_figures(sentence) if f not in judgement.unsourced):
            holders = (q for q in judgement.evidence if any(map(figure.equals, figures(q.text))))
            sourced.append((next((q.source.id for q in holders), ""), figure.value, figure.unit))
    statuses = [judgement.status for judgement in facts.values()]
    repeats = sum(
        any(similarity(text, earlier) >= _REPEATS for earlier in prose[:n])
        for n, text in enumerate(prose)
    )
    return Scores(
        questions=len(questions),
        questions_addressed=sum(
            any(similarity(question, text) >= _ON_TOPIC for text in prose) for question in questions
        ),
        facts=len(facts),
        facts_supported=statuses.count("supported"),
        facts_contradicted=statuses.count("contradicted"),
        figures_given=len(given),
        figures_used=len(given.intersection(sourced)),
        figures_sourced=len(sourced),
        figures_unsourced=sum(len(judgement.unsourced) for judgement in facts.values()),
        redundancy=round(repeats / len(prose), 3) if prose else 0,
        words=sum(len(sentence.split()) for sentence in said),
    )
