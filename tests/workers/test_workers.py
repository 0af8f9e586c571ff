import json
import os
import shutil
import signal

import pytest
from hosts import eventually
from servers import query

import synergy
from synergy.api.queued import items, jobs
from synergy.comparison.suites import load_suite
from synergy.workers import receiving, sending

pytestmark = pytest.mark.servers

ALL = {"hear_everyone": True}
FEE = {
    "questions": "What does Oban charge a day?",
    "members": ["ann", "bo"],
    "everyone_answers": True,
}


def pickups(run):
    return [event.worker for event in run.events() if event.type == "picked_up"]


def work_here(run, tmp_path):
    """What a worker does with the run's job, in a workspace of its own."""
    settings = synergy.Settings.load(home=tmp_path / ".worker")
    jobs.take_up(run.id, jobs.open_journal(settings).job(run.id), "here", settings)
    return settings


def test_a_detached_run_waits_for_a_worker_and_can_be_stopped_and_watched(worker, team_file, cli):
    file = team_file({"approval": True, "members": "ann"})
    sent = cli("run", file, "--detach", "--id", "r", "--json")
    assert json.loads(sent.stdout)["status"] == "running" and "No worker" in sent.stderr
    assert "is with the workers" in cli("forget", "r").stderr
    assert cli("resume", "r", "--max-turns", 3).exit_code == 2
    cli("stop", "r")
    assert synergy.open_run("r").result().status == "stopped"
    cli("resume", "r", "--detach")
    one = worker(SYNERGY_MODEL="openai:another")
    watched = cli("resume", "r")
    assert watched.exit_code == 3 and "Ann" in watched.stderr
    result = synergy.open_run("r").resume(approve=True).submit().wait()
    assert (result.status, result.model) == ("finished", "openai:stand-in")
    assert pickups(synergy.open_run("r")) == [one.said["worker"]] * 2 and result.report.is_file()


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGSTOP, signal.SIGTERM])
def test_a_lost_worker_s_run_goes_on_and_no_turn_is_doubled(
    worker, team, server, hang, release, how
):
    reached, run = hang(2), team(ALL).submit()
    first = worker(SYNERGY_LEASE="600" if how == signal.SIGTERM else "3")
    assert reached.wait(120)
    second = worker()
    names = [first.said["worker"], second.said["worker"]]
    first.process.send_signal(how)
    result = run.wait()
    events = run.events()
    if how == signal.SIGSTOP:
        release.set()
        first.process.send_signal(signal.SIGCONT)
        eventually(lambda: "was taken over" in (first.folder / "log").read_text())
        second.close()
        assert team({"members": "ann"}).submit().wait().status == "finished"
    assert (result.status, pickups(run), run.events()) == ("finished", names, events)
    assert sorted(turn.member for turn in result.turns) == ["Ann", "Bo", "Cy"]


def test_the_console_submits_with_its_uploads_and_stops_a_run(
    worker, serve, server, hang, tmp_path
):
    server.script = lambda call: "Oban charges $450 a day." if call.is_response else None
    served, reached = serve(FEE), hang(2)
    served.start(docs=[{"name": "fees.md", "text": "Oban charges $450 a day."}])
    shutil.rmtree(tmp_path / ".synergy/runs/r/uploads")
    assert served.refusal("runs/r/resume")[0] == 409
    worker()
    assert reached.wait(120)
    served.post("runs/r/stop")
    assert served.wait()["status"] == "stopped"
    served.post("runs/r/resume")
    assert served.wait()["status"] == "finished"
    assert served.get("runs/r")["turns"][1]["citations"][0]["source"].startswith("fees.md")


