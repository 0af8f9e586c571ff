import re

import pytest
from standin import refusal

import synergy
from synergy.comparison.systems import BUILT_IN

PROBLEM = (
    "We sell bike lights. 31% of couriers reorder. 12% of lights are returned. "
    "Why are lights returned? Which countries should we enter next?"
)


def writer(name, text):
    def write(task, model):
        return text

    write.__name__ = name
    return write


def compare(*systems, **options):
    return synergy.compare(
        "lean-startup", problem=PROBLEM, phase="learn", systems=systems, **options
    )


def test_marks_and_headings_earn_nothing(server):
    said = "{}12% of lights are returned{}. 80%{} of staff enjoy tea."
    forms = [
        ("", "", ""),
        ("", " (line 3)", ""),
        ("\n## Why are lights returned?\n", " ⟨1⟩", " (assumed)"),
    ]
    written = (writer(f"w{n}", "We looked.\n" + said.format(*form)) for n, form in enumerate(forms))
    plain, *marked = (system.scores for system in compare(*written).systems.values())
    assert marked == [plain, plain] and (plain.facts_supported, plain.figures_unsourced) == (1, 1)


def test_a_report_is_scored_on_what_it_says(server):
    good = """12% of lights are returned. 31% of couriers reorder.
We should enter countries such as Denmark next."""
    bad = """Why are lights returned?
## Which countries should we enter next?
- 31% of staff enjoy lunch [2].
- 45% of couriers reorder.
- We should hire 4 cooks [1].
- We should hire 4 cooks."""
    systems = compare(writer("good", good), writer("bad", bad)).systems
    assert systems["good"].accuracy is None
    scored = [system.scores.model_dump(exclude={"words"}) for system in systems.values()]
    assert {name: [scores[name] for scores in scored] for name in scored[0]} == {
        "questions": [2, 2],
        "questions_addressed": [2, 0],
        "facts": [2, 2],
        "facts_supported": [2, 0],
        "facts_contradicted": [0, 1],
        "figures_given": [2, 2],
        "figures_used": [2, 0],
        "figures_sourced": [2, 0],
        "figures_unsourced": [0, 2],
        "redundancy": [0, 0.25],
    }


def test_scores_of_format_1_open_whole(server):
    stored = compare(writer("w", "It is so.")).model_dump(mode="json") | {"format": 1}
    scores = {k: v for k, v in stored["systems"]["w"]["scores"].items() if "facts" not in k}
    stored["systems"]["w"]["scores"] = scores | {"citations": 3}
    opened = synergy.Comparison.model_validate(stored).systems["w"].scores.model_dump()
    assert (opened["citations"], opened["facts"]) == (3, None)


@pytest.mark.parametrize("system", [name for name in BUILT_IN if "-no-" not in name])
def test_every_system_gets_the_users_problem_and_documents(server, write, system):
    docs = [write("d.md", "Lights are returned because the clip snaps.")]
    result = compare(system, docs=docs, hypotheses=["At least 25% of couriers reorder."])
    sent = "\n".join(call.text for call in server.calls)
    assert result.systems[system].scores.words > 0
    parts = ("31% of couriers", "the clip snaps", "Which countries", "25%", "pivot")
    assert all(part in sent for part in parts)
    assert "12.3%" not in sent
    if system != "team":
        assert all(part in server.calls[-1].text for part in parts)


def test_a_team_that_is_stopped_is_scored_on_its_memo_so_far(server):
    server.script = lambda call: "12% of lights are returned." if call.is_response else None
    result = compare("team", max_turns=1)
    team = result.systems["team"]
    assert (team.scores.facts_supported, team.scores.figures_used) == (1, 1)
    assert list(team.notes) == ["The team was stopped by its turn limit: 1 of 1 used."]


def test_a_token_limit_stops_a_repeat_where_it_stopped_the_first(server):
    file = synergy.new_scenario("mine", "lean-startup")
    file.write_text(file.read_text().replace("turns: 30", "tokens: 3000"))
    first, again = (synergy.compare("mine", systems=["team"]).systems["team"] for _ in "12")
    assert (again.calls, again.notes) == (0, first.notes) and "token limit" in str(first.notes)


def test_time_left_is_told_while_the_first_report_is_written(server):
    told = []
    compare("team", "tot", progress=lambda *progress: told.append(progress))
    assert any(done == 0 and left for done, _, left in told) and told[-1] == (2, 2, 0)


REPORTS = [writer(f"by{n}", "Sales rose [1]" + " again" * n + ".") for n in range(3)]


def longer(call):
    first, second = re.findall(r'<report name=".">(.*?)</report>', call.text, re.S)
    return {"reason": "Longer.", "better": "A" if len(first) > len(second) else "B"}


def test_a_steady_judge_is_blind_and_its_verdicts_are_model_labelled(server):
    server.script = longer
    result = compare(*REPORTS, judge="openai:judge")
    assert (result.judge.status, result.judge.verdicts, result.judge.flips) == ("usable", 12, 0)
    assert result.pairs[0].verdict == "the judge prefers by1, 4 to 0"
    assert len(server.calls) == result.judge.cost.calls == 24
    assert {call.body["model"] for call in server.calls} == {"judge"}
    assert not any(re.search(r"by\d|rose \[1\]", call.text) for call in server.calls)
    assert "model-labelled" in result.report.read_text()
    assert compare(*REPORTS[:2], judge="openai:judge").judge.status == "unproven"


@pytest.mark.parametrize(("steady_on", "flip_rate"), [("nothing", 1), ("structure|content", 0.5)])
def test_a_judge_that_flips_like_a_coin_is_unusable(server, steady_on, flip_rate):
    def script(call):
        steady = re.search(f"better in ({steady_on})", call.text)
        return longer(call) if steady else {"reason": "It is first.", "better": "A"}

    server.script = script
    result = compare(*REPORTS, judge="openai:judge")
    assert (result.judge.status, result.judge.flip_rate) == ("unusable", flip_rate)
    assert [pair.criteria for pair in result.pairs] == [{}] * 3


def test_a_judge_that_cannot_be_reached_loses_no_scores(server, tmp_path):
    server.script = lambda call: refusal(404, "no such model")
    with pytest.raises(synergy.ModelError, match=r"no such model.*report\.html"):
        compare(*REPORTS, judge="openai:typo")
    assert "Sales rose" in next(tmp_path.rglob("report.html")).read_text()


def test_reports_too_long_for_the_judge_get_no_verdict(server):
    too_long = refusal(400, "context length exceeded")
    server.script = lambda call: too_long if call.schema else None
    result = compare(*REPORTS[:2], judge="openai:judge")
    assert (result.judge.status, result.judge.verdicts) == ("unusable", 0)
    assert "too long" in result.notes[0]
