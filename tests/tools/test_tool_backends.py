import asyncio
import itertools
import json
import re
import socket
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import date
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Annotated, Literal

import jsonschema
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, Field

from synergy.errors import HangError, InputError, ToolError
from synergy.plugins.guard import Guard
from synergy.tools import Tool
from synergy.tools.arguments import check_arguments, filled, shape_for
from synergy.tools.functions import function_tool, side_effects
from synergy.tools.results import LONGEST, NOTHING, as_text
from synergy.tools.servers import check_installed, server_tools

SERVER = str(Path(__file__).parents[1] / "mcp_server.py")
SECRET = "s3cret_value/1"


class Place(BaseModel):
    city: str
    floor: int = 0


class Node(BaseModel):
    name: str
    children: list["Node"] = []


@dataclass
class Reading:
    error_count: int


def tool_of(function, **options):
    return function_tool(function, Guard("The tool", 30), **options)


def call(function, /, seconds=30, **arguments):
    with closing(Guard("The tool", seconds)) as guard:
        return asyncio.run(function_tool(function, guard).run(arguments))


def test_a_function_gives_its_name_description_and_schema():
    def look_up(item: Annotated[str, Field(description="What.")], note, count: int = 3):
        """Finds an item
        in stock.

        More.
        """

    tool = tool_of(look_up)
    assert (tool.name, tool.description) == ("look_up", "Finds an item in stock.")
    assert tool.schema["required"] == ["item", "note"]
    assert tool.schema["properties"]["item"]["description"] == "What."
    assert "type" not in tool.schema["properties"]["note"]
    assert tool_of(lambda: 1).name == "lambda"


def test_arguments_are_coerced_and_defaults_kept():
    shared = []

    def plan(day: "date", to: Place, _x: int, schema=shared, n: int = Field(2, gt=0)) -> "Lost":  # noqa: F821
        return f"{day.year} {to.city} {_x + n} {schema is shared}"

    assert call(plan, day="2026-01-02", to={"city": "Oban"}, _x="4") == "2026 Oban 6 True"
    with pytest.raises(ToolError, match="Wrong arguments for plan: day"):
        call(plan, day="soon", to={"city": "Oban"}, _x=4)


def test_every_kind_of_callable_runs():
    class Doubler:
        async def __call__(self, n: int):
            """Doubles."""
            return n * 2

        def method(self, n: int, key=""):
            """Also doubles."""
            return f"{n * 2}{key}"

    bound = partial(Doubler().method, key="!")
    assert [call(f, n="2") for f in (Doubler(), Doubler().method, bound)] == ["4", "4", "4!"]
    assert (tool_of(Doubler()).name, tool_of(Doubler()).description) == ("Doubler", "Doubles.")
    assert (tool_of(bound).name, tool_of(bound).description) == ("method", "Also doubles.")
    with pytest.raises(ToolError, match="key"):
        call(bound, n=2, key="?")


def test_langchain_tools_run():
    from langchain_core.tools import Tool as Simple
    from langchain_core.tools import tool

    @tool("add up")
    @side_effects
    def add(a: int, b: int = 1):
        """Adds."""
        return {"sum": a + b}

    @side_effects
    @tool
    async def shout(text: str):
        """Shouts."""
        return text.upper()

    assert (tool_of(add).name, tool_of(add).schema["required"]) == ("add_up", ["a"])
    assert tool_of(add).side_effects and tool_of(shout).side_effects
    assert (call(add, a=2), call(shout, text="hi")) == ("sum: 3", "HI")
    simple = Simple("title", lambda text: text.title(), "Titles.")
    assert call(simple, **dict.fromkeys(tool_of(simple).schema["required"], "hi")) == "Hi"


def test_side_effects_follow_the_mark_unless_given():
    send = side_effects(lambda to, text: None)
    assert tool_of(send).side_effects and tool_of(partial(send, "Ann")).side_effects
    assert not tool_of(send, side_effects=False).side_effects
    assert not tool_of(lambda: 1).side_effects


def test_what_cannot_be_a_tool_is_refused_in_one_line():
    def opaque(lock: threading.Event): ...
    def unknown(x: "Lost"): ...  # noqa: F821

    for function, reason in [
        (lambda x, /: x, "x is positional-only"),
        (lambda *args, **options: 1, "none of its parameters"),
        (opaque, "the type of lock has no JSON form"),
        (unknown, "the type of x is unknown"),
        (Place, "not a function"),
        (3, "not a function"),
    ]:
        with pytest.raises(InputError, match=rf"\A.*{reason}.*\Z"):
            tool_of(function)


