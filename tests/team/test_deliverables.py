"""Teams that make something: inputs, outputs, needs, conditions and reviews."""

import json
import threading
from pathlib import Path

import pytest
from pydantic import BaseModel, Field, field_validator
from standin import Raw, agreeing, calling, completion

import synergy
from synergy.cli.terminal import show_result

EXAMPLES = Path(__file__).parents[2] / "examples"
LETTER = "# Dear {x}\n\n* One [1] (assumed)\n\n  <b>two</b> ![](//a.png)\n\nIt costs £9."


class Lead(BaseModel):
    name: str
    score: int = Field(ge=0, le=100)
    tags: list[str] = []

    @field_validator("name")
    @classmethod
    def _is_capital(cls, name):
        assert name.istitle(), "a name starts with a capital"
        return name


def team(*phases, roles=None, **fields):
    roles = roles or {"ann": {"title": "writer"}, "bo": {"title": "editor"}}
    listed = [{"name": p["goal"].split()[0].lower(), "members": "ann"} | p for p in phases]
    return synergy.build_team(roles=roles, phases=listed, **{"decision": None} | fields)


def task_of(call):
    return call.text.partition(" task: ")[2].partition("\n")[0]


def replies(**by_task):
    """A list is given out in turn, and its last is kept."""

    def script(call):
        key = "review" if "Review the draft" in call.text else task_of(call).partition(" ")[0]
        reply = by_task.get(key.lower())
        return (reply.pop(0) if reply[1:] else reply[0]) if isinstance(reply, list) else reply

    return script


def asked(server, task):
    return [call for call in server.calls if task_of(call).startswith(task)]


def test_the_output_is_untouched_and_its_claims_stand_beside_it(server):
    server.script = replies(write=LETTER)
    made = team({"goal": "Write to {who}.", "output": "letter.md"}).start(inputs={"who": "{Al}"})
    result = made.wait()
    assert (result.status, result.output, result.choice) == ("finished", LETTER, None)
    assert result.output_files[0].read_text("utf-8") == LETTER + "\n"
    assert result.output_files[0].name == "letter.md"
    assert [c.unsourced for c in result.output_claims if "costs" in c.text] == [("£9",)]
    assert "Write to {Al}." in server.calls[0].text and "doubts these" in server.calls[2].text
    page = result.report_html.read_text("utf-8")
    assert "<h1>Dear {x}</h1>" in page and "<b>two" not in page and "<img" not in page
    assert "No decision" not in page


def test_a_typed_output_is_repaired_until_the_users_model_takes_it(server):
    wrong = [{"name": "Al", "score": 900, "tags": []}, {"name": "al", "score": 9, "tags": []}]
    server.script = replies(score=[*wrong, {"name": "Al", "score": 90, "tags": None}])
    run = team({"goal": "Score it.", "output": Lead}).start()
    assert run.wait().output == Lead(name="Al", score=90)
    assert "starts with a capital" in asked(server, "Score")[2].text
    stored = synergy.open_run(run.id).result()
    assert stored.output == {"name": "Al", "score": 90, "tags": []}
    assert json.loads(stored.output_files[0].read_text()) == stored.output


class Price(BaseModel):
    pence: int = Field(serialization_alias="p")
    note: str = Field(exclude=True)
    days: int | None = 5

    @field_validator("pence")
    @classmethod
    def _from_pounds(cls, pounds):
        return {3: 300, 300: 30000}[pounds]


def test_a_users_model_gets_the_reply_once_and_as_it_was(server):
    server.script = replies(price={"pence": 3, "note": "net", "days": None})
    made = team({"goal": "Price it.", "output": Price}).start().wait().output
    assert (made.pence, made.note, made.days) == (300, "net", None)


def test_a_validator_that_breaks_fails_the_run_with_its_error(server):
    server.script = replies(price={"pence": 4, "note": "net", "days": 1})
    result = team({"goal": "Price it.", "output": Price}).start().wait()
    assert result.status == "failed" and "Price raised KeyError" in result.stop_reason


def test_an_input_reaches_the_model_whole(server):
    text = "Is it *blue*?\n```py\nx = 1\n```\n| a | b |\n|--|--|\n| 1 | 2 |\n" + "More. " * 60
    made = team({"goal": "Sort {rows}"}, problem="The ticket: {text}")
    made.start(inputs={"text": text, "rows": [{"open": True}, "a, b"]}).wait()
    assert text.strip() in server.calls[0].text
    assert task_of(server.calls[0]) == 'Sort [{"open": true}, "a, b"]'


