"""Whether a line can speak to a claim, given what each of them stands under."""

from collections.abc import Sequence

from synergy.citations.lines import Line, keys_of
from synergy.models.entailer import entailment
from synergy.text.figures import figures
from synergy.text.sentences import is_finished
from synergy.text.words import opens_with_pronoun

# A heading is tried on one plain statement, so that it is read once for all its lines.
_PLAIN = "Sales are 40 a day."
_FIRST = 5
_ELSEWHERE = -3.0


def framing(line: Line, claim: str) -> str:
    """What the encoder reads before the line."""
    if not line.heading or keys_of(line.heading) & keys_of(claim):
        return line.heading
    is_a_rival = _under(line.heading, "This is about a competitor.") > 0
    return "At a competitor," if is_a_rival else line.heading


def bearing_on(claim: str, context: str, near: Sequence[Line]) -> list[Line]:
    """Those of the first lines that may. `context` has the claim's headings and last sentence."""
    *headings, before = context.splitlines() or [""]
    if not is_finished(before):
        headings, before = [*headings, before], ""
    heading, wanted = "".join(headings[-1:]), keys_of(claim)
    first, rest = near[:_FIRST], near[_FIRST:]
    # Where the sources have the same section, and it speaks of this, the others do not count.
    if own := [n for n in first if _is_in(heading, n) and 2 * len(n.keys & wanted) >= len(wanted)]:
        first, rest = own, [line for line in rest if _is_in(heading, line)]
    said = wanted | keys_of(context)
    first = [n for n in first if _is_asserted(n, said) and not _is_elsewhere(n, heading)]
    if before and opens_with_pronoun(claim):
        first = [line for line in first if keys_of(before) & (line.keys | keys_of(line.before))]
    return [*first, *(line for line in rest if not line.lead_in)] if first else []


def _is_in(heading: str, line: Line) -> bool:
    return bool(keys_of(heading)) and keys_of(heading) <= keys_of(line.heading)


def _is_asserted(line: Line, said: frozenset[str]) -> bool:
    """Not a question, nor one of some goals or myths, unless the claim speaks of those too."""
    above = (text for text in (line.heading, line.lead_in) if text and not keys_of(text) & said)
    return not line.text.endswith("?") and all(_under(text, _PLAIN) > -2 for text in above)


def _is_elsewhere(line: Line, heading: str) -> bool:
    """The two headings are of one form and name different things, as two offices or years do."""
    theirs = line.heading.rstrip(":").rpartition(": ")[2]
    is_alike = keys_of(theirs) & keys_of(heading) or (figures(theirs) and figures(heading))
    differ = keys_of(theirs) - keys_of(heading) and keys_of(heading) - line.keys
    return bool(is_alike and differ) and _under(f"{theirs}:", f"{heading}: {_PLAIN}") < _ELSEWHERE


def _under(heading: str, claim: str) -> float:
    return entailment(f"{heading} {_PLAIN}", claim)
