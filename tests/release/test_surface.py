from fastapi import FastAPI
from release import surface
from release.surface import EXPORTS, breaks, lacking, read, shown, undocumented, user_docs

import synergy
from synergy.cli import synergy as command


def test_no_program_that_follows_the_docs_breaks():
    kept, now = read(), surface.surface()
    assert breaks(kept, now) == []
    new = lacking(shown(now, user_docs()), kept)
    assert new == [], "To keep these for good, run: python tests/release/surface.py"


def test_every_exported_name_is_documented():
    assert undocumented(EXPORTS, user_docs()) == []
    assert undocumented([*EXPORTS, "synergy.bdi.hunch"], user_docs()) == ["synergy.bdi.hunch"]


def test_each_kind_of_break_is_noticed(monkeypatch, write):
    def rate(self, turn, stars, review, *, why, quietly=False): ...
    def cypher(self, *, query): ...

    ask, openapi = command.commands["ask"], FastAPI.openapi

    def without_a_route(app):
        (spec := openapi(app))["paths"].pop("/api/runs/{id}/report")
        return spec

    monkeypatch.delitem(EXPORTS, "synergy.list_runs")
    monkeypatch.delattr(synergy.Run, "stop")
    monkeypatch.setattr(synergy.Run, "rate", rate)
    monkeypatch.setattr(synergy.KnowledgeBase, "cypher", cypher)
    monkeypatch.setattr(ask, "params", [p for p in ask.params if "--facts" not in p.opts])
    monkeypatch.setattr(FastAPI, "openapi", without_a_route)
    monkeypatch.delitem(synergy.Ingested.model_fields, "skipped")
    monkeypatch.delitem(surface.Scenario.model_fields, "memory")
    renamed = surface.SETTINGS.read_text(encoding="utf-8").replace("SYNERGY_DNS", "SYNERGY_NS")
    monkeypatch.setattr(surface, "SETTINGS", write("settings.py", renamed))
    assert breaks(read(), surface.surface()) == [
        "call synergy.KnowledgeBase.cypher: 1=query! is gone",
        "call synergy.Run.stop is gone",
        "call synergy.list_runs is gone",
        "command synergy ask: --facts is gone",
        "keys scenario: memory is gone",
        "keys synergy.Ingested: skipped is gone",
        "keys synergy.KnowledgeBase.cypher() is gone",
        "route GET /api/runs/{id}/report is gone",
        "setting SYNERGY_DNS is gone",
        "call synergy.KnowledgeBase.cypher: query is now required",
        "call synergy.Run.rate: 3=review is now required",
        "call synergy.Run.rate: why is now required",
    ]


def test_only_what_the_docs_show_is_promised():
    now = {
        "call synergy.f": {"1=a!", "max_turns", "hidden"},
        "call synergy.g": {"a"},
        "command synergy f": {"--max-turns", "--hidden"},
    }
    kept = shown(now, "Call `synergy.f(a)`, or `synergy f --max-turns 3`. Nothing is hidden in g.")
    assert kept == {"call synergy.f": {"1=a!", "max_turns"}, "command synergy f": {"--max-turns"}}
    assert breaks(kept, kept | {"call synergy.f": {"1=a", "max_turns", "more"}}) == []
