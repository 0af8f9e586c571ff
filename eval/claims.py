"""How well `audit` tells supported claims from others.

Usage: python eval/claims.py wice DATA [--half held-out|tuning] [--model MODEL]
       python eval/claims.py twists [--half held-out|tuning]

DATA holds claims/wice.jsonl. A claim there counts as supported only if all of it is. The twists
are model-written and model-labelled pairs of a fair and a twisted claim on the same sources.
"""

import argparse
import json
import random
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import synergy
from synergy.analysis.distributions import wilson

HALVES = ("tuning", "held-out")
SEEN = 60
"""So many of each half were read while the model's prompt was written. It is scored on the rest."""


def rows(file: Path, half: str) -> list[dict[str, Any]]:
    """Every second line, from the first for tuning and from the second for the other half."""
    lines = file.read_text("utf-8").splitlines()
    return [json.loads(line) for line in lines[half == "held-out" :: 2]]


def status(claim: str, sources: list[str], model: str | None) -> str:
    with tempfile.TemporaryDirectory() as folder:
        found = synergy.audit(claim, sources, model=model, out=Path(folder, "page.html")).claims
    statuses = {one.status for one in found}
    if "contradicted" in statuses:
        return "contradicted"
    return "supported" if statuses == {"supported"} else "unsupported"


def scores(true: list[str], false: list[str]) -> dict[str, object]:
    passed, caught = true.count("supported"), len(false) - false.count("supported")
    ends = zip(wilson(passed, len(true)), wilson(caught, len(false)), strict=True)
    return {
        "balanced accuracy": round(50 * (passed / len(true) + caught / len(false)), 1),
        "at the ends of both 95% intervals": [round(50 * (a + b)) for a, b in ends],
        "true, passed": f"{passed}/{len(true)}",
        "true, contradicted": true.count("contradicted"),
        "others, caught": f"{caught}/{len(false)}",
        "others, contradicted": false.count("contradicted"),
    }


def wice(given: argparse.Namespace) -> dict[str, object]:
    file, found = given.data / "claims" / "wice.jsonl", defaultdict(list)
    items = rows(file, given.half)
    if given.model:
        halves = (rows(file, half) for half in HALVES)
        items = [i for some in halves for i in random.Random(0).sample(some, len(some))[SEEN:]]
    for item in items:
        page = "\n\n".join(item["evidence"])
        found[item["label"] == "supported"].append(status(item["claim"], [page], given.model))
    return scores(found[True], found[False])


def twists(given: argparse.Namespace) -> dict[str, object]:
    true, false = [], defaultdict(list)
    for item in rows(Path(__file__).with_name("twists.jsonl"), given.half):
        true.append(status(item["true"], item["sources"], given.model))
        false[item["twist"]].append(status(item["false"], item["sources"], given.model))
    caught = {name: f"{len(s) - s.count('supported')}/{len(s)}" for name, s in false.items()}
    return scores(true, [one for some in false.values() for one in some]) | caught


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=["wice", "twists"])
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--half", choices=HALVES, default="held-out")
    parser.add_argument("--model")
    given = parser.parse_args()
    print(json.dumps((wice if given.set == "wice" else twists)(given), indent=2))


if __name__ == "__main__":
    main()
