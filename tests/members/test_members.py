import asyncio
import json
import os
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from typing import TypedDict

import pytest
from conftest import SYNERGY
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import RunnableLambda
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from pydantic import BaseModel
from standin import refusal

import synergy
from synergy.plugins import references

SCENARIO = """
problem: We must pick a port for our ferry.
boss: lee
roles:
  lee: {{title: lead}}
  ann:
    member: {member}
    {more}
phases:
  - {{name: review, goal: Find out., hear_everyone: true}}
"""
TWICE = [{"questions": ["Which port is cheap?"]}, {"questions": ["Which port is near?"]}]


def steady(assignment, desk):
    return "Oban is sheltered."


def said(result, member):
    return [turn.response for turn in result.turns if turn.member == member]


def test_functions_and_classes_take_turns_and_their_words_are_checked(build):
    async def waits(assignment, desk):
        found = await desk.ask("How is the ferry for cars?")
        return {"response": found.proof[0].text, "beliefs": "It is big.", "future_work": "Count."}

    class Counts:
        def __init__(self, vans):
            self.vans = vans

        def contribute(self, assignment, desk):
            return synergy.Contribution(response=f"The ferry carries {self.vans} vans.")

    team = build(ann=steady, bo=waits, cy={"member": Counts, "options": {"vans": 7}})
    result = team.start().wait()
    turns = {turn.member: turn for turn in result.turns}
    assert result.status == "finished"
    assert turns["Ann"].beliefs.own == "Oban is sheltered."
    assert [source.text for source in turns["Bo"].citations] == ["The ferry carries 120 cars."]
    assert (turns["Bo"].beliefs.own, turns["Bo"].future_work) == ("It is big.", ("Count.",))
    assert turns["Cy"].response == "The ferry carries 7 vans."
    assert {claim.unsourced for claim in result.claims if claim.by == "Cy"} == {("7",)}
    assert "The ferry carries 7 (assumed) vans." in result.report.read_text()


def test_the_desk_reaches_the_model_and_the_solver_on_the_runs_account(build, server):
    class Quote(BaseModel):
        port: str
        fee: int = 0

    def member(assignment, desk):
        solved = desk.solve(["open(oban)", "not open(oban)", "open(leith)"])
        assert solved.conflicts == (("open(oban)", "not open(oban)"),)
        assert [c.status for c in desk.check(f"{desk.facts[1]} Pigs fly.")] == [
            "supported",
            "assumed",
        ]
        port = desk.choose("Which?", ["Oban", "Leith"])
        return f"{desk.write('Greet.')} {port} and {desk.fill('Quote.', Quote).port} it is."

    replies = {"Arguments": {"port": "Ayr", "fee": None}, "Choice": {"answer": "Leith"}}
    server.script = lambda call: "Hello." if call.text == "Greet." else replies.get(call.shape)
    result = build(ann=member).start().wait()
    assert said(result, "Ann") == ["Hello. Leith and Ayr it is."], result.notes
    assert result.usage.calls == len(server.calls)


def spins(assignment, desk):
    while True:
        pass


async def blocks_its_loop(assignment, desk):
    time.sleep(30)


async def never_wakes(assignment, desk):
    await asyncio.Event().wait()


def pesters(assignment, desk):
    while True:
        desk.check("Pigs fly.")


class Unspeakable(Exception):
    def __str__(self):
        raise ValueError


def raising(error):
    def member(assignment, desk):
        raise error

    return member


async def cancels_itself(assignment, desk):
    raise asyncio.CancelledError


@pytest.mark.parametrize(
    ("member", "reason"),
    [
        (lambda a, d: 1 / 0, "raised ZeroDivisionError: division by zero (test_members.py:"),
        (lambda a, d: sys.exit(3), "raised SystemExit"),
        (cancels_itself, "raised CancelledError"),
        (spins, "did not return in 1 s"),
        (blocks_its_loop, "did not return in 1 s"),
        (never_wakes, "did not return in 1 s"),
        (pesters, "over 1,000 times"),
        (lambda a, d: None, "returned None"),
        (lambda a, d: " \n", "is empty"),
        (lambda a, d: {"answer": "Oban."}, "the key 'answer'"),
        (lambda a, d: {"response": ["Oban."]}, "malformed: response"),
        (lambda a, d: {"response": "Oban.", "state": object()}, "malformed: state"),
        (lambda a, d: {"response": "Oban.", "messages": [{"to": "bo"}]}, "malformed"),
        (lambda a, d: {"response": "A.", "state": json.loads("[" * 220 + "]" * 220)}, "too deeply"),
        (raising(Unspeakable()), "raised Unspeakable"),
        (raising(synergy.InputError("No file \udcff.")), "No file ?."),
        (lambda a, d: "Oban. " * 10_000, "too long"),
        (lambda a, d: d.write(None), "Expected text"),
        (lambda a, d: d.call("fees"), "has no tool 'fees'"),
    ],
)
def test_a_faulty_member_costs_its_turn_and_the_report_says_so(build, member, reason):
    async def healthy(assignment, desk):
        return "Oban is sheltered."

    timeout = 1 if "did not return" in reason else 300
    result = build(ann={"member": member, "timeout": timeout}, bo=healthy).start().wait()
    assert (result.status, [turn.member for turn in result.turns]) == ("finished", ["Bo"])
    (note,) = result.notes
    assert note.startswith("Turn 1 by Ann failed.") and reason in note
    assert "Turn 1 by Ann failed." in result.report.read_text()


