"""Questions on a run's results under a supposition, and their answers. Code words them."""

from collections.abc import Sequence
from typing import NamedTuple

from synergy.decisions.supposing.deriving import RECOMMENDATION, VERDICT
from synergy.decisions.supposing.reading import OVERALL, SuppositionReader
from synergy.journal.events import Recommended
from synergy.journal.views import ClaimLog
from synergy.logic.names import key
from synergy.logic.statements import Query
from synergy.models.gateway import Gateway
from synergy.records import SUPPOSED, SUPPOSITION, Answer, ProofStep, Rederived, Verdict
from synergy.records.findings import Finding

_SHIP = "ship"
_VERDICTS = (_SHIP, "keep control", "keep testing", "fix the test")
_RULINGS = (VERDICT, RECOMMENDATION)
_SETTLED = ("validated", "refuted")
_UNSETTLED: dict[str, Verdict] = {"untested": "unknown", "none": "unknown", "disputed": "conflict"}


class Asked(NamedTuple):
    """Whether the result of that name is this one or, with none, what it is."""

    name: str
    result: str = ""
    arm: str = ""
    """The one to ship, if the question names it."""


async def asked(
    question: str,
    query: Query | None,
    standing: Sequence[Rederived],
    history: ClaimLog,
    model: Gateway,
) -> Asked | None:
    """None for a question on anything else. Of the notation, only `verdict` is not the solver's."""
    if not standing:
        return None
    arms = {str(f.group): f.groups[1].name for f in history.study.findings if _is_arm(f, history)}
    if query:
        first, *more = query.literals
        if more or first.negated or not first.predicate == standing[0].name == VERDICT:
            return None
        forms: dict[tuple[str, ...], Asked] = {(key(v),): Asked(VERDICT, v) for v in _VERDICTS}
        forms |= {(_SHIP, key(arm)): Asked(VERDICT, _SHIP, arm) for arm in arms}
        return (not first.comparison and forms.get(first.keys)) or Asked(VERDICT)
    known = {OVERALL: Asked(standing[0].name)}
    decision = history.scenario.decision
    moves = [one for one in (*decision.options, *decision.verdicts) if one not in _VERDICTS]
    for name in (result.name for result in standing):
        rulings = {VERDICT: _VERDICTS, RECOMMENDATION: moves}.get(name, ())
        known |= {f"Would we {one}?": Asked(name, one) for one in rulings}
        known |= {f"Is {name} {one}?": Asked(name, one) for one in _SETTLED if name not in _RULINGS}
    if len(arms) > 1:
        known |= {f"Would we ship {name}?": Asked(VERDICT, _SHIP, a) for a, name in arms.items()}
    return known.get(await model.part(SuppositionReader).question(question, [*known], model) or "")


def _is_arm(finding: Finding, history: ClaimLog) -> bool:
    return bool(history.study.design) and finding.kind == "comparison"


def answer(question: str, asked: Asked, results: Sequence[Rederived], history: ClaimLog) -> Answer:
    result = next(result for result in results if result.name == asked.name)
    if asked.result == result.now == _SHIP and not asked.arm and result.was.startswith(f"{_SHIP} "):
        asked = Asked(VERDICT)  # Another arm wins, so a yes would be taken for the old one.
    fits = asked.result in ("", result.now) and asked.arm in ("", result.text)
    verdict = _UNSETTLED.get(result.now, "true" if fits else "false")
    head = {"true": "Yes. " * bool(asked.result), "false": "No. "}.get(verdict, "")
    proof = tuple(_credited(step, history) for step in _proof(asked.name, history))
    cited = (id for step in proof if step.claim for id in history.claims[step.claim].sources)
    is_open = verdict == "true" and not asked.result
    is_changed = any(result.was != result.now for result in results)
    return Answer(
        question=question,
        answer=f"{head}Under the supposition, {_subject(result)} is {_now(result)}."
        + " Nothing changes." * (not is_changed),
        verdict=None if is_open else verdict,  # The question may have been read loosely.
        route="solver",
        logic=f"{asked.name} is {asked.result or 'X'} {asked.arm}".strip(),
        names=(result.now,) * is_open,
        proof=proof,
        sources=tuple(history.sources[id] for id in dict.fromkeys(cited)),
    )


def in_words(results: Sequence[Rederived]) -> list[str]:
    """Each result, the old beside the new."""
    return [
        f"- {r.name.capitalize() if r.name in _RULINGS else r.name}: "
        + (f"still {_now(r)}." if r.was == r.now else f"was {r.was}, now {_now(r)}.")
        + f" ({r.text})" * (r.name not in _RULINGS)
        for r in results
    ]


def _subject(result: Rederived) -> str:
    return f"the {result.name}" if result.name in _RULINGS else result.name


def _now(result: Rederived) -> str:
    return f"{result.now} {result.text}".strip() if result.name == VERDICT else result.now


def _proof(name: str, history: ClaimLog) -> Sequence[ProofStep]:
    if name == VERDICT:
        if not history.verdict:
            return ()
        *steps, end = history.verdict.proof  # A check that is supposed away leaves no finding.
        said = (s for s in history.sources.values() if (s.kind, s.source) == ("fact", SUPPOSITION))
        steps += (ProofStep(text=source.text, by=SUPPOSED, status="given") for source in said)
        return [*steps, end.model_copy(update={"premises": tuple(range(len(steps)))})]
    if name == RECOMMENDATION:
        return history.all(Recommended)[-1].answer.proof
    return next(test.answer.proof for test in history.tests() if test.hypothesis.name == name)


def _credited(step: ProofStep, history: ClaimLog) -> ProofStep:
    """What rests on a supposed figure was not measured."""
    cited = history.claims[step.claim].sources if step.claim else ()
    is_supposed = any(history.sources[id].source == SUPPOSITION for id in cited)
    return step.model_copy(update={"by": SUPPOSED, "status": "given"}) if is_supposed else step
