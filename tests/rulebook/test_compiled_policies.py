"""A policy from its file to an answer, a review and a run."""

import json
from pathlib import Path

import gym
import pytest
from markdown_it import MarkdownIt

import synergy

MAY = "may cancel(ines, yoga)"
COMPILING = ["Terms", "Rules", "SecondRules", "RuleFaults"]


@pytest.fixture
def policy(server, write):
    server.script = gym.compiler()
    return write("gym.md", gym.POLICY)


def fault(rule, passages, problem, *affects):
    own = {"rule": rule, "passages": passages, "problem": problem, "affects": list(affects)}
    return {"faults": [own]}


def kept(policy):
    return Path(synergy.check_policy([policy]).rulebooks[0])


def edit(path, old, new):
    text = path.read_text("utf-8")
    path.write_text(text.replace(old, new), "utf-8")
    return text[: text.index(old)].count("\n") + 1


def test_a_question_in_words_gets_a_proof_that_quotes_the_policy(policy, server):
    server.script = gym.compiler(CaseInTerms=gym.case(MAY))
    answer = synergy.ask("Can Ines call off yoga?", facts=[policy])
    assert (answer.verdict, answer.route, answer.logic) == ("true", "solver", MAY)
    assert answer.answer.startswith("Yes. Ines may cancel yoga, as ")
    said = [step.text for step in answer.proof]
    assert "So the total that Ines has paid is £330: £180 plus £150." in said
    assert "Founders get until the day itself." in said and "which is 1 day" in said[-1]
    assert "gym.md:4" in [source.source for source in answer.sources]
    assert all(step.claim for step in answer.proof if step.by)
    assert "She booked yoga" in server.calls[-1].text  # The checker knows which class is meant.


def test_a_policy_is_compiled_once_for_any_name_case_or_model(policy, server, write):
    assert synergy.ask(MAY, facts=[policy]).verdict == "true"
    assert sorted(call.shape for call in server.calls) == sorted(COMPILING)
    checker = server.shaped("RuleFaults")[0].text
    assert "## Fees" in checker and "if, and only if" in checker and "->" not in checker
    server.calls.clear()
    copy = write("copy.txt", gym.POLICY.replace("\n", "\r\n"), "utf-16")
    case = write("case.txt", "paid(bo) = £10\nstarts(spin) = 2031-05-01\nprice(spin) = £12")
    small = synergy.Settings.load(profile="small")
    assert synergy.ask("late_fee(bo, spin)", facts=[case, copy], settings=small).names == ("£2.40",)
    assert server.calls == []


def test_a_web_page_is_a_policy_too(policy, server, write):
    page = write("gym.html", MarkdownIt().render(gym.POLICY))
    assert synergy.ask(MAY, facts=[page]).verdict == "true"
    assert "## Fees" in server.calls[0].text


def test_an_unknown_says_what_to_ask_next(policy):
    supposed = ["workshop(yoga)"]
    answer = synergy.ask(MAY, facts=[policy], suppose=supposed)
    assert (answer.verdict, answer.missing) == ("unknown", ("Is the coach of yoga ill?",))


def test_a_supposition_replaces_a_fact_or_a_conclusion_and_is_not_kept(policy, server):
    server.script = gym.compiler(CaseInTerms=gym.case(MAY, ([1], "paid(ines) = £20")))
    answer = synergy.ask("Can she cancel?", facts=[policy], suppose=["Ines paid only £20."])
    assert answer.verdict == "false" and "supposed" in [step.by for step in answer.proof]
    assert any("Replaced" in note and "£180" in note for note in answer.notes)
    fee = "late_fee(ines, yoga)"
    assert synergy.ask(fee, facts=[policy], suppose=["not founder(ines)"]).names == ("£5",)
    assert synergy.ask(fee, facts=[policy]).names == ("£0",)


def test_a_supposition_that_the_model_passes_over_gives_unknown(policy, server):
    server.script = gym.compiler(CaseInTerms=gym.case(MAY))
    assert synergy.ask("Can she?", facts=[policy], suppose=["She paid less."]).verdict == "unknown"


