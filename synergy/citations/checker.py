"""Claims held against sources with no chat model: code checks figures, and an encoder meaning."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations

from synergy.citations import meaning
from synergy.citations.cells import Cells
from synergy.citations.headings import bearing_on
from synergy.citations.judgement import Judgement
from synergy.citations.kinds import kind_of
from synergy.citations.lines import Line, Lines, premise, quotes
from synergy.citations.statements import as_written, contradiction, says, turns_a_bound
from synergy.models.entailer import entailment
from synergy.records import ClaimKind, Source
from synergy.text.figures import Figure, figures, stated_figures
from synergy.text.sentences import clause_spans, joints
from synergy.text.words import terms, words

_NEAR = 0.3
"""The share of a claim's words without which its nearest lines are not worth reading."""
_SHORT = 12
"""A claim of up to so many words says one thing."""
_CLAUSE, _BESIDE = 16, 4
_RETELLS = 2.0
_ONE_LINE = 0.6
"""A long claim may stand in one line if that has this share of its words."""
_JOINED = 0.5
_LONG_SAYS = -1.0
"""The encoder doubts a long claim more than a short one. This bar was set on WiCE."""

Part = tuple[str, Judgement]


class Checker:
    """Some sources, made ready for many claims."""

    def __init__(self, sources: Iterable[Source], cells: Cells | None = None) -> None:
        self.sources = sources = [source for source in sources if source.kind != "note"]
        self._lines = Lines(s for s in sources if s.kind != "hypothesis")
        self._documents = [s for s in sources if s.kind == "document"]
        self._targets = Lines(s for s in sources if s.kind == "hypothesis")
        self.cells = cells or Cells(sources)

    def parts(self, sentence: str, context: str = "") -> list[Part]:
        """The sentence whole if it is supported, or else each claim that it makes."""
        whole = self._judge(sentence, context)
        said = [sentence[start:end] for start, end in clause_spans(sentence)]
        if whole.status == "supported" or len(said) < 2:
            return [(sentence, whole)]
        parts = [(part, self._judge(part, context, sentence)) for part in said]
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

    def is_quoted(self, sentence: str) -> bool:
        quoted = self._lines.quoted(sentence)
        return bool(quoted and bearing_on(sentence, "", [quoted]))

    def nearest(self, claim: str, most: int) -> list[Source]:
        """The sources that are likeliest to bear on it."""
        near = self._lines.nearest(claim)
        lines = [*self._lines.covering(claim, near), *near] if near else []
        by_code = self.cells.judge(claim)
        computed = [quote.source for quote in by_code.evidence] if by_code else []
        found = [*computed, *(line.source for line in lines)]
        # What stands beside a passage may say who or when it means.
        files = {source.source.partition(" › ")[0] for source in found[:2]}
        found += (s for s in self._documents if s.source.partition(" › ")[0] in files)
        return list(dict.fromkeys(found))[:most]

    def read_for(self, claim: str) -> list[Line]:
        """With no figure in it, the lines where the encoder could find it said or denied."""
        if not (near := self._lines.nearest(claim)):
            return []
        joined = self._lines.covering(claim, near)
        share = self._lines.share(claim, joined)
        if share < _JOINED:
            is_in_reach = share >= _NEAR or not self._lines.has_many
            joined = near[:1] if is_in_reach and len(words(claim)) <= _SHORT else []
        return joined

    def _judge(self, claim: str, context: str, whole: str = "") -> Judgement:
        quoted = self._lines.quoted(claim)
        rivals = self._lines.nearest(claim) if quoted and context else []
        if quoted and quoted in bearing_on(claim, context, [*dict.fromkeys([quoted, *rivals])]):
            return Judgement("supported", quotes([quoted]))
        by_code = self.cells.judge(claim, f"{context}\n{whole}".strip())
        if by_code and any(turns_a_bound(claim, q.source.text) for q in by_code.evidence):
            by_code = Judgement("assumed", unsourced=tuple(stated_figures(claim)))
        if by_code and by_code.status != "assumed":
            return by_code
        near, joined = self._evidence(claim, context, is_read=bool(by_code and by_code.unsourced))
        if near and (found := self._supporting(claim, near[0], joined)):
            return Judgement("supported", quotes(found))
        kind = kind_of(claim)
        if kind != "proposal" and (against := contradiction(claim, near[:2], kind)):
            return against
        return self._assumed(claim, kind, near[:1], by_code)

    def _evidence(
        self, claim: str, context: str, *, is_read: bool
    ) -> tuple[list[Line], list[Line]]:
        """The nearest lines, and those that cover the claim together. Rows are left to code."""
        said, has_figure = f"{context} {claim}", bool(stated_figures(claim))

        def is_prose(line: Line) -> bool:
            is_a_row = has_figure and self.cells.is_one_of_many(line.text, line.source, said)
            return not (is_a_row or (is_read and line.source.computed))

        near = [*filter(is_prose, bearing_on(claim, context, self._lines.nearest(claim)))]
        covering = filter(is_prose, self._lines.covering(claim, near) if near else [])
        joined = [line for line in covering if line in bearing_on(claim, context, [near[0], line])]
        if self._lines.has_many and self._lines.share(claim, joined) < _NEAR:
            return [], []
        return near, joined

    def _supporting(self, claim: str, best: Line, joined: list[Line]) -> list[Line]:
        is_short = len(words(claim)) <= _SHORT
        may_be_one = is_short or joined == [best] or self._lines.share(claim, [best]) >= _ONE_LINE
        if may_be_one and says(best, claim):
            return [best]
        if joined == [best] or self._lines.share(claim, joined) < _JOINED:
            return []
        if not (pair := as_written(claim, premise(joined))):
            return []
        if entailment(*pair) < (0 if is_short else _LONG_SAYS):
            return []
        if any(self._is_twisted(claim[start:end]) for start, end in clause_spans(claim)):
            return []
        if meaning.adds_a_cause(*pair):
            return []
        # Two true sentences show no cause, nor anything of each other unless they share a subject.
        is_apart = len({line.source.source.partition(" › ")[0] for line in joined}) > 1
        if (is_short or is_apart) and (not _are_linked(joined) or meaning.states_an_effect(claim)):
            return joined if _is_their_sum(claim, joined) else []
        return joined

    def _is_twisted(self, clause: str) -> bool:
        """It follows one line closely, and that line keeps it to a case or says otherwise."""
        near = self._lines.nearest(clause)[:1]
        if self._lines.share(clause, near) < _ONE_LINE:
            return False
        if entailment(premise(near), clause) > 0:
            return meaning.is_narrower(near[0].text, clause)
        is_all_there = self._lines.share(clause, near) == 1
        return is_all_there or contradiction(clause, near, "fact") is not None

    def _assumed(
        self, claim: str, kind: ClaimKind, near: list[Line], by_code: Judgement | None
    ) -> Judgement:
        open_ = by_code.unsourced if by_code else stated_figures(claim)
        origins = {figure: self._origin(figure, claim, kind) for figure in open_}
        unsourced = tuple(figure for figure, line in origins.items() if not line)
        near = [line for line in near if self._lines.share(claim, [line]) >= _NEAR]
        evidence = quotes([*filter(None, origins.values()), *near])
        reason = "No source says this."
        # The 5 of "5-year" is a part of a name more often than a figure in doubt.
        if lacking := dict.fromkeys(f.text for f in unsourced if claim[f.end : f.end + 1] != "-"):
            reason = f"No source gives {' or '.join(lacking)} for this."
        if near:
            reason += f" The nearest says: “{near[0].text}”"
        if by_code:
            evidence, reason = (*by_code.evidence, *evidence), by_code.reason or reason
        return Judgement("assumed", evidence, reason, unsourced, kind)

    def _origin(self, figure: Figure, claim: str, kind: ClaimKind) -> Line | None:
        """The line whose figure the claim uses rightly, though it goes on to say more."""
        around = _around(figure, claim, reach=_CLAUSE if kind == "fact" else _BESIDE)
        is_a_part = around.rstrip(".") != claim.rstrip(".")
        for line in self._lines.holding(figure, claim)[:2]:
            if line.source.computed and figure.text in line.source.computed.figure:
                continue
            if not terms(claim) & line.keys:
                continue
            if is_a_part and says(line, around):
                return line
            clauses = (line.text[start:end] for start, end in clause_spans(line.text))
            own = (clause for clause in clauses if any(map(figure.equals, figures(clause))))
            if any(entailment(claim, clause) >= _RETELLS for clause in own):
                return line
        for line in self._targets.holding(figure, claim)[:1]:
            if _names_a_target(around, claim, line):
                return line
        return None


def _names_a_target(around: str, claim: str, hypothesis: Line) -> bool:
    """It speaks of the threshold as a threshold, and does not report it as measured."""
    is_bar = entailment(around, "There is a target or a limit.") > 0
    return bool(terms(claim) & terms(hypothesis.text)) and is_bar


def _is_their_sum(claim: str, lines: Sequence[Line]) -> bool:
    """It only sets two of their statements side by side."""
    sides = ((claim[:start], claim[end:]) for start, end in joints(claim))
    return any(
        all(len(words(side)) > 2 and any(says(line, side) for line in lines) for side in both)
        for both in sides
    )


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


def _gravity(judged: Judgement) -> tuple[bool, bool, bool, bool]:
    is_open = judged.status != "supported"
    is_fact = judged.kind == "fact"
    return judged.status == "contradicted", is_open and is_fact, is_open, judged.kind == "inference"
