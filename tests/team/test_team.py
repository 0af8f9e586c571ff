import asyncio
import re

import pytest
from standin import StandIn, calling

import synergy

# The brief's own questions come first.
PHASES = ["learn", "build", "measure", "pivot-or-persevere", "iterate"]
MEMBERS = {"Sam", "Jamie", "Taylor"}
OWN_PROBLEM = "We sell bike lights to couriers. 31% of couriers reorder. Why do they stay?"


def test_a_whole_cycle_closes_every_phase_and_decides(start, server):
    def script(call):
        if call.shape == "Agenda":
            return {"needed": list(range(1, 7))}
        if call.shape == "ProposedQuery" and "Question: At least 60%" in call.text:
            sql = """SELECT 100 * avg(("AI feature use" = 'yes')::INT), count(*) AS n_rows"""
            reading = {"computes": "Use", "sql": f"{sql} FROM generated_trial", "is_percent": True}
            limit = {"op": ">=", "value": 60}
            return {"asks_for": "figure", "readings": [reading], "threshold": [limit]}
        if "ask" in call.tools and not call.results:
            return calling(("ask", {"question": "What do we know about support tickets?"}))

    server.script = script
    run = start()
    result = run.wait()
    assert (result.status, result.stop_reason) == ("finished", None)
    assert [phase.phase for phase in result.phases] == PHASES
    assert {turn.member for turn in result.turns if turn.phase == "learn"} == MEMBERS
    assert result.choice == "persevere" and result.priorities and result.synthesis
    assert {turn.phase for turn in result.turns} == set(PHASES)
    assert result.turns[-1].kind == "attack" and result.turns[-1].future_work
    for n, turn in enumerate(result.turns[:-1]):
        spoken = {earlier.member for earlier in result.turns[:n]}
        assert set(turn.beliefs.colleagues) == spoken - {turn.member}
        assert turn.beliefs.own and turn.response and turn.future_work
    flow = "".join(e.type[0] for e in run.events() if e.type in ("assigned", "contributed"))
    assert flow == "ac" * 5 + "aacc" + "ac" * (len(result.turns) - 7)
    assert {a.route for a in result.answers if a.verdict != "unknown"} == {
        "graph",
        "solver",
        "table",
    }
    assert [h.result for h in result.hypotheses] == ["validated"] * 2 + ["refuted"] * 2


def test_the_boss_reads_future_work_and_its_choice_is_followed(start, server):
    def script(call):
        if call.shape == "Reflection":
            return {"main_conclusion": "Setup hurts.", "next_task": "Interview the installers."}
        if call.shape == "Routing":
            return {
                "member": "Sam" if server.shaped("Routing")[1:] else "Taylor",
                "task": "Dig in.",
            }

    server.script = script
    result = start(phase="measure").wait()
    assert (result.turns[0].member, result.turns[0].task) == ("Taylor", "Dig in.")
    assert "Interview the installers." in server.shaped("Routing")[1].text
    assert "Taylor said: Setup hurts." in server.shaped("Reflection")[1].text


@pytest.mark.parametrize("options", [{"phase": "iterate"}, {"max_turns": 3}])
def test_everyone_is_heard_if_the_brief_sets_no_agenda(start, options):
    assert {turn.member for turn in start("We sell lights.", **options).wait().turns} == MEMBERS


def test_briefings_do_not_grow_with_the_transcript(start, server):
    server.script = lambda call: (
        f"Point {'x' * len(server.calls)}. " * 3 if call.is_response else None
    )
    result = start(phase="learn", cycles=4).wait()
    assert len(result.turns) == 21
    sizes = [len(call.text) for call in server.responses]
    assert max(sizes[-5:]) < 1.3 * max(sizes[:10])


def test_a_long_problem_keeps_to_the_budget_and_its_end_is_still_found(start, server, write):
    filler = "".join(f"- Shelf {n} holds spare cardboard boxes.\n" for n in range(600))
    problem = write(
        "p.md",
        f"{filler}- Couriers complain about battery life.\n\nWhat do couriers complain about?",
    )
    start(problem, phase="learn", max_turns=1).wait()
    assert len(server.responses[0].text) < 4 * 4000
    assert "Couriers complain about battery life." in server.responses[0].text


def test_the_example_does_not_leak_into_the_users_problem(start, server):
    result = start(OWN_PROBLEM).wait()
    everything = "".join(call.text for call in server.calls) + result.report.read_text()
    assert not re.search(r"12\.3|78%|smart home|energy|gamification|AI feature", everything, re.I)
    assert "Why do they stay?" in [turn.question for turn in result.turns]
    (hypothesis,) = result.hypotheses
    assert hypothesis.assumed and hypothesis.text.startswith("At least 40% of")
    assert f"{hypothesis.text} (the team's own threshold)" in result.report.read_text()


def test_the_users_hypotheses_are_tested_against_measurements_only(start, server, write):
    notes = write(
        "notes.md",
        "Last quarter 12% of lights were returned.\n\n"
        "Our goal is that 90% of couriers refer a friend.",
    )
    hypotheses = [
        "At least 25% of couriers reorder.",
        "At most 5% of lights are returned.",
        "At least 50% of couriers refer a friend.",
        "At least 20% of couriers buy a helmet.",
        "Couriers love it.",
    ]
    result = start(OWN_PROBLEM, docs=[notes], hypotheses=hypotheses, max_turns=1).wait()
    assert [h.result for h in result.hypotheses] == ["validated", "refuted", *["untested"] * 3]
    assert not server.shaped("Proposals")


