"""One scope against the cells in reach: code pairs them, and the encoder reads the rest."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice, product

from synergy.citations import meaning
from synergy.citations.arithmetic import worked_out
from synergy.citations.cells import fitting, wording
from synergy.citations.cells.cell import SPOKEN, Cell, Name
from synergy.citations.cells.fitting import Pairing
from synergy.citations.cells.mentions import keys_of, pieces
from synergy.citations.cells.reading import Scope
from synergy.citations.judgement import Judgement, Quote
from synergy.citations.kinds import kind_of
from synergy.models.embedder import similarity
from synergy.models.entailer import entailment
from synergy.text.figures import Figure, figures
from synergy.text.words import content_words, is_negated, stem

_SAYS = 1.4
_MOST_READ = 4
"""Pairings that the encoder reads for one scope."""
_MOST_PAIRINGS = 500
_MOST_WRONG = 3
_SAME_ROWS = 0.5
_PIECE_END = re.compile(r"[,;:] | \(| (?:and|but|so|because|which) ")
_OF_A_TABLE = keys_of("difference change rate share count number n size outlier removed excluded")


def judged(scope: Scope, cells: Sequence[Cell]) -> Judgement:
    meant = {f: [c for c in cells if fitting.may_mean(f, c, scope)] for f in scope.figures}
    for some in meant.values():
        some.sort(key=lambda cell: _distance(cell, scope))
    alike = {f: [c for c in some if fitting.agrees(c, f, scope)] for f, some in meant.items()}
    pairings = list(islice(_pairings(alike, scope), _MOST_READ))
    for pairing in pairings or [{}]:
        if (worked := _with_sums(pairing, scope, cells)) and _follows(scope, pairing, worked[0]):
            return Judgement("supported", _quotes([*pairing.values(), *worked[1]]))
    if against := _contradiction(scope, meant, alike, cells):
        return against
    backed = max((_retold(pairing, scope) for pairing in pairings), key=len, default={})
    unsourced = tuple(figure for figure in scope.figures if figure not in backed)
    return Judgement("assumed", _quotes(list(backed.values())), unsourced=unsourced)


def _distance(cell: Cell, scope: Scope) -> tuple[int, bool, int]:
    """Those first whose names are all in the scope."""
    here = {name for mention in scope.mentions for name in mention.names}
    own = {*cell.groups, *filter(None, [cell.measure])}
    return len(own - here), not cell.told, -len(own)


def _pairings(choices: dict[Figure, list[Cell]], scope: Scope) -> Iterator[Pairing]:
    """Of the figures that have a choice."""
    open_ = {figure: cells for figure, cells in choices.items() if cells}
    for chosen in islice(product(*open_.values()), _MOST_PAIRINGS * bool(open_)):
        if fitting.is_bound(pairing := dict(zip(open_, chosen, strict=True)), scope):
            yield pairing


def _with_sums(
    pairing: Pairing, scope: Scope, cells: Sequence[Cell]
) -> tuple[str, list[Cell]] | None:
    """The steps that give the other figures, and the cells that those use. None if there is none."""
    if not (left := [figure for figure in scope.figures if figure not in pairing]):
        return "", []
    here = {name for mention in scope.mentions for name in mention.names}
    named = [c for c in cells if c.part == "level" and c.measure in here and here >= {*c.groups}]
    named = [] if pairing or named[4:] else named
    given = [*pairing, *(figure for cell in named for figure in figures(cell.written))]
    steps = [worked_out(figure, given) for figure in left]
    if not all(steps):
        return None
    told = (wording.stated(cell, cell.written, scope.call) for cell in named)
    return " ".join([*told, *filter(None, steps)]), named


def _follows(scope: Scope, pairing: Pairing, more: str = "", claim: str = "") -> bool:
    """Whether the claim says no more than the cells, with their figures spelled as its own."""
    premise = f"{_premise(pairing, scope)} {more}".strip()
    if scope.is_row and not claim:
        return _row_follows(scope, pairing, premise)
    claim = _without_method(claim or scope.text)
    if (score := entailment(premise, claim)) < _SAYS:
        return False
    return all(entailment(foil, claim) < score - margin for foil, margin in _foils(pairing, scope))


def _row_follows(scope: Scope, pairing: Pairing, premise: str) -> bool:
    """A row is no sentence, so the encoder reads it only if it has words that the cells lack."""
    known = {*keys_of(premise), *_OF_A_TABLE, *keys_of(" ".join(sum(SPOKEN.values(), ())))}
    known |= {"1"} if scope.has("outlier") else set()
    known |= {"ci", "interval", "p", "valu", "relat"}
    names = {name for cell in pairing.values() for name in cell.names}
    known |= {key for m in scope.mentions if m.names & names for key in keys_of(m.text)}
    known |= {key for name in names for key in keys_of(name.column)}
    said = (p for p in pieces(scope.text) if p.text.isalpha() and content_words(p.text))
    cells = [c for f, c in pairing.items() if not fitting.is_in_header(f, scope)]
    is_named = all(not cell.measure or scope.is_named(cell.measure) for cell in cells)
    if cells and is_named and not is_negated(scope.text.replace("without outlier", "")):
        if all(piece.key in known for piece in said):
            return True
    head, _, value = scope.text[scope.own :].partition(": ")
    claim = f"For {scope.text[: scope.own]}the {head} is {value}.".removeprefix("For the ")
    return _follows(scope, pairing, premise.removeprefix(_premise(pairing, scope)), claim)


def _premise(pairing: Pairing, scope: Scope, spelled: dict[Figure, str] | None = None) -> str:
    pairs = sorted(pairing.items(), key=lambda pair: pair[0].start)
    said = {f: (spelled or {}).get(f) or _as_said(f, scope) for f in pairing}
    lines = [wording.stated(_with_noun(c, f, scope), said[f], scope.call) for f, c in pairs]
    for (first, a), (second, b) in combinations(pairs, 2):
        if a.series == b.series and a.part == "level" and len(pairs) < 7:
            if in_time := scope.follows(first.start, "from"):
                first, a, second, b = second, b, first, a
            lines.append(
                wording.moved(a, b, said[first], said[second], scope.call, in_time=in_time)
            )
        elif {a.part, b.part} == {"low", "high"} and scope.end_of(first) == 0:
            lines.append(wording.spanned(said[first], said[second]))
    lines += (f"That is in every {scope.scale:,}." for _ in range(bool(scope.scale)))
    return " ".join(dict.fromkeys(filter(None, lines)))


def _as_said(figure: Figure, scope: Scope) -> str:
    lead = f"{sign} " if (sign := scope.p_sign(figure)) else "+" * (scope.sign(figure) > 0)
    lead += "".join(re.findall(r"(?:less than )?once in $", scope.text[: figure.start]))
    return lead + figure.text + scope.points(figure)


def _with_noun(cell: Cell, figure: Figure, scope: Scope) -> Cell:
    """A table of users has as many rows, or as many players, as it has users."""
    if cell.statistic != "count":
        return cell
    named = {key for mention in scope.mentions for key in keys_of(mention.text)}
    near = (
        content_words(scope.text[figure.end :])[:3]
        or content_words(scope.text[: figure.start])[-3:]
    )
    for word in (word for word in near if stem(word) not in named):
        if word in ("rows", "records") or similarity(word, cell.noun or "users") >= _SAME_ROWS:
            return replace(cell, noun=word)
    return cell


def _foils(pairing: Pairing, scope: Scope) -> Iterator[tuple[str, float]]:
    """Premises that must suit the claim less well, each with the margin."""
    for figure, cell in pairing.items():
        is_marked = scope.sign(figure) or scope.points(figure) or scope.scale or len(pairing) > 2
        if cell.part in ("change", "relative") and not is_marked:
            yield _premise({**pairing, figure: replace(cell, part="level", against=None)}, scope), 1
    for figure, cell in list(pairing.items())[:1]:
        if cell.measure and not scope.is_named(cell.measure):
            other = Name("unrelated index")
            yield _premise({f: replace(c, measure=other) for f, c in pairing.items()}, scope), 2
        here = [g for g in cell.groups if any(g in mention.names for mention in scope.mentions)]
        if cell.statistic == "share" and cell.measure and here and len(pairing) == 1:
            # The share of students who left is not the share of leavers who were students.
            whole = cell.measure if cell.measure.value else Name(cell.measure.column, "yes", True)
            rest = tuple(group for group in cell.groups if group != here[0])
            turned = replace(cell, measure=here[0], groups=(*rest, whole))
            if cell.part == "level" and not any(map(str.isdigit, here[0].value)):
                yield _premise({figure: turned}, scope), 0


def _without_method(claim: str) -> str:
    """An opening that only names a statistical method says nothing against the figures."""
    first = next(iter(figures(claim)[-1:]), None)
    lead, _, rest = claim[: first.start if first else 0].rpartition(", ")
    is_method = len(lead.split()) > 3 and not any(map(str.isdigit, lead))
    if first and is_method and entailment(lead, "This names a statistical method.") > 2 * _SAYS:
        return f"The data is {rest}{claim[first.start :]}"
    return claim


def _retold(pairing: Pairing, scope: Scope) -> Pairing:
    """The figures that are used rightly, in a sentence that goes on to say more."""
    if scope.is_row:
        return {f: cell for f, cell in pairing.items() if fitting.is_in_header(f, scope)}
    first = min(figure.end for figure in pairing)
    for end in reversed([m.start() for m in _PIECE_END.finditer(scope.text, first)][:4]):
        part = {figure: cell for figure, cell in pairing.items() if figure.end <= end}
        if _follows(scope, part, claim=f"{scope.text[:end]}."):
            return part
    premise = " ".join(
        wording.stated(c, _as_said(f, scope), scope.call) for f, c in pairing.items()
    )
    if (
        len(pairing) == 1
        and kind_of(scope.text) != "fact"
        and entailment(scope.text, premise) > _SAYS
    ):
        return {} if meaning.is_narrower(scope.text, premise) else pairing
    return {}


def _contradiction(
    scope: Scope,
    meant: dict[Figure, list[Cell]],
    alike: dict[Figure, list[Cell]],
    cells: Sequence[Cell],
) -> Judgement | None:
    """With the cells' values in place of its own the claim would be supported, and in one way."""
    wrong = [figure for figure in scope.figures if not alike[figure]]
    choices = alike | {f: [c for c in meant[f] if _is_sure(c, f, scope)] for f in wrong}
    if not 0 < len(wrong) <= _MOST_WRONG or not all(choices.values()):
        return None
    pairings = list(islice(_pairings(choices, scope), 2 * _MOST_READ + 1))
    # The encoder cannot count, so it reads the cells with the claim's figures, right or not.
    passed = [p for p in pairings[: 2 * _MOST_READ] if _follows(scope, p)]
    if not passed or pairings[2 * _MOST_READ :]:
        return None
    passed = [p for p in passed if not any(p[figure].against for figure in wrong)] or passed
    chosen = passed[0]
    if not all(fitting.is_far(p[f], f, scope) for p in passed for f in wrong):
        return None
    apart = {
        tuple(_right(p[f], f, scope) for f in wrong) for p in passed if not _is_view(p, chosen)
    }
    if len(apart) > 1 or not _is_plain(chosen, wrong, scope, cells):
        return None
    if _is_narrowed(chosen, scope) or any(_is_a_bound(f, chosen, scope) for f in wrong):
        return None
    reasons = (f"The right figure is {chosen[f].written}, not {f.text}." for f in wrong)
    quotes = _quotes([chosen[figure] for figure in wrong])
    reason = " ".join([*reasons, *(quote.text for quote in quotes)])
    return Judgement("contradicted", quotes, reason, tuple(wrong))