def test_a_function_that_raises_or_hangs(release):
    with pytest.raises(ToolError, match="ZeroDivisionError"):
        call(lambda: (1 / n for n in (1, 0)))
    with pytest.raises(HangError):
        call(lambda: release.wait(), seconds=0.05)


def test_generators_are_collected_up_to_a_bound():
    async def endless():
        for n in itertools.count():
            yield n

    assert call(lambda: ({"n": n} for n in (1, 2))) == "n: 1\nn: 2"
    for function in (endless, lambda: itertools.count()):
        assert call(function).endswith("\n999\n[The tool was stopped after 1,000 items.]")


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (" a_b\n\n{}", " a_b\n\n{}"),
        (
            {"p95_ms": 8, "db": {"is_up": True, "tags": []}},
            "p95 ms: 8\ndb is up: true\ndb tags: none",
        ),
        ([{"service": "api", "errors": 12}, {"a": [1, 2]}], "service: api; errors: 12\na: 1, 2"),
        ({"rows": [{"a": 1}, {"a": "x\ny"}]}, "rows: a: 1\nrows: a: x y"),
        (["a", 2, (3, 4)], "a\n2\n3, 4"),
        (Place(city="Oban"), "city: Oban\nfloor: 0"),
        ([Reading(3)], "error count: 3"),
        ({"b", "a"}, "a\nb"),
        (0, "0"),
        (b"\xff\xfe", "[2 bytes]"),
        ("a\0b\ud800", "ab?"),
        *[(empty, NOTHING) for empty in (None, "", " \n", [], {})],
    ],
    ids=itertools.count(),
)
def test_results_become_quotable_lines(value, text):
    assert as_text(value) == text


def test_database_rows_keep_their_column_names():
    with closing(sqlite3.connect(":memory:")) as database:
        database.row_factory = sqlite3.Row
        assert as_text(database.execute("select 1 as a, 2 as b").fetchall()) == "a: 1; b: 2"


def test_a_long_result_is_cut_between_lines():
    whole = "\n".join(f"Line {n} is here." for n in range(5000))
    kept, _, note = as_text(whole).rpartition("\n")
    assert whole.startswith(f"{kept}\n") and LONGEST - 200 < len(kept) < LONGEST
    assert note == f"[{len(whole) - len(kept):,} more characters were left out.]"


def test_monstrous_results_are_survived():
    loop, deep, wide = {"a": 1}, [], ["x"]
    loop["self"] = loop
    for _ in range(5000):
        deep, wide = [deep], [wide] * 9
    assert as_text(loop) == "a: 1\nself: …"
    assert "…" in as_text(deep)
    assert as_text(wide).endswith("more characters were left out.]")
    assert as_text([10**5000, 1]) == "[unreadable int]\n1"


TEXT = st.text(st.sampled_from("ab_ \n\0é\ud800"), max_size=8)
VALUES = st.recursive(
    st.none() | st.floats() | st.binary(max_size=4) | TEXT | TEXT.map(lambda text: text * 4000),
    lambda parts: st.lists(parts, max_size=3) | st.dictionaries(TEXT, parts, max_size=3),
    max_leaves=8,
)


@given(VALUES)
def test_any_result_is_short_clean_text_that_keeps_its_first_figure(value):
    text = as_text(value)
    assert text.strip() and len(text) <= LONGEST and b"\0" not in text.encode()
    assert as_text(text) == text
    assert as_text({"first": 4217, "rest": value}).startswith("first: 4217\nrest")


def with_schema(schema):
    return Tool("tool", "", schema, False, None)


def assert_strict(schema):
    allowed = "title description type enum anyOf items properties required additionalProperties"
    assert set(schema) <= {*allowed.split(), "format", "minimum", "maximum", "minItems", "maxItems"}
    assert ("type" in schema) != ("anyOf" in schema)
    parts = [*schema.get("anyOf", ()), *schema.get("properties", {}).values()]
    if schema.get("type") == "object":
        assert schema["additionalProperties"] is False
        assert schema["required"] == list(schema["properties"])
    for part in [schema["items"]] if schema.get("type") == "array" else parts:
        assert_strict(part)


def round_trip(tool, reply):
    shape = shape_for(tool.schema, "Arguments")
    schema = shape.model_json_schema()
    assert (schema["title"], schema["type"]) == ("Arguments", "object")
    assert_strict(schema)
    jsonschema.validate(reply, schema)
    arguments = filled(tool.schema, shape.model_validate(reply))
    check_arguments(tool, arguments)
    return arguments


