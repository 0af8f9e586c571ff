"""Any document checked against sources, with no chat model unless one is named."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from synergy.api import many
from synergy.api.blocking import finish
from synergy.api.ownership import new_id
from synergy.auditing.claims import AuditedClaim, judged
from synergy.auditing.document import Paragraph, read_audited
from synergy.auditing.page import is_page, page
from synergy.auditing.sources import read_sources
from synergy.errors import InputError
from synergy.files import write_text
from synergy.records import Record
from synergy.settings import Settings

if TYPE_CHECKING:
    from synergy.models.gateway import Gateway

_LISTED = 20


class Counts(Record):
    """Only facts are counted as unsupported. The last two are those that no source settles."""

    contradicted: int = 0
    unsupported: int = 0
    supported: int = 0
    inference: int = 0
    proposal: int = 0


class Audit(Record):
    """What `audit` made of a document, and where its page is.

    Args:
        claims: In the document's order, each with its `text`, `kind`, `status`, `sources`,
            `reason` and `place`. A status is `supported`, `contradicted` or `assumed`.
        counts: How many are `contradicted`, `unsupported` and `supported`, and how many others
            are an `inference` or a `proposal`.
        notes: Remarks on the reading, such as a source that was skipped.
        report: The document as a web page, with each claim marked.
    """

    claims: tuple[AuditedClaim, ...]
    counts: Counts
    notes: tuple[str, ...]
    report: Path


def audit(
    text: str | Path,
    sources: Sequence[str] = (),
    docs: Sequence[str | Path] = (),
    *,
    model: str | None = None,
    out: str | Path | None = None,
    settings: Settings | None = None,
) -> Audit:
    """Check each claim of a document against texts, documents and tables, and write its page.

    Args:
        text: The document's words as Markdown, or the `Path` of a file.
        sources: Texts to check against.
        docs: Files and folders of documents and tables to check against.
        model: A strong model that judges the facts. None means none, whatever the settings say.
        out: The file for the page. None means a new one in the workspace.
        settings: The workspace and services to use. None means `Settings.load()`.
    """
    settings = settings or Settings.load()
    report = _checked_out(out) if out else settings.home / "audits" / new_id() / "report.html"
    judge = _judge(model, settings) if model else None
    audited = read_audited(text)
    own = [text.expanduser()] if isinstance(text, Path) else []
    with closing(read_sources(many(sources), many(docs), own, settings)) as found:
        checker = found.checker()
        judgements = judged(audited.sentences, checker)
        if judge:
            from synergy.auditing.reviewing import reviewed

            judgements = finish(reviewed(judgements, checker, judge))
    claims = [one.claim(_place(audited.paragraphs[one.sentence.paragraph])) for one in judgements]
    nothing = [f"{audited.name} makes no claim that could be checked."] * (not claims)
    notes = tuple(dict.fromkeys([*nothing, *audited.notes, *found.notes]))
    names = list(dict.fromkeys(found.names))
    write_text(report, page(audited, judgements, claims, names, notes))
    counts = Counts.model_validate(Counter(claim.mark for claim in claims))
    return Audit(claims=tuple(claims), counts=counts, notes=notes, report=report)


def summary(done: Audit) -> list[tuple[str, str]]:
    """Lines for a reader, the contradicted claims first. Each has its mark, if it is a claim."""
    lines: list[tuple[str, str]] = []
    for claim in (claim for claim in done.claims if claim.mark == "contradicted"):
        lines += [("Contradicted:", claim.text), ("", f"  {claim.reason}")]
        lines += [("", f"  Source: {source.source}") for source in claim.sources[:1]]
    unsupported = [claim for claim in done.claims if claim.mark == "unsupported"]
    lines += [("Unsupported:", claim.text) for claim in unsupported[:_LISTED]]
    if more := len(unsupported[_LISTED:]):
        lines.append(("", f"  The page has {more} more."))
    n = done.counts
    counts = f"{n.contradicted} contradicted, {n.unsupported} unsupported, {n.supported} supported."
    if others := n.inference + n.proposal:
        counts += f" Inferences and proposals: {others}."
    return [*lines, *[("", "")] * bool(lines), ("", counts), ("Report:", str(done.report))]


def _judge(model: str, settings: Settings) -> "Gateway":
    from synergy.api.profiles import open_gateway
    from synergy.citations.model_judge import ClaimJudge

    gateway = open_gateway(model, settings)
    if not gateway.part(ClaimJudge).can_judge:
        raise InputError(
            f"{model} has the small profile, and cannot judge claims. Leave out --model or, if "
            "it is a strong model, add --profile strong."
        )
    return gateway


def _place(paragraph: Paragraph) -> str:
    return " › ".join(filter(None, [paragraph.page, *paragraph.headings]))


def _checked_out(out: str | Path) -> Path:
    """A slip of the hand must not cost the document or one of its sources."""
    file = Path(out).expanduser().absolute()
    if file.exists() and not (file.is_file() and (is_page(file) or not file.stat().st_size)):
        raise InputError(f"{out} exists, and is no page of an earlier audit. Choose another name.")
    return file
