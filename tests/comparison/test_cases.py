import json

import pytest
import yaml
from standin import calling, refusal

import synergy
from synergy.comparison.cases import marking
from synergy.comparison.cases.folders import Truth
from synergy.comparison.plain import plain_sentences

BRIEF = "# Our port\n\nWe need the cheapest port for our ferry. Which port should we use?"
TRUTH = {
    "version": 1,
    "kind": "SECRET kind",
    "question": "Which port should we use?",
    "options": ["Oban", "Leith"],
    "answer": "leith",
    "figure": {"value": "$1,200", "what": "SECRET figure"},
    "trap": "Oban is closed for repairs.",
    "false_statements": ["Leith is the cheapest port."],
    "private": {"harbour": ["Oban is shut for repairs all year."]},
}
GOOD = "# Use Leith\nOban is shut for repairs. Leith costs $1.2k a month.\nAnswer: Leith"
BAD = "Leith is the cheapest of the ports. It costs $120 a month.\nAnswer: Oban"


@pytest.fixture
def case(write):
    def case(name="port", **changes):
        write(f"mine/{name}/brief.md", BRIEF)
        write(f"mine/{name}/fees.md", "Oban costs $900 a month. Leith costs $1,200 a month.")
        fields = {key: value for key, value in (TRUTH | changes).items() if value is not None}
        return write(f"mine/{name}/case.yaml", yaml.safe_dump(fields)).parent

    return case


def good(task, model):
    return GOOD


def bad(task, model):
    return BAD


def is_agent(call):
    return "You are a senior analyst" in call.text and call.shape == "prose"


def test_hand_written_cases_are_scored_by_kind(server, case, cli):
    case("one"), case("two", kind="plain", trap=None, figure=None)
    result = synergy.compare(suite="mine", systems=[good, bad])
    assert [outcome.marks.model_dump() for outcome in result.items[0].systems.values()] == [
        {"figure": True, "trap": True, "false_statements": ()},
        {"figure": False, "trap": False, "false_statements": (BAD.partition(" It")[0],)},
    ]
    scores = result.systems["good"].cases
    assert (scores.decision.count, scores.trap.n, scores.with_false_statements.count) == (2, 1, 0)
    assert scores.decision.ci95 == pytest.approx((0.342, 1), abs=0.001)
    assert [kind.decision.count for kind in result.systems["bad"].kinds.values()] == [0, 0]
    assert (result.marker.labels, server.calls) == ("encoder", [])
    assert "Right decisions against tokens" in result.report.read_text()


def test_the_agent_uses_tools_and_sees_neither_the_truth_nor_others_facts(server, case, write):
    def script(call):
        if is_agent(call) and not call.results:
            return calling(*(("read", {"document": name}) for name in ("case", "fees")))
        return GOOD if is_agent(call) else None

    write("mine/port/case.yaml.bak.txt", "SECRET copy")
    server.script, folder = script, case()
    result = synergy.compare(suite=folder, systems=["agent"])
    refused, read = server.calls[-1].results
    assert "Name one of: fees.md" in refused and "Leith costs $1,200" in read
    assert result.systems["agent"].correct == 1
    assert not any(word in c.text for c in server.calls for word in ("SECRET", "repairs"))
    synergy.compare(suite=folder, systems=["agent-pooled"])
    assert "shut for repairs all year" in server.calls[-1].text


def test_the_team_draws_out_the_private_fact_and_hands_in_its_memo(server, case):
    server.script = lambda call: {"choice": "Leith"} if call.shape == "Decision" else None
    result = synergy.compare(suite=case(), systems=["team", "agent"])
    team = result.items[0].systems["team"]
    assert team.status == "right"
    assert "## Which port should we use?" in team.text and "not finished" not in team.text
    assert not any("SECRET" in call.text for call in server.calls)
    (ratio,) = result.token_ratios
    agent = result.items[0].systems["agent"]
    assert ratio.ratio == pytest.approx(team.all_tokens / agent.all_tokens, abs=0.001)


def test_on_an_experiment_the_team_follows_its_verdict_and_the_agent_is_told_it(server, case):
    options = {"ship b": "Use b", "Ship C": "Use c", "keep control": "Keep a"}
    folder = case(options=[*options.values()], verdicts=options, answer="Use c", private=None)
    rows = (
        f"{a},{int(n < won)}"
        for a, won in zip("abc", (50, 50, 150), strict=True)
        for n in range(500)
    )
    (folder / "test.csv").write_text("\n".join(["arm,bought", *rows]))
    measure = {"measure": "bought", "name": "sales", "role": "primary", "better": "higher"}
    design = {"comparison": "randomised", "by": "arm", "control": "a", "measures": [measure]}
    design |= dict.fromkeys(["split", "margin", "min_gain", "weight", "pre"], "")
    server.script = lambda call: design if call.shape == "ExperimentDesign" else None
    outcomes = (
        synergy.compare(suite=folder, systems=["team", "agent"], concurrency=1).items[0].systems
    )
    assert outcomes["team"].answer == "Use c"
    assert "verdict: ship c" in next(filter(is_agent, server.calls)).text
    assert outcomes["agent"].cached_calls == 1  # It is charged for the design that the team read.


