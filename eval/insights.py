"""Whether `analyze` finds what was planted in a table, and nothing in noise.

python eval/insights.py DATA [--shuffles N] [--show], where DATA has tasks.jsonl and its tables.
A hit has the planted `measure`, `by`, `group` and `direction`.
"""

import argparse
import csv
import json
import random
import tempfile
from contextlib import closing
from pathlib import Path

from synergy.analysis import playbook
from synergy.records.findings import Design, Finding
from synergy.tables.database import Database, File


def standing_out(file: Path, goal: str) -> list[Finding]:
    with closing(Database([File(file, file.name)])) as db:
        found = playbook.study(db, Design(), goal).findings
    return [f for f in found if f.direction or f.kind in ("funnel", "cohort", "theme")]


def shuffled(file: Path, folder: Path, seed: int) -> Path:
    """Each column on its own. That keeps how often each value comes, and on which dates."""
    with file.open(newline="", encoding="utf-8") as lines:
        header, *rows = csv.reader(lines)
    draw = random.Random(seed)
    columns = [draw.sample(column, len(column)) for column in zip(*rows, strict=True)]
    with (folder / file.name).open("w", newline="", encoding="utf-8") as out:
        csv.writer(out).writerows([header, *zip(*columns, strict=True)])
    return folder / file.name


def is_hit(f: Finding, task: dict[str, object]) -> bool:
    measure = f"share with {f.measure.replace('=', ' ')}" if "=" in f.measure else f.measure
    found = {"measure": measure, "by": f.by, "group": f.group, "direction": f.direction}
    return all(task[key] == value for key, value in found.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--shuffles", type=int, default=1)
    parser.add_argument("--show", action="store_true")
    args = parser.parse_args()
    tasks = list(map(json.loads, (args.data / "tasks.jsonl").read_text().splitlines()))
    ranks, noise = {}, []
    for task in tasks:
        file = args.data / task["table"]
        found = standing_out(file, task["goal"])
        ranks[file.name] = next((n for n, f in enumerate(found, 1) if is_hit(f, task)), None)
        if args.show:
            print(file.name, ranks[file.name], *(f.text for f in found[:4]), sep="\n  ")
        with tempfile.TemporaryDirectory() as folder:
            for seed in range(args.shuffles):
                noise.append(standing_out(shuffled(file, Path(folder), seed), task["goal"]))
                if args.show:
                    print(
                        *(
                            f"  shuffled: {f.text}"
                            for f in noise[-1]
                            if f.p and f.measure != "count"
                        )
                    )
    # Shuffling leaves each column's own counts and texts, so what is said of one column stays true.
    counts = [[f for f in found if f.measure == "count" and f.direction] for found in noise]
    themes = [[f for f in found if f.kind == "theme"] for found in noise]
    false = [set(a) - {*b, *c} for a, b, c in zip(noise, counts, themes, strict=True)]
    summary = {
        "tables": len(tasks),
        "in_top_three": sum(bool(rank and rank <= 3) for rank in ranks.values()),
        "first": sum(rank == 1 for rank in ranks.values()),
        "shuffled_tables": len(noise),
        "with_a_false_finding": sum(map(bool, false)),
        "with_a_count": sum(map(bool, counts)),
        "with_a_theme": sum(map(bool, themes)),
        "with_any_finding": sum(map(bool, noise)),
        "ranks": ranks,
    }
    print(json.dumps(summary, indent=2))


if __name__ == "__main__":
    main()
