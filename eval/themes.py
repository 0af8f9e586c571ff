"""Themes against people's labels, beside k-means: python eval/themes.py DATA

DATA has pairs of files: NAME.csv, whose first column is the text, and NAME.themes.json, with a
label for each row. A text counts for the theme that it fits best, or else as a group of its own.
"""

import csv
import json
import sys
from collections import Counter
from pathlib import Path

import numpy as np

from synergy.analysis.kit.themes import leading
from synergy.analysis.kit.topics import Topic, topics
from synergy.models.embedder import embed

SEEDS = 10


def ari(first: list[int], second: list[int]) -> float:
    """The adjusted Rand index: 1 if they agree, and 0 by chance."""
    a, b, both = (
        sum(n * (n - 1) / 2 for n in Counter(labels).values())
        for labels in (first, second, zip(first, second, strict=True))
    )
    chance = a * b / (len(first) * (len(first) - 1) / 2)
    return (both - chance) / ((a + b) / 2 - chance)


def nmi(first: list[int], second: list[int]) -> float:
    """The mutual information, over the mean of the two entropies."""
    a, b, both = (
        -sum(n / len(first) * np.log(n / len(first)) for n in Counter(labels).values())
        for labels in (first, second, zip(first, second, strict=True))
    )
    return float(2 * (a + b - both) / (a + b))


def k_means(vectors: np.ndarray, k: int, seed: int) -> list[int]:
    """The tightest of ten runs from k-means++ starts."""
    draw, runs = np.random.default_rng(seed), []
    for _ in range(10):
        centres = vectors[draw.integers(len(vectors), size=1)]
        while len(centres) < k:
            far = distances(vectors, centres).min(axis=1)
            centres = np.vstack([centres, draw.choice(vectors, p=far / far.sum())])
        for _ in range(20):
            labels = distances(vectors, centres).argmin(axis=1)
            centres = np.array([vectors[labels == n].mean(axis=0) for n in np.unique(labels)])
        runs.append((distances(vectors, centres).min(axis=1).sum(), labels.tolist()))
    return list(min(runs)[1])


def distances(vectors: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return np.asarray(1 + (centres**2).sum(axis=1) - 2 * vectors @ centres.T).clip(0)


def labelled(found: list[Topic], texts: int) -> list[int]:
    fits = [(fit, s.text, n) for n, t in enumerate(found) for s, fit in t.statements.items()]
    best = {text: n for _, text, n in sorted(fits)}
    return [best.get(text, -1 - text) for text in range(texts)]


def main(data: Path) -> None:
    print("| Set | Themes | In none | Ours | k-means, same k | True k | k-means, true k |")
    print("|---|---|---|---|---|---|---|")
    for path in sorted(data.glob("*.themes.json")):
        name, truth = path.name.removesuffix(".themes.json"), json.loads(path.read_text())
        with (data / f"{name}.csv").open(encoding="utf-8", newline="") as file:
            texts = [row[0] for row in csv.reader(file)][1:]
        found = leading(topics(texts, range(len(texts))))
        ours, vectors = labelled(found, len(texts)), np.array([embed(t) for t in texts], float)
        ks = max(len(found), 1), len(set(truth))
        tries = [[ours], *([k_means(vectors, k, seed) for seed in range(SEEDS)] for k in ks)]
        own, same, true = (
            " / ".join(f"{np.mean([score(truth, t) for t in runs]):.2f}" for score in (ari, nmi))
            for runs in tries
        )
        none = sum(label < 0 for label in ours)
        print(f"| {name} | {len(found)} | {none} | {own} | {same} | {ks[1]} | {true} |")
    print("Each score is ARI / NMI.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
