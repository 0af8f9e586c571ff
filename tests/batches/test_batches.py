"""One team over many rows."""

import csv
import io
import json
import re
import subprocess
import sys
import threading
import time
from pathlib import Path

import gym
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel
from standin import refusal

import synergy
from synergy.batches.rows import read_jobs

LEADS = Path(__file__).parents[2] / "examples" / "lead_scoring"
GREETER = """\
inputs: {first_name: null, tone: warm}
decision: null
roles: {ann: {title: writer}, bo: {title: editor}}
without: [rag]
phases:
  - {name: greet, members: ann, goal: "Greet <{first_name}> in a {tone} tone."}
"""


def name_in(call):
    found = re.search(r"Greet <(.*?)>", call.text, re.S)
    return found and found[1]


def greeted(server):
    return [name_in(call) for call in server.calls if call.shape == "prose"]


def hello(call):
    return f"Hello {name_in(call)}" if call.shape == "prose" else None


def people(names):
    return [{"first_name": name} for name in names]


def saved(file):
    with open(file, encoding="utf-8-sig", newline="") as opened:
        return list(csv.DictReader(opened))


@pytest.fixture
def greeter(server, write):
    server.script = hello
    return synergy.load_team(write("team/scenario.yaml", GREETER))


def test_the_example_gives_one_table_in_the_rows_order(server, cli):
    def script(call):
        if call.shape == "Output":
            return {"reason": "A fit.", "score": 5 if "pallets" in call.text else 80}
        return "Shall we talk?" if call.shape == "prose" else None

    server.script = script
    done = cli("batch", LEADS, LEADS / "leads.csv", "--out", "scores.csv", "--json")
    said, table = json.loads(done.stdout), saved("scores.csv")
    assert (done.exit_code, said["counts"]) == (0, {"finished": 4}) and "4/4" in done.stderr
    columns = "company message status error run score.reason score.score email tokens cost"
    assert list(table[0]) == columns.split() and (table[0]["cost"], said["cost"]) == ("", None)
    assert [row["company"] for row in table] == [r["company"] for r in saved(LEADS / "leads.csv")]
    assert [row["score.score"] for row in said["table"]] == [80, 5, 80, 80]
    assert [row["email"] for row in table[:2]] == ["Shall we talk?", ""]
    assert int(table[0]["tokens"]) == synergy.open_run(table[0]["run"]).result().usage.tokens > 0

    synergy.load_team(LEADS).start(inputs={"company": "A", "message": "B"}, id="own")
    assert len(cli("runs").stdout.splitlines()) == 2
    assert json.loads(cli("runs", "--json").stdout)["batches"] == [{"id": said["id"], "runs": 4}]
    assert cli("runs", "--batch", said["id"]).stdout.count("finished") == 4
    cli("forget", said["id"])
    assert [run.id for run in synergy.list_runs()] == ["own"]


class Size(BaseModel):
    letters: int
    tags: list[str]


def test_python_gets_typed_outputs_and_no_column_is_lost(server):
    server.script = lambda call: {"letters": 2, "tags": ["é"]} if call.shape == "Output" else None
    team = synergy.build_team(
        roles={"ann": {"title": "counter"}, "bo": {"title": "editor"}},
        phases=[{"name": "size", "members": "ann", "goal": "Count {word}.", "output": Size}],
        decision=None,
    )
    rows = [{"Word": "=1+1", "status": "new", "@x": -3}, {"word": float("nan"), "at": Path("p")}]
    for _ in range(2):
        result = team.batch(iter(rows), out="t.csv")
        assert result.rows[0].output == Size(letters=2, tags=["é"]) and result.rows[1].run is None
    assert len(server.shaped("Output")) == 1
    first, second = saved("t.csv")
    assert (first["Word"], first["'@x"], first["size.tags"]) == ("'=1+1", "-3", '["é"]')
    assert (first["status (input)"], first["status"]) == ("new", "finished")
    assert (second["status"], second["error"], second["at"]) == ("failed", "It has no word.", "p")
    team.batch(rows, out="t.jsonl")
    lines = Path("t.jsonl").read_text("utf-8").splitlines()
    assert tuple(map(json.loads, lines)) == result.table and result.table[0]["Word"] == "=1+1"


def test_each_row_has_its_cost(greeter, cli, write):
    command = ("batch", "team", write("p.csv", "first_name\nA\nB\n"), "--model", "openai:gpt-4o")
    said = json.loads(cli(*command, "--max-cost", 5, "--json").stdout)
    costs = [synergy.open_run(row["run"]).result().usage.cost for row in said["table"]]
    assert [row["cost"] for row in said["table"]] == pytest.approx(costs) and min(costs) > 0
    assert said["cost"] == pytest.approx(sum(costs)) and " tokens, $0.0" in cli(*command).stdout


def test_no_more_rows_than_the_limit_are_at_work(server, greeter):
    together, at_work, most = threading.Barrier(3, timeout=60), [], []

    def script(call):
        if call.shape == "prose":
            at_work.append(call)
            most.append(len(at_work))
            together.wait()
            at_work.pop()
        return hello(call)

    server.script = script
    result = greeter.batch(people("ABCABC"), concurrency=3)
    assert [row.output for row in result.rows] == [f"Hello {name}" for name in "ABCABC"]
    assert max(most) == 3 and len({row.run for row in result.rows}) == 6


