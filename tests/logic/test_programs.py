"""The user's own .lp files."""

from pathlib import Path

import pytest

import synergy
from synergy.errors import LogicError
from synergy.logic.sandbox import Sandbox

TASKS = """task(feature_x; feature_y; feature_z).
assigned(feature_x, alice). assigned(feature_y, "Zoë O'Neil"). hours(feature_x, 30).
% A task that Alice has is completed.
completed(T) :- task(T), assigned(T, alice).
-completed(T) :- task(T), blocked(T).
blocked(feature_z).
free(T) :- task(T), not assigned(T, _).
#const limit = 20.
long(T) :- hours(T, H), H > limit.
busy :- #count { T : assigned(T, _) } >= 2.
#show completed/1.
"""


@pytest.fixture
def ask(write):
    return lambda question, text=TASKS, *more: synergy.ask(
        question, facts=[write("r.lp", text), *more]
    )


def test_an_empty_file_is_refused(ask):
    with pytest.raises(synergy.InputError, match="is empty"):
        ask("busy", "\n")


def test_accents_that_an_ascii_locale_left_undecoded_are_read(ask):
    typed = 'assigned(feature_y, "Zoë O\'Neil")'.encode().decode("ascii", "surrogateescape")
    assert ask(typed).verdict == "true"


def test_a_literal_needs_no_model_and_has_a_proof(ask, server):
    answer = ask("completed(feature_x)")
    assert (answer.verdict, answer.route, server.calls) == ("true", "solver", [])
    assert [source.source for source in answer.sources] == ["r.lp:1", "r.lp:2", "r.lp:4"]
    assert "A task that Alice has is completed." in answer.answer


@pytest.mark.parametrize(
    ("question", "verdict"),
    [
        ("completed(feature_z)", "false"),
        ("-completed(feature_z)", "true"),
        ("completed(feature_y)", "unknown"),
        ("free(feature_z)", "true"),
        ("long(feature_x)", "true"),
        ("hours(feature_x, 30)", "true"),
        ("hours(feature_x) > 29.5", "true"),
        ("busy", "true"),
        ('assigned(feature_y, "Zoë O\'Neil")', "true"),
    ],
)
def test_asp_keeps_its_meaning(ask, question, verdict):
    assert ask(question).verdict == verdict


def test_names_gaps_and_counted_atoms(ask):
    assert ask("assigned(feature_y, X)").names == ("Zoë O'Neil",)
    assert "whether feature y assigned alice" in ask("completed(feature_y)").missing
    assert "assigned(feature_x,alice)." in [step.text for step in ask("busy").proof]
    assert ask("user(adam)", "user(adams). -user(adam).").verdict == "false"


def test_choices_are_answered_by_what_all_answer_sets_say(ask):
    text = "1 { at(a); at(b); at(c) } 1. :- at(c). in :- at(a). in :- at(b)."
    assert [ask(q, text).verdict for q in ("in", "at(a)", "at(c)")] == ["true", "unknown", "false"]


@pytest.mark.parametrize("clash", ["-p(a).", ":- p(a), r(a). r(a)."])
def test_a_contradiction_spoils_only_its_own_answers(ask, clash):
    text = f"p(a). p(b). q(X) :- p(X). {clash}"
    assert [ask(q, text).verdict for q in ("q(a)", "q(b)")] == ["conflict", "true"]


def test_sentences_and_asp_see_each_other(ask, write):
    facts = write(
        "f.txt", "seats(Acme) = 80\nusage(Acme) = 12.3%\ncap(Acme) = 12.25%\nlarge(X) -> vip(X)"
    )
    text = "large(C) :- seats(C, N), N > 50."
    text += "over(C) :- amount(usage, C, U, A), amount(cap, C, U, B), A > B."
    assert [ask(q, text, facts).verdict for q in ("vip(acme)", "over(acme)")] == ["true", "true"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('p(a).\n#include "other.lp".', "r.lp:2: #include is not allowed"),
        ("#script (python)\nprint(1)\n#end.", "r.lp:1: scripts are not allowed"),
        ("p(@f(1)).", "r.lp:1: @ functions"),
        ("p(zoë).", "r.lp:1: put a name with accents in quotes"),
        ("p(a).\nq(X) :- not p(X).", "r.lp:2: unsafe variables"),
        ("p(a).\n\np(", "syntax error"),
        ("p(3000000000).", "r.lp:1: clingo's numbers end"),
        ("_step(1, 2, 3, 4).", "must start with a letter"),
        ("p((-2147483647-1)/-1).", "crashed or passed its limit"),
        ("#minimize { 1 : p(a) }.", "only facts, rules and #const"),
    ],
)
def test_a_bad_program_is_refused_by_line(ask, text, reason):
    with pytest.raises(synergy.InputError, match=reason):
        ask("p(a)", text)


@pytest.mark.parametrize("program", ["n(0). n(X+1) :- n(X).", "p((-2147483647-1)/-1).", "p("])
def test_the_sandbox_outlives_a_bad_program(program):
    sandbox = Sandbox(seconds=2, megabytes=300)
    with pytest.raises(LogicError):
        sandbox.request("solve", program)
    assert sandbox.request("solve", "ok(1).")["certain"] == [["ok", 1]]
    sandbox.close()


def test_a_run_goes_on_without_a_refused_file_and_check_names_it(start, cli, write):
    cli("new", "scenario", "mine")
    write("mine/bad.lp", '#include "x".')
    write("mine/good.lp", "p(a).")
    scenario = write(
        "mine/scenario.yaml", Path("mine/scenario.yaml").read_text() + "rules: [bad.lp, good.lp]\n"
    )
    checked = cli("check", scenario)
    assert checked.exit_code == 2 and "bad.lp:1: #include" in checked.stderr
    result = start("We sell kites.", scenario=scenario).wait()
    assert result.status == "finished" and "bad.lp:1" in result.notes[0]
    assert synergy.ask("p(a)", run=result.id).verdict == "true"
