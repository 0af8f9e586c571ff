"""How soon viewers get a live run's events, and how fast a long run opens in Chromium."""

import argparse
import asyncio
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import requests
from actor import Actor
from call import Json
from loopback import Session, StandIn
from playwright.sync_api import sync_playwright
from team_files import write_routed
from trial import environment

_SHORT = 6
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]


@contextmanager
def serving(model: StandIn, folder: Path, turns: int) -> Iterator[str]:
    command = [sys.executable, "-m", "synergy", "serve", "--json", "--port", "0", "--scenario"]
    with subprocess.Popen(
        [*command, write_routed(folder, turns)],
        cwd=folder,
        env=environment(model.url, folder / "home"),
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


def openings(url: str, id: str, turns: int) -> list[float]:
    """Seconds until the last turn is painted, each time with an empty browser cache."""
    seconds = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_QUIET)
        for _ in range(6):
            page = browser.new_page()
            page.goto("about:blank")
            time.sleep(1)  # The browser's own start is not the page's.
            page.goto(f"{url}/#/runs/{id}", wait_until="commit")
            page.wait_for_function(
                "text => document.querySelector('.moments')?.textContent.includes(text)",
                arg=f"Turn {turns}",
            )
            painted = (
                "new Promise(done => requestAnimationFrame("
                "() => setTimeout(() => done(performance.now()))))"
            )
            seconds.append(page.evaluate(painted) / 1000)
            page.close()
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=600)
    parser.add_argument("--viewers", type=int, default=50)
    parser.add_argument("--folder", type=Path, help="Keep the workspace here.")
    args, model, results = parser.parse_args(), StandIn(), {}
    with tempfile.TemporaryDirectory() as temporary:
        folder = args.folder or Path(temporary)
        for id, turns, viewers in (("short", _SHORT, 1), ("long", args.turns, args.viewers)):
            model.session = Session(Actor(turns, seed=1))
            with serving(model, folder, turns) as url:
                live = asyncio.run(watch(url, id, turns, viewers))
            with serving(model, folder, turns) as url:  # One that has never read the run.
                first, *again = openings(url, id, turns)
            opening = {"first_open_s": first, "next_open_s": statistics.median(again)}
            results[id] = {"turns": turns, **live} | {k: round(v, 2) for k, v in opening.items()}
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
