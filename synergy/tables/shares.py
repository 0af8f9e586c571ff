"""Which of a question's conditions make the part of a share. The others make the whole."""

from collections.abc import Sequence

from synergy.tables import vocabulary as v
from synergy.tables.sentence import Sentence, Stated
from synergy.text.words import AUXILIARIES

_BACK_TO_THE_WHOLE = frozenset("among amongst within when if out across".split())
_BEFORE_A_THING = {"is", "was", "the", "our", "s", "does", ",", "average", "compare", *v.ORDERS}


def outcome(sentence: Sentence, stated: Sequence[Stated], cue: int | None) -> list[Stated]:
    """`cue` is where the question names its measure."""
    words = sentence.words
    if cue is None or v.MEASURES[words[cue]] != "share":
        return subject(sentence, stated)
    cue = next((n for n, word in sentence.free() if word in ("rate", "rates", "likely")), cue)
    is_threshold = words[cue] in ("%", "percent") and v.number(words[cue - 1]) is not None
    if is_threshold and sentence.word(cue + 1) != "of":
        return subject(sentence, stated)
    after = [s for s in stated if s.start > cue]
    if words[cue] not in ("%", "percent", "likely") and (
        named := [s for s in stated if s.end == cue]
    ):
        return named  # "The churn rate".
    if words[cue] in ("rate", "rates", "likely") or not after:
        return after[:1]
    turns = (n for n, word in sentence.free() if word in _BACK_TO_THE_WHOLE and n >= after[0].end)
    stop = next(turns, len(words))
    after = [s for s in after if s.start < stop]
    verb = _main_verb(sentence, after, cue)
    part = [s for s in after if verb is not None and s.end > verb]
    if not part:
        return _joined(sentence, after[::-1])[::-1]  # "The share of users who left".
    is_act = verb is not None and part[0].start <= verb and words[verb] not in v.VERBS
    return _joined(sentence, part) if is_act else part  # In "left in Spain", Spain is the whole.


def subject(sentence: Sentence, stated: Sequence[Stated]) -> list[Stated]:
    """The one outcome that is named as a thing, as in "churn is high" and "the lowest churn"."""

    def is_thing(one: Stated) -> bool:
        before, last = sentence.words[: one.start][-1:], sentence.words[one.end - 1]
        is_noun = not last.endswith(("ed", "s")) and not sentence.is_noun(one.end)
        is_outcome = one.is_flag or any(key == "churn" for key, _ in v.alike(last))
        return is_outcome and is_noun and set(before) <= _BEFORE_A_THING

    found = [one for one in stated if is_thing(one) and sentence.words[one.start] not in v.NEGATING]
    return found if len(found) == 1 else []


def _joined(sentence: Sentence, stated: Sequence[Stated]) -> list[Stated]:
    """The first, and those that "and" ties to it."""
    found = list(stated[:1])
    for other in stated[1:]:
        gap = sentence.words[min(found[-1].end, other.end) : max(found[-1].start, other.start)]
        if not {"and", "but"}.intersection(gap) and other.start != found[-1].start:
            break
        found.append(other)
    return found


def _main_verb(sentence: Sentence, stated: Sequence[Stated], cue: int) -> int | None:
    """A relative clause has a verb of its own, and so has what "and" adds to it."""
    verbs = {n for n, word in sentence.free() if word in v.VERBS}
    verbs |= {s.end - 1 for s in stated if _is_act(sentence, s, stated)}
    in_clause = awaited = False
    for n in range(cue + 1, len(sentence.words)):
        word = sentence.word(n)
        if word in v.RELATIVE or (in_clause and word in ("and", "but") and n + 1 in verbs):
            in_clause = awaited = True
        elif n in verbs:
            helper = n - 2 if sentence.words[n - 1] == "not" else n - 1
            if not awaited and not (helper in verbs and sentence.word(helper) in AUXILIARIES):
                return n
            awaited = False
    return None


def _is_act(sentence: Sentence, one: Stated, stated: Sequence[Stated]) -> bool:
    """A column used as a verb: "users churned", but not "churned users"."""
    is_adjective = sentence.is_noun(one.end) or any(
        s.start == one.end and s.condition.op in ("=", "!=") for s in stated
    )
    last = sentence.words[one.end - 1]
    is_verb = last.endswith("ed") or last == "left" or sentence.is_noun(one.start - 1)
    return one.is_flag and is_verb and not is_adjective
