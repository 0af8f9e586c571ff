"""Keeps a workspace of this version: python tests/release/write_workspace.py NEW_FOLDER

The folder's path ends up in the journal, so choose one that says nothing, such as /example.
"""

import json
import os
import sys
import tarfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from unittest.mock import patch

import yaml

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))

from servers import Postgres  # noqa: E402
from standin import StandIn  # noqa: E402

import synergy  # noqa: E402

PROBLEM = "We run a ferry. 31% of drivers book online. Oban charges $450 a day. Is Oban cheap?"


def team(name, roles, *phases, **fields):
    roles = {"lee": {"title": "lead"}} | {k: {"title": "analyst"} | r for k, r in roles.items()}
    phases = [{"name": f"phase {n}", "goal": "Find out."} | p for n, p in enumerate(phases)]
    fields |= {"name": name, "problem": PROBLEM, "boss": "lee", "roles": roles, "phases": phases}
    Path(f"{name}.yaml").write_text(yaml.safe_dump(fields))
    return synergy.load_team(f"{name}.yaml")


def write_runs():
    everyone = {"hear_everyone": True}
    team("inner", {"cy": {}}, everyone)
    roles = {"ann": {"facts": ["Leith is closed."]}, "inner": {"team": "inner.yaml"}}
    hypotheses = ["At least 40% of drivers book online."]
    whole = team("whole", roles, everyone | {"problem_questions": True}, hypotheses=hypotheses)
    claim = whole.start(docs=["docs"], id="finished").wait().claims[0]
    synergy.open_kb("finished").retract(claim.id, "It was sold.")
    whole.start(id="stopped", max_turns=1).wait()
    code = {name: {"member": f"kept_members:{name}"} for name in ("counter", "watcher", "booker")}
    code["booker"]["tools"] = "kept_members:book"
    turns = [{"members": name} for name in ("counter", "watcher", "booker", "counter", "watcher")]
    team("code", code, *turns).start(id="waiting").wait()
    terms = {"routing": "contract-net", "auction": {"grant": 20, "review": True}}
    run = team("deal", {"bo": {"price": 5}}, everyone, **terms).start(id="in-escrow")
    run.wait()
    run.resume(approve=True).wait()
    paths = {"report", "report_html"}
    return {r.id: r.result().model_dump(mode="json", exclude=paths) for r in synergy.list_runs()}


def main():
    (folder := Path(sys.argv[1])).mkdir()
    os.chdir(folder)
    model = StandIn()
    os.environ.update(OPENAI_BASE_URL=f"{model.url}/v1", SYNERGY_MODEL="openai:stand-in")
    Path("docs").mkdir()
    Path("docs/fees.md").write_text("Oban charges less in winter.")
    Path("docs/trips.csv").write_text("port,cars\nOban,120\nLeith,80\n")
    Path(".synergy").mkdir()
    Path(".synergy/seed").write_text("this seed is no secret at all\n")
    synergy.ingest("docs/fees.md")
    expected = {"embedded": write_runs()}
    synergy.open_kb("finished").export("graph.json")
    synergy.compare(suite="policies", systems=["direct"], limit=2)
    with closing(Postgres()) as postgres:
        os.environ["SYNERGY_DATABASE_URL"] = url = postgres.new_database()
        expected["postgres"] = write_runs()
        with patch("synergy.workers.sending.bundled", lambda name: folder / name):
            synergy.load_team("whole.yaml").start(docs=["docs"], id="queued").submit()
        Path("postgres.sql").write_bytes(postgres.dump(url))
    Path("expected.json").write_text(json.dumps(expected))
    keep("workspace")


def keep(name):
    def stored(info):
        info.uid, info.gid, info.uname, info.gname = 0, 0, "", ""
        return None if {"index", "locks", "cache"} & {*Path(info.name).parts} else info

    with tarfile.open(HERE / f"{name}-{version('synergy-mas')}.tar.gz", "x:gz") as archive:
        archive.add(".", filter=stored)


if __name__ == "__main__":
    main()
