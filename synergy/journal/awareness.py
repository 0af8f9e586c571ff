"""Who has been told what."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from synergy.journal import events as ev
from synergy.records import Claim, Source


class Awareness:
    def __init__(self) -> None:
        self.heard: dict[str, dict[str, int]] = defaultdict(dict)
        """For each member, the claims that it made or was told, and in which turn."""
        self.corrected: dict[str, set[str]] = defaultdict(set)
        """For each member, the claims that it knows to be withdrawn."""
        self.intentions: dict[str, dict[str, str]] = defaultdict(dict)
        """For each member, what it last heard each colleague propose."""
        self.disclosed: dict[str, Claim] = {}
        """For each private source that has come out, the first claim that it supports."""
        self.found: dict[tuple[int, str], list[Source]] = defaultdict(list)
        """What each member has looked up in each turn."""

    def add(self, event: ev.Event, sources: Mapping[str, Source]) -> None:
        match event:
            case ev.Briefed():
                self._hear(event.member, event.claims, event.turn)
                self.corrected[event.member].update(event.withdrawn)
                self.intentions[event.member].update(event.intentions)
                self.found[event.turn, event.member] += (sources[id] for id in event.private)
            case ev.Asked():
                told = (step.claim for step in event.answer.proof if step.claim)
                self._hear(event.by, told, event.turn)
                if event.answer.route == "table":
                    self.found[event.turn, event.by] += event.answer.sources
            case ev.Searched():
                self.found[event.turn, event.by] += event.evidence.passages
            case ev.Surveyed():
                self.found[event.turn, event.by] += (s for group in event.contrasts for s in group)
            case ev.Consulted():
                self.found[event.turn, event.by] += event.sources
            case ev.Contributed():
                self._hear(event.member, (c.id for c in (*event.claims, event.stance)), event.turn)
                # An assumption may draw on a few words of a source and leave the rest unsaid.
                for claim in (claim for claim in event.claims if claim.status == "supported"):
                    for id in (id for id in claim.sources if sources[id].audience):
                        self.disclosed.setdefault(id, claim)
            case ev.Retracted():
                self.corrected[event.by].add(event.claim)

    def may_see(self, member: str, source: Source) -> bool:
        return member in (source.audience or [member]) or source.id in self.disclosed

    def _hear(self, member: str, claims: Iterable[str], turn: int) -> None:
        for claim in claims:
            self.heard[member].setdefault(claim, turn)
