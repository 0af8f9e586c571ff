import gc
import hashlib
import os
import socket
import sys
import threading
from contextlib import ExitStack, closing
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner
from hosts import InProcess, OnThread
from hypothesis import settings
from neo4j_server import Neo4jServer
from served import Served
from servers import Chroma, Postgres
from standin import StandIn
from wires import Wires, environment

import synergy
from synergy.cli import synergy as command
from synergy.logic.sandbox import Sandbox
from synergy.models import embedder, endpoint, judges

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# CI points this at the installed wheel.
SYNERGY = (
    [os.environ["TEST_COMMAND"]]
    if "TEST_COMMAND" in os.environ
    else [sys.executable, "-m", "synergy"]
)


def encoded_folder(root):
    """Beside the weights, so that a fresh clone finds it. Its name changes with the code."""
    from huggingface_hub import cached_assets_path  # After `models.hub` has set its options.

    modules = ("bert", "deberta", "embedder", "encoder", "entailer", "judges")
    files = [f"synergy/models/{name}.py" for name in modules] + ["tests/encoded/sitecustomize.py"]
    made_by = [(root / file).read_bytes() for file in files]
    made_by += [version(name).encode() for name in ("numpy", "onnxruntime", "tokenizers")]
    digest = hashlib.sha256(b"\0".join(made_by)).hexdigest()
    return cached_assets_path("synergy", "tests", digest[:12])


def pytest_configure(config):
    gc.set_threshold(50_000, 20, 50)  # As the command does.
    # An installed command is tried as it is, and xdist's workers start with the cache in place.
    if not os.environ.keys() & {"TEST_COMMAND", "TEST_ENCODED"}:
        os.environ["TEST_ENCODED"] = str(encoded_folder(root := config.rootpath))
        path = [str(root / "tests/encoded"), *filter(None, [os.environ.get("PYTHONPATH")])]
        os.environ["PYTHONPATH"] = os.pathsep.join(path)
        import_module("encoded.sitecustomize")


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    """A fresh folder, and no setting or key of the developer's, so no live provider is reached."""
    for name in list(os.environ):
        ours = name.startswith(
            ("SYNERGY_", "OPENAI_", "TAVILY_", "NEO4J_", "LANGSMITH_", "LANGCHAIN_", "OTEL_")
        ) or name.startswith(("ANTHROPIC_", "GEMINI_", "GOOGLE_", "OLLAMA_", "AZURE_", "AWS_"))
        if ours and name != "SYNERGY_MODEL_DIR":
            monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"):
        monkeypatch.setenv(name, os.devnull)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(endpoint, "_PAUSES", (0, 0, 0))


@pytest.fixture
def server(monkeypatch):
    standin = StandIn()
    monkeypatch.setenv("OPENAI_BASE_URL", f"{standin.url}/v1")
    monkeypatch.setenv("SYNERGY_MODEL", "openai:stand-in")
    yield standin
    standin.close()


@pytest.fixture
def wires(monkeypatch, closed):
    """Every provider's address is one loopback server, and no other host can be looked up."""
    server, look_up, asked = closed(Wires()), socket.getaddrinfo, set()
    for name, value in environment(server.url).items():
        monkeypatch.setenv(name, value)

    def near_only(host, *args, **options):
        asked.add(host := host.decode() if isinstance(host, bytes) else host)
        if host != "127.0.0.1":
            raise OSError(f"{host} is not loopback")
        return look_up(host, *args, **options)

    judges.load(), embedder.load()  # These may need the hub.
    monkeypatch.setattr(socket, "getaddrinfo", near_only)
    yield server
    assert asked <= {"127.0.0.1"}


@pytest.fixture
def dead_proxy(monkeypatch):
    """The environment names a proxy that refuses every connection."""
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{unheard.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "example.invalid")
        yield


@pytest.fixture
def start(server):
    def start(*args, scenario="lean-startup", **options):
        return synergy.load_team(scenario).start(*args, **options)

    return start


@pytest.fixture
def team_file(write):
    """Ann, Bo and Cy under Lee. `roles` adds fields to them, or more members."""

    def team_file(*phases, roles=None, **fields):
        cast = {name: {} for name in ("Lee", "Ann", "Bo", "Cy")} | (roles or {})
        scenario = {
            "problem": "We must pick a port for our ferry.",
            "boss": "lee",
            "roles": {n.lower(): {"name": n, "title": "analyst", **r} for n, r in cast.items()},
            "phases": [
                {"name": f"phase {n}", "goal": "Find out.", **p} for n, p in enumerate(phases, 1)
            ],
            "decision": {"question": "Which port should we use?", "options": ["Oban", "Leith"]},
        }
        return write("team.yaml", yaml.safe_dump(scenario | fields, sort_keys=False))

    return team_file


@pytest.fixture
def team(start, team_file):
    """Starts a run of that team."""

    def team(*phases, max_turns=None, **fields):
        return start(scenario=team_file(*phases, **fields), max_turns=max_turns)

    return team


