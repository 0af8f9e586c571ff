"""The passages for a query in one collection: found two ways, reranked, and followed one hop.

BM25 and vector search are joined by rank, and a cross-encoder reranks the best. If the best passage
lacks some of the query's words, a second hop follows the capitalised names in the best few to other
passages.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from synergy.models import judges
from synergy.retrieval.collection import Collection
from synergy.retrieval.passages import Passage
from synergy.text.words import content_words, has_phrase, names, stem, terms, without_names, words

# Scores are in the reranker's logits. These convert the other signs into them.
_CLOSENESS = 10
_NAMED = 3
_ON_SUBJECT = 4

_CANDIDATES = 16
_HOPS_FROM = 3
_HOPS_EACH = 6
_NAMES_EACH = 30
_COMMON = 60


@dataclass(frozen=True)
class Hit:
    passage: Passage
    query: str
    """What it answers: the query or, after a hop, what was left of it with the name followed."""
    score: float
    through: Passage | None = None
    """The passage whose name led here."""
    name: str = ""


def ranked(collection: Collection, query: str, most: int, subject: str, rerank: bool) -> list[Hit]:
    """`subject` says what "our product" is. Documents need that; notes on method do not."""
    queries = [without_names(query, subject)]
    queries += [f"{query} {subject}"] if subject and collection.kind != "note" else []
    each = max((_CANDIDATES if collection.kind != "note" else 0) // len(queries), most + 4)
    found = list(dict.fromkeys(p for text in queries for p in collection.search(text, each)))
    relevance = _relevance([(queries[0], passage.headed) for passage in found], rerank)
    closeness = zip(*(collection.closeness(text, found) for text in queries), strict=True)
    wanted, hits = terms(subject), []
    for passage, score, close in zip(found, relevance, closeness, strict=True):
        score += _CLOSENESS * fmean(close)
        score += _NAMED * any(has_phrase(queries[0], title) for title in _titles(passage))
        score += _ON_SUBJECT * len(wanted & terms(passage.locator)) / max(len(wanted), 1)
        hits.append(Hit(passage, queries[0], score))
    hits.sort(key=lambda hit: -hit.score)
    # A run's open task that names nothing has no trail to follow.
    is_open = collection.kind == "note" or (subject and not names(queries[0].partition(" ")[2]))
    if not hits or is_open or not _unanswered(query, hits[0].passage):
        return hits
    hops = [hop for hit in hits[:_HOPS_FROM] for hop in _hops(collection, hit, rerank)]
    return _woven(hits, sorted(hops, key=lambda hit: -hit.score))


def _hops(collection: Collection, hit: Hit, rerank: bool) -> list[Hit]:
    """Passages on the names that this one brings up, ranked on what it leaves unanswered."""
    start, links = hit.passage, dict[Passage, tuple[float, str]]()
    new = [
        name for name in names(f"{start.text}\n{start.heading}") if not has_phrase(hit.query, name)
    ]
    for name in new[:_NAMES_EACH]:
        naming = collection.with_phrases([name], _COMMON)
        for passage in (other for other in naming[:10] if other != start):
            # A name is a good link if it is rare, and best if it is what the passage is about.
            strength = _aboutness(passage, name) + 0.7 / len(naming) ** 0.5
            links[passage] = max(links.get(passage, (0, "")), (strength, name))
    if not links:
        return []
    left = _unanswered(hit.query, start)
    rest = " ".join(w for w in words(hit.query) if stem(w) in left or not content_words(w))
    close = dict(zip(links, collection.closeness(hit.query, list(links)), strict=True))
    to_rest = dict(zip(links, collection.closeness(rest or hit.query, list(links)), strict=True))
    best = sorted(links, key=lambda p: -(close[p] + to_rest[p] + 0.3 * links[p][0]))[:_HOPS_EACH]
    hops = [Hit(p, f"{rest} {links[p][1]}", hit.score, start, links[p][1]) for p in best]
    relevance = _relevance([(hop.query, hop.passage.headed) for hop in hops], rerank)
    return [
        replace(hop, score=hop.score / 2 + score + _CLOSENESS * close[p] + _NAMED * links[p][0])
        for hop, p, score in zip(hops, best, relevance, strict=True)
    ]


def _woven(direct: Sequence[Hit], hops: Sequence[Hit]) -> list[Hit]:
    """The two best direct hits, then a hop and a direct hit in turn: scores do not compare."""
    taken = {hit.passage: hit for hit in direct[:2]}
    queues = [iter(hops), iter(direct)]
    for turn in range(2 * len(direct) + 2 * len(hops)):
        if hit := next((hit for hit in queues[turn % 2] if hit.passage not in taken), None):
            taken[hit.passage] = hit
    return list(taken.values())


def _unanswered(query: str, passage: Passage) -> frozenset[str]:
    return terms(query) - terms(passage.headed)


def _titles(passage: Passage) -> list[str]:
    """Its headings, without a qualifier in brackets or after a comma."""
    return [re.sub(r"[(,].*", "", heading) for heading in passage.heading.splitlines()]


def _aboutness(passage: Passage, name: str) -> float:
    said = words(name)
    if said in map(words, _titles(passage)):
        return 1
    return 0.5 * (has_phrase(passage.heading, name) or words(passage.text)[: len(said)] == said)


def _relevance(pairs: list[tuple[str, str]], rerank: bool) -> list[float]:
    return judges.relevance(pairs) if rerank else [0] * len(pairs)
