import json
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import SYNERGY
from standin import StandIn, refusal

import synergy


def test_run_prints_the_contract_as_json_and_progress_apart(cli, server):
    done = cli("run", "lean-startup", "--phase", "learn", "--id", "a", "--json")
    result = json.loads(done.stdout)
    assert (done.exit_code, result["id"], result["status"]) == (0, "a", "finished")
    assert {"member", "phase", "task", "beliefs", "response", "future_work", "citations"} <= set(
        result["turns"][0]
    )
    assert {"text", "by", "status", "sources"} <= set(result["claims"][0])
    assert result["usage"]["calls"] == len(server.calls) and result["usage"]["prompt_tokens"] > 0
    assert result["decision"].startswith("persevere") and Path(result["report"]).exists()
    for shown in ("== learn", "Turn 1, Sam", "My Beliefs:", "Future Work:", "tokens so far"):
        assert shown in done.stderr and shown in cli("show", "a").stdout
    assert json.loads(cli("show", "a", "--json").stdout) == result


def test_runs_are_listed_reported_and_forgotten(cli, server):
    assert cli("run", "lean-startup", "--max-turns", "1", "--id", "a").exit_code == 1
    assert cli("run", "lean-startup", "--id", "A").exit_code == 2
    assert "stopped" in cli("runs").stdout
    report = synergy.open_run("a").result().report
    report.unlink()
    assert cli("report", "a").exit_code == 0 and report.exists()
    assert cli("forget", "a").exit_code == 0 and not report.exists()
    assert json.loads(cli("runs", "--json").stdout) == {"runs": [], "batches": [], "unreadable": []}


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["run", "lean-startp"], "Did you mean 'lean-startup'"),
        (["run", "lean-startup", "--phase", "lern"], "Did you mean 'learn'"),
        (["run", "lean-startup", "--problem", "notes/brief.md"], "no problem file"),
        (["run", "lean-startup", "--problem", "my brief.txt"], "no problem file"),
        (["run", "lean-startup", "--problem", " "], "problem is empty"),
        (["run", "lean-startup", "--docs", "gone"], "no file or folder gone"),
        (["run", "lean-startup", "--docs", "."], "The formats are .md"),
        (["run", "lean-startup", "--model", "gpt"], "Unknown model"),
        (["run", "lean-startup", "--model", "openai:gpt"], "OPENAI_API_KEY"),
        (["run", "lean-startup", "--model", "local:models/x.gguf"], "no model file"),
        (["run", "lean-startup", "--id", "../x"], "run id"),
        (["run", "lean-startup", "--max-turns", "0"], "above 0"),
        (["run", "lean-startup", "--max-seconds", "nan"], "above 0"),
        (["run", "lean-startup", "--cycles", "0"], "cycles"),
        (["search", "x", "--docs", ""], "is empty"),
        (["resume", "nope"], "no run nope"),
        (["ask", "Is it?"], "nothing to answer from"),
        (["ask", "Is it?", "--facts", "gone.txt"], "Cannot read gone.txt"),
        (["search", "x", "--role", "sale"], "Did you mean 'sales'"),
        (["new", "role", "x", "--in", "lean-startup"], "built in"),
    ],
)
def test_bad_input_is_one_line_with_exit_2(cli, args, said):
    done = cli(*args)
    assert (done.exit_code, len(done.stderr.splitlines())) == (2, 1)
    assert said in done.stderr
    assert synergy.list_runs() == []


def test_settings_come_from_flags_then_environment_then_dotenv(write, monkeypatch):
    write(".env", "SYNERGY_MODEL=openai:file\r\nSYNERGY_QUANT=q8_0\r\n", "utf-8-sig")
    assert (synergy.Settings.load().model, synergy.Settings.load().quant) == ("openai:file", "Q8_0")
    monkeypatch.setenv("SYNERGY_MODEL", "openai:env")
    assert synergy.Settings.load().model == "openai:env"
    assert synergy.Settings.load(model="local").model == "local"
    assert synergy.list_runs(synergy.Settings(home="elsewhere")) == []
    monkeypatch.setenv("SYNERGY_GRAPH_ROWS", "many")
    with pytest.raises(synergy.InputError, match="SYNERGY_GRAPH_ROWS"):
        synergy.Settings.load()


def test_a_failed_download_is_one_line_and_resumable(monkeypatch, tmp_path):
    hub = StandIn()
    hub.script = lambda call: refusal(403, "no")
    monkeypatch.setenv("HF_ENDPOINT", hub.url)
    monkeypatch.setenv("SYNERGY_MODEL_DIR", str(tmp_path / "models"))
    done = subprocess.run([*SYNERGY, "run", "lean-startup"], capture_output=True, text=True)
    hub.close()
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 2)
    assert "Could not download" in done.stderr and "synergy resume" in done.stderr


def test_help_imports_nothing_heavy():
    code = "import sys, synergy.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pydantic", "langgraph", "numpy", "chromadb", "asyncio"} & set(loaded)
