import asyncio
import json
import socketserver
import threading
import time
from contextlib import aclosing

import dns.message
import dns.rrset
import pytest
from hosts import InProcess, OnThread, eventually
from uagents_core.identity import Identity

import synergy
from synergy.api import hosting
from synergy.errors import StoreError
from synergy.network import envelopes
from synergy.network import protocols as p
from synergy.network.listings import Binding, Mail, Search
from synergy.network.registry import client, mailbox
from synergy.records import Record

ANN, BO, CY = (Identity.from_seed(name, 0) for name in ("ann", "bo", "cy"))
JSON = {"content-type": "application/json"}


def at_registry(errand):
    async def work():
        async with aclosing(client.RegistryClient(synergy.Settings.load())) as registry:
            return await errand(registry)

    return asyncio.run(work())


def send(message, key, answer=Record):
    return at_registry(lambda registry: registry.send(message, key, answer))


def register(key, name, **fields):
    usual = {"sequence": 1, "seconds": 600, "description": "", "url": "https://example.org"}
    send(p.Registration(name=name, **usual | fields), key)


def found(**fields):
    return [agent.name for agent in at_registry(lambda r: r.search(Search(**fields)))]


@pytest.fixture
def registry(serve, monkeypatch):
    served = serve()
    monkeypatch.setenv("SYNERGY_REGISTRY", served.url)
    return served


class Resolver(socketserver.UDPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), None)
        self.texts = {}
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def finish_request(self, request, address):
        query = dns.message.from_wire(request[0])
        reply, name = dns.message.make_response(query), query.question[0].name
        if text := self.texts.get(name.to_text(omit_final_dot=True)):
            reply.answer.append(dns.rrset.from_text(name, 0, "IN", "TXT", '"other"', f'"{text}"'))
        request[1].sendto(reply.to_wire(), address)

    def close(self):
        self.shutdown()
        self.server_close()


def test_agents_are_found_by_meaning_tag_protocol_and_place(registry, cli):
    cambridge, london = {"latitude": 52.2, "longitude": 0.12}, {"latitude": 51.5, "longitude": -0.1}
    register(ANN, "Vans", description="Delivers parcels by van.", tags=["Courier"], **cambridge)
    register(BO, "Bakery", description="Bakes bread.", protocols=[p.TURNS.digest], **london)
    register(CY, "Law", description="Reviews contracts.", url="https://law.example.net")
    assert found(can="ship a package") == ["Vans"] and found(can="check a legal agreement") == [
        "Law"
    ]
    assert found(tags=["courier"]) == ["Vans"] and found(tags=["courier", "x' OR 1=1 --"]) == []
    assert found(protocol=p.TURNS.digest) == ["Bakery"]
    assert found(**london) == ["Bakery"] and found(**london, within_km=90) == ["Bakery", "Vans"]
    assert found(hosts=["*.example.net"], limit=1) == ["Law"]
    (agent,) = json.loads(cli("network", "find", "--near", "52.2,0.13", "--json").stdout)["agents"]
    assert (agent["address"], round(agent["km"], 1)) == (ANN.address, 0.7)
    assert cli("network", "find", "--near", "Cambridge").exit_code == 2


def test_a_registration_expires_and_its_sequence_must_rise(registry):
    register(ANN, "Vans", sequence=5, seconds=1)
    eventually(lambda: not found())
    with pytest.raises(synergy.InputError, match="must rise above 5"):
        register(ANN, "Old", sequence=5)
    register(ANN, "New", sequence=6)
    assert found() == ["New"]


def test_a_hosted_agent_renews_its_registration_and_withdraws_it(host, monkeypatch):
    monkeypatch.setattr(hosting, "REGISTERED_FOR", 3)
    far, start = host("Far"), time.time()
    eventually(
        lambda: any(a.expires > start + 4 for a in at_registry(lambda r: r.search(Search())))
    )
    far.close()
    assert found() == []


def test_the_route_refuses_and_logs_a_forged_or_replayed_request(registry, caplog):
    to = registry.send("GET", "/registry").json()["address"]
    good = envelopes.seal(p.AskStatement(), ANN, to)
    bodies = good, good, good.replace(ANN.address, BO.address), "{", "x" * 600_000
    codes = [
        registry.send("POST", "/registry", data=body, headers=JSON).status_code for body in bodies
    ]
    assert codes == [200, 400, 400, 400, 400]
    assert sum(message.startswith("Refused") for message in caplog.messages) == 3
    with pytest.raises(synergy.InputError, match="own workspace can issue"):
        send(p.Issue(id="x", to=ANN.address, amount=5), ANN)


