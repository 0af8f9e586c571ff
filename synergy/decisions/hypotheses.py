"""Hypotheses and the decision, derived by kb/lean_startup.lp from sourced measurements only."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from synergy.analysis.design import Amount
from synergy.analysis.distributions import wilson
from synergy.decisions import results
from synergy.decisions.measuring import measurements
from synergy.decisions.targets import BOUNDS, Measurement, Target, TargetReader
from synergy.errors import InputError
from synergy.journal.events import Decided, Learned, Recommended, Tested, Weighed
from synergy.journal.views import NEWER_FILE, ClaimLog
from synergy.knowledge.questions import Knowledge
from synergy.knowledge.rule_files import load_library
from synergy.logic.notation import parse_query
from synergy.logic.statements import Comparison, Literal, Query, Statement
from synergy.records import USER, Answer, Claim, Difference, Hypothesis, Prose, Source, content_id
from synergy.records.findings import ANALYSIS, Finding, Study
from synergy.text.figures import figures

LIBRARY = "lean_startup.lp"

_MOST_UNDER_TEST = 3
_FEWEST_ROWS = 10
_ONE_SIDED = 0.1
"""A bound has one side, so a 90% interval puts it to a test at 5%."""


def under_test(study: Study) -> list[Hypothesis]:
    """What an experiment was run to find out, for a brief that states no hypothesis."""
    design = study.design
    primary = [f for f in study.findings if f.role == "primary" and design and design.control]
    found = []
    for number, f in enumerate(primary[:_MOST_UNDER_TEST], 1):
        is_lower = design and f.measure in design.lower_is_better
        control, arm = (group.name for group in f.groups)
        text = f"Against {control}, {arm} {'lowers' if is_lower else 'raises'} {f.label}."
        expects = Difference(
            measure=f.measure, arm=str(f.group), expects="lower" if is_lower else "higher"
        )
        found.append(Hypothesis(name=f"H{number}", text=text, difference=expects))
    return found


async def test(
    hypothesis: Hypothesis,
    sources: Sequence[Source],
    reader: TargetReader,
    boss: str,
    history: ClaimLog,
    knowledge: Knowledge,
) -> Tested:
    """Puts it to the rules: one on a difference with its finding, any other with the sources."""
    load_library(LIBRARY, history, knowledge.sandbox)
    name, text = (hypothesis.name.lower(),), hypothesis.text
    stated = [Literal("hypothesis", name), *[Literal("vital", name)] * hypothesis.vital]
    measured, notes = _from_findings(hypothesis, history)
    if not hypothesis.difference and (target := reader.target(text)):
        amount = Comparison("=", target.figure.value, target.figure.unit)
        stated += [Literal(BOUNDS[target.op], name), Literal("threshold", name, comparison=amount)]
        found = [*_computed(target, sources), *measurements(target, sources)]
        measured, notes = from_measurements(hypothesis, target, found, history.run)
    given = [s.id for s in history.started.given if s.kind == "hypothesis" and s.text == text]
    author = {"by": boss, "status": "assumed"} if hypothesis.assumed else {}
    own = _claim(hypothesis, history.run, results.as_stated(hypothesis), given, *stated, **author)
    history.record(Learned(claims=(*(_anew(claim, history) for claim in measured), own)))
    return await _result(hypothesis, notes, boss, history, knowledge)


async def retest(hypothesis: Hypothesis, history: ClaimLog, knowledge: Knowledge) -> Tested:
    """On the measurements and findings that still stand. No sentence is read again."""
    measured, notes = _from_findings(hypothesis, history)
    if measured:
        history.record(Learned(claims=tuple(_anew(claim, history) for claim in measured)))
    return await _result(hypothesis, notes, history.boss, history, knowledge)


async def recommend(query: str, history: ClaimLog, knowledge: Knowledge) -> None:
    """Records what the rules recommend, if that has changed."""
    answer = await _derived(
        "What do the rules recommend?", parse_query(query), history.run, knowledge
    )
    earlier = history.last(Recommended)
    if answer != earlier.answer if earlier else answer.verdict != "unknown":
        history.record(Recommended(answer=answer))


def follow_the_rules(history: ClaimLog) -> None:
    """A decision that only stood for the rules' verdict changes with it. A person's stays."""
    decided, decision = history.last(Decided), history.scenario.decision
    choice, ruling = history.ruled_option, history.ruling
    if decided and choice and choice != decided.choice and not decision.approval:
        if any(w.option == choice and w.verdict == "ruled out" for w in history.all(Weighed)):
            return
        text = f"On the evidence as it now stands, the rules give: {ruling}."
        id = content_id(history.run, text, len(history.entries))
        claim = Claim(id=id, run=history.run, text=text, by=decided.by, turn=0, status="derived")
        reason = Prose(text=text, claims=(claim,))
        history.record(Decided(cycle=decided.cycle, by=decided.by, choice=choice, reason=reason))


async def _result(
    hypothesis: Hypothesis, notes: list[str], boss: str, history: ClaimLog, knowledge: Knowledge
) -> Tested:
    name, question = (hypothesis.name.lower(),), f"Is {hypothesis.name} validated?"
    answer = await _derived(question, Query((Literal("validated", name),)), history.run, knowledge)
    if answer.verdict == "unknown":
        values = Query((Literal("measurement", name),), wants="value")
        several = await _derived(question, values, history.run, knowledge)
        answer = several if several.verdict == "conflict" else answer
    text = results.as_stated(hypothesis)
    bound = any(results.bound_in(c.logic) for c in history.claims.values() if c.text == text)
    if not (bound or hypothesis.difference):
        notes.append('It has no threshold such as "at least 40%".')
    if notes and (answer.verdict == "unknown" or not bound):
        answer = answer.model_copy(update={"notes": tuple(notes)})
    tested = Tested(hypothesis=hypothesis, answer=answer)
    if compared := results.comparison(tested):
        cited = [source.id for source in answer.sources if source.kind != "rule"]
        premises = tuple(step.claim for step in answer.proof if step.claim)
        derived = _claim(
            hypothesis, history.run, compared, cited, by=boss, status="derived", premises=premises
        )
        history.record(Learned(claims=(_anew(derived, history),)))
    return tested


async def _derived(question: str, query: Query, run: str, knowledge: Knowledge) -> Answer:
    """What a member says is no measurement, and an earlier run's H1 was another hypothesis."""
    return await knowledge.reasoner.solve(
        question, query, USER, lambda claim: claim.turn == 0 and claim.run in (run, "")
    )