def test_replies_cite_sources_and_invented_figures_are_marked(start, server):
    said = "78% of users use the app every week. Churn is 9% a month."
    server.script = lambda call: said if call.is_response else None
    result = start(phase="learn", max_turns=1).wait()
    (turn,) = result.turns
    transcript = result.report.read_text().partition("## Transcript")[2]
    assert turn.response == said and "Churn is 9% (assumed) a month." in transcript
    assert [source.source for source in turn.citations] == ["problem.md:7"]
    claims = [claim for claim in result.claims if claim.turn == 1 and claim.text in turn.response]
    assert [(c.by, c.status, c.unsourced) for c in claims] == [
        (turn.member, "supported", ()),
        (turn.member, "assumed", ("9%",)),
    ]


def test_a_misquoted_figure_gets_another_try(start, server):
    tries = iter(
        ["65% of users had integration problems.", "15% of users had integration problems."]
    )
    server.script = lambda call: next(tries) if call.is_response else None
    (turn,) = start(phase="learn", max_turns=1).wait().turns
    assert turn.response.startswith("15% of users")
    assert "- “65% of users had integration problems.” Why: " in server.responses[1].text


def test_a_reply_that_repeats_a_colleague_gets_another_try(start, server):
    tries = iter(["Setup is the weak point.", "The weak point is setup.", "Pricing is untested."])
    server.script = lambda call: next(tries) if call.is_response else None
    assert start(phase="learn", max_turns=2).wait().turns[1].response == "Pricing is untested."


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ('"Setup is weak. Pricing is untested."', "Setup is weak. Pricing is untested."),
        ("“Setup is weak. Pricing is untested.", "Setup is weak. Pricing is untested."),
        ('"Setup" is weak, and so is "pricing"', '"Setup" is weak, and so is "pricing"'),
    ],
)
def test_quotation_marks_around_a_whole_reply_are_dropped(start, server, written, kept):
    server.script = lambda call: written if call.is_response else None
    assert start(phase="learn", max_turns=1).wait().turns[0].response == kept


def test_each_role_searches_its_own_notes(start):
    run = start(phase="learn")
    run.wait()
    folders = {
        "Alex": "product_manager",
        "Sam": "market_research",
        "Jamie": "design",
        "Taylor": "sales",
    }
    seen = {
        (e.by, p.source.split("/")[0])
        for e in run.events()
        if e.type == "searched"
        for p in e.evidence.passages
    }
    assert seen == set(folders.items())


def test_a_role_can_name_its_own_model(start, server):
    file = synergy.new_scenario("mine", "lean-startup")
    file.write_text(file.read_text().replace("name: Sam", "name: Sam\n    model: openai:other"))
    start(scenario="mine", phase="learn").wait()
    assert {("You are Sam" in c.text, c.body["model"]) for c in server.responses} == {
        (True, "other"),
        (False, "stand-in"),
    }


def test_the_turn_limit_stops_and_resume_keeps_or_raises_it(start):
    run = start(phase="learn", max_turns=2)
    stopped = run.wait()
    assert (stopped.status, len(stopped.turns), stopped.decision) == ("stopped", 2, None)
    assert "turn limit" in stopped.stop_reason and "turn limit" in stopped.report.read_text()
    assert run.resume().wait().turns == stopped.turns
    finished = run.resume(max_turns=5).wait()
    assert (finished.status, finished.turns[:2]) == ("finished", stopped.turns)


def test_the_token_limit_is_never_passed(start):
    result = start(max_tokens=9000).wait()
    assert result.status == "stopped" and "token limit" in result.stop_reason
    assert result.turns and result.usage.tokens <= 9000


def test_the_time_limit_cuts_a_call_that_hangs(start, server, release):
    server.script = lambda call: release.wait() and None
    result = start(max_seconds=0.5).wait()
    assert result.status == "stopped" and "time limit" in result.stop_reason
    assert result.report_html.exists()


def test_events_stream_in_the_order_of_the_journal(start):
    async def collect(run):
        blocking = start(phase="build").wait()  # As in a notebook, where a loop is running.
        return blocking, [event async for event in run.astream()]

    run = start(phase="build")
    blocking, streamed = asyncio.run(collect(run))
    assert blocking.status == "finished"
    assert streamed == run.events()[1:] and streamed[-1].status == "finished"


def test_the_cache_answers_a_repeated_run(start, server, monkeypatch):
    monkeypatch.setenv("SYNERGY_CACHE", "on")
    first, second = start(phase="build").wait(), start(phase="build").wait()
    assert len(server.calls) == first.usage.calls
    assert (second.usage.calls, second.usage.tokens) == (0, 0) and second.usage.cached_calls
    assert second.decision == first.decision


def test_tracing_stays_off_even_if_the_environment_asks(start, monkeypatch):
    from langchain_core.tracers.langchain import wait_for_all_tracers
    from langsmith.utils import get_env_var

    tracer = StandIn()
    for name, value in {"TRACING": "true", "API_KEY": "k", "ENDPOINT": tracer.url}.items():
        monkeypatch.setenv(f"LANGSMITH_{name}", value)
    get_env_var.cache_clear()
    try:
        assert start(phase="build").wait().status == "finished"
        wait_for_all_tracers()
    finally:
        get_env_var.cache_clear()
        tracer.close()
    assert tracer.calls == []


def test_a_title_that_asks_something_is_in_every_prompt(start, server):
    start("# Should we sell lamps?\n\nWe sell lights.", max_turns=1).wait()
    assert server.responses and all("Should we sell lamps?" in c.text for c in server.responses)
