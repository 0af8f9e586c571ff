"""Plain BDI cycles and Game of Life generations, beside the same work with no agent."""

import json
import random
import runpy
import statistics
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

EXAMPLES = Path(__file__).parents[1] / "examples"
SIZE = 50
CYCLES = 20_000


def median_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(9):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def plain_generation(alive: set[tuple[int, int]]) -> set[tuple[int, int]]:
    steps = [(a, b) for a in (-1, 0, 1) for b in (-1, 0, 1) if a or b]
    near = Counter(((x + a) % SIZE, (y + b) % SIZE) for x, y in alive for a, b in steps)
    return {place for place, n in near.items() if n == 3 or (n == 2 and place in alive)}


def main() -> None:
    life = runpy.run_path(str(EXAMPLES / "life.py"))
    cell, dice = life["cell"].spawn("cell"), random.Random(0)
    percepts = [{"alive": True, "neighbours": dice.randrange(1, 5)} for _ in range(CYCLES)]
    cycles = median_seconds(lambda: [cell.cycle(seen) for seen in percepts])

    alive = {(x, y) for x in range(SIZE) for y in range(SIZE) if dice.random() < 0.35}
    world = life["world"](SIZE, alive)
    if world.run() != plain_generation(alive):
        raise SystemExit("The agents and the plain rule disagree.")
    generation = median_seconds(world.run)
    results = {
        "cycles_a_second": round(CYCLES / cycles),
        "generation_seconds": round(generation, 3),
        "times_plain_generation": round(
            generation / median_seconds(lambda: plain_generation(alive))
        ),
    }
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