def test_a_misread_question_is_not_answered(policy, server):
    wrong = fault("query", [1], "It asks about founders.")
    server.script = gym.compiler(
        CaseInTerms=gym.case("founder(ines)"), RuleFaults=[{"faults": []}, wrong]
    )
    answer = synergy.ask("Can Ines cancel?", facts=[policy])
    assert answer.verdict == "unknown" and "It asks about founders" in answer.answer


def test_a_case_on_which_two_translations_differ_is_shown_and_mended(policy, server):
    server.script = gym.compiler(
        Rules=gym.translation(gym.changed("founder", "founder(M) <-> paid(M) > £300")),
        RuleFaults=[fault("founder", [4], "£300 is enough."), {"faults": []}],
        RevisedRules=gym.translation() | {"kinds": [], "things": [], "terms": []},
    )
    answer = synergy.ask("founder(ines)", facts=[policy], suppose=["paid(ines) = £300"])
    assert answer.verdict == "true"
    assert (
        "Where the total that the member has paid is £300," in server.shaped("RuleFaults")[0].text
    )
    assert "£300 is enough." in server.shaped("RevisedRules")[0].text


def test_a_difference_that_the_checker_settles_stays_in_the_rulebook(policy, server):
    second = gym.translation(gym.changed("fee", "late_fee(M, C) = 25% * price(C)"))
    server.script = gym.compiler(SecondRules=second)
    assert "25% of the price" in synergy.check_policy([policy]).differences[0]


@pytest.mark.parametrize(
    "replies",
    [
        {"Rules": gym.translation(gym.changed("workshops", "workshop(C) -> must not cancel(C)"))},
        {
            "Rules": gym.translation(
                [rule for rule in gym.RULES if rule["id"] != "workshops"],
                [{"passages": [3], "why": "Too vague.", "affects": ["cancel"]}],
            )
        },
        {
            "RuleFaults": fault("workshops", [3], "It drops the coach."),
            "RevisedRules": gym.translation() | {"kinds": [], "things": [], "terms": []},
        },
    ],
)
def test_an_answer_that_an_untranslated_passage_could_overturn_is_unknown(policy, server, replies):
    server.script = gym.compiler(**replies)
    answer = synergy.ask(MAY, facts=[policy])
    assert answer.verdict == "unknown" and "Workshops cannot be cancelled" in answer.answer
    other = synergy.ask("founder(ines)", facts=[policy])
    assert other.verdict == "true" and "Not translated: “Workshops" in other.notes[0]


def test_a_passage_that_the_model_passes_over_could_overturn_anything(policy, server):
    server.script = gym.compiler(Rules=gym.translation(gym.RULES[:3] + gym.RULES[4:]))
    assert synergy.ask(MAY, facts=[policy]).verdict == "unknown"
    assert "Passages [3] are in no rule" in server.shaped("Rules")[1].text


def test_an_edited_rulebook_is_used_as_it_stands(policy, server):
    edit(path := kept(policy), "paid(M) >= £300", "paid(M) >= £400")
    server.calls.clear()
    assert synergy.ask(MAY, facts=[policy]).verdict == "false"
    assert synergy.ask(MAY, facts=[path]).verdict == "false"
    found = synergy.check_policy([path])
    assert found.edited == ("founder",) and "£400" in found.rules["founder"]
    assert server.calls == []


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("paid(M) >= £300", "paid(M) >= 300 days", "do not go together"),
        ("logic: notice(M) = 2 days", "logic: notice(M) = : 2", "mapping values"),
        ("- term: paid(member M)", "- term: paid(person M)", "no kind 'person'"),
        ("- kind: class", "- knid: class", "`kind` is missing"),
    ],
)
def test_a_broken_rulebook_is_named_by_its_line_and_is_kept(policy, old, new, reason):
    line = edit(path := kept(policy), old, new)
    with pytest.raises(synergy.InputError, match=f"{path.name}:{line}: .*{reason}"):
        synergy.ask(MAY, facts=[policy])
    assert new in path.read_text("utf-8")


