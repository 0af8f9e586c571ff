"""What a remote turn, a search of the registry and an auction take, on loopback."""

import itertools
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import requests
import yaml
from rig import from_tests, stand_in_workspace

import synergy
from synergy.journal.opening import open_journal
from synergy.network.protocols import TURNS, Registration
from synergy.network.registry import directory
from synergy.network.registry.service import Registry

HOSTS = from_tests("hosts")
TURNS_TAKEN, BIDDERS = 50, 100
MEMBER = "def reply(assignment, desk):\n    return 'Oban is the cheaper port.'\n"
VERBS = "Delivers Repairs Insures Inspects Stores Sells Rents Cleans Designs Prices".split()
KINDS = "old new small large fragile rare cheap heavy foreign electric".split()
GOODS = "bicycles boats pianos clocks lamps ovens cameras tractors carpets printers".split()
PLACES = "Leeds Lyon Porto Graz Gdansk Cork Turin Malmo Ghent Split".split()


def scenario(roles: dict[str, Any], questions: int, **fields: Any) -> dict[str, Any]:
    asked = [f"What does port {n} cost?" for n in range(questions)]
    return fields | {
        "boss": "boss",
        "roles": {"boss": {"title": "boss"}} | roles,
        "phases": [{"name": "work", "goal": "Work.", "questions": asked}],
        "problem": "We must pick a port.",
        "without": ["logic", "rag", "beliefs"],
        "limits": {"turns": 1000},
    }


def gaps(fields: dict[str, Any], start: set[str], end: str) -> list[float]:
    """Milliseconds in a run's journal, to each event of a type from the last of some others."""
    run, found, since = synergy.build_team(**fields).start(), [], 0.0
    if (result := run.wait()).status != "finished" or any(a.absent for a in result.auctions):
        raise SystemExit(f"The run went wrong. {result.stop_reason}")
    for entry in open_journal(run.settings).read(run.id):
        if entry.event.type == end:
            found.append(1000 * (entry.at - since))
        since = entry.at if entry.event.type in start else since
    return found


def turn(url: str) -> dict[str, float]:
    local, remote = (
        statistics.median(gaps(scenario({"it": role}, TURNS_TAKEN), {"assigned"}, "replied"))
        for role in ({"member": "member.py:reply"}, {"title": "firm", "url": url})
    )
    return {"local_ms": local, "remote_ms": remote, "added_ms": remote - local}


def auction(urls: list[str]) -> dict[str, float]:
    """The first auction also fetches each card. A later one is timed from the one before."""

    def timed(urls: list[str]) -> list[float]:
        roles = {f"firm{n}": {"title": "firm", "url": url} for n, url in enumerate(urls)}
        fields = scenario(roles, 5, routing="contract-net")
        return gaps(fields, {"phase_opened", "auction_closed"}, "awarded")

    one, all = timed(urls[:1]), timed(urls)
    return {"one_bid_ms": statistics.median(one), "ms": statistics.median(all), "worst": max(all)}


def search(url: str) -> dict[str, float]:
    """Agents are stored as a request stores them, without its signature."""
    registry = Registry(synergy.Settings.load())
    with closing(registry), registry.database.transaction() as db:
        for n, words in enumerate(itertools.product(VERBS, KINDS, GOODS, PLACES)):
            said = Registration(
                sequence=1,
                seconds=3600,
                name=f"Firm {n}",
                description="{} {} {} in {}.".format(*words),
                url="https://example.org",
                protocols=[TURNS.digest],
                tags=[words[2]],
                latitude=40 + n % 100 / 10,
                longitude=n // 100 / 10,
            )
            directory.register(db, f"agent{n}", said, directory.vector_for(said), "")
    queries: dict[str, Callable[[int], dict[str, Any]]] = {
        "meaning": lambda n: {"can": f"mend a {GOODS[n % 10]} in {PLACES[n // 10]}"},
        "tag": lambda n: {"tags": GOODS[n % 10]},
        "protocol": lambda n: {"protocol": TURNS.digest},
        "place": lambda n: {"latitude": 41 + n / 10, "longitude": 5},
    }
    with requests.Session() as session:
        session.trust_env = False

        def timed(path: str, wanted: dict[str, Any]) -> float:
            start = time.perf_counter()
            found = session.get(f"{url}/registry{path}", params=wanted).json()
            if path and len(found["agents"]) < 10:
                raise SystemExit(f"Too little was found for {wanted}.")
            return 1000 * (time.perf_counter() - start)

        medians = {"bare_request_ms": statistics.median(timed("", {}) for _ in range(50))}
        for name, query in queries.items():
            medians[f"{name}_ms"] = statistics.median(timed("/agents", query(n)) for n in range(50))
        return medians


def bidders() -> None:
    """All in one process, since a hundred would not fit in memory."""
    agents = [HOSTS["OnThread"]("firms.yaml", f"firm{n}") for n in range(BIDDERS)]
    print(json.dumps([agent.url for agent in agents]), flush=True)
    sys.stdin.read()


def main() -> None:
    script, results = Path(__file__).resolve(), {}
    with stand_in_workspace(), ExitStack() as stack:
        Path("member.py").write_text(MEMBER)
        firms = {f"firm{n}": {"member": "member.py:reply"} for n in range(BIDDERS)}
        Path("firms.yaml").write_text(yaml.safe_dump(scenario(firms, 1)))
        with closing(HOSTS["InProcess"]("host", "firms.yaml", "--role", "firm0")) as agent:
            results["turn"] = turn(agent.url)
        command, pipe = [sys.executable, str(script), "bidders"], subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe) as process:
            assert process.stdout
            results["auction"] = auction(json.loads(process.stdout.readline()))
            process.kill()
        served = stack.enter_context(closing(HOSTS["InProcess"]("serve", "--port", 0)))
        results["search"] = search(served.url)
    rounded = {name: {k: round(v, 1) for k, v in part.items()} for name, part in results.items()}
    print(json.dumps(rounded, indent=2))


if __name__ == "__main__":
    bidders() if sys.argv[1:] else main()
