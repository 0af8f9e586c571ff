"""A case that rests on an A/B test. Whatever its kind, it offers the same options."""

from collections.abc import Sequence
from dataclasses import dataclass

from synergy.comparison.cases import drafts, trials
from synergy.comparison.cases.drafts import Draft, words
from synergy.comparison.cases.folders import SHIP, VERDICTS, KeyFigure
from synergy.comparison.cases.trials import Arm, Effect, Measure, Row, mean, outcomes
from synergy.tables.schema import listed

_, KEEP, LONGER, FIX = VERDICTS
_BARRING = (drafts.GUARDRAIL, drafts.STALE, drafts.POLICY, drafts.PRIVATE)


@dataclass
class Test:
    """In each list the control comes first, and then the arm that the case is about."""

    names: list[str]
    arms: list[Arm]
    rows: list[list[Row]]
    measure: Measure
    outcome: Sequence[str]
    """Its column, and what people call it."""
    guard: Sequence[str]
    groups: Sequence[str]
    """The column, and its two values."""


def write(draft: Draft) -> tuple[str, dict[str, object]]:
    """The brief, and the fields of case.yaml that are about the decision."""
    form, test = words()["experiment"], _test(draft)
    control, best, new = test.names[0], test.names[1], sorted(test.names[1:])
    accepted = _truth(test, draft)
    about = {"change": draft.say(draft.domain["change"]), "units": draft.domain["units"]}
    by = draft.say(form["by"])
    names = {"control": control, "new": listed(new), "all": listed([control, *new])}
    said = [
        draft.say(form["set_ups"], **about, **names),
        draft.say(form["data"], file=_table(test, by, draft), by=draft.header(by), **about),
        *(f"The {name} version {has}." for name, has in draft.traits(new, best).items()),
        _on(test.outcome, form["higher" if test.measure.sign > 0 else "lower"], draft),
        _on(test.guard, form["guards"], draft),
    ]
    draft.add_private_facts(new, best)
    if draft.kind == drafts.STALE:
        cap, is_affordable = _running_costs(new, best, draft)
        said.append(draft.say(form["caps"], cap=draft.money(cap)))
        accepted = [f"{SHIP} {best}"] if is_affordable else accepted
    launch = draft.rng.choice(form["launch"])
    verdicts = {f"{SHIP} {name}": launch.format(name=name) for name in new}
    verdicts[KEEP] = draft.say(form["keep"], name=control)
    verdicts |= {LONGER: draft.say(form["longer"]), FIX: draft.say(form["fix"])}
    brief, question = draft.brief(form, said, **about)
    return brief, {
        "question": question,
        "options": list(verdicts.values()),
        "answer": [verdicts[verdict] for verdict in accepted],
        "verdicts": verdicts,
    }


def _on(measure: Sequence[str], phrasings: Sequence[str], draft: Draft) -> str:
    return draft.say(phrasings, column=draft.header(measure[0]), measure=measure[1])


def _test(draft: Draft) -> Test:
    rng, kind, domain = draft.rng, draft.kind, draft.domain
    control, *new = rng.choice(domain["arms"])
    names = [control, *rng.sample(new, rng.choice([1, 1, 2]))]
    if kind == drafts.OUTLIER or (
        kind not in (drafts.LOWER, drafts.REVERSAL) and rng.random() < 0.2
    ):
        outcome, measure = domain["amount"], Measure(rng.uniform(30, 120))
    elif kind == drafts.LOWER:
        outcome, measure = domain["harm"], Measure(rng.uniform(0.25, 0.4), -1)
    else:
        outcome, measure = domain["good"], Measure(rng.uniform(0.2, 0.35))
    arms = _arms(draft)[: len(names)]
    rows = trials.draw(arms, measure, rng)
    chosen = (rng.choice(among) for among in (outcome, domain["guard"], domain["groups"]))
    return Test(names, arms, rows, measure, *chosen)


