"""What a claim and its source stand under, and figures that are limits or roundings."""

import pytest

import synergy

PLANS = (
    "# Basic\n\nThe price is $10 a month. There is no phone support.\n\n"
    "# Pro\n\nThe price is $20 a month. Phone support is included."
)


def last(memo, source):
    return synergy.audit(memo, [source]).claims[-1].status


@pytest.mark.parametrize(
    ("source", "memo", "status"),
    [
        (PLANS, "# Basic\n\nThe price is $20 a month.", "contradicted"),
        (PLANS, "# Pro\n\nThe price is $20 a month.", "supported"),
        (PLANS, "# Summary\n\nThe Pro plan costs $20 a month.", "supported"),
        ("# Goals for next year\n\nWe have 900 buyers.", "We have 900 buyers.", "assumed"),
        ("# Targets for 2027\n\n- Churn of 2%", "Churn is 2%.", "assumed"),
        ("These statements are false:\n\n- Data is sold.", "Data is sold.", "assumed"),
        ("Churn is 2%?", "Churn is 2%.", "assumed"),
        (
            "# Acme (competitor)\n\nRevenue was $9 million.",
            "Our revenue was $9 million.",
            "assumed",
        ),
        ("# Berlin office\n\nIt has 40 staff.", "# Paris office\n\nIt has 25 staff.", "assumed"),
        ("Acme is our firm. It has 200 buyers.", "Zeta is growing. It has 900 buyers.", "assumed"),
        ("Acme is our firm. It has 200 buyers.", "Acme grew. It has 200 buyers.", "supported"),
        ("Sales in Germany grew 12%.", "Sales grew 12%.", "assumed"),
        ("Mobile conversion is 3%.", "Conversion is 3%.", "assumed"),
        ("Revenue was $1.2 million.", "Revenue was $1,234,567.", "assumed"),
        ("We have 1,240 customers.", "We have 1,200 customers.", "assumed"),
        ("Refunds take up to 10 days.", "Refunds take 3 days.", "assumed"),
        ("Refunds take up to 10 days.", "Refunds take 10 days.", "assumed"),
        ("Refunds take up to 10 days.", "A refund takes at most 10 days.", "supported"),
        ("Inspectors visited 412 shops.", "More than 400 shops were visited.", "supported"),
    ],
)
def test_a_line_counts_only_where_it_speaks_of_the_same_thing(source, memo, status):
    assert last(memo, source) == status


@pytest.mark.parametrize("document", [None, b"Sales rose."])
def test_a_document_is_text_or_a_path(document):
    with pytest.raises(synergy.InputError, match="Path of a file"):
        synergy.audit(document, ["Sales rose."])
