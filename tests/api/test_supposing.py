import json
import random
from pathlib import Path

import pytest
from experiments import exact, flag, normal, save, trial

import synergy
from synergy.decisions.supposing.experiment import supposed_findings
from synergy.decisions.supposing.reading import Change, Item
from synergy.records.findings import Design
from synergy.text.figures import figures

FACTS = """manager(ann) & tenure(ann) = 3 years
manager(bob) & plan(bob, pro)
manager(X) -> busy(X) & paid(X)
manager(X) -> bonus(X) = 500
tenure(X) >= 2 years -> senior(X)
plan(X, pro) -> supported(X)
"""
PROGRAM = """staff(ann;bob). age("Zoë", 30). level(1..3). -remote(ann). keen(ann).
busy(X) :- staff(X), not away(X).
adult(X) :- age(X, N), N >= 18.
minor("Zoë") :- not adult("Zoë").
pay(X, 10) :- staff(X).
rich(X) :- pay(X, N), N < 20.
idle(X) :- staff(X), not keen(X).
"""


@pytest.mark.parametrize(
    ("file", "suppose", "question", "verdict"),
    [
        ("f.txt", "manager(cy)", "busy(cy)", "true"),
        ("f.txt", "not manager(ann)", "manager(ann)", "false"),
        ("f.txt", "not manager(ann)", "busy(ann)", "unknown"),
        ("f.txt", "not manager(ann)", "senior(ann)", "true"),
        ("f.txt", "tenure(ann) = 6 months", "senior(ann)", "unknown"),
        ("f.txt", "tenure(ann) = 6 months", "busy(ann)", "true"),
        ("f.txt", "tenure(ann) = 40 days", "senior(ann)", "unknown"),
        ("f.txt", "tenure(ann) < 1 year", "tenure(ann) = 3 years", "false"),
        ("f.txt", "tenure(ann) > 1 year", "senior(ann)", "true"),
        ("f.txt", "not busy(ann)", "busy(ann)", "false"),
        ("f.txt", "not busy(ann)", "manager(ann) & paid(ann) & busy(bob)", "true"),
        ("f.txt", "bonus(ann) = 20", "bonus(ann) > 100", "false"),
        ("f.txt", "bonus(ann) = 20", "bonus(bob) > 100", "true"),
        ("f.txt", "plan(bob, free)", "supported(bob)", "unknown"),
        ("f.txt", "plan(bob, free) & plan(bob, pro)", "supported(bob)", "true"),
        ("f.txt", "busy(ann) & not busy(ann)", "busy(ann)", "conflict"),
        ("f.txt", "not manger(ann)", "busy(ann)", "unknown"),
        ("f.txt", "hired(ann) = 2020-01-05", "busy(ann)", "unknown"),
        ("f.lp", "away(ann)", "busy(ann)", "unknown"),
        ("f.lp", "remote(ann)", "remote(ann)", "true"),
        ("f.lp", "not keen(ann)", "idle(ann)", "true"),
        ("f.lp", "not staff(ann)", "busy(ann)", "unknown"),
        ("f.lp", "not staff(ann)", "busy(bob)", "true"),
        ("f.lp", "not busy(ann)", "busy(ann)", "false"),
        ("f.lp", "not level(2)", "level(2)", "false"),
        ("f.lp", "not level(2)", "level(3)", "true"),
        ("f.lp", "age(zoë) = 12", "adult(zoë)", "unknown"),
        ("f.lp", "age(zoë, 12)", "adult(zoë)", "unknown"),
        ("f.lp", "age(zoë, 19)", "adult(zoë)", "true"),
        ("f.lp", "age(zoë) > 40", "minor(zoë)", "unknown"),
        ("f.lp", "age(zoë) = 12", "minor(zoë)", "true"),
        ("f.lp", "pay(ann) = 50", "rich(ann)", "unknown"),
        ("f.lp", "pay(ann) = 50", "rich(bob)", "true"),
    ],
)
def test_a_supposition_replaces_what_it_contradicts(
    server, write, file, suppose, question, verdict
):
    facts = write(file, FACTS if file == "f.txt" else PROGRAM)
    assert synergy.ask(question, facts=facts, suppose=suppose).verdict == verdict


