import pytest

from synergy.small.grammar.tokens import comparison_in

CASES = [
    (
        "At least 30% of trial users convert.",
        "Only 12% of trial users converted in May.",
        "refuted",
    ),
    ("At least 30% of trial users convert.", "Trial conversion was 12%.", "refuted"),
    (
        "At most 5% of clinics cancel in the first month.",
        "9 of 100 clinics cancelled in the first month.",
        "refuted",
    ),
    ("At least 70% of users log in every week.", "Half of users log in every week.", "refuted"),
    ("At least 20% of riders will renew.", "31% of riders renewed.", "validated"),
    ("At least 20% of riders renew.", "We hope that 31% of riders renew.", "untested"),
    ("At least 20% of riders renew.", "31% of riders who got a discount renewed.", "untested"),
    ("Churn is at most 5%.", "In 2025, churn was 7%.", "refuted"),
    ("At least 20% of riders renew.", "In May, 31% of riders with a discount renewed.", "untested"),
    ("At least 30% of trial users convert.", "Trial conversion fell by 40%.", "untested"),
    ("At least 30% of trial users convert.", "More than 20% of trial users convert.", "untested"),
    ("NPS is at least 40.", "The Net Promoter Score (NPS) is 52.", "validated"),
    ("At least 30% of trial users convert.", "85% of trial users failed to convert.", "untested"),
    ("Churn is at most 5%.", "Churn fell by 3% to a record.", "untested"),
    (
        "At most 10% of riders have battery problems.",
        "Battery problems make up 70% of repair jobs.",
        "untested",
    ),
    ("NPS is at least 40.", "The NPS survey got 120 responses.", "untested"),
    ("Revenue growth is at least 10%.", "Revenue growth was down 25%.", "untested"),
    ("At least 20% of couriers tip.", "## Targets\n\n40% of couriers tip.", "untested"),
    ("At least 20% of couriers tip.", "# Competitor: Acme\n\n40% of couriers tip.", "untested"),
    ("At least 20% of couriers tip.", "40% of couriers tip. 5% of couriers tip.", "disputed"),
]


@pytest.mark.parametrize(("hypothesis", "text", "expected"), CASES)
def test_only_a_measurement_of_the_same_thing_counts(start, write, hypothesis, text, expected):
    in_documents = len(text) % 2  # Half of them each way.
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
