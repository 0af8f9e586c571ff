import asyncio
import json
import os
import threading
import time
from contextlib import closing

import psycopg
import pytest
from hosts import eventually
from servers import query

import synergy
from synergy.errors import ConflictError, StoreError
from synergy.journal import events as ev
from synergy.journal.opening import open_journal
from synergy.journal.store import Entry
from synergy.models import pacing
from synergy.models.embedder import chosen_embedder
from synergy.retrieval.server_vectors import _client

servers = pytest.mark.servers
ANN = {"members": "ann"}


def sql(text, *values):
    return query(os.environ["SYNERGY_DATABASE_URL"], text, *values)


def note(text):
    return Entry(f"note/{text}", time.time(), ev.Noted(text=text))


@pytest.fixture(params=["embedded", pytest.param("postgres", marks=servers)])
def journal(request):
    if request.param == "postgres":
        request.getfixturevalue("postgres")
    return open_journal(synergy.Settings.load())


def test_both_journals_keep_any_text_and_time_exactly(journal, team):
    run = team(ANN)
    entries = [
        note(text) for text in ("a\0b", "'; DROP TABLE events; %s", "é😀", os.urandom(9000).hex())
    ]
    with journal.lease(run.id) as lease:
        lease.append(*entries)
        assert journal.is_live(run.id)
        with pytest.raises(ConflictError), journal.lease(run.id, 0):
            pass
    assert journal.read(run.id)[1:] == entries and not journal.is_live(run.id)
    last = journal.last_numbers()[run.id]
    assert journal.since(run.id, last) == ([], last)
    run.forget()
    assert (journal.runs(), journal.since(run.id, last)) == ([], None)


def test_a_run_waits_is_signed_and_is_corrected_in_both(journal, team):
    run = team({"approval": True, **ANN}, signed=True)
    assert run.wait().status == "waiting"
    result = run.resume(approve=True).wait()
    synergy.open_kb(run.id).retract(result.claims[0].id)
    assert result.status == "finished" and run.verify().verified


def test_the_rate_limit_spaces_all_callers_evenly(journal, monkeypatch):
    monkeypatch.setenv("SYNERGY_RATE_LIMIT", "1")
    settings, waits, sleep = synergy.Settings.load(), [], asyncio.sleep
    monkeypatch.setattr(asyncio, "sleep", lambda seconds: sleep(waits.append(seconds) or 0))

    async def call():
        await asyncio.gather(*(pacing.wait_for_turn(model, settings) for model in "aaaab"))

    asyncio.run(call())
    assert sorted(round(wait / 60) for wait in waits) == [0, 0, 1, 2, 3]


def test_retries_count_against_the_rate_limit(team, server, monkeypatch):
    from standin import refusal

    monkeypatch.setenv("SYNERGY_RATE_LIMIT", "60000")
    reserved, reserve = [], pacing._reserve
    monkeypatch.setattr(pacing, "_reserve", lambda *args: reserved.append(1) or reserve(*args))
    server.script = lambda call: refusal(429, "Slow down.") if len(server.calls) == 1 else None
    assert team(ANN).wait().usage.calls + 1 == len(reserved)


@servers
def test_an_owner_that_has_lost_its_lease_writes_nothing(postgres, team):
    run, journal = team(ANN), open_journal(synergy.Settings.load())
    with journal.lease(run.id) as stalled:
        sql("UPDATE synergy.leases SET lasts = '-1 hour'")
        with journal.lease(run.id) as heir:
            with pytest.raises(StoreError, match="taken over"):
                stalled.append(note("late"))
            heir.append(note("new"))
            eventually(stalled.is_asked_to_stop)
    assert [entry.key for entry in journal.read(run.id)] == ["started", "note/new"]


