"""Runs on workers and real stores, while workers are killed, stores crash and the model fails."""

import argparse
import json
import os
import random
import re
import secrets
import signal
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from rig import Workers, from_tests, stand_in_workspace
from soak_checks import MEMBERS, Audit, Outside
from soak_model import TIMEOUT, Model, fee_of, has_table

import synergy
from synergy.journal import events as ev
from synergy.journal.opening import open_journal

TOOLS = [f"{Path(__file__).resolve().with_name('soak_tools.py')}:{n}" for n in ("quote", "book")]
SCENARIO: dict[str, Any] = {
    "boss": "lee",
    "roles": {"lee": {"title": "lead"}}
    | {name.lower(): {"title": "analyst", "tools": TOOLS} for name in MEMBERS},
    "phases": [{"name": "review", "goal": "Find out what the port costs.", "hear_everyone": True}],
}
KILLS = ["kill", "kill in quote", "kill in book"]
IN_FLIGHT = 20
PATIENCE = 600
"""Seconds in which some run must finish."""


class Ledger:
    """The file in which the tools note their calls."""

    def __init__(self) -> None:
        (file := Path("ledger").resolve()).touch()
        os.environ["SOAK_LEDGER"], self._file = str(file), file
        self._read, self.receipts = 0, defaultdict[str, list[str]](list)

    def news(self) -> list[dict[str, Any]]:
        with self._file.open("rb") as file:
            file.seek(self._read)
            whole = [line for line in file if line.endswith(b"\n")]
        self._read += sum(map(len, whole))
        for line in (lines := [json.loads(line) for line in whole]):
            self.receipts[line["reference"]].append(line["receipt"])
        return lines


