import json
import signal
import sqlite3
import subprocess
from contextlib import closing

import pytest
from conftest import SYNERGY

import synergy
from synergy.api.ownership import read_history


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_a_killed_run_loses_no_turn_and_repeats_none(server, cli, hang, how):
    reached = hang(3)
    command = [*SYNERGY, "run", "lean-startup", "--phase", "learn", "--id", "r"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert reached.wait(120)
        live = json.loads(cli("show", "r", "--json").stdout)
        rival = cli("resume", "r")
        process.send_signal(how)
        printed = process.communicate(timeout=60)[1]
    assert (live["status"], len(live["turns"])) == ("running", 2)
    assert rival.exit_code == 2 and "in progress" in rival.stderr
    assert "Traceback" not in printed and ("synergy resume r" in printed) == (how != signal.SIGKILL)
    assert synergy.open_run("r").result().stop_reason == "interrupted"

    done = json.loads(cli("resume", "r", "--json").stdout)
    assert (done["status"], len(done["turns"]), done["turns"][:2]) == ("finished", 6, live["turns"])
    assert (len(server.responses), len(server.shaped("Routing"))) == (6, 4)


def test_a_run_cut_after_any_step_ends_the_same(start, server):
    server.script = lambda call: "Setup is hard." if call.shape == "prose" else None
    run = start(phase="pivot", id="r")
    whole = run.wait()
    with closing(sqlite3.connect(".synergy/journal.sqlite", isolation_level=None)) as db:
        rows = db.execute("SELECT * FROM events").fetchall()
        first_of_kind = {
            json.loads(row[4])["type"]: n for n, row in reversed(list(enumerate(rows)))
        }
        for cut in sorted(first_of_kind.values()):
            db.execute("DELETE FROM events")
            db.executemany("INSERT INTO events VALUES (?, ?, ?, ?, ?)", rows[: cut + 1])
            again = run.wait()
            assert (again.status, again.turns, again.claims) == (
                "finished",
                whole.turns,
                whole.claims,
            )


def test_a_run_outlives_its_scenario_and_takes_new_documents(start, server, write, tmp_path):
    synergy.new_scenario("mine", "lean-startup")
    run = start(scenario="mine", phase="learn", max_turns=1)
    run.wait()
    (tmp_path / "mine").rename(tmp_path / "moved")
    survey = write("survey.md", "Energy savings vary between homes because of heat pumps.")
    result = run.resume(docs=[survey], max_turns=9).wait()
    assert result.status == "finished" and any("is gone" in note for note in result.notes)
    assert "heat pumps" in server.responses[1].text


def test_closing_the_stream_stops_the_run(start, server, release):
    server.script = lambda call: release.wait() and None if call.is_response else None
    run = start()
    with closing(run.stream()) as events:
        next(event for event in events if event.type == "phase_opened")
    assert run.result().stop_reason == "interrupted"


def test_resuming_a_finished_run_calls_nothing(start, server, write):
    run = start(phase="build")
    first = run.wait()
    assert run.resume().wait() == first and len(server.calls) == first.usage.calls
    with pytest.raises(synergy.InputError, match="is finished"):
        run.resume(docs=[write("late.md", "Too late.")])


def test_two_runs_at_once_share_a_workspace(server):
    command = [*SYNERGY, "run", "lean-startup", "--phase", "build"]
    processes = [subprocess.Popen(command) for _ in range(2)]
    assert [process.wait(120) for process in processes] == [0, 0]
    assert [run.result().status for run in synergy.list_runs()] == ["finished"] * 2


def test_a_newer_journal_is_refused_untouched(start, cli):
    start(id="r")
    with closing(sqlite3.connect(".synergy/journal.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
        done = cli("resume", "r")
        assert db.execute("SELECT count(*) FROM events").fetchone() == (1,)
    assert done.exit_code == 2 and "Upgrade Synergy" in done.stderr


def test_a_run_that_ends_while_it_is_read_is_not_taken_for_interrupted(team, monkeypatch):
    run = team({"members": "ann"})
    early = [read_history(run.id, run.settings)]
    run.wait()
    monkeypatch.setattr(
        "synergy.api.run.read_history",
        lambda *which: early.pop() if early else read_history(*which),
    )
    assert synergy.Run(run.id, run.settings).result().status == "finished" and not early