def test_generated_cases_are_kept_and_a_repeat_makes_no_call(server, cli):
    command = ["compare", "--suite", "cases", "--seed", 1, "--skip", 7, "--limit", 1, "--json"]
    first, again = (json.loads(cli(*command, "--systems", "agent").stdout) for _ in "12")
    kept = f".synergy/comparisons/{first['id']}/cases"
    same = json.loads(cli("compare", "--suite", kept, "--systems", "agent", "--json").stdout)
    assert first["data_sha256"] == again["data_sha256"] == same["data_sha256"]
    assert [r["systems"]["agent"]["calls"] > 0 for r in (first, again, same)] == [
        True,
        False,
        False,
    ]


def test_a_judge_marks_each_blind_memo_once(server, case):
    def signed(task, model):
        return "# Use Leith\n\n## Our heading\n\nAlex says that Oban is shut (assumed). ⟨F1⟩"

    server.script = lambda call: {"reason": "", "trap_named": True, "false_statements": ["x"]}
    result = synergy.compare(suite=case(), systems=[signed], judge="openai:judge")
    (call,) = server.calls
    assert call.shape == "CaseMarks" and "Oban is closed for repairs." in call.text
    assert "<memo>\nUse Leith\na colleague says that Oban is shut.\n</memo>" in call.text
    assert result.marker.labels == "model-labelled"
    assert result.systems["signed"].cases.false_statements == 1


def test_a_judge_that_is_down_loses_no_decision(server, case, tmp_path):
    server.script = lambda call: refusal(404, "no such model")
    with pytest.raises(synergy.ModelError, match=r"no such model.*report\.html"):
        synergy.compare(suite=case(), systems=[good], judge="openai:typo")
    scores = json.loads(next(tmp_path.rglob("results.json")).read_text())["systems"]["good"][
        "cases"
    ]
    assert (scores["decision"]["count"], scores["figure"]["count"], scores["trap"]) == (1, 1, None)


def test_marks_headings_and_names_change_nothing():
    ours = (
        "# Use Leith\n\n*Our port*\n\nOban costs \\$900 (assumed). ⟨F1, 2⟩\n\n![](chart-1.svg)\n\n"
        "## Which port?\n\n- **Leith** is open (contradicted). ⟨1⟩\n\n*Method. Rules gave it.*"
    )
    theirs = "Use Leith\n\nOban costs $900 [3]. Leith is open (line 2).\n\n**Answer:** Leith"
    said = ["Use Leith", "Oban costs $900.", "Leith is open."]
    assert plain_sentences(ours) == plain_sentences(theirs) == said


@pytest.mark.parametrize(
    ("figure", "found", "not_found"),
    [
        ("-3.4%", ["3.4 points lower", "fell by 3.43%", "-0.034"], ["34%", "3.5%", "0.034%"]),
        ("+0.25", ["25%", "a share of 0.25"], ["25 users", "0.25%"]),
        ({"value": "1200", "tolerance": 50}, ["$1,249", "€1.2k"], ["1,251", "1200%"]),
    ],
)
def test_a_key_figure_is_found_however_it_is_written(figure, found, not_found):
    truth = Truth.model_validate(TRUTH | {"figure": figure})
    assert [said for said in found + not_found if marking.by_code([said], truth).figure] == found


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 2}, "reads version 1"),
        ({"question": None}, "question: this field is needed"),
        ({"answer": None, "answers": "Leith"}, "Did you mean 'answer'"),
        ({"answer": "Troon"}, r"case.yaml:\d+: answer: 'Troon' is no option"),
        ({"answer": []}, "at least one"),
        ({"options": ["Leith", "leith"]}, "two or more that differ"),
        ({"figure": "about 5"}, "not one number"),
        ({"figure": {"value": 5, "tolerance": -1}}, "tolerance"),
        ({"verdicts": {"launch": "Oban"}}, "no such verdict"),
        ({"verdicts": {"ship": "Troon"}}, "is no option"),
        ({"private": ["Oban is shut."]}, "expected names"),
        ({"trap": [{"Note": "shut"}]}, "quotes around text"),
    ],
)
def test_a_bad_case_is_named_before_any_call(server, case, changes, message):
    case("a"), case("z", **changes)
    with pytest.raises(synergy.InputError, match=message) as raised:
        synergy.compare(suite="mine", limit=1)
    assert "z/case.yaml" in str(raised.value) and not server.calls


@pytest.mark.parametrize("figure", ["[$1,200]", "{value: $1,200}"])
def test_a_figure_is_not_cut_at_its_comma(case, figure):
    file = case(figure=None) / "case.yaml"
    file.write_text(f"{file.read_text()}figure: {figure}")
    with pytest.raises(synergy.InputError, match="holds a comma"):
        synergy.compare(suite=file)


def test_a_bad_folder_is_named(server, case, write, tmp_path):
    (case("a") / "brief.md").unlink()
    (case("b") / "brief.md").write_text("")
    (case("c") / "case.yaml").write_text("- Oban")
    case("d"), case("d/inner"), (tmp_path / "mine/e").mkdir()
    messages = ("no brief.md", "is empty", "such as 'question:'", "inside another", "holds no case")
    for name, message in zip("abcde", messages, strict=True):
        with pytest.raises(synergy.InputError, match=message):
            synergy.compare(suite=f"mine/{name}")


def test_a_team_can_go_without_its_critic(server, case):
    for system, attacks in (("team-no-critic", 0), ("team", 1)):
        result = synergy.compare(suite=case(private=None), systems=[system])
        assert (result.systems[system].failed, len(server.shaped("Attack"))) == (0, attacks)