def test_plain_braces_lose_their_backslash_with_no_inputs_too(server):
    team({"goal": r"Greet \{name}."}).start().wait()
    assert task_of(server.calls[0]) == "Greet {name}."


def test_what_one_role_was_told_or_looked_up_reaches_no_other(server, capsys):
    def crm() -> str:
        """Look up the account."""
        return "Acme has 40 staff. Its margin is 63% (zebra)."

    def script(call):
        if call.shape == "Verdicts":
            against = {"facts": "contradicted"}
            return {
                "verdicts": [
                    agreeing(source) | ({} if "40" in claim else against | {"reason": source})
                    for claim, source in call.claims
                ]
            }
        if "Review the draft" in call.text:
            return {"approved": True, "feedback": ""}
        if call.member == "Ann" and not call.results:
            return calling(("crm", {}))
        said = "Acme has 40 staff." if call.member == "Ann" else "Acme's margin is high."
        return f"{said} The discount is 30%." + " Its margin is 10%." * (call.member == "Bo")

    server.script = script
    ann = {"instructions": "The discount is 17% ({word}).", "facts": "The floor is {floor}."}
    roles = {"ann": {"title": "seller", "tools": [crm]} | ann}
    roles |= {"bo": {"title": "writer"}, "cy": {"title": "editor"}}
    phases = [{"goal": "Look.", "reviewer": "cy"}, {"goal": "Write.", "members": "bo"}]
    result = team(*phases, roles=roles).start(inputs={"word": "lemur", "floor": "okapi"}).wait()
    seen = {
        (call.member, word)
        for call in server.calls
        for word in ("zebra", "lemur", "okapi")
        if call.member and word in call.text
    }
    assert seen == {("Ann", "zebra"), ("Ann", "lemur"), ("Ann", "okapi")}
    assert any(call.member == "Bo" and "doubts these" in call.text for call in server.calls)
    show_result(result)
    assert "Not backed: Acme's margin is high." in capsys.readouterr().err


def test_an_output_that_never_fits_fails_the_run_and_can_be_resumed(server):
    server.script = replies(list={"value": ["a", "a"]})
    schema = {"type": "array", "items": {"type": "string"}, "uniqueItems": True}
    run = team({"goal": "List them.", "output": schema}).start()
    result = run.wait()
    assert (result.status, result.output) == ("failed", None) and "unique" in result.stop_reason
    server.script = replies(list={"value": ["a", "b"]})
    assert run.resume().wait().output == ["a", "b"]


def test_a_draft_that_is_cut_off_gets_more_room_and_is_never_kept(server):
    server.script = replies(write=[Raw(body=completion("One. Tw", 9, "length")), "One. Two."])
    assert team({"goal": "Write it."}).start().wait().output == "One. Two."
    first, second = (call.body["max_tokens"] for call in asked(server, "Write")[:2])
    assert second > first


def test_phases_run_at_once_and_get_whole_only_what_they_need(server):
    both, long = threading.Barrier(2, timeout=20), " ".join(["left"] * 9000)
    said = replies(left=long, right="starboard", other="unrelated", join="joined")

    def script(call):
        if task_of(call).startswith(("Left", "Right")):
            both.wait()
        return said(call)

    server.script = script
    join = {"goal": "Join them.", "needs": ["Left", "right"]}
    phases = [{"goal": "Left side."}, {"goal": "Right side."}, {"goal": "Other thing."}]
    result = team(join, *phases).start().wait()
    prompt = asked(server, "Join")[0].text
    assert long in prompt and "starboard" in prompt and "unrelated" not in prompt
    assert result.outputs["join"] == "joined"


def test_without_needs_each_phase_gets_all_before_it(server):
    server.script = replies(first="one", second="two")
    result = team({"goal": "First go."}, {"goal": "Second go."}).start().wait()
    assert result.output == "two" and "\none\n" in asked(server, "Second")[0].text


