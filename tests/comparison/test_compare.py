import csv
import hashlib
import json
import signal
import subprocess
import threading
import time

import pytest
from bs4 import BeautifulSoup
from conftest import SYNERGY
from standin import Raw, completion, refusal

import synergy
from synergy.comparison import statistics


@pytest.fixture
def suite(write):
    rows = [
        {
            "id": n,
            "question": f"Item {n}?",
            "options": ["Yes", "No"],
            "answer": "No" if n else "Yes",
        }
        for n in range(10)
    ]
    return write("s.jsonl", "\n".join(map(json.dumps, rows)))


def test_the_json_holds_the_contract_and_where_it_came_from(cli, server, suite):
    server.script = lambda call: None if call.schema else "Answer: No"
    done = cli("compare", "--suite", suite, "--systems", "direct, cot", "--seed", 4, "--json")
    result = json.loads(done.stdout)
    direct, cot = result["systems"].values()
    assert (done.exit_code, direct["n"], direct["accuracy"], cot["accuracy"]) == (0, 10, 0.1, 0.9)
    assert direct["calls"] + cot["calls"] == len(server.calls) == 20
    sent = sum(len(call.text) // 4 for call in server.calls)
    assert direct["prompt_tokens"] + cot["prompt_tokens"] == sent
    assert [pair["verdict"] for pair in result["pairs"]] == ["cot is better"]
    assert result["data_sha256"] == hashlib.sha256(suite.read_bytes()).hexdigest()
    assert (result["model"], result["seed"], result["format"]) == ("openai:stand-in", 4, 2)
    assert "20/20 done, about" in done.stderr
    with open(result["json_file"]) as stored:
        assert json.load(stored) == result
    table = cli("compare", "--suite", suite, "--systems", "direct,cot", "--limit", 4).stdout
    assert "no difference shown" in table and "3/4" in table


def test_intervals_and_tests_match_worked_values():
    assert statistics.wilson(15, 20) == pytest.approx((0.5313, 0.8881), abs=1e-4)
    right = {"a": [True] * 6 + [False] * 14, "b": [False] * 20}
    (pair,) = statistics.pairs(right)
    assert (pair.p_value, pair.difference, pair.verdict) == (2 / 2**6, 0.3, "a is better")
    assert pair.ci95 == pytest.approx((0.0480, 0.4974), abs=1e-4)
    # The same lead could be luck once it is the best of three pairs.
    three = statistics.pairs(right | {"c": [False] * 20})
    assert [pair.p_adjusted for pair in three] == [3 * 2 / 2**6, 3 * 2 / 2**6, 1]
    assert {pair.verdict for pair in three} == {"no difference shown"}


def test_failures_and_unreadable_answers_are_wrong_and_shown_apart(server, suite):
    replies = {"Item 1?": refusal(500, "down"), "Item 2?": "Perhaps", "Item 3?": refusal(400, "no")}
    server.script = lambda call: next((r for q, r in replies.items() if q in call.text), "No")
    direct = synergy.compare(suite=suite, systems=["direct"]).systems["direct"]
    assert (direct.n, direct.accuracy, direct.failed, direct.unreadable) == (10, 0.6, 2, 1)


def test_an_outage_stops_the_comparison_and_the_next_goes_on(cli, server, suite):
    server.script = lambda call: refusal(503, "down") if len(server.calls) > 4 else None
    command = ("compare", "--suite", suite, "--systems", "direct", "--concurrency", 1, "--json")
    failed = cli(*command)
    assert failed.exit_code == 1 and "again to go on" in failed.stderr
    server.script = lambda call: None
    direct = json.loads(cli(*command).stdout)["systems"]["direct"]
    assert (direct["calls"], direct["cached_calls"], direct["failed"]) == (6, 4, 0)


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_comparison_repeats_no_finished_call(server, suite, release, blow):
    stuck = threading.Event()

    def script(call):
        if len(server.calls) == 4:
            stuck.set()
            release.wait()

    server.script = script
    options = ["--suite", suite, "--systems", "direct", "--concurrency", "1"]
    with subprocess.Popen([*SYNERGY, "compare", *options], stderr=subprocess.PIPE) as process:
        assert stuck.wait(120)
        process.send_signal(blow)
        assert (b"same command" in process.stderr.read()) == (blow == signal.SIGINT)
    direct = synergy.compare(suite=suite, systems=["direct"]).systems["direct"]
    assert (direct.calls, direct.cached_calls) == (7, 3)


def test_a_repeat_costs_nothing_and_does_not_pass_for_speed(cli, server, suite):
    server.script = lambda call: time.sleep(0.05)
    first, again = (
        synergy.compare(suite=suite, systems=["direct"]).systems["direct"] for _ in "12"
    )
    assert (again.calls, again.prompt_tokens, again.cached_calls) == (0, 0, 10)
    assert again.tokens_per_item == first.tokens_per_item and again.seconds >= 0.5
    for more, calls in ((["--no-cache"], 20), (["--model", "openai:other"], 30)):
        cli("compare", "--suite", suite, "--systems", "direct", *more)
        assert len(server.calls) == calls


def test_concurrency_is_used_and_bounded(server, suite):
    together, running, seen = threading.Barrier(3, timeout=60), [], []

    def script(call):
        running.append(call)
        seen.append(len(running))
        together.wait()
        running.remove(call)

    server.script = script
    result = synergy.compare(suite=suite, systems=["direct"], limit=9, concurrency=3)
    assert max(seen) == 3 and result.systems["direct"].failed == 0


def test_a_function_that_exits_fails_its_item_and_no_more(server, suite):
    def quits(task, model):
        raise SystemExit

    async def interrupts(task, model):
        raise KeyboardInterrupt

    systems = synergy.compare(suite=suite, limit=2, systems=[quits, interrupts]).systems
    assert [system.failed for system in systems.values()] == [2, 2]


def test_many_plain_functions_at_once_do_not_starve_the_client(server):
    together = threading.Barrier(40, timeout=60)

    def mine(task, model):
        together.wait()
        return model(task.prompt())

    server.script = lambda call: "Yes"
    result = synergy.compare(suite="policies", limit=40, systems=[mine], concurrency=40)
    assert (result.systems["mine"].calls, result.systems["mine"].failed) == (40, 0)


def test_equal_requests_made_at_once_get_the_reply_that_a_repeat_will_find(server, write):
    together, replies = threading.Barrier(2, timeout=60), ["Yes", "No"]
    server.script = lambda call: replies[together.wait()]
    suite = write("s.csv", "question,options,answer\n" + "Well?,Yes|No,Yes\n" * 2)
    first, again = (synergy.compare(suite=suite, systems=["direct"]) for _ in "12")
    assert first.systems["direct"].correct == again.systems["direct"].correct != 1


def test_a_chain_that_reaches_its_cap_is_noted(server, suite):
    cut = Raw(body=completion("First we look. Then we", 10, "length"))
    server.script = lambda call: None if call.schema else cut
    notes = synergy.compare(suite=suite, systems=["cot"], limit=2).systems["cot"].notes
    assert notes == {"The reasoning was cut at its cap on tokens.": 2}


def test_text_stays_text_in_the_page_the_spreadsheet_and_the_terminal(cli, server, write):
    nasty = "=1+1;=2 </div><script>alert(1)</script>\x1b[2J"
    suite = write("<b>.jsonl", json.dumps({"id": "@id", "question": nasty, "answer": "-x"}))
    server.script = lambda call: {"answer": nasty}
    result = synergy.compare(suite=suite, systems=["direct", "cot"])
    page = BeautifulSoup(result.report.read_text(), "html.parser")
    assert not page.select("script, b") and nasty in page.get_text()
    assert [len(plot.select("circle")) for plot in page.select("svg")] == [2, 2, 1]
    with result.items_csv_file.open(encoding="utf-8-sig", newline="") as file:
        row = next(csv.DictReader(file))
    assert (row["id"], row["expected"], row["answer"][:9]) == ("'@id", "'-x", "'=1+1;'=2")
    server.script = lambda call: None if "OK" in call.text else refusal(400, nasty)
    failed = cli("compare", "--suite", suite, "--systems", "rag")
    assert failed.exit_code == 1 and "alert" in failed.stdout and "\x1b" not in failed.stdout


def test_a_system_is_loaded_from_a_file_and_its_prints_stay_out_of_the_json(cli, server, write):
    write("mine.py", "def first(task, model):\n    print('hm')\n    return task.options[0]\n")
    done = cli("compare", "--suite", "policies", "--systems", "mine.py:first", "--json")
    result = json.loads(done.stdout)
    yes = sum(item["answer"] == "Yes" for item in result["items"])
    assert 0 < result["systems"]["first"]["correct"] == yes < 20


@pytest.mark.parametrize(
    ("args", "said"),
    [
        ("", "Give either"),
        ("lean-startup --suite policies", "Give either"),
        ("--suite polices", "Did you mean 'policies'"),
        ("--suite policies --systems dirct", "Did you mean 'direct'"),
        ("--suite policies --systems ,", "at least one system"),
        ("--suite policies --systems no.py:f", "no file no.py"),
        ("--suite policies --systems json:nothing", "json has no 'nothing'"),
        ("--suite policies --systems json:dumps", "of (task, model)"),
        ("--suite policies --limit 0", "at least 1"),
        ("--suite policies --limit 2 --sample 2", "not both"),
        ("--suite policies --depth 0", "from 1 to 8"),
        ("--suite decisions --depth 2", "`policies` only"),
        ("--suite policies --phase learn", "for a scenario only"),
        ("--suite policies --concurrency 0", "from 1 to 64"),
        ("--suite policies --systems cot --match-budget", "needs `team`"),
        ("lean-startup --limit 3", "for a suite only"),
        ("lean-startup --judge gpt", "Unknown model"),
    ],
)
def test_bad_options_get_one_line_and_no_call(cli, server, args, said):
    done = cli("compare", *args.split())
    assert (done.exit_code, done.stderr.count("\n"), server.calls) == (2, 1, [])
    assert said in done.stderr
