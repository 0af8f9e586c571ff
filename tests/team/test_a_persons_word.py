"""A button is never overridden, a correction corrects, and a change can be taken back."""

import json
from functools import partial

import pytest
from click.testing import CliRunner
from standin import Raw

import synergy
from synergy.cli import synergy as command

WEEKLY = "78% of users use the app every week."
FIELDS = {
    "problem": f"We sell a thermostat. {WEEKLY} The Net Promoter Score (NPS) is 32.",
    "vital": ["At least 70% of users use the app every week."],
}
DECISION = {
    "options": ["persevere", "pivot"],
    "derived_by": "next_move(X)",
    "verdicts": {"persevere": "persevere", "test further": "persevere", "pivot": "pivot"},
}
APPROVED = DECISION | {"approval": True}


@pytest.fixture
def begin(team):
    def begin(decision=DECISION, **fields):
        run = team({"members": "ann"}, decision=decision, **FIELDS | fields)
        run.wait()
        return run

    return begin


def tell(run, text, **how):
    chat = synergy.open_chat(run)
    reply = chat.say(text)
    return reply, chat.confirm(**how).wait()


def state(result):
    return result.hypotheses[0].result, result.memo.verdict, result.choice


def chatting(typed, *options):
    return CliRunner().invoke(command, ["chat", *options], input=typed).output


def test_a_comment_never_overrides_the_flag(begin, cli):
    run = begin(APPROVED)
    assert cli("resume", run.id, "--answer", "Pivot: not yet, we need more data.").exit_code == 2
    assert "Did you mean 'pivot'" in cli("resume", run.id, "--choose", "pivto").stderr
    cli("resume", run.id, "--approve", "--answer", "Pivot. That would be a mistake.")
    assert run.result().choice == "persevere"

    run = begin({"options": ["persevere", "pivot"], "approval": True})
    result = run.resume(approve=False, answer="Pivot. Not yet, we need more data.").wait()
    assert (result.status, result.choice) == ("waiting", None)
    assert run.resume(choice="Persevere").wait().choice == "persevere"


@pytest.mark.parametrize("how", [{"approve": True}, {"choice": "persevere"}])
def test_new_evidence_at_an_approval_has_the_decision_derived_and_asked_again(begin, how):
    run = begin(APPROVED)
    result = run.resume(answer="Actually, 30% of users use the app every week.", **how).wait()
    assert (result.status, result.choice) == ("waiting", None)
    assert "evidence has changed" in result.waiting.text and "pivot" in result.waiting.text
    result = run.resume(approve=True).wait()
    assert state(result) == ("refuted", "pivot", "pivot")
    assert "decided otherwise" not in result.report.read_text("utf-8")


def test_evidence_that_changes_nothing_needs_no_second_approval(begin):
    result = begin(APPROVED).resume(approve=True, answer="Our margin is 12%.").wait()
    assert (result.status, result.choice) == ("finished", "persevere")
    assert result.changes[0].text == "Added: “Our margin is 12%.” No result changed."


def test_a_correction_in_chat_takes_a_waiting_decision_off_the_table(begin):
    run = begin(APPROVED)
    old = run.result().waiting
    _, result = tell(run, "Weekly usage is 30%, not 78%.")
    assert result.waiting.id != old.id and "decision: pivot" in result.waiting.text


@pytest.mark.parametrize(
    "text",
    ["Actually, 30% of users use the app every week, not 78%.", "Weekly usage is 30%, not 78%."],
)
def test_a_correction_shows_old_beside_new_and_needs_no_model_to_take_effect(begin, server, text):
    run = begin()
    chat = synergy.open_chat(run)
    (shown,) = chat.say(text).replaces
    assert (shown.old, shown.new, shown.is_sure) == (WEEKLY, WEEKLY.replace("78", "30"), True)
    assert run.result().changes == ()
    server.script, calls = lambda call: Raw(status=400, body="down"), len(server.calls)
    result = chat.confirm().wait()
    assert state(result) == ("refuted", "pivot", "pivot") and len(server.calls) == calls
    assert result.memo.headline.startswith("Pivot") and result.status == "finished"
    assert "H1 was validated, and is now refuted" in result.changes[0].text in result.memo.text