class Soak:
    def __init__(self, seed: int, stores: dict[str, Any], stack: ExitStack) -> None:
        self.dice, self.stores, self.key = random.Random(seed), stores, secrets.token_hex(16)
        self.model, self.ledger, self.faults = Model(seed), Ledger(), Counter[str]()
        self.team = synergy.build_team(**SCENARIO)
        self.brief_team = synergy.build_team(**SCENARIO, decision=None)
        self.journal = open_journal(self.team.settings)
        self.workers = stack.enter_context(closing(Workers(3, 4, self._own_key)))
        self.live, self.over = dict[int, synergy.Run](), dict[int, synergy.Run]()
        self.seen, self.answers = dict[int, list[str]](), defaultdict[int, list[Any]](list)
        self.reasons, self.problems = Counter[str](), set[str]()
        self._pids, self.is_cut_short = dict[str, int](), False

    def _own_key(self) -> dict[str, str]:
        return {"OPENAI_API_KEY": f"sk-{self.key}{secrets.token_hex(4)}"}

    def run(self, count: int) -> None:
        """A fault comes for every 25 runs that finish, or sooner in a short soak."""
        faults, gap, moved = self._faults(), min(25, count / 10), time.monotonic()
        while len(self.over) < count and time.monotonic() < moved + PATIENCE:
            if self.is_cut_short:
                count = len(self.live) + len(self.over)
            self._supervise()
            self._pids |= {w.env["OPENAI_API_KEY"]: w.process.pid for w in self.workers.all}
            while len(self.live) < IN_FLIGHT and (n := len(self.live) + len(self.over)) < count:
                self._submit(n)
            for n in list(self.live):
                if self._attend(n):
                    self.over[n], moved = self.live.pop(n), time.monotonic()
                    self.audit(n)
            if self.live and len(self.over) >= gap * self.faults.total() + 1:
                self._wreak(kind := next(faults))
                print(len(self.over), "finished;", kind, sorted(self.problems), file=sys.stderr)
            else:
                time.sleep(2)
        self.problems |= {f"soak{n} never finished" for n in self.live}

    def _supervise(self) -> None:
        """A worker that starts while Postgres is down says so and exits. No other may."""
        for place, worker in enumerate(self.workers.all):
            if worker.process.poll() is not None:
                said = worker.process.stdout.read().decode()
                if said.startswith('{"worker"') or "Postgres" not in said:
                    self.problems.add(f"a worker gave up: {said}")
                self.workers.replace(place)

    def _submit(self, n: int) -> None:
        file = Path(f"ferry{n}", "fees.csv" if has_table(n) else "fees.md")
        file.parent.mkdir()
        rows = f"port,fee\nOban,{fee_of(n)}\nPier {n},300\n"
        file.write_text(rows if has_table(n) else f"Pier {n} costs ${fee_of(n)} a day.")
        team = self.team if has_table(n) else self.brief_team  # Only the first writes a memo.
        run = team.start(f"We must pick a port for ferry {n}.", docs=[file], id=f"soak{n}")
        self.live[n] = run.submit()

    def _attend(self, n: int) -> bool:
        """Answers the run if it waits, and resumes it if it failed. True once it is finished."""
        run, is_live = self.live[n], self.journal.is_live(f"soak{n}")
        self._compare_digests(n)
        if is_live:
            return False
        result = run.result()
        if result.status == "finished":
            run.write_report()
            return True
        if (pause := result.waiting) and pause.call:
            approve = self.dice.random() < (0.95 if pause.call.attempt == 1 else 0.5)
            self.answers[n].append((pause, approve))
            run.resume(approve=approve).submit()
        else:
            self.reasons[re.sub(r":\d{4,5}\b", "", f"{result.status}: {result.stop_reason}")] += 1
            self.problems |= {f"soak{n} was dropped"} if result.status != "failed" else set()
            self.model.failed.add(n)
            run.resume().submit()
        return False

    def _compare_digests(self, n: int) -> None:
        digests, before = self.journal.digests(f"soak{n}"), self.seen.get(n, [])
        if digests[: len(before)] != before or (n in self.over and digests != before):
            self.problems.add(f"soak{n} lost or changed an event")
        self.seen[n] = digests

    def audit(self, n: int) -> Audit:
        self._compare_digests(n)
        self.ledger.news()
        outside = Outside(self.model.requests[n], self.ledger.receipts, self._pids, self.answers[n])
        audit = Audit(entries := self.journal.read(f"soak{n}"), outside)
        if new := {f"soak{n} {problem}" for problem in audit.problems} - self.problems:
            print(new, *entries, *outside.requests, *outside.answers, sep="\n", file=sys.stderr)
            self.problems |= new
        return audit

    def _faults(self) -> Iterator[str]:
        while True:
            yield from self.dice.sample(kinds := [*KILLS, "stall", *self.stores], len(kinds))

    def _wreak(self, kind: str) -> None:
        victim = self.dice.randrange(len(self.workers.all))
        if kind in self.stores:
            self.stores[kind].kill()
            time.sleep(self.dice.uniform(1, 5))
            self.stores[kind].start()
        elif kind == "stall":
            process = self.workers.all[self._caught_in("quote", victim)].process
            process.send_signal(signal.SIGSTOP)
            pause = 2 * self.team.settings.lease
            threading.Timer(pause, process.send_signal, [signal.SIGCONT]).start()
        else:
            tool = kind.partition(" in ")[2]
            self.workers.replace(self._caught_in(tool, victim) if tool else victim)
        self.faults[kind] += 1

    def _caught_in(self, tool: str, otherwise: int) -> int:
        """The worker that is in the middle of such a call, if one comes soon."""
        self.ledger.news()
        pids = [worker.process.pid for worker in self.workers.all]
        for tick in range(1200):
            for line in self.ledger.news():
                if line["tool"] == tool and line["pid"] in pids:
                    return pids.index(line["pid"])
            if tick % 40 == 0:  # A booking needs its approval.
                for n in self.live:
                    if not self.journal.is_live(f"soak{n}") and self.live[n].result().waiting:
                        self._attend(n)
            time.sleep(0.05)
        return otherwise

    def outcome(self) -> dict[str, Any]:
        audits = [self.audit(n) for n in self.over]
        self._check_graph()
        counts = sum((audit.counts for audit in audits), Counter[str]())
        wrong = len({found[0] for text in self.problems if (found := re.match(r"soak\d+", text))})
        runs = len(self.over) + len(self.live)
        if self.ledger.receipts.keys() - {name for a in audits for name in a.references}:
            self.problems.add("a tool ran for a reply that no journal has")
        tried = counts + self.faults
        tried["cut_off_asked_again"] = sum(n for k, n in counts.items() if "asked_again" in k)
        needed = [*KILLS, "stall", *self.stores, "runs_taken_over", "runs_failed_and_resumed"]
        needed += ["cut_off_and_made_again", "cut_off_asked_again"]
        return {
            "finished": len(self.over),
            "faults": self.faults,
            "model_calls": self.model.counts,
            "counts": dict(sorted(counts.items())),
            "reasons": self.reasons,
            "runs_with_a_problem": wrong,
            "their_rate_at_most_95": None if wrong else round(1 - 0.05 ** (1 / runs), 5),
            "problems": sorted(self.problems) + [f"no {k}" for k in needed if not tried[k]],
        }

    def _check_graph(self) -> None:
        rows = self.stores["neo4j"].query("MATCH (c:Claim) RETURN c.synergy_run, c.id")
        stored = Counter((run.partition(".")[0], id) for run, id in rows)
        for run in self.over.values():
            said = (event for event in run.events() if isinstance(event, ev.Contributed))
            if {stored[run.id, claim.id] for event in said for claim in event.claims} != {1}:
                self.problems.add(f"{run.id} has a claim that is not in Neo4j just once")