def _claim(
    on: Hypothesis, run: str, text: str, cited: Iterable[str], *logic: Literal, **fields: object
) -> Claim:
    return Claim.model_validate(
        {
            "id": content_id(run, on.name, text, logic, fields),
            "run": run,
            "text": text,
            "turn": 0,
            "sources": tuple(cited),
            "logic": (str(Statement(logic)),) if logic else (),
            "by": USER,
            "status": "given",
            "internal": bool(logic),
            **fields,
        }
    )


def _measured(on: Hypothesis, run: str, text: str, source: Source, *logic: Literal) -> Claim:
    """No person stated a figure that was computed."""
    claim = _claim(on, run, text, [source.id], *logic)
    computed = {"by": ANALYSIS, "status": "supported"}
    return claim.model_copy(update=computed) if source.is_computed or source.computed else claim


def _anew(claim: Claim, history: ClaimLog) -> Claim:
    """A figure that was withdrawn counts again if it now has other grounds, or a newer file."""
    while gone := history.withdrawn.get(claim.id):
        was = history.claims[claim.id]
        is_same = (was.sources, was.premises) == (claim.sources, claim.premises)
        if is_same and not gone.reason.endswith(NEWER_FILE):
            break
        claim = claim.model_copy(update={"id": content_id(claim.id, claim.sources, claim.premises)})
    return claim


def _computed(target: Target, sources: Iterable[Source]) -> list[Measurement]:
    """A table's figure was computed for this very hypothesis, so it is in the target's unit."""
    return [
        Measurement(source, source.text, replace(figure, unit=target.figure.unit))
        for source in sources
        if source.computed
        for figure in figures(source.computed.figure)
    ]


