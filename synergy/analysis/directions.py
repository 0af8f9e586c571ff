"""No verdict rests on a guess about which way is better."""

from collections.abc import Collection

from synergy.records.findings import Finding, Study
from synergy.tables.schema import squeezed
from synergy.text.words import spaced

HARMS = (
    "cancellations and churn",
    "errors, crashes and failures",
    "complaints and support tickets",
    "refunds and returns",
    "delay, latency and waiting time",
    "cost and expense",
    "abandonment and drop-off",
    "unsubscribes and opt-outs",
    "fraud and defaults",
)
GAINS = (
    "purchases and conversions",
    "revenue and profit",
    "retention of returning users",
    "clicks and engagement",
    "sign-ups and subscriptions",
    "satisfaction score",
    "completion and success",
    "time spent and activity",
    "visits and orders",
)
_NEARER = 0.2
"""In cosine similarity under MiniLM."""


def like_harms(study: Study) -> list[str]:
    """The measures that have moved, have been given no direction, and sound like a harm."""
    from synergy.models.embedder import similarity

    def nearest(measure: str, meanings: tuple[str, ...]) -> float:
        return max(similarity(spaced(measure.partition("/")[0]), text) for text in meanings)

    lower = study.design.lower_is_better if study.design else ()
    names = (f.measure for f in _moved(study) if f.logic and f.measure not in lower)
    return [name for name in names if nearest(name, HARMS) > nearest(name, GAINS) + _NEARER]


def withheld(study: Study, unsure: Collection[str]) -> Study:
    """With nothing for the rules, if a measure has moved and either way could be the better."""
    moved = [finding.measure for finding in _moved(study) if finding.measure in unsure]
    if not (moved and any(finding.logic for finding in study.findings)):
        return study
    bare = tuple(finding.model_copy(update={"logic": ()}) for finding in study.findings)
    doubt = (
        f"There is no verdict. It is not clear whether more of {moved[0]} is better. Pass "
        f"--lower-is-better {moved[0]} or --higher-is-better {moved[0]}, and --guardrail "
        f"{moved[0]} if it must not get worse."
    )
    return study.model_copy(update={"findings": bare, "doubt": doubt})


def _moved(study: Study) -> list[Finding]:
    said = set(map(squeezed, study.design.higher_is_better if study.design else ()))
    moved = (f for f in study.findings if f.kind == "comparison" and f.direction)
    return [finding for finding in moved if squeezed(finding.measure) not in said]