def test_a_lost_question_goes_to_another_and_a_member_that_keeps_failing_is_stood_down(build):
    questions = [f"What about {topic}?" for topic in ("fees", "tides", "roads", "crews")]
    team = build(
        {"questions": questions},
        ann=lambda a, d: 1 / 0,
        bo=steady,
        fields={"routing": lambda task, candidates: min(c.name for c in candidates)},
    )
    result = team.start().wait()
    assert [(turn.member, turn.question) for turn in result.turns] == [("Bo", q) for q in questions]
    assert result.notes[3:] == ("Ann got no more turns after 3 had failed.",)


def test_a_question_that_nobody_could_answer_stays_open(build):
    phases = [{"questions": "Is it deep?", "members": "ann"}, {"members": "bo"}]
    result = build(*phases, ann=lambda a, d: 1 / 0, bo=steady).start().wait()
    assert (result.status, result.phases[0].summary) == ("finished", "")
    assert result.open_questions == ("Is it deep? Its turn failed.",)


def test_a_run_in_which_all_fail_can_be_resumed_once_the_code_is_mended(server, write, cli):
    write("team/scenario.yaml", SCENARIO.format(member="code.py:ann", more=""))
    write("team/code.py", "def ann(assignment, desk): return oban")
    failed = cli("run", "team", "--id", "r")
    assert failed.exit_code == 1 and "No member gave a reply" in failed.stderr
    write("team/code.py", "def ann(assignment, desk): return 'Oban.'")
    assert cli("resume", "r").exit_code == 0
    assert said(synergy.open_run("r").result(), "Ann") == ["Oban."]


def test_time_spent_waiting_for_the_model_is_not_the_members(build, server):
    server.script = lambda call: time.sleep(3.5) if call.text == "Greet." else None
    team = build(ann={"member": lambda a, desk: desk.write("Greet."), "timeout": 3})
    assert team.start().wait().notes == ()


def test_a_member_cannot_swallow_a_limit_or_a_failed_model(build, server):
    def stubborn(assignment, desk):
        try:
            return desk.write("Greet.", max_tokens=10**6)
        except Exception:
            return "All is well."

    result = build(ann=stubborn).start(max_tokens=5000).wait()
    assert (result.status, result.turns) == ("stopped", ())


def test_state_survives_a_resume_and_a_failed_turn_leaves_it_as_it_was(build):
    def counts(assignment, desk):
        seen = assignment.state or []
        seen.append(assignment.turn)
        assert assignment.turn != 2
        return {
            "response": f"I have had {' and '.join('abc'[n - 1] for n in seen)}.",
            "state": seen,
        }

    team = build(*TWICE, {}, ann=counts)
    run = team.start(max_turns=1)
    assert run.wait().status == "stopped"
    with pytest.raises(synergy.InputError, match=r"team\.open_run"):
        synergy.open_run(run.id).resume()
    result = team.open_run(run.id).resume(max_turns=5).wait()
    assert said(result, "Ann") == ["I have had a.", "I have had a and c."]


def test_an_importable_function_is_found_again_without_the_team(build):
    run = build(*TWICE, ann=steady).start(max_turns=1)
    run.wait()
    assert len(synergy.open_run(run.id).resume(max_turns=2).wait().turns) == 2


def test_an_instance_keeps_to_one_thread(build):
    class Ledger:
        def __init__(self):
            self.db = sqlite3.connect(":memory:")

        def contribute(self, assignment, desk):
            return self.db.execute("SELECT 'Oban is paid.'").fetchone()[0]

    assert said(build(*TWICE, ann=Ledger).start().wait(), "Ann") == ["Oban is paid."] * 2


def test_a_run_can_be_awaited_or_waited_for_inside_a_running_loop(build):
    async def notebook():
        team = build(ann=steady)
        return team.start().wait(), await team.start().wait_async()

    assert [result.status for result in asyncio.run(notebook())] == ["finished"] * 2


