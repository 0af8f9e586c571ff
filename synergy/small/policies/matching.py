"""The reading that says what a sentence says, no more and no less, if there is one."""

from collections.abc import Iterable

from synergy.models.embedder import similarity
from synergy.models.entailer import entailment
from synergy.small.passages import has_unread_sign
from synergy.small.policies.mentions import stems, things_in
from synergy.small.policies.readings import Reading, Readings
from synergy.text.numbers import numbers
from synergy.text.words import AUXILIARIES, NEGATIONS, terms, words

_MOST_READ = 12
_SURE = 2.8
"""In log odds, that each of two sentences says the other."""
_SURE_OF_OTHER_WORDS = 4.0
"""The encoder takes "shipped" for "delivered" and "did" for "does", but less surely."""
_LEAD = 1.5
"""Over any reading with other logic."""


def meant(found: Readings, readings: Iterable[Reading]) -> Reading | None:
    if has_unread_sign(text := found.text) or "+" in text:
        return None
    fitting = [own for own in readings if _drops_nothing(found, own) and _keeps_order(found, own)]
    same = {own.logic: own for own in fitting if words(own.wording) == words(text)}
    if len(same) == 1:
        return same.popitem()[1]
    fitting.sort(
        key=lambda reading: -max(similarity(text, own) for own in (reading.wording, reading.short))
    )
    scores = {reading: _score(found, reading) for reading in fitting[:_MOST_READ]}
    if not scores:
        return None
    best = max(scores, key=scores.__getitem__)
    has_own_words = _telling(text) <= _telling(f"{best.wording} {best.term.name}")
    rivals = (score + _LEAD for own, score in scores.items() if own.logic != best.logic)
    bar = max([_SURE if has_own_words else _SURE_OF_OTHER_WORDS, *rivals])
    return best if scores[best] >= bar else None


def _telling(text: str) -> frozenset[str]:
    """With the auxiliaries, which tell the tense and whether a thing can or must be."""
    return terms(text) | AUXILIARIES.intersection(words(text))


def _drops_nothing(found: Readings, reading: Reading) -> bool:
    """What code can check: the names, the figures and each "not"."""
    both = found.text, reading.wording
    said, worded = ({number.value for number in numbers(own, embedded=True)} for own in both)
    negations = {sum(word in NEGATIONS for word in words(own)) for own in both}
    has_names = set(found.named) <= set(things_in(reading.wording, found.called))
    has_figures = said <= worded if reading.short else said == worded
    return has_names and has_figures and len(negations) == 1


def _keeps_order(found: Readings, reading: Reading) -> bool:
    """The encoders cannot tell who does what to whom. Where kinds do not, the words must stand."""
    kinds = [*reading.term.kinds, reading.term.type]
    if len(set(kinds)) == len(kinds) and len(found.new.keys() & found.named) < 2:
        return True
    said, worded = words(found.text)[1:], words(reading.wording)
    said, worded = ([word for word in own if word not in AUXILIARIES] for own in (said, worded))
    return stems(" ".join(said)) in stems(" ".join(worded))


def _score(found: Readings, reading: Reading) -> float:
    text, short = found.text, reading.short
    about = "".join(f"It is about {found.called[thing]}. " for thing in reading.implied)
    score = covers = entailment(reading.wording, text)
    if covers > 0:
        score = min(covers, entailment(about + text, reading.wording))
    if short and (covers > 0 or terms(short) == terms(text)):
        return max(score, min(entailment(short, text), entailment(text, short)))
    return score
