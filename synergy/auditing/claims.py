"""Each sentence of a document as the claims that it makes, with their judgements."""

from collections.abc import Sequence
from itertools import chain
from typing import Literal, NamedTuple, Never

from tqdm import tqdm

from synergy.auditing.document import Sentence
from synergy.citations.checker import Checker, Part
from synergy.citations.judgement import Judgement, Status
from synergy.models import encoder
from synergy.records import ClaimKind, Record, SourceKind

Mark = Literal["contradicted", "unsupported", "supported", "inference", "proposal"]


class Quoted(Record):
    """A source of a claim, and its words or figure that decide."""

    id: str
    kind: SourceKind
    source: str
    text: str
    quote: str
    query: str


class AuditedClaim(Record):
    text: str
    kind: ClaimKind
    status: Status
    sources: tuple[Quoted, ...]
    reason: str
    place: str
    """Its page and headings."""

    @property
    def mark(self) -> Mark:
        """As a reader is shown it. Only a fact must be backed."""
        if self.status != "assumed":
            return self.status
        return "unsupported" if self.kind == "fact" else self.kind


class Judged(NamedTuple):
    sentence: Sentence
    text: str
    start: int
    """In its paragraph."""
    judgement: Judgement

    def claim(self, place: str) -> AuditedClaim:
        found = self.judgement
        sources = (
            Quoted(id=s.id, kind=s.kind, source=s.source, text=s.text, quote=said, query=s.query)
            for s, said in found.evidence
        )
        return AuditedClaim(
            text=self.text,
            kind=found.kind,
            status=found.status,
            sources=tuple(sources),
            reason=found.reason,
            place=place,
        )


def judged(sentences: Sequence[Sentence], checker: Checker) -> list[Judged]:
    """In the document's order. A bar shows on stderr once this has taken a while."""
    with progress(len(sentences), "Checking") as bar:

        def judge(sentence: Sentence) -> list[Judged]:
            parts = checker.parts(sentence.text, sentence.context)
            bar.update()
            return _placed(sentence, parts)

        return list(chain.from_iterable(encoder.each(judge, sentences)))


def progress(total: int, doing: str) -> "tqdm[Never]":
    return tqdm(desc=doing, total=total, unit=" claims", delay=3, mininterval=1, leave=False)


def _placed(sentence: Sentence, parts: Sequence[Part]) -> list[Judged]:
    found, end = [], 0
    for text, judgement in parts:
        start = sentence.text.index(text, end)
        end = start + len(text)
        if not sentence.is_label or judgement.status != "assumed":
            found.append(Judged(sentence, text, sentence.start + start, judgement))
    return found
