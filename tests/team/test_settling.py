"""What bars an arm, what needs no member, and the attack on the draft memo."""

import json
import re

import pytest
from experiments import exact, save
from standin import calling
from test_memo import BRIEF, QUESTIONS, READING

import synergy
from synergy.journal.studies import Barred

WIN = {"old": (400, 4000), "new": (520, 4000)}
BAN = "No banner but the old one may be shown before the audit."
SETTLED = {f"question_{n}": "settled" for n, _ in enumerate(QUESTIONS, 1)}


def is_attack(call):
    return call.shape == "prose" and "your job is to break it" in call.text


def obstacle(quotation=BAN, stops="new"):
    return {"obstacles": [{"quotation": quotation, "stops": stops}]}


@pytest.fixture
def replies(server):
    """For each shape, a reply or a function of the call."""
    by_shape = {"ExperimentDesign": READING, "Agenda": SETTLED}

    def script(call):
        reply = by_shape.get("attack" if is_attack(call) else call.shape)
        return reply(call) if callable(reply) else reply

    server.script = script
    return by_shape


@pytest.fixture
def run(start, replies):
    return lambda *docs, arms=WIN, **options: start(
        BRIEF, docs=[save(exact(arms)), *docs], **options
    )


def test_an_answer_that_the_findings_settle_takes_no_turn(run, server):
    result = run().wait()
    assert (result.status, result.memo.verdict, result.turns) == ("finished", "ship", ())
    assert [q.question for q in result.memo.questions] == QUESTIONS
    assert result.priorities and result.synthesis and result.notes == ()
    shapes = [call.shape for call in server.calls if call.shape != "Verdicts"]
    assert shapes == ["ExperimentDesign", "Obstacles", "Agenda", "Memo"]


@pytest.mark.parametrize(("has_files", "asked"), [(False, []), (True, QUESTIONS)])
def test_a_member_with_files_of_its_own_is_always_asked(team, replies, write, has_files, asked):
    own = {"documents": str(write("own.md", "The banner was drawn in May."))} if has_files else {}
    phases = {"problem_questions": True}, {"if_open": True, "questions": "Who buys kites?"}
    files = {"problem": str(write("brief.md", BRIEF)), "documents": str(save(exact(WIN)))}
    result = team(*phases, roles={"Cy": own}, **files).wait()
    assert [turn.question for turn in result.turns if turn.kind == "task"] == asked


def test_a_policy_bars_the_winner_until_its_words_are_withdrawn(run, replies, write):
    replies["Obstacles"] = obstacle()
    started = run(write("policy.md", f"Banners are blue. {BAN}"))
    result = started.wait()
    memo = result.memo
    assert (
        memo.headline == "Keep the old banner: the new banner raises conversion, but is ruled out"
    )
    assert (memo.verdict, result.choice) == ("keep control", "pivot")
    assert f"The new banner is ruled out. From policy.md: “{BAN}” ⟨1⟩" in memo.text
    assert "This rules out new." in result.report.read_text()
    (barred,) = (event for event in started.events() if isinstance(event, Barred))
    synergy.open_kb(started.id).retract(barred.bars[0].claim)
    memo = synergy.open_run(started.id).result().memo
    assert memo.verdict == "ship" and "for the earlier verdict" in memo.questions[0].answer


def test_the_best_arm_that_is_not_barred_ships(run, replies, write):
    replies["Obstacles"] = obstacle()
    memo = run(write("policy.md", BAN), arms=WIN | {"red": (490, 4000)}).wait().memo
    assert memo.headline.startswith("Ship red") and "gains too" not in memo.text
    assert "The new banner is ruled out." in memo.text


def test_words_that_are_in_no_source_bar_nothing(run, replies, write):
    replies["Obstacles"] = obstacle("The board forbids the new banner.")
    result = run(write("policy.md", "Banners are blue.")).wait()
    assert result.memo.verdict == "ship" and "the check for one failed" in result.memo.text


def test_a_fact_that_one_member_holds_spoils_the_test(team, replies, write, server):
    fault = "The new banner's sales were logged twice during the test."
    replies["Obstacles"] = lambda call: (
        obstacle(fault, "the whole test") if fault in call.text else None
    )
    files = {"problem": str(write("brief.md", BRIEF)), "documents": str(save(exact(WIN)))}
    memo = team({"members": "ann"}, roles={"Cy": {"facts": [fault]}}, **files).wait().memo
    assert memo.verdict == "fix the test" and f"Cy says: “{fault}”" in memo.text
    assert fault not in server.shaped("Obstacles")[0].text


def test_a_draft_that_stands_is_not_written_again(run, replies, server):
    replies["Agenda"] = SETTLED | {"question_3": "needs work"}
    replies["Memo"] = {"summary": "The draft is plain."}
    result = run().wait()
    worker, critic = result.turns
    assert (worker.question, critic.kind) == (QUESTIONS[2], "attack")
    assert critic.member != worker.member and len(server.shaped("Memo")) == 1
    (attack,) = [call for call in server.calls if is_attack(call)]
    assert "The draft is plain." in attack.text and "not finished" not in attack.text
    assert "sql" in attack.tools and worker.response not in attack.text


def test_what_the_critic_finds_with_its_tools_reaches_the_memo(run, replies, server):
    def attack(call):
        if not call.results:
            return calling(("sql", {"query": "SELECT max(user_id) AS last_user FROM test"}))
        return f"The last user is 8000 {call.results[0].split()[0]}."

    replies |= {"Agenda": {}, "attack": attack, "Attack": {"memo": "must change"}}
    replies["Memo"] = lambda call: {"summary": "Mended." if "8000" in call.text else "A draft."}
    memo = run().wait().memo
    assert "Mended." in memo.text and "A draft." not in memo.text


