import pytest

from synergy.small.claims.measures import measures
from synergy.small.grammar.tokens import comparison_in

CASES = [
    (
        "At least 30% of trial users convert.",
        "Only 12% of trial users converted in May.",
        "refuted",
    ),
    ("NPS is at least 40.", "The Net Promoter Score (NPS) is 52.", "validated"),
    ("At least 30% of trial users convert.", "85% of trial users failed to convert.", "untested"),
    ("Churn is at most 5%.", "Churn fell by 3% to a record.", "untested"),
    ("NPS is at least 40.", "The NPS survey got 120 responses.", "untested"),
    ("Revenue growth is at least 10%.", "Revenue growth was down 25%.", "untested"),
    ("At least 20% of couriers tip.", "## Targets\n\n40% of couriers tip.", "untested"),
    ("At least 20% of couriers tip.", "# Competitor: Acme\n\n40% of couriers tip.", "untested"),
    ("At least 20% of couriers tip.", "40% of couriers tip. 5% of couriers tip.", "disputed"),
]


@pytest.mark.parametrize(("hypothesis", "text", "expected"), CASES)
@pytest.mark.parametrize("in_documents", [False, True])
def test_only_a_measurement_of_the_same_thing_counts(
    start, write, hypothesis, text, expected, in_documents
):
    problem = "# Lights\n\nWe sell lights.\n\n" + ("" if in_documents else text)
    docs = [write("notes.md", text)] if in_documents else []
    result = start(problem, docs=docs, hypotheses=[hypothesis], max_tokens=1).wait()
    assert [h.result for h in result.hypotheses] == [expected]


@pytest.mark.parametrize(
    ("text", "op"),
    [
        ("Fewer than 5% of customers with at least 3 orders cancel.", "<"),
        ("At least 5% of customers with fewer than 3 orders cancel.", ">="),
        ("No more than 5% of customers with 3 or more orders cancel.", "<="),
    ],
)
def test_the_first_comparison_is_the_threshold_s(text, op):
    assert comparison_in(text)[0] == op


def test_a_denied_bound_is_the_other_one_and_every_teen_is_a_figure():
    text = "No more than 5, not under 6, no fewer than 7, under fourteen, over nineteen."
    assert [(figure.bound, figure.value) for figure in measures(text)] == [
        ("under", 5),
        ("over", 6),
        ("over", 7),
        ("under", 14),
        ("over", 19),
    ]
