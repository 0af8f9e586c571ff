"""How many questions on tables code answers rightly, declines or gets wrong. No model is used."""

import argparse
import json
import math
import tempfile
from collections import Counter
from pathlib import Path

from synergy.retrieval.collection import Collection
from synergy.settings import Settings
from synergy.small.tables.reader import WordTableReader
from synergy.text.figures import figures


def outcome(question: str, table: Path, expected: float, settings: Settings) -> str:
    tables = Collection(settings, [str(table.resolve())]).tables
    answer = WordTableReader().answer_by_code(question, tables)
    sources = answer.sources if answer else ()
    if not sources or not sources[0].computed:
        return "declined"
    given = [float(figure.value) for figure in figures(sources[0].computed.figure)]
    is_right = given and math.isclose(given[0], expected, abs_tol=0.051)
    return "right" if is_right else "wrong"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=Path(__file__).parent / "tables")
    folder = parser.parse_args().folder
    items = map(json.loads, (folder / "questions.jsonl").read_text("utf-8").splitlines())
    with tempfile.TemporaryDirectory() as home:
        settings = Settings(home=Path(home))
        outcomes = {
            (item["table"], item["question"]): outcome(
                item["question"], folder / item["table"], item["answer"], settings
            )
            for item in items
        }
    wrong = [question for (_, question), said in outcomes.items() if said == "wrong"]
    print(json.dumps({**Counter(outcomes.values()), "wrong_questions": wrong}, indent=2))


if __name__ == "__main__":
    main()
