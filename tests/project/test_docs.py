import re
import sys
from pathlib import Path

import yaml
from experiments import exact, save
from logic.test_policies import FirstReading
from standin import calling

import synergy
from synergy.files import bundled
from synergy.prompts import REPLACEABLE

ROOT = Path(__file__).parents[2]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)


def block(page, language):
    return blocks(page, language)[0]


def teams(page, write):
    """Saves the page's files, and yields a team for each of its YAML blocks."""
    for text in (*blocks(page, "python"), *blocks(page, "asl")):
        if named := re.match(r"(?:#|//) (\w+\.\w+)\n", text):
            write(named[1], text)
    for fields in map(yaml.safe_load, blocks(page, "yaml")):
        base = {
            "problem": "We sell lamps. 31% of buyers reorder.",
            "boss": "lead",
            "phases": [{"name": "review", "goal": "Review it.", "hear_everyone": True}],
        }
        roles = {"lead": {"title": "lead"}} | fields.get("roles", {"clerk": {"title": "clerk"}})
        yield synergy.load_team(
            write("team.yaml", yaml.safe_dump(base | fields | {"roles": roles}))
        )


def test_each_kind_of_member_in_the_docs_takes_its_turns(server, write, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    results = [team.start().wait() for team in teams("members.md", write)]
    assert [(result.status, result.notes) for result in results] == [("finished", ())] * 6
    said = {turn.member: turn for result in results for turn in result.turns}
    assert said["Auditor"].citations[0].text == "31% of buyers reorder."
    assert said["Critic"].response == "Nobody has asked the customers who left."
    assert said["Seller"].response == "The lamp is on its way to the buyer."
    assert server.responses[-1].text.startswith("Write in British English.")
    exec(blocks("members.md", "python")[-1], {})


def test_the_tools_in_the_docs_are_called_and_approved(server, write):
    calls = calling(("stock", {"item": "rope"}), ("order", {"item": "rope", "count": 3}))
    server.script = lambda call: calls if call.is_response and not call.results else None
    run = next(teams("tools.md", write)).start()
    assert run.wait().waiting.call.tool == "order"
    assert [call.status for call in run.resume(approve=True).wait().tool_calls] == ["done"] * 2


def test_the_people_in_the_docs_are_waited_for(server, write):
    run = next(teams("people.md", write)).start()
    assert run.wait().waiting.person == "Robin"
    assert run.resume(answer="Margins are thin.").wait().waiting.kind == "phase"
    assert run.resume(approve=True).wait().waiting.kind == "decision"


def test_the_bdi_example_runs():
    exec(block("bdi.md", "python"), names := {})
    assert names["room"].state["temperature"] == 20


def test_a_team_is_built_in_python(server, capsys):
    exec(blocks("python.md", "python")[1], {"__name__": "__main__"})
    assert capsys.readouterr().out.startswith("go ahead: ")


def test_the_members_page_lists_the_prompts_and_their_variables():
    page = (ROOT / "docs" / "members.md").read_text()
    rows = re.findall(r"^\| `(\w+)` \|.*\| (.*) \|$", page.partition("| Prompt |")[2], re.M)
    listed = {name: tuple(re.findall(r"\w+", variables)) for name, variables in rows}
    assert {name: listed[name] for name in REPLACEABLE} == REPLACEABLE


def test_the_python_example_runs(server, capsys):
    exec(block("python.md", "python"), {})
    printed = capsys.readouterr().out
    assert "finished persevere" in printed and "31% of couriers reorder." in printed


def test_the_logic_example_solves(write):
    facts = write("f.txt", block("logic.md", "text"))
    assert [synergy.ask(q, facts=facts).verdict for q in ("completed(login)", "small(acme)")] == [
        "true",
        "false",
    ]


def test_the_asp_example_solves(write):
    facts = write("f.lp", block("logic.md", "prolog"))
    assert synergy.ask("completed(feature_x)", facts=facts).verdict == "true"


def test_the_suite_and_system_examples_run(server, write):
    server.script = lambda call: "Answer: Leith"
    system = f"{write('mine.py', block('compare.md', 'python'))}:sceptic"
    for kind in ("jsonl", "csv"):
        suite = write(f"s.{kind}", block("compare.md", kind))
        assert synergy.compare(suite=suite, systems=[system]).systems["sceptic"].correct == 1


def test_the_policy_example_is_read_whole(server, write):
    server.logic = FirstReading()
    facts = write("policy.md", block("logic.md", "markdown"))
    answers = [synergy.ask(q, facts=facts) for q in ("Is Acme audited?", "Can Acme pay by card?")]
    assert [(a.verdict, a.notes) for a in answers] == [("true", ()), ("false", ())]


def test_the_analysis_examples_give_what_they_show(cli, write, capsys):
    rows = exact({"old": (400, 4000), "new": (520, 4000)})
    save([{"flow" if k == "arm" else k: v for k, v in row.items()} for row in rows], "checkout.csv")
    command, *shown = block("analyze.md", "console").splitlines()
    printed = cli(*command.split()[2:]).stdout
    assert all(line in printed for line in shown[:-1])
    exec(block("analyze.md", "python"), {})
    assert capsys.readouterr().out.startswith("ship With new")
    rules = (bundled("kb") / "experiment.lp").read_text() + block("analyze.md", "prolog")
    assert synergy.analyze("checkout.csv", control="old", rules=write("r.lp", rules)).arm == "new"
