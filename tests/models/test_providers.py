"""Each provider's real client, against a loopback server that speaks its protocol."""

import asyncio
import json
import os
import re
import subprocess
import sys
from contextlib import aclosing, suppress
from typing import Annotated

import pytest
from conftest import SYNERGY
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import BaseTool, InjectedToolCallId, tool
from pydantic import Field
from standin import Raw
from wires import KEY, MODELS, SIGNATURE, Reply, environment

import synergy
from synergy.api import doctor
from synergy.errors import InputError, ModelError
from synergy.models import providers, streaming
from synergy.models.calls import Completion
from synergy.models.gateway import Gateway
from synergy.models.shapes import shape

ASKED = [SystemMessage("You work in a team."), HumanMessage("Which port?")]
PORT = {"type": "object", "properties": {"port": {"type": "string"}}, "required": ["port"]}
TIDE = {"name": "tide", "description": "High tide.", "parameters": PORT}
SIGNING = ("anthropic", "gemini", "bedrock")
every = pytest.mark.parametrize("provider", MODELS)


def using(model, work, heard=None):
    async def go():
        streaming.listener.set(None if heard is None else lambda words: heard.append(words.text))
        async with aclosing(Gateway.plain(synergy.Settings.load(model=model))) as gateway:
            with streaming.speaking("Ann"):
                return await work(gateway), gateway.account.usage

    return asyncio.run(go())


def write(gateway):
    return gateway.write("response", ASKED, 100)


def writers(model, /, **role):
    return synergy.build_team(
        problem="We must pick a port.",
        roles={"ann": {"title": "writer", **role}},
        phases=[{"name": "note", "goal": "Write a note.", "members": "ann"}],
        decision=None,
        settings=synergy.Settings.load(model=model),
    )


def stored(folder):
    return b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())


@every
@pytest.mark.parametrize("streams", [False, True])
def test_prose_has_no_thought_and_is_counted_and_priced(wires, dead_proxy, provider, streams):
    heard = [] if streams else None
    text, usage = using(MODELS[provider], write, heard)
    assert (text, usage.prompt_tokens, usage.completion_tokens) == ("Oban is the port.", 20000, 300)
    # Dollars a million: fresh prompt, cached prompt, and reply.
    rates = {"anthropic": (3, 0.3, 15), "gemini": (0.3, 0.03, 2.5), "azure": (2.5, 1.25, 10)}
    rates |= {"bedrock": (3.3, 0.33, 16.5), "ollama": (0, 0, 0)}
    fresh, cached, out = rates[provider]
    assert usage.cost == pytest.approx((5000 * fresh + 15000 * cached + 300 * out) / 1e6)
    if streams:
        shown = list(filter(None, heard))
        assert len(set(shown)) == 4 and all(map(text.startswith, shown)) and heard[-1] is None
    assert len(wires.sent) == 1


@pytest.mark.parametrize("provider", ["anthropic", "gemini", "azure", "bedrock"])
def test_a_key_in_dotenv_is_the_one_that_is_sent(wires, provider, monkeypatch, tmp_path):
    names = [name for name, value in environment("").items() if value in (KEY, "AKIANOTREAL")]
    (tmp_path / ".env").write_text("".join(f"{name}=saved-{name}\n" for name in names))
    for name in names:
        monkeypatch.delenv(name)
    using(MODELS[provider], write)
    sent = re.findall(r"saved-([A-Z]+)", json.dumps(wires.sent[0].headers))
    assert set(sent) == {"AWS" if provider == "bedrock" else provider.upper()}


@every
def test_a_schema_goes_natively(wires, provider):
    assert (
        using(MODELS[provider], lambda g: g.choose("port", ASKED, ["Oban", "Leith"]))[0] == "Oban"
    )
    assert [s.schema["properties"]["answer"]["enum"] for s in wires.sent] == [["Oban", "Leith"]]
    assert "follows this schema" not in wires.sent[0].text


