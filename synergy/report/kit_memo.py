"""The memo on tables with no experiment: what stands out, and what to do about it."""

from collections.abc import Iterator, Sequence

from synergy.analysis import wording as say
from synergy.analysis.estimates import Difference, Estimate
from synergy.analysis.kit.goal import is_better
from synergy.records import Claim
from synergy.records.findings import SHARE, Finding, Standing, Study
from synergy.report import charts
from synergy.report.memo import Draft, Point, Question, line
from synergy.tables.schema import listed

_ELSE = "What else stands out?"
_ROWS = 5
_OTHERS = 4
_TESTABLE = 100
_ASKS = {"funnel": "Where do {} drop off?", "cohort": "Do {} stay?"}
_NO_CAUSE = (
    "These are associations. Nobody was put in a group at random, so something that is not in "
    "the table may explain a gap."
)


def fill(memo: Draft, study: Study) -> None:
    levels = [f for f in study.findings if f.kind == "segment" and not f.by]
    asked = [f for f in levels if f.measure == study.outcome]
    found = [f for f in study.findings if f.direction or f.kind in _ASKS]
    found.sort(key=lambda f: bool(asked) and not _is_on(f, study.outcome))
    faded, found = list(filter(_fades, found)), [f for f in found if not _fades(f)]
    if not found or (asked and not _is_on(found[0], study.outcome)):
        faded = [f for f in faded if not asked or _is_on(f, study.outcome)]
        _nothing(memo, asked[:1] or levels[:3], bool(asked), study, faded)
    elif found[0].kind in _ASKS:
        _journeys(memo, found)
    elif found[0].standing:
        _drivers(memo, found, study)
        _seeming(memo, [f for f in faded if _is_like(f, found[0])])
    else:
        _plain(memo, found[0])
    parts = [memo.lead, *memo.table, *(q.opening for q in memo.sections)]
    cited = {id for part in parts for claim in part for id in claim.sources}
    rest = [f for f in found if f.key not in cited and not (memo.table and _is_like(f, found[0]))]
    is_answered = bool(found) and _is_on(found[0], study.outcome)
    rest = [f for f in rest if not (is_answered and _is_aside(f, study))]
    if rest:
        memo.sections.append(Question(_ELSE, [], [[_briefly(f)] for f in rest[:_OTHERS]]))
    drawn = (charts.of_finding(f) for f in rest[:_OTHERS] if f.kind != "segment")
    memo.charts = [*memo.charts, *filter(None, drawn)][:2]
    memo.method = (
        f"Method. Code made {say.counted(study.looked_at, 'comparisons')}, and kept only what is "
        "more than chance would give among so many."
    ) * bool(study.looked_at)


def reasons(study: Study) -> Point:
    """What goes most with the outcome, for a question that asks why."""
    own = (f for f in study.findings if _is_on(f, study.outcome) or f.part_of == study.outcome)
    return [_briefly(f) for f in own if f.direction and not _fades(f)][:3]


def _is_on(f: Finding, measure: str) -> bool:
    return f.measure in (measure, f"sum({measure})")


def _is_like(f: Finding, first: Finding) -> bool:
    return (
        bool(f.standing)
        and (f.measure, f.noun) == (first.measure, first.noun)
        and _shares(f, first)
    )


def _shares(f: Finding, other: Finding) -> bool:
    """They are of one table, or of its join with another."""
    return not set(f.table.split(" and ")).isdisjoint(other.table.split(" and "))


def _is_aside(f: Finding, study: Study) -> bool:
    """It is about some other measure than the one that was asked about."""
    is_volume = (f.kind, f.measure) == ("trend", "count")
    return not (_is_on(f, study.outcome) or f.part_of or f.kind in _ASKS or is_volume)


def _fades(f: Finding) -> bool:
    return bool(f.standing and f.standing.held and not f.standing.is_driver)


def _briefly(f: Finding) -> Claim:
    """Its levels, without the interval and p that the record has."""
    if not f.standing:
        return line(f.text.replace(f" ({say.p_value(f.p or 0)})", ""), f.key)
    gap = f", {say.change(f.value or 0, f.unit)}{say.doubt(f.interval, f.p or 0, f.unit)}"
    return line(f"{f.text.partition(gap)[0]}.", f.key)


