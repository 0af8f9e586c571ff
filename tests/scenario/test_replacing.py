import pytest

import synergy
from synergy.bdi import Agent

ASKS = {"questions": ["What are the harbour fees?"]}


def test_a_policy_routes_with_no_call_to_the_model(build, server):
    seen = []

    async def last(task, candidates):
        seen.append((task, [candidate.name for candidate in candidates]))
        return candidates[-1]

    team = build(ASKS, {}, ann={"focus": "Fees and costs."}, bo={}, fields={"routing": last})
    result = team.start().wait()
    assert seen[0] == ("What are the harbour fees?", ["Ann", "Bo"])
    assert [turn.member for turn in result.turns] == ["Bo", "Ann"]
    assert server.shaped("Routing") == []


@pytest.mark.parametrize("policy", [lambda t, c: "Lee", lambda t, c: 3, lambda t, c: 1 / 0])
def test_a_faulty_policy_gives_way_to_the_best_fit(build, policy):
    team = build(ASKS, {}, bo={}, ann={"focus": "Fees and costs."}, fields={"routing": policy})
    result = team.start().wait()
    assert (result.status, result.turns[0].member) == ("finished", "Ann")
    assert "routing policy" in result.notes[0]


def test_the_catalogue_routes_by_desires_and_goals(build, server):
    pilot, clerk = Agent("pilot"), Agent("clerk")

    @pilot.desire
    def safety(me):
        """Keep ships clear of rocks and shallow water."""

    @clerk.plan("bill")
    def bill(me):
        """Work out what the harbour charges."""
        return "The fees are low."

    questions = ["Is the water deep enough?", "What are the harbour fees?", "What is the charge?"]
    team = build({"questions": questions}, ann=clerk, bo=pilot, fields={"routing": "catalogue"})
    turns = team.start().wait().turns
    assert [turn.member for turn in turns] == ["Bo", "Ann", "Ann"]
    assert turns[1].response == "The fees are low." and server.shaped("Routing") == []


def test_an_own_grader_sends_the_search_to_an_own_web(build, write, server):
    def grader(query, passage):
        return "correct" if "today" in passage else "incorrect"

    def web(query):
        return [{"url": "https://oban.example/fees", "content": "The fee is $90 today."}]

    def member(assignment, desk):
        return desk.search("What is the harbour fee?").passages[0].text

    docs = write("fees.md", "The harbour fee is $50.")
    run = build(ann=member, fields={"grader": grader, "web_search": web}).start(docs=docs)
    (turn,) = run.wait().turns
    assert [source.source for source in turn.citations] == ["https://oban.example/fees"]
    assert "some query" in [event.query for event in run.events() if event.type == "web_searched"]


@pytest.mark.parametrize(
    ("fields", "note"),
    [
        ({"grader": lambda query, passage: True}, "The built-in grader stood in."),
        ({"web_search": lambda query: 1 / 0}, "The web search failed."),
        ({"web_search": lambda query: ["a page"]}, "not a list of dicts"),
    ],
)
def test_a_faulty_grader_or_search_costs_only_its_step(build, write, fields, note):
    docs = write("fees.md", "The harbour fee is $50.")
    result = build(ASKS, ann={}, fields=fields).start(docs=docs).wait()
    assert result.status == "finished" and note in " ".join(result.notes)


def test_prompts_are_replaced_for_that_run_alone_and_kept_for_its_resume(build, write, server):
    file = write("prompts/context.txt", "Write in Scots.\n{% include 'default/context.txt' %}")
    run = build(ASKS, {}, ann={}, fields={"prompts": "prompts"}).start(max_turns=1)
    run.wait()
    file.unlink()
    synergy.open_run(run.id).resume(max_turns=2).wait()
    build(ann={}).start().wait()
    starts = [call.text.startswith("Write in Scots.\nYou work") for call in server.responses]
    assert starts == [True, True, False]


@pytest.mark.parametrize(
    ("prompts", "message"),
    [
        ({"respnd": "x"}, "Did you mean 'respond'"),
        ({"respond": "{{ tsak }}"}, "has no variable 'tsak'"),
        ({"respond": "\n{% if %}"}, "line 2"),
        ({"respond": "{% include 'gone.txt' %}"}, "can include only"),
        ("nowhere", "nowhere is no folder"),
    ],
)
def test_a_wrong_prompt_is_refused_before_the_run(build, prompts, message):
    with pytest.raises(synergy.InputError, match=message):
        build(ann={}, fields={"prompts": prompts})


def test_each_replaceable_prompt_is_given_the_variables_that_are_promised(monkeypatch, build):
    from synergy import prompts

    own = {
        name: "".join(f"{{{{ {variable} }}}}" for variable in variables) + name
        for name, variables in prompts.REPLACEABLE.items()
    }
    for profile in ("strong", "small"):
        monkeypatch.setenv("SYNERGY_PROFILE", profile)
        phase = {"questions": "How many cars does the ferry carry?"}
        result = build(phase, ann={}, fields={"prompts": own}).start().wait()
        assert result.status == "finished", result.stop_reason
