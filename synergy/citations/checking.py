"""A reply as claims: each sentence against what it cites or, with no tag, against all it saw."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property, lru_cache

from synergy.citations import model_judge, notes
from synergy.citations.arithmetic import unbacked
from synergy.citations.cells import Cells
from synergy.citations.checker import Checker
from synergy.citations.judgement import Judgement, Quote
from synergy.citations.model_judge import Case, Verdict
from synergy.citations.tags import Tagged, tags_in, untagged
from synergy.models.embedder import similarity
from synergy.records import Claim, Prose, Source, content_id
from synergy.records.findings import Finding
from synergy.text.figures import Figure, figures
from synergy.text.markdown import code_spans
from synergy.text.sentences import sentence_spans
from synergy.text.words import terms

_UNCITED = 2
_BEARS_ON = 0.4  # Cosine similarity under MiniLM.
_NO_TAG = Tagged((), is_proposal=False)


@dataclass
class ReplyChecker:
    shown: Sequence[Source]
    """All that the author may cite."""
    findings: Sequence[Finding] = ()
    verdict_on: Callable[[Case], Verdict | None] = lambda case: None
    """What a strong model has said of it, if one was asked."""
    is_by_code: Callable[[str], bool] = lambda sentence: False
    """Whether code wrote the sentence from the findings that it cites."""

    def check(self, text: str, *, run: str = "", by: str = "", turn: int = 0) -> Prose:
        """The stored words have no tag and no mark."""
        claims = []
        for sentence, (tagged, code) in self._statements(text).items():
            judged = self._judged(sentence, tagged, code)
            cited = self._cited(tagged)
            is_elsewhere = judged.status != "assumed" and {q.source for q in judged.evidence} - {
                *cited
            }
            sources = cited if cited and not is_elsewhere else [q.source for q in judged.evidence]
            noted = [note for note in self._notes if note.label in tagged.labels]
            if judged.status == "assumed":
                judged, methods = self._on_method(sentence, judged, noted, has_evidence=bool(cited))
                sources = [*cited, *methods] if noted or methods else sources
            claims.append(
                Claim(
                    id=content_id(run, by, turn, sentence),
                    run=run,
                    text=sentence,
                    by=by,
                    turn=turn,
                    status=judged.status,
                    kind=judged.kind,
                    sources=tuple(dict.fromkeys(source.id for source in sources)),
                    cites=bool(cited or noted),
                    reason=judged.reason * (judged.kind == "fact" or bool(judged.unsourced)),
                    unsourced=_spans(judged.unsourced, sentence),
                )
            )
        return Prose(text=untagged(text), claims=tuple(claims))

    def cases(self, text: str, *, untagged_too: bool = False) -> list[Case]:
        """The sentences that are worth a model's reading, and have had none.

        A remark, with no tag and no figure, is worth no call, but goes along in one.
        """
        said, cases, is_worth_a_call = self._statements(text), [], False
        for before, (sentence, (tagged, code)) in zip(["", *said], said.items(), strict=False):
            if tagged.is_proposal or self._is_settled(sentence, code):
                continue
            is_due = bool(untagged_too or self._cited(tagged))
            case = self._case(sentence, tagged) if is_due else self._remark(sentence, tagged)
            if case and not self.verdict_on(case):
                cases.append(case._replace(before=before))
                is_worth_a_call |= is_due
        return cases if is_worth_a_call else []

    def _statements(self, text: str) -> dict[str, tuple[Tagged, list[range]]]:
        """Each sentence with its tags, and where in it any code stands.

        A quoted list stays whole, since its lines mean nothing without their headings.
        """
        tags, text = tags_in(text), untagged(text)
        lists = [(at, at + len(s)) for s in self._lists if (at := text.find(s)) >= 0]
        loose = (s for s in sentence_spans(text) if not any(a <= s[0] < b for a, b in lists))
        code = code_spans(text)
        return {
            text[start:end]: (
                tags.get(" ".join(text[start:end].split()), _NO_TAG),
                [range(a - start, b - start) for a, b in code if a < end and start < b],
            )
            for start, end in sorted([*lists, *loose])
        }

    def _judged(self, sentence: str, tagged: Tagged, code: list[range]) -> Judgement:
        cited = self._cited(tagged)
        if listed := self._lists.get(sentence):
            return Judgement("supported", (Quote(listed, sentence),))
        if tagged.is_proposal or _is_all_code(sentence, code):
            return Judgement("assumed", kind="proposal")
        if self.is_by_code(sentence):
            return Judgement("supported")
        own = self._checker(cited) if cited else self._all
        read = filter(None, (case(sentence, tagged) for case in (self._remark, self._case)))
        if found := next(((v, case) for case in read if (v := self.verdict_on(case))), None):
            judged = model_judge.confirmed(*found, own)
        else:
            judged = own.judge(sentence)
            # It may cite the wrong source, and another say it.
            if judged.status == "assumed" and cited:
                other = self._all.judge(sentence)
                judged = other if other.status != "assumed" else judged
        doubted = [f for f in judged.unsourced if not any(f.start in span for span in code)]
        if judged.status == "assumed":
            doubted = [figure for figure in doubted if not self._is_a_name(figure, sentence)]
            if computed := [source for source in cited if source.is_computed]:
                lacking = unbacked(sentence, computed, ())
                doubted = [figure for figure in doubted if figure in lacking]
        return replace(judged, unsourced=tuple(doubted))

    def _on_method(
        self, sentence: str, judged: Judgement, noted: list[Source], *, has_evidence: bool
    ) -> tuple[Judgement, list[Source]]:
        """For a sentence that no evidence supports, with the notes that it may cite."""
        if judged.kind == "proposal":
            return judged, notes.advising(sentence, noted)
        if has_evidence:
            return judged, []
        if taught := notes.teaching(sentence, noted or notes.resembling(sentence, self._notes)):
            return Judgement("assumed", kind="inference"), taught
        return replace(judged, reason=notes.NO_EVIDENCE) if noted else judged, []

    def _is_settled(self, sentence: str, code: list[range]) -> bool:
        is_quoted = sentence in self._lists or self._all.is_quoted(sentence)
        return is_quoted or _is_all_code(sentence, code) or self.is_by_code(sentence)

    def _case(self, sentence: str, tagged: Tagged) -> Case:
        if not (cited := self._cited(tagged)):
            return Case(sentence, model_judge.nearest(sentence, self._all))
        others = self._background if figures(sentence) else self._common
        near = {s: similarity(sentence, s.text) for s in others if s not in cited}
        more = sorted((s for s in near if near[s] >= _BEARS_ON), key=lambda s: -near[s])
        return Case(sentence, [*cited, *more[:_UNCITED]])

    def _remark(self, sentence: str, tagged: Tagged) -> Case | None:
        if tagged.labels or figures(sentence):
            return None
        lines = self._all.read_for(sentence)
        return Case(sentence, [*dict.fromkeys(line.source for line in lines)], lines=lines)

    def _cited(self, tagged: Tagged) -> list[Source]:
        return list({s.id: s for s in self._evidence if s.label in tagged.labels}.values())

    def _checker(self, sources: Sequence[Source]) -> Checker:
        ids = {source.id for source in sources}
        return Checker(sources, Cells(sources, [f for f in self.findings if f.key in ids]))

    @cached_property
    def _common(self) -> list[Source]:
        """What every briefing holds, and so what a sentence may take as given with no tag."""
        return [s for s in self._evidence if s.finding or s.kind == "problem" if not s.audience]

    @cached_property
    def _background(self) -> list[Source]:
        """The same for a sentence with a figure, which must cite where it has that from."""
        return [source for source in self._common if not figures(source.text)]

    @cached_property
    def _all(self) -> Checker:
        return self._checker(self._evidence)

    @cached_property
    def _evidence(self) -> list[Source]:
        return [source for source in self.shown if source.kind != "note"]

    @cached_property
    def _notes(self) -> list[Source]:
        return [source for source in self.shown if source.kind == "note"]

    @cached_property
    def _lists(self) -> dict[str, Source]:
        return {
            s.text.strip(): s for s in self.shown if s.kind == "fact" and "\n" in s.text.strip()
        }

    def _is_a_name(self, figure: Figure, sentence: str) -> bool:
        named = (_names_in(s) for s in self.shown if s.kind == "problem" or s.finding)
        return any(not names.isdisjoint(_as_named(figure, sentence)) for names in named)


def without_doubt(claim: Claim, known: Sequence[Figure]) -> Claim:
    """These figures of it need no mark."""
    starts = {figure.start for figure in known}
    left = tuple(span for span in claim.unsourced if span[0] not in starts)
    return claim.model_copy(update={"unsourced": left})


def _is_all_code(sentence: str, code: Sequence[range]) -> bool:
    return any(0 in span and len(sentence) - 1 in span for span in code)


def _spans(doubted: Sequence[Figure], sentence: str) -> tuple[tuple[int, int], ...]:
    """Each with what hangs on it, as in "9-week" or "10-15%"."""
    spans: list[tuple[int, int]] = []
    for figure in doubted:
        if not spans or figure.start >= spans[-1][1]:
            hanging = re.findall(r"^(?:-[\w%]+)*", sentence[figure.end :])[0]
            spans.append((figure.start, figure.end + len(hanging)))
    return tuple(spans)


@lru_cache(maxsize=2000)
def _names_in(source: Source) -> frozenset[tuple[Decimal, str, str]]:
    return frozenset(name for f in figures(source.text) for name in _as_named(f, source.text))


def _as_named(figure: Figure, text: str) -> list[tuple[Decimal, str, str]]:
    """A whole number with the word beside it, as in "floor 3" or "30-day", which names a thing."""
    if figure.unit or figure.value != int(figure.value):
        return []
    before = re.findall(r"(\w+) $", text[: figure.start])
    after = re.findall(r"^[ -](\w+)", text[figure.end :])
    sides = {"before": terms(" ".join(before)), "after": terms(" ".join(after))}
    return [(figure.value, side, term) for side, found in sides.items() for term in found]