def _nothing(
    memo: Draft, levels: Sequence[Finding], is_asked: bool, study: Study, faded: Sequence[Finding]
) -> None:
    memo.headline = "Nothing stands out" + (f" in {levels[0].label}" if is_asked else "")
    memo.lead = [line(f.text, f.key) for f in levels]
    young = [f for f in study.findings if f.check == "accrual" and is_asked][:1]
    if study.looked_at:
        what = "group" if young or faded else "group or period"
        text = f"No {what} differs{' in it' * is_asked} by more than chance would give"
        memo.lead.append(line(f"{text}{', like for like' * bool(faded)}."))
        memo.would_change = [[line("More rows could show a gap that is too small to see here.")]]
        memo.steps = [[line("Add columns on what people did or said, and analyse it again.")]]
    _seeming(memo, faded)
    for f in young:
        memo.lead.append(line(f.text, f.key))
        memo.headline += ", and the table cannot show its trend"
        memo.caveats = [point for point in memo.caveats if f.key not in point[0].sources]
        memo.steps.insert(0, [line("Add those dates, to compare each cohort at the same age.")])


def _seeming(memo: Draft, faded: Sequence[Finding]) -> None:
    if faded:
        names = listed(dict.fromkeys(f.by for f in faded[:6]))
        text = f"The gaps by {names} fade or turn round once the other columns are held fixed."
        point = [line(text, *(f.key for f in faded[:6]))]
        memo.sections.append(Question("What only seems to matter?", point))


def _plain(memo: Draft, first: Finding) -> None:
    memo.headline = first.gist or first.text.partition(": ")[0]
    memo.lead, memo.charts = [_briefly(first)], list(filter(None, [charts.of_finding(first)]))
    if first.kind == "trend":
        when = f"around {first.changed[0]}" if first.changed else "over that time"
        step = f"Find out what changed {when}: in the product, in who came, or in the logging."
        memo.would_change = [[line("A season that repeats each year would look the same.")]]
    else:
        step = f"Check whether {first.group} should have that many, which the table cannot say."
    memo.steps = [[line(step, first.key)]]


def _drivers(memo: Draft, found: Sequence[Finding], study: Study) -> None:
    kept = [f for f in found if _is_like(f, found[0])][:_ROWS]
    about = [f for f in study.findings if f.kind == "segment" and not f.direction]
    about = [f for f in about if f.measure == kept[0].measure and _shares(f, kept[0])]
    first = next((f for f in about if f.standing), kept[0])
    standing = _standing(first)
    is_high = standing.own.value > standing.rest.value
    way = "highest" if is_high else "lowest"
    memo.headline = f"{say.capital(first.label)} is {way} where {standing.where}"
    memo.lead = [line(f"{f.gist}.", f.key) for f in about if not f.by]
    memo.lead.append(_briefly(first) if first.direction else line(first.text, first.key))
    if first.direction and standing.part and is_high:
        text = (
            f"That group is {say.percent(standing.own.n / first.n)} of the {first.noun}, and "
            f"accounts for {say.percent(standing.part)} of {say.cases(first.label)}."
        )
        memo.lead.append(line(text, first.key))
    memo.table = _table(kept) if kept[1:] or standing.held else []
    memo.charts = list(filter(None, map(charts.of_finding, kept[:2])))
    memo.caveats.insert(0, [line(_NO_CAUSE)])
    text = (
        f"A test in which a change for that group, made at random, leaves {first.label} as it is. "
        "The gap would then come from who is in the group."
    )
    memo.would_change = [[line(text, first.key)]]
    later = [f for f in kept if _standing(f).where not in standing.where][:2]
    memo.steps = [[step] for step in _steps(first, later)]


def _standing(f: Finding) -> Standing:
    assert f.standing
    return f.standing


