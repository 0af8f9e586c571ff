"""The sentence that says which system did better."""

import json

import pytest

import synergy
from synergy.comparison.tables import tables
from synergy.comparison.verdict import verdict


def right(task, model):
    return "Answer: 7"


def twin(task, model):
    return "Answer: 7"


def wrong(task, model):
    return "Answer: 8"


def broken(task, model):
    raise RuntimeError("no licence")


@pytest.mark.parametrize(
    ("systems", "items", "said"),
    [
        ([wrong, right], 12, "right did better than wrong, with 12 of 12 right."),
        ([right, twin, wrong], 12, "12 of 12 right, but cannot be told from twin."),
        ([right, wrong], 3, "It cannot tell which is better: on 3 items"),
        ([broken, right], 12, "nothing to compare, as only right gave answers; broken crashed."),
        ([broken], 2, "no system gave an answer; broken crashed."),
    ],
)
def test_a_comparison_says_which_did_better(server, write, systems, items, said):
    rows = (json.dumps({"question": f"Days in week {n}?", "answer": 7}) for n in range(items))
    done = synergy.compare(suite=write("weeks.jsonl", "\n".join(rows)), systems=systems)
    assert said in verdict(done) and said in done.report.read_text()
    crashed = [row["System"] for row in tables(done)[0].rows if row["Accuracy"] == "crashed"]
    assert crashed == ["broken"] * (broken in systems)
