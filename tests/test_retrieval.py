import json

import pytest
from standin import Raw, refusal

import synergy

OFF_TOPIC = "How tall do giraffes grow?"
RESULTS = [
    {"url": "https://example.com/giraffes", "content": "Giraffes grow about five metres tall."},
    {"url": "https://example.com/ads", "content": "Cheap car insurance quotes."},
]


@pytest.fixture
def docs(write):
    write("docs/plans.MD", "# Plans\n\n## Refunds\n\nRefunds are paid within [14 days](http://x).")
    write("docs/table.md", "| Plan | Price |\n|---|---|\n| Team | $40 |")
    return write("docs/deep/ship.txt", "Parcels leave the warehouse on Mondays.").parents[1]


@pytest.fixture
def tavily(server, monkeypatch):
    monkeypatch.setenv("TAVILY_BASE_URL", server.url)
    monkeypatch.setenv("TAVILY_API_KEY", "tvly-secret")
    server.script = lambda call: (
        Raw(body={"results": RESULTS}) if call.path == "/search" else {"query": "giraffe height"}
    )
    return server


def test_a_passage_keeps_its_file_and_headings(cli, docs, tavily):
    found = json.loads(
        cli("search", "When are refunds paid?", "--docs", docs, "-k", 1, "--json").stdout
    )
    (passage,) = found["passages"]
    assert (found["grade"], passage["text"]) == ("correct", "Refunds are paid within 14 days.")
    assert passage["source"] == "docs/plans.MD › Plans › Refunds"
    assert (
        synergy.search("price of the team plan", docs=docs).passages[0].text
        == "Plan: Team; Price: $40"
    )
    assert tavily.calls == []


def test_without_a_key_nothing_leaves_and_no_evidence_is_recorded(docs, tavily, monkeypatch):
    monkeypatch.delenv("TAVILY_API_KEY")
    evidence = synergy.search(OFF_TOPIC, docs=docs)
    assert (evidence.grade, evidence.passages, tavily.calls) == ("incorrect", (), [])
    assert "No evidence was found" in evidence.notes[0]


def test_a_poor_grade_rewrites_the_query_and_grades_the_web(docs, tavily):
    evidence = synergy.search(OFF_TOPIC, docs=docs)
    assert tavily.calls[-1].body["query"] == evidence.web_query == "giraffe height"
    assert [passage.source for passage in evidence.passages] == ["https://example.com/giraffes"]


@pytest.mark.parametrize(
    "fault", [refusal(401, "no"), refusal(432, "no"), refusal(500, "no"), Raw(body="{")]
)
def test_a_failed_web_search_costs_the_evidence_only(docs, tavily, fault):
    tavily.script = lambda call: fault if call.path == "/search" else None
    evidence = synergy.search(OFF_TOPIC, docs=docs)
    assert evidence.passages == () and "web search failed" in evidence.notes[0]


def test_a_member_cites_the_web(start, tavily):
    web = tavily.script
    said = "Giraffes grow about five metres tall."
    tavily.script = lambda c: web(c) if c.path == "/search" else said if c.is_response else None
    result = start(f"We run a zoo. {OFF_TOPIC}", phase="learn", max_turns=1).wait()
    assert [source.kind for source in result.turns[0].citations] == ["web"]
    assert "sent to the web" in result.report.read_text()


def test_changed_and_deleted_files_are_noticed(docs, write):
    assert "Mondays" in synergy.search("When do parcels leave?", docs=docs).passages[0].text
    write("docs/deep/ship.txt", "Parcels leave the warehouse on Fridays.")
    (docs / "plans.MD").unlink()
    found = " ".join(
        p.text for p in synergy.search("When do parcels and refunds leave?", docs=docs).passages
    )
    assert "Fridays" in found and "Mondays" not in found and "Refunds" not in found


def test_files_that_cannot_be_read_are_named_and_the_rest_go_on(docs, write):
    write("docs/deck.pdf", "%PDF-1.7")
    write("docs/binary.txt", "\0\1\2")
    evidence = synergy.search("When are refunds paid?", docs=docs)
    assert evidence.grade == "correct"
    assert "deck.pdf" in " ".join(evidence.notes) and "binary.txt" in " ".join(evidence.notes)
