"""The memo: its parts, cut to length and written as Markdown."""

from dataclasses import dataclass, field

from synergy.records import Claim, Record, content_id
from synergy.report.charts import Chart
from synergy.report.markup import MARKDOWN, Citations

MOST_WORDS = 700
Point = list[Claim]
"""A paragraph, or an item of a list."""


class AnsweredQuestion(Record):
    question: str
    answer: str


class Memo(Record):
    headline: str
    verdict: str | None
    """The experiment's, or else the rules' recommendation, or else the choice."""
    questions: tuple[AnsweredQuestion, ...]
    text: str
    """All of it, as Markdown."""


@dataclass
class Question:
    text: str
    opening: Point
    points: list[Point] = field(default_factory=list)
    is_ordered: bool = False


@dataclass
class Draft:
    title: str
    headline: str
    verdict: str | None = None
    notices: list[Point] = field(default_factory=list)
    """What stands beside the verdict: an unfinished run, a doubt, somebody's objection."""
    lead: Point = field(default_factory=list)
    table: list[list[Claim]] = field(default_factory=list)
    """The header, and then the rows."""
    charts: list[Chart] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    sections: list[Question] = field(default_factory=list)
    """What code has to say beyond the lead, each under its heading."""
    caveats: list[Point] = field(default_factory=list)
    would_change: list[Point] = field(default_factory=list)
    steps: list[Point] = field(default_factory=list)
    method: str = ""
    output: str = ""
    """What the team has made, as Markdown that is safe."""


def line(text: str, *sources: str) -> Claim:
    """Words that code has written, with the ids of what they rest on."""
    id = content_id("memo", text)
    return Claim(id=id, run="", text=text, by="", turn=0, status="derived", sources=sources)


def chart_file(number: object) -> str:
    return f"chart-{number}.svg"


def markdown(draft: Draft, cite: Citations) -> str:
    template = MARKDOWN.get_template("memo.md.jinja")
    return template.render(memo=draft, cite=cite, chart_file=chart_file).strip()


def finished(draft: Draft, cite: Citations) -> Memo:
    text = markdown(draft, cite)
    answers = (
        AnsweredQuestion(
            question=q.text,
            answer="\n".join(
                " ".join(c.marked_in_a_memo for c in p) for p in (q.opening, *q.points) if p
            ),
        )
        for q in draft.questions
    )
    return Memo(headline=draft.headline, verdict=draft.verdict, questions=tuple(answers), text=text)


def shortened(draft: Draft, cite: Citations) -> Draft:
    """The longest parts lose their last sentences, which the full record still has."""
    left = len(markdown(draft, cite).split()) - len(draft.output.split()) - MOST_WORDS
    parts = [draft.lead, *(q.opening for q in draft.questions), *draft.would_change, *draft.steps]
    parts += (point for q in draft.questions if q.is_ordered for point in q.points)
    while left > 0 and (spare := [part for part in parts if part[1:] and part[-1].by]):
        left -= len(max(spare, key=_length).pop().text.split())
    return draft


def _length(point: Point) -> int:
    return sum(len(claim.text.split()) for claim in point)
