"""A report scored in code, the same way whoever wrote it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from synergy.citations.checker import Checker
from synergy.comparison.attempt import SharedInputs
from synergy.comparison.results import Outcome, Scores
from synergy.models.embedder import similarity
from synergy.records import ASSUMED, CONTRADICTED, Source, unmarked
from synergy.text.figures import figures, stated_figures
from synergy.text.sentences import sentences
from synergy.text.words import words

# Cosine similarity under MiniLM.
_ON_TOPIC = 0.5
_REPEATS = 0.85

_LOWEST = 7

_NUMBERS = r"\d{1,4}(?:\s*(?:[,–-]|and)\s*\d{1,4})*"
# Asked for [3], a model may well write (line 3). That is a citation too, and no figure.
MARKS = re.compile(rf"[^\S\n]*(?:\[{_NUMBERS}\]|[(\[](?i:lines?|sources?|facts?) {_NUMBERS}[)\]])")
_AFTER_STOP = re.compile(rf"([.!?])((?:{MARKS.pattern})+)")
_HEADING = re.compile(r"\s*(#{1,6}\s.*|(\d+\. )?\*\*[^*]+\*\*:?)\s*")
_LABEL = re.compile(r"([^:\d]{3,80}):(?:\s+|$)")


@dataclass(frozen=True)
class _Sentence:
    text: str
    cites: tuple[int, ...] = ()
    heads: int = 0
    """The level of a heading, a label or a question, which states nothing. 1 is the highest."""


def score(report: Outcome, inputs: SharedInputs) -> Scores:
    read = list(_sentences(report.text))
    stated = [sentence for sentence in read if not sentence.heads]
    private = [s for s in inputs.started.given if s.audience] if inputs.started else []
    passages = [passage for collection in inputs.collections for passage in collection.passages]
    checker = Checker(dict.fromkeys([*inputs.sources, *private, *passages, *report.sources]))
    given = {
        (source.id, figure.value, figure.unit)
        for source in [*inputs.sources, *private]
        if source.kind in ("problem", "fact")
        for figure in figures(source.text)
        if not figure.spelled
    }
    sourced, unsourced, invented = [], 0, 0
    for sentence in stated:
        bare = unmarked(sentence.text)
        if not (numbers := stated_figures(bare)):
            continue
        judged = checker.judge(bare)
        for figure in (figure for figure in numbers if figure not in judged.unsourced):
            holders = (
                q.source.id for q in judged.evidence if any(map(figure.equals, figures(q.text)))
            )
            sourced.append((next(holders, ""), figure.value, figure.unit))
        unsourced += len(judged.unsourced)
        if judged.kind != "proposal":
            invented += sum(not _is_marked(f.text, sentence.text) for f in judged.unsourced)
    cited = [(sentence.text, number) for sentence in stated for number in sentence.cites]
    prose = [sentence.text for sentence in stated if len(words(sentence.text)) > 3]
    repeats = sum(
        any(similarity(text, earlier) >= _REPEATS for earlier in prose[:n])
        for n, text in enumerate(prose)
    )
    return Scores(
        questions=len(inputs.questions),
        questions_addressed=len(_addressed(read, inputs.questions)),
        figures_given=len(given),
        figures_used=len(given.intersection(sourced)),
        figures_sourced=len(sourced),
        figures_unsourced=unsourced,
        figures_invented=invented,
        citations=len(cited),
        citations_holding=sum(
            0 < number <= len(report.sources) and _holds(text, report.sources[number - 1])
            for text, number in cited
        ),
        redundancy=round(repeats / len(prose), 3) if prose else 0,
        words=len(MARKS.sub("", report.text).split()),
    )


def _sentences(report: str) -> Iterator[_Sentence]:
    for line in _AFTER_STOP.sub(r"\2\1", report).splitlines():
        for marked in sentences(line.replace("**", "")):
            text = MARKS.sub("", marked).strip()
            if _HEADING.fullmatch(line) or text.endswith(("?", ":")):
                yield _Sentence(text, heads=len(line) - len(line.lstrip("#")) or _LOWEST)
                continue
            if label := _LABEL.match(text):
                yield _Sentence(label[1], heads=_LOWEST)
            yield _Sentence(text, tuple(_numbers("".join(MARKS.findall(marked)))))


def _numbers(marks: str) -> Iterator[int]:
    for first, last in re.findall(r"(\d+)(?:\s*[–-]\s*(\d+))?", marks):
        yield from range(int(first), max(int(first), int(last or 0)) + 1)


def _is_marked(figure: str, sentence: str) -> bool:
    marked = rf"{re.escape(figure)}[\w%-]*{re.escape(ASSUMED)}"
    return CONTRADICTED in sentence or bool(re.search(marked, sentence))


def _addressed(read: Sequence[_Sentence], questions: Sequence[str]) -> set[str]:
    """Questions with a statement under their heading, or with one that is close in meaning."""
    addressed, under, level = set(), None, _LOWEST
    for sentence in read if questions else ():
        near = {question: similarity(question, sentence.text) for question in questions}
        best = max(near, key=near.__getitem__)
        copied = words(sentence.text) == words(best)
        if copied or (sentence.heads and near[best] >= _ON_TOPIC):
            under, level = best, sentence.heads or _LOWEST
        elif sentence.heads:
            under = under if sentence.heads > level or sentence.heads == _LOWEST else None
        elif len(words(sentence.text)) > 3:
            addressed |= {under} if under else set()
            addressed |= {best} if near[best] >= _ON_TOPIC else set()
    return addressed


def _holds(sentence: str, source: Source) -> bool:
    """The source has a sentence close in meaning and, if both have figures, shares one.

    The team picks its citations by shared words, so this check goes by meaning. The same test
    would pass every one of them.
    """
    mine = [figure for figure in figures(sentence) if not figure.spelled]
    for line in sentences(source.text):
        theirs = [figure for figure in figures(line) if not figure.spelled]
        agrees = not (mine and theirs) or any(a.equals(b) for a in mine for b in theirs)
        if agrees and similarity(sentence, line) >= _ON_TOPIC:
            return True
    return False
