import json
import subprocess
from pathlib import Path

import pytest
from conftest import SYNERGY

pytestmark = pytest.mark.installed


def test_the_command_checks_itself_and_runs_the_whole_cycle(server):
    def command(*args):
        return json.loads(subprocess.check_output([*SYNERGY, *args, "--json"]))

    assert command("doctor")["ok"]
    result = command("run", "lean-startup")
    assert (result["status"], len(result["phases"])) == ("finished", 5)
    assert result["choice"] in Path(result["report_html"]).read_text()
