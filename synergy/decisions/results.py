"""A tested hypothesis in words. All that it needs is in the proof, so a report loads no model."""

from collections.abc import Iterable, Sequence

from synergy.decisions.targets import BOUNDS
from synergy.journal.events import Tested
from synergy.logic.programs import statements_of
from synergy.logic.statements import Comparison
from synergy.records import Hypothesis, Verdict
from synergy.text.figures import figures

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


def as_stated(hypothesis: Hypothesis) -> str:
    """The text of the claim that puts it to the rules."""
    return f"{hypothesis.name}: {hypothesis.text}"


def bound_in(logic: Sequence[str]) -> Comparison | None:
    """The target that the logic of that claim sets, if any."""
    said = {lit.predicate: lit for part in statements_of(logic) for lit in part.literals}
    op = next((op for op, name in BOUNDS.items() if name in said), None)
    amount = said["threshold"].comparison if "threshold" in said else None
    return Comparison(op, amount.number, amount.unit) if op and amount else None


def measurements(tested: Tested) -> list[str]:
    """The sentences that the result rests on."""
    proof = tested.answer.proof
    return [step.text for step in proof if step.claim and step.logic.startswith(_MEASURED)]


def result(tested: Tested) -> str:
    """One sentence: how the measurement compared or, with none, how the hypothesis stands."""
    standing = f"This hypothesis is {RESULTS[tested.answer.verdict]}: {tested.hypothesis.text}"
    return comparison(tested) or standing


def comparison(tested: Tested) -> str | None:
    """None unless a measurement settled it. That leads, lest the target be taken for one."""
    hypothesis, answer = tested.hypothesis, tested.answer
    bound = bound_in([s.logic for s in answer.proof if s.text == as_stated(hypothesis)])
    if not (answer.verdict in ("true", "false") and bound and (found := measurements(tested))):
        return None
    outcome = _OUTCOMES[bound.op in ("<", "<="), answer.verdict == "true"]
    outcome = outcome.replace("the ", "the team's own ") if hypothesis.assumed else outcome
    same = (f for f in figures(hypothesis.text) if (f.value, f.unit) == (bound.number, bound.unit))
    target = next((figure.text for figure in same), bound.quantity)
    return f"{found[0].rstrip('.')}, which {outcome} of {target}."


def comparisons(
    tests: Iterable[Tested], verdicts: Sequence[str] = ("true", "false")
) -> dict[str, str]:
    """Each measurement that settled a hypothesis, and the same with how it compared."""
    return {
        measurements(test)[0]: compared
        for test in tests
        if test.answer.verdict in verdicts and (compared := comparison(test))
    }
