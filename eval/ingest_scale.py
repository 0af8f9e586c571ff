"""Ingest and search at 1,000 and 10,000 passages, beside plain BM25 and plain vectors.

The passages are seeded draws of four sentences from DATA/multihop, ten to a file.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from retrieval import Page, Plain, multihop

import synergy
from synergy.models import embedder
from synergy.text.sentences import sentences

COMMAND = [sys.executable, "-m", "synergy"]
# A child would count its parent's memory as its own, so a small process stands between them.
METER = """
import json, resource, subprocess, sys, time
start = time.monotonic()
said = json.loads(subprocess.check_output(sys.argv[1:]))
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e9
print(json.dumps([said, time.monotonic() - start, peak]))
"""


def command(home: Path, *arguments: str) -> tuple[dict[str, int], float, float]:
    """What a whole command prints, its seconds from start to exit, and its peak gigabytes."""
    env = os.environ | {"SYNERGY_HOME": str(home)}
    whole = [sys.executable, "-c", METER, *COMMAND, *arguments, "--json"]
    said, seconds, peak = json.loads(subprocess.check_output(whole, env=env))
    return said, round(seconds, 2), round(peak, 2)


def timed(search: Callable[[str], object], questions: Sequence[str]) -> dict[str, float]:
    search("a question that loads the models")
    times = []
    for question in questions:
        start = time.monotonic()
        search(question)
        times.append(time.monotonic() - start)
    return {"median": round(statistics.median(times), 3), "longest": round(max(times), 3)}


def measure(pages: Sequence[Page], questions: Sequence[str], scratch: Path) -> dict[str, object]:
    folder, home = scratch / "docs", scratch / "home"
    folder.mkdir(parents=True)
    for start in range(0, len(pages), 10):
        sections = (f"## {title}\n\n{text}\n" for title, text in pages[start : start + 10])
        (folder / f"{start}.md").write_text("\n".join(sections), "utf-8")
    said, seconds, peak = command(home, "ingest", str(folder))
    unchanged = [command(home, "ingest", str(folder))[1] for _ in range(3)]
    start_plain = time.monotonic()
    plain = Plain(pages)
    plain_seconds = time.monotonic() - start_plain
    settings = synergy.Settings(home=home)
    return {
        "passages": said["passages"],
        "tokens_each": round(statistics.fmean(embedder.load().tokens(". ".join(p)) for p in pages)),
        "ingest_seconds": seconds,
        "passages_a_second": round(said["passages"] / seconds),
        "times_plain_indexing": round(seconds / plain_seconds, 2),
        "peak_gb": peak,
        "unchanged_seconds": statistics.median(unchanged),
        "search_command_seconds": command(home, "search", questions[0])[1],
        "search": timed(lambda question: synergy.search(question, settings=settings), questions),
        "bm25": timed(plain.bm25, questions),
        "vector": timed(plain.vector, [f"{question} " for question in questions]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 10_000])
    given = parser.parse_args()
    corpus, questions = multihop(given.data, "musique")
    said = [sentence for _, text in corpus for sentence in sentences(text) if len(sentence) < 200]
    embedder.load()
    results = {}
    for size in given.sizes:
        chance = random.Random(size)
        pages = [(chance.choice(corpus)[0], " ".join(chance.sample(said, 4))) for _ in range(size)]
        with tempfile.TemporaryDirectory() as scratch:
            results[size] = measure(pages, [question for question, _ in questions], Path(scratch))
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
