"""Which system did better, in one sentence."""

from collections.abc import Collection, Iterable

from synergy.comparison.results import Comparison
from synergy.tables.schema import listed


def verdict(comparison: Comparison) -> str:
    crashed = [name for name, system in comparison.systems.items() if system.has_crashed]
    names = [name for name in comparison.systems if name not in crashed]
    aside = f"; {listed(crashed)} crashed" if crashed else ""
    if len(names) < 2:
        ran = f"only {names[0]} gave answers" if names else "no system gave an answer"
        return f"There is nothing to compare, as {ran}{aside}."
    wins = _wins(comparison, names)
    said = _on_a_suite if comparison.kind == "suite" else _on_a_scenario
    return f"{said(comparison, names, wins)}{aside}."


def _wins(comparison: Comparison, names: Collection[str]) -> dict[str, list[str]]:
    """For each system that nothing beat, those that it beat."""
    beaten = {
        (a, b)
        for pair in comparison.pairs
        for a, b in ((pair.a, pair.b), (pair.b, pair.a))
        if a in names and b in names and pair.winner == a
    }
    unbeaten = (name for name in names if all(name != loser for _, loser in beaten))
    wins = {name: [other for other in names if (name, other) in beaten] for name in unbeaten}
    return {name: losers for name, losers in wins.items() if losers}


def _on_a_suite(comparison: Comparison, names: list[str], wins: dict[str, list[str]]) -> str:
    systems, n = comparison.systems, len(comparison.items)
    if not wins:
        return (
            f"It cannot tell which is better: on {n} item{'s' * (n != 1)}, no gap between "
            f"{listed(names)} is more than chance would give"
        )
    best = max(wins, key=lambda name: (systems[name].correct or 0, len(wins[name])))
    failing = [
        f"{name} failed on {systems[name].failed}" for name in wins[best] if systems[name].failed
    ]
    score = f", with {systems[best].correct} of {n} right{f' ({listed(failing)})' * bool(failing)}"
    return f"{best} did better than {listed(wins[best])}{score}{_level(best, wins[best], names)}"


def _on_a_scenario(comparison: Comparison, names: list[str], wins: dict[str, list[str]]) -> str:
    if not wins:
        why = "the judge shows no difference" if comparison.judge else "there was no judge"
        return f"It cannot tell which is better: each system wrote one report, and {why}"
    best = max(wins, key=lambda name: len(wins[name]))
    judged = f"On this one problem, a model judged {best} better than {listed(wins[best])}"
    return judged + _level(best, wins[best], names)


def _level(best: str, beaten: Collection[str], names: Iterable[str]) -> str:
    rest = [name for name in names if name != best and name not in beaten]
    return f", but cannot be told from {listed(rest)}" if rest else ""
