"""The memo that code alone can write, from a study and its verdict."""

from collections.abc import Iterator, Mapping, Sequence

from synergy.analysis import wording as say
from synergy.analysis.wording import capital
from synergy.journal.studies import Section
from synergy.records import Claim
from synergy.records.findings import Bar, Finding, Study, Verdict
from synergy.report import charts, kit_memo, theme_memo
from synergy.report.memo import Draft, Point, line

_ROWS = 6
_CAVEATS = 6
_CHECKS = {
    "split": "the split between the arms is off",
    "overlap": "too many are in more than one arm",
    "blanks": "the arms differ in what is missing",
    "reversal": "the arms are not alike",
}
_TO_DO = {
    "split": "Check the assignment logs, to explain the uneven split.",
    "overlap": "Find out how a unit can get into two arms.",
    "outliers": "Find out whether the outliers are real or a fault in logging.",
    "duplicates": "Find out why rows are exported twice.",
    "reversal": "Read the result group by group, and not overall.",
}


def said(finding: Finding) -> Claim:
    return line(finding.text, finding.key)


def draft(title: str, study: Study, verdict: Verdict | None, actions: Mapping[str, str]) -> Draft:
    found = Draft(title, title, verdict.name if verdict else None)
    found.caveats = caveats(study)
    if study.doubt:
        found.headline = "No verdict: it is not clear how to read the test"
        found.notices.append([line(study.doubt)])
    kinds = [finding.kind for finding in study.findings if finding.kind != "quality"]
    if study.design and comparisons(study):
        _compare(found, study, verdict, actions)
    elif not study.doubt and kinds[:1] not in ([], ["theme"]):
        kit_memo.fill(found, study)
    theme_memo.add(found, study)
    return found


def comparisons(study: Study) -> list[Finding]:
    return [finding for finding in study.findings if finding.kind == "comparison"]


def caveats(study: Study) -> list[Point]:
    """What is wrong and then, in one point, the checks that passed."""
    checks = [
        f for f in study.findings if f.kind == "quality" and f.check not in ("power", "themes")
    ]
    wrong = [[said(finding)] for finding in checks if finding.severity != "ok"][:_CAVEATS]
    checks.sort(key=lambda finding: finding.check != "join")
    passed = [said(finding) for finding in checks if finding.severity == "ok"][:3]
    if passed:
        passed.insert(0, line("The other checks pass." if wrong else "The checks find no fault."))
    return [*wrong, *([line(note)] for note in study.notes[:3]), *([passed] if passed else [])]


def answer(section: Section, study: Study, memo: Draft) -> Point:
    """For a question that asks for that part: what opens its answer."""
    if section == "verdict" and study.is_asked_for and not study.design:
        return kit_memo.reasons(study) or [line(f"{memo.headline}.")]
    if section == "verdict":
        grounds = (id for claim in memo.lead for id in claim.sources)
        deciding = [finding for finding in comparisons(study) if finding.logic]
        is_flat = deciding[1:] and not any(finding.states("better") for finding in deciding)
        none = [line("No measure shows a gain.", *(f.key for f in deciding))] * bool(is_flat)
        return [line(f"{memo.headline}.", *grounds), *none]
    if section == "certainty":
        faults = [f for f in study.findings if f.severity == "fault"]
        broken = [line("That cannot be said until the test is fixed.", f.key) for f in faults[:1]]
        shaky = [f for f in study.findings if f.kind == "quality" and f.logic]
        doubts = {finding.measure: said(finding) for finding in shaky}
        lines = (doubts.get(f.measure) or _certainty(f) for f in comparisons(study)[:3])
        return broken or list(dict.fromkeys(lines))
    return []