def test_a_critic_who_favours_another_option_has_the_boss_decide_again_once(
    team, replies, server, write
):
    stated = {
        "main_conclusion": "No.",
        "next_task": "Ask.",
        "memo": "must change",
        "choice": "Leith",
    }
    replies["attack"] = f"Oban is shut in winter.\n{json.dumps(stated)}"
    replies["Decision"] = lambda call: {"choice": "Leith" if "is shut" in call.text else "Oban"}
    notes = str(write("ports.md", "Both ports are near."))
    result = team({"members": "ann"}, critic=True, documents=notes).wait()
    assert (result.choice, result.memo.verdict) == ("Leith", "Leith")
    assert len(server.shaped("Decision")) == 2 and not server.shaped("Attack")


def test_there_is_no_attack_with_nothing_to_look_in(team):
    assert [turn.kind for turn in team({"members": "ann"}, critic=True).wait().turns] == ["task"]


def test_a_gain_that_is_surely_below_the_stated_least_does_not_ship():
    file = save(exact(WIN))
    verdicts = [
        synergy.analyze(file, by="arm", control="old", min_gain=least).verdict
        for least in ("1pt", "6pt")
    ]
    assert verdicts == ["ship", "keep control"]


def test_a_direction_is_read_as_its_measure_is():
    file = save(exact(WIN))
    flags = {"metrics": ["bought=1"], "lower_is_better": ["bought=1"]}
    assert synergy.analyze(file, by="arm", control="old", **flags).verdict == "keep control"


def test_the_judge_of_a_claim_also_sees_the_briefs_aim(run, replies, server):
    replies["Memo"] = {"summary": "More of them bought, which is what we want [F1]."}
    run().wait()
    assert "We want more of them to have bought." in server.shaped("Verdicts")[0].text


def test_each_arm_can_have_an_option_of_its_own(team, replies, write):
    files = {"problem": str(write("brief.md", BRIEF)), "documents": str(save(exact(WIN)))}
    decision = {"options": ["wait", "any", "new"], "verdicts": {"ship": "any", "ship New": "new"}}
    assert team({"members": "ann"}, decision=decision, **files).wait().choice == "new"


@pytest.fixture
def files(write):
    return {"problem": str(write("brief.md", BRIEF)), "documents": [str(save(exact(WIN)))]}


def test_one_bad_quotation_does_not_cost_the_good_one(run, replies, write):
    quoted = (BAN, "The audit ... in June")
    replies["Obstacles"] = {"obstacles": [{"quotation": q, "stops": "new"} for q in quoted]}
    assert run(write("policy.md", BAN)).wait().memo.verdict == "keep control"


def test_the_boss_sees_only_what_was_said_of_a_private_file(team, replies, write, files, server):
    said, secret = "The new banner was drawn in May by our studio.", "Pat is suing us over it."
    replies |= {"prose": said, "Sharing": {"leave_out": [1, 2, 3]}}
    roles = {"Cy": {"documents": str(write("own.md", f"{said} {secret}"))}}
    team({"members": "cy", "questions": "When was the banner drawn?"}, roles=roles, **files).wait()
    assert said in server.shaped("Obstacles")[-1].text
    assert {call.member for call in server.calls if secret in call.text} <= {"Cy", None}


def test_a_retracted_bar_stays_so_in_other_words(team, replies, write, files):
    replies["Obstacles"] = obstacle()
    files["documents"].append(str(write("policy.md", BAN)))
    started = team({"members": "ann", "approval": True}, **files)
    assert started.wait().memo.verdict == "keep control"
    (barred,) = (event for event in started.events() if isinstance(event, Barred))
    synergy.open_kb(started.id).retract(barred.bars[0].claim)
    replies["Obstacles"] = obstacle(BAN[:-11])
    resumed = synergy.open_run(started.id).resume(approve=True, answer="It cost 400 euros.")
    assert resumed.wait().memo.verdict == "ship"


def test_an_objection_with_no_verdict_is_still_heard(team, replies, write):
    replies |= {"attack": "Oban is shut in winter.", "Attack": "Sorry."}
    replies["Decision"] = lambda call: {"choice": "Leith" if "is shut" in call.text else "Oban"}
    notes = str(write("ports.md", "Both ports are near."))
    assert team({"members": "ann"}, critic=True, documents=notes).wait().choice == "Leith"


def test_a_run_whose_only_answers_fail_is_not_finished_and_resumes(run, replies):
    replies["Memo"] = "Sorry."
    started = run()
    assert started.wait().status == "failed"
    del replies["Memo"]
    assert started.resume().wait().status == "finished"


def test_the_boss_can_cite_its_own_query_and_a_broken_one_costs_nothing(run, replies, server):
    query = "SELECT max(user_id) AS last_user FROM test"
    replies["Agenda"] = SETTLED | {"queries": ["SELECT nothing FROM test", query]}

    def memo(call):
        label = re.search(r"(\[\w+\]) “last_user: 8000”", call.text)[1]
        return {"summary": f"The last user is 8000 {label}."}

    replies["Memo"] = memo
    result = run().wait()
    assert "The last user is 8000. ⟨1⟩" in result.memo.text and result.turns == ()
    assert query in result.report.read_text().replace("\\", "")
