"""From a brief and its table to the memo."""

import json
import re

import pytest
from bs4 import BeautifulSoup
from experiments import exact, save, trial

import synergy

QUESTIONS = [
    "Should we switch to the new banner?",
    "Could the result be down to chance?",
    "Are there any problems with the data?",
    "What should our next steps be?",
]
BRIEF = "\n".join(
    [
        "# Should we switch to the new banner?",
        "We sell kites. In an A/B test, visitors saw the old banner or the new one at random.",
        "We want more of them to have bought.",
        *(f"{number}. {question}" for number, question in enumerate(QUESTIONS, 1)),
    ]
)
READING = {
    "comparison": "randomised",
    "by": "arm",
    "control": "old",
    "arms": [
        {"value": "old", "name": "the old banner", "action": "Keep the old banner"},
        {"value": "new", "name": "the new banner", "action": "Switch to the new banner"},
    ],
    "units": "visitors",
    "measures": [
        {"measure": "bought", "name": "conversion", "role": "primary", "better": "higher"}
    ],
    **dict.fromkeys(["doubt", "split", "margin", "min_gain", "weight", "pre"], ""),
}
LOSS = {"old": (520, 4000), "new": (400, 4000)}


@pytest.fixture
def replies(server):
    """The stand-in's reply for each shape."""
    by_shape = {"ExperimentDesign": READING}
    server.script = lambda call: by_shape.get(call.shape)
    return by_shape


@pytest.fixture
def run(start, replies):
    return lambda rows=None, brief=BRIEF, **options: start(
        brief, docs=[save(rows or exact(LOSS))], **options
    )


def test_the_memo_answers_the_brief_and_the_model_cannot_turn_the_verdict(run, replies, server):
    said = {"asks_for": "other", "answer": "No: it fell from 13.0% to 10.0% [F1]."}
    steps = {"asks_for": "steps", "answer": "Three things."}
    replies["Memo"] = {"answer_1": said, "answer_4": steps, "objection": "I would ship it anyway."}
    result = run().wait()
    memo = result.memo
    assert memo.headline == "Keep the old banner: the new banner lowers conversion"
    assert (memo.verdict, result.choice) == ("keep control", "pivot") and "pivot" not in memo.text
    assert "conversion fell from 13.0% to 10.0%: -3.00 points, or -23.1%" in memo.text
    assert "| -3.00 points (-4.40 to -1.60) |" in memo.text.replace("\\", "")
    assert "> Alex disagrees with the verdict: I would ship it anyway." in memo.text
    assert [q.question for q in memo.questions] == QUESTIONS
    assert [turn.question or turn.kind for turn in result.turns] == [*QUESTIONS, "attack"]
    assert "No: it fell from 13.0% to 10.0%. ⟨F1⟩" in memo.text and "## Next steps" not in memo.text
    assert "with old as the control. The decision rests on bought" in memo.text
    assert [(h.text, h.result) for h in result.hypotheses] == [
        ("Against the old banner, the new banner raises conversion.", "refuted")
    ]
    assert len(result.phases) == 5 and result.notes == ()
    assert "13.0%" not in server.shaped("ExperimentDesign")[0].text
    assert not [call for call in server.calls if call.shape.startswith("Translation")]
    assert result.report.read_text().startswith(memo.text)
    page = BeautifulSoup(result.report_html.read_text(), "html.parser")
    assert page.svg and result.findings[0].query in page.find(id="source-F1").find_parent("li").text


def test_the_terminal_ends_with_the_memo_and_flags_override_the_reading(cli, replies, write):
    options = ["--problem", write("b.md", BRIEF), "--docs", save(exact(LOSS)), "--id", "r"]
    done = cli("run", "lean-startup", *options, "--lower-is-better", "bought")
    assert "# Switch to the new banner: the new banner lowers conversion" in done.stdout
    assert json.loads(cli("show", "r", "--json").stdout)["memo"]["verdict"] == "ship"
    refused = cli("run", "lean-startup", *options[:-2], "--by", "arm", "--control", "olde")
    assert refused.exit_code == 2 and "It has new and old" in refused.stderr
    assert len(synergy.list_runs()) == 1


def test_a_scenario_can_set_the_design(start, team_file):
    file = team_file({}, experiment={"by": "arm", "control": "new"})
    assert start(BRIEF, scenario=file, docs=[save(exact(LOSS))]).wait().memo.verdict == "ship"


@pytest.mark.parametrize(
    "reading",
    [{"comparison": "unclear", "doubt": "It may be arm or copy."}, READING | {"control": "older"}],
)
def test_a_design_that_cannot_be_read_gets_no_verdict(run, replies, reading):
    replies["ExperimentDesign"] = reading
    memo = (result := run().wait()).memo
    assert memo.verdict is None and memo.headline.startswith("No verdict")
    assert (result.status, result.choice) == ("finished", None)
    assert "--by COLUMN, --control VALUE" in memo.text