@servers
def test_a_run_outlasts_a_crash_of_postgres(postgres, team, server):
    def script(call):
        if call.is_response and len(server.responses) == 2:
            postgres.kill()
            threading.Timer(1, postgres.start).start()

    server.script = script
    result = team({"hear_everyone": True}).wait()
    assert (result.status, len(result.turns), len(server.responses)) == ("finished", 3, 3)


@servers
def test_a_command_that_starts_while_postgres_restarts_waits(postgres, cli):
    def restart():
        postgres.kill()
        postgres.start()

    with closing(psycopg.connect(postgres.url())):  # The shutdown waits for this.
        postgres.process.terminate()
        eventually(lambda: not postgres._answers())
        (later := threading.Timer(1, restart)).start()
        done = cli("runs")
        later.join()
    assert done.exit_code == 0, done.stderr


@servers
def test_a_database_that_cannot_be_used_is_explained(postgres, cli, monkeypatch):
    url = os.environ["SYNERGY_DATABASE_URL"]
    cli("runs")
    sql("UPDATE synergy.format SET version = 99")
    for wrong, reason in [
        (f"{url}?sslmode=disable", "Upgrade Synergy"),
        (url.replace(postgres.password, "wrong-word"), "password authentication failed"),
        (f"{url}x", "does not exist"),
        (url.replace(postgres.password, "wrong-word@x"), "write @ as %40"),
        (url.replace(postgres.password, "wrong-word#x"), "Postgres at 127.0.0.1"),
        (url.replace(postgres.password, "wrong-word?x"), "Postgres at 127.0.0.1"),
        (url.replace(postgres.password, "wrong-word%40%zz"), "percent-encoded"),
        (f"{url}?password=wrong-word%zz", "percent-encoded"),
        (url.replace("postgresql", "mysql"), "must look like"),
        (f"{url}?sslmode=allow", "Cannot reach Postgres at 127.0.0.1"),
    ]:
        monkeypatch.setenv("SYNERGY_DATABASE_URL", wrong)
        if "reach" in reason:
            postgres.kill()
        said = cli("runs").stderr
        assert reason in said and postgres.password not in said and "wrong-word" not in said


@pytest.mark.parametrize("url", ["http://[", "http://me:word#x@127.0.0.1", "http://127.0.0.1:8o"])
def test_a_malformed_chroma_url_is_refused_and_not_shown(url, cli, monkeypatch):
    monkeypatch.setenv("SYNERGY_CHROMA_URL", url)
    said = cli("runs").stderr
    assert "SYNERGY_CHROMA_URL has a host or port" in said and "word" not in said


@servers
def test_workspaces_share_vectors_on_a_chroma_server(chroma, write, tmp_path, monkeypatch, cli):
    write("a/fees.md", "Oban charges $450 a day.")
    write("a/own.md", "The harbour master has resigned.")
    write("b/fees.md", "Oban charges $450 a day.")
    a, b = (synergy.Settings.load(home=tmp_path / f".{name}") for name in "ab")
    synergy.ingest("a", settings=a)
    embedded, kind = [], type(chosen_embedder(b))
    embed = kind.embed
    monkeypatch.setattr(kind, "embed", lambda s, texts: embedded.extend(texts) or embed(s, texts))
    synergy.ingest("b", settings=b)
    (collection,) = _client(chroma.url).list_collections()
    assert embedded == [] and collection.count() == 2 and "Oban" not in json.dumps(collection.get())

    def nearest(settings):
        from synergy.retrieval.collection import shared_collections

        return [
            p.text
            for p in shared_collections(settings, [], library=True)[0].by_meaning("who quit?", 5)
        ]

    assert "resigned" in nearest(a)[0] and nearest(b) == ["Oban charges $450 a day."]
    synergy.forget_documents("a", a)
    assert collection.count() == 1 and len(nearest(b)) == 1
    _client(chroma.url).delete_collection(collection.name)
    assert len(nearest(b)) == 1
    chroma.kill()
    assert "Cannot use Chroma at" in cli("search", "fees", "--docs", "b").stderr