def test_documents_reach_a_worker_as_the_sender_has_them(
    postgres, team, team_file, server, write, tmp_path, monkeypatch
):
    write("docs/q3/fees.md", "Oban charges $450 a day.")
    write("docs/deal/secret.md", "Oban charges us only $111 a day.")
    write("docs/gone.md", "Oban charges $999 a day.")
    write("extra/tides.md", "Oban charges $77 a day at low tide.")
    write("extra/photo.png", "x")
    synergy.ingest("docs")
    synergy.ingest("docs/deal", role="bo", scenario=team_file(FEE))
    synergy.forget_documents("docs/gone.md")
    run = team(FEE, documents="extra").submit()
    for folder in ("docs", "extra"):
        (tmp_path / folder).rename(tmp_path / f"{folder}-away")
    there = work_here(run, tmp_path)
    ann, bo = (call.text for call in server.responses)
    assert [figure in ann for figure in ("450", "77", "111", "999")] == [True, True, False, False]
    assert "111" in bo and "docs/q3/fees.md" in str(run.events())
    assert "photo.png" in str(run.result().notes) and ".worker" not in str(run.events())

    run.forget()
    monkeypatch.setattr(receiving, "_SETTLING", -1)
    receiving.sweep(there)
    left = b"".join(f.read_bytes() for f in there.home.glob("[ir][ne][dc]*/**/*") if f.is_file())
    assert left and b"Oban" not in left and not list(there.home.glob("runs/*/*"))
    assert query(os.environ["SYNERGY_DATABASE_URL"], "SELECT * FROM synergy.files") == []


def test_a_resume_from_another_workspace_keeps_documents_private(
    postgres, team, team_file, server, write, tmp_path
):
    write("docs/fees.md", "Oban charges $450 a day.")
    write("docs/deal/secret.md", "Oban charges us only $111 a day.")
    synergy.ingest("docs/deal", role="bo", scenario=team_file(FEE))
    run = team(FEE, documents="docs").submit()
    run.stop()
    synergy.open_run(run.id, synergy.Settings.load(home=tmp_path / ".other")).resume().submit()
    work_here(run, tmp_path)
    ann, bo = (call.text for call in server.responses)
    assert "450" in ann and "111" not in ann and "111" in bo


def test_a_resume_leaves_out_what_was_forgotten_since(postgres, team, server, write, tmp_path):
    synergy.ingest(write("docs/fees.md", "Oban charges $450 a day.").parent)
    run = team(FEE).submit()
    run.stop()
    synergy.forget_documents("docs")
    synergy.open_run(run.id).resume().submit()
    work_here(run, tmp_path)
    assert run.result().status == "finished" and not any("450" in c.text for c in server.calls)


def test_a_forgotten_run_leaves_no_job_to_the_next_of_its_name(postgres, start, team_file):
    run = start(scenario=team_file(ALL), id="r").submit()
    with jobs.owned("r", run.settings) as (history, _):  # Its worker died before it let go.
        history.record(jobs.ev.Ended(status="finished"))
    run.forget()
    assert start(scenario=team_file(ALL), id="r").result().status == "stopped"


def test_a_run_that_a_worker_cannot_read_does_not_stay_queued(postgres, team, tmp_path):
    run = team(ALL).submit()
    later = """INSERT INTO synergy.events VALUES (DEFAULT, %s, 'k', 0, '{"type": "later"}')"""
    query(os.environ["SYNERGY_DATABASE_URL"], later, run.id)
    assert not jobs.open_journal(work_here(run, tmp_path)).is_live(run.id)


def test_what_a_worker_cannot_do_is_said(postgres, team, build, write, tmp_path, monkeypatch):
    code = write("own/people.py", "def ann(assignment, desk):\n    return 'Oban.'\n")
    runs = {
        "people.py": team(ALL, roles={"Ann": {"member": f"{code}:ann"}}).submit(),
        "SYNERGY_SEED": team(ALL, signed=True).submit(),
    }
    code.unlink()
    for reason, run in runs.items():
        work_here(run, tmp_path)
        assert run.result().status == "failed" and reason in run.result().stop_reason
    with pytest.raises(synergy.InputError, match="cannot be given objects"):
        build(ann=lambda assignment, desk: "Oban.").start().submit()
    monkeypatch.setattr(sending, "MOST_BYTES", 5)
    large = team(ALL, documents=str(write("large.md", "Too much.")))
    with pytest.raises(synergy.InputError, match="The largest is"):
        large.submit()
    assert large.wait().status == "finished"


def test_a_run_that_keeps_killing_its_worker_is_given_up(postgres, team, tmp_path, monkeypatch):
    run = team(ALL).submit()
    monkeypatch.setattr(jobs, "_check", lambda *args: exit())
    for _ in range(jobs.MOST_TRIES + 1):
        with pytest.raises(SystemExit):
            work_here(run, tmp_path)
    work_here(run, tmp_path)
    assert "without finishing a turn" in run.wait().stop_reason


