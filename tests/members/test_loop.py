"""A strong model at work with its tools."""

import json
import re
import signal
import subprocess

import pytest
from conftest import SYNERGY
from experiments import exact, save
from hypothesis import given, settings
from hypothesis import strategies as st
from standin import Raw, calling, completion, refusal

import synergy
from synergy.citations.checking import ReplyChecker
from synergy.members import loop
from synergy.records import Source

ASK = {"members": "ann", "questions": ["How many bought?"]}
FALL = "The change may be as large as -4.4 points [%s]."
SHARE = "SELECT arm, avg(bought) AS share FROM test GROUP BY 1 ORDER BY 1"


@pytest.fixture
def table():
    return str(save(exact({"old": (520, 4000), "new": (400, 4000)})))


def steps(server, *replies):
    """Each is a reply, or a function of the ids that the tools have given so far."""

    def script(call):
        if call.is_response:
            made = sum(message["role"] == "assistant" for message in call.body["messages"])
            reply = replies[min(made, len(replies) - 1)]
            ids = re.findall(r"^\[(\w+)\]", "\n".join(call.results), re.M)
            return reply(*ids) if callable(reply) else reply

    server.script = script


def test_results_become_sources_and_their_figures_stand(team, server, table):
    steps(
        server,
        calling(("sql", {"query": SHARE}), ("analyze", {"by": "arm", "where": "user_id > 100"})),
        calling(
            ("calculate", {"expression": "0.13 * 250000"}),
            ("sample_size", {"change": 0.01, "share": 0.13}),
        ),
        lambda sql, finding, sum, size: (
            f"It fell from 13% to 10%, by 3 points [{sql}]. Old would sell 32,500.[{sum}] "
            f"We need about 18,300 in each arm [{size}]. Try a price of $9 [proposal]."
        ),
    )
    result = team(ASK, documents=table).wait()
    said = [claim for claim in result.claims if claim.by == "Ann"][:4]
    assert [(c.kind, c.status) for c in said] == [
        *[("fact", "supported")] * 3,
        ("proposal", "assumed"),
    ]
    assert said[0].sources[0].query == SHARE and len(server.responses) == 3
    assert not re.search(r"\[|assumed", result.turns[0].response)
    assert "(assumed)" not in result.report.read_text().partition("## Evidence")[2]
    assert result.findings[-1].text.startswith("Only where user_id > 100: ")


def test_a_wrong_figure_is_sent_back_once_and_then_marked_only_where_it_is_shown(
    team, server, table
):
    steps(server, calling(("sql", {"query": SHARE})), lambda id: f"Only 61% bought [{id}].")
    result = team(ASK, documents=table).wait()
    assert len(server.responses) == 3 and "No source gives 61%" in server.responses[2].text
    assert result.turns[0].response == "Only 61% bought."
    assert "Only 61% (assumed) bought." in result.report.read_text()


def test_a_belief_may_restate_a_fall_without_its_sign(team, server, table):
    steps(server, calling(("analyze", {"by": "arm", "control": "old"})), lambda *ids: FALL % ids[0])
    respond, belief = server.script, {"main_conclusion": "It fell by 4.4 points at worst."}
    server.script = lambda call: belief if call.shape == "Reflection" else respond(call)
    record = team(ASK, documents=table).wait().report.read_text()
    assert "It fell by 4.4 points at worst." in record


def test_bad_calls_are_answered_with_their_errors(team, server, table):
    calls = [
        ("sql", {"query": "DROP TABLE test"}),
        ("sql", {"query": "SELECT 42"}),
        ("sql", {"text": "x"}),
        ("analyze", {"by": "amr"}),
        ("fly", {}),
    ]
    steps(
        server,
        calling(*calls, ("calculate", {"expression": "7717 * 1.1"}), ("sql", "{x")),
        "It cannot be said.",
    )
    assert team(ASK, documents=table).wait().stop_reason is None
    *errors, made_up, broken = server.responses[1].results
    said = (
        "read-only",
        "none of the tables",
        "Wrong arguments",
        "no column",
        "no such",
    )
    assert all(e.startswith("Error") and s in e for e, s in zip(errors, said, strict=True))
    assert "cannot be cited" in made_up and "not a JSON" in broken


def test_a_member_reads_on_in_a_document(team, server, write):
    text = "".join(f"# Pier {n}\n\nPier {n} takes {n}00 cars on any day.\n\n" for n in range(1, 12))
    steps(
        server,
        calling(("read", {"document": "piers", "start": 7})),
        lambda id, *_: f"Pier 7 takes 700 cars on any day [{id}].",
    )
    (turn,) = team(ASK, documents=str(write("piers.md", text))).wait().turns
    assert "Pier 7" in turn.citations[0].source and "11 of 11" in server.responses[1].results[0]


def test_a_private_table_is_its_holders_alone(team, server, table, write):
    secret = str(write("wages.csv", "name,pay\nKim,61000\nLou,48000\n"))
    steps(server, calling(("sql", {"query": "SELECT max(pay) FROM wages"})), "I looked.")
    phase = {"everyone_answers": True, "questions": ["Who?"], "members": ["ann", "bo"]}
    result = team(phase, roles={"Ann": {"documents": secret}}, documents=table).wait()
    seen = {call.member: call.results[0] for call in server.responses if call.results}
    assert (
        "61000" in seen["Ann"]
        and seen["Bo"].startswith("Error")
        and "wages" not in result.memo.text
    )
    assert all("61000" not in call.text for call in server.calls if call.member != "Ann")


