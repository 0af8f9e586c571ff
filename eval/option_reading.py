"""How the small profile reads options: python eval/option_reading.py [CHOICES.jsonl]

Each case is model-written and model-labelled. No chat model is called.
"""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from synergy.records import Source
from synergy.small.options.case import Case, from_evidence
from synergy.small.options.remarks import read
from synergy.tables.database import Database, File
from synergy.text.sentences import sentences


def worked_out(item: dict[str, Any], folder: Path) -> Case:
    sources = [Source.of("problem", "brief", said) for said in sentences(item["brief"])]
    sources += (Source.of("fact", "a member", said) for said in item.get("facts", ()))
    tables = []
    for name, text in item["files"].items():
        if name.endswith((".csv", ".tsv")):
            (folder / name).write_text(text)
            tables.append(File(folder / name, name))
        else:
            sources.append(Source.of("document", name, text))
    options = item["options"]
    return from_evidence(options, read({o: o for o in options}, sources, Database(tables)))


def outcome(item: dict[str, Any], case: Case) -> str:
    """What code declines is left to the chat model. A case with no answer only tests the bars."""
    choice = case.choice(item["options"])
    if set(case.barred) - set(item["barred"]):
        return "false bar"
    if set(item["barred"]) - set(case.barred):
        return "missed bar"
    return "right" if choice == item["answer"] else "wrong" if choice else "declined"


def main(file: Path) -> None:
    counts = {"development": Counter[str](), "held out": Counter[str]()}
    for item in map(json.loads, file.read_text().splitlines()):
        with tempfile.TemporaryDirectory() as folder:
            case = worked_out(item, Path(folder))
        counts["held out" if item.get("held_out") else "development"][
            found := outcome(item, case)
        ] += 1
        said = [line.text for line in (*case.figures(), *case.warnings())]
        print(found, item["options"], *said, flush=True)
    print(json.dumps(counts))


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else Path(__file__).with_name("choices.jsonl")))
