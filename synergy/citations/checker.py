"""Claims held against sources with no chat model: code checks figures, and an encoder meaning."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations

from synergy.citations import meaning
from synergy.citations.arithmetic import is_rounded, worked_out
from synergy.citations.cells import Cells
from synergy.citations.judgement import Judgement, Quote
from synergy.citations.kinds import kind_of
from synergy.citations.lines import Line, Lines, keys_of, premise
from synergy.models.entailer import entailment
from synergy.records import ClaimKind, Source
from synergy.text.figures import Figure, figures, stated_figures, with_shares
from synergy.text.sentences import clause_spans
from synergy.text.words import terms, words

_NEAR = 0.3
"""The share of a claim's words without which its nearest lines are not worth reading."""
_SHORT = 16
"""A claim of up to so many words says one thing."""
_JOINED_SAYS = 1.0
_JOINED_SHARE = 0.6
_PLAINLY = 3.0

Part = tuple[str, Judgement]


class Checker:
    """Some sources, made ready for many claims."""

    def __init__(self, sources: Iterable[Source], cells: Cells | None = None) -> None:
        sources = list(sources)
        self._lines = Lines(s for s in sources if s.kind != "hypothesis")
        self._targets = Lines(s for s in sources if s.kind == "hypothesis")
        self._cells = cells or Cells(sources)

    def parts(self, sentence: str, context: str = "") -> list[Part]:
        """The sentence whole if it is supported, or else each claim that it makes."""
        whole = self._judge(sentence, context)
        said = [sentence[start:end] for start, end in clause_spans(sentence)]
        if whole.status == "supported" or len(said) < 2:
            return [(sentence, whole)]
        parts = [(part, self._judge(part, f"{context}\n{sentence}".strip())) for part in said]
        statuses = {judged.status for _, judged in parts}
        if statuses != {"supported"}:
            is_lost = whole.status == "contradicted" and whole.status not in statuses
            return [(sentence, whole)] if is_lost else parts
        # A part may lean on another for its subject, so they must hold together too.
        evidence = tuple(dict.fromkeys(quote for _, judged in parts for quote in judged.evidence))
        holds = entailment(" ".join(quote.text for quote in evidence), sentence) > 0
        return [(sentence, Judgement("supported", evidence) if holds else whole)]

    def judge(self, sentence: str, context: str = "") -> Judgement:
        """One judgement for all its parts: that of the worst."""
        parts = self.parts(sentence, context)
        ranked = sorted((judged for _, judged in parts), key=_gravity)
        doubted = {
            sentence.index(text) + figure.start
            for text, judged in parts
            if judged.kind != "proposal" or judged is ranked[-1]
            for figure in judged.unsourced
        }
        return replace(
            ranked[-1],
            evidence=tuple(dict.fromkeys(q for judged in ranked[::-1] for q in judged.evidence)),
            unsourced=tuple(figure for figure in figures(sentence) if figure.start in doubted),
        )

    def nearest(self, claim: str, most: int) -> list[Source]:
        """The sources that are likeliest to bear on it."""
        near = self._lines.nearest(claim)
        lines = [*self._lines.covering(claim, near), *near] if near else []
        return list(dict.fromkeys(line.source for line in lines))[:most]

    def _judge(self, claim: str, context: str) -> Judgement:
        if quoted := self._lines.quoted(claim):
            return Judgement("supported", _quotes([quoted]))
        by_code = self._cells.judge(claim, context)
        if by_code and by_code.status != "assumed":
            return by_code
        near = self._lines.nearest(claim)
        joined = self._lines.covering(claim, near) if near else []
        if joined and self._lines.share(claim, joined) < _NEAR and self._lines.has_many:
            near, joined = [], []
        if near and (found := self._supporting(claim, near[0], joined)):
            return Judgement("supported", _quotes(found))
        kind = kind_of(claim)
        if kind != "proposal" and (against := _contradicting(claim, near[:2], kind)):
            return against
        return self._assumed(claim, kind, near[:1], by_code)

    def _supporting(self, claim: str, best: Line, joined: list[Line]) -> list[Line]:
        share = self._lines.share(claim, [best])
        is_short = len(words(claim)) <= _SHORT
        if (is_short or joined == [best] or share >= _JOINED_SHARE) and _says(best, claim):
            return [best]
        if joined == [best] or not (pair := _as_written(claim, premise(joined))):
            return []
        if self._lines.share(claim, joined) < _JOINED_SHARE or entailment(*pair) < _JOINED_SAYS:
            return []
        if entailment(premise([best]), pair[1]) > 0 and meaning.is_narrower(best.text, pair[1]):
            return []
        # Two true sentences show no cause, nor anything of each other unless they share a subject.
        if is_short and (not _are_linked(joined) or meaning.states_an_effect(claim)):
            return []
        return joined

    def _assumed(
        self, claim: str, kind: ClaimKind, near: list[Line], by_code: Judgement | None
    ) -> Judgement:
        open_ = by_code.unsourced if by_code else stated_figures(claim)
        origins = {figure: self._origin(figure, claim, kind) for figure in open_}
        unsourced = tuple(figure for figure, line in origins.items() if not line)
        near = [line for line in near if self._lines.share(claim, [line]) >= _NEAR]
        evidence = _quotes([*filter(None, origins.values()), *near])
        reason = "No source says this."
        if unsourced:
            reason = f"No source gives {' or '.join(f.text for f in unsourced)} for this."
        if near:
            reason += f" The nearest says: “{near[0].text}”"
        if by_code:
            evidence, reason = (*by_code.evidence, *evidence), by_code.reason or reason
        return Judgement("assumed", evidence, reason, unsourced, kind)

    def _origin(self, figure: Figure, claim: str, kind: ClaimKind) -> Line | None:
        """The line whose figure the claim uses rightly, though it goes on to say more."""
        around = _around(figure, claim, reach=4 if kind != "fact" else _SHORT)
        for line in self._lines.holding(figure, claim)[:2]:
            for own in (own for own in line.figures if own.equals(figure)):
                if around.rstrip(".") != claim.rstrip(".") and meaning.says(
                    premise([line]), around
                ):
                    return line
                is_retold = entailment(claim, _around(own, line.text, reach=_SHORT)) > 0
                if is_retold and not (
                    kind == "fact"
                    and around.rstrip(".") == claim.rstrip(".")
                    and entailment(line.text, claim) > 0
                ):
                    return line
        for line in self._targets.holding(figure, claim)[:1]:
            if _names_a_target(around, claim, line):
                return line
        return None