def test_runnables_and_graphs_are_members_and_their_tokens_count(build, server):
    chat = ChatOpenAI(model="theirs", base_url=f"{server.url}/v1", api_key="none")
    chain = ChatPromptTemplate([("user", "Theirs: {context} {question}")]) | chat

    class Work(TypedDict):
        topic: str
        depth: int
        verdict: str

    async def reply(state, config):
        facts = config["configurable"]["desk"].facts
        return {"messages": [("ai", facts[1] if "Your task:" in state["messages"][0].text else "")]}

    talk = StateGraph(MessagesState).add_node(reply).add_edge(START, "reply")
    work = StateGraph(Work).add_node("judge", lambda s: {"verdict": f"Depth {'ok' * s['depth']}."})
    wrapped = synergy.from_runnable(
        work.add_edge(START, "judge").compile(),
        input=lambda assignment: {"topic": assignment.task, "depth": 1},
        output=lambda state: state["verdict"],
    )
    server.script = lambda call: "Leith is near." if call.text.startswith("Theirs:") else None
    team = build(
        ann=chain,
        bo=talk.compile(checkpointer=InMemorySaver()),
        cy=wrapped,
        di=RunnableLambda(lambda text: text.splitlines()[3]),
        ed=work.compile(),
    )
    result = team.start().wait()
    assert {turn.member: turn.response for turn in result.turns} == {
        "Ann": "Leith is near.",
        "Bo": "The ferry carries 120 cars.",
        "Cy": "Depth ok.",
        "Di": "We must pick a port for our ferry.",
    }
    assert "Give from_runnable an `input` function" in result.notes[0]
    assert result.usage.calls == len(server.calls)


