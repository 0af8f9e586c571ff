"""A model's prose checked against its sources by wording, and by an entailment encoder."""

import re
from collections.abc import Iterable, Sequence

from synergy.citations.checking import ClaimChecker, Correction, Support
from synergy.records import ASSUMED, Claim, Prose, Source, content_id
from synergy.small.claims.corrections import corrected, without_lead_in
from synergy.small.claims.entailment import entails, is_misplaced, is_twisted, overstates
from synergy.small.claims.measures import Measure, measures, topic
from synergy.small.claims.source_lines import Line, covering, lines_of
from synergy.small.claims.table_figures import is_table_figure
from synergy.text.figures import Figure
from synergy.text.sentences import quote_key, sentences
from synergy.text.words import terms

_MOST_CITED = 3
_ATTRIBUTION = re.compile(r"^(According to|Based on) the (\w+ )?(passages?|evidence|documents?), ")
_CHANGE = re.compile(
    r"\b(increase|raise|boost|improve|grow|reduce|cut|lower|decrease)\b.*\b(by|to)( at least)? $",
    re.I,
)
_PROPOSAL = re.compile(
    r"\b(should|will|would|could|recommend\w*|propos\w+|targets?|goals?|aims?"
    r"|success\w*|run|test|at least|at most)\b",
    re.I,
)
_SET_TARGET = re.compile(
    r"\b(meet|met|reach|hit|miss|exceed)\w* (our|the|its) (target|goal|limit) of $", re.I
)
_ABOUT_A_TARGET = re.compile(
    r"target|limit|threshold|hypothes|goal|\baim|expect|at (least|most)", re.I
)


def _spaced(text: str) -> str:
    return re.sub(r"[^\S\n]+", " ", text)


def _span(figure: Measure, sentence: str) -> tuple[int, int]:
    """With what hangs on it, as in "9-week"."""
    return figure.start, figure.end + len(re.findall(r"^(?:-[a-z]+)*", sentence[figure.end :])[0])


class WordChecker(ClaimChecker):
    def against(self, sources: Iterable[Source]) -> Support:
        return WordSupport(sources)

    def correction(self, sentence: str, claims: Sequence[Claim]) -> Correction:
        text = without_lead_in(sentence)
        return Correction(text, corrected(text, claims))


