"""The tutorial, pasted into a shell block by block. CI has done its first, which installs."""

import os
import subprocess
from pathlib import Path

import pytest
from conftest import SYNERGY
from project.doc_reader import examples

pytestmark = pytest.mark.installed


def test_the_tutorial_works_as_written(server):
    path = os.pathsep.join([str(Path(SYNERGY[0]).parent), os.environ["PATH"]])
    env = os.environ | {"PATH": path, "SYNERGY_PROFILE": "small"}  # As the default model has.
    printed = ""
    for language, text in examples("tutorial.md")[1:]:
        if language == "sh":
            done = subprocess.run(["bash", "-ec", text], env=env, capture_output=True, text=True)
            assert done.returncode == 0, f"{text}\n{done.stdout}\n{done.stderr}"
            printed = done.stdout
        else:
            shown = text.replace("…", "").splitlines()
            assert [line for line in shown if line not in printed] == [], printed
    assert "Ship new" in Path(".synergy/runs/first/report.html").read_text(encoding="utf-8")
    assert Path("memo.docx").is_file()