def _is_view(pairing: Pairing, chosen: Pairing) -> bool:
    """Another test of the same difference."""
    return any(pairing[figure].view != chosen[figure].view for figure in pairing)


def _is_sure(cell: Cell, figure: Figure, scope: Scope) -> bool:
    """The claim says which statistic it means, and a count is of the result's own rows."""
    if cell.part == "odds" or cell.slack == float("inf"):
        return False
    is_here = any({cell.subject, cell.against} & mention.names for mention in scope.mentions)
    is_marked = scope.sign(figure) or scope.points(figure) or len(scope.figures) > 1
    if cell.against and not (is_here or is_marked or scope.is_row):
        return False
    if cell.statistic in SPOKEN and not cell.view:
        return cell.statistic in scope.statistics
    if cell.statistic == "count" and not fitting.is_in_header(figure, scope):
        is_own = scope.has(cell.noun or "rows", "rows")
        return is_own or abs(abs(float(figure.value)) - abs(cell.value)) < abs(cell.value) / 2
    return True


def _right(cell: Cell, figure: Figure, scope: Scope) -> str:
    """The cell's value, spelled as the figure is."""
    value = fitting.in_scale(cell, figure, scope) or 0
    places = max(0, -int(figure.precision.log10()))
    digits = f"{abs(value):,.{places}f}" if abs(value) >= 1 else f"{abs(value):.2g}"
    sign = "-" * (value < 0 and bool(scope.sign(figure) or cell.part == "level"))
    return sign + (f"{figure.unit}{digits}" if figure.unit in "$€£" else f"{digits}{figure.unit}")


