"""Plain frozen data that passes between the parts: sources, claims and answers."""

import hashlib
import json
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

SourceKind = Literal[
    "problem", "fact", "hypothesis", "document", "note", "table", "web", "rule", "tool", "quote"
]
ClaimStatus = Literal[
    "given", "supported", "derived", "assumed", "contradicted", "disputed", "retracted"
]
UNBACKED = ("assumed", "contradicted")
ClaimKind = Literal["fact", "inference", "proposal"]
"""A fact must be backed, an inference rests on facts, and a proposal may bring new figures."""
Verdict = Literal["true", "false", "unknown", "conflict"]
Grade = Literal["correct", "ambiguous", "incorrect"]
RunStatus = Literal["finished", "stopped", "failed", "waiting", "running"]
Part = Literal["logic", "rag", "beliefs"]
"""What a team can be made to do without."""

ASSUMED = " (assumed)"
"""Shown after a figure that no source gives. Runs of format 1 hold it in their text."""
CONTRADICTED = " (contradicted)"
USER = "user"
"""The author of everything that the team was given."""
SUPPOSED = "supposed"
"""The author of what holds for one question only, and is never stored."""
SUPPOSITION = "your supposition"
"""Where it comes from."""


def unmarked(text: str) -> str:
    """Without the marks that a reader is shown."""
    return text.replace(ASSUMED, "").replace(CONTRADICTED, "")


def content_id(*parts: object) -> str:
    """An id that depends on the content alone, so that doing a step twice doubles nothing."""
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()[:16]


def is_too_deep(value: object, depth: int = 50) -> bool:
    """The journal's parser gives up on JSON that Python still writes."""
    if not isinstance(value, dict | list | tuple):
        return False
    parts = value.values() if isinstance(value, dict) else value
    return depth == 0 or any(is_too_deep(part, depth - 1) for part in parts)


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)  # A command uses few of them.


class Stage(Record):
    """One phase in one cycle."""

    phase: str
    cycle: int = 1


class Computed(Record):
    """What a figure from a table measures. A claim that retells it must keep all these words."""

    figure: str
    what: tuple[str, ...]
    among: tuple[str, ...]
    rows: int = Field(default=0, exclude_if=lambda rows: not rows)
    """How many it was computed on."""


class Source(Record):
    """Something that can be cited. Only the runtime makes sources, never a model."""

    id: str
    kind: SourceKind
    source: str
    """Where it comes from: a file with its line, page, headings or query, or a URL."""
    text: str
    run: str = ""
    audience: tuple[str, ...] = ()
    """The members who may see it. Empty means all."""
    logic: str = Field(default="", exclude_if=lambda logic: not logic)
    """For a fact that the user wrote in logic."""
    date: str = Field(default="", exclude_if=lambda date: not date)
    """For a web result: when it was retrieved and, if that is known, published."""
    computed: Computed | None = Field(default=None, exclude_if=lambda computed: not computed)
    query: str = Field(default="", exclude_if=lambda query: not query)
    """The SQL that gives it again."""
    finding: str = Field(default="", exclude_if=lambda finding: not finding)
    """The id of the finding that it is."""

    @property
    def label(self) -> str:
        """The short id by which a model cites it."""
        return self.finding or f"S{self.id[:4]}"

    @property
    def is_computed(self) -> bool:
        return bool(self.query) or self.kind == "tool"

    @property
    def headed(self) -> str:
        """The text after its last headings, without which it may mean nothing."""
        places = self.source.split(" › ")[1:][-3:] if self.kind == "document" else []
        return ": ".join([*places, self.text])

    @property
    def cited(self) -> str:
        aside = "a method note, not evidence" if self.kind == "note" else self.date
        return f"{self.source} ({aside})" if aside else self.source

    @classmethod
    def of(cls, kind: SourceKind, locator: str, text: str, run: str = "") -> Self:
        return cls(
            id=content_id(kind, locator, text), kind=kind, source=locator, text=text, run=run
        )


class Claim(Record):
    """One sentence, who asserted it, and the ids of the sources that it draws on."""

    id: str
    run: str
    text: str
    by: str
    turn: int
    status: ClaimStatus
    sources: tuple[str, ...] = ()
    logic: tuple[str, ...] = ()
    audience: tuple[str, ...] = ()
    premises: tuple[str, ...] = ()
    """The ids of the claims that it was derived from."""
    internal: bool = False
    """Made for the solver. It shows in proofs, but is no answer to an open question."""
    kind: ClaimKind | None = None
    """None for one that code made, or that an earlier version stored."""
    cites: bool = Field(default=False, exclude_if=lambda cites: not cites)
    """Its author named its sources. Else those of an assumed claim are only the nearest."""
    reason: str = Field(default="", exclude_if=lambda reason: not reason)
    """Why it is not supported."""
    unsourced: tuple[tuple[int, int], ...] = ()
    """Where in the text each figure stands that no source gives."""

    @property
    def is_backed(self) -> bool:
        return self.status not in UNBACKED

    @property
    def is_unbacked_fact(self) -> bool:
        return self.kind == "fact" and not self.is_backed

    @property
    def fails(self) -> bool:
        """A source is against it, lacks a figure of it, or is cited for what it does not say."""
        is_wrong = self.status == "contradicted" or (self.is_unbacked_fact and self.cites)
        return is_wrong or (bool(self.unsourced) and self.kind != "proposal")

    @property
    def marked(self) -> str:
        """As a reader is shown it."""
        text = self.text
        if self.status == "contradicted":
            return text.rstrip(".") + CONTRADICTED + "." * text.endswith(".")
        for _, end in () if self.kind == "proposal" else reversed(self.unsourced):
            text = text[:end] + ASSUMED + text[end:]
        return text

    @property
    def marked_in_a_memo(self) -> str:
        """There, a fact that nothing backs says so even if it has no figure."""
        if not self.is_unbacked_fact or self.marked != self.text:
            return self.marked
        return self.text.rstrip(".") + ASSUMED + "." * self.text.endswith(".")

    def is_open_to(self, viewer: str) -> bool:
        """An empty viewer sees everything."""
        return not viewer or not self.audience or viewer in self.audience

    @classmethod
    def given(cls, source: Source) -> Self:
        """The claim that a sentence from the user makes."""
        return cls(
            id=source.id,
            run=source.run,
            text=source.text,
            by=USER,
            turn=0,
            status="given",
            sources=(source.id,),
            logic=(source.logic,) if source.logic else (),
            audience=source.audience,
        )


