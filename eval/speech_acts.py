"""Sentences read as speech acts, on ChatBDI's data.

A domain's literals are the agent's lexicon. A predicate is right by its name and arity. In a term,
all variables are alike, and an atom is not a string. A sentence that is not understood is wrong.
"""

import argparse
import asyncio
import csv
import json
import re
import statistics
import sys
import time
from contextlib import aclosing, suppress
from pathlib import Path
from typing import Any

from synergy.api.profiles import open_gateway
from synergy.bdi.terms import Term, Variable, read_term
from synergy.chat.lexicon import lexicon
from synergy.chat.reading import SentenceReader, Situation
from synergy.errors import BadReplyError
from synergy.models.gateway import Gateway
from synergy.settings import Settings


def parsed(text: str) -> Term | None:
    """Some rows have a variable for a functor, as in Currency(Price), which AgentSpeak does not."""
    with suppress(ValueError):
        return read_term(re.sub(r"\b[A-Z]\w*\((\w+)\)", r"\1", text))
    return None


def canonical(value: Any) -> Any:
    """All variables are alike. An atom and a string are not."""
    if isinstance(value, Term):
        return value.name, value.negated, canonical(list(value.args))
    if isinstance(value, list):
        return list(map(canonical, value))
    return None if isinstance(value, Variable) else (type(value).__name__, value)


async def score(folder: Path, model: Gateway) -> list[dict[str, Any]]:
    lines = (folder / "literals.csv").read_text("utf-8-sig").splitlines()[1:]
    entries = lexicon((term, False) for term in map(parsed, lines) if term)
    with (folder / "data.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file, delimiter=";"))
    reader, situation = model.part(SentenceReader), Situation({"agent": entries}, "agent")
    results = []
    for row in rows:
        start = time.monotonic()
        reading = None
        with suppress(BadReplyError):
            reading = (await reader.read(row["sentence"], situation, model)).speech_act
        seconds, wanted = time.monotonic() - start, parsed(row["solution"])
        signature = f"{reading.term.name}/{len(reading.term.args)}" if reading else ""
        result = {
            "predicate": signature == row["embedding"].strip(),
            "act": reading is not None and reading.act == row["performative"].strip(),
            "term": reading is not None and canonical(reading.term) == canonical(wanted),
            "seconds": seconds,
        }
        results.append(result)
        if not all(result.values()):
            got = f"{reading.act} {reading.term}" if reading else "not understood"
            print(f"{row['sentence']} | {got} | {row['performative']} {wanted}", file=sys.stderr)
    return results


def summary(results: list[dict[str, Any]]) -> dict[str, float]:
    times = [result["seconds"] for result in results]
    right = {key: sum(result[key] for result in results) for key in ("predicate", "act", "term")}
    seconds = {
        "mean_seconds": round(statistics.mean(times), 2),
        "most_seconds": round(max(times), 1),
    }
    return {"sentences": len(results), **right, **seconds}


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="A folder of domains.")
    parser.add_argument("--domains", nargs="+")
    options, settings = parser.parse_args(), Settings.load()
    names = options.domains or sorted(path.name for path in options.data.iterdir() if path.is_dir())
    async with aclosing(open_gateway(settings.model or "local", settings)) as model:
        await model.endpoint.connect()
        results = {name: await score(options.data / name, model) for name in names}
    results["all"] = [result for domain in results.values() for result in domain]
    print(json.dumps({name: summary(found) for name, found in results.items()}, indent=2))


if __name__ == "__main__":
    asyncio.run(main())