def _table(found: Sequence[Finding]) -> list[list[Claim]]:
    first = found[0]
    header = ["Where", say.capital(first.noun), say.capital(first.label), "Elsewhere"]
    has_held = any(_standing(f).held for f in found)
    has_parts = all(_standing(f).part is not None for f in found)
    header += ["Gap, other columns fixed (95% interval)" if has_held else "Gap (95% interval)"]
    rows = [list(map(line, header + [f"Share of {say.cases(first.label)}"] * has_parts))]
    for f in found:
        s = _standing(f)
        value, interval = (s.held.value, s.held.interval) if s.held else (f.value, f.interval)
        gap = say.gap(value or 0, interval or (0, 0), f.unit)
        rest = say.level(s.rest.value, f.unit, s.own.value)
        cells = [
            f"{s.own.n:,}",
            say.level(s.own.value, f.unit, s.rest.value),
            rest + f" ({f.groups[0].name})" * (f.kind == "association"),
            gap if s.held or not has_held else "Cannot be told apart",
            *[say.percent(s.part or 0)] * has_parts,
        ]
        rows.append([line(s.where, f.key), *map(line, cells)])
    return rows


def _steps(first: Finding, later: Sequence[Finding] = ()) -> Iterator[Claim]:
    """They are for the group itself, unless it plainly does better than the rest."""
    s, more_is_better = _standing(first), bool(first.part_of) or is_better(first.measure)
    is_worse = more_is_better != (s.own.value > s.rest.value)
    target = s.own if is_worse else s.rest
    if is_worse:
        text = f"Start with the {say.counted(target.n, first.noun)} where {s.where}. Look into a "
        yield line(f"{text}dozen of them, as the table shows where and not why.", first.key)
    else:
        text = f"Find out what is different where {s.where}, and whether the rest can have it."
        yield line(text, first.key)
    plan = f"Try one change on a random half of {'them' if is_worse else 'the rest'}."
    if first.unit == SHARE and 0 < target.value < 1 and target.n >= _TESTABLE:
        half = Estimate(
            target.value, 2 * target.value * (1 - target.value) / target.n, target.n / 2
        )
        reach = 100 * Difference(half, half).detectable
        plan += f" With that many, a test can show a change of about {say.number(reach, 2)} points."
    yield line(plan, first.key)
    if later:
        then = listed(f"where {_standing(f).where}" for f in later)
        yield line(f"Then look {then}.", *(f.key for f in later))


def _journeys(memo: Draft, found: Sequence[Finding]) -> None:
    """A funnel and a cohort, each with the group that differs most in it."""
    wholes = list({f.kind: f for f in reversed(found) if f.kind in _ASKS}.values())
    wholes.sort(key=found.index)
    memo.headline, gaps = wholes[0].gist, list[Finding]()
    for f in wholes:
        own = [g for g in found if g.standing and g.part_of == f.measure]
        own = sorted(own, key=lambda g: not g.measure.endswith(f" {f.group}"))[:1]
        point, gaps = [line(f.text, f.key), *map(_briefly, own)], gaps + own
        memo.lead = memo.lead or point
        memo.sections += [Question(_ASKS[f.kind].format(f.noun), point)] * (f != wholes[0])
        memo.charts += filter(None, [charts.of_finding(f)])
        if f.kind == "funnel":
            memo.table = _steps_table(f) if f == wholes[0] else []
            caveat = "Those who started lately may still go on, so the last steps can read low."
            step = f"Follow a few {f.noun} on their way to {f.group}, and note where they stop."
            change = f"If {f.group} is not always logged, the drop is smaller than it looks."
        else:
            caveat = f"If some {f.noun} had left before the table starts, it does not show them."
            step = f"Ask a dozen {f.noun} who left early what they came for."
            change = "The newest cohorts have had few periods, and may turn out otherwise."
        memo.caveats.insert(wholes.index(f), [line(caveat)])
        memo.would_change.append([line(change)])
        memo.steps.append([line(step, f.key)])
    if gaps:
        memo.caveats.insert(0, [line(_NO_CAUSE)])
        memo.steps = [*([step] for step in _steps(gaps[0])), *memo.steps]


def _steps_table(funnel: Finding) -> list[list[Claim]]:
    rows = [("Step", say.capital(funnel.noun), "Of those who start", "Of the step before")]
    for was, now in zip((funnel.groups[0], *funnel.groups), funnel.groups, strict=False):
        before = say.percent(now.n / was.n) if was.n and was != now else ""
        rows.append((now.name, f"{now.n:,}", say.percent(now.value), before))
    return [list(map(line, row)) for row in rows]