def test_a_stock_question_that_is_left_open_comes_after_the_briefs_own(run, replies):
    replies["Agenda"] = {"needed": [2]}
    turns = run().wait().turns
    assert [turn.question for turn in turns[:4]] == QUESTIONS
    assert [(t.phase, "regulations" in t.question) for t in turns[4:-1]] == [("build", True)]


def test_what_is_wrong_is_in_the_memo_even_if_the_writer_leaves_it_out(run, replies):
    replies["Memo"] = {
        "summary": "It lost 77% of buyers [F1]. " + "We must look hard at this. " * 200
    }
    result = run(trial({"old": 0.15, "new": 0.1}, n={"old": 4000, "new": 4220})).wait()
    assert "The split is a little uneven" in result.memo.text
    assert "77% (assumed)" in result.memo.text and len(result.memo.text.split()) <= 720


def test_a_memo_with_a_wrong_figure_or_too_many_words_is_asked_for_again(run, replies, server):
    long = " ".join(f"Point {'x' * n} is clear enough for anyone here." for n in range(120))
    replies["Memo"] = {"summary": f"It lost 77% of buyers [F1]. {long}"}
    memo = run().wait().memo
    advice = server.shaped("Memo")[1].body["messages"][-1]["content"]
    assert "77%" in advice and "words, and may have" in advice and len(memo.text.split()) <= 720


def test_hypotheses_on_a_difference_are_tested_on_findings(run, replies):
    expected = [("higher", ""), ("lower", ""), ("lower", "1pt"), ("lower", "3pt"), ("lower", "50%")]
    replies["HypothesesRead"] = {
        "vital": [],
        "differences": [
            {
                "hypothesis": f"H{n}",
                "measure": "bought",
                "arm": "new",
                "expects": e,
                "by_at_least": b,
            }
            for n, (e, b) in enumerate(expected, 1)
        ],
    }
    result = run(hypotheses=[f"It goes {e} {b}." for e, b in expected]).wait()
    assert [h.result for h in result.hypotheses] == [
        *("refuted", "validated", "validated", "untested", "refuted")
    ]


def test_a_retracted_finding_takes_the_verdict_with_it(run):
    done = run(exact({"old": (400, 4000), "new": (700, 5000)}), id="r")
    split = (result := done.wait()).findings[0]
    assert result.memo.verdict == "fix the test"
    synergy.open_kb("r").retract(split.key, "That split was the plan.")
    memo = done.result().memo
    assert memo.verdict == "ship" and "The verdict has changed" in memo.text


def test_a_changed_table_is_studied_again_on_resume(run):
    stopped = run(max_turns=1)
    assert stopped.wait().memo.verdict == "keep control"
    save(exact({"old": (400, 4000), "new": (520, 4000)}))
    result = stopped.resume(max_turns=9).wait()
    assert result.memo.verdict == "ship" and result.hypotheses[0].result == "validated"
    assert [f.direction for f in result.findings if f.kind == "comparison"] == ["higher"]


def test_on_a_small_model_code_words_every_answer(run, replies, server, monkeypatch):
    monkeypatch.setenv("SYNERGY_PROFILE", "small")
    hypotheses = ["New increases bought.", "New increases bought in the north by 9 points."]
    stopped = run(max_turns=2, hypotheses=hypotheses)
    stopped.wait()
    monkeypatch.setenv("SYNERGY_PROFILE", "strong")  # The run keeps its own.
    result = synergy.open_run(stopped.id).resume(max_turns=9).wait()
    assert (result.profile, result.memo.headline) == ("small", "Keep old: new lowers bought")
    answers = [question.answer for question in result.memo.questions]
    for answer, said in zip(
        answers, ("Keep old", "unlikely to be noise", "split", "each arm"), strict=True
    ):
        assert said in answer
    assert not server.shaped("prose") and not any(claim.unsourced for claim in result.claims)
    assert [h.result for h in result.hypotheses] == ["refuted", "untested"]


def test_a_small_model_gives_no_verdict_where_two_columns_could_be_the_arm(run, monkeypatch):
    monkeypatch.setenv("SYNERGY_PROFILE", "small")
    rows = [row | {"group": row["arm"]} for row in exact(LOSS)]
    memo = (
        run([{"variant" if k == "arm" else k: v for k, v in row.items()} for row in rows])
        .wait()
        .memo
    )
    assert memo.verdict is None and re.search("(variant|group) or (variant|group)", memo.text)


def test_a_small_model_ships_nothing_beside_a_harm_that_it_may_have_missed(run, monkeypatch):
    monkeypatch.setenv("SYNERGY_PROFILE", "small")
    rows = exact({"old": (400, 4000), "new": (520, 4000)})
    rows = [r | {"crashes": (9 if r["arm"] == "new" else 5) + n % 3} for n, r in enumerate(rows)]
    memo = run(rows, BRIEF.partition("\n1.")[0]).wait().memo
    assert memo.verdict is None and "--guardrail crashes" in memo.text


