"""Accuracy with its interval, and paired differences with an exact test."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations
from statistics import fmean, stdev

from synergy.analysis.distributions import critical, heads_at_most, holm, wilson
from synergy.comparison.results import (
    NO_DIFFERENCE,
    CaseScores,
    Cost,
    Outcome,
    Pair,
    Scores,
    Share,
    SystemResult,
    TokenRatio,
)

ALPHA = 0.05
_Z = 1.959964


def summarise(
    outcomes: Sequence[Outcome], graded: bool, scores: Scores | None, kinds: Sequence[str] = ()
) -> SystemResult:
    """`kinds` has that of each case."""
    statuses, n = Counter(outcome.status for outcome in outcomes), len(outcomes)
    totals = {name: sum(getattr(o, name) for o in outcomes) for name in Cost.model_fields}
    cost = Cost.model_validate(totals | {"seconds": round(totals["seconds"], 3)})
    shares = [outcome.shared_facts for outcome in outcomes if outcome.shared_facts is not None]
    return SystemResult(
        **cost.model_dump(),
        n=n,
        correct=statuses["right"] if graded else None,
        accuracy=statuses["right"] / n if graded else None,
        ci95=wilson(statuses["right"], n) if graded else None,
        shared_facts=round(sum(shares) / len(shares), 4) if shares else None,
        unreadable=statuses["unreadable"],
        failed=statuses["failed"],
        calls_per_item=round((cost.calls + cost.cached_calls) / n, 1),
        tokens_per_item=round(cost.all_tokens / n, 1),
        seconds_per_item=round(cost.seconds / n, 3),
        notes=dict(Counter(note for outcome in outcomes for note in outcome.notes)),
        scores=scores,
        tokens_ci95=_around(cost.all_tokens / n, [outcome.all_tokens for outcome in outcomes]),
        cases=_on_cases(outcomes) if kinds else None,
        kinds={
            kind: _on_cases([o for o, own in zip(outcomes, kinds, strict=True) if own == kind])
            for kind in dict.fromkeys(kinds)
        },
    )


def _on_cases(outcomes: Sequence[Outcome]) -> CaseScores:
    marks = [outcome.marks for outcome in outcomes if outcome.marks]
    false = [len(m.false_statements) for m in marks if m.false_statements is not None]
    return CaseScores(
        decision=_share([outcome.status == "right" for outcome in outcomes]),
        figure=_share([m.figure for m in marks if m.figure is not None]),
        trap=_share([m.trap for m in marks if m.trap is not None]),
        with_false_statements=_share([count > 0 for count in false]),
        false_statements=sum(false),
        tokens_per_item=round(fmean(outcome.all_tokens for outcome in outcomes), 1),
    )


def _share(hits: Sequence[bool]) -> Share | None:
    return Share(count=sum(hits), n=len(hits), ci95=wilson(sum(hits), len(hits))) if hits else None


def token_ratio(a: str, b: str, outcomes: Mapping[str, Sequence[Outcome]]) -> TokenRatio | None:
    """Over the items on which neither failed, with an interval by the delta method."""
    both = zip(outcomes[a], outcomes[b], strict=True)
    used = [(x.all_tokens, y.all_tokens) for x, y in both if not (x.error or y.error)]
    if not (base := sum(y for _, y in used)):
        return None
    ratio = sum(x for x, _ in used) / base
    errors = [(x - ratio * y) * len(used) / base for x, y in used]
    return TokenRatio(a=a, b=b, ratio=round(ratio, 3), ci95=_around(ratio, errors))


def _around(centre: float, values: Sequence[float]) -> tuple[float, float] | None:
    """Student's 95% interval, for a figure that cannot be below 0."""
    if (n := len(values)) < 2:
        return None
    margin = critical(ALPHA, n - 1) * stdev(values) / math.sqrt(n)
    return round(max(centre - margin, 0), 3), round(centre + margin, 3)


def pairs(right: Mapping[str, Sequence[bool]]) -> tuple[Pair, ...]:
    """McNemar's exact test on the items where two systems differ, with Holm's correction."""
    counts = {}
    for a, b in combinations(right, 2):
        both = Counter(zip(right[a], right[b], strict=True))
        counts[a, b] = both[True, False], both[False, True]
    raw = {pair: min(1.0, 2 * heads_at_most(min(n), sum(n))) for pair, n in counts.items()}
    adjusted = dict(zip(raw, holm(list(raw.values())), strict=True))
    return tuple(
        Pair(
            a=a,
            b=b,
            n=len(right[a]),
            only_a=wins,
            only_b=losses,
            difference=(wins - losses) / len(right[a]),
            ci95=_difference_interval(wins, losses, len(right[a])),
            p_value=raw[a, b],
            p_adjusted=adjusted[a, b],
            verdict=f"{a if wins > losses else b} is better"
            if adjusted[a, b] < ALPHA
            else NO_DIFFERENCE,
        )
        for (a, b), (wins, losses) in counts.items()
    )


def beats_chance(flips: int, verdicts: int) -> bool:
    """Whether a judge flips less often than a coin would."""
    return verdicts > 0 and heads_at_most(flips, verdicts) < ALPHA


def _difference_interval(wins: int, losses: int, n: int) -> tuple[float, float]:
    """Bonett and Price's adjusted Wald interval for paired proportions."""
    up, down = (wins + 1) / (n + 2), (losses + 1) / (n + 2)
    margin = _Z * math.sqrt((up + down - (up - down) ** 2) / (n + 2))
    return max(-1.0, up - down - margin), min(1.0, up - down + margin)
