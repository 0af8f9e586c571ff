"""The verdict on an experiment, derived from its findings by kb/experiment.lp."""

from collections.abc import Sequence

from synergy.analysis.comparing import named
from synergy.errors import InputError, LogicError
from synergy.journal.events import Program, Retracted
from synergy.journal.history import History
from synergy.journal.studies import Judged
from synergy.knowledge.given import library, program_claims
from synergy.logic.names import key
from synergy.logic.programs import PREFIX, read_program
from synergy.logic.proof import Outcome, prove
from synergy.logic.sandbox import POOL
from synergy.logic.statements import Literal, Premise, Query
from synergy.records import Claim, ProofStep, Source, content_id
from synergy.records.findings import ANALYSIS, Finding, Verdict

RULES = "experiment.lp"


def judge(history: History) -> None:
    """Records the verdict on the findings that stand, if it has changed."""
    own = next((p for p in history.started.programs if p.name == RULES), None)
    try:
        verdict = derive(history.study.findings, own)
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
    place = f"{RULES}, on {', '.join(verdict.grounds)}"
    source = Source.of("rule", place, text, history.run)
    source = source.model_copy(update={"id": content_id(source.id, len(history.all(Judged)))})
    premises = tuple(step.claim for step in verdict.proof if step.claim)
    changes = {"by": ANALYSIS, "status": "derived", "premises": premises}
    claim = Claim.given(source).model_copy(update=changes)
    history.record(Judged(verdict=verdict, claim=claim, source=source))


def derive(findings: Sequence[Finding], rules: Program | None = None) -> Verdict | None:
    """None if no finding is on a randomised test. Raises InputError if the rules are at fault."""
    if not any(finding.logic and finding.kind == "comparison" for finding in findings):
        return None
    rules = rules or library(RULES)
    stated = [(finding, fact) for finding in findings for fact in finding.logic]
    worded = program_claims(rules, "", POOL).claims
    texts = [*(fact for _, fact in stated), *(r.logic[0].removeprefix(PREFIX) for r in worded)]
    premises: list[Premise] = [(rule,) for rule in read_program("\n".join(texts), POOL)]
    outcome = _proved("verdict", premises)
    if len(outcome.names) != 1:
        found = ", ".join(outcome.names) or "none"
        raise InputError(f"{rules.name} must derive one verdict(V), and derives {found}.")
    name = outcome.names[0].replace("_", " ")
    used = list(dict.fromkeys(origin for step in outcome.steps for origin in step.origins))
    grounds = {stated[n][0].id: stated[n][0] for n in used if n < len(stated)}
    applied = [worded[n - len(stated)] for n in dict.fromkeys(used) if n >= len(stated)]
    proof = [
        *(
            ProofStep(text=f.text, claim=f.key, by=ANALYSIS, status="supported")
            for f in grounds.values()
        ),
        *(
            ProofStep(text=r.text, logic=r.logic[0].removeprefix(PREFIX), status="given")
            for r in applied
        ),
    ]
    end = ProofStep(text=f"So the verdict is: {name}.", premises=tuple(range(len(proof))))
    arm = _winner(findings, premises) if name == "ship" else None
    return Verdict(name=name, arm=arm, grounds=tuple(grounds), proof=(*proof, end))


def _proved(predicate: str, premises: Sequence[Premise]) -> Outcome:
    try:
        return prove(premises, Query((Literal(predicate, ("X",)),)), POOL)
    except LogicError as error:
        raise InputError(f"The rules gave no verdict. {error}") from error


def _winner(findings: Sequence[Finding], premises: Sequence[Premise]) -> str | None:
    """Of the arms that pass, the one that gains most on the leading measure."""
    passing = set(map(key, _proved("winner", premises).names))
    found = [f for f in findings if f.role == "primary" and key(named(f.group or "")) in passing]
    gaining = [finding for finding in found if finding.states("better")] or found[:1]
    leading = (finding for finding in gaining if finding.measure == gaining[0].measure)
    return max(leading, key=lambda finding: abs(finding.value or 0)).group if found else None
