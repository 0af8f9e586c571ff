"""Runs on workers and real stores, while workers are killed, stores crash and the model fails."""

import argparse
import json
import os
import random
import secrets
import signal
import tempfile
import threading
import time
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from rig import Workers, from_tests, stand_in_workspace

import synergy
from synergy.journal import events as ev
from synergy.journal.opening import open_journal

STANDIN, SERVERS = from_tests("standin"), from_tests("servers")
MEMBERS = ["Ann", "Bo", "Cy"]
SCENARIO: dict[str, Any] = {
    "boss": "lee",
    "roles": {name.lower(): {"title": "analyst"} for name in ("Lee", *MEMBERS)},
    "phases": [{"name": "review", "goal": "Find out what the port costs.", "hear_everyone": True}],
}
TIMEOUT = 3


class Faults:
    """A tenth of the calls. A failing one echoes the key, as some servers do."""

    def __init__(self, seed: int, key: str) -> None:
        self._dice, self._key, self.counts = random.Random(seed), key, Counter[str]()

    def __call__(self, call: Any) -> object:
        kind = self._dice.choices(["good", "failed", "stalled", "nonsense"], [27, 1, 1, 1])[0]
        self.counts[kind] += 1
        if kind == "stalled":
            time.sleep(TIMEOUT + 1)
        if kind == "failed":
            return STANDIN["refusal"](self._dice.choice([429, 500, 503]), f"No: {self._key}")
        if kind == "nonsense":
            cut = STANDIN["Raw"](body=STANDIN["completion"]("Half.", 1), cut=True)
            return self._dice.choice(["", "{]\0", '{"a": 1}', STANDIN["Raw"](body="<p>"), cut])
        return None


def wreak(
    workers: Workers, stores: dict[str, Any], seed: int, over: threading.Event
) -> Counter[str]:
    """One fault every 10 to 30 seconds, each kind in a shuffled round."""
    dice, done = random.Random(seed), Counter[str]()
    while True:
        for kind in dice.sample(kinds := ["kill", "kill", "kill", "stall", *stores], len(kinds)):
            if over.wait(dice.uniform(10, 30)):
                return done
            victim = dice.randrange(len(workers.all))
            if kind == "kill":
                workers.replace(victim)
            elif kind == "stall":
                workers.all[victim].process.send_signal(signal.SIGSTOP)
                time.sleep(2 * int(os.environ["SYNERGY_LEASE"]))
                workers.all[victim].process.send_signal(signal.SIGCONT)
            else:
                stores[kind].kill()
                time.sleep(dice.uniform(1, 5))
                stores[kind].start()
            done[kind] += 1


def problems(run: synergy.Run, seen: list[str], graph: Any) -> list[str]:
    """`seen` is its journal's digests at some moment of the soak."""
    result, events, found = run.result(), run.events(), []
    digests = open_journal(run.settings).digests(run.id)
    given = [event.turn for event in events if isinstance(event, ev.Assigned)]
    over = [event.turn for event in events if isinstance(event, ev.Contributed | ev.TurnFailed)]
    if result.status != "finished" and not (result.status == "failed" and result.stop_reason):
        found.append("did not end, or did not say why")
    if "unexpected" in (result.stop_reason or "").lower():
        found.append("met a bug")
    if digests[: len(seen)] != seen:
        found.append("lost or changed an event")
    if given != list(range(1, len(given) + 1)) or len(set(over)) != len(over):
        found.append("doubled a turn")
    if result.status == "finished":
        if sorted(over) != given or sorted(turn.member for turn in result.turns) != MEMBERS:
            found.append("lost or doubled a turn")
        query = "MATCH (c:Claim) WHERE c.synergy_run STARTS WITH $run RETURN c.id"
        stored = Counter(id for (id,) in graph.query(query, run=f"{run.id}."))
        if {stored[claim.id] for claim in result.claims if claim.by in MEMBERS} != {1}:
            found.append("has a claim that is not in Neo4j just once")
    return [f"{run.id} {problem}" for problem in found]


