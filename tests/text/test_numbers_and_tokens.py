from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from synergy.text.numbers import numbers, read_cell_number, read_number
from synergy.text.words import names, tokens

seeded = settings(max_examples=150, derandomize=True, deadline=None)
PIECES = [*"0159.,:-%$_' \nekmſİK٣", "'s", "two", "twenty-", " million", "ſix", "2026-03", ">="]
texts = st.lists(st.sampled_from(PIECES), max_size=20).map("".join)


@pytest.mark.parametrize(
    ("text", "value", "unit", "precision"),
    [
        ("-$1.5k", "-1500", "$", "100"),
        ("1,200.50", "1200.5", "", "0.01"),
        ("0,125", "0.125", "", "0.001"),
        (".05", "0.05", "", "0.01"),
        ("1.2e-05", "0.000012", "", "0.000001"),
        ("40 per cent", "40", "%", "1"),
        ("twenty-one million", "21e6", "", "1e6"),
        ("09:30", "9.30", "o'clock", "0.01"),
        ("5kWh", "5", "kwh", "1"),
    ],
)
def test_a_number_has_its_value_unit_and_precision(text, value, unit, precision):
    found = read_number(text)
    assert (found.value, found.unit, found.precision) == (Decimal(value), unit, Decimal(precision))


def test_a_part_of_a_name_is_a_number_only_on_request():
    text = "gate_30 came 2nd in Q3, for someone"
    assert numbers(text) == [] and read_number("3 arms") is None
    assert [number.value for number in numbers(text, embedded=True)] == [30, 2, 3]


@seeded
@given(st.decimals(-(10**12), 10**12, places=2), st.sampled_from(["", ","]))
def test_prose_and_cells_agree_under_both_decimal_marks(value, grouping):
    text = f"{value:{grouping}f}"
    assert [number.value for number in numbers(f"It was {text}, we hear.")] == [value]
    assert read_cell_number(text).point == float(value)
    assert read_cell_number(text.translate(str.maketrans(".,", ",."))).comma == float(value)


@seeded
@given(texts, st.booleans())
def test_tokens_and_numbers_stand_where_they_say_and_nothing_is_lost(text, wider):
    found = tokens(text, compounds=wider)
    assert all(text[x.start : x.end] == x.text for x in [*found, *numbers(text, embedded=wider)])
    assert "".join("".join(token.text for token in found).split()) == "".join(text.split())


def test_tokens_keep_numbers_dates_and_compounds_whole():
    text = "Ann's 7-day rate >= 3.5% in 2026-03"
    assert [(token.kind, token.text) for token in tokens(text, compounds=True)] == [
        ("word", "Ann"),
        ("mark", "'s"),
        ("word", "7-day"),
        ("word", "rate"),
        ("mark", ">="),
        ("number", "3.5%"),
        ("word", "in"),
        ("date", "2026-03"),
    ]
    assert [token.text for token in tokens("7-day gate_30")] == ["7", "-", "day", "gate", "_", "30"]


def test_a_name_keeps_its_version_and_ends_with_its_line():
    assert names("We ran Acme 3.40 at Bank of Oban\nAnn's too") == [
        "Acme 3.40",
        "Bank of Oban",
        "Ann",
    ]
