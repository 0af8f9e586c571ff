"""Changes put into a copy of a run's history, and the results before and after."""

from collections.abc import Mapping, Sequence

from synergy.decisions import hypotheses, results
from synergy.decisions.supposing.experiment import supposed_findings
from synergy.decisions.supposing.reading import LEVEL, Change, items_of
from synergy.decisions.targets import Measurement, TargetReader
from synergy.errors import InputError
from synergy.journal.events import Learned, Recommended, Retracted
from synergy.journal.studies import Studied
from synergy.journal.views import ClaimLog
from synergy.logic.programs import PREFIX, statements_of
from synergy.logic.statements import Literal
from synergy.records import SUPPOSED, SUPPOSITION, Claim, Rederived

VERDICT, RECOMMENDATION = "verdict", "recommendation"

_MOST_NAMED = 12


def are_ruled(literals: Sequence[Literal], history: ClaimLog) -> bool:
    """Whether .lp rules speak of each, as those on hypotheses do."""
    rules = " ".join(
        c.logic[0] for c in history.claims.values() if "".join(c.logic).startswith(PREFIX)
    )
    return bool(literals) and all(f" {literal.predicate}(" in rules for literal in literals)


def check_ruled(said: Sequence[Claim], history: ClaimLog, reader: TargetReader) -> None:
    """Raises InputError for one that cannot reach the results, lest they seem to have held."""
    for claim in said:
        literals = [
            lit for s in statements_of(history.claims[claim.id].logic) for lit in s.literals
        ]
        if history.study.design or not are_ruled(literals, history):
            items = [str(item).rstrip(".") for item in items_of(history, reader)[:_MOST_NAMED]]
            raise InputError(
                f'The supposition "{claim.text}" was not read as a change to the run\'s results.'
                + f" It can set one of these. {'. '.join(items)}." * bool(items)
            )


def apply(changes: Mapping[Claim, Sequence[Change]], history: ClaimLog) -> list[str]:
    """Notes on what was replaced. Raises InputError if a figure does not fit."""
    gone: list[str] = []
    notes: list[str] = []
    tested = {test.hypothesis.name: test.hypothesis for test in history.tests()}
    for said, (item, figure, how) in ((s, c) for s, own in changes.items() for c in own):
        notes.append(f'Supposed: "{said.text}", taken for: {item}')
        if not item.target:
            continue
        if not figure or how != LEVEL or figure.unit != item.target.figure.unit:
            raise InputError(f"Give a measurement for {item.name} as its threshold is given.")
        measured = f"measurement({item.name.lower()})"
        gone += (
            claim.id
            for claim in history.claims.values()
            if claim.by != SUPPOSED and "".join(claim.logic).startswith(measured)
        )
        found = [Measurement(history.sources[said.id], said.text, figure)]
        new, thin = hypotheses.from_measurements(tested[item.name], item.target, found, history.run)
        history.record(Learned(claims=tuple(c.model_copy(update={"by": SUPPOSED}) for c in new)))
        notes += thin
    study, every = history.study, [change for own in changes.values() for change in own]
    if study.design and any(not change.item.target for change in every):
        findings = supposed_findings(study.findings, study.design, every)
        kept = {finding.key for finding in findings}
        gone += (finding.key for finding in study.findings if finding.key not in kept)
        made = [f for f in findings if f.table == SUPPOSITION]
        history.record(Studied(study=study.model_copy(update={"findings": tuple(findings)})))
        notes += (finding.text for finding in made)
        notes += ["Each arm keeps its size and, for a mean, its spread."] * bool(made)
    for id in [id for id in dict.fromkeys(gone) if id not in history.withdrawn]:
        notes.append(f'Replaced: "{history.claims[id].text}"')
        history.record(Retracted(claim=id, by=SUPPOSED, reason="a supposition replaces it"))
    return notes


def compared(before: ClaimLog, after: ClaimLog) -> tuple[Rederived, ...]:
    was, now = _standing(before), _standing(after)
    if VERDICT in was and (old := was[VERDICT][0]) and now[VERDICT][0] not in ("", old):
        was[VERDICT] = old, f"{was[VERDICT][1]} {old}"  # Another arm wins.
    return tuple(
        Rederived(name=name, text=text, was=was[name][1] if name in was else "none", now=result)
        for name, (text, result) in now.items()
    )


def _standing(history: ClaimLog) -> dict[str, tuple[str, str]]:
    """An experiment's verdict takes the place of the recommendation."""
    found = {}
    if history.study.design or history.study.doubt:
        found[VERDICT] = (history.verdict and history.verdict.arm) or "", history.ruling or "none"
    elif history.last(Recommended):
        found[RECOMMENDATION] = "", history.ruling or "none"
    for test in history.tests():
        found[test.hypothesis.name] = test.hypothesis.text, results.RESULTS[test.answer.verdict]
    return found