@pytest.mark.parametrize("verb", ["leads", "answers_for"])
@pytest.mark.parametrize(
    ("suppose", "names"),
    [
        (["not leads(ines, dock)"], ()),
        (["not leads(ines, dock)", "leads(omar, dock)"], ("omar",)),
        (["not leds(ines, dock)"], ()),
        (["Things went south."], ()),
    ],
)
def test_it_changes_a_path_over_several_hops(server, write, verb, suppose, names):
    lines = "maintains(dock, heron)\nleads(ines, dock)\nnot leads(omar, dock)\n"
    facts = write("f.txt", lines + "leads(X, Y) -> answers_for(X, Y)")
    answer = synergy.ask(f"maintains(Y, heron) & {verb}(X, Y)", facts=facts, suppose=suppose)
    assert (answer.verdict, answer.names) == ("true" if names else "unknown", names)
    assert not names or 'Replaced: "leads(ines, dock)."' in answer.notes


def test_the_proof_marks_it_and_the_notes_say_what_it_replaced(server, write, cli):
    options = ["--facts", write("f.txt", FACTS), "--suppose", "Suppose that tenure(ann) = 9 years"]
    shown = json.loads(cli("ask", "senior(ann) & manager(ann)", *options, "--json").stdout)
    assert "supposed" in [step["by"] for step in shown["proof"]]
    assert "your supposition" in [source["source"] for source in shown["sources"]]
    assert any(note.startswith("Replaced") and "3 years" in note for note in shown["notes"])
    assert "3 years. (partly replaced)" in shown["answer"]


def test_sentences_are_read_and_one_that_is_not_gives_unknown(server, write):
    server.logic = {
        "Ann is an employee.": "employee(ann)",
        "Ann is not an employee.": "not employee(ann)",
        "Ann is unemployed.": "unemployed(ann)",
    }
    facts = write("f.txt", "Ann is an employee.\n\nunemployed(bob)")

    def ask(said):
        return synergy.ask("employee(ann)", facts=facts, suppose=[said])

    assert ask("Ann is not an employee").verdict == "false"
    assert ask("Things went south.").verdict == "unknown"
    assert "could not be read" in ask("Things went south.").answer
    assert "may contradict" in ask("Ann is unemployed.").answer


@pytest.mark.parametrize("said", ["", "  ", "Suppose", "?", "x" * 2001])
def test_an_empty_or_huge_one_is_refused(write, said):
    with pytest.raises(synergy.InputError, match="supposition"):
        synergy.ask("busy(ann)", facts=write("f.txt", FACTS), suppose=[said])


@pytest.mark.parametrize("question", ["How many rows are there?", "What do we know about refunds?"])
def test_tables_and_documents_do_not_answer_as_if_it_held(server, write, question):
    docs = [save(exact({"old": (1, 5)})), write("notes.md", "Refunds take 5 days.")]
    answer = synergy.ask(question, docs=docs, suppose=["Refunds take 9 days."])
    assert answer.verdict == "unknown" and not answer.sources
    assert "not applied to tables" in " ".join([answer.answer, *answer.notes])


def results(answer):
    return {result.name: (result.was, result.now) for result in answer.rederived}


def stored():
    files = (f for f in Path().rglob("*") if f.is_file() and "cache" not in str(f))
    return {f: f.read_bytes() for f in files if not f.name.endswith(("-shm", "-wal"))}


def test_a_measurement_changes_a_run_s_hypotheses_and_nothing_is_stored(start, engine):
    run = start(max_turns=1).wait()
    name = next(h.name for h in run.hypotheses if "every week" in h.text)
    before, said = stored(), "Suppose 30% of users use the app every week"

    def ask(question, said=said):
        return synergy.ask(question, run=run.id, suppose=[said])

    answer = ask(f"Is {name} validated?")
    assert answer.verdict == "false"
    changed = {name: pair for name, pair in results(answer).items() if len(set(pair)) > 1}
    assert changed == {
        name: ("validated", "refuted"),
        "recommendation": ("persevere", "test further"),
    }
    assert [step.by for step in answer.proof if "30%" in step.text] == ["supposed"]
    assert "78%" not in str(answer.proof) and any("78%" in note for note in answer.notes)
    assert ask("What is the verdict?").names == ("test further",)
    assert ask(f"Are H1 and {name} validated?").verdict != "true"
    assert ask("Would we still persevere?").verdict == "false"
    assert ask(f"refuted({name})", f"measurement({name}) = 30%").verdict == "true"
    assert ask("What is the verdict?", f"not validated({name})").names == ("test further",)
    assert "Nothing changes" in ask("What is the verdict?", said.replace("30", "90")).answer
    assert ask("What is the verdict?", "The NPS is 60.").verdict == "unknown"
    assert stored() == before
    assert synergy.ask(f"validated({name})", run=run.id).verdict == "true"


@pytest.fixture
def experiment(start):
    def run(rows, **design):
        design = {"by": "arm", "control": "old", "metrics": ["bought"], **design}
        table = save(rows)
        id = (
            start("We tested a new banner.", docs=[table], experiment=design, max_turns=1).wait().id
        )
        return lambda question, *said: synergy.ask(question, run=id, suppose=said)

    return run


