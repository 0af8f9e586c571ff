"""Retrieve, grade, and on a poor grade rewrite the query and search the web."""

import asyncio
from collections.abc import Sequence
from itertools import zip_longest
from statistics import fmean

from synergy.errors import BadReplyError, SynergyError
from synergy.language.words import terms, without_names
from synergy.models import embedder
from synergy.models.gateway import Gateway
from synergy.models.shapes import Shape
from synergy.prompts import render
from synergy.records import Evidence, Grade, Source
from synergy.retrieval.index import Collection, with_headings
from synergy.retrieval.web import MAX_QUERY, search_web
from synergy.settings import Settings

# Cosine similarity under MiniLM.
_CORRECT = 0.45
_RELEVANT = 0.3
_ON_SUBJECT = 0.4


class WebQuery(Shape):
    query: str


async def search(
    query: str,
    collections: Sequence[Collection],
    most: int,
    model: Gateway,
    settings: Settings,
    subject: str = "",
) -> Evidence:
    """`subject` says what "our product" is. Documents need that; notes on method do not."""
    specific = f"{query} {subject}".strip()
    ranked = [_ranked(c, query, subject, most) for c in collections]
    # The collections take turns, so that one cannot crowd out another.
    hits = [hit for row in zip_longest(*ranked) for hit in row if hit][:most]
    best = max((score for score, _ in hits), default=0)
    grade: Grade = "incorrect" if not hits else "correct" if best >= _CORRECT else "ambiguous"
    passages = [passage for _, passage in hits]
    if grade == "correct" or not settings.tavily_api_key:
        notes = (
            ()
            if hits
            else ("No evidence was found. Web search is off: TAVILY_API_KEY is not set.",)
        )
        return Evidence(query=query, grade=grade, passages=tuple(passages), notes=notes)

    web_query, problems = await _rewritten(specific, model)
    results: list[Source] = []
    try:
        results = await asyncio.to_thread(
            search_web, web_query, settings.tavily_api_key, settings.tavily_base_url, most
        )
    except SynergyError as error:
        problems.append(str(error))
    results = [
        r for r in results if embedder.similarity(f"{query} {web_query}", r.text) >= _RELEVANT
    ]
    passages = [*passages[: max(most // 2, most - len(results))], *results][:most]
    problems += [] if passages else ["No evidence was found, in the documents or on the web."]
    return Evidence(
        query=query,
        grade=grade,
        passages=tuple(passages),
        web_query=web_query,
        notes=tuple(problems),
    )


def _ranked(
    collection: Collection, query: str, subject: str, most: int
) -> list[tuple[float, Source]]:
    """The relevant passages with their similarity. Those filed under the subject come first."""
    queries = [without_names(query, subject)]
    queries += [] if collection.kind == "note" else [f"{query} {subject}".strip()]
    found = dict.fromkeys(p for text in queries for p in collection.search(text, 8 * most))
    scored = [(fmean(embedder.similarity(q, with_headings(p)) for q in queries), p) for p in found]
    named = terms(subject)

    def rank(hit: tuple[float, Source]) -> float:
        return -hit[0] - _ON_SUBJECT * len(named & terms(hit[1].source)) / max(len(named), 1)

    return sorted((hit for hit in scored if hit[0] >= _RELEVANT), key=rank)[:most]


async def _rewritten(query: str, model: Gateway) -> tuple[str, list[str]]:
    try:
        reply = await model.fill(
            "web query", [("user", render("web_query", query=query))], WebQuery, 60
        )
    except BadReplyError as error:
        return query[:MAX_QUERY], [f"The query went to the web as it was. {error}"]
    return (reply.query or query)[:MAX_QUERY], []
