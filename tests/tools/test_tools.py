import json
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
import yaml
from conftest import SYNERGY
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from standin import calling

import synergy
from synergy.journal.opening import open_journal
from synergy.records import content_id

SERVER = str(Path(__file__).parents[1] / "mcp_server.py")
ORDER = {"item": "rope", "count": 3}


def fee(port: str) -> dict:
    """Look up a port's harbour fee."""
    return {"daily_fee": {"Oban": "$450"}[port]}


def calls(server, *steps):
    """The model calls these tools in each turn, and then quotes the last result."""

    def script(call):
        left = steps[len(call.results) :]
        if left and left[0][0] in call.tools:
            return calling(left[0])
        if call.results and not call.results[-1].startswith("Error"):
            tag, _, text = call.results[-1].partition("\n")
            return f"{text} {tag}"

    server.script = script


@pytest.fixture
def booked():
    made = []

    @synergy.side_effects
    def book(port: str) -> str:
        """Book a berth at a port."""
        made.append(port)
        return f"A berth at {port} is booked."

    book.made = made
    return book


def scenario(write, tools):
    fields = {
        "problem": "We must fit out our ferry.",
        "boss": "lee",
        "roles": {"lee": {"title": "lead"}, "ann": {"title": "buyer", "tools": tools}},
        "phases": [{"name": "buy", "goal": "Buy.", "questions": ["Do we have rope?"]}],
    }
    return write("team.yaml", yaml.safe_dump(fields))


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_result_is_a_source_that_the_reply_cites(build, server):
    calls(server, ("fee", {"port": "Oban"}))
    result = build(ann={"tools": [fee]}).start().wait()
    (source,) = result.turns[0].citations
    assert (source.kind, source.source, source.text) == (
        "tool",
        'fee(port="Oban")',
        "daily fee: $450",
    )
    assert [call.status for call in result.tool_calls] == ["done"]
    assert 'fee(port="Oban"): “daily fee: $450”' in result.report.read_text()


def test_a_failed_tool_costs_the_evidence_and_the_model_is_told(build, server):
    calls(server, ("fee", {"port": "Ayr"}))
    result = build(ann={"tools": fee}).start().wait()
    assert result.status == "finished" and "KeyError: 'Ayr'" in result.notes[0]
    assert "KeyError" in server.responses[1].results[0]


def test_a_small_model_is_handed_the_tool_that_fits_and_never_an_unasked_side_effect(
    build, server, booked, monkeypatch
):
    monkeypatch.setenv("SYNERGY_PROFILE", "small")
    server.script = lambda call: {"port": "Oban"} if call.shape == "Arguments" else None
    phase = {"questions": ["What is the harbour fee at Oban?", "Who likes jazz?"]}
    result = build(phase, ann={"tools": [booked, fee]}).start().wait()
    assert [(call.turn, call.tool) for call in result.tool_calls] == [(1, "fee")]
    assert result.turns[0].citations[0].kind == "tool"


def test_a_small_model_is_handed_the_side_effect_that_its_task_orders(build, booked, monkeypatch):
    monkeypatch.setenv("SYNERGY_PROFILE", "small")
    booked.__doc__ = "Hold a place."
    phase = {"questions": ["Which book is about Oban?", "Book Oban for Tuesday."]}
    call = build(phase, ann={"tools": booked}).start().wait().waiting.call
    assert (call.turn, call.tool) == (2, "book")


