"""`synergy mcp`, through the official client."""

import asyncio
import os
import time
from pathlib import Path

import pytest
from conftest import SYNERGY
from experiments import exact, save
from mcp import Client, StdioServerParameters

import synergy
from synergy.mcp.folders import Folders
from synergy.mcp.server import server_for
from synergy.mcp.tools import Offer
from synergy.members.toolbox import InPlace, Toolbox
from synergy.tools.functions import function_tool

SECRET = "The merger with Zorblax closes in 17 days."

KIT = ("drivers", "trend", "funnel", "retention", "themes", "join")


@pytest.fixture(autouse=True)
def files(write, workspace):
    write("open/refunds.md", "Refunds take 9 days.")
    write("open/.env", SECRET)
    Path("open/link.md").symlink_to(write("secret/merger.md", SECRET))
    Path("open/link.csv").symlink_to(write("secret/pay.csv", "zorblax,pay\na,1\nb,2"))
    Path("open/elsewhere").symlink_to(Path("secret").absolute())
    Path("open/keys.md").symlink_to(".env")


@pytest.fixture
def connect(server, closed):
    """Gives a function that calls a tool, and returns its text after any "Error: "."""

    def connect(*scenarios, folder="open"):
        offer = Offer(Folders([folder], synergy.Settings.load()), scenarios)
        closed(offer.background)
        served = server_for(offer)

        async def call(tool, arguments):
            async with Client(served) as client:
                return said(await client.call_tool(tool, arguments))

        return lambda tool, **arguments: asyncio.run(call(tool, arguments))

    return connect


def said(result):
    return "Error: " * result.is_error + result.content[0].text


def id_in(text):
    return text.splitlines()[0].removeprefix("id: ")


def ended(call, id):
    while "status: running" in (text := call("show", id=id)):
        time.sleep(0.2)
    return text


def test_a_run_over_stdio_returns_at_once_and_prints_nothing(server, team_file, write, release):
    write("loud.py", "print('loading')\ndef ann(task, desk):\n    print('x')\n    return 'Oban.'")
    file = team_file({"members": ["ann", "bo"]}, roles={"Ann": {"member": "loud.py:ann"}})
    server.script = lambda call: release.wait(60) and None
    words = [*SYNERGY[1:], "mcp", "open", "--scenario", str(file)]
    command = StdioServerParameters(command=SYNERGY[0], args=words, env=dict(os.environ))
    strays = []

    async def note(message):
        strays.extend([message] * isinstance(message, Exception))

    async def session():
        async with Client(command, message_handler=note) as client:
            names = [tool.name for tool in (await client.list_tools()).tools]
            assert names == ["audit", "analyze", *KIT, "ask", "search", "run", "show"]
            id = id_in(said(await client.call_tool("run", {"scenario": "team"})))
            text = said(await client.call_tool("show", {"id": id}))
            assert "status: running" in text
            release.set()
            while "status: running" in text:
                await asyncio.sleep(0.2)
                text = said(await client.call_tool("show", {"id": id}))
            return id, text

    id, text = asyncio.run(session())
    result = synergy.open_run(id).result()
    assert "status: finished" in text and result.memo.headline in text
    assert result.turns[0].response == "Oban." and strays == []


def test_the_members_tools_keep_their_definitions():
    served = Offer(Folders(["open"], synergy.Settings.load()), ()).tools()
    for name in ("search", "ask", "analyze"):
        own = function_tool(getattr(Toolbox(None), name), InPlace())
        assert served[name].description.startswith(own.description)
        assert own.schema["properties"].items() < served[name].schema["properties"].items()


