from itertools import pairwise
from pathlib import Path

import pytest

from synergy.team import graph as steps

PAGE = Path(__file__).parents[2] / "docs" / "architecture.md"


@pytest.fixture
def visited(monkeypatch):
    """The nodes that a run passes through, as LangGraph reports them."""
    names = []

    async def watch(*args, **options):
        async for update in steps.graph().astream(*args, stream_mode="updates", **options):
            names.extend(update)

    monkeypatch.setattr(steps.graph(), "ainvoke", watch)
    yield names
    drawn = {(edge.source, edge.target) for edge in steps.graph().get_graph().edges}
    # A run that waits for an approval stops there, and is resumed at plan.
    assert set(pairwise(names)) - {("decide", "plan")} <= drawn


def test_the_picture_in_the_docs_is_that_of_the_compiled_graph():
    picture = steps.graph().get_graph().draw_mermaid(with_styles=False)
    assert f"```mermaid\n{picture.strip()}\n```" in PAGE.read_text(encoding="utf-8")


def test_a_run_takes_the_steps_of_the_picture(team, visited):
    assert team({"members": "ann"}).wait().status == "finished"
    assert [name for name in visited if name != "route"] == [
        *("plan", "check", "member turn", "check"),
        *("summarise the phase", "decide", "write the memo"),
    ]


def test_a_refused_decision_goes_back_to_be_decided(team, visited):
    decision = {"options": ["Oban", "Leith"], "approval": True}
    run = team({"members": "ann"}, decision=decision)
    first = run.wait().waiting
    second = run.resume(approve=False).wait().waiting
    assert visited[-3:] == ["decide", "approval", "decide"] and first.text != second.text
    result = run.resume(approve=True).wait()
    assert result.status == "finished" and result.choice in second.text
