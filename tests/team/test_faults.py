"""What a run does when the model's server misbehaves."""

import json
import socket

import pytest
from standin import PROSE, Raw, completion, example, refusal


def once(server, matches, reply):
    pending = [reply]
    server.script = lambda call: pending.pop() if pending and matches(call) else None


def test_lasting_500s_fail_loudly_and_the_run_resumes(start, server):
    server.script = lambda call: refusal(500, "boom") if server.responses[1:] else None
    run = start(phase="learn")
    failed = run.wait()
    assert (failed.status, len(failed.turns)) == ("failed", 1)
    assert "HTTP 500: boom" in failed.stop_reason
    server.script = lambda call: None
    finished = run.resume().wait()
    assert (finished.status, len(finished.turns), finished.turns[0]) == (
        "finished",
        6,
        failed.turns[0],
    )


@pytest.mark.parametrize(
    "fault",
    [
        Raw(body=completion("Never seen.", 9), cut=True),
        Raw(body='{"choices": [{"mess'),
        Raw(body="<html>Sign in</html>", headers={"content-type": "text/html"}),
        Raw(body={"choices": []}),
        Raw(body={"choices": None}),
        Raw(body={"error": {"message": "overloaded"}}),
        Raw(429, {"error": "slow down"}, headers={"retry-after": "0"}),
    ],
)
def test_a_passing_fault_retries_that_call_only(start, server, fault):
    once(server, lambda call: call.is_response, fault)
    result = start(phase="learn", max_turns=1).wait()
    assert (result.status, len(result.turns)) == ("stopped", 1)
    assert len(server.calls) == result.usage.calls + 1
    assert server.responses[0].body == server.responses[1].body


def test_a_model_on_this_machine_is_reached_past_any_proxy(team, dead_proxy):
    assert team({"members": "ann"}).wait().status == "finished"


def test_a_malformed_routing_reply_is_repaired_and_reported(start, server):
    once(server, lambda call: call.shape == "Routing", "Sam should go, I think")
    result = start(phase="measure").wait()
    assert result.status == "finished"
    assert "not a complete JSON object" in server.shaped("Routing")[1].text
    assert "malformed routing reply was repaired" in result.report.read_text()


def test_an_unknown_member_is_bounded_and_reported(start, server):
    server.script = lambda call: {"member": "Zed", "task": "x"} if call.shape == "Routing" else None
    result = start(phase="learn").wait()
    assert result.status == "finished"
    assert {turn.member for turn in result.turns} == {"Sam", "Jamie", "Taylor"}
    failed = result.report.read_text().count("could not route")
    assert len(server.shaped("Routing")) == 3 * failed > 0


def test_a_boss_that_never_finishes_is_stopped_with_a_reason_and_a_report(start, server, write):
    tasks = iter(PROSE)
    server.script = lambda c: {"member": "B", "task": next(tasks)} if c.shape == "Routing" else None
    file = write(
        "endless.yaml",
        "problem: We sell kites.\nboss: a\nroles: {a: {title: boss}, b: {title: helper}}\n"
        "phases: [{name: talk, goal: Talk., follow_ups: 1000}]\nlimits: {turns: 4}\n",
    )
    result = start(scenario=file).wait()
    assert (result.status, len(result.turns)) == ("stopped", 4)
    assert "turn limit" in result.stop_reason and "Turn 4" in result.report.read_text()

    server.script = lambda call: None
    stalled = start(scenario=file).wait()
    assert len(stalled.turns) == 1 and "same task again" in stalled.report.read_text()


@pytest.mark.parametrize("silently", [False, True])
def test_a_prompt_that_is_too_long_shrinks_the_briefing(start, server, write, silently):
    problem = write("p.md", "".join(f"- Depot {n} stocks kites.\n" for n in range(300)))
    too_long = refusal(400, "This model's maximum context length is 600 tokens.")
    cut = Raw(body=completion("It lost the start.", 300))
    server.script = lambda call: (cut if silently else too_long) if len(call.text) > 2400 else None
    result = start(problem, phase="learn", hypotheses=["Kites sell."]).wait()
    assert result.status == "finished"
    assert any("Briefings were cut" in note for note in result.notes)
    assert "lost the start" not in result.report.read_text()
    assert "The memo holds the members' own replies." in result.notes[-1]
    answers = [q.answer.replace(" (assumed)", "") for q in result.memo.questions]
    assert answers == [t.response for t in result.turns]


def test_a_context_too_small_for_anything_fails_with_a_reason(start, server):
    server.script = lambda call: refusal(400, "the request exceeds the available context size")
    result = start(phase="learn").wait()
    assert result.status == "failed" and "too long" in result.stop_reason
    assert len(server.calls) - len(server.shaped("ProposedQuery")) < 10


@pytest.mark.parametrize("refuses", [True, False])
def test_a_server_without_schemas_gets_them_in_the_prompt(start, server, refuses):
    def script(call):
        if refuses and call.schema:
            return refusal(400, "response_format is not supported")
        if "follows this schema" in call.text:
            schema = json.loads(call.text.split("nothing else: ")[-1])
            return f"Sure!\n```json\n{json.dumps(example(schema, schema))}\n```"
        return "No JSON here." if call.schema else None

    server.script = script
    result = start(phase="build").wait()
    assert result.status == "finished" and not any("could not" in note for note in result.notes)


def test_options_that_a_reasoning_model_refuses_are_dropped(start, server):
    def script(call):
        for option in ("temperature", "max_tokens"):
            if option in call.body:
                return refusal(400, f"Unsupported parameter: '{option}'")
        if call.body["max_completion_tokens"] < 2000:
            return Raw(body=completion("<think>Hm", 9, "length"))

    server.script = script
    assert start(phase="build").wait().status == "finished"


def test_an_empty_reply_costs_the_turn_and_nothing_is_made_up(start, server):
    server.script = lambda call: " \n" if call.is_response and len(server.responses) <= 3 else None
    result = start(phase="learn").wait()
    assert (result.status, len(result.turns)) == ("finished", 6)
    assert "Turn 1 by Sam failed" in result.report.read_text()


def test_members_that_never_answer_fail_the_run(start, server):
    server.script = lambda call: "" if call.is_response else None
    result = start().wait()
    assert (result.status, result.turns, result.decision) == ("failed", (), None)


def test_a_refused_key_is_one_line_and_is_stored_nowhere(cli, server, monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret-123")
    for status, expected in ((401, "refused the key"), (400, "HTTP 400")):
        server.script = lambda call, status=status: refusal(status, "Bad key sk-secret-123")
        done = cli("run", "lean-startup", "--phase", "learn")
        assert done.exit_code == 1 and expected in done.stderr.splitlines()[-1]
        assert "sk-secret" not in done.output
    assert len(server.calls) == 2
    assert not any(b"sk-secret" in f.read_bytes() for f in tmp_path.rglob("*") if f.is_file())


def test_an_unreachable_server_is_one_line(cli, monkeypatch):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://{address}/v1")
        done = cli("run", "lean-startup", "--model", "openai:x")
    assert done.exit_code == 1
    assert f"Cannot reach openai:x at {address}" in done.stderr.splitlines()[-1]
