"""Questions and turns on a large graph, with no model.

It builds accounts of five claims each under three chained rules, and takes the median of 30 tries
after 30 to warm up. A turn adds five claims and looks for conflicts. Set NEO4J_URI for Neo4j too.
"""

import argparse
import asyncio
import json
import random
import secrets
import statistics
import time
from collections.abc import Awaitable, Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from synergy.api.profiles import open_gateway
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.knowledge.graph import server_store
from synergy.knowledge.questions import Knowledge
from synergy.records import Claim, Limits
from synergy.settings import Settings

RULES = {
    "An account with more than 50 seats is large.": "account(X) & seats(X) > 50 -> large(X)",
    "A large account with a senior manager is safe.": (
        "large(X) & managed_by(X, Y) & senior(Y) -> safe(X)"
    ),
    "A safe account that is not overdue renews.": "safe(X) & not overdue(X) -> renews(X)",
    **{f"Manager m{n} is senior.": f"senior(m{n})" for n in range(50)},
}
TRIES = 30


def account(n: int) -> dict[str, str]:
    """Five claims, as a turn has. Each of the 50 managers is a hub."""
    return {
        f"Firm a{n} is an account.": f"account(a{n})",
        f"Firm a{n} has {51 + n % 400} seats.": f"seats(a{n}) = {51 + n % 400}",
        f"Firm a{n} is managed by m{n % 50}.": f"managed_by(a{n}, m{n % 50})",
        f"Firm a{n} is not overdue.": f"not overdue(a{n})",
        f"Firm a{n} asked for an export.": f"asked_for(a{n}, export)",
    }


def learn(history: History, said: dict[str, str]) -> None:
    first = len(history.claims)
    claims = (
        Claim(
            id=f"c{n}", run="scale", text=text, by="Sam", turn=1, status="assumed", logic=(logic,)
        )
        for n, (text, logic) in enumerate(said.items(), first)
    )
    history.record(ev.Learned(claims=tuple(claims)))


async def median_ms(work: Callable[[], Awaitable[object]]) -> float:
    times = []
    for _ in range(2 * TRIES):
        start = time.monotonic()
        await work()
        times.append(1000 * (time.monotonic() - start))
    return round(statistics.median(times[TRIES:]), 1)  # The first half warms the engine up.


async def measure(size: int, settings: Settings) -> dict[str, float]:
    history, chance, accounts = History("scale"), random.Random(0), size // 5
    history.record(
        ev.Started(
            scenario={}, title="", problem=(), questions=(), given=(), hypotheses=(), docs=(),
            stages=(), model="local", limits=Limits(), uid=secrets.token_hex(8),
        )
    )  # fmt: skip
    history.is_stored = True
    learn(history, RULES | {k: v for n in range(accounts) for k, v in account(n).items()})
    model = open_gateway("local", settings, history)

    def asking(question: str, route: str) -> Callable[[], Awaitable[None]]:
        async def work() -> None:
            answer = await knowledge.ask(question.format(chance.randrange(accounts)), model, "", 0)
            assert answer.route == route and answer.verdict in ("true", None), answer

        return work

    async def turn() -> None:
        learn(history, account(len(history.claims)))
        await knowledge.find_conflicts()

    with closing(Knowledge(history, settings)) as knowledge:
        start = time.monotonic()
        knowledge.graph.catch_up()
        await knowledge.find_conflicts()
        results = {
            "load_seconds": round(time.monotonic() - start, 1),
            "graph_fact_ms": await median_ms(asking("asked_for(a{}, export)", "graph")),
            "graph_words_ms": await median_ms(asking("Why is a{} overdue?", "graph")),
            "solver_ms": await median_ms(asking("renews(a{})", "solver")),
            "turn_ms": await median_ms(turn),
        }
    assert history.usage.calls == 0 and not history.all(ev.Noted), history.all(ev.Noted)
    if store := server_store(history, settings):
        with closing(store.engine):
            store.clear()
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs=2, default=[10_000, 100_000])
    parser.add_argument("--out", type=Path, default=Path(__file__).parent / "results/graph.json")
    args = parser.parse_args()
    settings = Settings.load()
    engines = {"embedded": replace(settings, neo4j_uri=None)}
    engines |= {"neo4j": settings} if settings.neo4j_uri else {}
    results = {}
    for name, chosen in engines.items():
        small, large = (asyncio.run(measure(size, chosen)) for size in args.sizes)
        ratios = {key: round(large[key] / small[key], 2) for key in small}
        results[name] = {args.sizes[0]: small, args.sizes[1]: large, "ratio": ratios}
    args.out.write_text(json.dumps(results, indent=2) + "\n")
    print(args.out.read_text())


if __name__ == "__main__":
    main()