def test_a_strict_reply_becomes_the_tools_arguments():
    def book(
        to: Place | None,
        via: list[Place] | None,
        note: str | None,
        fares: dict[str, float],
        seat: tuple[int, str],
        anything,
        kind: Literal["ferry"] = "ferry",
        code: Annotated[str, Field(pattern=r"\d+")] = "1",
    ): ...

    same = {"note": None, "seat": [1, "a"], "anything": [" x ", 2]}
    place, fares = {"city": "Oban", "floor": None}, [{"key": "adult", "value": 9.5}]
    reply = {"to": place, "via": [place], "fares": fares, "kind": None, "code": None}
    arguments = {"to": {"city": "Oban"}, "via": [{"city": "Oban"}], "fares": {"adult": 9.5}}
    assert round_trip(tool_of(book), same | reply) == same | arguments


def test_awkward_names_and_recursive_types_can_be_filled():
    names = dict.fromkeys(["schema", "json", "_x", "model_id", "from", "given", "title"], "v")
    schema = {"properties": {name: {"type": "string"} for name in names}}
    assert round_trip(with_schema(schema), names) == names
    assert round_trip(tool_of(lambda: 1), {}) == {}

    def plant(tree: Node): ...

    reply = {"tree": {"name": "a", "children": [{"name": "b", "children": None}]}}
    assert round_trip(tool_of(plant), reply) == {"tree": {"name": "a", "children": [{"name": "b"}]}}


@pytest.mark.parametrize(
    "part",
    [
        {"type": "text"},
        {"type": {}},
        {"$ref": "#/nowhere"},
        {"$ref": "#/properties/a"},
        {"enum": 3},
    ],
)
def test_a_faulty_schema_leaves_the_judgement_to_the_tool(part):
    assert round_trip(with_schema({"properties": {"a": part}}), {"a": "x"}) == {"a": "x"}


def test_wrong_arguments_get_a_one_line_reason():
    def order(count: int, to: Place | None = None): ...

    for arguments, reason in [
        ([], "must be an object"),
        ({}, "'count' is a required property"),
        ({"count": "many\n" * 500}, "count: .* is not of type 'integer'"),
        ({"count": float("nan")}, "plain JSON"),
        ({"count": 1, "cost": 2}, "'cost' was unexpected"),
    ]:
        with pytest.raises(ValueError, match=rf"\A.*{reason}.*\Z"):
            check_arguments(tool_of(order), arguments)