@pytest.mark.parametrize("cites", [False, True])
def test_a_finding_on_a_private_table_is_reported_only_once_it_is_cited(team, server, cites):
    secret = str(save(exact({"north": (520, 4000), "south": (400, 4000)}), "private.csv"))
    reply = "They differ by 3 points [%s]." if cites else "I have nothing to add.%.0s"
    steps(server, calling(("analyze", {"by": "arm"})), lambda id, *rest: reply % id)
    result = team(ASK, roles={"Ann": {"documents": secret}}).wait()
    assert ("13.0%" in result.report.read_text(), bool(result.findings)) == (cites, cites)


def test_the_loop_is_bounded_and_says_so(team, server, table):
    def script(call):
        if call.is_response and call.body.get("tool_choice") != "none":
            return calling(("sql", {"query": f"{SHARE} LIMIT {len(call.results) + 1}"}))

    server.script = script
    result = team(ASK, documents=table).wait()
    assert len(result.tool_calls) == loop._MOST_STEPS and result.status == "finished"
    assert "Ann was stopped after 8 tool calls" in result.notes[0]


def test_a_reply_that_is_cut_off_leaves_a_note(team, server):
    steps(server, Raw(body=completion("Oban is near. Leith is fa", 99, "length")))
    result = team(ASK).wait()
    assert result.turns[0].response == "Oban is near." and "cut off" in result.notes[0]


def test_a_server_that_takes_no_tools_is_used_without_them(team, server):
    server.script = lambda call: refusal(400, "It does not support tools") if call.tools else None
    result = team(ASK).wait()
    assert result.status == "finished" and "takes no tools" in result.notes[0]


def test_kill_9_repeats_no_reply_and_no_call(team_file, server, cli, hang, table):
    steps(server, *(calling(("sql", {"query": f"{SHARE} LIMIT {n}"})) for n in (1, 2)), "Few did.")
    reached = hang(3)
    with subprocess.Popen(
        [*SYNERGY, "run", team_file(ASK, documents=table), "--id", "r"]
    ) as process:
        assert reached.wait(120)
        process.send_signal(signal.SIGKILL)
    assert json.loads(cli("resume", "r", "--json").stdout)["status"] == "finished"
    assert [len(call.results) for call in server.responses] == [0, 1, 2, 2]
    assert server.responses[2].body == server.responses[3].body
    assert sum(event.type == "tool_started" for event in synergy.open_run("r").events()) == 2


def test_a_web_query_carries_nothing_private(team, server, write, monkeypatch):
    monkeypatch.setenv("TAVILY_API_KEY", "key")
    monkeypatch.setenv("TAVILY_BASE_URL", server.url)
    search = calling(("search", {"query": "Nightjar layoffs 41.7% bankrupt harbour dues"}))
    steps(server, calling(("read", {"document": "plan"})), search, "No.")
    grader = write("grader.py", "def poor(query, passage):\n    return 'incorrect'")
    script = server.script
    server.script = lambda call: (
        Raw(body={"results": []})
        if call.path == "/search"
        else {"query": call.text.splitlines()[-1]}
        if call.shape == "WebQuery"
        else script(call)
    )
    document = str(write("plan.md", "Project Nightjar brings layoffs, as sales fell 41.7%."))
    roles = {"Ann": {"facts": ["Our rival is bankrupt."]}}
    team(ASK, roles=roles, documents=document, grader=f"{grader}:poor").wait()
    sent = " ".join(call.body["query"] for call in server.calls if call.path == "/search")
    assert "harbour dues" in sent and not re.search("Nightjar|layoffs|41|bankrupt|120", sent)


@pytest.mark.parametrize(
    ("quote", "status"), [("It needs 900 cars.", "done"), ("", "open"), ("It is 12.", "open")]
)
def test_a_backlog_item_is_done_only_when_its_result_is_there(team, server, quote, status):
    work = "Work out the sample size."
    by_shape = {
        "Reflection": {"next_task": work, "result_1": quote},
        "Routing": {"member": "Ann", "task": work},
    }
    server.script = lambda c: (
        "It needs 900 cars [proposal]." if c.is_response else by_shape.get(c.shape)
    )
    assert team(ASK | {"follow_ups": 1}).wait().backlog[0].status == status


def test_a_belief_about_a_colleague_rests_on_what_the_colleague_said(team, server):
    reply = {"main_conclusion": "Oban is near.", "Ann believes that": "Oban saves 40% of the fuel."}
    server.script = lambda call: reply if call.shape == "Reflection" else None
    roles = {name: {"focus": "Ports."} for name in ("Ann", "Bo", "Cy")}
    first, second = team(ASK, {"members": "bo"}, roles=roles).wait().turns
    assert (first.beliefs.colleagues, second.beliefs.colleagues) == ({}, {"Ann": "Oban is near."})


@settings(max_examples=15)  # Each is read by the encoder. test_arithmetic.py tries more.
@given(st.integers(101, 899), st.integers(101, 899), st.integers(10, 999))
def test_a_figure_stands_only_if_the_result_gives_it_or_it_follows(a, b, other):
    rows = f"a: {a / 1000 + 0.00004}; b: {b / 1000}; c: 9001; d: 9002; e: 9004"
    source = Source.of("tool", "shares()", rows)

    def unsourced(text):
        (claim,) = ReplyChecker([source]).check(f"{text} [{source.label}].").claims
        return [claim.text[start:end] for start, end in claim.unsourced]

    assert unsourced(f"It went from {a / 10}% to {b / 10}%, by {abs(a - b) / 10} points") == []
    wrong = f"{other / 10}%"
    assert unsourced(f"It is {wrong}") == [wrong] * (other not in (a, b))