def soak(count: int, seed: int, model: Any, stack: ExitStack) -> dict[str, object]:
    postgres, chroma = (stack.enter_context(closing(SERVERS[n]())) for n in ("Postgres", "Chroma"))
    graph = from_tests("neo4j_server")["Neo4jServer"](
        stack.enter_context(tempfile.TemporaryDirectory())
    )
    stack.callback(graph.kill)
    for store in (stores := {"postgres": postgres, "chroma": chroma, "neo4j": graph}).values():
        store.start()
    model.script = faults = Faults(seed, key := f"sk-{secrets.token_hex(16)}")
    os.environ.update(
        SYNERGY_DATABASE_URL=(url := postgres.new_database()),
        SYNERGY_CHROMA_URL=chroma.url,
        NEO4J_URI=graph.uri,
        NEO4J_PASSWORD=graph.password,
        OPENAI_API_KEY=key,
        SYNERGY_TIMEOUT=str(TIMEOUT),
        SYNERGY_LEASE="6",
    )
    team, runs, start = synergy.build_team(**SCENARIO), [], time.monotonic()
    for n in range(count):
        (fees := Path(f"fees{n}.md")).write_text(f"Port {n} costs ${400 + n} a day.")
        runs.append(team.start("We must pick a port.", docs=[fees], id=f"soak{n}").submit())
    workers, over = stack.enter_context(closing(Workers(3, 4))), threading.Event()
    done: list[Counter[str]] = []
    chaos = threading.Thread(target=lambda: done.append(wreak(workers, stores, seed, over)))
    chaos.start()
    journal, seen = open_journal(team.settings), dict[str, list[str]]()
    try:
        while left := [run.id for run in runs if journal.is_live(run.id)]:
            if time.monotonic() > start + 15 * count + 300:
                break
            for id in left[:24]:
                if (digests := journal.digests(id))[: len(seen.get(id, []))] == seen.get(id, []):
                    seen[id] = digests
            time.sleep(3)
    finally:
        over.set()
        chaos.join()
    seconds, results = time.monotonic() - start, [run.write_report() for run in runs]
    texts = [file.read_bytes() for file in Path().rglob("*") if file.is_file()]
    texts.append(postgres.dump(url))
    keys = [secret.encode() for secret in (key, postgres.password, graph.password)]
    pickups = [sum(isinstance(event, ev.PickedUp) for event in run.events()) for run in runs]
    found = [p for run in runs for p in problems(run, seen.get(run.id, []), graph)]
    found += [f"no fault of {kind}" for kind in ("kill", "stall", *stores) if not done[0][kind]]
    found += ["no run was taken over"] * (max(pickups) < 2)
    found += ["over 5% failed"] * (sum(r.status != "finished" for r in results) > count / 20)
    return {
        "seconds": round(seconds),
        "faults": done[0],
        "calls": faults.counts,
        "statuses": Counter(result.status for result in results),
        "reasons": Counter(result.stop_reason for result in results if result.stop_reason),
        "turns": sum(len(result.turns) for result in results),
        "runs_picked_up_again": sum(n > 1 for n in pickups),
        "problems": found,
        "files_with_a_key": sum(any(key in text for key in keys) for text in texts),
        "tracebacks_in_logs": sum(f.read_text().count("Traceback") for f in Path().glob("*/log")),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    with stand_in_workspace() as model, ExitStack() as stack:
        found = soak(args.runs, args.seed, model, stack)
        if (
            is_wrong := found["problems"]
            or found["files_with_a_key"]
            or found["tracebacks_in_logs"]
        ):
            os.system("tail -n 60 */log >&2")
    print(json.dumps(vars(args) | found, indent=2))
    raise SystemExit(bool(is_wrong))


if __name__ == "__main__":
    main()