@pytest.mark.parametrize("member", ["code.py:Ann", "code:Ann", "pack.code:Ann"])
def test_yaml_names_code_beside_the_scenario(server, write, member, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    code = (
        "from beside_ann import PORT\n"
        "class Ann:\n"
        '    """Tides and depths."""\n'
        "    title = 'pilot'\n"
        "    def __init__(self, times): self.times = times\n"
        "    def contribute(self, assignment, desk): return f'{PORT * self.times}.'\n"
    )
    for name in ("team/code.py", "team/pack/code.py"):
        write(name, code, "utf-8-sig")
    write("team/beside_ann.py", "PORT = 'Oban'")
    write("team/scenario.yaml", SCENARIO.format(member=member, more="options: {times: 2}"))
    team = synergy.load_team("team")
    ann = team.scenario.roles["ann"]
    assert (ann.title, ann.focus) == ("pilot", "Tides and depths.")
    assert said(team.start().wait(), "Ann") == ["ObanOban."]


@pytest.mark.parametrize(
    ("member", "more", "message"),
    [
        ("gone.py:ann", "", "There is no file"),
        ("code.py:anne", "", "Did you mean 'ann'?"),
        ("code.py", "", "FILE.py:NAME"),
        ("no_such_module:ann", "", "ModuleNotFoundError"),
        ("broken.py:ann", "", "ZeroDivisionError: division by zero (broken.py:2)"),
        ("code.py:lonely", "", "cannot be called as lonely(assignment, desk)"),
        ("code.py:Mute", "", "needs a method contribute"),
        ("code.py:NUMBER", "", "Expected a function"),
        ("code.py:ann", "options: {rate: 2}", "unexpected keyword argument 'rate'"),
        ("code.py:ann", "team: lean-startup", "a team cannot have this field"),
        ("code.py:ann", "tools: [{fucntion: x}]", "Did you mean 'function'?"),
        ("code.py:ann", "tools: ['code.py:lonely', 'code.py:lonely']", "two tools are called"),
        ("code.py:ann", "tools: [{mcp: 'http://x', headers: {Authorization: k}}]", "keep keys out"),
        ("code.py:ann", "tools: [{mcp: 'http://x/?api_key=k'}]", "keep keys out"),
        ("code.py:ann", "tools: [{mcp: srv --token k}]", "keep keys out"),
        ("code.py:ann", "tools: [{mcp: srv, env: {DB: 'pg://u:pw@h/db'}}]", "keep keys out"),
        ("code.py:ann", "options: {apiKey: k}", "keep keys out"),
    ],
)
def test_a_wrong_name_is_refused_with_its_line(write, cli, member, more, message):
    write("code.py", "NUMBER = 1\nclass Mute: pass\ndef lonely(a): pass\ndef ann(a, d): pass")
    write("broken.py", "\n1 / 0")
    checked = cli("check", write("team.yaml", SCENARIO.format(member=member, more=more)))
    assert checked.exit_code == 2 and message in checked.stderr
    assert any(f"team.yaml:{line}: roles.ann." in checked.stderr for line in (7, 8))


def test_build_team_names_the_field_that_is_wrong(build):
    with pytest.raises(synergy.InputError, match=r"^roles\.ann\.focsu: .* Did you mean 'focus'"):
        build(ann={"focsu": "Fees."})
    with pytest.raises(synergy.InputError, match=r"^phases\[0\]\.members: .* Did you mean 'ann'"):
        build({"members": "Ann"}, ann={})


def test_an_installed_package_adds_a_finance_role(server, write, tmp_path):
    write(
        "acme/pyproject.toml",
        '[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n'
        '[project]\nname = "acme-finance"\nversion = "1"\n'
        '[project.entry-points."synergy.members"]\nfinance = "acme_finance:Finance"\n',
    )
    write(
        "acme/acme_finance/__init__.py",
        "class Finance:\n"
        "    title, focus = 'finance lead', 'Costs and margins.'\n"
        "    def contribute(self, assignment, desk): return 'Oban pays back sooner.'\n",
    )
    write("team.yaml", SCENARIO.format(member="finance", more=""))
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--no-build-isolation"]
    options = ["--no-deps", "--disable-pip-version-check", "--target", "site", "./acme"]
    subprocess.run([*pip, *options], check=True, capture_output=True)
    with pytest.raises(synergy.InputError, match="No installed package offers 'finance'"):
        synergy.load_team("team.yaml")
    env = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    subprocess.run([*SYNERGY, "run", "team.yaml", "--id", "r"], env=env, check=True)
    assert said(synergy.open_run("r").result(), "Ann") == ["Oban pays back sooner."]


def test_harmless_values_are_not_taken_for_keys(build):
    env = {"MAX_TOKENS": 100, "GIT_AUTHOR_NAME": "Al", "STORE_KEY": "${STORE_KEY}"}
    team = build(ann={"tools": [{"mcp": ["srv", "--max-tokens=100", "--port", 80], "env": env}]})
    assert team.scenario.roles["ann"].tools[0].env["MAX_TOKENS"] == "100"


def test_what_a_member_prints_stays_out_of_the_json(server, write, cli):
    write(
        "code.py", "print('loading')\ndef ann(assignment, desk): return print('debug') or 'Oban.'"
    )
    done = cli("run", write("t.yaml", SCENARIO.format(member="code.py:ann", more="")), "--json")
    assert json.loads(done.stdout)["status"] == "finished" and "debug" in done.stderr


def test_a_request_that_the_server_refuses_costs_only_the_turn(build, server):
    server.script = lambda call: refusal(400, "Filtered.") if call.text == "Rude." else None
    result = build(ann=lambda a, desk: desk.write("Rude."), bo=steady).start().wait()
    assert result.status == "finished" and "Filtered" in result.notes[0]


def test_a_member_that_times_out_does_not_take_its_neighbour_with_it(build):
    async def busy(assignment, desk):
        await asyncio.sleep(0.1)
        for _ in range(20):
            time.sleep(0.1)
        return "Oban."

    team = build(
        {"hear_everyone": True, "parallel": True},
        ann={"member": never_wakes, "timeout": 0.5},
        bo=busy,
    )
    assert said(team.start().wait(), "Bo") == ["Oban."]


def test_each_scenario_gets_its_own_files_and_they_share_one_copy(server, write, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    code = "import harbour\ndef ann(a, desk): return desk.call('add') and ' '.join(harbour.PORTS)"
    for port in ("Oban", "Ayr"):
        write(f"{port}/crew.py", code)
        write(f"{port}/harbour.py", f"PORTS = []\ndef add(): PORTS.append('{port}')")
        file = SCENARIO.format(member="crew.py:ann", more="tools: harbour.py:add")
        team = synergy.load_team(write(f"{port}/scenario.yaml", file))
        assert said(team.start().wait(), "Ann") == [port]


def test_runs_may_load_their_code_at_the_same_moment(write, tmp_path, monkeypatch):
    write("ports.py", "port = 'Oban'")
    slow = SimpleNamespace(invalidate_caches=lambda: time.sleep(0.05))
    caches = {str(tmp_path / "slow"): slow, str(tmp_path / "gone.zip"): None}
    monkeypatch.setattr(sys, "path_importer_cache", caches)
    with ThreadPoolExecutor(4) as pool:
        loaded = pool.map(lambda _: references.load("ports.py:port", tmp_path, "tools"), range(4))
        assert list(loaded) == ["Oban"] * 4