@every
def test_the_model_is_told_of_a_schemas_limits(wires, provider):
    ports = Annotated[list[Annotated[str, Field(max_length=29)]], Field(min_length=2, max_length=7)]
    wanted = shape("Ports", ports=ports, depth=Annotated[int, Field(ge=11, le=83)])
    wires.script = lambda sent: Reply(json.dumps({"ports": ["Oban", "Leith"], "depth": 12}))
    assert using(MODELS[provider], lambda g: g.fill("ports", ASKED, wanted, 100))[0].depth == 12
    told = re.findall(r"(m\w+)\W+(\d+)", json.dumps(wires.sent[0].schema))
    limits = {"minItems": "2", "maxItems": "7", "maxLength": "29", "minimum": "11", "maximum": "83"}
    assert dict(told) == limits


@pytest.mark.parametrize("provider", ["anthropic", "gemini"])
def test_a_reply_that_names_the_closing_tag_keeps_its_start(wires, provider):
    said = "Qwen ends its thought with </think> and then answers."
    wires.script = lambda sent: Reply(said)
    assert using(MODELS[provider], write, [])[0] == said


def test_a_name_in_crewais_form_gets_ours_as_a_hint():
    with pytest.raises(InputError, match="Did you mean anthropic:claude-sonnet-4-5"):
        providers.parts("anthropic/claude-sonnet-4-5")


@every
@pytest.mark.parametrize("streams", [False, True])
def test_a_tool_loop_sends_signatures_back_to_their_own_model_only(wires, provider, streams):
    heard = [] if streams else None
    wires.script = lambda sent: None if wires.sent[1:] else Reply(call=("tide", {"port": "Oban"}))
    reply, _ = using(MODELS[provider], lambda g: g.act("response", ASKED, [TIDE], 100), heard)
    assert [(c.name, c.arguments) for c in reply.calls] == [("tide", {"port": "Oban"})]
    reply = Completion.model_validate_json(reply.model_dump_json())
    later = [*ASKED, reply.message, ToolMessage("At noon.", tool_call_id=reply.calls[0].id)]
    for model in (MODELS[provider], "anthropic:claude-haiku-4-5"):
        said, _ = using(model, lambda g: g.act("response", later, [TIDE], 100, must_answer=True))
        assert said.text == "Oban is the port."
    first, own, other = wires.sent
    assert "High tide." in first.text and "At noon." in own.text
    assert (SIGNATURE in own.text) == (provider in SIGNING)
    assert SIGNATURE not in other.text and "SECRETDRAFT" not in other.text


@pytest.mark.parametrize("provider", ["anthropic", "bedrock"])
def test_the_stable_start_and_a_tool_loop_are_marked_for_the_cache(wires, provider):
    using(MODELS[provider], write)
    using(MODELS[provider], lambda g: g.act("response", ASKED, [TIDE], 100))
    once, loop = wires.sent
    assert "cache" in json.dumps(once.body["system"]) and once.text.count("cache") == 1
    assert loop.text.count("cache") > 1


@every
def test_thought_that_fills_the_cap_gets_more_room(wires, provider):
    wires.script = lambda sent: Reply("Oban", cut=True) if sent.cap < 6000 else None
    assert using(MODELS[provider], write)[0] == "Oban is the port."


@every
def test_a_busy_provider_is_tried_again_and_a_refused_key_is_not(wires, provider):
    def error(status):
        said = f"No, {KEY}." if provider != "ollama" else "No."
        return Raw(status, {"error": {"code": status, "message": said}, "message": said})

    wires.script = lambda sent: None if wires.sent[2:] else error(429)
    assert using(MODELS[provider], write)[1].calls == 1 and len(wires.sent) == 3
    wires.script = lambda sent: error(401)
    with pytest.raises(ModelError, match="refused the key") as raised:
        using(MODELS[provider], write)
    assert KEY not in str(raised.value) and len(wires.sent) == 4


@every
def test_a_provider_that_is_down_is_one_line(wires, provider):
    wires.close()
    with pytest.raises(ModelError, match="Cannot reach"):
        using(MODELS[provider], write)


def test_ollama_gets_a_context_that_fits_and_keeps_it(wires):
    async def work(gateway):
        for words in (10, 16000, 10):
            await gateway.write("response", [HumanMessage("port " * words)], 100)

    using(MODELS["ollama"], work)
    assert [sent.find("num_ctx") for sent in wires.sent] == [16384, 32768, 32768]