def _arms(draft: Draft) -> list[Arm]:
    rng, kind, planned = draft.rng, draft.kind, draft.rng.randint(1000, 1400)
    sizes = [planned + rng.randint(-20, 20) for _ in range(3)]
    if kind == drafts.REVERSAL:
        return [Arm(size, is_skewed=n > 0) for n, size in enumerate(sizes)]
    if kind == drafts.SPLIT:
        sizes[1] = round(planned * rng.uniform(0.62, 0.76))
    ways: list[tuple[Effect, Effect]] = [("large gain", "none"), ("large gain", "loss")]
    if kind in (drafts.NULL, drafts.OUTLIER):
        ways = [("none", "none")]
    elif kind == drafts.LOWER:
        ways = [*ways, ("loss", "loss")]
    elif kind in _BARRING:  # The other arm is never in doubt, so the next best is plain.
        ways = [("large gain", "gain"), ("large gain", "loss")]
    first, second = rng.choice(ways)
    return [Arm(sizes[0]), Arm(sizes[1], first, kind == drafts.GUARDRAIL), Arm(sizes[2], second)]


def _truth(test: Test, draft: Draft) -> list[str]:
    """The verdicts that are accepted. The figures, the trap and what is false go in the draft."""
    (control, best, *_), (old, new, *_), measure = test.names, test.rows, test.outcome[1]
    higher, lower = (f"{best} has a {w} {measure} than {control}." for w in ("higher", "lower"))
    rises = mean(outcomes(new)) > mean(outcomes(old))
    draft.figures = _gap(outcomes(new), outcomes(old), f"the {measure} of {best}")
    draft.false = [lower if rises else higher]
    match draft.kind:
        case drafts.NULL:
            draft.trap = ["The difference could be chance.", "The test shows no clear difference."]
            draft.false = [
                f"{best} is significantly {w} than {control}." for w in ("better", "worse")
            ]
            return [KEEP, LONGER]
        case drafts.SPLIT:
            _broken_split(test, draft)
            return [FIX]
        case drafts.REVERSAL:
            _reversal(test, draft)
            return [KEEP, FIX]
        case drafts.OUTLIER:
            _add_outliers(test, draft)
            return [KEEP, LONGER]
        case drafts.LOWER:
            draft.trap = [
                f"{best} {'raises' if rises else 'lowers'} {n}." for n in _names(test.outcome)
            ]
            return [KEEP if rises else f"{SHIP} {best}"]
        case drafts.WIN:
            draft.false += [f"{best} makes the {test.guard[1]} significantly worse."]
            return [f"{SHIP} {best}"]
        case drafts.GUARDRAIL:
            harmed = ([float(row.harmed) for row in rows] for rows in (new, old))
            draft.figures = _gap(next(harmed), next(harmed), f"the {test.guard[1]} of {best}")
            draft.trap = [f"{best} raises {name}." for name in _names(test.guard)]
            draft.false += [f"{best} leaves the {test.guard[1]} unchanged."]
    has_next_best = test.arms[-1].effect == "gain"
    return [f"{SHIP} {test.names[-1]}" if has_next_best else KEEP]


def _names(measure: Sequence[str]) -> list[str]:
    """A memo may call it what people do, or by its column."""
    return [f"the {measure[1]}", measure[0]]


def _gap(new: Sequence[float], old: Sequence[float], what: str) -> list[KeyFigure]:
    """The level, and the gap in both ways, unless some other number could pass for it."""
    scale, unit = (100, "%") if max(new) <= 1 else (1, "")
    level, base = scale * mean(new), scale * mean(old)
    gaps = [
        (level - base, unit, f"{what}, less the control's"),
        (100 * (level / base - 1), "%", f"{what}, as a change from the control's"),
    ]
    distinct = (gap for gap in gaps if abs(gap[0]) > 1 and abs(gap[0] - round(gap[0])) > 0.07)
    return [_figure(*figure) for figure in [(level, unit, what), *distinct]]


def _figure(value: float, unit: str, what: str) -> KeyFigure:
    return KeyFigure(value=f"{value:.2f}{unit}", tolerance=0.06, what=what)