def _compare(
    memo: Draft, study: Study, verdict: Verdict | None, actions: Mapping[str, str]
) -> None:
    compared = comparisons(study)
    grounds = [f for f in study.findings if verdict and f.id in verdict.grounds]
    main = _main(compared, grounds, verdict)
    reversed_ = [f for f in study.findings if f.check == "reversal" and f.groups][:1]
    rows = _with_views(compared, study)[:_ROWS]
    leading = [main, *(f for f in grounds or reversed_ if f != main and f.severity != "fault")]
    if verdict and verdict.name == "fix the test":  # The table has the result, which is no effect.
        leading = [finding for finding in leading if finding.kind != "comparison"]
    memo.lead = [_plainly(f) if f in rows and f.direction else said(f) for f in leading]
    memo.lead[:0] = (said(f) for f in grounds if f.severity == "fault")
    memo.lead[:0] = (line(_barring(bar, verdict, compared), bar.claim) for bar in _bars(verdict))
    memo.caveats = [point for point in memo.caveats if point[0] not in memo.lead]
    memo.table = _table(rows)
    means = [f for f in _with_views(compared, study) if f.view_of in (None, f.measure)]
    drawn = [charts.of_changes(means) or charts.of_finding(main)]
    memo.charts = list(filter(None, [*drawn, *map(charts.of_finding, reversed_)]))
    memo.method = f"Method. {study.reading}"
    if not verdict:
        turns = (f", but not like for like by {finding.by}" for finding in reversed_)
        memo.headline = "No verdict. " * bool(study.doubt) + gist(main) + "".join(turns)
        return
    assert study.design
    memo.headline = _headline(verdict, main, grounds, actions, study.design.control)
    also = [f for f in compared if f.measure == main.measure and f != main and f.states("better")]
    also = [f for f in also if all(bar.arm != f.group for bar in verdict.bars)]
    for f in also * (verdict.name == "ship"):
        text = f"{capital(f.groups[1].name)} gains too. The two are not tested against each other."
        memo.lead.append(line(text, f.key))
    memo.method += " Rules, not a model, give the verdict."
    doubts = [*(f for f in grounds if f.kind == "quality" or f.direction or f == main)]
    doubts = [f for f in doubts if verdict.name == "ship" or not f.states("better")]
    doubts += (f for f in study.findings if f.kind == "quality" and f.severity != "ok")
    changes = {finding.undone_by: finding.key for finding in doubts if finding.undone_by}
    for barred in _barred_winners(compared, verdict)[:1]:
        lifted = f"If what bars {barred.groups[1].name} is lifted, decide again."
        changes = {lifted: barred.key} | (changes if verdict.arm else {})
    memo.would_change = [[line(text, key)] for text, key in changes.items()][:3]
    memo.steps = [[step] for step in _steps(verdict, main, study)]


def _bars(verdict: Verdict | None) -> Sequence[Bar]:
    return verdict.bars if verdict else ()


def _barring(bar: Bar, verdict: Verdict | None, compared: Sequence[Finding]) -> str:
    if bar != next(first for first in _bars(verdict) if first.arm == bar.arm):
        return bar.text
    name = next((f.groups[1].name for f in compared if f.group == bar.arm), None)
    return f"{f'{capital(name)} is ruled out' if name else 'The test is unsound'}. {bar.text}"


def _barred_winners(compared: Sequence[Finding], verdict: Verdict | None) -> list[Finding]:
    arms = {bar.arm for bar in _bars(verdict)}
    return [f for f in compared if f.group in arms and f.role == "primary" and f.states("better")]


def _with_views(compared: Sequence[Finding], study: Study) -> list[Finding]:
    """Outliers stay in a mean only where it decides. Medians come last, as room allows."""
    views, rows = [f for f in study.findings if f.view_of], []
    for f in compared:
        trimmed = [v for v in views if v.view_of == v.measure == f.measure and v.group == f.group]
        rows += trimmed if trimmed and f.role == "other" else [f, *trimmed]
    return [*rows, *(view for view in views if view.view_of != view.measure)]


def _plainly(finding: Finding) -> Claim:
    """Without the interval and p, which the table under it has."""
    figures = f" (95% interval {say.span(finding.interval or (0, 0), finding.unit)}; "
    return line(finding.text.replace(f"{figures}{say.p_value(finding.p or 0)})", ""), finding.key)


def _main(
    compared: Sequence[Finding], grounds: Sequence[Finding], verdict: Verdict | None
) -> Finding:
    """The comparison that the verdict turns on."""
    found = [finding for finding in grounds if finding.kind == "comparison"] or list(compared)
    if verdict and verdict.arm:
        return next((f for f in (*found, *compared) if f.group == verdict.arm), found[0])
    if verdict and verdict.name == "keep control" and (won := _barred_winners(compared, verdict)):
        return won[0]
    if verdict and verdict.name == "keep testing":
        return min(found, key=lambda finding: finding.states("better"))
    return min(found, key=lambda finding: not finding.states("worse"))