def test_bad_rows_cost_only_themselves_even_when_they_stand_together(server, greeter):
    server.script = lambda c: refusal(400, "Filtered") if name_in(c) in set("ABCD") else hello(c)
    result = greeter.batch(people("ABCDEF"), concurrency=1)
    assert result.counts == {"failed": 4, "finished": 2} and "Filtered" in result.rows[0].error
    server.script, server.calls[:] = hello, []
    assert greeter.batch(people("ABCDEF")).counts == {"finished": 6}
    assert sorted(greeted(server)) == list("ABCD")


def test_a_model_that_is_down_stops_the_batch(server, greeter, cli, write):
    server.script = lambda call: refusal(503, "Down")
    write("p.csv", "first name\n" + "\n".join("ABCDEFGHIJKL"))
    done = cli("batch", "team", "p.csv", "--concurrency", 1)
    assert done.exit_code == 1 and "7 pending, 5 failed" in done.stdout
    assert "Stopped: Every row" in done.stderr and len(set(greeted(server))) == 5


def test_so_does_a_model_that_hangs(server, greeter, release):
    server.script = lambda call: release.wait(120) and None
    result = greeter.batch(people("ABCDEFG"), concurrency=1, max_seconds=0.05)
    assert result.counts == {"stopped": 5, "pending": 2} and "time limit" in result.stop_reason


def test_a_row_that_waits_blocks_no_other(server, cli, write):
    server.script = hello
    write("team/scenario.yaml", GREETER.replace("members: ann,", "members: ann, approval: true,"))
    write("p.jsonl", '{"First Name": "A"}\n\n{"first_name": "B"}\n')
    command = ("batch", "team", "p.jsonl", "--concurrency", 1, "--json")
    done = cli(*command)
    assert done.exit_code == 3 and greeted(server) == ["A", "B"]
    cli("resume", json.loads(done.stdout)["table"][1]["run"], "--approve")
    table = json.loads(cli(*command).stdout)["table"]
    assert [(r["status"], r["greet"]) for r in table] == [
        ("waiting", None),
        ("finished", "Hello B"),
    ]


def test_a_team_that_decides_has_a_choice_and_a_limit_can_be_raised(server):
    team = synergy.build_team(
        problem="Should we sail from {port}?",
        boss="lee",
        roles={"lee": {"title": "lead"}, "ann": {"title": "analyst"}},
        phases=[{"name": "look", "goal": "Find out.", "hear_everyone": True, "decides": True}],
    )
    assert team.batch([{"port": "Hull"}], max_tokens=10).counts == {"stopped": 1}
    (record,) = team.batch([{"port": "Hull"}], max_tokens=10**6).table
    assert record["choice"] == "go ahead" and len(synergy.list_runs()) == 1
    assert "sail from Hull" in server.responses[0].text


