"""How much a measure, a column or a group bears on what the user wants to know."""

from collections.abc import Sequence

from synergy.analysis.directions import GAINS, HARMS
from synergy.analysis.kit.measures import COUNT, Measure
from synergy.models.embedder import is_nearer, similarity
from synergy.models.entailer import entailment
from synergy.text.words import spaced, terms

ABOUT = 0.5
"""From this bearing on, the goal is about the measure."""
TIME = ("change over time", "a trend")
SAYING = ("what people say", "complaints", "feedback")
_MOST_READ = 12
_COUNTS = ("how the cases are distributed", "workload", "volume")
_DURATIONS = ("how long something takes", "slowness or delay")
_OUTCOMES = {
    "churn": ("churned", "cancelled", "exited", "left", "lapsed", "unsubscribed"),
    "success": ("succeeded", "completed", "won", "approved"),
    "rejection or failure": ("rejected", "declined", "failed", "lost"),
    "conversion": ("converted", "purchased", "upgraded", "signed up"),
    "revenue": ("revenue", "sales", "order value", "order total", "amount spent"),
    "satisfaction": ("satisfaction", "rating", "net promoter score"),
}
"""A goal may name an outcome in other words than its column does."""
_ALIKE = 0.55
_PLAINLY, _CLEARLY = 0.12, 0.2
_UNLIKELY = -2
_RESULTS = ("status", "outcome or result", "current state or stage", "reason")
_KINDS = (
    "category or type",
    "team or department",
    "place",
    "person",
    "plan",
    "priority level",
    "channel",
)
_ADDED = ("amount of money, price or revenue", "quantity or number of items")
_AVERAGED = ("score, rating or priority", "age or duration", "rate or percentage")
_OPINIONS = ("comment or feedback", "review", "reason given", "message from a customer", "notes")
_LABELS = ("description", "title or name", "summary or subject")
_STARTS = (
    "started or joined on", "start date", "signup date", "registration date", "cohort",
    "created or opened at", "hired or enrolled", "first seen", "customer since",
)  # fmt: skip
_MOMENTS = ("order or payment date", "date", "month or week", "timestamp", "renewal", "last seen")
_ACCRUING = (
    "churned", "cancelled or lapsed", "left, exited or attrition", "still active or retained",
    "upgraded or converted", "defaulted", "closed", "total spent so far", "lifetime value (LTV)",
    "number of orders, logins or tickets", "tenure",
)  # fmt: skip
_SETTLED = (
    *_KINDS, "escalated", "opted in or verified", "price or monthly fee", "amount or revenue",
    "first order", "seats or size", "age", "score or rating", "discount",
)  # fmt: skip


class Goal:
    def __init__(self, text: str) -> None:
        self.text, self._terms = text, terms(text)

    def bearings(self, measures: Sequence[Measure]) -> dict[str, float]:
        """From 0 to 1. The slower encoder reads only the likeliest."""
        kinds = {m for m in measures if m.is_value and not _is_a_result(m)}
        rough = {m: self._near(_meanings(m)) + _like_an_outcome(m) for m in measures}
        likely = sorted(set(measures) - kinds, key=lambda m: (m.is_value, -rough[m], m.name))
        read = {*likely[:_MOST_READ], *(m for m in likely if m.is_value or m.span or m == COUNT)}
        named = {m for m in measures if m != COUNT and m not in kinds and self.names(m.subject)}
        taken, found = {_meanings(m)[-1] for m in named}, {}
        for m in measures:
            fit = self.on_any(_meanings(m)) if m in read else 0
            near = fit if m == COUNT or m.span else self._near(_meanings(m))
            # A goal that names a region or a plan asks about it as a group, not as an outcome.
            own = 0.7 * fit + 0.3 * near + 0.25 * _like_an_outcome(m) * (m not in kinds)
            # Where the goal names the revenue, costs are not another word for it.
            is_stand_in = m not in named and not m.span and _meanings(m)[-1] in taken
            found[m.name] = min(own, 1) - 0.4 * (m in kinds) - 0.2 * is_stand_in
        return found

    def on_any(self, subjects: Sequence[str]) -> float:
        """From 0 to 1, and a half where the encoder cannot tell."""
        if not self.text:
            return 0
        odds = max(entailment(self.text, f"This is about {subject}.") for subject in subjects)
        return min(max((odds + 6) / 9, 0), 1)

    @property
    def is_open(self) -> bool:
        """It asks why, where or what, and not whether to take some step."""
        return entailment(self.text, "This is a yes or no question.") < _UNLIKELY

    def on_column(self, name: str) -> float:
        said = spaced(name).lower()
        return (self.on_any([said]) + self._near([said])) / 2

    def ends_at(self, step: str) -> bool:
        """It names the step, and not to ask what comes after it."""
        after = f"This is about what happens after {spaced(step)}."
        return self.names(step) and entailment(self.text, after) < 0

    def names(self, name: str) -> bool:
        own = terms(spaced(name))
        return bool(own) and own <= self._terms

    def _near(self, said: Sequence[str]) -> float:
        """By its words, or by its meaning."""
        if not self.text:
            return 0
        near = max(1 if self.names(s) else 2 * similarity(self.text, s) - 0.2 for s in said)
        return min(max(near, 0), 1)


def _meanings(m: Measure) -> tuple[str, ...]:
    if m == COUNT:
        return _COUNTS
    if m.span and not m.is_share:
        return (spaced(m.name).lower(), *_DURATIONS)
    own = spaced(m.subject).lower()
    near = {said: max(similarity(own, s) for s in like) for said, like in _OUTCOMES.items()}
    best = max(near, key=near.__getitem__)
    return (own, *[best] * (near[best] >= _ALIKE and best != own))


def _is_a_result(m: Measure) -> bool:
    return is_nearer(m.columns[0], _RESULTS, _KINDS) or (
        len(_meanings(m)) > 1 and not is_nearer(m.columns[0], _KINDS, _RESULTS, _CLEARLY)
    )


def _like_an_outcome(m: Measure) -> float:
    """Whatever the goal, a business cares more for churn than for which browser was used."""
    near = max(similarity(_meanings(m)[-1], text) for text in (*GAINS, *HARMS))
    return 0 if m == COUNT else min(max((near - 0.25) / 0.4, 0), 1) / (2 if m.span else 1)


def is_better(measure: str) -> bool | None:
    """Whether more of it is. None unless its name makes that clear."""
    name = measure.rpartition("=")[2]
    is_gain, is_harm = (
        is_nearer(name, a, b, _PLAINLY) for a, b in ((GAINS, HARMS), (HARMS, GAINS))
    )
    return None if measure.startswith("days from ") or is_gain == is_harm else is_gain


def is_added(name: str) -> bool:
    """Its total means something, as that of sales does and that of ratings does not."""
    return is_nearer(name, _ADDED, _AVERAGED)


def is_a_voice(name: str) -> bool:
    """The text is someone's opinion, and no label that was written to file a record."""
    return is_nearer(name, _OPINIONS, _LABELS)


def accrues(m: Measure, since: str) -> bool:
    """The date is when each row began, and the longer ago that is, the more can have come about."""
    is_open = m != COUNT and not (m.span or m.lag or m.skips_first) and m.bottom == "1"
    return (
        is_open
        and is_nearer(since, _STARTS, _MOMENTS)
        and is_nearer(m.subject, _ACCRUING, _SETTLED, 0.1)
    )