class WordSupport(Support):
    def __init__(self, sources: Iterable[Source]) -> None:
        self._lines = [line for source in sources for line in lines_of(source)]
        self._facts = [line for line in self._lines if line.source.kind != "hypothesis"]
        listed = (line.source for line in self._facts if line.source.kind == "fact")
        self._lists = {_spaced(s.text).strip(): s for s in listed if "\n" in s.text.strip()}

    def check(self, text: str, *, run: str, by: str, turn: int) -> Prose:
        text, claims = _spaced(text.replace(ASSUMED, "")), []
        for sentence in dict.fromkeys(self._statements(text)):
            if listed := self._lists.get(sentence):
                backing, unsourced = lines_of(listed), []
            else:
                unsourced = self._unsourced(sentence)
                backing = [] if unsourced else self._entailing(sentence)
            lines = backing or self._drawn_on(sentence)
            claims.append(
                Claim(
                    id=content_id(run, by, turn, sentence),
                    run=run,
                    text=sentence,
                    by=by,
                    turn=turn,
                    status="supported" if backing else "assumed",
                    sources=tuple(dict.fromkeys(line.source.id for line in lines)),
                    unsourced=tuple(_span(figure, sentence) for figure in unsourced),
                )
            )
        return Prose(text=text, claims=tuple(claims))

    def invented(self, text: str) -> list[Figure]:
        return [
            figure
            for sentence in sentences(text.replace(ASSUMED, ""))
            for figure in self._unsourced(sentence)
            if not self._is_proposed(figure, sentence[: figure.start])
        ]

    def origins(self, sentence: str) -> dict[Figure, Source | None]:
        lines = {f: self._backing(f, sentence) for f in measures(sentence) if not f.spelled}
        return {figure: line.source if line else None for figure, line in lines.items()}

    def _statements(self, text: str) -> list[str]:
        """A quoted list stays whole, since its lines mean nothing without their headings."""
        if not self._lists:
            return sentences(text)
        quoted = "|".join(map(re.escape, sorted(self._lists, key=len, reverse=True)))
        parts = re.split(rf"({quoted})(?=[.!]?(?:\s|$))", text)
        return [s for n, part in enumerate(parts) for s in ([part] if n % 2 else sentences(part))]

    def _is_proposed(self, figure: Measure, before: str) -> bool:
        """A figure that a source has needs the word of proposal right before it."""
        if _SET_TARGET.search(before):
            return False
        start = max(len(before) - 25, 0) if self.originals([figure]) else 0
        return bool(_CHANGE.search(before) or _PROPOSAL.search(before, start))

    def originals(self, misused: Sequence[Figure]) -> list[str]:
        lines = [line for line in self._facts if line.source.kind not in ("note", "web")]
        return [
            line.text for line in lines if any(a.equals(b) for a in misused for b in line.figures)
        ][:3]

    def _unsourced(self, sentence: str) -> list[Measure]:
        return [f for f in measures(sentence) if not f.spelled and not self._backing(f, sentence)]

    def _behind_figures(self, sentence: str) -> list[Line]:
        found = (self._backing(f, sentence) for f in measures(sentence) if not f.spelled)
        return [line for line in found if line]

    def _quoted(self, sentence: str) -> Line | None:
        said = quote_key(sentence)
        return next((line for line in self._facts if line.wording == said), None)

    def _entailing(self, sentence: str) -> list[Line]:
        """The lines that say as much, if there are any."""
        sentence = _ATTRIBUTION.sub("", sentence)
        if quoted := self._quoted(sentence):
            return [quoted]
        lines = covering(sentence, self._facts, self._behind_figures(sentence))
        is_aim = any(line.source.kind == "hypothesis" for line in lines)
        return lines if not is_aim and entails(lines, sentence) else []

    def _backing(self, figure: Measure, sentence: str) -> Line | None:
        """The line that gives this figure for the same measure."""
        bare = sentence.strip('“”"')
        quoted = self._quoted(sentence)
        if quoted or _CHANGE.search(sentence[: figure.start]):
            return quoted or next((line for line in self._lines if bare in line.text), None)
        prose = (line for line in self._facts if line.source.kind != "table")
        if is_misplaced(figure, sentence, covering(sentence, prose)):
            return None
        given = [(line, f) for line in self._lines for f in line.figures if f.unit == figure.unit]
        best_fit = max((len(f.about & figure.about) for _, f in given), default=0)
        for line, stated in sorted(given, key=lambda pair: -len(pair[1].about & figure.about)):
            if not stated.equals(figure):
                continue
            if line.source.kind == "table":
                if is_table_figure(figure, sentence, line):
                    return line
                continue
            if line.source.kind == "hypothesis":
                if self._is_threshold(stated, figure, sentence):
                    return line
                continue
            if not figure.compared_to <= line.terms or figure.contradicts(stated):
                continue
            own = stated.about & figure.about
            rivals = (f for _, f in given if not f.equals(figure) and stated.about - figure.about)
            if any(own < rival.about & figure.about for rival in rivals):
                continue
            if is_twisted(sentence, line) or overstates(sentence, line):
                continue
            if stated.is_share_of_others(figure):
                continue
            shared = len(stated.about & (figure.predicate or figure.about))
            if shared >= min(2, len(stated.about), len(figure.predicate) or 2):
                return line
            # One shared word is enough for a bare figure, unless another figure fits better.
            if not figure.share_of and 0 < shared == best_fit:
                return line
        return None

    def _is_threshold(self, stated: Measure, figure: Measure, sentence: str) -> bool:
        """It is called a target, and its clause fits no other hypothesis better."""
        thresholds = [
            f for line in self._lines if line.source.kind == "hypothesis" for f in line.figures
        ]
        return bool(
            _ABOUT_A_TARGET.search(sentence, 0, figure.end + 12)
            and stated.about & topic(sentence)
            and len(stated.about & figure.about)
            == max(len(other.about & figure.about) for other in thresholds)
        )

    def _drawn_on(self, sentence: str) -> list[Line]:
        """The lines behind its figures, then those that account for most of its other words."""
        lines = self._behind_figures(sentence)
        left = terms(sentence).difference(*(line.terms for line in lines))
        while len(lines) < _MOST_CITED:
            close = [
                line
                for line in self._facts
                if len(line.terms & left) >= min(5, max(2, 0.8 * len(line.terms)))
                and len(line.terms & left) >= 0.4 * min(len(line.terms), len(terms(sentence)))
            ]
            if not close:
                break
            lines.append(max(close, key=lambda line: (len(line.terms & left), -len(line.terms))))
            left -= lines[-1].terms
        return lines
