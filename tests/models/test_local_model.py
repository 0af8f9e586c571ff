"""The real local model. `make test-local` runs these; the default tests leave them out."""

import json
import subprocess

import pytest
from conftest import SYNERGY

pytestmark = pytest.mark.local_model


def synergy(*args):
    return json.loads(subprocess.check_output([*SYNERGY, *map(str, args), "--json"]))


SCENARIO = """
problem: We sell bike lights. 31% of couriers reorder. 12% of lights are returned.
hypotheses: At most 5% of lights are returned.
boss: lead
roles:
  lead: {title: product manager}
  design: {title: product designer}
phases:
  - {name: learn, goal: Read the evidence., questions: ["Why are lights returned?"]}
"""


def test_a_short_run_finishes_with_a_sourced_reply(write):
    """One turn, so that a slow CPU gets through it in a few minutes."""
    result = synergy("run", write("short.yaml", SCENARIO))
    assert result["status"] == "finished" and result["decision"] and result["priorities"]
    (turn,) = result["turns"]
    assert "12% of lights are returned." in [source["text"] for source in turn["citations"]]


def test_a_baseline_gives_a_readable_answer():
    result = synergy("compare", "--suite", "policies", "--limit", 1, "--systems", "direct")
    assert result["items"][0]["systems"]["direct"]["status"] in ("right", "wrong")


def test_the_papers_example_works_from_plain_sentences(write):
    facts = write(
        "facts.txt",
        "The task ImplementFeatureX is assigned to Alice. "
        "Every task assigned to Alice is completed.",
    )
    answer = synergy("ask", "Is the task ImplementFeatureX completed?", "--facts", facts)
    assert (answer["verdict"], answer["route"]) == ("true", "solver")
