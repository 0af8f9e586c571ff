import base64
import json
import re
import signal
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
import requests
from conftest import SYNERGY
from sample_files import lines, placed_pdf
from served import Served
from standin import refusal

import synergy
from synergy.web import uploads

THREE = [{"members": name} for name in ("ann", "bo", "cy")]
BOOKING = {
    "problem": "We run a ferry. 31% of drivers book online.",
    "hypotheses": ["At least 40% of drivers book online."],
}


def turns(*updates):
    return [m["by"] for update in updates for m in update["moments"] if m["kind"] == "turn"]


def test_a_run_uses_its_uploads_and_they_are_forgotten_with_it(serve, server, tmp_path):
    said = "The quay at Oban is 90 metres long."
    server.script = lambda call: said if call.is_response else None
    pdf = placed_pdf(tmp_path / "a.pdf", lines(said)).read_bytes()
    api = serve({"questions": "How long is the quay at Oban?", "members": "ann"})
    api.start(
        problem="# A port\n\nWe need a long quay.",
        docs=[{"name": "Qüay survey.pdf", "base64": base64.b64encode(pdf).decode()}],
        facts=[{"name": "known.txt", "text": "Leith is tidal."}],
    )
    assert (api.wait()["status"], api.wait()["title"]) == ("finished", "A port")
    result = api.get("runs/r")
    assert result == synergy.open_run("r").result().model_dump(mode="json")
    assert result["turns"][0]["citations"][0]["source"].startswith("Qüay survey.pdf")
    assert "Leith is tidal." in [claim["text"] for claim in result["claims"]]

    synergy.open_run("r").forget()
    assert api.send("GET", "/api/runs/r/timeline").status_code == 404
    files = [file for file in Path(".synergy").rglob("*") if file.is_file()]
    assert [file for file in files if b"90 metres" in file.read_bytes()] == []


def test_a_stream_goes_on_from_any_position_with_nothing_lost_or_doubled(serve, hang, release):
    api, reached = serve(*THREE), hang(2)
    api.start()
    assert reached.wait(120)
    first = next(api.updates())
    assert (turns(first), first["run"]["open_turns"][0]["member"]) == (["Ann"], "Bo")
    assert first["run"]["usage"]["prompt_tokens"] and first["run"]["stage"]["phase"] == "phase 2"

    later = []
    for update in api.updates(headers={"last-event-id": str(first["position"])}):
        release.set()
        later.append(update)
        if update["run"]["status"] != "running":
            break
    assert turns(*later) == ["Bo", "Cy"]
    moments = [moment for update in (first, *later) for moment in update["moments"]]
    assert moments == api.get("runs/r/timeline")["moments"]


def test_a_run_is_stopped_and_resumed(serve, hang):
    api, reached = serve(*THREE), hang(2)
    assert api.start()["status"] == "running" and reached.wait(120)
    assert api.refusal("runs/r/resume")[0] == 409
    api.post("runs/r/stop")
    assert (api.wait()["status"], api.wait()["turns"]) == ("stopped", 1)
    assert api.refusal("runs/r/stop") == (409, "Run r is not running.")
    api.post("runs/r/resume", max_turns=2)
    assert api.wait()["stop_reason"].startswith("turn limit")
    api.post("runs/r/resume", max_turns=9)
    assert api.wait()["status"] == "finished"
    assert turns(api.get("runs/r/timeline")) == ["Ann", "Bo", "Cy"]


