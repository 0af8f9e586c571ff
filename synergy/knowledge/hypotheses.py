"""A hypothesis tested by the solver, against sourced measurements only."""

import re
from collections.abc import Iterable
from dataclasses import replace

from synergy.journal.events import Learned, Tested
from synergy.journal.history import History
from synergy.knowledge.questions import Knowledge
from synergy.language.figures import ASSUMED, Figure, figures, topic
from synergy.language.words import is_negated, sentences, stem, terms, words
from synergy.logic.fidelity import comparison_in
from synergy.logic.notation import Comparison, Literal, Statement
from synergy.records import USER, Claim, ClaimStatus, Hypothesis, Source, Verdict, content_id

RESULTS: dict[Verdict | None, str] = {
    "true": "validated",
    "false": "refuted",
    "conflict": "disputed",
    "unknown": "untested",
}
_OUTCOMES = {
    (False, True): "meets the target",
    (False, False): "misses the target",
    (True, True): "is within the limit",
    (True, False): "is over the limit",
}
_FAILS = {">=": "<", ">": "<=", "<=": ">", "<": ">="}
_NOT_A_MEASUREMENT = re.compile(
    r"\b(will|would|should|could|if|targets?|goals?|aim|want|hope|expect|forecasts?|rivals?|competit\w+)\b",
    re.I,
)


async def test(
    hypothesis: Hypothesis,
    sources: Iterable[Source],
    boss: str,
    history: History,
    knowledge: Knowledge,
) -> Tested:
    def claim(
        text: str, by: str, status: ClaimStatus, cited: Iterable[str], *logic: Statement
    ) -> Claim:
        return Claim(
            id=content_id(history.run, hypothesis.name, text, logic),
            run=history.run,
            text=text,
            by=by,
            turn=0,
            status=status,
            sources=tuple(cited),
            logic=tuple(map(str, logic)),
        )

    name, text = hypothesis.name, hypothesis.text
    holds, measured = Literal("validated", (name.lower(),)), Literal("measurement", (name.lower(),))
    op, bare = comparison_in(text.replace(ASSUMED, ""))
    threshold = _threshold(text) if op else None
    claims = []
    if op and threshold:
        passes = Comparison(op, threshold.value, threshold.unit)
        fails = replace(passes, op=_FAILS[op])
        claims.append(
            claim(
                f"{name} stands or falls by whether a measurement shows this: {text}",
                boss if hypothesis.assumed else USER,
                "assumed" if hypothesis.assumed else "given",
                [s.id for s in history.started.given if s.kind == "hypothesis" and s.text == text],
                Statement((holds,), (replace(measured, comparison=passes),)),
                Statement((replace(holds, negated=True),), (replace(measured, comparison=fails),)),
            )
        )
        for source, sentence, figure in _measurements(bare, threshold, sources):
            value = replace(measured, comparison=Comparison("=", figure.value, figure.unit))
            claims.append(claim(sentence, USER, "given", [source.id], Statement((value,))))
    history.record(Learned(claims=tuple(claims)))
    answer = await knowledge.solve(f"Is {name} validated?", [holds])
    if not threshold:
        answer = answer.model_copy(
            update={"notes": ('It has no threshold such as "at least 40%".',)}
        )
    tested = Tested(hypothesis=hypothesis, answer=answer)
    if answer.verdict in ("true", "false"):
        derived = claim(
            comparison(tested), boss, "derived", [source.id for source in answer.sources]
        )
        history.record(Learned(claims=(derived,)))
    return tested


def measurements(tested: Tested) -> list[str]:
    return [step.text for step in tested.answer.proof if step.claim and "->" not in step.logic]


def result(tested: Tested) -> str:
    verdict = tested.answer.verdict
    if verdict in ("true", "false"):
        return comparison(tested)
    return f"This hypothesis is {RESULTS[verdict]}: {tested.hypothesis.text}"


def comparison(tested: Tested) -> str:
    """For a true or false verdict. The measurement leads, lest the target be taken for one."""
    threshold = _threshold(tested.hypothesis.text)
    assert threshold is not None
    is_ceiling = comparison_in(tested.hypothesis.text)[0] in ("<", "<=")
    outcome = _OUTCOMES[is_ceiling, tested.answer.verdict == "true"]
    target = threshold.text + ASSUMED * tested.hypothesis.assumed
    return f"{measurements(tested)[0].rstrip('.')}, which {outcome} of {target}."


def _threshold(text: str) -> Figure | None:
    """The figure that the comparison is about: "at least 40%", or "40% or more"."""
    for figure in figures(text):
        near = " ".join([*text[: figure.start].split()[-3:], "0", *text[figure.end :].split()[:2]])
        if comparison_in(near)[0]:
            return figure
    return None


def _measurements(
    hypothesis: str, threshold: Figure, sources: Iterable[Source]
) -> list[tuple[Source, str, Figure]]:
    """Figures in the same unit whose clause has every word of the hypothesis.

    This misses paraphrases on purpose: "untested" does less harm than a wrong verdict.
    """
    wanted = topic(hypothesis)
    others = [f for f in figures(hypothesis) if not f.equals(threshold)]
    return [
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


def _says_no_more(sentence: str, figure: Figure, wanted: frozenset[str]) -> bool:
    """No other word comes between or right after: "85% failed to convert" is another measure."""
    clause = re.split(r"[,;]\s|\s(?:and|but)\s", sentence[figure.end :])[0]
    before = re.split(r"[,;:]\s|\s(?:and|but)\s", sentence[: figure.start])[-1]
    said = [*words(before), "0", *words(clause)]
    ours = [n for n, word in enumerate(said) if word == "0" or stem(word) in wanted]
    return topic(" ".join(said[ours[0] : ours[-1] + 2])) <= wanted
