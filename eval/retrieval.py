"""Recall on multi-hop questions and the grader's accuracy, beside plain BM25 and plain vectors.

DATA holds multihop/ and clapnq/. The plain searches index whole pages, and as graders they get
their best threshold.
"""

import argparse
import json
import sqlite3
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

import synergy
from synergy.models import embedder, encoder
from synergy.text.words import words

MOST = 5

Page = tuple[str, str]
Search = Callable[[str], list[int]]


class Plain:
    """Whole pages, with no reranker: SQLite's BM25, and exact cosine under the same embedder."""

    def __init__(self, pages: Sequence[Page]) -> None:
        texts = [f"{title}. {text}" for title, text in pages]
        self._vectors = np.stack(encoder.each(embedder.embed, texts))
        self._db = sqlite3.connect(":memory:")
        self._db.execute("CREATE VIRTUAL TABLE pages USING fts5 (text, tokenize = 'porter')")
        self._db.executemany("INSERT INTO pages (rowid, text) VALUES (?, ?)", enumerate(texts))

    def bm25_scores(self, query: str) -> dict[int, float]:
        wanted = " OR ".join(f'"{word}"' for word in dict.fromkeys(words(query)))
        found = "SELECT rowid, -rank FROM pages WHERE pages MATCH ? ORDER BY rank"
        return dict(self._db.execute(found, (wanted,)).fetchall())

    def bm25(self, query: str) -> list[int]:
        return list(self.bm25_scores(query))[:MOST]

    def vector(self, query: str) -> list[int]:
        return list(map(int, np.argsort(-self._vectors @ embedder.embed(query))[:MOST]))


def multihop(data: Path, name: str) -> tuple[list[Page], list[tuple[str, set[int]]]]:
    """The pages, and each question with the pages that it needs."""
    items = json.loads((data / "multihop" / f"{name}.json").read_bytes())
    corpus = json.loads((data / "multihop" / f"{name}_corpus.json").read_bytes())
    if name == "hotpotqa":
        pages = [(title, "".join(said)) for title, said in corpus.items()]
        needed = [{(t, "".join(corpus[t])) for t, _ in item["supporting_facts"]} for item in items]
    else:
        pages = [(page["title"], page["text"]) for page in corpus]
        needed = [
            {(p["title"], p["paragraph_text"]) for p in item["paragraphs"] if p["is_supporting"]}
            for item in items
        ]
    wanted = (set(map(pages.index, gold)) for gold in needed)
    return pages, list(zip((item["question"] for item in items), wanted, strict=True))


def write_pages(pages: Sequence[Page], folder: Path) -> Iterator[Path]:
    folder.mkdir()
    for number, (title, text) in enumerate(pages):
        (file := folder / f"{number}.md").write_text(f"# {title}\n\n{text}\n", "utf-8")
        yield file


def recall(data: Path, name: str, scratch: Path) -> dict[str, object]:
    pages, questions = multihop(data, name)
    list(write_pages(pages, scratch / name))
    settings, plain = synergy.Settings(home=scratch / f"{name}-home"), Plain(pages)
    synergy.ingest([scratch / name], settings=settings)

    def ours(question: str) -> list[int]:
        passages = synergy.search(question, k=MOST, settings=settings).passages
        return [int(Path(passage.source.split(" › ")[0]).stem) for passage in passages]

    def measured(search: Search) -> dict[str, float]:
        start = time.monotonic()
        shares = [len(needed.intersection(search(q))) / len(needed) for q, needed in questions]
        seconds = (time.monotonic() - start) / len(questions)
        return {"recall": round(100 * statistics.fmean(shares), 1), "seconds": round(seconds, 3)}

    systems = {"bm25": plain.bm25, "vector": plain.vector, "synergy": ours}
    return {"questions": len(questions)} | {key: measured(s) for key, s in systems.items()}


def grading(data: Path, scratch: Path, settings: synergy.Settings, limit: int) -> dict[str, object]:
    """Each question is searched in a folder that holds only its own passage."""
    items = [
        (json.loads(line), name == "answerable")
        for name in ("answerable", "unanswerable")
        for line in (data / "clapnq" / f"{name}.jsonl").read_text("utf-8").splitlines()[:limit]
    ]
    pages = [(item["passages"][0]["title"], item["passages"][0]["text"]) for item, _ in items]
    questions, labels = [item["input"] for item, _ in items], [label for _, label in items]
    grades = [
        synergy.search(question, docs=[file], settings=settings).grade
        for question, file in zip(questions, write_pages(pages, scratch / "clapnq"), strict=True)
    ]
    plain = Plain(pages)
    bm25 = [plain.bm25_scores(question).get(n, 0) for n, question in enumerate(questions)]
    cosine = [embedder.similarity(q, ". ".join(p)) for q, p in zip(questions, pages, strict=True)]

    def accuracy(said: Sequence[bool]) -> float:
        return round(100 * statistics.fmean(a == b for a, b in zip(said, labels, strict=True)), 1)

    def at_best_threshold(scores: Sequence[float]) -> float:
        return max(accuracy([score >= limit for score in scores]) for limit in scores)

    return {
        "items": len(items),
        "bm25": at_best_threshold(bm25),
        "vector": at_best_threshold(cosine),
        "synergy": accuracy([grade == "correct" for grade in grades]),
        "answerable": Counter(g for g, label in zip(grades, labels, strict=True) if label),
        "unanswerable": Counter(g for g, label in zip(grades, labels, strict=True) if not label),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model-grader", type=int, metavar="N", help="only that, on 2N items")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch, by_model = Path(folder), given.model_grader
        settings = synergy.Settings(
            home=scratch / "home", grader="model" if by_model else "reranker"
        )
        results = {"clapnq": grading(given.data, scratch, settings, by_model or 150)}
        for name in () if by_model else ("hotpotqa", "musique"):
            results[name] = recall(given.data, name, scratch)
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
