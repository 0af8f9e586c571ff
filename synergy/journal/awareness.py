"""Who has been told what."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from synergy.journal import events as ev
from synergy.journal.studies import Analysed
from synergy.records import Claim, Source
from synergy.text.figures import figures
from synergy.text.words import terms

_WHOLE = 0.8


class Awareness:
    def __init__(self) -> None:
        self.heard: dict[str, dict[str, int]] = defaultdict(dict)
        """For each member, the claims that it made or was told, and in which turn."""
        self.corrected: dict[str, set[str]] = defaultdict(set)
        """For each member, the claims that it knows to be withdrawn."""
        self.intentions: dict[str, dict[str, str]] = defaultdict(dict)
        """For each member, what it last heard each colleague propose."""
        self.disclosed: set[str] = set()
        """The private sources whose whole content has come out in supported claims."""
        self.found: dict[tuple[int, str], list[Source]] = defaultdict(list)
        """What each member has looked up in each turn."""
        self._said: dict[str, str] = {}
        self._corrections: dict[int, tuple[str, ...]] = {}

    def add(self, event: ev.Event, sources: Mapping[str, Source]) -> None:
        match event:
            case ev.Briefed():
                self._hear(event.member, event.claims, event.turn)
                self._corrections[event.turn] = event.withdrawn  # The turn may be tried again.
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
            case Analysed():
                self.found[event.turn, event.by] += (f.source("") for f in event.findings)
            case ev.Consulted():
                self.found[event.turn, event.by] += event.sources
            case ev.Contributed():
                said = (*event.claims, event.stance, *event.held.values())
                self._hear(event.member, (claim.id for claim in said), event.turn)
                self.corrected[event.member].update(event.dropped)
                self.corrected[event.member].update(self._corrections.pop(event.turn, ()))
                # An assumption may draw on a few words of a source and leave the rest unsaid.
                for claim in (claim for claim in event.claims if claim.status == "supported"):
                    for source in (sources[id] for id in claim.sources if sources[id].audience):
                        self._cite(source, claim)
            case ev.Retracted():
                self.corrected[event.by].add(event.claim)

    def may_see(self, member: str, source: Source) -> bool:
        """To cite a passage is to show it, but half a private fact does not give the rest away."""
        is_shown = source.id in (self.disclosed if source.kind == "fact" else self._said)
        return is_shown or member in (source.audience or [member])

    def _cite(self, source: Source, claim: Claim) -> None:
        said = self._said[source.id] = f"{self._said.get(source.id, '')}\n{claim.text}"
        wanted, stated = terms(source.text), figures(said)
        has_figures = all(any(map(figure.equals, stated)) for figure in figures(source.text))
        if has_figures and len(wanted & terms(said)) >= _WHOLE * len(wanted):
            self.disclosed.add(source.id)

    def _hear(self, member: str, claims: Iterable[str], turn: int) -> None:
        for claim in claims:
            self.heard[member].setdefault(claim, turn)
