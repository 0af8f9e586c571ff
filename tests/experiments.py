"""Seeded tables of experiments, with effects that the tests choose."""

import csv
from pathlib import Path

import numpy as np


def save(rows, name="test.csv", delimiter=","):
    with open(name, "w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
    return Path(name).absolute()


def trial(arms, n=4000, seed=0, **columns):
    """`arms` has each arm's chance of `bought`. A column is a function of (draw, row)."""
    draw, rows = np.random.default_rng(seed), []
    for arm, chance in arms.items():
        for _ in range(n[arm] if isinstance(n, dict) else n):
            row = {"user_id": len(rows) + 1, "arm": arm, "bought": int(draw.random() < chance)}
            for name, value in columns.items():
                row[name] = value(draw, row)
            rows.append(row)
    return rows


def flag(**chances):
    return lambda draw, row: int(draw.random() < chances[row["arm"]])


def normal(spread=10, **means):
    return lambda draw, row: round(draw.normal(means[row["arm"]], spread), 2)


def exact(arms, **more):
    """Each arm has exactly (hits, units)."""
    cells = [(arm, int(n < hits)) for arm, (hits, units) in arms.items() for n in range(units)]
    return [{"user_id": n, "arm": a, "bought": b, **more} for n, (a, b) in enumerate(cells, 1)]
