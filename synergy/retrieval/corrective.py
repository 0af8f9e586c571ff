"""Retrieve, grade, and on a poor grade rewrite the query and search the web."""

import asyncio
from collections.abc import Sequence
from statistics import fmean

from synergy.errors import BadReplyError, SynergyError
from synergy.language.words import without_names
from synergy.models import embedder
from synergy.models.gateway import Gateway, Shape
from synergy.prompts import render
from synergy.records import Evidence, Grade, Source
from synergy.retrieval.index import Collection, with_headings
from synergy.retrieval.web import MAX_QUERY, search_web
from synergy.settings import Settings

# Cosine similarity under MiniLM.
_CORRECT = 0.45
_RELEVANT = 0.3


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
    general = without_names(query, subject)
    ranked = [
        _ranked(c, [general] if c.kind == "note" else [general, specific], most)
        for c in collections
    ]
    # Every collection with something relevant gets a place, so one cannot crowd out another.
    leaders = [hits[0] for hits in ranked if hits]
    others = sorted((hit for hits in ranked for hit in hits[1:]), key=lambda hit: -hit[0])
    hits = sorted(
        (sorted(leaders, key=lambda hit: -hit[0]) + others)[:most], key=lambda hit: -hit[0]
    )
    grade: Grade = "incorrect" if not hits else "correct" if hits[0][0] >= _CORRECT else "ambiguous"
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


def _ranked(collection: Collection, queries: list[str], most: int) -> list[tuple[float, Source]]:
    """The relevant passages by their mean similarity to the queries, best first."""
    found = dict.fromkeys(p for query in queries for p in collection.search(query, 4 * most))
    scored = [(fmean(embedder.similarity(q, with_headings(p)) for q in queries), p) for p in found]
    return sorted((hit for hit in scored if hit[0] >= _RELEVANT), key=lambda hit: -hit[0])[:most]


async def _rewritten(query: str, model: Gateway) -> tuple[str, list[str]]:
    try:
        reply = await model.fill(
            "web query", [("user", render("web_query", query=query))], WebQuery, 60
        )
    except BadReplyError as error:
        return query[:MAX_QUERY], [f"The query went to the web as it was. {error}"]
    return (reply.query or query)[:MAX_QUERY], []
