import json
from pathlib import Path

import firms
import pytest
from a2a.client import AgentCardResolutionError
from a2a.utils.errors import InternalError, InvalidParamsError
from hosts import InProcess, OnThread, eventually
from plain_agent import PlainAgent, ask

import synergy
from synergy.network.launching import _environment

ASKS = {"questions": "Which port is cheap?", "members": "far"}
THEN = {"members": "ann"}
TOKEN = "a-token-that-is-long-enough"


def why(result):
    return " ".join([result.stop_reason or "", *result.notes])


@pytest.mark.parametrize("way", ["message", "task"])
def test_a_foreign_agent_joins_by_url_and_its_claims_are_assumed(team, closed, way):
    agent = closed(PlainAgent("We must pick a port for our ferry. Oban charges $450.", way))
    run = team(ASKS, roles={"Far": {"url": agent.url}})
    result = run.wait()
    assert result.status == "finished" and "Which port is cheap?" in agent.heard[0]
    assert "Oban charges $450" in result.turns[0].response
    assert {claim.status for claim in result.claims if claim.by == "Far"} == {"assumed"}
    assert (result.signers[0].agent, result.signers[0].address) == ("Tides", None)
    assert run.verify().verified


def test_a_remote_member_gets_only_its_briefing(team, closed, host, server, write):
    agent, far = closed(PlainAgent("Oban is cheap.")), host("Far", {"title": "pilot"})
    write("deal.md", "Which port is cheap? The cheap port is Leith, by the Zebedee contract.")
    roles = {
        "Cy": {"facts": ["The cheap port bribed Quentin."]},
        "Far": {"url": far.url},
        "Plain": {"url": agent.url, "facts": ["Oban is a cheap port."]},
    }
    phase = ASKS | {"members": ["far", "plain"], "everyone_answers": True}
    assert team(phase, roles=roles, documents="deal.md").wait().status == "finished"
    sent = [*agent.heard, *(call.text for call in server.calls if call.member == "Far")]
    assert len(sent) > 1 and all("ferry" in text for text in sent[:2])
    assert "Oban is a cheap port." in sent[0]
    assert not any("Quentin" in text or "Zebedee" in text for text in sent)


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ({"reply": "x" * 1_100_000}, "larger than 1 MB"),
        ({"reply": "Late.", "delay": 30}, "did not reply in 3 s"),
        ({"reply": "No tide.", "way": "failed"}, "ended as failed. No tide."),
        ({"reply": "Elsewhere.", "points_to": "http://127.0.0.1:9"}, "on another host"),
    ],
)
def test_a_bad_reply_costs_only_that_member_its_turn(team, closed, fault, reason):
    far = {"url": closed(PlainAgent(**fault)).url, "timeout": 3}
    result = team(ASKS, THEN, roles={"Far": far}).wait()
    assert reason in why(result) and [turn.member for turn in result.turns] == ["Ann"]


def test_a_plain_client_asks_a_hosted_role_and_gets_its_sources(host, server, write):
    server.script = lambda call: "Oban charges $450 a day." if call.is_response else None
    write("fees.md", "Oban charges $450 a day.")
    url = host("Far", {"title": "pilot", "documents": "fees.md"}).url
    answer = ask(url, "We run a ferry. What does Oban charge a day?")
    assert answer.startswith("Oban charges $450 a day.\nSource: fees.md")
    with pytest.raises(InvalidParamsError, match="Send some text"):
        ask(url, " ")
    with pytest.raises(InternalError, match="no van"):
        ask(host("Bad", fault="raises").url, "Go.")


def test_a_whole_team_is_served_by_the_command(server, team_file, closed):
    served = closed(InProcess("host", team_file({"members": "ann"})))
    server.script = lambda call: "Oban is near." if call.shape == "prose" else None
    assert "Oban is near." in ask(served.url, "We sell lamps. Which port should we use?")
    assert "We sell lamps." in server.responses[0].text
    served.process.terminate()
    assert served.process.wait(60) == 0


def test_a_hosted_member_keeps_a_state_for_each_run(team, host):
    far = {"url": host("Far", {"member": f"{firms.__file__}:counter"}).url}
    for _ in range(2):
        turns = team(ASKS, ASKS, roles={"Far": far}).wait().turns
        assert ["number 1" in turns[0].response, "number 2" in turns[1].response] == [True, True]


def test_plain_clients_do_not_push_out_the_state_of_a_run(team, host, monkeypatch):
    monkeypatch.setattr("synergy.remote.hosting._CALLERS", 1)
    url = host("Far", {"member": f"{firms.__file__}:counter"}).url
    run = team(ASKS | {"approval": True}, ASKS, roles={"Far": {"url": url}})
    run.wait()
    assert "number 1" in ask(url, "Go.")
    assert "number 2" in run.resume(approve=True).wait().turns[-1].response


def test_an_agentspeak_agent_is_hosted_and_answers_a_message(team, host, write):
    write("far.asl", '+!quote[source(S)] <- .send(S, tell, fee(450)).\n+!task(T) <- .print("Hi.").')
    far = {"url": host("Far", {"member": "far.asl"}).url}
    write("near.asl", "!start.\n+!start <- .send(far, achieve, quote).")
    result = team({"members": "near"}, roles={"Near": {"member": "near.asl"}, "Far": far}).wait()
    assert "fee(450)" in [message.content for turn in result.turns for message in turn.messages]


