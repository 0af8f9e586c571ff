"""How the time of `audit` grows: python eval/audit_speed.py wice.jsonl

The document is made of WiCE's claims, and the sources are the pages that they cite, filled up
with the others. Each size is audited by a new process, so loading the encoders is counted.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from synergy.text.sentences import sentences

PAGE = 500
"""Words."""
SIZES = {"base": (1000, 50), "4x pages": (1000, 200), "2x claims": (2000, 50)}
_CITED = 250
"""The words that are kept of each cited page, so that 50 pages serve the longest document."""


def first(texts: list[str], words: int) -> list[str]:
    kept = []
    for text in texts:
        if words <= 0:
            break
        kept.append(text)
        words -= len(text.split())
    return kept


def by_overlap(claim: str, evidence: list[str]) -> list[str]:
    wanted = set(claim.lower().split())
    return sorted(evidence, key=lambda line: -len(wanted.intersection(line.lower().split())))


def measure(file: Path, words: int, pages: int, folder: Path) -> dict[str, float]:
    items = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]
    claims = first([item["claim"] for item in items], words)
    ranked = [by_overlap(item["claim"], item["evidence"]) for item in items]
    near = [line for lines in ranked for line in first(lines, _CITED)]
    every = [line for item in items for line in item["evidence"]]
    kept = set(first(list(dict.fromkeys([*near, *every])), pages * PAGE))
    (folder / "docs").mkdir(parents=True)
    for number, item in enumerate(items):
        if lines := [line for line in item["evidence"] if line in kept]:
            kept.difference_update(lines)
            (folder / "docs" / f"{number}.md").write_text("\n\n".join(lines), encoding="utf-8")
    (folder / "memo.md").write_text("\n\n".join(claims), encoding="utf-8")
    command = [sys.executable, "-m", "synergy", "audit", "memo.md", "--docs", "docs", "--json"]
    start = time.monotonic()
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE)
    seconds = round(time.monotonic() - start, 1)
    assert done.returncode in (0, 1), done.stdout
    said = len(sentences("\n".join(claims)))
    counts: dict[str, float] = json.loads(done.stdout)["counts"]
    return {"words": words, "sentences": said, "pages": pages, "seconds": seconds, **counts}


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as made:
        measure(Path(sys.argv[1]), 1, 1, Path(made, "first"))  # It may fetch the encoders.
        found = {n: measure(Path(sys.argv[1]), *size, Path(made, n)) for n, size in SIZES.items()}
    for row in found.values():
        row["ratio"] = round(row["seconds"] / found["base"]["seconds"], 2)
    print(json.dumps(found, indent=2))
