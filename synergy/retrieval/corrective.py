"""Retrieve and grade. Then keep what is good, and go to the web for what is not."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from synergy.models.gateway import Gateway
from synergy.records import Evidence, Grade, Source
from synergy.retrieval.collection import Collection
from synergy.retrieval.grading import Grader, OwnGrader
from synergy.retrieval.passages import Passage
from synergy.retrieval.ranking import ranked
from synergy.retrieval.web import OwnSearch, WebSearch
from synergy.settings import Settings
from synergy.text.words import terms

_BEST_FIRST: tuple[Grade, ...] = ("correct", "ambiguous", "incorrect")
_NOTES = 3
"""More on method would only take the room of the evidence."""


@dataclass(frozen=True)
class Replacements:
    """What a scenario uses in place of the built-in grader and web search."""

    grade: OwnGrader | None = None
    web: OwnSearch | None = None


_BUILT_IN = Replacements()


async def search(
    query: str,
    collections: Sequence[Collection],
    most: int,
    model: Gateway,
    settings: Settings,
    subject: str = "",
    *,
    web: Callable[[str], str] | None = str,
    own: Replacements = _BUILT_IN,
) -> Evidence:
    """`subject` says what "our product" is. `web` gives what of a query may leave the machine."""
    grader = Grader(settings, model, own.grade)
    found = [await _from(c, query, most, subject, grader, settings) for c in collections]
    grade = _best(grade for grade, _ in found)
    # The collections take turns, so that one cannot crowd out another.
    rows = zip_longest(*(sources for _, sources in found))
    passages = list({p.text: p for row in rows for p in row if p}.values())[:most]
    web_query, notes, has_web = None, [], bool(settings.tavily_api_key or own.web)
    # In a run, a note on how to size a market is no reason not to look up its size.
    graded = (g for c, (g, _) in zip(collections, found, strict=True) if c.kind != "note")
    is_met = (_best(graded) if subject else grade) == "correct"
    if not is_met and web and has_web and (outward := web(f"{query} {subject}".strip())):
        searcher = WebSearch(settings, model, own.web)
        results = await searcher.search(outward)
        results = await _sifted(results, query, grader)
        passages = [*passages[: max(most // 2, most - len(results))], *results][:most]
        web_query, notes = searcher.query, searcher.notes
    if not passages:
        off = " Web search is off: TAVILY_API_KEY is not set." * (not has_web)
        notes.append(f"No evidence was found.{off}")
    return Evidence(
        query=query,
        grade=grade,
        passages=tuple(passages),
        web_query=web_query,
        notes=(*grader.notes, *notes),
    )


async def _from(
    collection: Collection, query: str, most: int, subject: str, grader: Grader, settings: Settings
) -> tuple[Grade, list[Source]]:
    is_method = collection.kind == "note"
    most = min(most, _NOTES) if is_method else most
    hits = await asyncio.to_thread(ranked, collection, query, most, subject, settings.reranks)
    hits = hits[:most]
    pairs = [(hit.query, hit.passage) for hit in hits]
    grades = await grader.grades(pairs, broad=is_method or bool(subject))
    if grader.is_by_score:  # A rare word of the query is a lead, whatever the scores say.
        rare = collection.rare_words(query)
        grades = [
            _best([grade, "ambiguous"]) if rare & terms(hit.passage.text) else grade
            for hit, grade in zip(hits, grades, strict=True)
        ]
    # A hop answers a query that was made from its own name, so it cannot vouch for the search.
    grade = _best(grade for hit, grade in zip(hits, grades, strict=True) if not hit.through)
    if grade == "incorrect":
        return grade, []
    kept = [hit for hit, grade in zip(hits, grades, strict=True) if grade != "incorrect"]
    sources = []
    for hit in kept:
        leads_to = [hop.name for hop in kept if hop.through == hit.passage]
        text = "" if is_method else grader.trimmed(hit.query, hit.passage.text, leads_to)
        sources.append(collection.source(hit.passage, text))
    return grade, sources


async def _sifted(results: Sequence[Source], query: str, grader: Grader) -> list[Source]:
    """Web results are graded and trimmed like any other passage."""
    pairs = [(query, Passage(result.source, "", result.text)) for result in results]
    graded = zip(results, await grader.grades(pairs, broad=False), strict=True)
    return [
        Source.of("web", result.source, grader.trimmed(query, result.text)).model_copy(
            update={"date": result.date}
        )
        for result, grade in sorted(graded, key=lambda pair: _BEST_FIRST.index(pair[1]))
        if grade != "incorrect"
    ]


def _best(grades: Iterable[Grade]) -> Grade:
    return min(grades, key=_BEST_FIRST.index, default="incorrect")
