"""The verdict on an experiment, derived from its findings by kb/experiment.lp."""

from collections.abc import Sequence
from contextlib import suppress

from synergy.analysis.comparing import atom
from synergy.errors import InputError, LogicError
from synergy.journal.events import Program, Retracted
from synergy.journal.studies import Judged
from synergy.journal.views import ClaimLog
from synergy.knowledge.rule_files import library, program_claims
from synergy.logic.programs import PREFIX, read_program
from synergy.logic.proof import Outcome, prove
from synergy.logic.sandbox import POOL
from synergy.logic.statements import Literal, Premise, Query
from synergy.records import Claim, ProofStep, Source, content_id
from synergy.records.findings import ANALYSIS, Bar, Finding, Verdict

RULES = "experiment.lp"


def judge(history: ClaimLog) -> None:
    """Records the verdict on the findings that stand, if it has changed."""
    own = next((p for p in history.started.programs if p.name == RULES), None)
    try:
        verdict = derive(history.study.findings, own, history.bars)
    except InputError as error:
        history.note(f"There is no verdict. {error}")
        verdict = None
    if verdict == history.verdict:
        return
    if (last := history.last(Judged)) and last.claim and last.claim.id not in history.withdrawn:
        history.record(Retracted(claim=last.claim.id, by=ANALYSIS, reason="the verdict changed"))
    if not verdict:
        history.record(Judged(verdict=None))
        return
    text = f"The rules give the verdict: {verdict.name}{f' {verdict.arm}' * bool(verdict.arm)}."
    place = f"{RULES}, on {', '.join(verdict.grounds) or 'what bars the arms'}"
    source = Source.of("rule", place, text, history.run)
    source = source.model_copy(update={"id": content_id(source.id, len(history.all(Judged)))})
    premises = tuple(step.claim for step in verdict.proof if step.claim)
    changes = {"by": ANALYSIS, "status": "derived", "premises": premises}
    claim = Claim.given(source).model_copy(update=changes)
    history.record(Judged(verdict=verdict, claim=claim, source=source))


def derive(
    findings: Sequence[Finding], rules: Program | None = None, bars: Sequence[Bar] = ()
) -> Verdict | None:
    """None if no finding is on a randomised test. Raises InputError if the rules are at fault."""
    if not any(finding.logic and finding.kind == "comparison" for finding in findings):
        return None
    rules = rules or library(RULES)
    stated: list[tuple[Finding | Bar, str]] = [(f, fact) for f in findings for fact in f.logic]
    stated += ((b, atom("loses", b.arm) if b.arm else atom("broken", "told")) for b in bars)
    worded = program_claims(rules, "", POOL).claims
    texts = [*(fact for _, fact in stated), *(r.logic[0].removeprefix(PREFIX) for r in worded)]
    outcome = _proved("verdict", texts)
    if len(outcome.names) != 1:
        found = ", ".join(outcome.names) or "none"
        raise InputError(f"{rules.name} must derive one verdict(V), and derives {found}.")
    name = outcome.names[0].replace("_", " ")
    arm = _winner(findings, texts) if name == "ship" else None
    if arm and len(own := [f for f in findings if not _is_on_another(f, arm)]) < len(findings):
        with suppress(InputError):  # Its proof should not speak of another arm, if it need not.
            if (alone := derive(own, rules)) and alone.arm == arm:
                return alone.model_copy(update={"bars": tuple(bars)})
    used = list(dict.fromkeys(origin for step in outcome.steps for origin in step.origins))
    premises = [stated[n][0] for n in used if n < len(stated)]
    grounds = {own.id: own for own in premises if isinstance(own, Finding)}
    applied = [worded[n - len(stated)] for n in dict.fromkeys(used) if n >= len(stated)]
    proof = [
        *(
            ProofStep(text=f.text, claim=f.key, by=ANALYSIS, status="supported")
            for f in grounds.values()
        ),
        *(
            ProofStep(text=b.in_a_proof, claim=b.claim, status="supported")
            for b in bars
            if b in premises
        ),
        *(
            ProofStep(text=r.text, logic=r.logic[0].removeprefix(PREFIX), status="given")
            for r in applied
        ),
    ]
    end = ProofStep(text=f"So the verdict is: {name}.", premises=tuple(range(len(proof))))
    return Verdict(
        name=name, arm=arm, grounds=tuple(grounds), proof=(*proof, end), bars=tuple(bars)
    )


def _is_on_another(finding: Finding, arm: str) -> bool:
    return finding.kind == "comparison" and finding.group != arm


def _proved(predicate: str, texts: Sequence[str]) -> Outcome:
    premises: list[Premise] = [(rule,) for rule in read_program("\n".join(texts), POOL)]
    try:
        return prove(premises, Query((Literal(predicate, ("X",)),)), POOL)
    except LogicError as error:
        raise InputError(f"The rules gave no verdict. {error}") from error


def _winner(findings: Sequence[Finding], texts: Sequence[str]) -> str | None:
    """Of the arms that pass, the one that gains most on the leading measure."""
    primary = [finding for finding in findings if finding.role == "primary"]
    # By number, since the solver's answer gives a name in its own spelling.
    asked = [f"passes({n}) :- {atom('winner', f.group or '')}" for n, f in enumerate(primary)]
    passing = _proved("passes", [*texts, *asked]).names
    found = [finding for n, finding in enumerate(primary) if str(n) in passing]
    gaining = [finding for finding in found if finding.states("better")] or found[:1]
    leading = (finding for finding in gaining if finding.measure == gaining[0].measure)
    return max(leading, key=lambda finding: abs(finding.value or 0)).group if found else None