def test_a_hosted_member_acts_on_startup_a_timer_mail_and_shutdown(host, cli):
    (first := host("Far", code="Lively")).close()
    assert cli("network", "send", first.address, "Hello.").exit_code == 0
    Path("diary").unlink()
    again = host("Far", code="Lively")
    eventually(lambda: firms.diary().count("Far ticks") > 2 and "reads" in str(firms.diary()))
    again.close()
    own = json.loads(cli("network", "credits", "--json").stdout)["address"]
    done = [line for line in firms.diary() if line != "Far ticks"]
    assert done == ["Far starts", f"Far reads Hello. from {own}", "Far stops"]


def test_a_letter_that_a_member_cannot_take_is_logged(host, cli, caplog, monkeypatch):
    monkeypatch.setattr("synergy.api.hosting._MAIL_EVERY", 0.05)
    cli("network", "send", host("Far").address, "Are you open?")
    eventually(lambda: "Are you open?" in caplog.text, 30)


def test_a_token_guards_a_hosted_agent_and_stays_out_of_the_run(team, host, monkeypatch):
    url = host("Far", how={"token": TOKEN}).url
    with pytest.raises(AgentCardResolutionError, match="401"):
        ask(url, "Go.")
    monkeypatch.setenv("FAR_TOKEN", TOKEN)
    run = team(
        ASKS, roles={"Far": {"url": url, "headers": {"Authorization": "Bearer ${FAR_TOKEN}"}}}
    )
    assert run.wait().turns[0].response == "Far says Oban is cheap."
    seed = Path(".synergy/seed")
    stored = b"".join(
        p.read_bytes() for p in Path(".synergy").rglob("*") if p.is_file() and p != seed
    )
    assert TOKEN.encode() not in stored and seed.read_bytes().strip() not in stored
    assert seed.stat().st_mode & 0o077 == 0


def test_an_agent_with_another_address_is_not_hired(team, host):
    far = {"url": host("Far").url, "address": host("Other").address}
    result = team(ASKS, THEN, roles={"Far": far}).wait()
    assert f"is not {far['address']}" in why(result) and not firms.diary()


def test_the_boss_finds_someone_only_within_the_allowed_hosts(team, host, monkeypatch):
    host("Cook", {"title": "cook", "focus": "Bakes bread and cakes."})
    host("Far")
    roles = {"Far": {"find": "transport cargo by sea"}}
    assert "does not allow its host" in why(team(ASKS, THEN, roles=roles).wait())
    assert not firms.diary()
    monkeypatch.setenv("SYNERGY_AGENT_HOSTS", "localhost")
    run = team(ASKS, roles=roles)
    assert run.wait().turns[0].response == "Far says Oban is cheap." and run.verify().verified
    nobody = team(ASKS, THEN, roles={"Far": {"find": "translate Sanskrit poetry"}}).wait()
    assert "has nobody who can" in why(nobody)


@pytest.mark.parametrize(
    ("role", "fields", "error"),
    [
        ({"url": "ftp://example.org"}, {}, "starts with http://"),
        ({"url": "http://me:secret@example.org"}, {}, "no login"),
        ({"url": "http://example.org", "find": "x"}, {}, "either 'url' or 'find'"),
        ({"url": "http://example.org", "model": "local"}, {}, "only its briefing"),
        ({"url": "http://example.org", "address": "agent1"}, {}, "synergy host"),
        ({"find": "x", "headers": {"Authorization": "Bearer abcdefgh1234"}}, {}, "keep keys out"),
        ({"find": ["x"]}, {}, r"far\.find: expected"),
        ({"find": {"can": "x", "within_km": 5}}, {}, "goes with 'near"),
        ({"find": {"can": "x", "domain": "https://example.org"}}, {}, "no domain name"),
        ({}, {"auction": {"seconds": 1}}, "routing: contract-net"),
        ({}, {"launch": "python 'open"}, "cannot read the command"),
    ],
)
def test_a_mistake_in_a_networked_scenario_is_located(team_file, role, fields, error):
    with pytest.raises(synergy.InputError, match=rf"team.yaml.*\d.*{error}") as raised:
        synergy.load_team(team_file(THEN, roles={"Far": role}, **fields))
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize(("role", "error"), [("lee", "no member"), ("robin", "wait for a person")])
def test_what_cannot_be_hosted_is_refused(server, team_file, role, error):
    with pytest.raises(synergy.InputError, match=error):
        OnThread(team_file(THEN, roles={"Robin": {"kind": "human"}}), role)


def test_chat_knows_a_remote_role_for_one(team):
    run = team(THEN, roles={"Far": {"find": "ship freight"}})
    assert "a remote agent" in synergy.open_chat(run).say("Who is here?").text


def test_a_launched_agent_has_the_settings_of_the_run_s_env_file(write):
    write(".env", "SYNERGY_QUANT=Q8_0\nSYNERGY_TOKEN=only-for-this-server\n")
    passed = _environment(synergy.Settings.load())
    assert (passed["SYNERGY_QUANT"], passed["SYNERGY_TOKEN"]) == ("Q8_0", "")
