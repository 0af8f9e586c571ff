import errno
import json
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest
from chromadb.errors import InternalError
from standin import Raw, refusal

import synergy
from synergy.concurrency import _quota
from synergy.files import sqlite_fault

FEE = {"questions": "What does Oban charge a day?", "members": "ann"}


def examined(cli):
    done = cli("doctor", "--json")
    checks = {check["name"]: check for check in json.loads(done.stdout)["checks"]}
    assert done.exit_code == any(check["status"] == "failed" for check in checks.values())
    return {name: check["detail"] for name, check in checks.items() if check["status"] != "ok"}


def test_a_sound_setup_passes_and_each_bad_key_is_named(server, cli, monkeypatch):
    monkeypatch.setenv("TAVILY_BASE_URL", server.url)
    monkeypatch.setenv("TAVILY_API_KEY", "tvly-secret")
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    server.script = lambda call: Raw(body={"results": []}) if "search" in call.path else None
    assert examined(cli) == {}
    server.script = lambda call: refusal(401, "sk-secret and tvly-secret are wrong.")
    found = examined(cli)
    assert "OPENAI_API_KEY" in found["model"] and "TAVILY_API_KEY" in found["web search"]
    assert "secret" not in found["model"]


def test_a_model_that_is_not_here_is_not_downloaded(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("SYNERGY_MODEL_DIR", str(tmp_path / "models"))
    assert "first run downloads" in examined(cli)["model"] and not (tmp_path / "models").exists()


@pytest.mark.servers
def test_stores_that_are_down_are_named(server, postgres, chroma, cli, monkeypatch):
    assert list(examined(cli)) == ["workers"]
    chroma.kill()
    monkeypatch.setenv("NEO4J_URI", f"bolt://127.0.0.1:{chroma.port}")
    found = examined(cli)
    assert "SYNERGY_CHROMA_URL" in found["index"] and "Cannot reach Neo4j" in found["neo4j"]


@pytest.mark.parametrize("damaged", ["catalog.sqlite", "chroma.sqlite3"])
def test_a_damaged_index_is_made_again(team, server, write, cli, damaged):
    server.script = lambda call: "Oban charges $450 a day." if call.is_response else None
    docs = str(write("fees.md", "Oban charges $450 a day."))
    run = team(FEE | {"approval": True}, FEE | {"members": "bo"}, documents=docs)
    first = subprocess.run([sys.executable, "-m", "synergy", "resume", run.id])
    (file,) = Path(".synergy/index").rglob(damaged)
    file.write_bytes(b"x" * 9000)
    result = run.resume(approve=True).wait()
    if damaged == "catalog.sqlite":
        assert f"Delete {file.parent.absolute()}" in result.stop_reason
        assert examined(cli)["index"] == result.stop_reason
        shutil.rmtree(file.parent)
        result = run.wait()
    assert (first.returncode, result.status) == (3, "finished")
    assert result.turns[1].citations[0].source.startswith("fees.md")


def test_a_journal_that_cannot_grow_ends_the_run_plainly_and_loses_nothing(team):
    run = team({"hear_everyone": True}, without=["rag"])
    limited = f"ulimit -f 250; exec {sys.executable} -m synergy resume {run.id}"
    done = subprocess.run(["bash", "-c", limited], capture_output=True, text=True)
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert "journal.sqlite" in done.stderr.splitlines()[-1]
    before = run.events()
    result = run.wait()
    assert len(before) > 3 and run.events()[: len(before)] == before
    assert sorted(turn.member for turn in result.turns) == ["Ann", "Bo", "Cy"]


def test_sqlite_s_own_full_disk_is_told_as_that(tmp_path):
    db = sqlite3.connect(tmp_path / "small")
    db.execute("PRAGMA max_page_count = 1")
    with pytest.raises(sqlite3.Error) as raised:
        db.execute("CREATE TABLE t (x)")
    assert "the disk is full. Free some space" in sqlite_fault(raised.value, tmp_path / "small", "")


@pytest.mark.parametrize(
    ("writer", "error"),
    [
        ("chromadb.Collection.add", InternalError("(code: 13) database or disk is full")),
        ("pathlib.Path.write_bytes", OSError(errno.ENOSPC, "No space left on device")),
    ],
)
def test_every_writer_tells_a_full_disk_as_that(writer, error, cli, write, monkeypatch):
    fees = write("fees.md", "Oban charges $450 a day.")
    with monkeypatch.context() as patch:
        patch.setattr(writer, Mock(side_effect=error))
        done = cli("ingest", fees)
    assert done.exit_code == 1 and "the disk is full. Free some space" in done.stderr
    assert cli("ingest", fees).exit_code == 0
    assert "$450" in cli("search", "What does Oban charge?").stdout


def test_a_damaged_journal_is_named(team, cli):
    team(FEE)
    Path(".synergy/journal.sqlite").write_bytes(b"x" * 9000)
    assert "is damaged" in examined(cli)["journal"]
    with pytest.raises(synergy.SynergyError, match="Restore it from a backup"):
        synergy.list_runs()


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({"cpu.max": "max 100000"}, float("inf")),
        ({"cpu.max": "150000 100000"}, 1.5),
        ({"pod/cpu.max": "200000 100000", "pod/box/cpu.max": "max 100000"}, 2),
        ({"cpu/cpu.cfs_quota_us": "300000", "cpu/cpu.cfs_period_us": "100000"}, 3),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, float("inf")),
    ],
)
def test_a_container_s_share_of_the_cpu_is_read(write, tmp_path, files, cores):
    write("proc/self/cgroup", "0::/pod/box\n")
    for name, text in files.items():
        write(f"sys/fs/cgroup/{name}", f"{text}\n")
    assert _quota(tmp_path) == cores
