"""What a check makes of one claim."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from synergy.records import ClaimKind, Source
from synergy.text.figures import Figure

Status = Literal["supported", "assumed", "contradicted"]
"""`assumed` where no source says it, and wherever the check is unsure."""


class Quote(NamedTuple):
    """The words of a source that decide, or a figure that code took from it or computed."""

    source: Source
    text: str


@dataclass(frozen=True)
class Judgement:
    status: Status
    evidence: tuple[Quote, ...] = ()
    """For an assumed claim, what comes nearest."""
    reason: str = ""
    """Why it is not supported, in a sentence. For a contradicted figure, it has the right one."""
    unsourced: tuple[Figure, ...] = ()
    """The claim's figures that no source gives for what the claim says of them."""
    kind: ClaimKind = "fact"
