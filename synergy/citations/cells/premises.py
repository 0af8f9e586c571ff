"""What the encoder reads: a claim, against sentences that code writes from its cells.

The encoder cannot count, so those sentences have the claim's own figures, right or not.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from synergy.citations.cells import fitting, wording
from synergy.citations.cells.cell import GAPS, SPOKEN, Cell, Name
from synergy.citations.cells.fitting import Pairing
from synergy.citations.cells.mentions import keys_of, pieces
from synergy.citations.cells.reading import Scope
from synergy.citations.kinds import kind_of
from synergy.models.embedder import similarity
from synergy.models.entailer import entailment
from synergy.text.figures import Figure
from synergy.text.words import content_words, is_negated, stem

SAYS = 1.4
_SAME_ROWS = 0.5
_OF_A_TABLE = keys_of("difference change rate share count number n size outlier")


def proposes(scope: Scope) -> bool:
    return not scope.is_row and kind_of(scope.text) == "proposal"


def follows(scope: Scope, pairing: Pairing, more: str = "", claim: str = "") -> bool:
    """Whether the claim says no more than the cells, with their figures spelled as its own."""
    premise = f"{premise_of(pairing, scope)} {more}".strip()
    if scope.is_row and not claim:
        return _row_follows(scope, pairing, premise)
    claim = claim or scope.text
    if (score := entailment(premise, claim)) < SAYS:
        return False
    return all(entailment(foil, claim) < score - margin for foil, margin in _foils(pairing, scope))


def _row_follows(scope: Scope, pairing: Pairing, premise: str) -> bool:
    """A row is no sentence, so the encoder reads it only if it has words that the cells lack."""
    known = {*keys_of(premise), *_OF_A_TABLE, *keys_of(" ".join(sum(SPOKEN.values(), ())))}
    known |= {"ci", "interval", "p", "valu", "relat"}
    names = {name for cell in pairing.values() for name in cell.names}
    known |= {key for m in scope.mentions if m.names & names for key in keys_of(m.text)}
    known |= {key for name in names for key in keys_of(name.column)}
    said = (p for p in pieces(scope.text) if p.text.isalpha() and content_words(p.text))
    cells = [c for f, c in pairing.items() if not fitting.is_in_header(f, scope)]
    is_named = all(not cell.measure or scope.is_named(cell.measure) for cell in cells)
    is_denied = is_negated(scope.text.replace("without outlier", ""))
    if cells and is_named and not is_denied and all(piece.key in known for piece in said):
        return True
    head, _, value = scope.text[scope.own :].partition(": ")
    claim = f"For {scope.text[: scope.own]}the {head} is {value}.".removeprefix("For the ")
    return follows(scope, pairing, premise.removeprefix(premise_of(pairing, scope)), claim)


def premise_of(pairing: Pairing, scope: Scope, spelled: dict[Figure, str] | None = None) -> str:
    pairs = sorted(pairing.items(), key=lambda pair: pair[0].start)
    said = {f: (spelled or {}).get(f) or as_said(f, scope) for f in pairing}
    lines = [wording.stated(with_noun(c, f, scope), said[f], scope.call) for f, c in pairs]
    for (first, a), (second, b) in combinations(pairs, 2):
        if scope.part_of(second) == first and a.statistic == b.statistic == "count":
            lines.append(wording.out_of(a, b, said[first], said[second], scope.call))
        elif a.series == b.series and a.part == "level" and len(pairs) < 7:
            if in_time := scope.follows(first.start, "from"):
                first, a, second, b = second, b, first, a
            lines.append(
                wording.moved(a, b, said[first], said[second], scope.call, in_time=in_time)
            )
        elif {a.part, b.part} == {"low", "high"} and scope.end_of(first) == 0:
            lines.append(f"The 95% confidence interval is {said[first]} to {said[second]}.")
    lines += (f"That is in every {scope.scale:,}." for _ in range(bool(scope.scale)))
    return " ".join(dict.fromkeys(filter(None, lines)))


def as_said(figure: Figure, scope: Scope) -> str:
    lead = f"{sign} " if (sign := scope.p_sign(figure)) else "+" * (scope.sign(figure) > 0)
    lead += "".join(re.findall(r"(?:less than )?once in $", scope.text[: figure.start]))
    return lead + figure.text + scope.points(figure)


def with_noun(cell: Cell, figure: Figure, scope: Scope) -> Cell:
    """A table of users has as many rows, or players, as users. With no noun, the claim's does."""
    if cell.statistic not in ("count", "share") or (cell.statistic == "share" and cell.noun):
        return cell
    named = {key for mention in scope.mentions for key in keys_of(mention.text)}
    near = (
        content_words(scope.text[figure.end :])[:3]
        or content_words(scope.text[: figure.start])[-3:]
    )
    for word in (word for word in near if stem(word) not in named):
        if cell.noun:
            is_same = word in ("rows", "records") or similarity(word, cell.noun) >= _SAME_ROWS
        else:
            is_same = word.endswith("s") and stem(word) != word
        if is_same:
            return replace(cell, noun=word)
    return cell


def _foils(pairing: Pairing, scope: Scope) -> Iterator[tuple[str, float]]:
    """Premises that must suit the claim less well, each with the margin."""
    for figure, cell in pairing.items():
        if cell.part in GAPS and not fitting.is_marked(figure, scope) and len(pairing) <= 2:
            level = replace(cell, part="level", against=None)
            yield premise_of({**pairing, figure: level}, scope), 1
    unnamed = {f: c for f, c in pairing.items() if c.measure and not scope.is_named(c.measure)}
    if unnamed:
        others = {f: replace(c, measure=Name("unrelated index")) for f, c in unnamed.items()}
        yield premise_of({**pairing, **others}, scope), 2
    for figure, cell in list(pairing.items())[:1]:
        here = [g for g in cell.groups if any(g in mention.names for mention in scope.mentions)]
        after = [m for m in scope.mentions if m.start > figure.end and m.names & cell.names]
        is_clear = after[1:] and scope.text.startswith(" of ", figure.end)
        is_a_lone_share = cell.statistic == "share" and len(pairing) == 1
        if is_a_lone_share and cell.measure and here and not is_clear:
            # The share of students who left is not the share of leavers who were students.
            whole = cell.measure if cell.measure.value else Name(cell.measure.column, "yes", True)
            rest = tuple(group for group in cell.groups if group != here[0])
            turned = replace(cell, measure=here[0], groups=(*rest, whole))
            if cell.part == "level" and not any(map(str.isdigit, here[0].value)):
                yield premise_of({figure: turned}, scope), 0
