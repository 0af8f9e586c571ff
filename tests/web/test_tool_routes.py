"""`analyze`, `audit` and a rulebook's review through the service."""

import json
import tempfile

import gym
import pytest
from experiments import exact, save
from standin import refusal

POLICY = {"name": "gym.md", "text": gym.POLICY}
SURVEY = {"name": "survey.md", "text": "The quay at Oban is 90 metres long."}


def test_an_analysis_gives_its_memo_rows_and_files_and_keeps_no_upload(
    serve, server, tmp_path, monkeypatch
):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    table = save(exact({"old": (400, 4000), "new": (520, 4000)}))
    api, docs = serve(), [{"name": "test.csv", "text": table.read_text()}]
    done = api.post("analyses", docs=docs, experiment={"by": "arm", "control": "old"})
    assert done["memo"]["verdict"] == "ship" and done["memo"]["proof"]
    rows = api.get(f"analyses/{done['id']}/sources/{done['findings'][0]}/rows")["rows"]
    assert sorted(row[:3] for row in rows) == [["new", "4,000", "0.13"], ["old", "4,000", "0.1"]]
    memo = api.send("GET", f"/api/analyses/{done['id']}/download/memo.md").text
    assert done["memo"]["headline"] in memo and not list(scratch.rglob("*.csv"))
    assert api.send("GET", "/api/analyses/gone/download/memo.md").status_code == 404
    assert "arms" in api.refusal("analyses", docs=docs, experiment={"by": "arms"})[1]


def test_an_audit_gives_each_claim_its_passage(serve):
    api, memo = serve(), {"name": "memo.md", "text": "The quay at Oban is 40 metres long."}
    done = api.post("audits", document=memo, docs=[SURVEY])
    (claim,) = done["claims"]
    assert claim["status"] == "contradicted" and claim["sources"][0]["source"] == "survey.md"
    page = api.send("GET", f"/api/audits/{done['id']}/report")
    assert "40 metres" in page.text and "sandbox" in page.headers["content-security-policy"]


def test_a_review_gives_rules_with_passages_and_its_rulebook_can_be_sent_back(serve, server):
    api, server.script = serve(), gym.compiler()
    cases = {"name": "gym.cases.yaml", "text": "- {ask: founder(ines), expect: no}"}
    done = api.post("reviews", facts=[POLICY, cases])
    assert (done["ok"], done["cases"][0]["place"]) == (False, "gym.cases.yaml:1")
    assert done["written"][0]["quotes"][0]["text"] in gym.POLICY
    assert tempfile.gettempdir() not in json.dumps(done) and ".synergy" not in json.dumps(done)

    server.script = lambda call: refusal(401, "Bad key")
    ((name, text),) = done["files"].items()
    again = api.post("reviews", facts=[{"name": name, "text": text}])
    assert again["ok"] and again["rules"] == done["rules"]


@pytest.mark.parametrize(
    ("path", "body", "status", "said"),
    [
        ("analyses", {"docs": []}, 400, "Add a table"),
        ("analyses", {"docs": [SURVEY]}, 400, "no table with rows in survey.md"),
        ("analyses", {"docs": [{"name": "../a.csv", "text": "a"}]}, 400, "no plain file name"),
        ("audits", {"text": "It is long."}, 400, "Add a source"),
        ("audits", {"text": "It is long.", "document": SURVEY}, 400, "either"),
        ("audits", {"document": {"name": "a.pdf", "text": "x"}, "docs": [SURVEY]}, 400, "a.pdf"),
        ("audits", {"text": "Oban has a quay.", "docs": [SURVEY], "judge": True}, 502, "key"),
        ("reviews", {"facts": [POLICY]}, 502, "key"),
        ("reviews", {"facts": [{"name": "a.rulebook.yaml", "text": "rules: ["}]}, 400, "a.rule"),
        ("reviews", {"facts": [POLICY, {"name": "a.cases.yaml", "text": "[]"}]}, 400, "gym.cases"),
    ],
)
def test_bad_input_and_a_model_that_is_down_are_named(serve, server, path, body, status, said):
    server.script = lambda call: refusal(401, "Bad key")
    found = serve().refusal(path, **body)
    assert found[0] == status and said in found[1] and "upload 1" not in found[1]


def test_a_small_model_judges_no_audit(serve, monkeypatch):
    monkeypatch.setenv("SYNERGY_PROFILE", "small")
    assert "small one" in serve().refusal("audits", text="It is.", docs=[SURVEY], judge=True)[1]


def test_these_routes_need_the_token(serve, monkeypatch):
    monkeypatch.setenv("SYNERGY_TOKEN", "a-long-enough-token")
    api = serve()
    assert {api.refusal(path)[0] for path in ("analyses", "audits", "reviews")} == {401}
    assert api.send("GET", "/api/runs/r/download/memo.md").status_code == 401