def test_a_figure_that_is_put_back_counts_again_and_each_change_can_be_undone(begin, cli):
    run = begin()
    first = run.result()
    tell(run, "Weekly usage is 30%, not 78%.")
    assert state(tell(run, "Weekly usage is 78%, not 30%.")[1]) == state(first)
    with pytest.raises(synergy.InputError, match="not the latest"):
        run.undo(run.result().changes[0].id)
    assert state(run.undo().wait()) == ("refuted", "pivot", "pivot")
    assert "was undone" in cli("undo", run.id).stderr
    last = run.result()
    assert state(last) == state(first) and [c.is_undone for c in last.changes] == [True, True]
    was = {claim.id: claim.status for claim in first.claims}
    assert {c.id: c.status for c in last.claims if c.id in was} == was
    assert (
        synergy.ask("How many users use the app every week?", run=run.id).answer.count("30%") == 0
    )
    assert cli("undo", run.id).exit_code != 0

    synergy.open_kb(run.id).retract(WEEKLY)
    assert run.result().hypotheses[0].result == "untested"
    assert state(run.undo().wait()) == state(first)


def test_the_command_line_asks_when_it_is_unsure_and_says_what_came_of_it(begin):
    run, measured = begin(), "In the experiment, 68% of users use the app every week.\n"
    assert "Does this replace" in (said := chatting(measured, "--yes"))
    assert "Nothing was changed" in said and run.result().changes == ()
    assert "is now disputed" in chatting(f"{measured}k\n/undo\n")
    assert "is now refuted" in chatting(f"{measured}y\n")
    assert "(NPS) is 32.” No result" in chatting("The NPS is 40.\n", "--yes")


@pytest.mark.parametrize(("replaces", "expected"), [(True, "refuted"), (False, "disputed")])
@pytest.mark.parametrize("in_a_file", [False, True])
def test_a_run_asks_whether_a_newer_measurement_replaces(
    team, write, replaces, expected, in_a_file
):
    fields, new = FIELDS, "In the experiment, 68% of users use the app every week."
    added = {"answer": new}
    if in_a_file:
        write("old/usage.md", WEEKLY), write("old/other.md", "We are in Leeds.")
        fields = FIELDS | {"problem": "We sell a thermostat.", "documents": "old"}
        added = {"docs": [write("new/usage.md", new)]}
    run = team({"members": "ann", "approval": True}, **fields)
    assert run.wait().hypotheses[0].result == "validated"
    asked = run.resume(approve=True, **added).wait().waiting
    assert asked.kind == "replace" and ("usage.md" in asked.text or WEEKLY in asked.details)
    result = run.resume(approve=replaces).wait()
    assert (result.status, result.hypotheses[0].result) == ("finished", expected)
    if replaces:
        assert run.undo().wait().hypotheses[0].result == "disputed"


def test_a_change_is_not_called_tested_while_the_boss_cannot_decide_again(begin, server):
    server.script = lambda call: {"prose": WEEKLY, "Decision": {"reason": WEEKLY}}.get(call.shape)
    run = begin({"options": ["go", "stop"]})
    chat = synergy.open_chat(run)
    chat.say("Weekly usage is 30%, not 78%.")
    server.script = lambda call: Raw(status=400, body="down")
    result = chat.confirm().wait()
    assert result.status == "failed" and not result.changes[0].is_tested
    assert "Not all has been tested again" in result.changes[0].text
    server.script = lambda call: {"choice": "stop"} if call.shape == "Decision" else None
    result = run.resume().wait()
    assert result.choice == "stop" and "was go, and is now stop" in result.changes[0].text


def test_over_http_and_from_two_tabs(serve):
    served = serve({"members": "ann"}, decision=APPROVED, **FIELDS)
    served.start()
    served.wait()
    served.post("runs/r/resume", approve=True, answer="Pivot, as Sam suggests, would be a mistake.")
    assert served.wait()["choice"] == "persevere"
    tabs = [served.post("runs/r/chat", text=f"Weekly usage is {n}%, not 78%.") for n in (30, 40)]
    served.post("runs/r/chat/confirm", chat=tabs[0]["chat"])
    change = served.wait()["changes"][-1]
    assert change["is_tested"] and "now give pivot" in change["text"]
    assert served.refusal("runs/r/chat/confirm", chat=tabs[1]["chat"])[0] == 409
    assert served.refusal("runs/r/undo", change="another")[0] == 409
    assert served.post("runs/r/undo", change=change["id"])["changes"][-1]["is_undone"]
    assert "validated" in json.dumps(served.get("runs/r")["hypotheses"])