@pytest.fixture
def serve(server, team_file):
    """Starts the service on loopback, with that team on offer as `team`."""
    started = []

    def serve(*phases, options=None, **fields):
        file = team_file(*(phases or [{"members": "ann"}]), **fields)
        started.append(Served(scenarios=[file], **(options or {})))
        return started[-1]

    yield serve
    for served in started:
        served.close()


@pytest.fixture
def closed():
    """Closes what it is given when the test is over."""
    with ExitStack() as stack:
        yield lambda thing: stack.enter_context(closing(thing))


@pytest.fixture
def firm_file(write):
    """A scenario with one role, `it`. Without fields, a Firm plays it, with these options."""

    def firm_file(name, role=None, code="Firm", **options):
        member = f"{Path(__file__).with_name('firms.py')}:{code}"
        role = role or {"member": member, "options": {"name": name} | options}
        roles = {"boss": {"title": "boss"}, "it": {"name": name, "focus": "Ships freight."} | role}
        phases = [{"name": "work", "goal": "Work."}]
        scenario = {"name": name.lower(), "boss": "boss", "roles": roles, "phases": phases}
        return write(f"{name}.yaml", yaml.safe_dump(scenario))

    return firm_file


@pytest.fixture
def host(server, firm_file, closed):
    """Serves that role as an agent. `how` has the arguments of OnThread."""

    def host(name, role=None, how=None, **options):
        return closed(OnThread(firm_file(name, role, **options), "it", **(how or {})))

    return host


@pytest.fixture
def hang(server, release):
    """`hang(n)` makes the stand-in hold back its nth response. The event says that it does."""

    def hang(n):
        reached, script = threading.Event(), server.script

        def hanging(call):
            if call.is_response and len(server.responses) == n:
                reached.set()
                release.wait(120)
            return script(call)

        server.script = hanging
        return reached

    return hang


@pytest.fixture
def build(server):
    """Builds a team under Lee. Each keyword is a member: its fields, or its code."""

    def build(*phases, fields=None, **members):
        roles = {
            key: {"title": "analyst"} | (role if isinstance(role, dict) else {"member": role})
            for key, role in members.items()
        }
        return synergy.build_team(
            problem="We must pick a port for our ferry. The ferry carries 120 cars.",
            boss="lee",
            roles={"lee": {"title": "lead"}} | roles,
            phases=[
                {"name": f"phase {n}", "goal": "Find out.", **phase}
                for n, phase in enumerate(phases or [{"hear_everyone": True}], 1)
            ],
            **(fields or {}),
        )

    return build


@pytest.fixture
def cli(monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *args: None)
    return lambda *args: CliRunner().invoke(command, list(map(str, args)), catch_exceptions=False)


@pytest.fixture
def write(tmp_path):
    def write(name, text, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(encoding))
        return path

    return write


@pytest.fixture(scope="session")
def neo4j_server(tmp_path_factory):
    server = Neo4jServer(tmp_path_factory.mktemp("neo4j"))
    server.start()
    yield server
    server.kill()


@pytest.fixture
def neo4j(neo4j_server, monkeypatch):
    neo4j_server.start()
    monkeypatch.setenv("NEO4J_URI", neo4j_server.uri)
    monkeypatch.setenv("NEO4J_PASSWORD", neo4j_server.password)
    return neo4j_server


@pytest.fixture(params=["embedded", pytest.param("neo4j", marks=pytest.mark.neo4j)])
def engine(request):
    """Runs the test on each graph engine."""
    return request.getfixturevalue("neo4j") if request.param == "neo4j" else None


@pytest.fixture(scope="session")
def postgres_server():
    with closing(Postgres()) as server:
        yield server


@pytest.fixture
def postgres(postgres_server, monkeypatch):
    """An empty database, as the journal."""
    monkeypatch.setenv("SYNERGY_DATABASE_URL", postgres_server.new_database())
    return postgres_server


@pytest.fixture
def chroma(closed, monkeypatch):
    (server := closed(Chroma())).start()
    monkeypatch.setenv("SYNERGY_CHROMA_URL", server.url)
    return server


@pytest.fixture
def worker(server, postgres, closed, tmp_path_factory):
    """Starts one in a folder of its own, as on another machine. Its log is there too."""

    def worker(*args, **env):
        folder = tmp_path_factory.mktemp("worker")
        log = closed((folder / "log").open("w"))
        made = closed(InProcess("worker", *args, cwd=folder, env=os.environ | env, stderr=log))
        made.folder = folder
        return made

    return worker


@pytest.fixture(scope="session")
def sandbox():
    sandbox = Sandbox()
    yield sandbox
    sandbox.close()


@pytest.fixture
def release():
    """For a stand-in that hangs until the test is over."""
    event = threading.Event()
    yield event
    event.set()
