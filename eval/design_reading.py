"""How the small profile reads designs: python eval/design_reading.py [BRIEFS.jsonl]

Each brief is model-written and model-labelled, and gets a random table with its columns.
"""

import asyncio
import json
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from synergy.api.profiles import open_gateway
from synergy.records.findings import Design
from synergy.settings import Settings
from synergy.small.design import read
from synergy.tables.database import Database, File
from synergy.team.seams import Reading


def table(columns: dict[str, Any], path: Path) -> Database:
    draw = random.Random(1)
    kinds = {"flag": ["0", "1"], "number": [f"{n / 7:.2f}" for n in range(200)]}
    cells = [held if isinstance(held, list) else kinds[held] for held in columns.values()]
    rows = (",".join([str(n), *map(draw.choice, cells)]) for n in range(300))
    path.write_text("\n".join([",".join(["id", *columns]), *rows]))
    return Database([File(path, path.name)])


def outcome(item: dict[str, Any], reading: Reading) -> str:
    """`declined` gives no verdict, and `partly` none if a measure that it is unsure of moves."""
    design = reading.design
    if not design.control:
        return "declined" if item["by"] or reading.doubt else "right"
    deciding = {*design.metrics, *design.guardrails}
    ways = (set(design.lower_is_better) ^ set(item["lower"])) & deciding - set(reading.unsure)
    watched = {*deciding, *reading.unsure}
    is_wrong = (design.by, design.control) != (item["by"], item["control"]) or ways
    if is_wrong or set(item["primary"]) - set(design.metrics) or set(item["guardrails"]) - watched:
        return "wrong"
    return "partly" if reading.unsure else "right"


async def main(file: Path) -> None:
    model, counts = open_gateway(None, Settings.load()), Counter[str]()
    with tempfile.TemporaryDirectory() as folder:
        for item in map(json.loads, file.read_text().splitlines()):
            db = table(item["columns"], Path(folder, "data.csv"))
            reading = await read(item["brief"].lstrip("# "), Design(), db, model)
            counts[(found := outcome(item, reading))] += 1
            print(found, reading.design.given, reading.unsure, reading.doubt, flush=True)
    print(json.dumps(counts))


if __name__ == "__main__":
    asyncio.run(
        main(Path(sys.argv[1] if sys.argv[1:] else Path(__file__).with_name("briefs.jsonl")))
    )
