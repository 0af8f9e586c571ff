"""A reply as claims: each sentence against what it cites or, with no tag, against all it saw."""

from collections.abc import Sequence

from synergy.citations.arithmetic import unbacked
from synergy.citations.tags import Tagged, tags_in, untagged
from synergy.knowledge.support import Support
from synergy.language.figures import Figure, figures
from synergy.records import Claim, Prose, Source


def check(text: str, shown: Sequence[Source], *, run: str, by: str, turn: int) -> Prose:
    """The stored words have no tag and no mark."""
    tags, prose = tags_in(text), Support(shown).check(untagged(text), run=run, by=by, turn=turn)
    claims = (_cited(c, tags[c.text], shown) if c.text in tags else c for c in prose.claims)
    return Prose(text=prose.text, claims=tuple(claims))


def _cited(claim: Claim, tagged: Tagged, shown: Sequence[Source]) -> Claim:
    """Figures from results are checked by value. Words from documents must be entailed."""
    cited = list({s.id: s for s in shown if s.label in tagged.labels}.values())
    if not cited:
        return claim.model_copy(update={"kind": "proposal"}) if tagged.is_proposal else claim
    computed = [source for source in cited if source.is_computed]
    (read,) = Support(cited).check(claim.text, run="", by="", turn=0).claims[:1] or (claim,)
    doubted = set(read.unsourced) & set(claim.unsourced)
    stated = [figure for figure in figures(claim.text) if not figure.spelled]
    names = _names(shown)
    lacking = unbacked(claim.text, computed or cited, names)
    if not computed:  # A document's own figure must be used for what it measures there.
        given = [figure for source in cited for figure in figures(source.text)]
        lacking += (f for f in stated if any(map(f.equals, given)) and f not in lacking)
    starts = {figure.start for figure in lacking}
    unsourced = tuple(sorted(span for span in doubted if span[0] in starts))
    measures = any(not any(map(figure.equals, names)) for figure in stated)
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


def _names(shown: Sequence[Source]) -> list[Figure]:
    """The bare numbers of the brief, such as those of "level 40" and "7 days"."""
    said = (f for source in shown if source.kind == "problem" for f in figures(source.text))
    return [figure for figure in said if not figure.unit]
