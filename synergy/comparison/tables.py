"""A comparison as tables of text, which the terminal and the page both show."""

from dataclasses import dataclass

from synergy.comparison.results import (
    Comparison,
    Judge,
    JudgedPair,
    Pair,
    Scores,
    Share,
    SystemResult,
)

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
            "One report each, checked as plain text. This shows no difference in general.",
        )
        judged = [_judged(pair) for pair in comparison.pairs if isinstance(pair, JudgedPair)]
        judge = comparison.judge
        return [
            scores,
            *([Table("Judge (model-labelled)", judged, _on_judge(judge))] if judge else []),
            costs,
            *([_tokens(comparison)] if comparison.token_ratios else []),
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
    found = [accuracy, *_on_cases(comparison), differences, costs, _tokens(comparison)]
    return [table for table in found if table.rows]


def _on_cases(comparison: Comparison) -> list[Table]:
    if not (marker := comparison.marker):
        return []
    systems = comparison.systems
    memos = [
        {
            "System": name,
            "Key figure": _share(cases.figure),
            "Trap named": _share(cases.trap),
            "With a false statement": _share(cases.with_false_statements),
        }
        for name, result in systems.items()
        if (cases := result.cases)
    ]
    kinds = [
        {"Kind": kind} | {name: _share(r.kinds[kind].decision) for name, r in systems.items()}
        for kind in next(iter(systems.values())).kinds
    ]
    read = f"Code finds the key figure. {marker.model} reads the rest, as plain text with no names."
    return [
        Table(f"Memos ({marker.labels})", memos, read),
        Table("Right decisions by kind", kinds, "With Wilson's 95% intervals."),
    ]


def _share(share: Share | None) -> str:
    if not share:
        return "-"
    return f"{share.count}/{share.n} ({share.ci95[0]:.0%} to {share.ci95[1]:.0%})"


def _tokens(comparison: Comparison) -> Table:
    rows = [
        {
            "Pair": f"{r.a} / {r.b}",
            "Ratio": f"{r.ratio:.2f}",
            "95% interval": f"{r.ci95[0]:.2f} to {r.ci95[1]:.2f}" if r.ci95 else "-",
        }
        for r in comparison.token_ratios
    ]
    return Table("Tokens against the agent's", rows, "Over the items on which neither failed.")


def notes(comparison: Comparison) -> list[str]:
    found = list(comparison.notes)
    for name, result in comparison.systems.items():
        errors = [error for item in comparison.items if (error := item.systems[name].error)]
        found += [f"{name}, first of {len(errors)} errors: {error}" for error in errors[:1]]
        own = (pair for pair in result.notes.items() if pair[0] not in comparison.notes)
        common = sorted(own, key=lambda pair: -pair[1])[:3]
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
        **(
            {"95% interval": "{:,.0f} to {:,.0f}".format(*ci)} if (ci := result.tokens_ci95) else {}
        ),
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
    heads = "Questions|Facts supported|Contradicted|Figures used|Unsourced|Redundancy|Words".split(
        "|"
    )
    if scores is None:
        return dict.fromkeys(heads, "-") | {heads[0]: "failed"}
    cells = [
        f"{scores.questions_addressed}/{scores.questions}",
        f"{scores.facts_supported}/{scores.facts}",
        str(scores.facts_contradicted),
        f"{scores.figures_used}/{scores.figures_given}",
        str(scores.figures_unsourced),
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