def _says(line: Line, claim: str) -> bool:
    if not (pair := _as_written(claim, line.text)):
        return False
    source, claim = pair
    headed = f"{line.heading} {source}".strip()
    if not meaning.says(headed, claim):
        return False
    # Its "it" or "they" may be someone else than the claim names.
    is_whole = terms(claim) <= line.keys and entailment(claim, source) > _PLAINLY
    return is_whole or not line.before or entailment(f"{line.before} {source}", claim) > 0


def _as_written(claim: str, source: str) -> tuple[str, str] | None:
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
        rounded = (o for o in alike if o.unit == figure.unit and _is_near(figure, o))
        if own := next((o for o in same if o.unit == figure.unit), None) or next(rounded, None):
            claim = _swapped(claim, figure, own) if own.value * figure.value > 0 else claim
        elif same or figure.text in source:
            continue
        elif step := worked_out(figure, given):
            sums.append(step)
        elif not _is_bound(figure, claim, alike, source):
            return None
    return " ".join([source, *sums]), claim


def _is_near(figure: Figure, own: Figure) -> bool:
    return not _is_year(figure) and is_rounded(figure, abs(float(own.value)))


def _is_bound(figure: Figure, claim: str, given: Sequence[Figure], source: str) -> bool:
    """As "over 50" is for 55: it holds for the source's figure, and not for one on its other side."""
    for own in (o for o in given if o.unit == figure.unit and 0 < o.value < 2 * figure.value):
        mirrored = own.text.replace(
            re.findall(r"[\d.,]*\d|$", own.text)[0], f"{(2 * figure.value - own.value):f}", 1
        )
        other = source[: own.start] + mirrored + source[own.end :]
        if entailment(source, claim) > _PLAINLY and entailment(other, claim) < 0:
            return True
    return False


def _contradicting(claim: str, near: Sequence[Line], kind: ClaimKind) -> Judgement | None:
    """A line that says the same but for one figure, or that denies it."""
    stated = stated_figures(claim)
    for line in near:
        said = with_shares(line.text) if "%" in claim else line.text
        for figure in stated:
            others = (o for o in figures(said) if o.unit == figure.unit and not _is_near(figure, o))
            for own in [o for o in others if not any(map(o.equals, stated))][:3]:
                # A bare number may name a year or a store, and so another thing.
                may_name = not figure.unit and (_is_year(figure) or len(stated) > 1)
                if _says(line, _swapped(claim, figure, own)) and entailment(said, claim) < 0:
                    if not may_name or meaning.denial(said, claim) > -2:
                        reason = f"The source gives {own.text}, not {figure.text}: “{line.text}”"
                        return Judgement("contradicted", _quotes([line]), reason, (figure,))
    for line in near[:1] if kind == "fact" else ():
        is_on_it = len(keys_of(claim) & line.keys) >= len(keys_of(claim)) / 2
        if is_on_it and _as_written(claim, line.text) and meaning.denies(premise([line]), claim):
            reason = f"The source says: “{line.text}”"
            return Judgement("contradicted", _quotes([line]), reason, tuple(stated))
    return None


def _names_a_target(around: str, claim: str, hypothesis: Line) -> bool:
    """It speaks of the threshold as a threshold, and does not report it as measured."""
    is_bar = entailment(around, "There is a target or a limit.") > 0
    return bool(terms(claim) & terms(hypothesis.text)) and is_bar


def _are_linked(lines: Sequence[Line]) -> bool:
    linked = {
        line
        for a, b in combinations(lines, 2)
        if a.keys & b.keys or (a.source == b.source and abs(a.place - b.place) == 1)
        for line in (a, b)
    }
    return len(linked) == len(lines)


def _around(figure: Figure, text: str, reach: int) -> str:
    """The words on each side of it, up to a comma."""
    before = re.split(r"[,;:]\s", text[: figure.start])[-1].split(" ")[-reach - 1 :]
    after = re.split(r"[,;:]\s", text[figure.end :])[0].split(" ")[: reach + 1]
    return " ".join(before) + figure.text + " ".join(after)


def _swapped(text: str, old: Figure, new: Figure) -> str:
    return text[: old.start] + new.text + text[old.end :]


def _is_year(figure: Figure) -> bool:
    return figure.text.isdigit() and 1000 <= figure.value <= 2100


def _gravity(judged: Judgement) -> tuple[bool, bool, bool, bool]:
    is_open = judged.status != "supported"
    is_fact = judged.kind == "fact"
    return judged.status == "contradicted", is_open and is_fact, is_open, judged.kind == "inference"


def _quotes(lines: Iterable[Line]) -> tuple[Quote, ...]:
    return tuple(dict.fromkeys(Quote(line.source, line.text) for line in lines))
