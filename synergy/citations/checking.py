"""A reply as claims: each sentence against what it cites or, with no tag, against all it saw."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple, Protocol

from synergy.citations.arithmetic import unbacked
from synergy.citations.tags import Tagged, tags_in, untagged
from synergy.records import Claim, Prose, Source
from synergy.text.figures import Figure, figures
from synergy.text.words import terms


class Support(Protocol):
    """What some sources back."""

    def check(self, text: str, *, run: str, by: str, turn: int) -> Prose:
        """Each sentence becomes a claim: `supported` if the sources say as much, else `assumed`."""

    def origins(self, sentence: str) -> dict[Figure, Source | None]:
        """For each of its figures, the source that gives it for the same measure."""

    def invented(self, text: str) -> list[Figure]:
        """Unsourced figures that are stated as measurements, not proposed as plans or targets."""

    def originals(self, misused: Sequence[Figure]) -> list[str]:
        """The source sentences in which these figures measure something else."""


class Correction(NamedTuple):
    """A person's sentence as a fact to store, and the claims that it replaces."""

    text: str
    replaces: Sequence[Claim]


class ClaimChecker(Protocol):
    """Judges whether one text says what another does."""

    def against(self, sources: Iterable[Source]) -> Support:
        """These sources, made ready for many checks."""

    def correction(self, sentence: str, claims: Sequence[Claim]) -> Correction:
        """A wrong match costs more than a missed one."""


def check(
    text: str, shown: Sequence[Source], checker: ClaimChecker, *, run: str, by: str, turn: int
) -> Prose:
    """The stored words have no tag and no mark."""
    tags = tags_in(text)
    prose = checker.against(shown).check(untagged(text), run=run, by=by, turn=turn)
    names = {name for s in shown if s.kind == "problem" or s.finding for name in _names_in(s)}
    claims = []
    for claim in prose.claims:
        named = [f for f in figures(claim.text) if not names.isdisjoint(_as_named(f, claim.text))]
        claim = without_doubt(claim, named)
        if tagged := tags.get(claim.text):
            claim = _cited(claim, tagged, shown, named, checker)
        claims.append(claim)
    return Prose(text=prose.text, claims=tuple(claims))


def without_doubt(claim: Claim, known: Sequence[Figure]) -> Claim:
    """These figures of it need no mark."""
    starts = {figure.start for figure in known}
    left = tuple(span for span in claim.unsourced if span[0] not in starts)
    return claim.model_copy(update={"unsourced": left})


def _cited(
    claim: Claim,
    tagged: Tagged,
    shown: Sequence[Source],
    names: Sequence[Figure],
    checker: ClaimChecker,
) -> Claim:
    """Figures from results are checked by value. Words from documents must be entailed."""
    cited = list({s.id: s for s in shown if s.label in tagged.labels}.values())
    if not cited:
        plan = {"kind": "proposal", "status": "assumed", "sources": ()}
        return claim.model_copy(update=plan) if tagged.is_proposal else claim
    computed = [source for source in cited if source.is_computed]
    (read,) = checker.against(cited).check(claim.text, run="", by="", turn=0).claims[:1] or (claim,)
    doubted = set(read.unsourced) & set(claim.unsourced)
    stated = [figure for figure in figures(claim.text) if not figure.spelled]
    lacking = unbacked(claim.text, computed or cited, names)
    if not computed:  # A document's own figure must be used for what it measures there.
        given = [figure for source in cited for figure in figures(source.text)]
        lacking += (f for f in stated if any(map(f.equals, given)) and f not in lacking)
    starts = {figure.start for figure in lacking}
    unsourced = tuple(sorted(span for span in doubted if span[0] in starts))
    counts = [figure for source in computed for figure in figures(source.text)]
    measures = any(f not in names or (f.value > 99 and any(map(f.equals, counts))) for f in stated)
    is_backed = read.status == "supported" or (bool(computed) and measures and not unsourced)
    if claim.status == "supported" and not is_backed and not tagged.is_proposal:
        return claim  # It cites the wrong source, and another says it.
    kind = "proposal" if tagged.is_proposal else "fact" if is_backed or unsourced else "inference"
    return claim.model_copy(
        update={
            "kind": kind,
            "status": "supported" if is_backed and not tagged.is_proposal else "assumed",
            "sources": tuple(source.id for source in cited),
            "unsourced": unsourced,
        }
    )


@lru_cache(maxsize=2000)
def _names_in(source: Source) -> frozenset[tuple[Decimal, str, str]]:
    return frozenset(name for f in figures(source.text) for name in _as_named(f, source.text))


def _as_named(figure: Figure, text: str) -> list[tuple[Decimal, str, str]]:
    """A whole number with the word beside it, as in "floor 3" or "30-day", which names a thing."""
    if figure.unit or figure.value != int(figure.value):
        return []
    before = re.findall(r"(\w+) $", text[: figure.start])
    after = re.findall(r"^[ -](\w+)", text[figure.end :])
    sides = {"before": terms(" ".join(before)), "after": terms(" ".join(after))}
    return [(figure.value, side, term) for side, found in sides.items() for term in found]
