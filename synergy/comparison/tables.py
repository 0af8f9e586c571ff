"""A comparison as tables of text, which the terminal and the page both show."""

from dataclasses import dataclass

from synergy.comparison.results import Comparison, Judge, JudgedPair, Pair, Scores, SystemResult

_JUDGE = {
    "usable": "That is less than chance.",
    "unproven": "Those are too few to tell it from chance.",
    "unusable": "It is not shown to beat chance, so it is unusable and its verdicts are withheld.",
}


@dataclass(frozen=True)
class Table:
    title: str
    rows: list[dict[str, str]]
    footnote: str


def tables(comparison: Comparison) -> list[Table]:
    systems = comparison.systems.items()
    costs = Table(
        "Cost",
        [{"System": name, **_cost(result)} for name, result in systems],
        "Compare the per-item columns: there a cached call counts at what it took when made.",
    )
    if comparison.kind == "scenario":
        scores = Table(
            "Scores",
            [{"System": name, **_scores(result.scores)} for name, result in systems],
            "One report each, scored in code. This shows no difference in general.",
        )
        judged = [_judged(pair) for pair in comparison.pairs if isinstance(pair, JudgedPair)]
        judge = comparison.judge
        return [
            scores,
            *([Table("Judge (model-labelled)", judged, _on_judge(judge))] if judge else []),
            costs,
        ]
    is_split = any(result.shared_facts is not None for _, result in systems)
    accuracy = Table(
        "Accuracy",
        [{"System": name, **_accuracy(result, is_split)} for name, result in systems],
        "Unreadable and failed answers count as wrong.",
    )
    ran = {name for name, result in systems if not result.has_crashed}
    differences = Table(
        "Paired differences",
        [_difference(p) for p in comparison.pairs if isinstance(p, Pair) and {p.a, p.b} <= ran],
        "p is from McNemar's exact test, with Holm's correction. The interval is not corrected.",
    )
    return [accuracy, *([differences] if differences.rows else []), costs]


def notes(comparison: Comparison) -> list[str]:
    found = list(comparison.notes)
    for name, result in comparison.systems.items():
        errors = [error for item in comparison.items if (error := item.systems[name].error)]
        found += [f"{name}, first of {len(errors)} errors: {error}" for error in errors[:1]]
        common = sorted(result.notes.items(), key=lambda pair: -pair[1])[:3]
        found += [f"{name}, on {count} of {result.n}: {text}" for text, count in common]
    return found


def _accuracy(result: SystemResult, is_split: bool) -> dict[str, str]:
    shared = "-" if result.shared_facts is None else f"{result.shared_facts:.2f}"
    low, high = result.ci95 or (0, 1)
    return {
        "Right": f"{result.correct}/{result.n}",
        "Accuracy": "crashed" if result.has_crashed else f"{result.accuracy:.1%}",
        "95% interval": "-" if result.has_crashed else f"{low:.0%} to {high:.0%}",
        **({"Shared facts": shared} if is_split else {}),
        "Unreadable": str(result.unreadable),
        "Failed": str(result.failed),
    }


def _cost(result: SystemResult) -> dict[str, str]:
    return {
        "Calls": f"{result.calls:,}",
        "Tokens": f"{result.prompt_tokens + result.completion_tokens:,}",
        "Cached calls": f"{result.cached_calls:,}",
        "Calls/item": f"{result.calls_per_item:,.1f}",
        "Tokens/item": f"{result.tokens_per_item:,.0f}",
        "Seconds/item": f"{result.seconds_per_item:,.2f}",
    }


def _difference(pair: Pair) -> dict[str, str]:
    low, high = pair.ci95
    return {
        "Pair": f"{pair.a} - {pair.b}",
        "Points": f"{100 * pair.difference:+.1f}",
        "95% interval": f"{100 * low:+.0f} to {100 * high:+.0f}",
        "p": "<0.001" if pair.p_adjusted < 0.001 else f"{pair.p_adjusted:.3f}",
        "Result": pair.verdict,
    }


def _scores(scores: Scores | None) -> dict[str, str]:
    heads = "Questions|Figures used|Unsourced|Invented|Citations hold|Redundancy|Words".split("|")
    if scores is None:
        return dict.fromkeys(heads, "-") | {heads[0]: "failed"}
    cells = [
        f"{scores.questions_addressed}/{scores.questions}",
        f"{scores.figures_used}/{scores.figures_given}",
        str(scores.figures_unsourced),
        str(scores.figures_invented),
        f"{scores.citations_holding}/{scores.citations}",
        f"{scores.redundancy:.0%}",
        str(scores.words),
    ]
    return dict(zip(heads, cells, strict=True))


def _judged(pair: JudgedPair) -> dict[str, str]:
    criteria = {name.capitalize(): winner for name, winner in pair.criteria.items()}
    return {"Pair": f"{pair.a} - {pair.b}", **criteria, "Result": pair.verdict}


def _on_judge(judge: Judge) -> str:
    share = "" if judge.flip_rate is None else f" ({judge.flip_rate:.0%})"
    return (
        f"{judge.model} flipped {judge.flips} of {judge.verdicts} verdicts{share} when the order "
        f"was swapped. {_JUDGE[judge.status]}"
    )
