import json
import os
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest
import yaml

import synergy
from synergy.api import network
from synergy.api.queued import jobs

RELEASE = Path(__file__).parent


def holds(now, then):
    """A later version may add keys."""
    if isinstance(then, dict):
        return {key: holds(now.get(key), part) for key, part in then.items()}
    return list(map(holds, now, [*then, *[None] * len(now)])) if isinstance(then, list) else now


def unpacked(file, monkeypatch):
    with tarfile.open(file) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # From Python 3.11.4.
        archive.extractall()
    monkeypatch.syspath_prepend(RELEASE)
    return json.loads(Path("expected.json").read_text())


@pytest.fixture(params=sorted(RELEASE.glob("workspace-*.tar.gz")), ids=lambda file: file.name)
def kept(request, server, monkeypatch):
    return unpacked(request.param, monkeypatch)


@pytest.fixture(params=sorted(RELEASE.glob("paused-*.tar.gz")), ids=lambda file: file.name)
def paused(request, server, monkeypatch):
    return unpacked(request.param, monkeypatch)


@pytest.mark.parametrize("store", ["embedded", pytest.param("postgres", marks=pytest.mark.servers)])
def test_kept_runs_open_whole_and_go_on(kept, store, request):
    if store == "postgres":
        postgres = request.getfixturevalue("postgres")
        postgres.restore(os.environ["SYNERGY_DATABASE_URL"], "postgres.sql")
    for id, then in kept[store].items():
        assert holds(synergy.open_run(id).result().model_dump(mode="json"), then) == then
    assert synergy.open_run("stopped").resume(max_turns=9).wait().status == "finished"
    result = synergy.open_run("waiting").resume(approve=True).wait()
    assert [call.status for call in result.tool_calls] == ["done"]
    assert "number 2" in result.turns[3].response and len(result.turns) == 5
    deal = synergy.open_run("in-escrow")
    assert deal.resume(approve=True).wait().auctions[0].bids[0].status == "paid"
    assert deal.verify().verified and network.statement_of("deal/bo", deal.settings).balance == 5
    if store == "postgres":
        job = jobs.open_journal(deal.settings).job("queued")
        jobs.take_up("queued", job, "later", deal.settings)
        events = synergy.open_run("queued").events()
        assert events[-1].status == "finished" and "less in winter" in str(events)


def test_kept_runs_of_every_kind_open_whole_and_report(paused):
    for id, then in paused["embedded"].items():
        result = synergy.open_run(id).write_report()
        assert holds(result.model_dump(mode="json"), then) == then
        report = result.report.read_text()  # Only format 1 stored its marks in the replies.
        plain = report.replace(" (assumed)", "")
        assert all(turn.response in report or turn.response in plain for turn in result.turns)


@pytest.mark.parametrize("profile", ["strong", "small"])
def test_kept_pauses_go_on_with_what_was_shown(paused, profile, monkeypatch):
    monkeypatch.setenv("SYNERGY_PROFILE", profile)
    shown = {id: then["waiting"] for id, then in paused["embedded"].items()}
    done = {
        id: synergy.open_run(id).resume(approve=True).wait()
        for id in ("at-phase", "at-decision", "at-tool")
    }
    done["at-person"] = synergy.open_run("at-person").resume(answer="Fares are low.").wait()
    assert {result.status for result in done.values()} == {"finished"}
    assert done["at-phase"].phases[0].summary == shown["at-phase"]["details"]
    assert done["at-decision"].decision.endswith(shown["at-decision"]["details"])
    calls = [(call.id, call.status) for call in done["at-tool"].tool_calls]
    assert calls == [(shown["at-tool"]["call"]["id"], "done")]
    assert done["at-person"].turns[1].response == "Fares are low."


def test_kept_signed_runs_verify_before_and_after_they_change(paused):
    for id in ("signed", "signed-stopped", "guessed", "paid", "hired"):
        run = synergy.open_run(id)
        assert run.verify().problems == ()
        report = run.result().report
        report.write_text(report.read_text().replace("ferry", "barge"))
        assert run.verify().problems == ("report.md is not what the journal gives.",)
        run.write_report()
        assert run.verify().problems == ()
    run = synergy.open_run("signed-stopped")
    assert run.resume(max_turns=9).wait().status == "finished" and run.verify().verified


@pytest.mark.servers
def test_a_kept_run_that_a_worker_left_waiting_goes_on(paused, postgres):
    postgres.restore(os.environ["SYNERGY_DATABASE_URL"], "postgres.sql")
    run, then = synergy.open_run("picked-up"), paused["postgres"]["picked-up"]
    assert holds(run.result().model_dump(mode="json"), then) == then
    assert run.resume(approve=True).wait().status == "finished"


def test_what_else_was_kept_opens(kept, serve):
    assert (
        synergy.import_kb("graph.json", "copy").cypher("MATCH (c:Claim) RETURN count(c)").rows[0][0]
        > 3
    )
    assert [Path(path).name for path in synergy.ingest().library] == ["fees.md"]
    listed = serve().get("comparisons")
    assert (len(listed["comparisons"]), listed["unreadable"]) == (1, [])
    assert synergy.load_team("whole.yaml").scenario.hypotheses


def test_a_newer_event_or_registry_is_refused_and_hides_no_other_run(kept, cli):
    with closing(sqlite3.connect(".synergy/journal.sqlite", isolation_level=None)) as db:
        db.execute("""INSERT INTO events VALUES (NULL, 'stopped', 'k', 0, '{"type": "later"}')""")
    assert "Upgrade Synergy" in cli("show", "stopped").stderr
    listed = json.loads(cli("runs", "--json").stdout)
    assert (len(listed["runs"]), listed["unreadable"]) == (3, ["stopped"])
    assert cli("forget", "stopped").exit_code == 0 and len(synergy.list_runs()) == 3
    with closing(sqlite3.connect(".synergy/registry.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
    assert "Upgrade Synergy" in cli("network", "credits").stderr


def test_each_service_of_the_stack_has_a_health_check_and_stays_on_loopback():
    services = yaml.safe_load((RELEASE.parents[1] / "docker-compose.yml").read_text())["services"]
    assert sorted(services) == ["chroma", "console", "neo4j", "postgres", "worker"]
    for service in services.values():
        assert service["healthcheck"]["test"]
        assert all(port.startswith("127.0.0.1:") for port in service.get("ports", ()))
