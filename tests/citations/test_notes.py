"""A method note is cited as method, and never as evidence about the user's product."""

import re

import pytest
from standin import calling

from synergy import reading
from synergy.citations.checking import ReplyChecker
from synergy.citations.model_judge import Verdict
from synergy.citations.notes import method_in
from synergy.files import bundled
from synergy.records import Source

RULE = "The no-show rate is the bookings that are missed, divided by all bookings."
SCALE = "On the comfort scale, a good rating is one of 8 or 9."
HABIT = "Passengers miss boats because they forget."
EXAMPLE = "Suppose that a ferry has 500 bookings and 35 are missed. The no-show rate is 7%."
TEXT = f"{RULE} {SCALE} {HABIT}\n{EXAMPLE}"
NOTE = Source.of("note", "rates.md", TEXT)
OURS = "Our no-show rate is 7%."
ASK = {"members": "ann", "questions": ["What is the no-show rate?"]}


def checked(sentence, *others, tags=NOTE.label, **options):
    tagged = f"{sentence} [{tags}]" if tags else sentence
    (claim,) = ReplyChecker([NOTE, *others], **options).check(tagged).claims
    return claim


def agreeing(case):
    return Verdict(kind="fact", quotations=[case.claim], reason="", facts="supported")


@pytest.mark.parametrize("tags", [NOTE.label, ""])
@pytest.mark.parametrize("judge", [{}, {"verdict_on": agreeing}])
@pytest.mark.parametrize(
    "said",
    [
        OURS,
        "The no-show rate is 7%.",
        "35 of 500 bookings are missed.",
        "Our passengers miss boats because they forget.",
    ],
)
def test_a_note_backs_nothing_about_the_product_whatever_a_judge_says(said, judge, tags):
    claim = checked(said, tags=tags, **judge)
    assert (claim.status, claim.sources) == ("assumed", ())
    assert "(assumed)" in claim.marked_in_a_memo


@pytest.mark.parametrize("tags", [NOTE.label, ""])
@pytest.mark.parametrize("said", [RULE, SCALE])
def test_a_method_cites_its_note_and_is_no_fact(said, tags):
    claim = checked(said, tags=tags)
    assert (claim.status, claim.kind, claim.sources) == ("assumed", "inference", (NOTE.id,))
    assert claim.marked_in_a_memo == said and not claim.fails


def test_advice_cites_a_note_unless_it_takes_the_examples_figure():
    tags = f"proposal, {NOTE.label}"
    assert checked("Track the no-show rate for 6 weeks.", tags=tags).sources == (NOTE.id,)
    assert checked("Cut our 7% no-show rate.", tags=tags).sources == ()


def test_real_evidence_is_neither_credited_to_a_note_nor_contradicted_by_one():
    for rate in ("7%", "12%"):
        log = Source.of("document", "log.md", said := f"Our no-show rate is {rate}.")
        for tags in (NOTE.label, f"{NOTE.label}, {log.label}"):
            claim = checked(said, log, tags=tags)
            assert (claim.status, claim.sources) == ("supported", (log.id,))
    assert checked("The no-show rate is 12%.").status == "assumed"


def test_no_example_of_the_handbooks_passes_for_method():
    for page in bundled("rag_corpora").glob("*/*.md"):
        for section in reading.read(page).sections:
            for example in (p for p in section.paragraphs if p.startswith("Invented")):
                assert not re.search(r"\d", method_in(Source.of("note", "", example)))


@pytest.fixture
def run(team, write):
    def run(phase=ASK, **fields):
        notes = write("notes/rates.md", f"# The no-show rate\n\n{TEXT}".replace("\nS", "\n\nS"))
        return team(phase, roles={"Ann": {"notes": [str(notes)]}}, **fields).wait()

    return run


@pytest.mark.parametrize("profile", ["strong", "small"])
def test_in_a_run_an_example_tests_no_hypothesis_and_is_no_source(
    run, server, monkeypatch, profile
):
    def script(call):
        tags = "".join(re.findall(r"(\[S\w{4}\]) “The no-show", call.text)[:1])
        return f"{OURS} {tags} {RULE} {tags}" if call.is_response else None

    server.script = script
    monkeypatch.setenv("SYNERGY_PROFILE", profile)
    phase = ASK | {"planning": True, "headline": True}
    result = run(phase, hypotheses=["The no-show rate is at most 10%."])
    ours, rule = ([c for c in result.claims if c.text == text] for text in (OURS, RULE))
    assert {(claim.status, claim.sources) for claim in ours} == {("assumed", ())}
    assert [source.kind for source in rule[0].sources] == ["note"]
    assert [hypothesis.result for hypothesis in result.hypotheses] == ["untested"]
    assert not re.search(r"7%(?! \(assumed\))", result.memo.text)
    assert "rates.md › The no-show rate (a method note, not evidence)" in result.report.read_text()
    # A small model would copy the example, and a strong one is told why it may not.
    assert ("500 bookings" in server.responses[0].text) == (profile == "strong")
    assert ("examples are not data" in server.responses[-1].text) == (profile == "strong")


def test_a_sum_on_an_examples_figures_is_no_source(run, server):
    sum_ = calling(("calculate", {"expression": "35 / 500"}))
    server.script = lambda call: sum_ if call.is_response and not call.results else None
    run()
    assert "cannot be cited" in server.responses[1].results[0]
