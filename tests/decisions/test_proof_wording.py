"""Proofs read as plain sentences, and name who or what gave each figure."""

from experiments import exact, save

import synergy
from synergy.records.findings import ANALYSIS


def test_the_recommendation_s_proof_is_in_plain_sentences(start):
    problem = "We run a ferry. 31% of drivers book online. 90% of crossings are on time."
    hypotheses = ["At least 40% of drivers book online.", "At least 80% of crossings are on time."]
    result = start(problem, hypotheses=hypotheses, phase="learn").wait()
    steps = [step.text for step in result.recommendation.proof]
    assert "So the measurement for H2 meets its threshold." in steps
    assert steps[-1] == (
        "Nothing shows that the next move is to persevere or that the next move is to pivot, "
        "so the next move is to test further."
    )


def test_a_file_of_rules_words_its_own_atoms(write):
    rules = """% reads link(A, B, slow): the way from A to B is slow
    % reads link(A, B, K): there is a K way from A to B
    % reads stuck(A): nothing leaves A in time
    link(oban, mull, slow).
    stuck(A) :- link(A, B, slow), not link(A, B, fast).
    """
    answer = synergy.ask("stuck(oban)", facts=[write("ways.lp", rules)])
    assert answer.proof[-1].text.lower() == (
        "nothing shows that there is a fast way from oban to mull, so nothing leaves oban in time."
    )


def test_a_computed_figure_is_not_a_person_s_word(start):
    table, design = save(exact({"old": (400, 4000), "new": (520, 4000)})), {"control": "old"}
    run = start("We tested a banner.", docs=[table], experiment=design | {"by": "arm"})
    (tested,) = (answer for answer in run.wait().answers if answer.question == "Is H1 validated?")
    (figure,) = (step for step in tested.proof if "13.0%" in step.text)
    assert (figure.by, figure.status) == (ANALYSIS, "supported")