@pytest.mark.parametrize(("score", "ran"), [(80, ["score", "mail", "send"]), (10, ["score"])])
def test_a_condition_skips_a_phase_and_what_rests_on_it_alone(server, score, ran):
    server.script = replies(score={"name": "Al", "score": score, "tags": []}, send="Sent.")
    phases = [
        {"goal": "Score it.", "output": Lead},
        {"goal": "Mail it.", "when": "score.score >= inputs.bar"},
        {"goal": "Send it.", "needs": "mail"},
    ]
    result = team(*phases, inputs={"bar": 50}).start().wait()
    assert list(result.outputs) == ran and result.output == result.outputs[ran[-1]]
    assert ("skipped" in result.report.read_text("utf-8")) == (score < 50)


@pytest.mark.parametrize(("verdicts", "drafts"), [([False, True], 2), ([False], 3)])
def test_a_reviewer_sends_a_draft_back_a_bounded_number_of_times(server, verdicts, drafts):
    reviews = [{"approved": verdict, "feedback": "Be shorter."} for verdict in verdicts]
    server.script = replies(write=["first", "second", "third", "fourth"], review=reviews)
    result = team({"goal": "Write it.", "reviewer": "bo"}).start().wait()
    assert result.output == ["first", "second", "third"][drafts - 1]
    assert [turn.member for turn in result.turns] == ["Ann", "Bo"] * drafts
    assert "<draft>\nfirst" in server.calls[2].text and "Be shorter." in server.calls[2].text
    assert ("did not approve" in result.memo.text) == (not verdicts[-1])


def test_a_draft_that_is_sent_back_with_no_reason_is_still_revised(server):
    server.script = replies(write=["first", "👍"], review={"approved": False, "feedback": None})
    result = team({"goal": "Write it.", "reviewer": "bo", "revisions": 1}).start().wait()
    assert "sent back" in server.calls[2].text and result.output == "👍"


def test_a_tools_long_result_on_one_line_is_cut_and_not_dropped(server):
    def scrape() -> str:
        """Get the page."""
        return "Welcome to Acme. " + "word " * 6000

    server.script = lambda call: "Done" if call.results else calling(("scrape", {}))
    team({"goal": "Read it."}, roles={"ann": {"title": "t", "tools": [scrape]}}).start().wait()
    (shown,) = server.calls[1].results
    assert "Welcome to Acme." in shown and len(shown) < 9000 and "…" in shown


def test_a_small_model_is_shown_no_markup_to_copy(server):
    server.script = replies(score={"name": "Al", "score": 80, "tags": ["new", "near"]})
    phases = [{"goal": "Score it.", "output": Lead}, {"goal": "Mail it."}]
    team(*phases, settings=synergy.Settings.load(profile="small")).start().wait()
    prompt = asked(server, "Mail")[0].body["messages"][-1]["content"]
    assert "name: Al; score: 80; tags: (new | near)" in prompt and set("<{").isdisjoint(prompt)


def test_a_person_approves_the_output_or_has_it_revised(server):
    server.script = replies(write=["first", "second"])
    run = team({"goal": "Write it.", "approval": True}).start()
    assert (run.wait().waiting.details, run.result().output) == ("first", None)
    assert run.resume(approve=False, answer="Be kinder.").wait().waiting.details == "second"
    assert "Be kinder." in asked(server, "Write")[1].text
    assert run.resume(approve=True).wait().output == "second"


def test_code_can_make_and_review_and_a_stopped_run_repeats_nothing(server):
    seen = []

    def double(assignment, desk):
        seen.append(assignment.needs)
        return Lead(name=assignment.inputs["who"], score=2 * len(assignment.needs["write"]))

    def check(assignment, desk):
        return {"approved": assignment.draft["score"] == 8}

    server.script = replies(write="four")
    roles = {"ann": {"title": "writer"}, "calc": {"member": double}, "qa": {"member": check}}
    second = {"goal": "Count it.", "members": "calc", "output": Lead, "reviewer": "qa"}
    run = team({"goal": "Write to {who}."}, second, roles=roles).start(
        inputs={"who": "Al"}, max_turns=1
    )
    assert run.wait().status == "stopped"
    assert run.resume(max_turns=9).wait().output == Lead(name="Al", score=8)
    assert seen == [{"write": "four"}] and len(asked(server, "Write")) == 1