@every
def test_a_signature_survives_a_pause_and_no_key_is_stored(wires, provider, tmp_path):
    @synergy.side_effects
    @tool
    def book(port: str, id: Annotated[str, InjectedToolCallId]) -> str:
        """Book a berth."""
        return f"Booked at {port}."

    def script(sent):
        if not sent.schema and "Booked at Oban" not in sent.text:
            return Reply(call=("book", {"port": "Oban"}))

    wires.script = script
    run = writers("openai:unused", model=MODELS[provider], tools=[book]).start()
    assert run.wait().status == "waiting"
    result = run.resume(approve=True).wait()
    assert (result.status, result.output) == ("finished", "Oban is the port.")
    assert (SIGNATURE in wires.sent[1].text) == (provider in SIGNING)
    report = result.report.read_text()
    assert result.usage.price in report and "SECRETDRAFT" not in report + result.model_dump_json()
    assert KEY.encode() not in stored(tmp_path)


def test_langchains_names_are_taken_and_bad_ones_are_explained(wires, monkeypatch):
    def name(model):
        return providers.checked_name(model, synergy.Settings.load())

    given = ["google_genai:g", "azure_openai:a", "bedrock_converse:b:0", "Anthropic:c"]
    assert list(map(name, given)) == ["gemini:g", "azure:a", "bedrock:b:0", "anthropic:c"]
    with pytest.raises(InputError, match="Did you mean anthropic:claude"):
        name("antropic:claude")
    monkeypatch.delenv("GEMINI_API_KEY")
    with pytest.raises(InputError, match="needs GEMINI_API_KEY"):
        name("gemini:g")
    monkeypatch.setitem(sys.modules, "langchain_aws", None)
    with pytest.raises(InputError, match=re.escape("pip install 'synergy-mas[bedrock]'")):
        writers("azure:a", model="bedrock:b").start()
    assert not wires.sent and not synergy.list_runs()


def test_bedrock_without_a_region_says_so(wires, monkeypatch):
    monkeypatch.delenv("AWS_REGION")
    with pytest.raises(InputError, match="AWS_REGION") as raised:
        using(MODELS["bedrock"], write)
    assert KEY not in str(raised.value)


def test_a_chat_model_object_keeps_its_settings_and_is_not_stored(wires, tmp_path):
    from langchain_anthropic import ChatAnthropic
    from langchain_openai import ChatOpenAI

    thinking = {"type": "enabled", "budget_tokens": 20000}
    claude = ChatAnthropic(model="claude-sonnet-4-5", base_url=wires.url, thinking=thinking)
    for _ in range(2):  # Each run has an event loop of its own.
        run = writers(claude).start()
        result = run.wait()
        assert (result.status, result.model) == ("finished", "python:ChatAnthropic/" + claude.model)
    assert result.usage.cost > 0 and len(wires.sent) == 2 * result.usage.calls
    assert all(s.cap > 20000 and "temperature" not in s.body for s in wires.sent)
    gpt = ChatOpenAI(model="gpt-4o", base_url=f"{wires.url}/v1", api_key=KEY, temperature=0.9)
    assert writers(claude, model=gpt).start().wait().status == "finished"
    assert wires.sent[-1].body["temperature"] == 0.9
    assert KEY.encode() not in stored(tmp_path)
    with pytest.raises(InputError, match="given in Python"):
        synergy.open_run(writers(claude).start().id).resume(max_turns=5)
    with pytest.raises(InputError, match="not a int"):
        synergy.Settings(model=3)


class Parrot(BaseChatModel):
    """It has neither tools nor structured output."""

    says: str
    _llm_type = "parrot"

    def _generate(self, messages, stop=None, run_manager=None):
        text = '{"answer": "Leith"}' if "follows this schema" in messages[-1].text else self.says
        return ChatResult(generations=[ChatGeneration(message=AIMessage(text))])


class Tide(BaseTool):
    name: str = "tide"
    description: str = "High tide."

    def _run(self, port: str) -> str:
        return f"Noon at {port}."