def test_a_side_effect_waits_and_the_approved_call_is_the_one_made(build, server, booked):
    calls(server, ("book", {"port": "Oban"}))
    run = build({}, {}, ann={"tools": [booked]}).start()
    waiting = run.wait()
    assert (waiting.status, waiting.waiting.call.arguments) == ("waiting", {"port": "Oban"})
    assert 'Ann intends to call book(port="Oban").' in waiting.report.read_text()
    made = len(server.calls)
    assert (run.resume().wait().status, len(server.calls), booked.made) == ("waiting", made, [])

    calls(server, ("book", {"port": "Leith"}))  # The model would now choose otherwise.
    approved = run.resume(approve=True)
    second = approved.wait()
    assert (booked.made, second.waiting.call.arguments) == (["Oban"], {"port": "Leith"})
    assert approved.wait().status == "waiting"  # One approval covers one call.
    result = run.resume(approve=False).wait()
    assert (result.status, booked.made) == ("finished", ["Oban"])
    assert [call.status for call in result.tool_calls] == ["done", "refused"]
    with pytest.raises(synergy.InputError, match="not waiting"):
        run.resume(approve=True)


def test_a_finished_call_is_not_repeated_when_the_turn_is_done_again(build, server, booked):
    def member(assignment, desk):
        first = desk.call("book", port=desk.write("Name a port."))
        try:
            return f"{first} {desk.call('book', port='Ayr')}"
        except Exception:
            return first

    names = iter(["Oban", "Leith", "Troon"])
    server.script = lambda call: next(names) if call.text == "Name a port." else None
    run = build(ann={"member": member, "tools": booked}).start()
    assert run.wait().status == run.resume(approve=True).wait().status == "waiting"
    result = run.resume(approve=True).wait()
    assert (booked.made, len(result.turns[0].citations)) == (["Oban", "Ayr"], 2)
    # The first release kept the answer under this key, and its runs must find it again.
    key = content_id((("write", [("user", "Name a port.")]), 0))
    kept = [entry.key for entry in open_journal(run.settings).read(run.id)]
    assert f"drafted/1/Ann/{key}" in kept


def test_parallel_turns_ask_for_one_approval_at_a_time(build, booked):
    role = {"member": lambda a, desk: desk.call("book", port=a.member), "tools": booked}
    run = build({"hear_everyone": True, "parallel": True}, ann=role, bo=role).start()
    first = run.wait().waiting.call.member
    assert run.resume(approve=True).wait().status == "waiting" and booked.made == [first]
    assert run.resume(approve=True).wait().status == "finished"
    assert sorted(booked.made) == ["Ann", "Bo"]


def test_a_side_effect_that_times_out_is_asked_about_again(build, release):
    slow = {"function": lambda: release.wait(), "side_effects": True, "timeout": 0.2}
    role = {"member": lambda a, desk: desk.call(*desk.tools), "tools": [slow]}
    run = build(ann=role, bo={}).start()
    run.wait()
    again = run.resume(approve=True).wait()
    assert again.waiting.call.attempt == 2 and "may have acted" in again.stop_reason
    assert "may have acted" in run.resume(approve=False).wait().tool_calls[0].result


def test_a_team_within_a_team_waits_too(server, write, build):
    write("tools.py", "def book(port: str):\n    open('booked', 'a').write(port)")
    inner = scenario(write, [{"function": "tools.py:book", "side_effects": True}])
    calls(server, ("book", {"port": "Oban"}))
    run = build(crew={"team": inner}).start()
    assert run.wait().status == "waiting"
    assert run.resume(approve=True).wait().status == "finished"
    assert Path("booked").read_text() == "Oban"


def test_a_comparison_refuses_side_effects(server, write):
    write("tools.py", "def book(port: str):\n    open('booked', 'a').write(port)")
    file = scenario(write, [{"function": "tools.py:book", "side_effects": True}])
    calls(server, ("book", {"port": "Oban"}))
    synergy.compare(file, systems=["team"])
    assert "nobody is there to approve" in server.responses[1].results[0]
    assert not Path("booked").exists()


