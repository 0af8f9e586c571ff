"""How soon viewers get a live run's events, and how fast pages open and change in Chromium."""

import argparse
import asyncio
import json
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import requests
from actor import Actor
from call import Json
from loopback import Session, StandIn
from playwright.sync_api import Page, sync_playwright
from team_files import write_routed
from trial import environment

_SHORT = 6
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]
_PAINTED = (
    "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
)


@contextmanager
def serving(model: StandIn, folder: Path, turns: int, **settings: str) -> Iterator[str]:
    command = [sys.executable, "-m", "synergy", "serve", "--json", "--port", "0", "--scenario"]
    with subprocess.Popen(
        [*command, write_routed(folder, turns, with_report=False)],
        cwd=folder,
        env=environment(model.url, folder / "home") | settings,
        stdout=subprocess.PIPE,
    ) as process:
        try:
            assert process.stdout
            yield json.loads(process.stdout.readline())["url"]
        finally:
            process.terminate()


async def view(url: str, id: str) -> list[tuple[float, bytes]]:
    """Parsed afterwards, since real viewers do not share the server's cores."""
    address, received = urlsplit(url), []
    reader, writer = await asyncio.open_connection(address.hostname, address.port, limit=2**26)
    writer.write(f"GET /api/runs/{id}/stream HTTP/1.1\r\nHost: {address.netloc}\r\n\r\n".encode())
    while line := await reader.readline():
        if line.startswith(b"data: "):
            received.append((time.time(), line[6:]))
            if b'"status":"running"' not in line:
                break
    writer.close()
    return received


async def watch(url: str, id: str, turns: int, viewers: int) -> Json:
    """The run works in the server's own process, which is the harder case."""
    requests.post(f"{url}/api/runs", json={"scenario": "peers", "id": id}).raise_for_status()
    delays = []
    for received in await asyncio.gather(*(view(url, id) for _ in range(viewers))):
        moments = [(at, json.loads(data)["moments"]) for at, data in received]
        if (seen := sum(m["kind"] == "turn" for _, some in moments for m in some)) != turns:
            raise SystemExit(f"A viewer saw {seen} turns, not {turns}.")
        delays += [1000 * (at - m["at"]) for at, some in moments[1:] for m in some]
    return {
        "viewers": viewers,
        "deliveries": len(delays),
        "median_ms": round(statistics.median(delays)),
        "p99_ms": round(statistics.quantiles(delays, n=100, method="inclusive")[-1]),
        "worst_ms": round(max(delays)),
        "share_within_200_ms": round(sum(delay <= 200 for delay in delays) / len(delays), 4),
    }


@contextmanager
def pages(count: int) -> Iterator[Iterator[Page]]:
    """One after the other, each with an empty browser cache."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_QUIET)

        def fresh() -> Iterator[Page]:
            for _ in range(count):
                with closing(browser.new_page()) as page:
                    page.goto("about:blank")
                    time.sleep(1)  # The browser's own start is not the page's.
                    yield page

        yield fresh()


def painted(page: Page, selector: str, text: str) -> float:
    """Seconds since the page began to load."""
    holds = "([selector, text]) => document.querySelector(selector)?.textContent.includes(text)"
    page.wait_for_function(holds, arg=[selector, text], timeout=120_000)
    return float(page.evaluate(_PAINTED)) / 1000


def openings(address: str, selector: str, text: str) -> Json:
    seconds = []
    with pages(4) as fresh:
        for page in fresh:
            page.goto(address, wait_until="commit")
            seconds.append(painted(page, selector, text))
    return _first_and_later(seconds, "open")


def corrections(address: str) -> Json:
    """From the press of Replace, and of Undo, until the headline is the new one."""
    made, undone = list[float](), list[float]()
    with pages(4) as fresh:
        for page in fresh:
            page.goto(address)
            page.get_by_role("textbox", name="Message").fill("30% of users use the app every week.")
            page.keyboard.press("Enter")
            for name, headline, seconds in (
                ("Replace", "Test further", made),
                ("Undo", "Persevere", undone),
            ):
                button = page.get_by_role("button", name=name, exact=True)
                button.wait_for(timeout=120_000)
                start = button.evaluate("button => (button.click(), performance.now())") / 1000
                seconds.append(painted(page, ".headline", headline) - start)
    return _first_and_later(made, "correction") | _first_and_later(undone, "undo")


def _first_and_later(seconds: list[float], name: str) -> Json:
    later = statistics.median(seconds[1:])
    return {f"first_{name}_s": round(seconds[0], 2), f"next_{name}_s": round(later, 2)}


def copy_run(id: str, copies: int, folder: Path) -> None:
    with closing(sqlite3.connect(folder / "home" / "journal.sqlite")) as db, db:
        query = """INSERT INTO events (run, key, at, body)
            SELECT ?, key, at, body FROM events WHERE run = ? ORDER BY seq"""
        db.executemany(query, ((f"copy-{n}", id) for n in range(copies)))


def memos(model: StandIn, folder: Path, runs: int) -> Json:
    """Of lean-startup's example. Under the small profile, no model reads a correction."""
    model.session = Session(Actor(30, seed=1, cites=False))
    small = partial(serving, model, folder, _SHORT, SYNERGY_PROFILE="small")
    with small() as url:
        requests.post(f"{url}/api/runs", json={"scenario": "lean-startup", "id": "memo"})
        asyncio.run(view(url, "memo"))
        before = requests.get(f"{url}/api/runs/memo").json()
    with small() as url:
        alone = openings(f"{url}/#/runs/memo", ".headline", "Persevere")
    copy_run("memo", runs - 1, folder)
    with small() as url:
        among = openings(f"{url}/#/runs/memo", ".headline", "Persevere")
        listed = openings(url, ".rows", "Persevere")
        searches = [requests.get(f"{url}/api/runs?words=memo").elapsed for _ in range(4)]
        among |= corrections(f"{url}/#/runs/memo")
        if requests.get(f"{url}/api/runs/memo").json()["usage"] != before["usage"]:
            raise SystemExit("A correction called the model.")
    listed |= _first_and_later([taken.total_seconds() for taken in searches], "search")
    return {
        "turns": len(before["turns"]),
        "runs": runs,
        "alone": alone,
        "among": among,
        "list": listed,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=600)
    parser.add_argument("--viewers", type=int, default=50)
    parser.add_argument("--folder", type=Path, help="Keep the workspace here.")
    parser.add_argument("--runs", type=int, default=1000, help="In the workspace of the memo.")
    parser.add_argument("--only", choices=["memo", "turns"])
    args, model, results = parser.parse_args(), StandIn(), {}
    with tempfile.TemporaryDirectory() as temporary:
        folder = args.folder or Path(temporary)
        if args.only != "turns":
            (folder / "memo").mkdir(parents=True)
            results["memo"] = memos(model, folder / "memo", args.runs)
        lengths = ("short", _SHORT, 1), ("long", args.turns, args.viewers)
        for id, turns, viewers in () if args.only == "memo" else lengths:
            model.session = Session(Actor(turns, seed=1, cites=False))
            with serving(model, folder, turns) as url:
                live = asyncio.run(watch(url, id, turns, viewers))
            with serving(model, folder, turns) as url:  # One that has never read the run.
                opening = openings(f"{url}/#/runs/{id}/turns", ".moments", f"Turn {turns}")
            results[id] = {"turns": turns, **live} | opening
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
