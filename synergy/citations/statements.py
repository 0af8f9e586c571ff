"""One line of a source against one claim: whether it says as much, or says otherwise."""

import re
from collections.abc import Sequence

from synergy.citations import meaning
from synergy.citations.arithmetic import is_rounded, worked_out
from synergy.citations.headings import framing
from synergy.citations.judgement import Judgement
from synergy.citations.lines import Line, keys_of, premise, quotes
from synergy.models.entailer import entailment
from synergy.records import ClaimKind
from synergy.text.figures import Bound, Figure, bound_on, figures, stated_figures, with_shares
from synergy.text.sentences import joints
from synergy.text.words import is_negated, terms

_PLAINLY, _SURELY = 3.0, 6.0


def says(line: Line, claim: str) -> bool:
    if not (pair := as_written(claim, line.text)):
        return False
    source, claim = pair
    # Among several figures of one unit, the encoder mixes up which is which.
    units = [figure.unit for figure in line.figures]
    has_rivals = any(units.count(f.unit) > 1 for f in stated_figures(claim) if f.unit)
    score = entailment(f"{framing(line, claim)} {source}".strip(), claim)
    is_mutual = 0.5 < score < meaning.SAYS and entailment(claim, source) > _PLAINLY
    if (score < meaning.SAYS and not is_mutual) or meaning.adds_a_cause(source, claim):
        return False
    if _drops_a_name(source, claim):
        return False
    is_doubtful = (has_rivals and score < _PLAINLY) or meaning.is_narrower(source, claim)
    # What follows an "and" may be a second condition, and then the encoder is less sure.
    if is_doubtful and not (score > _SURELY and _is_its_opening(source, claim)):
        return False
    # Its "it" or "they" may be someone else than the claim names.
    is_whole = terms(claim) <= line.keys and entailment(claim, source) > _PLAINLY
    return is_whole or not line.before or entailment(f"{line.before} {source}", claim) > 0


def _drops_a_name(source: str, claim: str) -> bool:
    """The claim is the source but for words that say what its figure is of."""
    stated, wanted = stated_figures(claim), terms(claim)
    own = next((o for o in figures(source) if stated and o.equals(stated[0])), None)
    if not own or not wanted <= terms(source):
        return False
    subject = re.split(r"[,;:] ", source[: own.start])[-1]
    is_the_same_subject = bool(terms(subject) & terms(claim[: stated[0].start]))
    is_first = not joints(subject) and not figures(subject)
    return is_first and is_the_same_subject and not terms(subject) <= wanted


def _is_its_opening(source: str, claim: str) -> bool:
    """The claim says the same as the source does before it goes on to something else."""
    openings = (f"{source[:at]}." for at, _ in joints(source)[:3])
    return any(min(entailment(a, claim), entailment(claim, a)) > _PLAINLY for a in openings)


def as_written(claim: str, source: str) -> tuple[str, str] | None:
    """Both with their figures spelled alike and any sum worked out, as the encoder does neither.

    None if the claim has a figure that the source does not give.
    """
    if any(figure.unit == "%" for figure in figures(with_shares(claim))):
        claim, source = (
            with_shares(one) if "%" in other else one
            for one, other in ((claim, source), (source, claim))
        )
    given, sums = figures(source), []
    for figure in reversed(stated_figures(claim)):
        alike = [own for own in given if figure.unit in (own.unit, "") or not own.unit]
        same = [own for own in alike if abs(own.value) == abs(figure.value)]
        exact = [own for own in alike if own.unit == figure.unit]
        bound = bound_on(figure, claim)
        near = (o for o in (*same, *exact) if o in exact and _is_near(figure, o))
        if own := next((o for o in near if not bound or o in same), None):
            if (limit := bound_on(own, source)) and (not bound or bound[1] != limit[1]):
                return None
            claim = _swapped(claim, figure, own) if own.value * figure.value > 0 else claim
        elif same or figure.text in source:
            continue
        elif bound and (own := _within(figure, bound, exact, source)):
            claim = claim[: bound.start] + own.text + claim[figure.end :]
        elif step := worked_out(figure, given):
            sums.append(step)
        else:
            return None
    return " ".join([source, *sums]), claim


def _is_near(figure: Figure, own: Figure) -> bool:
    is_same = abs(own.value) == abs(figure.value)
    return is_same or (not _is_year(figure) and is_rounded(figure, abs(float(own.value))))


def _within(figure: Figure, bound: Bound, given: Sequence[Figure], source: str) -> Figure | None:
    """The nearest that bears it out, as 55 does "over 50"."""
    fitting = (o for o in given if bound.allows(figure, o) and not bound_on(o, source))
    return min(fitting, key=lambda own: abs(own.value - figure.value), default=None)


def _may_both_hold(figure: Figure, claim: str, own: Figure, source: str) -> bool:
    """One rounds the other, or is a limit that the other keeps."""
    mine, theirs = bound_on(figure, claim), bound_on(own, source)
    is_kept = (mine and mine.allows(figure, own)) or (theirs and theirs.allows(own, figure))
    is_round = any(
        a.value % 100 == 0 and abs(a.value - b.value) * 25 < a.value
        for a, b in ((figure, own), (own, figure))
    )
    is_finer = figure.precision < own.precision and _is_near(own, figure)
    return bool(is_kept) or is_round or _is_near(figure, own) or is_finer


def turns_a_bound(claim: str, source: str) -> bool:
    """One has "above 30" where the other has "below 30"."""
    theirs = {f.value: b.is_least for f in figures(source) if (b := bound_on(f, source))}
    mine = ((f.value, b.is_least) for f in figures(claim) if (b := bound_on(f, claim)))
    return any(theirs.get(value, is_least) != is_least for value, is_least in mine)


def contradiction(claim: str, near: Sequence[Line], kind: ClaimKind) -> Judgement | None:
    """A line that says the same but for one figure, or that denies it."""
    stated = stated_figures(claim)
    for line in () if is_negated(claim) else near:  # It is "not 5" and "not 6" at once.
        said = with_shares(line.text) if "%" in claim else line.text
        for figure in stated:
            alike = (own for own in figures(said) if own.unit == figure.unit)
            others = (own for own in alike if not _may_both_hold(figure, claim, own, said))
            for own in [o for o in others if not any(map(o.equals, stated))][:3]:
                if not says(line, _swapped(claim, figure, own)) or entailment(said, claim) > 0:
                    continue
                # A bare number may name a year or an invoice, and so another thing.
                if figure.unit or figure.value % 1 or meaning.denial(said, claim) > 0:
                    reason = f"The source gives {own.text}, not {figure.text}: “{line.text}”"
                    return Judgement("contradicted", quotes([line]), reason, (figure,))
    for line in near[:1] if kind == "fact" else ():
        is_on_it = len(keys_of(claim) & line.keys) >= len(keys_of(claim)) / 2
        if is_on_it and as_written(claim, line.text) and meaning.denies(premise([line]), claim):
            reason = f"The source says: “{line.text}”"
            return Judgement("contradicted", quotes([line]), reason, tuple(stated))
    return None


def _swapped(text: str, old: Figure, new: Figure) -> str:
    return text[: old.start] + new.text + text[old.end :]


def _is_year(figure: Figure) -> bool:
    return figure.text.isdigit() and 1000 <= figure.value <= 2100
