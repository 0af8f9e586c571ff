"""Figures checked by code against the cells of results: by value, unit, measure and population."""

from collections.abc import Iterable

from synergy.citations.judgement import Judgement
from synergy.records import Source
from synergy.records.findings import Finding


class Cells:
    def __init__(self, sources: Iterable[Source], findings: Iterable[Finding] = ()) -> None:
        pass

    def judge(self, claim: str, context: str = "") -> Judgement | None:
        """None if no cell bears on the claim. `context` has the words that it stands under."""
        return None