@pytest.mark.parametrize("how", ["stop", "kill"])
def test_another_processes_run_is_watched_until_it_is_stopped_or_killed(serve, hang, how):
    api, reached = serve(*THREE), hang(2)
    command = [*SYNERGY, "run", "team.yaml", "--id", "r"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert reached.wait(120)
        assert [run["status"] for run in api.get("runs")["runs"]] == ["running"]
        api.post("runs/r/stop") if how == "stop" else process.kill()
        assert "Traceback" not in process.communicate(timeout=60)[1]
    assert (api.wait()["status"], api.wait()["turns"]) == ("stopped", 1)


def test_closing_the_server_leaves_its_runs_to_be_resumed(team_file, hang):
    reached = hang(2)
    command = [*SYNERGY, "serve", "--port", "0", "--json", "--scenario", team_file(*THREE)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        url = json.loads(process.stdout.readline())["url"]
        requests.post(f"{url}/api/runs", json={"scenario": "team", "id": "r"})
        viewer = requests.get(f"{url}/api/runs/r/stream", stream=True)
        assert url.startswith("http://127.0.0.1:") and viewer.ok and reached.wait(120)
        process.send_signal(signal.SIGTERM)
        assert b"Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode == 0
    assert [turn.member for turn in synergy.open_run("r").wait().turns] == ["Ann", "Bo", "Cy"]


def test_an_approval_brings_measurements_and_is_only_for_the_pause_that_was_seen(serve):
    api = serve(*[{"approval": True, "members": name} for name in ("ann", "bo")], **BOOKING)
    api.start(hypotheses=[f"At least 40% of {who} book online." for who in ("drivers", "vans")])
    first = api.wait()["waiting"]["id"]
    assert api.refusal("runs/r/resume", answer="Fine.")[0] == 400
    trial = {"name": "trial.md", "text": "In the trial, 64% of vans book online."}
    answer = "52% of drivers book online."
    api.post("runs/r/resume", pause=first, approve=True, answer=answer, docs=[trial])
    second = api.wait()["waiting"]["id"]
    assert [h["result"] for h in api.get("runs/r")["hypotheses"]] == ["validated"] * 2

    assert api.refusal("runs/r/resume", pause=first, approve=True, docs=[trial])[0] == 409
    assert api.wait()["waiting"]["id"] == second
    assert len(list(Path(".synergy/runs/r").rglob("trial.md"))) == 1


def test_a_correction_in_chat_waits_for_confirmation_and_reaches_viewers(serve):
    api = serve(**BOOKING)
    api.start()
    api.wait()
    before = api.get("runs/r/timeline")
    reply = api.post("runs/r/chat", text="52% of drivers book online.")
    assert reply["needs_confirmation"] and api.get("runs/r/timeline") == before
    assert api.refusal("runs/r/chat/confirm", chat="another")[0] == 409
    api.post("runs/r/chat/confirm", chat=reply["chat"])
    api.wait()
    changed = api.get("runs/r/timeline", after=before["position"])["claims"]
    gone = [api.get(f"runs/r/claims/{id}") for id in changed if changed[id] == "retracted"]
    assert "31% of drivers book online." in [claim["text"] for claim in gone]


@pytest.mark.parametrize(("act", "asked_by"), [("achieve", "Ann"), ("tell", None)])
def test_only_an_agent_that_asks_waits_for_a_persons_reply(serve, write, act, asked_by):
    plan = f'+!look <- .send(robin, {act}, moor). !start. +!start <- .set_public(look, 0, "Look.").'
    write("ann.asl", plan)
    roles = {"Ann": {"member": "ann.asl"}, "Robin": {"kind": "human"}}
    api = serve({"members": "ann", "questions": "Look."}, roles=roles)
    api.start()
    assert (api.wait()["waiting"]["person"], api.wait()["asked_by"]) == ("Robin", asked_by)


def test_the_graph_marks_a_dispute_and_is_narrowed(serve, server):
    said = {"Ann": "The quay is open.", "Bo": "The quay is not open."}
    server.script = lambda call: said.get(call.member) if call.is_response else None
    server.logic = {said["Ann"]: "open(quay)", said["Bo"]: "not open(quay)"}
    api = serve({"questions": "Can we land?", "everyone_answers": True, "parallel": True})
    api.start(max_turns=4)
    assert api.wait()["conflicts"] == 1
    graph = api.get("runs/r/graph", limit=2)
    disputed = {node["id"]: node["text"] for node in graph["nodes"] if node["status"]}
    assert set(disputed.values()) == set(said.values()) and graph["claims"] > 2
    assert [{e["tail"], e["head"]} for e in graph["edges"] if e["kind"] == "disputes"] == [
        set(disputed)
    ]
    assert api.get("runs/r/graph", around="entity:quay")["claims"] == 2
    assert api.get("runs/r/graph", words="QUAY not")["nodes"][0]["text"] == said["Bo"]


def test_a_failed_model_shows_in_the_run_and_it_can_be_resumed(serve, server):
    api = serve()
    server.script = lambda call: refusal(401, "Bad key")
    api.start()
    assert api.wait()["status"] == "failed"
    server.script = lambda call: None
    api.post("runs/r/resume")
    assert api.wait()["status"] == "finished"


def test_a_damaged_run_or_comparison_does_not_hide_the_others(serve, start, write):
    api = serve()
    for id in "abc":
        start(id=id)
    with closing(sqlite3.connect(".synergy/journal.sqlite", isolation_level=None)) as db:
        db.execute("UPDATE events SET body = '{}' WHERE run = 'b'")
    listing = api.get("runs")
    assert ([run["id"] for run in listing["runs"]], listing["unreadable"]) == (["c", "a"], ["b"])
    assert [run["id"] for run in api.get("runs", skip=2)["runs"]] == ["a"]

    synergy.compare(suite="policies", systems=["direct"], limit=2)
    write(".synergy/comparisons/broken/results.json", "{")
    listing = api.get("comparisons")
    (found,) = listing["comparisons"]
    assert (found["systems"]["direct"]["n"], listing["unreadable"]) == (2, ["broken"])
    assert "direct" in api.send("GET", f"/api/comparisons/{found['id']}/report").text


def named(name, **content):
    return {"docs": [{"name": name, **(content or {"text": "Hello."})}]}


BAD = [
    ({"scenario": "team.yaml"}, 404, "no scenario"),
    ({"scenario": "../team"}, 404, "no scenario"),
    ({"model": "local:/a.gguf"}, 400, "model: unknown field"),
    ({"roles": {"a": {"member": "os:system"}}}, 400, "roles: unknown field"),
    ({"docs": ["team.yaml"]}, 400, "docs.0"),
    ({"docs": [{"name": "a.md", "path": "team.yaml"}]}, 400, "unknown field"),
    ({"id": "../r"}, 400, "A run id"),
    ({"problem": " "}, 400, "empty"),
    ({"max_turns": 0}, 400, "turn"),
    ({"max_turns": "3"}, 400, "max_turns"),
    ({"cycles": 0}, 400, "ycles"),
    ({"phase": "nap"}, 400, "nap"),
    (named("../a.md"), 400, "no plain file name"),
    (named("C:a.md"), 400, "no plain file name"),
    (named("a\0.md"), 400, "no plain file name"),
    (named("é" * 130 + ".md"), 400, "no plain file name"),
    (named("a.py"), 400, "cannot be read"),
    (named("a.md", base64="%%"), 400, "not base64"),
    (named("a.md", text=""), 400, "empty"),
    (named("a.md", text="a", base64="YQ=="), 400, "either"),
    ({"docs": named("a.md")["docs"] + named("A.md")["docs"]}, 400, "Two files"),
    ({"docs": [{"name": f"{n}.md", "text": "a"} for n in range(101)]}, 400, "100"),
]


def test_bad_input_gets_one_clear_line_and_leaves_nothing(serve, tmp_path):
    api = serve()
    for body, status, words in BAD:
        found = api.refusal("runs", **{"scenario": "team", "problem": "Which port?"} | body)
        assert found[0] == status and words in found[1] and str(tmp_path) not in found[1], body
    assert api.send("POST", "/api/runs", data="{").status_code == 400
    assert api.get("runs")["total"] == 0 and not list(Path(".synergy").glob("runs/*"))


def test_a_damaged_upload_is_noted_by_its_name(serve):
    api = serve()
    api.start(**named("a.pdf"))
    api.wait()
    assert api.get("runs/r")["notes"][0].startswith("Cannot read a.pdf: it is damaged")


def test_a_taken_id_leaves_that_runs_uploads_alone(serve):
    api = serve()
    api.start(**named("a.md"))
    api.wait()
    assert api.refusal("runs", scenario="team", id="r", **named("b.md"))[0] == 409
    assert [file.name for file in Path(".synergy/runs/r/uploads").rglob("*.md")] == ["a.md"]


def test_a_problem_that_looks_like_a_path_is_text(serve, server, write):
    api, secret = serve(), write("secret.md", "The code is 4711.")
    api.start(problem=str(secret))
    assert api.wait()["status"] == "finished"
    assert not any("4711." in call.text for call in server.calls)


def test_an_upload_cannot_include_a_file_of_the_server(serve, write):
    api, secret = serve(), write("secret.lp", "code(swordfish).")
    body = {"facts": [{"name": "a.lp", "text": f'#include "{secret}".'}]}
    api.start(**body)
    api.wait()
    result = api.get("runs/r")
    assert "swordfish" not in json.dumps(result) and "#include" in result["notes"][0]


def test_uploads_have_the_limit_that_the_api_states(serve):
    api = serve()
    half = "a" * (api.get("limits")["bytes"] // 2 + 1)
    docs = [{"name": name, "text": half} for name in ("a.md", "b.md")]
    assert api.refusal("runs", scenario="team", docs=docs)[1] == uploads.TOO_LARGE
    unannounced = (b" " * 10**6 for _ in range(uploads.MAX_BODY // 10**6 + 1))
    headers = {"content-type": "application/json"}
    assert api.send("POST", "/api/runs", data=unannounced, headers=headers).status_code == 413


def test_other_sites_and_host_names_are_refused(serve):
    api = serve()
    for headers, status in [
        ({"host": f"localhost:{api.port}", "origin": f"http://localhost:{api.port}"}, 201),
        ({"host": "rebound.example"}, 403),
        ({"host": "127.0.0.1.rebound.example"}, 403),
        ({"host": "rebound.example@127.0.0.1"}, 403),
        ({"origin": "https://other.example"}, 403),
        ({"origin": "http://127.0.0.1:1"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "cross-site"}, 403),
    ]:
        response = api.send("POST", "/api/runs", json={"scenario": "team"}, headers=headers)
        assert response.status_code == status, headers
    assert api.get("runs")["total"] == 1


@pytest.mark.parametrize("options", [["--host", "0.0.0.0"], ["--allow-host", "team.example"]])
def test_it_is_not_opened_to_others_without_a_good_token(cli, monkeypatch, options):
    assert "Set SYNERGY_TOKEN" in cli("serve", *options).stderr
    monkeypatch.setenv("SYNERGY_TOKEN", "short")
    refused = cli("serve", *options)
    assert refused.exit_code == 2 and "at least 16" in refused.stderr


def test_every_route_needs_the_token(serve, monkeypatch):
    monkeypatch.setenv("SYNERGY_TOKEN", token := "a-long-enough-token")
    api = serve(options={"allowed_hosts": ["team.example"]})
    right = {"authorization": f"Bearer {token}", "host": "team.example"}
    paths = api.send("GET", "/openapi.json", headers=right).json()["paths"]
    assert len(paths) > 15
    for path, methods in paths.items():
        for method in methods:
            for headers in ({}, {"authorization": f"Bearer {token}é"}):
                assert api.send(method, path, headers=headers).status_code == 401
    assert api.send("GET", "/console/%2e%2e/app.py").status_code == 404


def test_a_port_in_use_is_said_plainly(serve, cli):
    refused = cli("serve", "--port", serve().port)
    assert refused.exit_code == 2 and "Change --host or --port" in refused.stderr


def test_the_docs_list_every_route(serve):
    page = (Path(__file__).parents[2] / "docs" / "http.md").read_text()
    paths = serve().send("GET", "/openapi.json").json()["paths"]
    served = {f"{method.upper()} {path}" for path, methods in paths.items() for method in methods}
    assert set(re.findall(r"`((?:GET|POST|DELETE) /(?:api/|v1/|registry)[^`?]*)", page)) == served


def test_the_usual_team_is_the_one_given_or_one_that_takes_an_experiment(serve):
    assert serve().get("scenarios")["usual"] == "team"
    plain = Served()
    try:
        assert plain.get("scenarios")["usual"] == "lean-startup"
    finally:
        plain.close()