def _is_plain(
    pairing: Pairing, wrong: Sequence[Figure], scope: Scope, cells: Sequence[Cell]
) -> bool:
    """Every name is used, and no wrong figure is right for another reading of the same words."""
    used = {name for cell in pairing.values() for name in cell.names}
    columns = {name.column for name in used}
    mentions = [m for m in scope.mentions if m.text in _without_method(scope.text)]
    if not all(any(name.column in columns for name in m.names) for m in mentions):
        if not all(fitting.is_in_header(figure, scope) for figure in wrong):
            return False
    for figure in wrong:
        cell = pairing[figure]
        value = fitting.in_scale(cell, figure, scope) or 0
        is_anchored = any(c.against and c.part != "p" for f, c in pairing.items() if f not in wrong)
        if cell.against and not is_anchored and scope.sign(figure) * value < 0:
            return False
        mistaken = replace(figure, unit="pp") if cell.part == "relative" else figure
        for other in (c for c in cells if c.statistic == cell.statistic and c != cell):
            is_turned = other.measure != cell.measure and other.statistic == "share"
            is_gap = other.part == "change" and cell.part == "relative"
            if (
                (is_turned or is_gap)
                and not scope.is_row
                and fitting.agrees(other, mistaken, scope)
            ):
                return False
    return True