class Prose(Record):
    """A model's words after the check, with each sentence as a claim."""

    text: str
    claims: tuple[Claim, ...] = ()

    @property
    def marked(self) -> str:
        text = self.text
        for claim in self.claims:
            text = text.replace(claim.text, claim.marked)
        return text


class Difference(Record):
    """What a hypothesis expects of one comparison."""

    measure: str
    arm: str
    expects: Literal["higher", "lower", "not lower", "not higher", "different"]
    by_at_least: str = ""
    """Written as a margin is."""


class Hypothesis(Record):
    name: str
    text: str
    assumed: bool = False
    """The boss proposed it, threshold and all."""
    vital: bool = False
    """The business rests on it."""
    difference: Difference | None = None


class Solved(Record):
    """Some sentences, put to the solver together."""

    logic: dict[str, str]
    """For each sentence that could be formalised."""
    conflicts: tuple[tuple[str, ...], ...]
    """Sentences that cannot all hold, with none to spare."""


class ProofStep(Record):
    """A claim that an answer rests on (`claim` is its id), or a conclusion drawn from those."""

    text: str
    logic: str = ""
    claim: str | None = None
    by: str | None = None
    status: ClaimStatus = "derived"
    premises: tuple[int, ...] = ()
    """Positions of the earlier steps that it follows from."""


class Rederived(Record):
    """One result of a run, as it stands and under a supposition.

    Args:
        name: `verdict`, `recommendation`, or a hypothesis's name.
        text: The hypothesis, or the arm to ship.
        was: The run's own result.
        now: The result under the supposition.
    """

    name: str
    text: str
    was: str
    now: str


class Answer(Record):
    """The reply to a question, with what it rests on.

    Args:
        question: What was asked, in words.
        answer: The reply, in words.
        verdict: `true`, `false`, `unknown` or `conflict`. None where none applies, as for prose.
        route: What gave the answer: `graph`, `solver`, `documents`, `table` or `web`.
        logic: The question as it was read.
        names: Who or which, or the value that was asked for.
        missing: For an unknown, what would settle it.
        proof: The claims that it rests on, and the conclusions drawn from them, in order.
        sources: The facts, passages or tables behind it.
        notes: Caveats, such as a file that was skipped or a sentence that no passage backs.
        rederived: Under a supposition about a run, its verdict and each of its hypotheses.
        query: For a question over several hops, the Cypher that walks its path.
    """

    question: str
    answer: str
    verdict: Verdict | None
    route: Literal["graph", "solver", "documents", "table", "web"]
    logic: str = ""
    names: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    proof: tuple[ProofStep, ...] = ()
    sources: tuple[Source, ...] = ()
    notes: tuple[str, ...] = ()
    rederived: tuple[Rederived, ...] = Field(default=(), exclude_if=lambda results: not results)
    query: str = Field(default="", exclude_if=lambda query: not query)


class Table(Record):
    columns: tuple[str, ...]
    rows: tuple[tuple[Any, ...], ...]
    cut: bool = False
    """There were more rows than the limit."""


class Evidence(Record):
    """What a search found. An `incorrect` grade with no passages means: no evidence.

    Args:
        query: What was searched for.
        grade: How well the documents answer it, the web aside: `correct`, `ambiguous` or
            `incorrect`.
        passages: Those that were kept, each with its `text` and `source`.
        web_query: What was sent to the web, if anything.
        notes: Caveats, such as a file that was skipped or a web search that failed.
    """

    query: str
    grade: Grade
    passages: tuple[Source, ...] = ()
    web_query: str | None = None
    notes: tuple[str, ...] = ()


class Limits(Record):
    turns: int | None = None
    tokens: int | None = None
    seconds: float | None = None
    cost: float | None = Field(default=None, exclude_if=lambda cost: cost is None)
    """In US dollars."""


def dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 0.1 or not amount else f"${amount:.4f}"


class Usage(Record):
    """Calls answered from the response cache cost nothing and are counted apart."""

    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cached_calls: int = 0
    thought_tokens: int = 0
    """Those of the completion tokens that are known to have gone on thought."""
    cost: float | None = 0
    """In US dollars, at list prices. None if the price of any call is unknown."""

    @property
    def price(self) -> str:
        return "price unknown" if self.cost is None else dollars(self.cost)

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens
