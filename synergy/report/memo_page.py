"""The memo as the console shows it: each sentence tied to its claim, sources or proof."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter

from markdown_it.tree import SyntaxTreeNode

from synergy.decisions.results import RESULTS
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.journal.studies import MemoWritten
from synergy.records import Claim, ProofStep, Record, Source
from synergy.report import changes, charts, deliverable, run_memo
from synergy.report.markup import parser
from synergy.report.memo import Draft, Point, Question

_Letter = tuple[str, str]
"""A character, and the tag that it is set in, if any."""


class Sentence(Record):
    text: str
    claim: str | None = None
    sources: tuple[str, ...] = ()
    """What it rests on, if code wrote it and so it is no claim."""


Paragraph = tuple[Sentence, ...]


class Section(Record):
    title: str
    opening: Paragraph = ()
    points: tuple[Paragraph, ...] = ()
    is_ordered: bool = False


class Element(Record):
    """Of what a team has made. It has no attribute that a model could set, but a list's start."""

    tag: str
    start: int | None = None
    claim: str | None = None
    children: "tuple[Element | Sentence, ...]"


class Test(Record):
    hypothesis: str
    evidence: Sentence
    result: str
    proof: tuple[ProofStep, ...]


class MemoPage(Record):
    title: str
    headline: str
    verdict: str | None
    proof: tuple[ProofStep, ...] = ()
    """Of the rules' verdict."""
    grounds: Paragraph = ()
    """The claims that the headline makes, if a model wrote it."""
    lead: Paragraph
    notices: tuple[Paragraph, ...]
    table: tuple[Paragraph, ...]
    """The header, and then the rows."""
    charts: tuple[charts.Plotted, ...]
    hypotheses: tuple[Test, ...] = ()
    output: tuple[Element | Sentence, ...] = ()
    checked: Paragraph = ()
    """All that the output states."""
    judgements: tuple[str, ...] = ()
    """The ids of the claims that need no source, such as plans. They are not marked."""
    sections: tuple[Section, ...]
    method: str
    sources: dict[str, Source]
    """Those that the sentences and charts name, by id."""


def of_run(history: History) -> MemoPage:
    """Without the changes, which the run's standing lists."""
    draft, tests = run_memo.draft(history), history.tests()
    told = {change.text for change in changes.reported(history, 3)}
    draft.notices = [notice for notice in draft.notices if notice[0].text not in told]
    rows = list(map(run_memo.hypothesis_row, tests))
    if rows and rows[0] in draft.table:
        draft.table = []
    page = of_draft(draft, history.sources, history.claims)
    made, written = deliverable.final(history), history.last(MemoWritten)
    said = _tied(written.headline.claims, history.claims) if written and written.headline else ()
    is_written = " ".join(sentence.text for sentence in said).rstrip(".") == draft.headline
    hypotheses = tuple(
        Test(
            hypothesis=stated.text,
            evidence=Sentence(text=found.text, sources=found.sources),
            result=RESULTS[test.answer.verdict],
            proof=test.answer.proof,
        )
        for test, (stated, found, _) in zip(tests, rows, strict=True)
    )
    cited = (id for test in hypotheses for id in test.evidence.sources)
    more = {
        "proof": _proof(history),
        "grounds": said if is_written else (),
        "judgements": tuple(id for id, claim in history.claims.items() if _is_judgement(claim)),
        "hypotheses": hypotheses,
        "output": _output(draft.output, made.claims) if made else (),
        "checked": _tied(made.claims, history.claims) if made else (),
        "sources": page.sources | {id: history.sources[id] for id in cited},
    }
    return page.model_copy(update=more)