def from_measurements(
    hypothesis: Hypothesis, target: Target, found: Sequence[Measurement], run: str
) -> tuple[list[Claim], list[str]]:
    """A claim for each that can settle it, and a note on each that cannot."""
    name, claims = (hypothesis.name.lower(),), []
    thin = {one.figure.value: one.sentence for one in found if _is_too_small(one, target)}
    for source, sentence, figure in (one for one in found if one.figure.value not in thin):
        value = Literal("measurement", name, False, Comparison("=", figure.value, figure.unit))
        low, high = sorted((figure.value, target.figure.value))
        far = [Literal("far_off", name)] * (high > 2 * low >= 0)
        claims.append(_measured(hypothesis, run, sentence, source, value, *far))
    return claims, [f"Too small a sample to settle it: {sentence}" for sentence in thin.values()]


def _is_too_small(measurement: Measurement, target: Target) -> bool:
    """Whether the sample is known, and chance alone could put the figure on the other side."""
    source, sentence, figure = measurement
    counts = [f for f in figures(sentence) if not f.unit and f.value == int(f.value) >= 0]
    share, is_share = float(figure.value) / 100, figure.unit == "%" and 0 <= figure.value <= 100
    pairs = ((a, b) for a in counts for b in counts if a.end < b.start and 0 < b.value >= a.value)
    sizes = [b.value for a, b in pairs if abs(float(a.value / b.value) - share) < 0.006]
    if source.computed and not sizes:  # A mean, whose spread the source does not give.
        return 0 < source.computed.rows < _FEWEST_ROWS
    # As in "75% of the 8 testers".
    sizes += (
        c.value for c in counts if re.fullmatch(r" of (\w+ )?", sentence[figure.end : c.start])
    )
    if not (is_share and sizes and sizes[0]):
        return False
    low, high = wilson(share * float(sizes[0]), float(sizes[0]), _ONE_SIDED)
    return low < target.figure.value / 100 < high


def _from_findings(hypothesis: Hypothesis, history: ClaimLog) -> tuple[list[Claim], list[str]]:
    """For one on a difference, a claim if a finding settles it, or else a note on why not."""
    if not (hypothesis.difference and (shown := _outcome(hypothesis.difference, history.study))):
        return [], []
    finding, holds = shown
    if holds is None:
        return [], [finding.text]
    said = Literal("borne_out" if holds else "contradicted", (hypothesis.name.lower(),))
    return [_measured(hypothesis, history.run, finding.text, finding.source(history.run), said)], []


def _outcome(expected: Difference, study: Study) -> tuple[Finding, bool | None] | None:
    """The comparison, and whether it bears the hypothesis out. None if it settles nothing."""
    wanted = expected.measure, expected.arm
    on_it = [f for f in study.findings if (f.measure, f.group) == wanted]
    if not (found := next((f for f in on_it if f.kind == "comparison"), None)):
        return None
    doubts = (f for f in study.findings if f.kind == "quality" and f.logic)
    if doubt := next(
        (f for f in doubts if f.severity == "fault" or f.measure == found.measure), None
    ):
        return doubt, None
    if not (study.design and study.design.control):
        mixed = (f for f in study.findings if f.check == "reversal" and f.measure == found.measure)
        if doubt := next(mixed, None):
            return doubt, None
    return found, _holds(expected, found)


def _holds(expected: Difference, found: Finding) -> bool | None:
    if expected.expects == "different":
        return bool(found.direction) or None
    way = 1 if expected.expects in ("higher", "not lower") else -1
    if not found.interval:
        return None
    low, high = sorted(way * end for end in found.interval)
    if not expected.by_at_least:
        return low > 0 if found.direction else None
    try:
        size = Amount.read(expected.by_at_least, "").of(found.groups[0].value, found.unit)
    except InputError:
        return None
    bar = -size if expected.expects.startswith("not") else size
    return True if low >= bar else False if high < bar else None
