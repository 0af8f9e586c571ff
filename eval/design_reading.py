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


def shares(split: str) -> dict[str, int]:
    pairs = (part.split("=") for part in split.split(",") if part)
    return {arm: round(float(share)) for arm, share in pairs}


def table(item: dict[str, Any], path: Path) -> Database:
    draw, columns = random.Random(1), dict(item["columns"])
    if planned := shares(item.get("split", "")):
        columns[item["by"]] = [arm for arm, share in planned.items() for _ in range(share)]
    kinds = {"flag": ["0", "1"], "number": [f"{n / 7:.2f}" for n in range(200)]}
    cells = [held if isinstance(held, list) else kinds[held] for held in columns.values()]
    rows = (",".join([str(n), *map(draw.choice, cells)]) for n in range(3000))
    path.write_text("\n".join([",".join(["id", *columns]), *rows]))
    return Database([File(path, path.name)])


def outcome(item: dict[str, Any], reading: Reading) -> str:
    """`declined` gives no verdict, and `partly` watches a measure more, or is unsure of one."""
    design = reading.design
    if not design.control:
        return "declined" if item["by"] or reading.doubt else "right"
    deciding = {*design.metrics, *design.guardrails}
    ways = (set(design.lower_is_better) ^ set(item["lower"])) & deciding - set(reading.unsure)
    watched = {*deciding, *reading.unsure}
    is_wrong = (design.by, design.control) != (item["by"], item["control"]) or bool(ways)
    is_wrong = is_wrong or shares(design.split) != shares(item.get("split", ""))
    if (
        is_wrong
        or {*item["primary"]} - {*design.metrics, *reading.unsure}
        or set(item["guardrails"]) - watched
    ):
        return "wrong"
    meant = {*item["primary"]}, {*item["guardrails"]}
    is_exact = not item["primary"] or ({*design.metrics}, {*design.guardrails}) == meant
    return "right" if is_exact and not reading.unsure else "partly"


async def main(file: Path) -> None:
    model = open_gateway(None, Settings.load())
    counts = {"development": Counter[str](), "held out": Counter[str]()}
    with tempfile.TemporaryDirectory() as folder:
        for item in map(json.loads, file.read_text().splitlines()):
            db = table(item, Path(folder, "data.csv"))
            reading = await read(item["brief"].lstrip("# "), Design(), db, model)
            found = outcome(item, reading)
            counts["held out" if item.get("held_out") else "development"][found] += 1
            print(found, reading.design.given, reading.unsure, reading.doubt, flush=True)
    print(json.dumps(counts))


if __name__ == "__main__":
    asyncio.run(
        main(Path(sys.argv[1] if sys.argv[1:] else Path(__file__).with_name("briefs.jsonl")))
    )
