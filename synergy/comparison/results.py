"""What a comparison found. `--json` prints it and results.json stores it, under a format number."""

from pathlib import Path
from typing import Literal

from pydantic import ConfigDict, Field

from synergy.records import Record, Source

NO_DIFFERENCE = "no difference shown"


class Cost(Record):
    """Calls answered from the cache, and their tokens, are counted apart."""

    calls: int
    prompt_tokens: int
    completion_tokens: int
    cached_calls: int
    cached_tokens: int
    seconds: float
    """A cached call counts with the time that it took when it was made."""

    @property
    def all_tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens + self.cached_tokens


class Marks(Record):
    """A memo on a case. None where the case has no such thing, or it could not be marked."""

    figure: bool | None = None
    trap: bool | None = None
    false_statements: tuple[str, ...] | None = None


class Outcome(Cost):
    """One system on one item. A report has no right answer, so it is `written`."""

    status: Literal["right", "wrong", "unreadable", "failed", "written"]
    answer: str | None = None
    text: str = ""
    sources: tuple[Source, ...] = ()
    shared_facts: float | None = None
    other_facts: int | None = None
    """For a team: the share of the key facts that reached the boss, and how many others did."""
    largest_prompt: int = 0
    error: str | None = None
    notes: tuple[str, ...] = ()
    marks: Marks | None = None


class Scores(Record):
    model_config = ConfigDict(extra="allow")  # Format 1 has others, and none on facts.

    questions: int
    questions_addressed: int
    facts: int | None = None
    facts_supported: int | None = None
    facts_contradicted: int | None = None
    figures_given: int
    figures_used: int
    """Of the problem's figures, those used for the right measure at least once."""
    figures_sourced: int
    figures_unsourced: int
    redundancy: float
    words: int


class Share(Record):
    count: int
    n: int
    ci95: tuple[float, float]


class CaseScores(Record):
    """Each over the cases that it applies to, and None if there are none."""

    decision: Share | None
    figure: Share | None
    trap: Share | None
    with_false_statements: Share | None
    false_statements: int
    tokens_per_item: float


class TokenRatio(Record):
    a: str
    b: str
    ratio: float
    """The tokens of `a` over those of `b`."""
    ci95: tuple[float, float] | None


class SystemResult(Cost):
    n: int
    correct: int | None
    accuracy: float | None
    ci95: tuple[float, float] | None
    shared_facts: float | None
    """The mean over the items that have private facts. Only a team has one."""
    unreadable: int
    failed: int
    calls_per_item: float
    tokens_per_item: float
    seconds_per_item: float
    notes: dict[str, int]
    """Each note, and on how many items it was made."""
    scores: Scores | None
    tokens_ci95: tuple[float, float] | None = None
    cases: CaseScores | None = None
    kinds: dict[str, CaseScores] = Field(default_factory=dict)

    @property
    def has_crashed(self) -> bool:
        """It failed on every item, so its score says nothing of how well it answers."""
        return self.failed == self.n


class Pair(Record):
    a: str
    b: str
    n: int
    only_a: int
    only_b: int
    difference: float
    """The accuracy of `a` less that of `b`."""
    ci95: tuple[float, float]
    p_value: float
    p_adjusted: float
    verdict: str

    @property
    def winner(self) -> str | None:
        if self.verdict == NO_DIFFERENCE:
            return None
        return self.a if self.only_a > self.only_b else self.b


class JudgedPair(Record):
    a: str
    b: str
    criteria: dict[str, str]
    """For each, the system that won in both orders, "flipped", or "no verdict"."""
    verdict: str

    @property
    def winner(self) -> str | None:
        if self.verdict == NO_DIFFERENCE:
            return None
        return max(self.a, self.b, key=list(self.criteria.values()).count)


class Judge(Record):
    model: str
    labels: Literal["model-labelled"] = "model-labelled"
    status: Literal["usable", "unusable", "unproven"]
    verdicts: int
    flips: int
    flip_rate: float | None
    cost: Cost


class Marker(Record):
    """Who read the memos on the cases for traps and false statements."""

    model: str
    labels: Literal["encoder", "model-labelled"]
    cost: Cost | None = None


class ItemResult(Record):
    id: str
    prompt: str
    """The task with every member's facts."""
    question: str
    answer: str | None
    systems: dict[str, Outcome]
    kind: str | None = None


class Comparison(Record):
    """How each system did on a suite or a scenario.

    Args:
        format: The version of `results.json`.
        id: Names its folder in the workspace.
        title: What was compared on.
        kind: `suite` or `scenario`.
        model: The model that every system used.
        quant: The local model's quantisation.
        version: Of Synergy.
        commit: Of Synergy's checkout, if it ran from one.
        seed: The seed that drew or made the items.
        data_sha256: The digest of the items.
        options: Those that chose the items or bounded the team.
        concurrency: The answers that were in progress at once.
        match_budget: Whether the baselines were given the team's tokens.
        systems: Each system's score and cost, by name.
        pairs: The differences between systems, two at a time.
        judge: How the judging model did, if there was one.
        marker: Who marked the memos, on cases.
        token_ratios: Each team's tokens over each agent's.
        items: Each item, with every system's answer.
        notes: What was skipped or worked around.
        report: The HTML report's file.
        json_file: The file that holds this result.
        csv_file: The file with a row for each system.
        items_csv_file: The file with the results by item.
    """

    format: Literal[1, 2] = 2
    id: str
    title: str
    kind: Literal["suite", "scenario"]
    model: str
    quant: str | None
    version: str
    commit: str | None
    seed: int
    data_sha256: str
    options: dict[str, int | str]
    concurrency: int
    match_budget: bool
    systems: dict[str, SystemResult]
    pairs: tuple[Pair, ...] | tuple[JudgedPair, ...]
    judge: Judge | None
    marker: Marker | None = None
    token_ratios: tuple[TokenRatio, ...] = ()
    items: tuple[ItemResult, ...]
    notes: tuple[str, ...]
    report: Path
    json_file: Path
    csv_file: Path
    items_csv_file: Path
