"""What the console's pages ask of the service: previews, memos, rows, files, names and removal."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import synergy
from synergy.records.findings import Group
from synergy.report import charts
from synergy.team.boss.reader import _RANDOMISED

TEST = "user,flow,bought,refunded\n" + "".join(
    f"u{flow}{n},{flow},{int(n % every == 0)},{int(n % every == 1)}\n"
    for flow, every in (("old", 5), ("new", 2))
    for n in range(300)
)
ASKED = {"problem": "Should we ship it?", "docs": [{"name": "test.csv", "text": TEST}]}


@pytest.fixture
def api(serve, server):
    """Its model reads refunds as a guardrail, which the new flow breaks."""
    measures = [
        {"measure": "bought", "name": "purchases", "role": "primary", "better": "higher"},
        {"measure": "refunded", "name": "refunds", "role": "guardrail", "better": "lower"},
    ]

    def script(call):
        if call.shape == "ExperimentDesign":
            blank = dict.fromkeys(["doubt", "split", "margin", "min_gain", "weight", "pre"], "")
            read = {"table": "test", "by": "flow", "control": "old", "units": "users", "arms": []}
            return blank | read | {"comparison": _RANDOMISED, "measures": measures}
        return None

    server.script = script
    return serve()


def test_a_preview_reads_as_the_run_would_and_keeps_nothing(api):
    docs = [*ASKED["docs"], {"name": "bare.csv", "text": "a,b\n"}]
    found = api.post("runs/preview", scenario="team", **ASKED | {"docs": docs})
    assert [(t["file"], t["rows"]) for t in found["tables"]] == [("test.csv", 600)]
    assert "bare.csv" in found["skipped"][0] and "upload" not in found["skipped"][0]
    assert not synergy.list_runs() and not [*Path().rglob("test.csv")]
    api.start(**ASKED)
    assert api.wait()["verdict"] == "keep control"
    assert api.get("runs/r")["design"] == found["experiment"]


@pytest.mark.parametrize(
    ("design", "verdict"),
    [({"by": "flow", "control": "old", "metrics": ["bought"]}, "ship"), ({}, None)],
)
def test_what_a_person_took_out_of_the_design_is_not_read_in_again(api, design, verdict):
    api.start(**ASKED, experiment=design | {"settled": True})
    assert api.wait()["verdict"] == verdict
    assert "No verdict" not in api.get("runs/r/memo")["headline"]


def test_a_figure_gives_its_rows_until_its_file_is_another(api):
    api.start(**ASKED, facts=[{"name": "rules.md", "text": "Oban is a port."}])
    api.wait()
    memo = api.get("runs/r/memo")
    assert memo["headline"] == api.get("runs")["runs"][0]["headline"]
    assert [file["name"] for file in api.get("runs/r/files")] == ["test.csv", "rules.md"]
    row = next(row for row in memo["table"] if row[0]["text"] == "Purchases")
    path = f"runs/r/sources/{row[1]['sources'][0]}/rows"
    assert [r[:3] for r in api.get(path)["rows"]] == [["new", "300", "0.5"], ["old", "300", "0.2"]]
    next(Path().rglob("test.csv")).write_text(TEST + "z,new,1,0\n")
    assert "test.csv has changed" in api.send("GET", f"/api/{path}").json()["error"]
    assert api.send("GET", "/api/runs/r/sources/none/rows").status_code == 404


def test_a_run_has_a_name_in_any_words_and_goes_only_once_it_is_at_rest(serve, hang, release, cli):
    api, reached = serve(), hang(1)
    assert api.refusal("runs", scenario="team", name="x" * 201)[0] == 400
    id = api.start(id=None, name=" Zoë's  ../plan ")["id"]
    assert reached.wait(120)
    assert api.get("runs", words="ZOË'S ferry")["runs"][0]["name"] == "Zoë's ../plan"
    assert api.post(f"runs/{id}/rename", name="Other")["name"] == "Other"
    assert api.get("runs", words="zoë")["total"] == 0
    assert api.send("DELETE", f"/api/runs/{id}").status_code == 409
    release.set()
    api.wait(id)
    assert "turns  Other" in cli("runs").stdout
    assert [api.send("DELETE", f"/api/runs/{id}").status_code for _ in range(2)] == [204, 404]
    assert api.refusal(f"runs/{id}/rename", name="Gone")[0] == 404
    assert not synergy.list_runs() and not [*Path().glob(".synergy/runs/*")]


def test_a_tab_cannot_confirm_what_another_said_in_the_same_chat(serve, monkeypatch):
    monkeypatch.setenv("SYNERGY_PROFILE", "small")
    api = serve()
    api.start()
    api.wait()
    first = api.post("runs/r/chat", text="The quay is long.")
    api.post("runs/r/chat", text="The fare is $9.", chat=first["chat"])
    assert (
        api.refusal("runs/r/chat/confirm", chat=first["chat"], reading=first["reading"])[0] == 409
    )
    assert api.get("runs/r")["changes"] == []


@pytest.mark.parametrize("limit", ["turns", "tokens"])
def test_a_limit_below_what_is_used_is_refused(team, limit):
    run = team(*({"members": name} for name in ("ann", "bo", "cy")), max_turns=2)
    run.wait()
    with pytest.raises(synergy.InputError, match=f"1 on {limit} is below the"):
        run.resume(**{f"max_{limit}": 1})


@given(st.lists(st.integers(-(10**12), 10**12), min_size=2), st.integers(-12, 3))
def test_a_charts_axis_holds_every_value_in_a_few_steps(values, power):
    rows = tuple(Group(name="a", value=value * 10.0**power, n=1) for value in values)
    ticks = [at for at, _ in charts.plotted(charts.Chart("t", rows, "")).ticks]
    slack = 1e-3 * (ticks[-1] - ticks[0])
    assert 2 <= len(set(ticks)) == len(ticks) <= 6
    assert all(ticks[0] - slack <= row.value <= ticks[-1] + slack for row in rows)