def test_a_tables_equal_figure_does_not_keep_a_correction_in_dispute(begin, write, monkeypatch):
    monkeypatch.setenv("SYNERGY_PROFILE", "small")
    write("users.csv", "\n".join(["user,renewed", *(f"u{n},{n < 312}" for n in range(400))]))
    own = {"problem": "78% of users renewed.", "vital": ["At least 70% of users renewed."]}
    reply, result = tell(begin(documents="users.csv", **own), "30% of users renewed, not 78%.")
    assert "Old, from a table" in reply.text and result.hypotheses[0].result == "refuted"
    run = begin(APPROVED, documents="users.csv", **own)
    asked = run.resume(approve=True, answer="30% of users renewed, not 78%.").wait().waiting
    assert "Old, from a table" in asked.details
    assert run.resume(approve=True).wait().hypotheses[0].result == "refuted"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The NPS is 32.", "Our rival's NPS is 55, not 32 like ours."),
        ("We have 12 engineers.", "We have 3 engineers in Leeds."),
        (WEEKLY, "In Germany, 30% of users use the app every week, not 78%."),
        (WEEKLY, "Weekly usage is 30%, not 78%, and we lost $4,000."),
    ],
)
def test_words_that_say_more_than_a_correction_withdraw_nothing_unasked(begin, old, new):
    result = begin(APPROVED, problem=f"We sell. {old}").resume(approve=True, answer=new).wait()
    assert (result.changes[0].old, result.changes[0].new) == ((), (new,))


def test_a_denial_is_not_reworded_and_one_sentence_corrects_two_claims(begin):
    run, denial = begin(), "22% of users do not use the app every week."
    assert {own.new for own in synergy.open_chat(run).say(denial).replaces} <= {denial}
    _, result = tell(run, "Weekly usage is 30%, not 78%, and the NPS is 10, not 32.")
    assert len(result.changes[0].old) == 2 and state(result) == ("refuted", "pivot", "pivot")


def test_a_courtesy_at_an_approval_is_no_fact(begin):
    result = begin(APPROVED).resume(approve=True, answer="Looks good, thanks! Support is good.")
    assert [change.new for change in result.wait().changes] == [("Support is good.",)]


def test_a_run_does_not_go_on_asking_about_words_that_were_undone(begin):
    run, new = begin(APPROVED), "In the experiment, 68% of users use the app every week."
    assert run.resume(approve=True, answer=new).wait().waiting.kind == "replace"
    assert state(run.undo().wait()) == ("validated", "persevere", "persevere")


def test_a_retraction_or_undo_that_was_cut_short_says_so_and_is_resumed(begin, monkeypatch):
    run = begin()
    retract = partial(synergy.open_kb(run.id).retract, WEEKLY)
    for change, expected in ((retract, "untested"), (run.undo, "validated")):
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr("synergy.api.changing._test_again", lambda *args, **how: 1 / 0)
            change()
        assert "resume the run" in run.result().changes[0].text
        result = run.resume().wait()
        assert result.hypotheses[0].result == expected and result.changes[0].is_tested


def test_a_private_fact_that_is_retracted_stays_out_of_the_report(begin):
    run = begin(
        {"options": ["Oban", "Leith"]}, roles={"Bo": {"facts": [secret := "My vet charged $131."]}}
    )
    synergy.open_kb(run.id).retract(secret)
    result = run.result()
    assert "a private fact" in result.memo.text
    assert "$131" not in result.report.read_text("utf-8") + result.report_html.read_text("utf-8")


@pytest.mark.parametrize("given", ["old", "old/usage.md"])
def test_a_file_that_is_saved_anew_replaces_itself_and_no_namesake(team, write, given):
    write("old/usage.md", WEEKLY), write("old/nps_usage.md", "The NPS is 32.")
    fields = FIELDS | {"problem": "We sell.", "hypotheses": ["The NPS is at least 30."]}
    run = team({"members": "ann", "approval": True}, documents="old", **fields)
    run.wait()
    write("old/usage.md", WEEKLY.replace("78", "30"))
    assert "usage.md" in run.resume(approve=True, docs=[given]).wait().waiting.text
    result = run.resume(approve=True).wait()
    assert sorted(own.result for own in result.hypotheses) == ["refuted", "validated"]
    assert not [c for c in result.claims if c.status == "retracted" and "NPS" in c.text]


def test_a_chat_on_another_model_has_the_profile_that_was_asked_for(begin, server):
    run, settings = begin(), synergy.Settings.load(model="openai:other", profile="small")
    calls, reply = len(server.calls), synergy.open_chat(run.id, settings).say("What was decided?")
    assert reply.text and len(server.calls) == calls
    chat = synergy.open_chat(run.id, settings)
    assert "now refuted" in chat.say("What if only 30% used the app?").text
    assert chat.say("Give me the top 3 risks").text == chat.say("What are the risks?").text
