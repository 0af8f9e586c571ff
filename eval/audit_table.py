"""A memo's figures against its table, as written and once altered.

python eval/audit_table.py FOLDER, where FOLDER has cookie_cats.csv and cookie_cats.memo.md.
"""

import json
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from synergy.citations.checker import Checker
from synergy.citations.judgement import Judgement
from synergy.citations.table_cells import TableCells
from synergy.tables.database import Database, File
from synergy.text.markdown import blocks
from synergy.text.sentences import sentences

MAIN = [
    ("It lowers", "19.02%", "21.02%", "19.02"),
    ("It lowers", "18.20%", "16.20%", "18.20"),
    ("7-day retention; ", "19.02%", "19.52%", "19.02"),
    ("7-day retention; ", "18.20%", "17.20%", "18.20"),
    ("7-day retention; ", "-0.82", "-1.12", "-0.82"),
    ("7-day retention; ", "-1.33", "-1.93", "-1.33"),
    ("7-day retention; ", "-0.31", "-0.61", "-0.31"),
    ("7-day retention; ", "0.0016", "0.016", "0.0016"),
    ("7-day retention; ", "44,700", "47,400", "44,700"),
    ("7-day retention; ", "45,489", "45,849", "45,489"),
    ("1-day retention; ", "44.82%", "48.42%", "44.82"),
    ("1-day retention; ", "44.23%", "42.43%", "44.23"),
    ("1-day retention; ", "-0.59", "-0.95", "-0.59"),
    ("1-day retention; ", "-1.24", "-1.64", "-1.24"),
    ("1-day retention; ", "+0.06", "-0.16", "+0.058"),
    ("1-day retention; ", "0.07", "0.01", "0.074"),
    ("Median rounds", "17", "19", "17"),
    ("Median rounds", "16", "12", "16"),
    ("Userid", "49,854", "94,854", "49,854"),
    ("Method", "90,189", "98,190", "90,189"),
]
"""Words that find the sentence, a figure in it, a wrong one, and what the reason must then give."""


def claims(memo: str) -> Iterator[tuple[str, str]]:
    """Each sentence or row, with its headings and the sentence before it."""
    for block in blocks(memo):
        said = sentences(block.text)
        for before, sentence in zip(["", *said], said, strict=False):
            yield sentence, "\n".join([*block.headings, before]).strip()


def part_with(figure: str, claim: str, context: str, checker: Checker) -> Judgement:
    return next(judged for text, judged in checker.parts(claim, context) if figure in text)


def measure(folder: Path) -> dict[str, object]:
    table, start = folder / "cookie_cats.csv", time.monotonic()
    checker = Checker([], TableCells(Database([File(table, table.name)])))
    found = list(claims((folder / "cookie_cats.memo.md").read_text()))
    statuses = Counter(checker.judge(*claim).status for claim in found)
    seconds, unsupported, missed = time.monotonic() - start, [], []
    for mark, figure, wrong, right in MAIN:
        claim, context = next(pair for pair in found if mark in pair[0] and figure in pair[0])
        if part_with(figure, claim, context, checker).status != "supported":
            unsupported.append(figure)
        judged = part_with(wrong, claim.replace(figure, wrong, 1), context, checker)
        if judged.status != "contradicted" or right not in judged.reason:
            missed.append(wrong)
    return {
        "sentences": statuses,
        "seconds": round(seconds, 1),
        "main figures": len(MAIN),
        "not supported as written": unsupported,
        "not contradicted once altered": missed,
    }


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print(json.dumps(measure(Path(sys.argv[1])), indent=2))