def test_a_chat_model_of_any_class_works():
    own, other = Parrot(says="Take Oban."), Parrot(says="Take Leith.")
    assert using(own, lambda g: g.choose("port", ASKED, ["Oban", "Leith"]))[0] == "Leith"
    result = writers(own, model=other).start().wait()
    assert (result.output, result.usage.cost) == ("Take Leith.", None)
    assert "price unknown" in result.report.read_text()


def test_a_langchain_tools_class_is_a_tool(wires):
    wires.script = lambda sent: None if wires.sent[1:] else Reply(call=("tide", {"port": "Oban"}))
    writers("azure:gpt-4o", tools=[Tide]).start().wait()
    assert "Noon at Oban." in wires.sent[1].text


def test_a_limit_on_cost_stops_the_run_and_can_be_raised(wires, cli, write):
    phases = [{"name": n, "goal": "Write.", "members": "ann"} for n in "abc"]
    phases[1]["needs"], phases[2]["needs"] = ["a"], ["b"]
    team = {"problem": "Pick a port.", "roles": {"ann": {"title": "writer"}}, "phases": phases}
    file = write("team.yaml", json.dumps(team | {"decision": None, "limits": {"cost": 0.1}}))
    done = cli("run", file, "--model", "azure:gpt-4o", "--id", "r")
    spent = synergy.open_run("r").result().usage.cost
    assert done.exit_code == 1 and 0 < spent <= 0.1 and "cost limit: $0.0" in done.stderr
    done = cli("resume", "r", "--max-cost", 5)
    usage = synergy.open_run("r").result().usage
    assert done.exit_code == 0 and f"tokens, ${usage.cost:.2f}." in done.output
    assert usage.cost == pytest.approx(usage.calls * 0.03425)


def test_a_limit_on_cost_that_cannot_be_kept_is_refused(wires):
    for team in (writers("openai:mine"), writers("azure:gpt-4o", model="openai:mine")):
        with pytest.raises(InputError, match="price of openai:mine is unknown"):
            team.start(max_cost=1)
    for bad in (0, -1, float("nan")):
        with pytest.raises(InputError, match="above 0"):
            writers("azure:gpt-4o").start(max_cost=bad)
    assert not wires.sent


@pytest.mark.parametrize("is_able", [True, False])
def test_doctor_tries_a_schema_a_tool_and_the_context(wires, is_able):
    def script(sent):
        if is_able and (code := re.search(r"The code is (\w+)", sent.text)):
            return Reply(code[1])
        return Reply(call=("tide", {"port": "Oban"})) if is_able and sent.find("tools") else None

    wires.script = script
    checks = list(doctor._model_checks(synergy.Settings.load(model=MODELS["anthropic"])))
    status = "ok" if is_able else "warning"
    found = {check.name: check.status for check in checks}
    assert found == {"model": "ok", "tool call": status, "context": status, "price": "ok"}
    assert checks[-1].detail == "$3.00 a million tokens in, and $15.00 out."


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_replies_at_once_stream_to_a_terminal_and_not_to_stdout(wires, write):
    import pty

    roles = {name: {"title": "writer"} for name in ("ann", "bo")}
    phases = [{"name": name, "goal": "Write.", "members": name, "needs": []} for name in roles]
    team = {"problem": "Pick a port.", "roles": roles, "phases": phases, "decision": None}
    command = [*SYNERGY, "run", write("team.yaml", json.dumps(team)), "--model", "ollama:qwen3"]
    ours, theirs = pty.openpty()
    env = os.environ | {"TERM": "xterm", "COLUMNS": "80", "LINES": "24"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=theirs, env=env) as process:
        os.close(theirs)
        shown = b""
        with open(ours, "rb", buffering=0) as terminal, suppress(OSError):
            while more := terminal.read(4096):
                shown += more
        assert process.stdout.read() == b"Oban is the port.\n"
    assert b"Ann is writing..." in shown and b"Bo is writing..." in shown
    assert b"Oban\x1b" in shown and b"SECRETDRAFT" not in shown
