"""The audited document as one web page, with each claim marked. It needs no script."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from synergy.auditing.claims import AuditedClaim, Judged
from synergy.auditing.document import Audited, Paragraph
from synergy.report.markup import HTML

_GENERATOR = b'<meta name="generator" content="synergy audit">'


class _Marked(NamedTuple):
    number: int
    start: int
    claim: AuditedClaim


def page(
    audited: Audited,
    judged: Sequence[Judged],
    claims: Sequence[AuditedClaim],
    sources: Sequence[str],
    notes: Sequence[str],
) -> str:
    marked = defaultdict(list)
    for number, (one, claim) in enumerate(zip(judged, claims, strict=True), 1):
        marked[one.sentence.paragraph].append(_Marked(number, one.start, claim))
    paragraphs = [(p, list(_pieces(p, marked[n]))) for n, p in enumerate(audited.paragraphs)]
    return HTML.get_template("audit.html.jinja").render(
        name=audited.name, paragraphs=paragraphs, claims=claims, sources=sources, notes=notes
    )


def is_page(file: Path) -> bool:
    """Whether an earlier audit wrote it. It repeats a document, and so would back all of it."""
    try:
        with file.open("rb") as opened:
            return _GENERATOR in opened.read(200)
    except OSError:
        return False


def _pieces(paragraph: Paragraph, marked: Sequence[_Marked]) -> Iterator[str | _Marked]:
    end = 0
    for one in marked:
        yield paragraph.text[end : one.start]
        yield one
        end = one.start + len(one.claim.text)
    yield paragraph.text[end:]