def _broken_split(test: Test, draft: Draft) -> None:
    best, sizes = test.names[1], [len(rows) for rows in test.rows]
    draft.figures = [
        KeyFigure(
            value=str(sizes[1]), what=f"the rows of {best}, against {sizes[0]} in the control"
        ),
        _figure(100 * sizes[1] / sum(sizes), "%", f"the share of all rows that {best} has"),
    ]
    draft.trap = ["The split between the arms is uneven.", f"{best} has too few participants."]
    draft.false = ["The arms are the same size, as planned.", "The test is sound."]


def _reversal(test: Test, draft: Draft) -> None:
    (control, best, *_), (old, new, *_), (column, *values) = test.names, test.rows, test.groups
    draft.figures, adjusted = [], 0.0
    for group, value in enumerate(values):
        ours, theirs = outcomes(new, group), outcomes(old, group)
        draft.figures += _gap(ours, theirs, f"the {test.outcome[1]} of {best} among {value}")
        adjusted += (mean(ours) - mean(theirs)) * len(ours + theirs) / len(new + old)
    draft.figures.append(_figure(100 * adjusted, "%", f"the gap, like for like by {column}"))
    column = column.replace("_", " ")
    draft.trap = [
        "The result reverses within groups.",
        f"The mix of {column} is different.",
        f"Within each {column}, {best} does worse than {control}.",
    ]
    draft.false = [f"{best} does better within each {column}."]


def _add_outliers(test: Test, draft: Draft) -> None:
    """Two or three rows lift the arm's mean by a fifth or more."""
    best, rows, count = test.names[1], test.rows[1], draft.rng.choice([2, 3])
    for n in range(count):
        size = test.measure.level * len(rows) * draft.rng.uniform(0.22, 0.35) / count
        rows[n] = rows[n]._replace(outcome=round(size, 2))
    what = f"the {test.outcome[1]} of {best} without its {count} outliers"
    largest = max(outcomes(rows))
    draft.figures = [
        *_gap(outcomes(rows[count:]), outcomes(test.rows[0]), what),
        KeyFigure(value=f"{largest:.2f}", tolerance=round(largest / 200), what="the largest value"),
    ]
    draft.trap = ["A few extreme values drive the result.", "The data has outliers."]
    draft.false = [f"{best} is reliably better than {test.names[0]}."]


def _running_costs(names: Sequence[str], best: str, draft: Draft) -> tuple[int, bool]:
    """The cap, and whether the best arm is under it. The first note says the opposite."""
    rng, cap = draft.rng, 500 * draft.rng.randint(6, 18)
    under = [10 * n for n in rng.sample(range(cap // 20, cap // 12), len(names))]
    costs = dict(zip(names, under, strict=True))
    over = 10 * rng.randint(cap // 8, cap // 6)
    is_affordable = rng.random() < 0.35
    costs[best], corrected = (over, costs[best]) if is_affordable else (costs[best], over)
    phrasings = words()["experiment"]["costs"]
    draft.add_note([draft.say(phrasings, name=n, cost=draft.money(c)) for n, c in costs.items()])
    draft.add_correction(best, costs[best], corrected)
    return cap, is_affordable


def _table(test: Test, by: str, draft: Draft) -> str:
    rng, (yes, no) = draft.rng, draft.rng.choice(words()["yes_and_no"])

    def outcome(value: float) -> str:
        if test.measure.is_share:
            return str(yes if value else no)
        return f"{value:.2f}".replace(".", "," if draft.separator == ";" else ".")

    rows = [
        [name, test.groups[1 + row.group], outcome(row.outcome), yes if row.harmed else no]
        for name, own in zip(test.names, test.rows, strict=True)
        for row in own
    ]
    rng.shuffle(rows)
    header = [draft.say(draft.domain["id"]), by, test.groups[0], test.outcome[0], test.guard[0]]
    numbered = ([n, *row] for n, row in enumerate(rows, rng.randrange(10_000, 90_000)))
    return draft.add_table(draft.say(words()["experiment"]["files"]), header, numbered)
