import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from synergy.text.sentences import paragraph, sentence_spans, sentences, without_unfinished
from synergy.text.words import WORD

seeded = settings(max_examples=150, derandomize=True, deadline=None)
PIECES = [*'aB3.!?"”()[] \n\ud800é', "Dr.", "etc.", "No.", " [F1]", ". ", "May"]
texts = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


@pytest.mark.parametrize(
    "marked",
    [
        "Dr. Smith saw Fig. 3 at 9 a.m. on Monday.|It rises.",
        "Acme Ltd. sells pens, ink, etc. and paper.|Order No. 17 is late.",
        "Warner Bros. Discovery grew.|Ask Prof. Lee.|J. R. Smith met us at St. Mary's.",
        "It is made by Acme Inc.|They sell it in Oban.|Sales rose.|No.|We asked Jan.|She left.",
        "Wir liefern, z. B. nach Köln.|Am 3. März lag der Umsatz bei 1,2 Mio. Euro.",
        "Wir liefern z. B. nach Berlin.|Der Umsatz lag bei 5 Mio. Euro.",
        "Ship variant A.|Retention is higher there.",
        "It rose in May.|40% left in May.|Revenue fell.",
        "The answer is no.|7 users left.",
        "It was 2.9%.|We have 40.|12 of them left.",
        '"Does it work?" she asked.|He said "Yes."|We shipped it.',
        'The 5" screen is small.|The 7" screen is fine.',
        "Retention fell. [F1, S0a1b]|Revenue rose.[3][4]|Try a later gate. [proposal]",
        "It is done.|[Note] This is not a citation.",
        "the test ran.|it failed.",
        "flies(X) :- bird(X).|bird(tweety).",
    ],
)
def test_where_sentences_end(marked):
    assert sentences(marked.replace("|", " ")) == marked.split("|")


def test_a_line_ends_a_sentence_and_list_marks_are_no_part_of_it():
    assert sentences("# Plan\n- one\r\n 2. Two. Three\n---\n") == ["Plan", "one", "Two.", "Three"]


@seeded
@given(texts)
def test_spans_are_in_order_and_lose_no_letter(text):
    spans = sentence_spans(text)
    ends = [end for span in spans for end in span]
    assert ends == sorted(ends)
    assert all(s == s.strip() and "\n" not in s and WORD.search(s) for s in sentences(text))
    assert [c for s in sentences(text) for c in s if c.isalpha()] == [*filter(str.isalpha, text)]


@seeded
@given(st.lists(st.sampled_from(["It won.", "A heading", "Is it 3.5?", "See Fig. 3. [F1]"])))
def test_a_paragraph_splits_the_same_way_again(said):
    assert sentences(paragraph(said)) == said


@pytest.mark.parametrize(
    ("cut", "kept"),
    [
        ("It won. It al", "It won."),
        ("It won. The rate is 3.", "It won."),
        ("It won.\n2.", "It won."),
        ("It won. We have 40. Of the", "It won. We have 40."),
        ("It won. [F1] Ask Dr. Le", "It won. [F1]"),
        ("It has no en", "It has no en"),
    ],
)
def test_a_text_that_was_cut_off_keeps_its_finished_sentences(cut, kept):
    assert without_unfinished(cut) == kept
