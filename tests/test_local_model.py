"""The real local model. `make test-local` runs these; the default tests leave them out."""

import json
import subprocess

import pytest
from conftest import SYNERGY

pytestmark = pytest.mark.local_model


def synergy(*args):
    return json.loads(subprocess.check_output([*SYNERGY, *map(str, args), "--json"]))


def test_a_short_run_finishes_with_sourced_replies():
    problem = (
        "We sell bike lights to couriers. 31% of couriers reorder. 12% of lights are returned. "
        "Why are lights returned? How can we get more couriers to reorder?"
    )
    hypothesis = "At least 25% of couriers reorder."
    result = synergy(
        "run", "lean-startup", "--phase", "learn", "--problem", problem, "--hypothesis", hypothesis
    )
    assert result["status"] == "finished" and result["decision"]
    assert {turn["member"] for turn in result["turns"]} == {"Sam", "Jamie", "Taylor"}
    assert len({turn["response"] for turn in result["turns"]}) == len(result["turns"])
    assert any(turn["citations"] for turn in result["turns"])


def test_the_papers_example_works_from_plain_sentences(write):
    facts = write(
        "facts.txt",
        "The task ImplementFeatureX is assigned to Alice. "
        "Every task assigned to Alice is completed.",
    )
    answer = synergy("ask", "Is the task ImplementFeatureX completed?", "--facts", facts)
    assert (answer["verdict"], answer["route"]) == ("true", "solver")