def _is_narrowed(pairing: Pairing, scope: Scope) -> bool:
    """Whether the context may keep the claim to other rows than the cells'."""
    if scope.is_on_all:
        return False
    used = {name for cell in pairing.values() for name in cell.names}
    here = {name.column for mention in scope.mentions for name in mention.groups}
    if all(cell.statistic == "value" and cell.groups for cell in pairing.values()):
        return False
    columns = {name.column for name in used}
    for mention in (m for some in scope.around for m in some if m.is_whole and m.groups):
        is_flag = any(name.flag is not None for name in mention.groups)
        if not (is_flag or {g.column for g in mention.groups} & (columns | here)):
            if not any(cell.statistic == "second" for cell in pairing.values()):
                return True
    lines = zip(reversed(scope.context), scope.around[-len(scope.context) :], strict=False)
    if any(scope.around[:2]) and any(cell.statistic == "second" for cell in pairing.values()):
        return False
    return any(_keeps_to_some(line) for line, said in lines if not any(m.groups for m in said))


def _keeps_to_some(line: str) -> bool:
    if any(f.text.isdigit() and 1900 < f.value < 2100 for f in figures(line)):
        return True
    asked = ("one particular group, place or period", "a certain kind of customer")
    return any(entailment(line, f"This is about {what}.") > -2.5 for what in asked)


def _is_a_bound(figure: Figure, pairing: Pairing, scope: Scope) -> bool:
    """As "at least 15%" is, which a larger value does not contradict."""
    if scope.is_row or scope.p_sign(figure):
        return scope.text[: figure.start].rstrip().endswith(tuple("<>≤≥~")) and not scope.p_sign(
            figure
        )
    right = {figure: _right(pairing[figure], figure, scope) + scope.points(figure)}
    lead = " ".join(scope.text[: figure.start].split()[-2:])
    is_open = entailment(f"It is {right[figure]}.", f"It is {lead} {figure.text}.") > 0
    return is_open or (
        len(pairing) == 1 and entailment(_premise(pairing, scope, right), scope.text) > 0
    )


def _quotes(cells: Sequence[Cell]) -> tuple[Quote, ...]:
    return tuple(dict.fromkeys(Quote(cell.source, wording.quoted(cell)) for cell in cells))
