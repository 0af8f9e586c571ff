"""Keeps paused and signed runs of this version: python tests/release/write_paused.py NEW_FOLDER

The folder's path ends up in the journal, so choose one that says nothing, such as /example.
"""

import json
import os
import sys
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from experiments import exact, save
from hosts import OnThread
from servers import Postgres
from standin import StandIn, calling, refusal
from write_workspace import keep, team

import synergy
from synergy.api.queued import jobs

EVERYONE = {"hear_everyone": True}
BAN = "The new fare is not allowed."


def script(call):
    """The model books a berth, guesses a figure, and proposes work that it is then given."""
    if call.path.endswith("/search"):
        return refusal(401, "No such key.")
    if "book" in call.tools and not call.results:
        return calling(("book", {"port": "Oban"}))
    if call.shape == "Obstacles" and BAN in call.text:
        return {"obstacles": [{"quotation": BAN, "stops": "new"}]}
    if call.shape == "Reflection":
        return {"next_task": "Count the cars in winter."}
    if call.shape == "Routing" and "Every question of this phase is answered" in call.text:
        return {"member": "Ann", "task": "Count the cars in winter."}
    return "31% of drivers book online. Churn is 9% a month." if call.is_response else None


def write_runs(model):
    ann = {"ann": {}}
    team("phase", ann, {"approval": True}, {}).start(id="at-phase").wait()
    team("decision", ann, {}, decision={"approval": True}).start(id="at-decision").wait()
    team("person", ann | {"robin": {"kind": "human"}}, EVERYONE).start(id="at-person").wait()
    tools = {"ann": {"tools": "kept_members:book"}}
    booking = team("tool", tools, {"questions": ["Book a berth."]})
    booking.start(id="at-tool").wait()
    booking.start(id="booked").wait()
    synergy.open_run("booked").resume(approve=True).wait()
    prompts = {"synthesise": "{{ findings }} Sum up in {{ words }} words."}
    stopped = team("stopped", ann, {}, {}, signed=True, prompts=prompts)
    stopped.start(id="signed-stopped", max_turns=1).wait()

    hypotheses = ["At least 40% of drivers book online.", "Drivers like the cafe."]
    phases = {"questions": ["Where do cars differ by port?"]}, {"follow_ups": 1}
    fields = {"signed": True, "hypotheses": hypotheses, "decision": {"derived_by": "next_move(X)"}}
    team("signed", ann, *phases, **fields).start(docs=["docs"], id="signed").wait()

    names = "claimer", "doubter", "broken"
    code = {name: {"member": f"kept_members:{name}", "focus": "Ports."} for name in names}
    turns = [{"members": name, "questions": ["Is Leith open?"]} for name in code]
    with patch.dict(os.environ, TAVILY_API_KEY="none", TAVILY_BASE_URL=model.url):
        team("dispute", code | ann, *turns, EVERYONE).start(id="disputed").wait()

    save(exact({"old": (40, 400), "new": (90, 400)}), "fares.csv")
    Path("law.md").write_text(BAN)
    design = {"by": "arm", "control": "old", "metrics": "bought"}
    tested = team("tested", ann, {}, experiment=design, critic=True)
    tested.start(docs=["fares.csv", "law.md"], id="barred").wait()

    team("chat", ann, {}).start(id="spoken-to").wait()
    chat = synergy.open_chat("spoken-to")
    chat.say("The pier is closed on Sundays.")
    chat.confirm().wait()

    phases = ({"with_hypotheses": True},)
    team("guess", ann, *phases, signed=True).start(id="guessed").wait()
    terms = {"routing": "contract-net", "auction": {"grant": 20}}
    deal = team("deal", {"bo": {"price": 5}}, EVERYONE, **terms).start(id="paid")
    deal.wait()
    deal.resume(approve=True).wait()

    team("firm", ann, {})
    with closing(OnThread("firm.yaml", "ann")) as firm:
        team("hirer", {"far": {"url": firm.url}}, {}).start(id="hired").wait()


def results():
    paths = {"report", "report_html"}
    return {r.id: r.result().model_dump(mode="json", exclude=paths) for r in synergy.list_runs()}


def main():
    (folder := Path(sys.argv[1])).mkdir()
    os.chdir(folder)
    model = StandIn()
    model.script = script
    os.environ.update(OPENAI_BASE_URL=f"{model.url}/v1", SYNERGY_MODEL="openai:stand-in")
    Path("docs").mkdir()
    Path("docs/trips.csv").write_text("port,cars\nOban,120\nLeith,80\nOban,110\nLeith,70\n")
    Path(".synergy").mkdir()
    Path(".synergy/seed").write_text("this seed is no secret at all\n")
    write_runs(model)
    expected = {"embedded": results()}
    with closing(Postgres()) as postgres:
        os.environ["SYNERGY_DATABASE_URL"] = url = postgres.new_database()
        with patch("synergy.workers.sending.bundled", lambda name: folder / name):
            run = synergy.load_team("phase.yaml").start(id="picked-up").submit()
            job = jobs.open_journal(run.settings).job(run.id)
            jobs.take_up(run.id, job, "worker", run.settings)
        expected["postgres"] = results()
        Path("postgres.sql").write_bytes(postgres.dump(url))
    Path("expected.json").write_text(json.dumps(expected))
    keep("paused")


if __name__ == "__main__":
    main()
