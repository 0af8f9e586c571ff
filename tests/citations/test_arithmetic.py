import pytest
from hypothesis import given
from hypothesis import strategies as st

from synergy.citations.arithmetic import unbacked
from synergy.records import Source


@pytest.mark.parametrize(
    ("result", "sentence", "lacking"),
    [
        ("revenue | $1.2 million", "Revenue is $1,200,000.", []),
        ("revenue | 1234567", "Revenue is $1.2m.", []),
        ("revenue | 1234567", "Revenue is $1.3m.", ["$1.3m"]),
        ('{"open":[12,34]}', "There are 34 open.", []),
        ("gap | -0.82 points", "The gap is 0.8%.", []),
        ("users | 823", "There are 820 users.", []),
        ("users | 849", "There are 800 users.", ["800"]),
    ],
)
def test_a_result_backs_its_figures_however_they_are_written(result, sentence, lacking):
    found = unbacked(sentence, [Source.of("table", "a.csv", result)], [])
    assert [figure.text for figure in found] == lacking


@given(st.integers(101, 899), st.integers(101, 899), st.integers(10, 999))
def test_two_shares_back_their_difference_and_no_other_share(a, b, other):
    rows = f"a: {a / 1000 + 0.00004}; b: {b / 1000}; c: 9001; d: 9002; e: 9004"
    result = [Source.of("tool", "shares()", rows)]
    said = f"It went from {a / 10}% to {b / 10}%, by {abs(a - b) / 10} points."
    assert unbacked(said, result, []) == []
    assert bool(unbacked(f"It is {other / 10}%.", result, [])) == (other not in (a, b))