def test_each_tool_works_on_the_folder(connect, write):
    call = connect()
    save(exact({"old": (400, 4000), "new": (520, 4000)}), "open/trial.csv")
    write("open/rules.lp", "small(acme).")
    assert call("audit", text="Refunds take 30 days.", docs=["refunds.md"]).startswith("Contra")
    assert "1 supported" in call("audit", file="refunds.md", sources=["Refunds take 9 days."])
    assert call("analyze", by="arm", control="old").startswith("Verdict: ship")
    assert "[F1]" in call("analyze", docs=["open/trial.csv"], by="arm")
    assert "Where arm is new, bought is higher" in call("drivers", metric="bought")
    assert "needs a column of dates" in call("trend") and "No steps" in call("funnel")
    assert "shows no retention" in call("retention")
    found = call("search", query="How long do refunds take?")
    assert "Refunds take 9 days." in found and "is from open/refunds.md" in found
    assert "Verdict: true" in call("ask", question="small(acme)", facts=["rules.lp"])
    supposed = {"facts": ["rules.lp"], "suppose": ["not small(acme)"]}
    assert "Verdict: false" in call("ask", question="small(acme)", **supposed)
    assert call("search", words="refunds").startswith("Error: Wrong arguments")
    assert call("forget").startswith("Error: There is no such tool")


def test_no_path_leads_outside(connect, write):
    call = connect()
    for path in (
        "../secret/merger.md",
        "../secret/missing.md",
        str(Path("secret/merger.md").absolute()),
        "link.md",
        "elsewhere/merger.md",
        "keys.md",
    ):
        for text in (
            call("audit", file=path),
            call("audit", text=SECRET, docs=[path]),
            call("analyze", docs=[path]),
            call("search", query="merger", docs=[path]),
            call("ask", question="When?", facts=[path]),
            call("run", scenario="lean-startup", problem=path),
            call("run", scenario="lean-startup", docs=[path]),
            call("run", scenario="lean-startup", facts=[path]),
        ):
            assert text.startswith("Error") and ("outside" in text or "no file" in text), path
    assert "outside" in call("ask", question="When?", facts=[".env"])
    write("open/more.lp", f'#include "{write("secret/s.lp", "buys(zorblax).")}".')
    assert "Verdict: true" not in call("ask", question="buys(zorblax)", facts=["more.lp"])
    assert synergy.list_runs() == []


def test_links_the_library_and_a_roles_files_are_not_read(connect, server, write, team_file):
    synergy.ingest("secret")
    synergy.ingest(write("open/sales/deal.md", SECRET).parent, role="sales")
    call = connect(team_file({"members": "ann"}))
    assert "1 unsupported" in call("audit", text=SECRET)
    assert "There is no table" in call("analyze")
    assert "Zorblax" not in call("search", query="When does the merger close?")
    assert "Zorblax" not in call("ask", question="When does the merger close?")
    assert "outside" in call("audit", file="sales/deal.md")
    started = call("run", scenario="team", problem="When does the merger close?", docs=["."])
    assert "status: finished" in ended(call, id_in(started))
    assert not any("zorblax" in sent.text.lower() for sent in server.calls)
    assert "status: finished" in connect()("show", id=id_in(started))
    assert "There is no run" in connect(folder="secret")("show", id=id_in(started))


def test_other_runs_and_the_workspace_are_closed(connect, team):
    other, call = team({"members": "ann"}).id, connect(folder=".")
    assert "There is no run" in call("show", id=other)
    assert "There is no run" in call("ask", question="What do we know?", run=other)
    assert "outside" in call("search", query="ferry", docs=[".synergy"])


def test_only_the_scenarios_on_offer_are_run(connect, team_file, write):
    write("open/code.py", "open('ran', 'w').close()")
    text = team_file({"members": "ann"}, roles={"Ann": {"member": "code.py:ann"}}).read_text()
    file = write("open/scenario.yaml", text)
    for name in (str(file), "open", "scenario.yaml"):
        assert "offers no scenario" in connect()("run", scenario=name)
    assert not Path("ran").exists()
    with pytest.raises(synergy.InputError, match=r"merger\.md, which is outside"):
        connect(team_file({"members": "ann"}, documents=["secret/merger.md"]))


def test_a_missing_folder_or_extra_is_named(cli, monkeypatch):
    assert "There is no folder nowhere" in cli("mcp", "nowhere").stderr
    monkeypatch.setattr("synergy.tools.servers.find_spec", lambda name: None)
    done = cli("mcp", "open")
    assert done.exit_code == 2 and "pip install 'synergy-mas[mcp]'" in done.stderr