def test_a_discussion_is_handed_on_and_a_decision_can_follow_an_output(server):
    server.script = replies(write="The plan is ready.")
    roles = {"lead": {"title": "lead", "instructions": "Be bold."}, "ann": {"title": "writer"}}
    roles["ann"]["instructions"] = "Think of {place}."
    phases = [
        {"goal": "Talk it over.", "questions": "Why {place}?"},
        {"goal": "Write it.", "expects": "A plan."},
    ]
    made = team(*phases, roles=roles, boss="lead", decision={}, problem="We may move to {place}.")
    result = made.start(inputs={"place": "Hull"}).wait()
    assert result.choice and result.output == "The plan is ready." in result.memo.text
    assert result.turns[0].response in asked(server, "Write")[0].text
    assert "Think of Hull." in server.responses[0].text
    assert "Be bold." in server.shaped("Memo")[0].text


def test_a_team_that_makes_something_can_be_a_member(server, write):
    inner = "roles: {cy: {title: t}}\nphases: [{name: a, goal: 'Rhyme {word}.', expects: Verse}]"
    roles = {"ann": {"title": "studio", "team": str(write("inner.yaml", inner))}}
    server.script = replies(write="A\n\nB")
    run = team({"goal": "Write it."}, roles=roles).start(inputs={"word": "moon"})
    assert run.wait().output == "A\n\nB" and "Rhyme moon." in server.calls[0].text


def test_the_command_prints_the_output_alone_and_an_input_is_never_a_file(server, cli, write):
    secret = write("secret.md", "The code is swordfish.")
    text = "problem: '{topic}'\nroles: {a: {title: t}}\nphases: [{name: a, goal: Go, expects: It}]"
    server.script = lambda call: "Done here" if call.shape == "prose" else None
    done = cli("run", write("s.yaml", text), "--input", f"topic={secret}", "--profile", "small")
    assert done.stdout == "Done here\n" and all("swordfish" not in c.text for c in server.calls)


def test_the_stock_examples_figures_lead_to_a_tools_result(server):
    fact = "The share price of KELP is $38.20."

    def script(call):
        if task_of(call).startswith("Work out") and not call.results:
            return calling(("quote", {"ticker": "KELP"}))
        return fact if call.shape == "prose" else None

    server.script = script
    result = synergy.load_team(EXAMPLES / "stock_analysis").start(inputs={"ticker": "KELP"}).wait()
    (claim,) = result.output_claims
    assert (result.output, claim.by, claim.status) == (fact, "Adviser", "supported")
    assert [source.source for source in claim.sources] == ['quote(ticker="KELP")']


@pytest.mark.parametrize(
    ("name", "inputs", "files"),
    [
        ("job_posting", {"job": "fitter", "needs": "a van"}, ["research.md", "posting.md"]),
        (
            "trip_plan",
            {"interests": "art", "month": "May"},
            ["choice.md", "sights.md", "costs.md", "plan.md"],
        ),
        (
            "lead_scoring",
            {"company": "Crumb", "message": "Four bikes."},
            ["score.json", "email.md"],
        ),
    ],
)
def test_the_other_examples_run(server, name, inputs, files):
    score, review = {"reason": "It fits.", "score": 80}, {"approved": True, "feedback": ""}
    server.script = replies(score=score, review=review)
    result = synergy.load_team(EXAMPLES / name).start(inputs=inputs).wait()
    assert result.status == "finished" and [file.name for file in result.output_files] == files
    assert all(value in "".join(call.text for call in server.calls) for value in inputs.values())


def test_several_sums_on_figures_in_millions_back_what_is_said_of_them(server):
    def script(call):
        if call.shape == "prose" and not call.results:
            return calling(("calculate", {"expression": "210 - 44; 210 / 44"}))
        return "Net debt is $166 million. Debt is 4.77 times cash." if call.tools else None

    server.script = script
    made = team({"goal": "Weigh it."}, problem="Debt is $210 million. Cash is $44 million.")
    claims = made.start().wait().output_claims
    assert [claim.unsourced for claim in claims] == [(), ()]
    assert server.calls[1].results[0].count("[S") == 2


def test_a_schemas_format_is_enforced_and_a_failed_mending_costs_no_draft(server):
    server.script = replies(date=[{"value": "soon"}, {"value": "2031-04-09"}])
    dated = {"goal": "Date it.", "output": {"type": "string", "format": "date"}}
    assert team(dated).start().wait().output == "2031-04-09"
    server.script = replies(write=["It costs £9.", " "])
    assert team({"goal": "Write it."}).start().wait().output == "It costs £9."
