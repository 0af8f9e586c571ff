"""How many questions on tables get the right answer, several readings, no answer or a wrong one."""

import argparse
import json
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

import synergy
from synergy.text.figures import figures

_ROUNDING = 0.056


def is_in(item: dict[str, Any], text: str) -> bool:
    given = [float(figure.value) for figure in figures(text)]
    has_figures = all(any(abs(g - w) <= _ROUNDING for g in given) for w in item["figures"])
    return has_figures and all(name.lower() in text.lower() for name in item["names"])


def outcome(item: dict[str, Any], answer: synergy.Answer) -> str:
    """An item with no figures and no names cannot be answered from its table."""
    is_answerable = bool(item["figures"] or item["names"])
    if not answer.sources:
        return "declined" if is_answerable else "right"
    if not (is_answerable and is_in(item, answer.answer)):
        return "wrong"
    return "among several" if any("several readings" in n for n in answer.notes) else "right"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path, help="JSON lines: table, question, figures, names")
    parser.add_argument("data", type=Path, help="The folder that holds the tables")
    parser.add_argument("--model", default="local")
    given = parser.parse_args()
    counts, start = Counter[str](), time.monotonic()
    with tempfile.TemporaryDirectory() as home:
        settings = synergy.Settings.load(home=Path(home), model=given.model)
        for item in map(json.loads, given.questions.read_text("utf-8").splitlines()):
            answer = synergy.ask(
                item["question"], docs=given.data / item["table"], settings=settings
            )
            counts[said := outcome(item, answer)] += 1
            if said != "right":
                print(f"{said}: {item['question']}\n    {answer.answer[:400]}", flush=True)
    print(json.dumps({**counts, "seconds": round(time.monotonic() - start)}))


if __name__ == "__main__":
    main()