def of_draft(draft: Draft, sources: Mapping[str, Source], claims: Mapping[str, Claim]) -> MemoPage:
    def section(part: Question) -> Section:
        return Section(
            title=part.text,
            opening=_tied(part.opening, claims),
            points=tuple(_tied(point, claims) for point in part.points if point),
            is_ordered=part.is_ordered,
        )

    closing = (
        Question("What to know about the data", [], draft.caveats),
        Question("What would change the decision", [], draft.would_change),
        Question("Next steps", [], draft.steps, is_ordered=True),
    )
    parts = [*draft.questions, *draft.sections, *(part for part in closing if any(part.points))]
    points: list[Point] = [draft.lead, *draft.notices, *draft.table]
    points += (point for part in parts for point in (part.opening, *part.points))
    cited = [id for point in points for c in point if c.id not in claims for id in c.sources]
    cited += (id for chart in draft.charts for id in chart.sources)
    return MemoPage(
        title=draft.title,
        headline=draft.headline,
        verdict=draft.verdict,
        lead=_tied(draft.lead, claims),
        notices=tuple(_tied(notice, claims) for notice in draft.notices),
        table=tuple(_row(row, claims) for row in draft.table),
        charts=tuple(map(charts.plotted, draft.charts)),
        sections=tuple(map(section, parts)),
        method=draft.method,
        sources={id: sources[id] for id in cited},
    )


def _is_judgement(claim: Claim) -> bool:
    return claim.status == "assumed" and not (claim.fails or claim.is_unbacked_fact)


def _tied(point: Sequence[Claim], claims: Mapping[str, Claim]) -> Paragraph:
    return tuple(
        Sentence(text=c.marked_in_a_memo, claim=c.id)
        if c.id in claims
        else Sentence(text=c.marked_in_a_memo, sources=tuple(dict.fromkeys(c.sources)))
        for c in point
    )


def _row(cells: Sequence[Claim], claims: Mapping[str, Claim]) -> Paragraph:
    """A row cites once, and each of its figures rests on that."""
    cited = tuple(id for cell in cells for id in cell.sources)
    return _tied([c.model_copy(update={"sources": c.sources or cited}) for c in cells], claims)


def _proof(history: History) -> tuple[ProofStep, ...]:
    if history.verdict:
        return history.verdict.proof
    advice = history.last(ev.Recommended)
    return advice.answer.proof if advice and history.ruling else ()


def _output(markdown: str, claims: Sequence[Claim]) -> tuple[Element | Sentence, ...]:
    """The Markdown is safe: it has headings, lists, tables and emphasis, but no link or HTML."""
    reader = parser()
    wordings = {c.id: _plain(_letters(SyntaxTreeNode(reader.parseInline(c.text)))) for c in claims}

    def inside(node: SyntaxTreeNode) -> Iterator[Element | Sentence]:
        for child in node.children:
            if child.type == "inline":
                yield from _by_claim(list(_letters(child)), wordings)
            elif child.hidden:
                yield from inside(child)
            elif child.tag == "code":
                yield Element(tag="pre", children=(Sentence(text=child.content),))
            else:
                start = int(child.attrs["start"]) if "start" in child.attrs else None
                yield Element(tag=child.tag, start=start, children=tuple(inside(child)))

    return tuple(inside(SyntaxTreeNode(reader.parse(markdown))))


def _letters(node: SyntaxTreeNode, tag: str = "") -> Iterator[_Letter]:
    for child in node.children:
        if child.tag == "br":
            yield " ", "br"
        elif child.children:
            yield from _letters(child, child.tag or tag)
        else:
            yield from ((letter, child.tag or tag) for letter in child.content)


def _plain(letters: Iterable[_Letter]) -> str:
    return "".join(letter for letter, _ in letters)


def _by_claim(letters: list[_Letter], wordings: Mapping[str, str]) -> Iterator[Element]:
    """A claim that was reworded to stand alone is only in the list of checked ones."""
    text, owners = _plain(letters), [""] * len(letters)
    for id, wording in sorted(wordings.items(), key=lambda pair: len(pair[1])):
        if (start := text.find(wording)) >= 0:
            owners[start : start + len(wording)] = [id] * len(wording)
    for id, own in groupby(zip(owners, letters, strict=True), itemgetter(0)):
        runs = groupby((letter for _, letter in own), itemgetter(1))
        parts = (
            Element(tag=tag or "span", children=(Sentence(text=_plain(run)),)) for tag, run in runs
        )
        yield Element(tag="span", claim=id or None, children=tuple(parts))