def open_stores(stack: ExitStack) -> dict[str, Any]:
    servers, folder = from_tests("servers"), stack.enter_context(tempfile.TemporaryDirectory())
    postgres, chroma = (stack.enter_context(closing(servers[n]())) for n in ("Postgres", "Chroma"))
    stack.callback((graph := from_tests("neo4j_server")["Neo4jServer"](folder)).kill)
    for store in (stores := {"postgres": postgres, "chroma": chroma, "neo4j": graph}).values():
        store.start()
    os.environ.update(
        SYNERGY_DATABASE_URL=postgres.new_database(),
        SYNERGY_CHROMA_URL=chroma.url,
        NEO4J_URI=graph.uri,
        NEO4J_PASSWORD=graph.password,
        SYNERGY_TIMEOUT=str(TIMEOUT),
    )
    return stores


def leaks(soak: Soak) -> list[str]:
    postgres, graph = soak.stores["postgres"], soak.stores["neo4j"]
    keys = [secret.encode() for secret in (soak.key, postgres.password, graph.password)]
    texts = {str(file): file.read_bytes() for file in Path().rglob("*") if file.is_file()}
    texts["Postgres"] = postgres.dump(os.environ["SYNERGY_DATABASE_URL"])
    found = [f"{name} holds a key" for name, text in texts.items() if any(k in text for k in keys)]
    return found + [
        f"{log} holds a traceback" for log in Path().glob("*/log") if "Traceback" in log.read_text()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    with stand_in_workspace() as server, ExitStack() as stack:
        soak, start = Soak(args.seed, open_stores(stack), stack), time.monotonic()
        server.script = lambda call: server.calls.clear() or soak.model(call)
        # SIGTERM starts no more runs, and checks those that there are.
        signal.signal(signal.SIGTERM, lambda *_: setattr(soak, "is_cut_short", True))
        soak.run(args.runs)
        found: dict[str, Any] = {"seconds": round(time.monotonic() - start), **soak.outcome()}
        soak.workers.close()
        found["problems"] += leaks(soak)
        if found["problems"]:
            for log in Path().glob("*/log"):
                print(log.read_text(), file=sys.stderr)
    print(json.dumps(vars(args) | found, indent=2))
    raise SystemExit(bool(found["problems"]))


if __name__ == "__main__":
    main()
