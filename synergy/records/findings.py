"""What code finds in tables, and the verdict on an experiment. Runs store these."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, ConfigDict, Field

from synergy.records import Claim, ProofStep, Record, Source, content_id

ANALYSIS = "the analysis"
"""The author of the claims that findings make."""

FindingKind = Literal[
    "comparison", "segment", "trend", "association", "funnel", "cohort", "theme", "quality"
]
Check = Literal[
    "split", "overlap", "repeats", "blanks", "duplicates", "outliers", "few events", "reversal",
    "unsteady", "order", "power", "join", "accrual", "running", "themes",
]  # fmt: skip
MetricRole = Literal["primary", "guardrail", "other"]
Interval = tuple[float, float]
SHARE = "share"
"""The unit of a figure from 0 to 1."""

_Names = Annotated[tuple[str, ...], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]


class Design(Record):
    """How to read a table as an experiment. docs/analyze.md explains each field."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, str_strip_whitespace=True)

    table: str = ""
    by: str = ""
    control: str = ""
    """With one, the arms were randomised. Without, the groups are only compared."""
    metrics: _Names = ()
    guardrails: _Names = ()
    lower_is_better: _Names = ()
    higher_is_better: _Names = ()
    split: str = ""
    margin: str = ""
    min_gain: str = ""
    weight: str = ""
    pre: str = ""
    unit: str = ""
    within: _Names = ()
    totals: bool | None = None
    names: dict[str, str] = Field(default_factory=dict)
    """What people call each measure and arm."""
    settled: bool = Field(default=False, exclude_if=lambda settled: not settled)
    """A person has seen all of it, so nothing is added from the brief."""

    @property
    def given(self) -> dict[str, object]:
        return self.model_dump(exclude_defaults=True)


class Group(Record):
    """One bar of a finding's chart."""

    name: str
    value: float
    interval: Interval | None = None
    n: int


class Outcome(Record):
    """A rating or an outcome of those who raise a theme, and of the rest."""

    label: str
    unit: str
    theirs: float
    others: float
    is_sure: bool
    """The gap is more than chance would give, among all the themes."""


class Curve(Record):
    """One cohort, period by period."""

    name: str
    values: tuple[float, ...]
    n: int


class Standing(Record):
    """A group beside the rest of its table."""

    where: str
    """Which rows it is, as in "plan is free"."""
    own: Group
    rest: Group
    part: float | None = None
    """The share of the outcome that falls in it."""
    held: Group | None = None
    """The gap with the other columns held fixed."""
    is_driver: bool = False
    """Much of the gap stays then."""


class Finding(Record):
    """A result that only code makes, with the query that gives it again."""

    id: str = ""
    kind: FindingKind
    text: str
    measure: str
    by: str | None = None
    group: str | None = None
    direction: Literal["higher", "lower", "rising", "falling"] | None = None
    """None unless the difference is more than chance would give."""
    value: float | None = None
    """In a comparison, the arm minus the control."""
    interval: Interval | None = None
    p: float | None = None
    p_adjusted: float | None = None
    n: int
    query: str
    unit: str = ""
    label: str = ""
    """The measure in words."""
    relative: float | None = None
    relative_interval: Interval | None = None
    groups: tuple[Group, ...] = ()
    quotes: tuple[str, ...] = ()
    """Of a theme: what different people wrote, word for word."""
    outcome: Outcome | None = None
    gist: str = ""
    """What it says, without its figures."""
    noun: str = ""
    """What `n` counts."""
    standing: Standing | None = None
    part_of: str = ""
    """The measure of the funnel or the cohort that it looks into."""
    curves: tuple[Curve, ...] = ()
    changed: tuple[str, ...] = ()
    """The periods at which a trend changes."""
    needed: int | None = None
    """The units in each arm that the next test needs."""
    role: MetricRole | None = None
    view_of: str | None = None
    """The mean that this shows in another way: as a median, or without outliers."""
    check: Check | None = None
    severity: Literal["ok", "warning", "fault"] = "ok"
    logic: tuple[str, ...] = ()
    """What it tells the rules, as ASP facts."""
    undone_by: str = ""
    """What would change a verdict that rests on it."""
    table: str = ""
    digest: str = ""
    audience: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        """The id of its source and of its claim."""
        return content_id(self.digest, self.query, self.text, self.audience)

    def states(self, predicate: str) -> bool:
        return any(fact.startswith(f"{predicate}(") for fact in self.logic)

    def source(self, run: str) -> Source:
        return Source(
            id=self.key,
            kind="table",
            source=self.table,
            text=self.text,
            run=run,
            audience=self.audience,
            query=self.query,
            finding=self.id,
        )

    def claim(self, run: str) -> Claim:
        return Claim.given(self.source(run)).model_copy(
            update={"by": ANALYSIS, "status": "supported"}
        )


class Bar(Record):
    """Words from outside the tables that forbid an arm, or show that the test is unsound."""

    arm: str | None
    """None if they spoil the whole test."""
    claim: str
    """The id of the claim, and of the source, that quotes them."""
    text: str

    @property
    def in_a_proof(self) -> str:
        return f"This rules out {self.arm or 'the test'}. {self.text}"


class Verdict(Record):
    """What the rules make of an experiment's findings."""

    name: str
    """With the built-in rules: ship, keep control, keep testing or fix the test."""
    arm: str | None = None
    """The one to ship."""
    grounds: tuple[str, ...] = ()
    """The ids of the findings that the proof uses."""
    proof: tuple[ProofStep, ...] = ()
    bars: tuple[Bar, ...] = Field(default=(), exclude_if=lambda bars: not bars)


class Study(Record):
    """What the playbook made of the tables."""

    findings: tuple[Finding, ...] = ()
    """Best first."""
    design: Design | None = None
    """With the table's own spellings, and what was left to the defaults filled in."""
    reading: str = ""
    """The design in words."""
    doubt: str = ""
    """Why an experiment got no verdict, and what to pass."""
    notes: tuple[str, ...] = ()
    outcome: str = ""
    """With no experiment, the measure that the goal is about."""
    looked_at: int = 0
    """With no experiment, the comparisons that the p-values are corrected for."""
    is_asked_for: bool = False
    """A run's brief asks an open question about that outcome, and states no hypothesis."""

    @property
    def is_the_subject(self) -> bool:
        """The run is about what the tables show."""
        return bool(self.design or self.doubt or self.is_asked_for)
