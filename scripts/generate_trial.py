"""Writes the table of lean-startup's example: python scripts/generate_trial.py FILE

No real home is in it. Its totals are those of the SynergyMAS paper's case study, which problem.md
lists. The differences in savings between groups are made up, so that there is something to find.
"""

import csv
import random
import sys
from statistics import fmean

HOMES = 400


def trial(seed: int = 1) -> list[dict[str, object]]:
    draw = random.Random(seed)

    def dealt(shares: dict[str, float]) -> list[str]:
        cells = [value for value, share in shares.items() for _ in range(round(share * HOMES))]
        return draw.sample(cells, HOMES)

    def flags(share: float) -> list[str]:
        return dealt({"yes": share, "no": 1 - share})

    climate = dealt({"moderate": 0.4, "cold": 0.3, "hot": 0.3})
    weekly, ai, problems = flags(0.78), flags(0.45), flags(0.15)
    savings = [
        draw.gauss(0, 4.5) + 3.5 * (a == "yes") - 6 * (p == "yes") + 2 * (w == "yes")
        for w, a, p in zip(weekly, ai, problems, strict=True)
    ]
    shift = 12.3 - fmean(savings)
    minutes = [draw.gammavariate(6, 1) for _ in range(HOMES)]
    pairs = list(zip(climate, minutes, strict=True))
    usual = {m: fmean(x for c, x in pairs if (c == "moderate") == m) for m in (True, False)}
    return [
        {
            "home_id": number + 1,
            "climate": climate[number],
            "weekly app use": weekly[number],
            "AI feature use": ai[number],
            "integration problems": problems[number],
            "engagement in minutes": round(
                x / usual[c == "moderate"] * (24 if c == "moderate" else 20), 1
            ),
            "energy savings": f"{savings[number] + shift:.1f}%",
        }
        for number, (c, x) in enumerate(pairs)
    ]


if __name__ == "__main__":
    with open(sys.argv[1], "w", newline="") as file:
        writer = csv.DictWriter(file, list((rows := trial())[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
