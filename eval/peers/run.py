"""Synergy beside langgraph-supervisor and AutoGen, against one loopback stand-in model.

Install the `peers` dependency group into an environment of its own and name it in --peers-python.
"""

import argparse
import json
import shutil
import sys
from dataclasses import replace

from call import Json
from cast import QUESTIONS
from loopback import StandIn
from ratios import Figures, ratios
from trial import System, run_trial

SYSTEMS = {
    "synergy": System("on_synergy.py", "Defaults, all parts on. Stored: the workspace but index/."),
    "supervisor": System("on_supervisor.py", "Defaults: no checkpointer, so nothing is stored."),
    "supervisor-saved": System(
        "on_supervisor.py", "With InMemorySaver. Stored: its serialised values.", ("saved",)
    ),
    "autogen": System("on_autogen.py", "SelectorGroupChat's defaults. Nothing is stored."),
    "autogen-6": System("on_autogen.py", "Members and selector keep six messages.", ("6",)),
}
_PEERS_MOST_TURNS = 60
_LATENCY = 1.0


def side_by_side(server: StandIn, names: list[str], sizes: list[int], peers_python: str) -> Json:
    figures: Figures = {name: {} for name in names}
    versions: dict[str, str] = {}
    for name in names:
        is_peer = name != "synergy"
        python = peers_python if is_peer else sys.executable
        for turns in (n for n in sizes if not is_peer or n <= _PEERS_MOST_TURNS):
            trial = run_trial(server, python, SYSTEMS[name], turns)
            figures[name][turns] = trial.figures()
            versions |= trial.outcome.versions
            # A later run may fail, and this one may have taken minutes.
            print(f"  {json.dumps(figures[name][turns])}", file=sys.stderr)
    return {
        "versions": versions,
        "setups": {name: SYSTEMS[name].setup for name in names},
        "systems": figures,
        "ratios": ratios(figures),
    }


def three_tasks(server: StandIn, order: str) -> Json:
    """The phase's time with three questions for three members, and with one for one."""
    system = replace(SYSTEMS["synergy"], options=(order,))
    one, three = (
        run_trial(server, sys.executable, system, count, _LATENCY).outcome.phase_seconds
        for count in (1, len(QUESTIONS))
    )
    assert one and three
    return {
        "order": order,
        "latency_seconds": _LATENCY,
        "one_task_seconds": round(one, 2),
        "three_tasks_seconds": round(three, 2),
        "ratio": round(three / one, 2),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    parser.add_argument(
        "--turns",
        nargs="*",
        type=int,
        default=[6, 60, 600],
        help=f"the peers stop at {_PEERS_MOST_TURNS}; give none to time the three tasks alone",
    )
    parser.add_argument("--peers-python", default=sys.executable, metavar="PATH")
    parser.add_argument(
        "--tasks",
        choices=["parallel", "serial", "skip"],
        default="parallel",
        help="how Synergy's three timed tasks run",
    )
    args = parser.parse_args()
    if any(turns < 1 for turns in args.turns):
        parser.error("--turns takes whole numbers above 0.")
    if not shutil.which(args.peers_python):
        parser.error(f"{args.peers_python} is not a program.")
    with StandIn() as server:
        results = side_by_side(server, args.systems, args.turns, args.peers_python)
        if "synergy" in args.systems and args.tasks != "skip":
            results["three_tasks"] = three_tasks(server, args.tasks)
        server.shutdown()
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
