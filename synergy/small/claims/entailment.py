"""Whether some lines say as much as a claim does.

An inference model judges the meaning. It is easily misled by a sentence in which one name or
figure was changed, so code looks for those first.
"""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import takewhile

from synergy.models import embedder, judges
from synergy.small.claims.measures import Measure, measures, topic
from synergy.small.claims.source_lines import Line
from synergy.text.words import content_words, is_negated, names, stem, terms, words

_COVERED = 0.7
_ENTAILED = 0.6
_SYNONYMS = 0.7
_ANCHOR = 3
_NEXT_TO_IT = 4
# Two sourced facts do not show that one causes the other, or what to do about them.
_BEYOND_FACTS = (
    re.compile(r"\b(because|due to|caus(e|es|ed|ing)|le(ads?|d) to|results? in|therefore)\b", re.I),
    re.compile(r"\b(should|must|needs? to|recommend\w*|suggest\w*|indicat\w+)\b", re.I),
)
_QUALIFIERS = [
    re.compile(rf"\b(?:{said})\b", re.I)
    for said in (
        r"hop(?:e|es|ing)|goals?|targets?|aim(?:s|ing)?|plans? to|expect\w*|forecasts?|projected",
        r"(?-i:may)|might|could|would|can|possibl\w+|probabl\w+|perhaps|if",
        r"believ\w+|thinks?|claim(?:s|ed)|myth|rumou?r\w*|alleged\w*|said|says?|according",
    )
]


def entails(lines: Sequence[Line], claim: str) -> bool:
    claim = _respelled(claim, lines)
    context = dict.fromkeys(
        t for line in lines for t in (line.heading, line.before, line.text) if t
    )
    premise = " ".join(text if text[-1] in ".!?" else f"{text}." for text in context)
    known = terms(" ".join(f"{line.heading} {line.source.text}" for line in lines))
    wanted = terms(claim)
    return (
        bool(lines)
        and len(wanted & known) >= _COVERED * len(wanted)
        and all(
            terms(name) <= known for name in names(claim) if not claim.lstrip('“"').startswith(name)
        )
        and all(not beyond.search(claim) or beyond.search(premise) for beyond in _BEYOND_FACTS)
        and not any(is_twisted(claim, line) for line in lines)
        and not overstates(claim, max(lines, key=lambda line: len(line.terms & wanted)))
        and judges.entailment(premise, claim) >= _ENTAILED
    )


def _respelled(claim: str, lines: Sequence[Line]) -> str:
    """With each figure as its source writes it, since $1.2k is $1,200."""
    given = [figure for line in lines for figure in line.figures]
    for figure in measures(claim)[::-1]:
        text = next((other.text for other in given if other.equals(figure)), figure.text)
        claim = claim[: figure.start] + text + claim[figure.end :]
    return claim


def is_misplaced(figure: Measure, claim: str, lines: Sequence[Line]) -> bool:
    """Whether the words around it stand, in these lines, around another figure."""
    mine = _around(figure, claim)
    covered = [f for line in lines for f in line.figures if f.about and f.about <= figure.about]
    if covered and all(map(figure.equals, covered)):
        return False

    def fit(other: Measure, line: Line) -> int:
        sides = zip(mine, _around(other, line.text), strict=True)
        return sum(sum(takewhile(bool, map(str.__eq__, a, b))) for a, b in sides)

    fits = [(fit(f, line), f.equals(figure)) for line in lines for f in line.figures]
    best, is_same = max(fits, default=(0, True))
    return best >= _ANCHOR and not is_same


def _around(figure: Measure, text: str) -> tuple[list[str], list[str]]:
    """The stems on each side, going outwards."""
    before, after = words(text[: figure.start])[::-1], words(text[figure.end :])
    return [*map(stem, before)], [*map(stem, after)]


def overstates(claim: str, line: Line) -> bool:
    """The line hopes, guesses, reports or bounds what the claim states flatly."""
    shared = [word for word in words(claim) if stem(word) in line.terms]
    for qualifier in _QUALIFIERS:
        for found in () if qualifier.search(claim) else qualifier.finditer(line.text):
            governed = terms(re.split(r"[,;(]\s", line.text[found.end() :])[0])
            if governed and 2 * len(governed.intersection(map(stem, shared))) >= len(governed):
                return True
    return False


def is_twisted(claim: str, line: Line) -> bool:
    """The claim follows the line, but for a negation, a name, its subject or a share's group."""
    claim = _respelled(claim, [line])
    my_names, their_names = ({*words(" ".join(names(text)))} for text in (claim, line.text))
    for mine, theirs, opens in _differences(claim, line.text):
        ours, others = " ".join(mine), " ".join(theirs)
        new, old = content_words(ours), content_words(others)
        if len(mine) + len(theirs) <= 3 and is_negated(ours) != is_negated(others):
            return True
        if not mine and _narrows(theirs, claim, line):
            return True
        if not new or not old or terms(ours) & terms(others):
            continue
        if my_names.issuperset(new) and their_names.intersection(old) and not opens:
            return True
        if topic(ours) <= terms(f"{line.before} {line.text}") or not topic(others):
            continue
        # Revenue and profit are close in meaning, and do not share a figure.
        beside_figure = bool(measures(claim)) and len(new) == len(old) == 1
        is_synonym = embedder.similarity(" ".join(new), " ".join(old)) >= _SYNONYMS
        if (opens and beside_figure) or ((opens or beside_figure) and not is_synonym):
            return True
    return False


def _narrows(dropped: list[str], claim: str, line: Line) -> bool:
    """Whether the words say whom a share is of, as "student" does in "5% of student riders"."""
    lost = terms(" ".join(dropped)) - terms(claim)
    shares = [f for f in line.figures if f.unit == "%" and any(map(f.equals, measures(claim)))]
    is_short = len(dropped) == 1 or dropped[0] in ("among", "for")
    return is_short and any(lost & (terms(line.text[: f.start]) | f.share_of) for f in shares)


def _differences(claim: str, text: str) -> Iterator[tuple[list[str], list[str], bool]]:
    """The words that differ beside a shared stretch, and whether they open the claim."""
    mine, theirs = words(claim), words(text)
    edits = SequenceMatcher(None, [*map(stem, mine)], [*map(stem, theirs)], False).get_opcodes()
    shared = [(end - start) * (tag == "equal") for tag, start, end, _, _ in edits]
    for n, (tag, a, b, c, d) in enumerate(edits):
        before, after = sum(shared[max(n - 1, 0) : n]), sum(shared[n + 1 : n + 2])
        if tag == "equal":
            continue
        if before + after >= _ANCHOR and max(b - a, d - c) <= _NEXT_TO_IT:
            yield mine[a:b], theirs[c:d], a < 2
        elif after >= _ANCHOR:
            yield mine[a:b][-_NEXT_TO_IT:], theirs[c:d][-_NEXT_TO_IT:], a < 2
        elif before >= _ANCHOR:
            yield mine[a:b][:2], theirs[c:d][:2], False