def test_the_registry_token_opens_the_registry_alone(serve, monkeypatch):
    monkeypatch.setenv("SYNERGY_TOKEN", "the-token-of-the-owner")
    monkeypatch.setenv("SYNERGY_REGISTRY_TOKEN", token := "the-token-of-the-agents")
    monkeypatch.setenv("SYNERGY_REGISTRY", (served := serve()).url)
    assert found() == []
    headers = {"authorization": f"Bearer {token}"}
    assert served.send("GET", "/api/runs", headers=headers).status_code == 401
    monkeypatch.delenv("SYNERGY_REGISTRY_TOKEN")
    with pytest.raises(synergy.InputError, match="Set SYNERGY_REGISTRY_TOKEN"):
        found()


def test_a_domain_is_bound_while_its_txt_record_holds_the_challenge(closed, monkeypatch):
    resolver = closed(Resolver())
    monkeypatch.setenv("SYNERGY_DNS", f"127.0.0.1:{resolver.server_address[1]}")
    bind = p.Bind(domain="Vans.Example.")
    register(ANN, "Vans")
    register(BO, "Impostor")
    asked = send(bind, ANN, Binding)
    assert (asked.is_bound, asked.record) == (False, "_synergy.vans.example")
    resolver.texts[asked.record] = asked.value
    assert [send(bind, key, Binding).is_bound for key in (ANN, BO)] == [True, False]
    assert found(domain="vans.example") == ["Vans"]
    resolver.texts.clear()
    assert not send(bind, ANN, Binding).is_bound and found(domain="vans.example") == []
    with pytest.raises(synergy.InputError, match="no domain name"):
        send(p.Bind(domain="a b"), ANN)


def test_only_its_owner_collects_or_empties_a_mailbox(registry, monkeypatch):
    monkeypatch.setattr(mailbox, "MOST", 2)

    def post(text):
        at_registry(lambda registry: registry.post(p.Letter(text=text), ANN, BO.address))

    async def texts(registry):
        return [(letter.sender, letter.message.text) async for letter in registry.letters(BO)]

    post("One.")
    post("Two.")
    with pytest.raises(synergy.InputError, match="are waiting"):
        post("Three.")
    waiting = send(p.Collect(), BO, Mail).letters
    assert send(p.Collect(received=list(waiting)), CY, Mail).letters == {}
    assert at_registry(texts) == [(ANN.address, "One."), (ANN.address, "Two.")]
    send(p.Post(envelope=next(iter(waiting.values()))), ANN)
    with pytest.raises(synergy.InputError, match="posted by its signer"):
        send(p.Post(envelope=next(iter(waiting.values()))), CY)
    assert at_registry(texts) == []


def test_a_killed_registry_comes_back_with_all_that_it_knew(closed, monkeypatch, cli):
    first = closed(InProcess("serve", "--port", 0))
    monkeypatch.setenv("SYNERGY_REGISTRY", first.url)
    register(ANN, "Vans", sequence=5)
    own = json.loads(cli("network", "credits", "--add", 9, "--json").stdout)["address"]
    cli("network", "send", own, "Kept.")
    first.close()
    monkeypatch.setattr(client, "PAUSES", (0,))
    with pytest.raises(StoreError, match="Is it running"):
        found()
    monkeypatch.setattr(client, "PAUSES", (0.2,) * 500)
    closed(InProcess("serve", "--port", first.url.rpartition(":")[2]))
    assert found() == ["Vans"] and "has 9 credits" in cli("network", "credits").stdout
    assert "Kept." in cli("network", "mail").stdout
    with pytest.raises(synergy.InputError, match="must rise"):
        register(ANN, "Vans", sequence=5)


@pytest.mark.parametrize(
    ("args", "error"),
    [
        (("send", f"{ANN.address[:-2]}{ANN.address[:-3:-1]}", "Hello."), "mistyped"),
        (("credits", "--add", 5, "--to", f"agent1{'q' * 59}"), "mistyped"),
        (("find", "--protocol", "contract_net"), "one of: turns, contract-net"),
        (("find", "--within", 5), "goes with --near"),
    ],
)
def test_an_errand_that_would_go_astray_is_refused(cli, args, error):
    done = cli("network", *args)
    assert done.exit_code == 2 and error in done.output


def test_a_hosted_team_goes_by_the_name_of_its_scenario(server, team_file, closed, cli):
    team = closed(OnThread(team_file({"members": "ann"}), None))
    assert team.address in cli("network", "credits", "--as", "team").stdout


def test_a_tag_from_an_ascii_terminal_is_found(cli):
    register(ANN, "Vans", tags=["café"])
    assert "Vans" in cli("network", "find", "--tag", "caf\udcc3\udca9").stdout