def test_a_newer_rulebook_is_refused(policy):
    edit(kept(policy), "rulebook: 1", "rulebook: 2")
    with pytest.raises(synergy.InputError, match="Upgrade"):
        synergy.ask(MAY, facts=[policy])


def test_check_reports_faults_and_runs_the_cases_beside_the_policy(policy, cli, write):
    cases = f"- {{ask: '{MAY}', expect: Yes}}\n"
    cases += "- ask: late_fee(ines, yoga)\n  suppose: paid(ines) = £1\n  expect: £5.00\n"
    write("gym.cases.yaml", cases)
    done = cli("check", str(policy))
    assert done.exit_code == 0 and "Cases passed: 2 of 2" in done.stdout
    edit(kept(policy), "  overrides:\n  - fee\n", "")
    write("gym.cases.yaml", cases.replace("Yes", "no"))
    done = cli("check", str(policy))
    assert done.exit_code == 1 and "gym.cases.yaml:1" in done.stdout
    assert "Contradiction:" in done.stdout and "“Founders do not pay this.”" in done.stdout
    assert not json.loads(cli("check", str(policy), "--json").stdout)["ok"]
    answer = synergy.ask("late_fee(ines, yoga)", facts=[policy])
    assert answer.verdict == "conflict"
    assert "A late arrival costs" in answer.answer and "Founders do not pay" in answer.answer


def test_check_says_what_compiling_needs(policy, cli, write):
    done = cli("check", str(policy), "--profile", "small")
    assert done.exit_code == 2 and "strong model" in done.stderr
    done = cli("check", str(write("long.md", "Members pay each month. " * 2000)))
    assert done.exit_code == 2 and "over 6,000 words" in done.stderr


def test_a_run_keeps_its_rulebook_and_a_retraction_reaches_it(policy, server, team):
    run = team({"name": "talk", "goal": "Talk."}, facts=[str(policy)])
    result = run.wait()
    assert result.status == "finished" and len(server.shaped("Rules")) == 1
    translated = [
        said for call in server.calls if "Translation" in call.shape for said in call.sentences
    ]
    assert not any(said in gym.POLICY for said in translated)
    edit(kept(policy), "paid(M) >= £300", "paid(M) >= £400")
    assert synergy.ask(MAY, run=run.id).verdict == "true"
    knowledge = synergy.open_kb(run.id)
    assert "paid(M) >= 300£ -> founder(M)" in knowledge.why("A member is a founder").logic
    knowledge.retract("Ines paid")
    assert synergy.ask("founder(ines)", run=run.id).missing == (
        "What is the total that Ines has paid?",
    )


def test_a_lp_file_sees_what_a_rulebook_concludes(policy, write):
    program = write("more.lp", "cheap(C) :- price(C, P), P < 30.")
    assert synergy.ask("cheap(yoga)", facts=[policy, program]).verdict == "true"


def test_no_fact_in_a_long_file_is_dropped(policy, server, write):
    lines = [f"paid(m{n}) = £{300 + n}" for n in range(130)]
    answer = synergy.ask("count: founder(M)", facts=[policy, write("paid.txt", "\n".join(lines))])
    assert len(answer.names) == 131


def test_a_case_can_expect_a_count_names_in_any_order_or_another_unit(policy, write):
    cases = """\
- {ask: "count: founder(M)", suppose: paid(bo) = £400, expect: 2}
- {ask: founder(M), suppose: paid(bo) = £400, expect: [bo, ines]}
- {ask: notice(bo), suppose: paid(bo) = £4, expect: 48 hours}
- {ask: notice(bo), suppose: paid(bo) = £4, expect: 2 hours}
"""
    write("gym.cases.yaml", cases)
    assert [case.passed for case in synergy.check_policy([policy]).cases] == [1, 1, 1, 0]
