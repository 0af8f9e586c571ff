"""Which tests make the part of a share, which the entailer alone tells poorly from its whole."""

from collections.abc import Sequence

from synergy.small.tables.parts import Part
from synergy.small.tables.question import STATISTICS, Question
from synergy.text.words import AUXILIARIES

_RELATIVE = frozenset("who that which whose where".split())
_ATTACHING = frozenset("with without in on from for among amongst within".split())


def usual_part(question: Question, parts: Sequence[Part]) -> list[Part]:
    """By word order: in "what share of new riders in York left", only the last."""
    cues = (
        n
        for n, w in enumerate(question.words)
        if STATISTICS.get(w.text) == "share" or w.unit == "%"
    )
    cue = next((n for n in cues if question.word(n + 1) == "of"), None)
    has_of = cue is not None
    tests = sorted((p for p in parts if p.kind == "condition"), key=lambda part: part.at)
    tests = [p for n, p in enumerate(tests) if all(p.value != other.value for other in tests[:n])]
    tests = [part for part in tests if cue is None or part.at > cue]
    nouns = [p.at for p in parts if p.kind == "noun" or (p.column and p.column.role == "id")]
    free, end = list[Part](), cue or 0
    for n, part in enumerate(tests):
        lead = {question.word(m) for m in range(end, part.at)}
        lead -= {"which", "who"} if not end else set()
        end = max(part.places) + 1
        if free and (lead & {"and", "but"}):
            free.append(part)
        elif free:
            break
        elif not _is_attached(lead) and not _is_subject(part, tests[n + 1 :], nouns, has_of):
            free.append(part)
    return free or tests[-1:]


def _is_attached(lead: set[str]) -> bool:
    return bool(lead & _RELATIVE) or (bool(lead & _ATTACHING) and not lead & AUXILIARIES)


def _is_subject(part: Part, later: Sequence[Part], nouns: Sequence[int], has_of: bool) -> bool:
    """It stands before the word for the rows, as "new" does, or in its place."""
    end = max(part.places) + 1
    if any(end <= noun <= end + 2 for noun in nouns):
        return bool(later)
    is_first = not any(noun < part.at for noun in nouns)
    return is_first and bool(later) and (has_of or later[0].at == end)
