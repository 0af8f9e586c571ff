import json
import os
import runpy
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import distributions
from pathlib import Path

import pytest
from conftest import SYNERGY
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

import synergy
from synergy.libraries import load_fault
from synergy.models import hub, weights

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
ACCEPTED = SpecifierSet(PROJECT["requires-python"])
problem = runpy.run_path(str(ROOT / "scripts/check_platform.py"))["problem"]

MISSING = "{}: cannot open shared object file: No such file or directory"


@pytest.fixture
def broken(write, tmp_path, monkeypatch):
    """For new processes, the library is installed, but a system library that it links is not."""
    path = [str(tmp_path / "broken"), *filter(None, [os.environ.get("PYTHONPATH")])]
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(path))

    def broken(library, linked):
        write(f"broken/{library}.py", f"raise ImportError({MISSING.format(linked)!r})")

    return broken


def command(*args):
    return subprocess.run([*SYNERGY, *map(str, args)], capture_output=True, text=True)


def test_each_pin_that_is_installed_takes_every_python_that_the_project_does():
    lines = (ROOT / "constraints.txt").read_text().split()
    pins = {(canonicalize_name(name), pin) for name, pin in (line.split("==") for line in lines)}
    pythons = list(ACCEPTED.filter(f"3.{minor}.0" for minor in range(30)))
    needs = {
        found.name: SpecifierSet(found.metadata.get("Requires-Python") or "")
        for found in distributions()
        if (canonicalize_name(found.name), found.version) in pins
    }
    assert needs and pythons
    assert [name for name, need in needs.items() if not all(p in need for p in pythons)] == []


@pytest.mark.parametrize("minor", range(10, 17))
def test_make_and_pip_take_the_same_pythons(minor):
    said = problem((3, minor), "Linux", "x86_64", "2.36")
    assert said is None if f"3.{minor}" in ACCEPTED else f"this is 3.{minor}" in said


@pytest.mark.parametrize(
    ("system", "machine", "release", "has_wheels"),
    [
        ("Linux", "aarch64", "2.28", True),
        ("Linux", "x86_64", "2.17", False),
        ("Linux", "x86_64", "", False),
        ("Linux", "armv7l", "2.36", False),
        ("Darwin", "arm64", "15.0", True),
        ("Darwin", "arm64", "26.1.2", True),
        ("Darwin", "arm64", "14.7.1", False),
        ("Darwin", "x86_64", "15.3", False),
        ("Windows", "win-amd64", "", True),
        ("Windows", "win-arm64", "", False),
        ("FreeBSD", "amd64", "", False),
    ],
)
def test_a_system_without_wheels_is_told_so(system, machine, release, has_wheels):
    said = problem((3, 12), system, machine, release)
    assert said is None if has_wheels else "use the Dockerfile" in said


@pytest.mark.parametrize(("system", "folder"), [("", "bin"), ("Windows_NT", "Scripts")])
def test_make_checks_the_system_first_and_finds_the_programs(system, folder):
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, name)
    make = ["make", "--dry-run", "--no-print-directory", "run", f"OS={system}"]
    first, *_, last = subprocess.check_output(make, text=True).splitlines()
    assert "check_platform.py" in first and last.startswith(f".venv/{folder}/synergy run")


def test_nothing_is_downloaded_for_an_engine_that_does_not_load(monkeypatch, tmp_path):
    monkeypatch.setenv("SYNERGY_MODEL_DIR", str(tmp_path / "models"))
    monkeypatch.setitem(sys.modules, "xllamacpp", None)
    monkeypatch.setattr(hub, "list_files", lambda repo: pytest.fail("The hub was asked."))
    with pytest.raises(synergy.SynergyError, match="Cannot load xllamacpp"):
        weights.fetch("", synergy.Settings.load())


def test_doctor_names_each_library_that_does_not_load(broken, monkeypatch, tmp_path):
    monkeypatch.setenv("SYNERGY_MODEL_DIR", str(tmp_path / "models"))
    faults = {
        "graph": ("ladybug", "libssl.so.3", "apt install libssl3"),
        "tables": ("duckdb", "libother.so", "Install Synergy again"),
        "solver": ("clingo", "libother.so", "Install Synergy again"),
        "encoders": ("onnxruntime", "libother.so", "Install Synergy again"),
        "engine": ("xllamacpp", "libgomp.so.1", "apt install libgomp1"),
    }
    for library, linked, _ in faults.values():
        broken(library, linked)
    done = command("doctor", "--json")
    checks = json.loads(done.stdout)["checks"]
    failed = {check["name"]: check["detail"] for check in checks if check["status"] == "failed"}
    assert done.returncode == 1
    for name, (library, linked, remedy) in faults.items():
        assert failed[name].startswith(f"Cannot load {library}: {linked}")
        assert remedy in failed[name]


@pytest.mark.parametrize("library", ["ladybug", "clingo", "onnxruntime", "chromadb"])
def test_a_run_says_in_one_line_which_library_does_not_load(broken, server, library):
    broken(library, "libssl.so.3")
    done = command("run", "lean-startup")
    said = done.stdout + done.stderr
    assert done.returncode == 1 and "Traceback" not in said and "Unexpected" not in said
    assert any("Cannot load" in line and "libssl3" in line for line in said.splitlines())


def test_a_loader_s_long_complaint_is_one_line_with_its_remedy():
    said = load_fault("ladybug", f"dlopen({'x' * 400}):\n  Library not loaded: libssl.3.dylib")
    assert "\n" not in said and said.endswith("`brew install openssl@3`.")