def _headline(
    verdict: Verdict,
    main: Finding,
    grounds: Sequence[Finding],
    actions: Mapping[str, str],
    control: str,
) -> str:
    old, new = (group.name for group in main.groups)
    effect = f"{new} {'raises' if main.direction == 'higher' else 'lowers'} {main.label}"
    if verdict.name == "fix the test":
        faults = (_CHECKS[f.check] for f in grounds if f.check in _CHECKS and f.severity == "fault")
        return f"Fix the test before deciding: {next(faults, 'its result cannot be trusted')}"
    if verdict.name == "ship":
        why = effect if main.states("better") else f"{main.label} stays within the margin"
        return f"{capital(actions.get(main.group or '') or f'Ship {new}')}: {why}"
    if verdict.name == "keep control":
        why = effect if main.direction else f"{new} brings no gain in {main.label} that matters"
        if any(bar.arm == main.group for bar in verdict.bars):
            why = f"{effect}, but is ruled out" if main.states("better") else f"{new} is ruled out"
        elif main.states("falls_short"):
            why = f"{effect}, but by less than is needed"
        return f"{capital(actions.get(control) or f'Keep {old}')}: {why}"
    if verdict.name != "keep testing":
        return capital(verdict.name)
    checks = {finding.check for finding in grounds}
    if "unsteady" in checks:
        why = "the result could come from daily swings"
    elif checks & {"few events", "outliers"}:
        why = "the result hangs on outliers" if "outliers" in checks else "there are too few events"
    elif main.role == "guardrail" or main.states("has_margin"):
        why = f"harm to {main.label} is not ruled out"
    else:
        why = f"no clear effect on {main.label} so far"
    return f"Keep testing, and do not ship {new} yet: {why}"


def gist(finding: Finding) -> str:
    if not finding.direction:
        return f"No clear difference in {finding.label}" if finding.by else "No group stands out"
    if finding.kind == "comparison":
        old, new = (group.name for group in finding.groups)
        return capital(f"{finding.label} is {finding.direction} for {new} than for {old}")
    return finding.gist or finding.text.partition(": ")[0]


def _certainty(finding: Finding) -> Claim:
    p, subject = finding.p or 0, f"The difference in {finding.label} with {finding.groups[1].name}"
    if not finding.direction:
        return line(f"{subject} could be noise ({say.p_value(p)}).", finding.key)
    span = f"95% interval {say.span(finding.interval, finding.unit)}; " if finding.interval else ""
    odds, shown = "less than once in 10,000", float(f"{p:.2g}")
    if p >= 0.0001:  # From p as it is shown, so that a reader's own division agrees.
        odds = f"about once in {float(f'{1 / shown:.2g}'):,.0f}"
    return line(
        f"{subject} is very unlikely to be noise: with no true effect, a gap this large would come "
        f"{odds} tests ({span}{say.p_value(p)}).".replace("very ", "very " * (p < 0.01)),
        finding.key,
    )


def _table(compared: Sequence[Finding]) -> list[list[Claim]]:
    old, new = next((f for f in compared if not f.view_of), compared[0]).groups
    several = len({finding.group for finding in compared}) > 1
    whole = (f for f in compared if not f.view_of)
    is_even = all(f.groups[0].n == old.n and f.groups[1].n == new.n for f in whole)
    heads = [capital(group.name) + f" ({group.n:,})" * is_even for group in (old, new)]
    header = ["Measure", heads[0], "Arm" if several else heads[1], "Change (95% interval)", "p"]
    rows = [list(map(line, header))]
    for f in compared:
        old, new = f.groups
        span = f" ({say.span(f.interval, f.unit)})" if f.interval else ""
        cells = [
            say.level(old.value, f.unit, new.value),
            say.level(new.value, f.unit, old.value),
            say.change(f.value or 0, f.unit) + span,
            say.p_value(f.p or 0).removeprefix("p = ").removeprefix("p "),
        ]
        name = (
            capital(f.label) + f", {new.name}" * several + " (guardrail)" * (f.role == "guardrail")
        )
        rows.append([line(name, f.key), *map(line, cells)])
    return rows


def _steps(verdict: Verdict, main: Finding, study: Study) -> Iterator[Claim]:
    old, new = (group.name for group in main.groups)
    wrong = {f.check: f for f in study.findings if f.check in _TO_DO and f.severity != "ok"}
    if verdict.name == "ship":
        yield line(f"Roll out {new}, and watch {main.label} as you do.", main.key)
    yield from (line(_TO_DO[str(check)], f.key) for check, f in list(wrong.items())[:2])
    plan = {
        "keep control": f"Test another idea against {old}, with {main.label} named in advance.",
        "keep testing": "Run a larger test, with its size fixed in advance.",
        "fix the test": "Mend the fault, and run the test again.",
    }.get(verdict.name)
    power = next((finding for finding in study.findings if finding.check == "power"), None)
    if plan:
        swings = any(f.check == "unsteady" for f in study.findings)
        more = " Daily swings call for more than that." * swings
        yield line(f"{plan} {power.text}{more}", power.key) if power else line(plan)