def test_a_worker_waits_out_a_store(postgres, chroma, team, server, write, tmp_path, monkeypatch):
    run = team(FEE, documents=str(write("fees.md", "Oban charges $450 a day."))).submit()
    chroma.kill()
    monkeypatch.setattr(jobs._log, "warning", lambda *args: chroma.start())
    work_here(run, tmp_path)
    assert run.result().status == "finished" and "Cannot use Chroma" in run.result().notes[0]


def test_a_comparison_s_items_go_to_the_workers_and_share_a_cache(worker, server, hang, write):
    def own(task, model):
        return str(os.getpid())

    server.script = lambda call: {"answer": "Oban"} if call.shape == "Choice" else None
    rows = [
        {"question": f"Which port is number {n}?", "options": ["Oban", "Leith"], "answer": "Oban"}
        for n in range(3)
    ]
    suite = write("suite.jsonl", "\n".join(map(json.dumps, rows)))
    docs = write("docs/ports.md", "The port Oban is number one, says Zebedee.").parent
    options = {"suite": suite, "docs": [docs], "systems": ["direct", "rag", own]}
    first = worker(OPENAI_API_KEY="key-of-the-worker")
    done = synergy.compare(**options)
    assert (done.systems["direct"].correct, done.systems["rag"].correct) == (3, 3)
    assert done.items[0].systems["own"].text == str(os.getpid())
    assert all("key-of-the-worker" in str(call.headers) for call in server.calls)
    assert any("Zebedee" in call.text for call in server.calls)
    first.close()
    calls, _ = len(server.calls), worker()
    assert synergy.compare(**options).systems["rag"].correct == 3 and len(server.calls) == calls
    scenario = synergy.compare(
        "lean-startup", phase="build", systems=["team", "direct"], match_budget=True
    )
    assert [system.failed for system in scenario.systems.values()] == [0, 0]
    case = synergy.compare(suite="cases", seed=1, skip=7, limit=1, systems=["agent"])
    assert case.systems["agent"].failed == 0 and "The files: " in server.calls[-1].text


def test_a_worker_drops_the_item_of_a_comparison_that_is_over(postgres, server, release):
    settings = synergy.Settings.load()
    sending.send("comparison c", [], settings, library=False)

    def interrupt(call):
        sending.discard("comparison c", settings)
        release.wait(60)

    server.script = interrupt
    (item,) = load_suite("policies", limit=1, sample=None, seed=0, depth=None).items
    job = items.Job(system="direct", item=item)
    order = items._Order(
        parcel="comparison c", job=job, model=settings.model, cache=False, web=False
    )
    assert "is over" in items.answer(order.model_dump_json(), settings)


@pytest.mark.neo4j
def test_the_whole_stack_holds_no_key(worker, neo4j, chroma, postgres, start, server, tmp_path):
    from standin import refusal

    key = "sk-the-key-of-the-model"
    server.script = lambda call: refusal(500, f"Bad: {key}") if call.shape == "Reflection" else None
    one = worker(OPENAI_API_KEY=key)
    run = start(phase="build", id="r").submit()
    assert "Bad: ***" in run.wait().stop_reason
    server.script = lambda call: None
    assert run.resume().submit().wait().status == "finished"
    assert neo4j.query("MATCH (c:Claim) WHERE c.synergy_run STARTS WITH 'r.' RETURN c LIMIT 1")
    files = [*one.folder.rglob("*"), *tmp_path.rglob("*")]
    stored = b"".join(f.read_bytes() for f in files if f.is_file()) + str(run.events()).encode()
    assert not [s for s in (key, postgres.password, neo4j.password) if s.encode() in stored]


def test_a_run_that_the_workers_refuse_leaves_its_id_free(postgres, cli, write, monkeypatch):
    monkeypatch.setattr(sending, "MOST_BYTES", 5)
    done = cli("run", "lean-startup", "--docs", write("large.md", "Too much."), "--detach")
    assert done.exit_code == 2 and synergy.list_runs() == []


def test_a_killed_comparison_s_documents_are_discarded(postgres, write):
    settings, file = synergy.Settings.load(), str(write("fees.md", "Oban is cheap."))
    names = [f"{sending.COMPARISON}killed", f"{sending.COMPARISON}live", "a-run"]
    with jobs.open_journal(settings).lease(names[1]):
        for name in names:
            sending.send(name, [file], settings, library=False)
        sending.discard_abandoned(settings)
    assert [sending.exists(name, settings) for name in names] == [False, True, True]