def test_a_profile_cannot_be_changed_on_resume(cli, start):
    start(id="r", max_turns=1).wait()
    assert "keeps the strong profile" in cli("resume", "r", "--profile", "small").stderr
    assert "small or strong" in cli("run", "lean-startup", "--profile", "big").stderr


@pytest.mark.parametrize("profile", ["strong", "small"])
def test_the_first_run_shows_a_memo_with_a_chart(start, monkeypatch, profile):
    monkeypatch.setenv("SYNERGY_PROFILE", profile)
    result = start().wait()
    assert (result.memo.verdict, len(result.memo.questions)) == ("persevere", 5)
    assert "](chart-1.svg)" in result.memo.text and len(result.memo.text.split()) <= 720
    levels = {f.measure: f.value for f in result.findings if not f.by and f.kind == "segment"}
    paper = {"energy savings": 12.3, "weekly app use": 0.78, "AI feature use": 0.45}
    assert {name: levels[name] for name in paper} == pytest.approx(paper, abs=0.005)


def test_a_brief_with_no_table_gets_a_memo_of_the_same_form(start, replies):
    replies["Memo"] = {"headline": "Couriers stay for the battery", "would_change": ["If they go."]}
    memo = start("We sell lights. 31% of couriers reorder. Why do they stay?").wait().memo
    assert (memo.headline, memo.verdict) == ("Couriers stay for the battery", "test further")
    assert re.findall("^## (.*)", memo.text, re.M) == [
        *("Why do they stay?", "What would change the decision", "Next steps")
    ]


HEADS = [
    "At least 50% of users like the logo.",
    "At least 50% of users like the colour.",
    "At least 30% of users pay.",
]


@pytest.mark.parametrize(
    ("profile", "vital", "verdict"),
    [("strong", ["H3"], "pivot"), ("strong", [], "test further"), ("small", [], "pivot")],
)
def test_what_the_business_rests_on_weighs_more(
    start, replies, monkeypatch, profile, vital, verdict
):
    monkeypatch.setenv("SYNERGY_PROFILE", profile)
    replies["HypothesesRead"] = {"vital": vital}
    brief = (
        "We sell an app. 90% of users like the logo. 85% of users like the colour. 1% of users pay."
    )
    assert start(brief, hypotheses=HEADS, max_turns=1).wait().memo.verdict == verdict
    named = start(brief, hypotheses=HEADS[1:], vital=HEADS[0], max_turns=1)
    assert named.wait().memo.verdict == "persevere"


def test_the_boss_can_object_to_the_rules_but_not_replace_them(start, replies):
    result = start("We sell an app. 1% of users pay.", hypotheses=HEADS[2:], phase="pivot").wait()
    assert (result.memo.verdict, result.choice) == ("pivot", "pivot")
    assert "Alex disagrees with the rules, and would persevere" in result.memo.text


@pytest.mark.parametrize(("users", "result"), [(8, "untested"), (800, "validated")])
def test_too_small_a_sample_settles_nothing(start, users, result):
    rows = [{"user_id": n, "renewed": "yes" if n % 4 else "no"} for n in range(users)]
    hypothesis = "At least 70% of users renewed."
    for brief, docs in (("We sell.", [save(rows)]), (f"75% of {users} users renewed.", [])):
        found = start(brief, docs=docs, hypotheses=hypothesis, max_turns=1).wait()
        assert found.hypotheses[0].result == result
        assert ("Too small a sample" in found.memo.text) == (users == 8)


def test_a_members_claim_about_a_hypothesis_adds_none_to_the_proof(start, server, write):
    said = "The late hypothesis is refuted."
    server.logic = {said: "refuted(hypothesis)"}
    server.script = lambda call: said if call.is_response else None
    facts = write("f.txt", "late(X) -> fined(X)")
    result = start("We sell kites.", hypotheses="Kites fly.", facts=facts, phase="pivot").wait()
    assert any(claim.logic == "refuted(hypothesis)" for claim in result.claims)
    assert not any("By its name" in step.text for step in result.recommendation.proof)


@pytest.mark.parametrize("profile", ["strong", "small"])
def test_a_brief_about_an_outcome_is_answered_from_its_drivers(run, replies, monkeypatch, profile):
    monkeypatch.setenv("SYNERGY_PROFILE", profile)
    replies["ExperimentDesign"] = READING | {"comparison": "none", "by": "plan", "measures": []}
    cells = exact({"basic": (300, 1000), "plus": (100, 1000), "team": (90, 1000)})
    rows = [{"user_id": r["user_id"], "plan": r["arm"], "churned": r["bought"]} for r in cells]
    brief = "# Why do our customers leave, and what should we do first?\n\nWe sell a diary app."
    result = run(rows, brief).wait()
    memo = result.memo
    assert (result.findings[0].by, result.findings[0].group) == ("plan", "basic")
    assert "](chart-1.svg)" in memo.text and "associations" in memo.text and not result.hypotheses
    if profile == "small":
        assert memo.headline == "Churned is highest where plan is basic"
        assert "1. Start with the 1,000 users where plan is basic." in memo.text