@contextmanager
def old_server(call_status=200, status=200):
    """Speaks the protocol of 2025, and keeps the method of each request."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append("GET")
            self.send_error(405)

        def do_POST(self):
            asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            seen.append(asked["method"])
            about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "old", "version": "1"}}
            result = {
                "initialize": {"protocolVersion": "2025-06-18", **about},
                "tools/list": {"tools": [{"name": "ping", "inputSchema": {"type": "object"}}]},
                "tools/call": {"content": [{"type": "text", "text": "pong"}]},
            }.get(asked["method"])
            code = call_status if asked["method"] == "tools/call" else status
            if code != 200 or not result:
                return self.send_error(code if code != 200 else 400)
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            reply = {"jsonrpc": "2.0", "id": asked["id"], "result": result}
            self.wfile.write(json.dumps(reply).encode())

        def log_message(self, *args): ...

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{http.server_port}/mcp", seen
        http.shutdown()


def test_a_remote_reference_is_not_fetched():
    with old_server() as (url, seen):
        tool = with_schema({"properties": {"a": {"$ref": url}}})
        assert round_trip(tool, {"a": 1}) == {"a": 1}
    assert not seen


def connect(**options):
    return server_tools(**{"folder": ".", "env": {}, "headers": {}, "seconds": 60} | options)


def use(work=None, **options):
    async def main():
        async with connect(**options) as tools:
            return await work({tool.name: tool for tool in tools}) if work else tools

    return asyncio.run(main())


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.01)


class Warehouse:
    def __init__(self, transport, folder):
        self.orders, self.hold, self.process = folder / "orders", folder / "hold", None
        self.orders.touch()
        self.env = {"ORDERS": str(self.orders), "HOLD": str(self.hold)}
        self.options = {"command": ["python", SERVER, "--extra"], "env": self.env}
        if transport == "http":
            with socket.create_server(("127.0.0.1", 0)) as free:
                self.port = free.getsockname()[1]
            self.options = {"url": f"http://127.0.0.1:{self.port}/mcp"}
            self.serve()

    def serve(self):
        command = [sys.executable, SERVER, str(self.port), "--extra"]
        self.process = subprocess.Popen(command, env=self.env)
        while self.process.poll() is None:
            with socket.socket() as probe:
                if not probe.connect_ex(("127.0.0.1", self.port)):
                    return
            time.sleep(0.02)

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()


@pytest.fixture(params=["stdio", "http"])
def warehouse(request, tmp_path):
    warehouse = Warehouse(request.param, tmp_path)
    yield warehouse
    warehouse.stop()


def test_a_servers_tools_are_listed_and_called(warehouse):
    async def work(tools):
        assert len(tools) == 10
        assert [name for name, tool in tools.items() if not tool.side_effects] == ["stock"]
        assert tools["order"].description == "Orders more of an item."
        order = round_trip(tools["order"], {"item": "rope", "count": 2})
        assert await asyncio.gather(
            tools["stock"].run({"item": "rope"}),
            tools["order"].run(order),
            tools["rows"].run({}),
            tools["echo"].run({"text": '{"unit_price": 12.50}'}),
            tools["echo"].run({"text": ""}),
            tools["picture"].run({}),
        ) == [
            "The warehouse holds 42 units of rope.",
            "The order for 2 units of rope was placed.",
            "service: api; error count: 12\nservice: db; error count: 0",
            "unit price: 12.50",
            NOTHING,
            "A chart.\n[Not shown: image image/png]",
        ]
        first = await tools["pid"].run({})
        for name, arguments, reason in [
            ("fail", {"reason": "No\nrope."}, "fail failed: .*No rope"),
            ("refuse", {}, "refuse failed: Not today"),
            ("echo", {"text": "\ud800"}, "plain JSON"),
        ]:
            with pytest.raises(ToolError, match=reason):
                await tools[name].run(arguments)
        assert await tools["pid"].run({}) == first

    use(work, **warehouse.options)
    assert warehouse.orders.read_text() == "2 rope\n"


def test_a_call_that_loses_its_server_is_in_doubt_and_not_repeated(warehouse):
    async def work(tools):
        first = int(await tools["pid"].run({}))
        warehouse.hold.touch()
        order = asyncio.create_task(tools["order"].run({"item": "rope", "count": 2}))
        await until(warehouse.orders.read_text)
        psutil.Process(first).kill()
        with pytest.raises(HangError, match="was lost during order"):
            await order
        if warehouse.process:
            warehouse.stop()
            with pytest.raises(ToolError, match="could not be reached"):
                await tools["pid"].run({})
            warehouse.serve()
        (second,) = set(await asyncio.gather(tools["pid"].run({}), tools["pid"].run({})))
        assert int(second) != first

        # One that dies between calls leaves nothing in doubt.
        psutil.Process(int(second)).kill()
        warehouse.stop()
        await until(lambda: not psutil.pid_exists(int(second)))
        await asyncio.sleep(0.05)
        if warehouse.process:
            with pytest.raises(ToolError, match="could not be reached"):
                await tools["pid"].run({})
        else:
            assert await tools["pid"].run({}) != second

    use(work, **warehouse.options)
    assert warehouse.orders.read_text() == "2 rope\n"


def test_a_call_that_times_out_spares_the_others_and_then_restarts_the_server(
    tmp_path, monkeypatch
):
    warehouse = Warehouse("stdio", tmp_path)
    warehouse.hold.touch()
    clocks, timeout = [], asyncio.timeout

    async def work(tools):
        first = int(await tools["pid"].run({}))
        with monkeypatch.context() as patch:
            patch.setattr(asyncio, "timeout", lambda s: clocks.append(timeout(s)) or clocks[-1])
            late, other = [
                asyncio.create_task(tools["order"].run({"item": "rope", "count": n}))
                for n in (1, 2)
            ]
            await asyncio.sleep(0)
        await until(lambda: warehouse.orders.read_text().count("\n") == 2)
        clocks[0].reschedule(0)
        with pytest.raises(HangError, match="order did not return in 60 s"):
            await late
        warehouse.hold.unlink()
        assert "2 units" in await other
        assert int(await tools["pid"].run({})) != first and not psutil.pid_exists(first)

    use(work, **warehouse.options)
    assert warehouse.orders.read_text().count("\n") == 2


def test_a_child_gets_only_its_own_variables_and_ends_with_the_block(tmp_path, monkeypatch, write):
    monkeypatch.setenv("OPENAI_API_KEY", "ours")
    write(".env", f"SHOP_TOKEN={SECRET}\n")
    folder = write("shop/empty", "").parent
    options = {"folder": str(folder), "env": {"TOKEN": "t-${SHOP_TOKEN}"}}

    async def main():
        block = connect(command=["python3", SERVER, "--extra"], **options)
        tools = {tool.name: tool for tool in await asyncio.create_task(block.__aenter__())}
        seen, pid = await tools["surroundings"].run({}), int(await tools["pid"].run({}))
        assert f"folder: {folder}\n" in seen and seen.endswith("token: t-***")
        assert "OPENAI_API_KEY" not in seen and "SHOP_TOKEN" not in seen
        assert await tools["echo"].run({"text": json.dumps({SECRET: 1})}) == "***: 1"
        with pytest.raises(ToolError, match=r"Bad \*\*\*\.$"):
            await tools["fail"].run({"reason": f"Bad {SECRET}"})
        await asyncio.create_task(block.__aexit__(None, None, None))
        assert not psutil.pid_exists(pid)
        with pytest.raises(ToolError, match="closed"):
            await tools["pid"].run({})

    asyncio.run(main())


def test_http_sends_its_secrets_past_any_proxy_and_hides_them(tmp_path, monkeypatch):
    warehouse = Warehouse("http", tmp_path)
    url = warehouse.options["url"].replace("//", "//ann:hunter2@") + "?key=literal-key"
    monkeypatch.setenv("KEY", SECRET)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    try:
        with old_server() as (proxy, seen):
            monkeypatch.setenv("http_proxy", proxy.removesuffix("/mcp"))
            said = use(lambda t: t["request"].run({}), url=url, headers={"X-Key": "k ${KEY}"})
    finally:
        warehouse.stop()
    assert (said, seen) == ("k *** *** Basic ***", [])
    with pytest.raises(ToolError, match=re.escape(f"`{warehouse.options['url']}` could not be")):
        use(url=url)


def test_an_older_server_works_and_its_http_errors_are_told_apart():
    def ping(tools):
        return tools["ping"].run({})

    with old_server() as (url, _):
        assert use(ping, url=url) == "pong"
    with old_server(status=401) as (url, _), pytest.raises(ToolError, match="HTTP 401"):
        use(url=url)
    for status, error in ((429, ToolError), (504, HangError)):
        with old_server(status) as (url, seen), pytest.raises(error, match=f"HTTP {status}"):
            use(ping, url=url)
        assert seen.count("tools/call") == 1


def test_a_server_that_cannot_start_says_why(monkeypatch, capfd):
    monkeypatch.setenv("KEY", SECRET)
    script = "import sys; print('Hello'); sys.exit('First.\\nBad key ' + sys.argv[1])"
    with pytest.raises(ToolError, match=r"\A.*did not start: .* was: Bad key \*\*\*\.\Z"):
        use(command=["python", "-c", script, "${KEY}"])
    with pytest.raises(ToolError, match="No such file"):
        use(command=["./no-such-program"])
    with pytest.raises(ToolError, match=r"no answer in 0\.2 s"):
        use(command=["python", "-c", "import sys; sys.stdin.read()"], seconds=0.2)
    assert capfd.readouterr() == ("", "")


def test_cancelling_twice_still_ends_a_child_that_never_answers(write):
    file = write("pid", "")
    script = "import os, time; print(os.getpid(), file=open('pid', 'w')); time.sleep(99)"

    async def main():
        task = asyncio.create_task(connect(command=["python", "-c", script]).__aenter__())
        await until(file.read_text)
        for _ in range(2):
            task.cancel()
            await asyncio.sleep(0.05)
        with pytest.raises(asyncio.CancelledError):
            await task
        assert not psutil.pid_exists(int(file.read_text()))

    asyncio.run(main())


def test_wrong_settings_are_input_errors(monkeypatch):
    for options, reason in [
        ({}, "either a command or a url"),
        ({"command": ["python", "${NO_SUCH_NAME}"]}, "needs NO_SUCH_NAME"),
        ({"url": "127.0.0.1/mcp"}, "valid http"),
        ({"url": "http://127.0.0.1:port/mcp"}, "valid http"),
        ({"command": ["python"], "headers": {"X-Key": "a\nb"}}, "header X-Key"),
    ]:
        with pytest.raises(InputError, match=reason):
            use(**options)
    monkeypatch.setitem(sys.modules, "mcp", None)
    with pytest.raises(InputError, match=re.escape("pip install 'synergy-mas[mcp]'")):
        check_installed()