def test_an_mcp_call_cut_off_by_a_kill_is_asked_about_again(server, write, cli, tmp_path):
    orders, hold = tmp_path / "orders", write("hold", "")
    env = {"ORDERS": str(orders), "HOLD": str(hold)}
    file = scenario(write, [{"mcp": ["python", SERVER], "env": env}])
    calls(server, ("stock", {"item": "rope"}), ("order", ORDER))
    first = cli("run", file, "--id", "r", "--json")
    assert (
        first.exit_code == 3 and json.loads(first.stdout)["waiting"]["call"]["arguments"] == ORDER
    )
    assert "synergy resume r --approve" in first.stderr and not orders.exists()

    process = subprocess.Popen([*SYNERGY, "resume", "r", "--approve"], stderr=subprocess.DEVNULL)
    wait_for(orders.exists)
    process.send_signal(signal.SIGKILL)
    process.wait()
    hold.unlink()
    assert cli("resume", "r", "--approve").exit_code == 2  # The same command does not repeat it.
    asked = cli("resume", "r")
    assert asked.exit_code == 3 and "was cut off" in asked.stderr
    assert len(orders.read_text().splitlines()) == 1

    assert cli("resume", "r", "--approve").exit_code == 0
    assert len(orders.read_text().splitlines()) == 2
    started = [e.call.tool for e in synergy.open_run("r").events() if e.type == "tool_started"]
    assert started == ["stock", "order", "order"]


def test_an_mcp_server_over_http_and_its_key_stays_out_of_the_journal(server, write, monkeypatch):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]

    def is_up():
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) == 0

    monkeypatch.setenv("STORE_KEY", "s3cret-key")
    entry = {"mcp": f"http://127.0.0.1:{port}/mcp", "only": "stock"}
    file = scenario(write, [entry | {"headers": {"Authorization": "Bearer ${STORE_KEY}"}}])
    calls(server, ("stock", {"item": "rope"}))
    run = synergy.load_team(file).start()
    assert run.wait().status == "failed"

    process = subprocess.Popen([sys.executable, SERVER, str(port)], env=os.environ)
    try:
        wait_for(is_up)
        result = run.resume().wait()
    finally:
        process.kill()
        process.wait()
    assert result.turns[0].citations[0].source == 'stock(item="rope")'
    assert server.responses[0].tools == ["calculate", "ask", "stock"]
    assert not any("s3cret" in event.model_dump_json() for event in run.events())


def test_a_member_that_fails_after_its_side_effect_is_not_given_the_question_again(build, booked):
    def member(assignment, desk):
        return desk.call("book", port="Oban") / 0

    run = build({"questions": ["Near?", "Far?"]}, ann={"member": member, "tools": booked}).start()
    run.wait()
    assert "made the same call before" in run.resume(approve=True).wait().stop_reason
    assert run.resume(approve=False).wait().status == "failed"
    assert booked.made == ["Oban"]


def test_a_member_whose_arguments_keep_changing_loses_its_turn(build, booked):
    ports = iter("abc")
    role = {"member": lambda a, desk: desk.call("book", port=next(ports)), "tools": booked}
    run = build(ann=role, bo={}).start()
    run.wait()
    run.resume(approve=True).wait()
    result = run.resume(approve=True).wait()
    assert (result.status, booked.made) == ("finished", []) and "must stay" in result.notes[0]


def test_a_graph_with_a_checkpointer_starts_its_turn_afresh(build, booked):
    async def node(state, config):
        port = "Oban" * len(state["messages"])
        return {"messages": [("ai", await config["configurable"]["desk"].call("book", port=port))]}

    graph = StateGraph(MessagesState).add_node(node).add_edge(START, "node")
    run = build(ann={"member": graph.compile(InMemorySaver()), "tools": booked}).start()
    run.wait()
    assert (run.resume(approve=True).wait().status, booked.made) == ("finished", ["Oban"])


def test_namesakes_in_two_teams_each_make_their_own_call(server, write, build):
    write("tools.py", "def book(port: str):\n    open('booked', 'a').write(port)")
    inner = scenario(write, [{"function": "tools.py:book", "side_effects": True}])
    calls(server, ("book", {"port": "Oban"}))
    run = build(eu={"team": inner}, us={"team": inner}).start()
    asking = [run.wait().waiting.call.member, run.resume(approve=True).wait().waiting.call.member]
    assert asking == ["Eu › Ann", "Us › Ann"]
