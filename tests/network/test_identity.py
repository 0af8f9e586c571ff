import base64
import json
import sqlite3
from contextlib import closing

import firms
import pytest
from a2a.utils.errors import InvalidParamsError
from hypothesis import given
from hypothesis import strategies as st
from plain_agent import send
from uagents_core.identity import Identity

import synergy
from synergy.api.hosting import Host
from synergy.errors import RefusedError
from synergy.network import cards, envelopes
from synergy.network import protocols as p
from synergy.network.keys import key_of
from synergy.network.outbound import is_allowed

ANN, BO = (Identity.from_seed(name, 0) for name in ("ann", "bo"))
VERDICT = p.Verdict(auction="a", task="Go.", won=True)
ASKS = {"questions": "Which port is cheap?", "members": "far"}


def changed(envelope, **fields):
    return json.dumps(json.loads(envelope) | fields)


def test_the_digests_are_those_that_other_machines_expect():
    assert {protocol.name: protocol.digest[6:22] for protocol in p.ALL} == {
        "turns": "c51e53b63aa26f22",
        "contract-net": "872c0e062c7ab130",
        "mail": "058c89a6168c100e",
        "seals": "b0ed05ce8906f732",
        "registry": "0a7802edf240db24",
    }


def test_a_key_follows_from_the_seed_and_the_name(monkeypatch, tmp_path):
    def address(home, name="user"):
        return key_of(synergy.Settings.load(home=tmp_path / home), name).address

    assert address("a") == address("a") != address("b") != address("b", "team/role")
    monkeypatch.setenv("SYNERGY_SEED", "sixteen characters or more")
    assert address("b") == "agent1qtfqjnh6xmu80t2kf57r46daqezel9363a348e4jj2wfdtzlxng7vr7sjvw"
    monkeypatch.setenv("SYNERGY_SEED", "short")
    with pytest.raises(synergy.InputError, match="at least 16"):
        address("a")


def test_bad_messages_are_refused_and_logged_even_after_a_restart(host, caplog):
    far = host("Far")
    good = envelopes.seal(VERDICT, ANN, far.address)
    send(far.url, cards.envelope_part(good))
    far.close()
    far = host("Far")
    fresh = envelopes.seal(VERDICT, ANN, far.address)
    lie = base64.b64encode(VERDICT.copy(update={"won": False}).json().encode()).decode()
    cases = [
        (good, "replay"),
        (changed(fresh, payload=lie), "forged or altered"),
        (changed(fresh, sender=BO.address), "forged or altered"),
        (changed(good, nonce=1), "forged or altered"),
        (changed(fresh, signature=None), "forged or altered"),
        (envelopes.seal(VERDICT, ANN, far.address, life=-5), "has expired"),
        (envelopes.seal(VERDICT, ANN, far.address, life=10**6), "valid for longer"),
        (envelopes.seal(VERDICT, ANN, BO.address), "addressed to another"),
        (changed(fresh, protocol_digest="proto:0"), "version of the contract-net protocol"),
        (envelopes.seal(p.Received(), ANN, far.address), "no request"),
        ("[]", "no signed envelope"),
    ]
    for envelope, reason in cases:
        caplog.clear()
        with pytest.raises(InvalidParamsError, match=reason):
            send(far.url, cards.envelope_part(envelope))
        assert any(m.startswith("Refused a message.") and reason in m for m in caplog.messages)
    assert firms.diary() == ["Far won"]


SEALED = envelopes.seal(VERDICT, ANN, BO.address)


@given(st.integers(0, len(SEALED) - 1), st.characters(codec="utf-8"))
def test_no_change_to_an_envelope_changes_what_is_read(position, character):
    text = SEALED[:position] + character + SEALED[position + 1 :]
    try:
        envelope = envelopes.verified(text)
    except RefusedError:
        return
    assert (envelope.sender, envelope.target) == (ANN.address, BO.address)
    assert envelopes.content(envelope) == VERDICT.dict()


class Older(Host):
    def agent(self, url):
        return super().agent(url).model_copy(update={"protocols": ("proto:older",)})


class Parrot(Host):
    first = None

    async def answer(self, envelope):
        self.first = self.first or await super().answer(envelope)
        return self.first


@pytest.mark.parametrize(
    ("kind", "turns", "reason"),
    [(Older, 0, "version of the turns protocol"), (Parrot, 1, "replay")],
)
def test_a_run_says_why_it_refused_an_agent(team, host, kind, turns, reason):
    far = {"url": host("Far", how={"kind": kind}).url}
    result = team(ASKS, ASKS, {"members": "ann"}, roles={"Far": far}).wait()
    assert [turn.member for turn in result.turns].count("Far") == turns
    assert reason in result.report.read_text()


def test_a_report_is_verified_elsewhere_and_tampering_shows(team, host, cli, tmp_path):
    far = host("Far")
    run = team(ASKS, {"members": "ann"}, roles={"Far": {"url": far.url}})
    report = run.wait().report
    far.close()
    (tmp_path / ".synergy/seed").unlink()
    found = json.loads(cli("verify", run.id, "--json").stdout)
    assert (found["verified"], found["signatures"]) == (True, 3)
    assert found["signers"][0]["address"] == far.address and far.address in report.read_text()

    for file in (report, report.with_suffix(".html")):
        file.write_text(file.read_text().replace("is cheap", "is dear"))
        assert run.verify().problems[-1] == f"{file.name} is not what the journal gives."
    with closing(sqlite3.connect(".synergy/journal.sqlite", isolation_level=None)) as db:
        db.execute("UPDATE events SET body = replace(body, 'Oban is cheap', 'Oban is dear')")
    run.write_report()
    done = cli("verify", run.id)
    assert done.exit_code == 1
    assert "The seal on the journal" in done.stdout and "Far's reply in turn 1" in done.stdout


def test_a_local_run_is_signed_only_if_asked(team):
    runs = team({"members": "ann"}), team({"members": "ann"}, signed=True)
    assert [run.wait() and run.verify().verified for run in runs] == [False, True]


@pytest.mark.parametrize(
    ("url", "pattern", "allowed"),
    [
        ("https://a.example.org/x", "*.example.org", True),
        ("https://badexample.org", "*.example.org", False),
        ("https://example.org.example.net", "example.org", False),
        ("https://example.org@example.net", "example.org", False),
        ("https://EXAMPLE.org", "example.org:443", True),
        ("http://example.org:81", "example.org:80", False),
        ("http://[::1]:80", "localhost", True),
        ("file:///tmp", "*", False),
    ],
)
def test_hosts_are_matched_whole(url, pattern, allowed):
    assert is_allowed(url, [pattern]) == allowed
