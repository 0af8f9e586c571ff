import re
from pathlib import Path

from test_policies import FirstReading

import synergy

ROOT = Path(__file__).parents[1]


def block(page, language):
    return re.search(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)[1]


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


def test_every_public_name_is_documented():
    page = (ROOT / "docs" / "python.md").read_text()
    assert [name for name in synergy.__all__ if f"`{name}" not in page] == []


def test_the_policy_example_is_read_whole(server, write):
    server.logic = FirstReading()
    facts = write("policy.md", block("logic.md", "markdown"))
    answers = [synergy.ask(q, facts=facts) for q in ("Is Acme audited?", "Can Acme pay by card?")]
    assert [(a.verdict, a.notes) for a in answers] == [("true", ()), ("false", ())]
