"""Hypotheses and the decision, derived by kb/lean_startup.lp from sourced measurements only."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from synergy.journal.events import Learned, Recommended, Tested
from synergy.journal.history import History
from synergy.knowledge.measurements import BOUNDS, is_too_small, measuring, threshold_of
from synergy.knowledge.rule_files import load_library
from synergy.logic.notation import parse_query
from synergy.logic.statements import Comparison, Literal, Query, Statement
from synergy.records import ASSUMED, USER, Answer, Claim, Hypothesis, Source, Verdict, content_id
from synergy.records.findings import Finding
from synergy.small.grammar.tokens import comparison_in

if TYPE_CHECKING:  # A report words these results, and must not wait for the models to load.
    from synergy.knowledge.questions import Knowledge

LIBRARY = "lean_startup.lp"
RESULTS: dict[Verdict | None, str] = {
    "true": "validated",
    "false": "refuted",
    "conflict": "disputed",
    "unknown": "untested",
}
_MEASURED = ("measurement(", "borne_out(", "contradicted(")
_OUTCOMES = {
    (False, True): "meets the target",
    (False, False): "misses the target",
    (True, True): "is within the limit",
    (True, False): "is over the limit",
}


async def test(
    hypothesis: Hypothesis,
    sources: Iterable[Source],
    boss: str,
    history: History,
    knowledge: "Knowledge",
    shown: tuple[Finding, bool | None] | None = None,
) -> Tested:
    """`shown` is the finding on a hypothesis about a difference, and whether it bears that out."""

    def claim(text: str, cited: Iterable[str], *logic: Literal, **fields: object) -> Claim:
        stated = {"by": USER, "status": "given", "internal": bool(logic)} | fields
        return Claim.model_validate(
            {
                "id": content_id(history.run, hypothesis.name, text, logic, fields),
                "run": history.run,
                "text": text,
                "turn": 0,
                "sources": tuple(cited),
                "logic": (str(Statement(logic)),) if logic else (),
                **stated,
            }
        )

    load_library(LIBRARY, history, knowledge.sandbox)
    name, text = (hypothesis.name.lower(),), hypothesis.text
    op, bare = comparison_in(text.replace(ASSUMED, ""))
    threshold = threshold_of(text) if op and not hypothesis.difference else None
    stated = [Literal("hypothesis", name), *[Literal("vital", name)] * hypothesis.vital]
    measured, notes = [], list[str]()
    if shown and shown[1] is None:
        notes.append(shown[0].text)
    elif shown:
        result = Literal("borne_out" if shown[1] else "contradicted", name)
        measured.append(claim(shown[0].text, [shown[0].key], result))
    if op and threshold:
        bound = Comparison("=", threshold.value, threshold.unit)
        stated += [Literal(BOUNDS[op], name), Literal("threshold", name, comparison=bound)]
        found = measuring(bare, threshold, sources)
        thin = {f.value: s for source, s, f in found if is_too_small(f, threshold, s, source)}
        notes += (f"Too small a sample to settle it: {sentence}" for sentence in thin.values())
        for source, sentence, figure in (one for one in found if one[2].value not in thin):
            value = Literal("measurement", name, False, Comparison("=", figure.value, figure.unit))
            low, high = sorted((figure.value, threshold.value))
            far = [Literal("far_off", name)] * (high > 2 * low >= 0)
            measured.append(claim(sentence, [source.id], value, *far))
    given = [s.id for s in history.started.given if s.kind == "hypothesis" and s.text == text]
    author = {"by": boss, "status": "assumed"} if hypothesis.assumed else {}
    history.record(
        Learned(claims=(*measured, claim(f"{hypothesis.name}: {text}", given, *stated, **author)))
    )
    question = f"Is {hypothesis.name} validated?"
    answer = await _derived(question, Query((Literal("validated", name),)), history, knowledge)
    if answer.verdict == "unknown":
        values = Query((Literal("measurement", name),), wants="value")
        several = await _derived(question, values, history, knowledge)
        answer = several if several.verdict == "conflict" else answer
    if not (threshold or hypothesis.difference):
        notes.append('It has no threshold such as "at least 40%".')
    if notes and (answer.verdict == "unknown" or not threshold):
        answer = answer.model_copy(update={"notes": tuple(notes)})
    tested = Tested(hypothesis=hypothesis, answer=answer)
    if is_measured(tested):
        derived = claim(
            comparison(tested),
            [source.id for source in answer.sources if source.kind != "rule"],
            by=boss,
            status="derived",
            premises=tuple(step.claim for step in answer.proof if step.claim),
        )
        history.record(Learned(claims=(derived,)))
    return tested


async def recommend(query: str, history: History, knowledge: "Knowledge") -> None:
    """Records what the rules recommend, if that has changed."""
    answer = await _derived("What do the rules recommend?", parse_query(query), history, knowledge)
    earlier = history.last(Recommended)
    if answer != earlier.answer if earlier else answer.verdict != "unknown":
        history.record(Recommended(answer=answer))


async def _derived(question: str, query: Query, history: History, knowledge: "Knowledge") -> Answer:
    """What a member says is no measurement, and an earlier run's H1 was another hypothesis."""
    runs = (history.run, "")
    return await knowledge.reasoner.solve(
        question, query, USER, lambda claim: claim.turn == 0 and claim.run in runs
    )


def measurements(tested: Tested) -> list[str]:
    proof = tested.answer.proof
    return [step.text for step in proof if step.claim and step.logic.startswith(_MEASURED)]


def is_measured(tested: Tested) -> bool:
    """A user's own rule can settle a hypothesis without a measurement."""
    has_both = measurements(tested) and threshold_of(tested.hypothesis.text)
    return (
        tested.answer.verdict in ("true", "false")
        and bool(has_both)
        and not tested.hypothesis.difference
    )


def result(tested: Tested) -> str:
    if is_measured(tested):
        return comparison(tested)
    return f"This hypothesis is {RESULTS[tested.answer.verdict]}: {tested.hypothesis.text}"


def comparison(tested: Tested) -> str:
    """For a true or false verdict. The measurement leads, lest the target be taken for one."""
    threshold = threshold_of(tested.hypothesis.text)
    assert threshold is not None
    is_ceiling = comparison_in(tested.hypothesis.text)[0] in ("<", "<=")
    outcome = _OUTCOMES[is_ceiling, tested.answer.verdict == "true"]
    outcome = outcome.replace("the ", "the team's own ") if tested.hypothesis.assumed else outcome
    return f"{measurements(tested)[0].rstrip('.')}, which {outcome} of {threshold.text}."


def comparisons(history: History, verdicts: Sequence[str] = ("true", "false")) -> dict[str, str]:
    """Each measurement that settled a hypothesis, and the same with how it compared."""
    return {
        measurements(test)[0]: comparison(test)
        for test in history.tests()
        if test.answer.verdict in verdicts and is_measured(test)
    }