def test_after_a_kill_only_the_call_under_way_is_made_again(server, greeter, write, release):
    write("p.csv", "first_name\nA\nB\nC\n")
    server.script = lambda call: (name_in(call) == "B" and release.wait(120), hello(call))[1]
    command = [sys.executable, "-m", "synergy", "batch", "team", "p.csv", "--concurrency", "1"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            while "B" not in greeted(server):
                assert process.poll() is None
                time.sleep(0.05)
            with pytest.raises(synergy.InputError, match="another process"):
                greeter.batch("p.csv")
        finally:
            process.kill()
    server.script = hello
    assert greeter.batch("p.csv", concurrency=1).counts == {"finished": 3}
    assert greeted(server) == list("ABBC")


def test_a_row_goes_on_from_the_middle_of_its_work(server):
    def script(call):
        if call.shape == "Verdicts" and is_down and server.shaped("prose"):
            return refusal(503, "Down")
        return {"reason": "They are in Leeds.", "score": 80} if call.shape == "Output" else None

    server.script, team, rows = script, synergy.load_team(LEADS), saved(LEADS / "leads.csv")[:1]
    is_down = True
    assert team.batch(rows).counts == {"failed": 1}
    is_down, server.calls[:] = False, []
    assert team.batch(rows).counts == {"finished": 1}
    assert [call.shape for call in server.calls] == ["Verdicts"]


def test_what_has_changed_is_run_again_and_nothing_else(server, greeter, write):
    def run(**options):
        server.calls.clear()
        result = synergy.load_team("team").batch("p.csv", concurrency=1, **options)
        assert [row.output[-1] for row in result.rows] == [r.row["first_name"] for r in result.rows]
        return "".join(greeted(server))

    write("p.csv", "first_name,id\nA,1\nB,2\n")
    assert (run(), run()) == ("AB", "")
    write("p.csv", "first_name,id\nC,1\nA,3\n")
    assert (run(), run(id="Again"), run(id="again", inputs={"tone": "dry"})) == ("C", "CA", "CA")
    write("notes.md", "One.")
    assert (run(docs="notes.md"), run(docs="notes.md")) == ("CA", "")
    write("notes.md", "Two.")
    assert run(docs="notes.md") == "CA"
    write("team/batch_words.py", "def word():\n    return 'a'\n")
    write("team/t.py", "from batch_words import word\ndef f() -> str:\n  'Say.'\n  return word()\n")
    write("team/scenario.yaml", GREETER.replace("writer}", "writer, tools: [t.py:f]}"))
    assert (run(), run()) == ("CA", "")
    write("team/batch_words.py", "def word():\n    return 'b'\n")
    assert run() == "CA"


def test_rows_are_not_mixed_across_an_edit_of_a_rulebook(server, greeter, write):
    server.script = gym.compiler()
    options = {"facts": write("terms.md", gym.POLICY), "id": "gym"}
    for names in ("A", "AB"):
        assert greeter.batch(people(names), **options).counts == {"finished": len(names)}
    (file,) = Path(".synergy/rulebooks").glob("terms-*")
    file.write_text(file.read_text("utf-8") + "# Reviewed.\n", "utf-8")
    with pytest.raises(synergy.InputError, match="new --id"):
        greeter.batch(people("ABC"), **options)
    assert greeter.batch(people("A"), **options | {"id": "new"}).counts == {"finished": 1}


@pytest.mark.parametrize(
    ("name", "text", "flags", "said"),
    [
        ("p.csv", "frist name,x\nA,1\n", (), "no column 'first_name'. Did you mean 'frist name'?"),
        ("p.csv", "first_name\n", (), "has no rows"),
        ("p.csv", "first_name,First Name\nA,B\n", (), "two columns for"),
        ("p.csv", "first_name,x\nA,1\nB,2,3\nC,4\n", (), "line 3 has 3 cells"),
        ("p.jsonl", '{"first_name": "A"}\n{"first', (), "line 2"),
        ("p.jsonl", '{"first_name": "A"}\n7', (), "row 2 must have names"),
        ("p.xlsx", "", (), "Save it as .csv"),
        ("p.csv", "first_name\nA\n", ("--input", "tune=x"), "Did you mean 'tone'?"),
        ("p.csv", "first_name\nA\n", ("--out", "p.csv"), "would replace"),
        ("p.csv", "first_name\nA\n", ("--out", "o.xlsx"), ".csv or .jsonl"),
        ("p.csv", "first_name\nA\n", ("--out", "o.csv", "--docs", "."), "as a document"),
        ("p.csv", "first_name\nA\n", ("--concurrency", "0"), "from 1 to"),
        ("p.csv", "first_name\nA\n", ("--id", "../x"), "A batch's id"),
    ],
)
def test_bad_input_is_refused_before_any_call(server, greeter, cli, write, name, text, flags, said):
    done = cli("batch", "team", write(name, text), *flags)
    assert done.exit_code == 2 and said in done.stderr
    assert not server.calls and not synergy.list_runs() and Path(name).read_text() == text


def test_cells_stay_as_they_were_written(greeter, write):
    text = 'Our list\n\n FIRST-NAME ;Zip;Tone;\n"Zoë\nLee";007;;\n;;;\nTotal;1.50;dry;\n'
    jobs, _ = read_jobs(write("p.csv", text, "utf-16"), greeter.scenario, {})
    assert [job.cells["Zip"] for job in jobs] == ["007", "1.50"]
    inputs = [{"first_name": "Zoë\nLee"}, {"first_name": "Total", "tone": "dry"}]
    assert [job.inputs for job in jobs] == inputs


def test_any_table_that_is_saved_is_read_back(greeter, write):
    cell = st.text('ab0 .,;"\n\té', min_size=1, max_size=8).map(str.strip).filter(bool)

    @settings(max_examples=60, derandomize=True, deadline=None, database=None)
    @given(
        st.integers(1, 3),
        st.lists(st.tuples(cell, cell, cell), min_size=1),
        st.sampled_from(",;\t"),
    )
    def check(width, rows, delimiter):
        text, rows = io.StringIO(), [row[:width] for row in rows]
        header = ("First name", "x", "y")[:width]
        csv.writer(text, delimiter=delimiter if width > 1 else ",").writerows([header, *rows])
        jobs, _ = read_jobs(write("p.csv", text.getvalue()), greeter.scenario, {})
        assert [tuple(job.cells.values()) for job in jobs] == rows

    check()


@pytest.mark.servers
def test_the_workers_take_the_rows_if_there_are_any(server, postgres, worker, write):
    def picked_up(result):
        events = (synergy.open_run(row.run).events() for row in result.rows)
        return [any(event.type == "picked_up" for event in own) for own in events]

    server.script = hello
    team = synergy.load_team(write("team/scenario.yaml", GREETER))
    assert picked_up(team.batch(people("A"))) == [False]
    assert worker().said
    server.script = lambda call: refusal(400, "No") if name_in(call) == "C" else hello(call)
    result = team.batch(people("BC"))
    assert picked_up(result) == [True, True] and result.counts == {"finished": 1, "failed": 1}
    server.script = hello
    assert [row.output for row in team.batch(people("BC")).rows] == ["Hello B", "Hello C"]
