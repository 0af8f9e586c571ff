"""The seam at which targets are found in sentences."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from synergy.records import Claim, Source
from synergy.text.figures import Figure, figures

BOUNDS = {">=": "at_least", ">": "above", "<=": "at_most", "<": "below"}
"""Each comparison's name in the rules of kb/."""


class Target(NamedTuple):
    """As in "at least 40%". `op` is a key of BOUNDS."""

    op: str
    figure: Figure
    statement: str
    """The sentence without the words of its bound."""

    def worded(self, figure: str) -> str:
        """As a measurement of that figure would say it."""
        own = next((f for f in figures(self.statement) if f.equals(self.figure)), self.figure)
        return self.statement[: own.start] + figure + self.statement[own.end :]


class Measurement(NamedTuple):
    """A figure of a source, and the sentence that gives it."""

    source: Source
    sentence: str
    figure: Figure


class Requirement(NamedTuple):
    """A claim that sets every option one target."""

    claim: Claim
    target: Target
    figures: Sequence[tuple[Claim, str, Figure]]
    """Each claim that gives an option's figure on that measure, with the option and the figure."""


class TargetReader(Protocol):
    """Only reads: rules compare. A missed figure does less harm than one on another measure."""

    def target(self, hypothesis: str) -> Target | None:
        """The bound that it sets, if it sets one."""

    def requirements(
        self, question: str, options: Sequence[str], claims: Sequence[Claim]
    ) -> list[Requirement]:
        """Those that these claims set for the options of a decision."""
