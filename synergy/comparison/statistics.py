"""Accuracy with its interval, and paired differences with an exact test."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations

from synergy.analysis.distributions import heads_at_most, holm, wilson
from synergy.comparison.results import NO_DIFFERENCE, Cost, Outcome, Pair, Scores, SystemResult

ALPHA = 0.05
_Z = 1.959964


def summarise(outcomes: Sequence[Outcome], graded: bool, scores: Scores | None) -> SystemResult:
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
    )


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
