import os
import sqlite3
from contextlib import closing

import pytest
from hosts import eventually
from release.test_release import RELEASE, unpacked
from servers import query

import synergy
from synergy.journal.events import Spoke
from synergy.journal.leases import leases
from synergy.journal.opening import open_journal
from synergy.workers import queue

JOBS = "synergy_queue.workflow_status"


def sql(text):
    return query(os.environ["SYNERGY_DATABASE_URL"], text)


def stored_format():
    if "SYNERGY_DATABASE_URL" in os.environ:
        return sql("SELECT version FROM synergy.format")[0][0]
    with closing(sqlite3.connect(".synergy/journal.sqlite")) as db:
        return db.execute("PRAGMA user_version").fetchone()[0]


@pytest.fixture(params=["embedded", pytest.param("postgres", marks=pytest.mark.servers)])
def store(request):
    return request.getfixturevalue("postgres") if request.param == "postgres" else None


def restore_format_1(postgres, monkeypatch):
    unpacked(RELEASE / "workspace-0.1.0.tar.gz", monkeypatch)
    if postgres:
        postgres.restore(os.environ["SYNERGY_DATABASE_URL"], "postgres.sql")


def test_a_new_journal_has_format_2(store, team):
    team({"members": "ann"})
    assert stored_format() == 2


@pytest.mark.parametrize("write", ["event", "word"])
def test_format_1_stays_until_something_is_added(store, server, cli, monkeypatch, write):
    restore_format_1(store, monkeypatch)
    run = synergy.open_run("stopped")
    journal = open_journal(run.settings)
    before = {id: journal.digests(id) for id in journal.runs()}
    for reading in (["runs"], ["show", "stopped"], ["report", "stopped"]):
        assert cli(*reading).exit_code == 0
    assert stored_format() == 1
    if write == "event":
        run.resume(max_turns=9).wait()
    else:
        journal.post("stopped", Spoke(id="w", by="Alex", text="Mind the tides."))
    assert stored_format() == 2
    assert all(journal.digests(id)[: len(then)] == then for id, then in before.items())


@pytest.mark.servers
@pytest.mark.parametrize("status", ["ENQUEUED", "PENDING"])
def test_a_job_of_version_1_is_taken_up(postgres, worker, monkeypatch, status):
    restore_format_1(postgres, monkeypatch)
    held = f"UPDATE {JOBS} SET status = '{status}', executor_id = 'gone' WHERE status = 'ENQUEUED'"
    assert sql(f"{held} RETURNING application_version") == [("1",)]
    worker()
    run = synergy.open_run("queued")
    eventually(lambda: run.events()[-1].type == "ended")
    assert (run.result().status, stored_format()) == ("finished", 2)


@pytest.mark.servers
def test_an_older_worker_keeps_its_job_gets_no_new_one_and_is_named(
    postgres, team_file, server, cli
):
    settings, file = synergy.Settings.load(), team_file({"members": "ann"})
    with leases(queue.shared_database(settings)).hold(f"{queue.WORKER}elder", 60):
        assert "No worker of this version" in cli("run", file, "--detach").stderr
        assert "elder is of another version" in cli("doctor").stdout
    assert sql(f"SELECT application_version FROM {JOBS}") == [("2",)]
    sql(f"UPDATE {JOBS} SET application_version = '1', status = 'PENDING', executor_id = 'elder'")
    queue.adopt_older_jobs(settings)
    assert sql(f"SELECT application_version FROM {JOBS}") == [("1",)]
