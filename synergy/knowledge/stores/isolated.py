"""Outside Cypher on an embedded copy in a child process, as ladybug's timeout can overrun."""

import json
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

import psutil

from synergy.errors import InputError
from synergy.knowledge.stores.edges import Edge, add
from synergy.knowledge.stores.embedded import Embedded
from synergy.knowledge.stores.store import GraphStore
from synergy.records import Claim, Record, Source, Table

_MORE_MEMORY = 2**30


class _Request(Record):
    claims: Sequence[Claim]
    sources: Mapping[str, Source]
    edges: Sequence[Edge]
    cypher: str
    most: int


def run(
    claims: Sequence[Claim],
    sources: Mapping[str, Source],
    edges: Sequence[Edge],
    cypher: str,
    most: int,
    seconds: float,
) -> Table:
    cited = {source: sources[source] for claim in claims for source in claim.sources}
    request = _Request(claims=claims, sources=cited, edges=edges, cypher=cypher, most=most)
    child = subprocess.Popen(
        [sys.executable, "-m", __name__],
        cwd=Path(__file__).parents[3],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )
    assert child.stdin and child.stdout
    with ThreadPoolExecutor(1) as pool, child:
        try:
            child.stdin.write(request.model_dump_json().encode())
            child.stdin.close()
            child.stdout.readline()  # The graph is built, and the limits count from here.
            reply = pool.submit(child.stdout.read)
            with suppress(psutil.Error):
                memory, deadline = psutil.Process(child.pid).memory_info, time.monotonic() + seconds
                allowed = memory().rss + _MORE_MEMORY
                while not wait([reply], 0.02).done:
                    if time.monotonic() > deadline or memory().rss > allowed:
                        raise InputError(f"The query took longer than {seconds:g} s, or 1 GB.")
            found = json.loads(reply.result() or '{"error": "The query crashed the engine."}')
        finally:
            child.kill()
    if "error" in found:
        raise InputError(found["error"])
    return Table.model_validate(found)


def _serve() -> None:
    request = _Request.model_validate_json(sys.stdin.buffer.read())
    store = GraphStore(Embedded(), "")
    store.put(request.claims, request.sources)
    add(store, request.edges)
    print(flush=True)
    try:
        reply = store.engine.table(request.cypher, {}, request.most, 0).model_dump(mode="json")
    except InputError as error:
        reply = {"error": str(error)}
    print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    _serve()
