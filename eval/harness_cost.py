"""What `compare` itself costs for each item, with a stand-in model that answers at once."""

import argparse
import json
import tempfile
import threading
import time
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import synergy

REPLY = json.dumps(
    {
        "choices": [{"message": {"role": "assistant", "content": '{"answer": "Yes"}'}}],
        "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
    }
).encode()


class Instant(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(REPLY)))
        self.end_headers()
        self.wfile.write(REPLY)

    def log_message(self, format: str, *args: object) -> None:
        pass


def per_item(items: int, settings: synergy.Settings, seed: int) -> float:
    """Milliseconds for all of it: making the items, calls, the cache, statistics and files."""
    start = time.monotonic()
    result = synergy.compare(
        suite="policies",
        systems=["direct"],
        limit=items,
        seed=seed,
        concurrency=1,
        settings=settings,
    )
    elapsed = time.monotonic() - start
    if result.systems["direct"].failed or result.systems["direct"].unreadable:
        raise SystemExit("Some calls failed, so the time means nothing.")
    return 1000 * elapsed / items


def bare_request(times: int, url: str) -> float:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    start = time.monotonic()
    for _ in range(times):
        with opener.open(url, b"{}") as response:
            response.read()
    return 1000 * (time.monotonic() - start) / times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=1000)
    parser.add_argument("--out", type=Path, default=Path(__file__).parent / "results/harness.json")
    args = parser.parse_args()
    server = ThreadingHTTPServer(("127.0.0.1", 0), Instant)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/v1"
    with tempfile.TemporaryDirectory() as home:
        settings = synergy.Settings(home=Path(home), model="openai:instant", openai_base_url=url)
        per_item(1, settings, seed=0)  # Imports are paid once, not for each item.
        fresh, repeat = (per_item(args.items, settings, seed=1) for _ in range(2))
    bare = bare_request(args.items, url)
    results = {
        "items": args.items,
        "ms_per_item": round(fresh, 1),
        "ms_per_cached_item": round(repeat, 1),
        "times_bare_request": round(fresh / bare, 1),
    }
    args.out.parent.mkdir(parents=True, exist_ok=True)
    args.out.write_text(json.dumps(results, indent=2) + "\n")
    print(args.out.read_text())


if __name__ == "__main__":
    main()
