"""Reports judged in pairs by a model, blind and in both orders."""

import time
from collections.abc import Mapping
from itertools import combinations
from typing import Literal

from langchain_core.messages import HumanMessage

from synergy.comparison.harness import Progress, check_server, cost_of
from synergy.comparison.results import NO_DIFFERENCE, Judge, JudgedPair
from synergy.comparison.statistics import beats_chance
from synergy.concurrency import together
from synergy.errors import ModelError
from synergy.journal.account import Account
from synergy.models.gateway import Gateway
from synergy.models.shapes import Shape
from synergy.prompts import render

CRITERIA = {
    "structure": "a clear order, with each point easy to find and made once",
    "content": "every question answered, and true to the brief's evidence",
    "analytical depth": "causes and consequences worked out, beyond retelling the facts",
    "unique contributions": "useful ideas that the other report lacks",
}
_FLIPPED, _NO_VERDICT = "flipped", "no verdict"


class Preference(Shape):
    reason: str
    better: Literal["A", "B"]


async def judge(
    brief: str, blind: Mapping[str, str], model: Gateway, concurrency: int, progress: Progress
) -> tuple[Judge, tuple[JudgedPair, ...], list[str]]:
    """`blind` has each system's report as plain text."""
    history, start = Account(""), time.monotonic()
    model = model.on_account(history)
    pairs = [(a, b) for a, b in combinations(blind, 2) if blind[a] != blind[b]]
    asks = [(*order, c) for pair in pairs for order in (pair, pair[::-1]) for c in CRITERIA]
    winners: dict[tuple[str, str, str], str | None] = {}
    faults: dict[str, None] = {}

    async def ask(first: str, second: str, criterion: str) -> None:
        prompt = render(
            "compare/judge",
            brief=brief,
            first=blind[first],
            second=blind[second],
            criterion=criterion,
            meaning=CRITERIA[criterion],
        )
        try:
            said = await model.fill("verdict", [HumanMessage(prompt)], Preference, 150)
            winners[first, second, criterion] = first if said.better == "A" else second
        except ModelError as error:
            await check_server(model)
            winners[first, second, criterion] = None
            faults[f"The judge gave no verdict on some pairs. {error}"] = None
        pace = cost_of(history, time.monotonic() - start).seconds / len(winners)
        progress(len(winners), len(asks), pace * (len(asks) - len(winners)))

    await together((ask(*question) for question in asks), concurrency)

    def verdict(a: str, b: str, criterion: str) -> str:
        first, second = winners.get((a, b, criterion)), winners.get((b, a, criterion))
        return _NO_VERDICT if not (first and second) else first if first == second else _FLIPPED

    table = {(a, b): {c: verdict(a, b, c) for c in CRITERIA} for a, b in combinations(blind, 2)}
    given = [v for row in table.values() for v in row.values() if v != _NO_VERDICT]
    flips = given.count(_FLIPPED)
    status: Literal["usable", "unusable", "unproven"] = "unusable"
    if beats_chance(flips, len(given)):
        status = "usable"
    elif not asks or (given and not flips):
        status = "unproven"
    summary = Judge(
        model=model.endpoint.model,
        status=status,
        verdicts=len(given),
        flips=flips,
        flip_rate=flips / len(given) if given else None,
        cost=cost_of(history, time.monotonic() - start),
    )
    return summary, tuple(_pair(*pair, row, status) for pair, row in table.items()), list(faults)


def _pair(a: str, b: str, criteria: dict[str, str], status: str) -> JudgedPair:
    if status == "unusable":
        return JudgedPair(a=a, b=b, criteria={}, verdict=NO_DIFFERENCE)
    wins = {name: list(criteria.values()).count(name) for name in (a, b)}
    best, worst = sorted(wins, key=lambda name: -wins[name])
    preferred = f"the judge prefers {best}, {wins[best]} to {wins[worst]}"
    return JudgedPair(
        a=a, b=b, criteria=criteria, verdict=preferred if wins[a] != wins[b] else NO_DIFFERENCE
    )
