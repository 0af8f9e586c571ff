"""Hypotheses about a difference between the arms, set against the findings."""

from synergy.analysis.design import Amount
from synergy.errors import InputError
from synergy.records import Difference, Hypothesis
from synergy.records.findings import Finding, Study

_MOST = 3


def under_test(study: Study) -> list[Hypothesis]:
    """What an experiment was run to find out, for a brief that states no hypothesis."""
    design = study.design
    primary = [f for f in study.findings if f.role == "primary" and design and design.control]
    found = []
    for number, f in enumerate(primary[:_MOST], 1):
        is_lower = design and f.measure in design.lower_is_better
        control, arm = (group.name for group in f.groups)
        text = f"Against {control}, {arm} {'lowers' if is_lower else 'raises'} {f.label}."
        expects = Difference(
            measure=f.measure, arm=str(f.group), expects="lower" if is_lower else "higher"
        )
        found.append(Hypothesis(name=f"H{number}", text=text, difference=expects))
    return found


def outcome(expected: Difference, study: Study) -> tuple[Finding, bool | None] | None:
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
