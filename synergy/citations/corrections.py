"""The claim that a person's sentence replaces, found by its meaning."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from synergy.citations import meaning
from synergy.citations.conflicts import conflicting, contradicts, nearest
from synergy.journal.events import Rival
from synergy.models.embedder import similarity
from synergy.models.entailer import entailment
from synergy.records import Claim, unmarked
from synergy.text.figures import Figure, figures
from synergy.text.words import terms

# Cosine similarity under MiniLM, once both have the same figure.
_NEAR = 0.45
_REPEATS = 0.7
_MOST_READ = 3
_MAY_SAY = -3.2
"""Log odds. Below this either way, two sentences measure different things."""
_SAYS_LESS = -5.0
"""Below this, the sentence leaves out part of the claim, as "Only 30% used the app." does."""


class _Swap(NamedTuple):
    claim: Claim
    old: Figure
    restated: str
    closeness: float


def rivals(sentence: str, claims: Sequence[Claim]) -> list[Rival]:
    """A sentence may correct several claims. It is not sure if a figure of it would be lost."""
    found: list[Rival] = []
    left = figures(sentence)
    while own := rival(sentence, claims):
        found.append(own)
        texts = [own.restated, *(claim.text for claim in claims if claim.id == own.claims[0])]
        left = [f for f in left if not any(f.equals(o) for text in texts for o in figures(text))]
        rest = (claim for claim in claims if claim.id not in own.claims)
        claims = [c for c in rest if any(f.equals(o) for f in left for o in figures(c.text))]
    is_sure = not left and all(own.is_sure for own in found)
    return [own.model_copy(update={"is_sure": is_sure}) for own in found]


def rival(sentence: str, claims: Sequence[Claim]) -> Rival | None:
    """What was given goes before what a member said of it, which falls with it."""
    given = [claim for claim in claims if claim.status == "given" or claim.turn == 0]
    for some in (given, [claim for claim in claims if claim not in given]):
        near = [swap for swap in _swaps(sentence, some)[:_MOST_READ] if swap.closeness >= _NEAR]
        found = [own for swap in near if (own := _by_figure(sentence, swap, claims))]
        if sure := [own for own in found if own.is_sure]:
            return sure[0].model_copy(
                update={"is_sure": set(sure[-1].claims) <= set(sure[0].claims)}
            )
        if found:
            return found[0]
        if denied := _in_their_words(sentence, some) and _in_their_words(sentence, claims):
            return Rival(sentence=sentence, claims=_ids(denied), restated=sentence, is_sure=True)
    if against := conflicting(sentence, claims):
        return Rival(sentence=sentence, claims=_ids(against), restated=sentence)
    return None


def _ids(claims: Iterable[Claim]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(claim.id for claim in claims))


def _in_their_words(sentence: str, claims: Sequence[Claim]) -> list[Claim]:
    said = terms(sentence)
    near = nearest(sentence, (c for c in claims if terms(unmarked(c.text)) <= said))
    return [c for c, text in near if contradicts(sentence, text) or meaning.denies(sentence, text)]


def _swaps(sentence: str, claims: Sequence[Claim]) -> list[_Swap]:
    """Each claim with one of its figures changed for one of the sentence's, the nearest first."""
    said, found = figures(sentence), []
    for claim in claims:
        text = unmarked(claim.text)
        own = figures(text)
        for new in (figure for figure in said if not any(map(figure.equals, own))):
            for old in (figure for figure in own if figure.unit == new.unit):
                restated = text[: old.start] + new.text + text[old.end :]
                found.append(_Swap(claim, old, restated, similarity(sentence, restated)))
    return sorted(found, key=lambda swap: -swap.closeness)


def _by_figure(sentence: str, swap: _Swap, claims: Sequence[Claim]) -> Rival | None:
    """It is sure if the old claim, with the new figure, says all that the person does.

    The record then keeps that wording, which a hypothesis was measured by, unless the person's own
    says as much and has no trace of the old figure.
    """
    text, said = unmarked(swap.claim.text), figures(sentence)
    says, is_said = entailment(sentence, swap.restated), entailment(swap.restated, sentence)
    # In "Week 2 had 30 orders", the figure that differs only names another week.
    shares = any(a.equals(b) for a in said for b in figures(text) if b != swap.old)
    if max(says, is_said) < _MAY_SAY or (shares and not contradicts(sentence, text)):
        return None
    names_old, is_whole = any(map(swap.old.equals, said)), says >= meaning.SAYS
    own, theirs = terms(sentence), terms(swap.restated)
    is_against = names_old or (
        theirs <= own and is_said >= _MAY_SAY and contradicts(sentence, text)
    )
    # Two "not" or two "at least" may both hold, and another noun may be another group.
    is_alike = (own <= theirs or theirs <= own) and meaning.denial(swap.restated, text) > 0
    # "Our rival's NPS" and "if 30% use it" say something that the old wording would drop.
    may_say_more = is_said < meaning.SAYS and says >= _SAYS_LESS
    says_more = may_say_more and meaning.is_narrower(sentence, swap.restated)
    is_sure = (is_said >= meaning.SAYS and (names_old or is_alike)) or (is_whole and is_against)
    return Rival(
        sentence=sentence,
        claims=_ids([swap.claim, *_repeats(swap, claims)]),
        restated=sentence if (is_whole or says_more) and not names_old else swap.restated,
        is_sure=is_sure and not says_more,
    )


def _repeats(swap: _Swap, claims: Sequence[Claim]) -> Iterator[Claim]:
    """Those that state the old figure without resting on its claim."""
    for claim in claims:
        is_same = any(map(swap.old.equals, figures(claim.text)))
        if is_same and (
            swap.claim.id in claim.sources
            or similarity(claim.text, swap.claim.text) >= _REPEATS
            or entailment(claim.text, swap.claim.text) >= meaning.SAYS
        ):
            yield claim