def test_an_arm_s_figure_changes_the_verdict(experiment, server):
    ask = experiment(exact({"old": (400, 4000), "new": (520, 4000)}))
    answer = ask("Would we still ship?", "7% of users in the new arm bought.")
    assert answer.verdict == "false"
    assert results(answer) == {"verdict": ("ship", "keep control"), "H1": ("validated", "refuted")}
    assert [(s.by, s.text[:8]) for s in answer.proof if "7.0%" in s.text] == [
        ("supposed", "Supposed")
    ]
    assert not any(source.query for source in answer.sources if "7.0%" in source.text)
    assert ask("verdict(X)", "bought(old) = 12.8%").names == ("keep testing",)
    assert ask("Is H1 validated?", "bought(new) = 15%").verdict == "true"
    for said in (
        ["bought(new) = 140%"],
        ["1 user in the new arm bought."],
        ["bought(new) = 9%", "bought(new) = 8%"],
        ["7% of mobile users in the new arm bought."],
        ["New is 12% better on bought."],
    ):
        assert ask("Would we still ship?", *said).verdict == "unknown"
    change = {"of": "The level of bought with new (not the control)", "how": "points below"}
    reply = {"changes": [change | {"figure": "3"}], "says_more": False}
    server.script = lambda call: reply if call.shape == "SupposedChanges" else None
    answer = ask("What is the verdict?", "It trails the old one by 3 points.")
    assert answer.names == ("keep control",) and "from 10.0% to 7.0%" in answer.proof[0].text


def test_another_arm_winning_is_a_change(experiment, server):
    ask = experiment(exact({"old": (400, 4000), "new": (520, 4000), "third": (400, 4000)}))
    answer = ask("verdict(X)", "bought(third) = 16%")
    assert "was ship new, now ship third" in answer.answer
    server.script = lambda call: {"same_as": "Would we ship?"} if call.shape else None
    for question, verdict in {
        "Would we still ship?": None,
        "Would we still ship new?": "false",
        "Would we ship third?": "true",
        "verdict(ship, new)": "false",
        "verdict(ship, third)": "true",
        "verdict(keep_control)": "false",
        "verdict(shp)": None,
    }.items():
        assert ask(question, "bought(third) = 16%").verdict == verdict, question


def test_a_guardrail_and_the_split_can_be_supposed_sound(experiment):
    sizes, refunded = {"old": 4000, "new": 4600}, flag(old=0.02, new=0.06)
    rows = trial({"old": 0.1, "new": 0.14}, sizes, refunded=refunded)
    ask = experiment(rows, guardrails=["refunded"], lower_is_better=["refunded"])
    fine, unharmed = "The split was fine.", "The guardrail was not harmed."
    assert results(ask("What is the verdict?", fine))["verdict"] == ("fix the test", "keep control")
    assert ask("What is the verdict?", unharmed).names == ("fix the test",)
    assert ask("Would we ship?", fine, unharmed).verdict == "true"
    assert ask("verdict(ship)", "not broken(split) & not worse(new, refunded)").verdict == "true"
    assert ask("What is the verdict?", "The guardrail was harmed.").verdict == "unknown"


@pytest.mark.parametrize("seed", range(4))
def test_the_statistics_are_those_of_a_table_with_that_figure(seed):
    draw = random.Random(seed)
    arms = {arm: (draw.randrange(60, 140), 1000) for arm in ("old", "new", "third")}
    hits, shift = draw.randrange(40, 200), draw.randrange(-3, 4)
    spent = [row["x"] for row in trial({"a": 0}, 3000, seed, x=normal(a=50))]

    def analysed(arms, shift):
        pairs = zip(exact(arms), spent, strict=True)
        rows = [row | {"spent": x + shift * (row["arm"] == "new")} for row, x in pairs]
        found = synergy.analyze(save(rows), by="arm", control="old", metrics=["bought", "spent"])
        return {(f.measure, f.group): f for f in found.findings if f.kind == "comparison"}

    real, other = analysed(arms, 0), analysed(arms | {"new": (hits, 1000)}, shift)
    levels = {"bought": f"{hits / 10}%", "spent": f"{other['spent', 'new'].groups[1].value:.9f}"}
    changes = [Change(Item("level", m, m, "new"), figures(x)[0]) for m, x in levels.items()]
    design = Design(by="arm", control="old")
    for f in supposed_findings(list(real.values()), design, changes):
        same = other[f.measure, f.group]
        assert (f.p_adjusted, *f.interval) == pytest.approx((same.p_adjusted, *same.interval), 1e-5)
        assert {*f.logic} == {*same.logic}
