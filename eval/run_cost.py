"""Calls, tokens, time and peak memory of real runs. docs/evaluation.md has the method."""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import synergy

HERE = Path(__file__).parent
COMMAND = str(Path(sys.executable).with_name("synergy"))


def measure_run(name: str, options: list[str], home: Path) -> dict[str, object]:
    """One run in a process of its own, so that time and memory include loading the model."""
    env = os.environ | {"SYNERGY_HOME": str(home), "SYNERGY_CACHE": "off"}
    command = [COMMAND, "run", "lean-startup", "--id", name, *options]
    start = time.monotonic()
    process = subprocess.Popen(command, env=env, stdout=sys.stderr)
    _, _, resources = os.wait4(process.pid, 0)
    seconds = time.monotonic() - start
    run = synergy.open_run(name, synergy.Settings.load(home=home))
    result = run.result()
    calls = [event for event in run.events() if event.type == "called"]
    in_model, reused = sum(c.seconds for c in calls), sum(c.reused_tokens for c in calls)
    answered = [answer.route for answer in result.answers if answer.verdict != "unknown"]
    return {
        "status": result.status,
        "model": result.model,
        "turns": len(result.turns),
        **result.usage.model_dump(exclude={"cached_calls"}),
        "seconds": round(seconds),
        "share_in_model": round(in_model / seconds, 2),
        "share_of_prompt_reused": round(reused / result.usage.prompt_tokens, 2),
        "peak_gb": round(resources.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9, 2),
        "answered_by_graph": answered.count("graph"),
        "answered_by_solver": answered.count("solver"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path, help="a new workspace, which keeps the reports")
    parser.add_argument("--handbook", help="Sourcegraph's handbook pages, for the second problem")
    parser.add_argument("--experiment", nargs=2, metavar=("BRIEF", "TABLE"))
    parser.add_argument(
        "--only",
        choices=["example", "code-insights", "experiment"],
        help="keep the others' figures",
    )
    parser.add_argument("--out", type=Path, default=HERE / "results" / "run_cost.json")
    args = parser.parse_args()
    if args.home.exists():
        parser.error(f"{args.home} exists, and its index would make the runs look faster")
    cases = {"example": list[str]()}
    if args.handbook:
        cases["code-insights"] = [
            "--problem",
            str(HERE / "code_insights.md"),
            "--docs",
            args.handbook,
        ]
    if args.experiment:
        cases["experiment"] = ["--problem", args.experiment[0], "--docs", args.experiment[1]]
    results = json.loads(args.out.read_text()) if args.only and args.out.exists() else {}
    results |= {"cores": os.cpu_count()}
    for name, options in cases.items():
        if args.only not in (None, name):
            continue
        results[f"{name}-cycle"] = measure_run(f"{name}-cycle", options, args.home)
    args.out.parent.mkdir(parents=True, exist_ok=True)
    args.out.write_text(json.dumps(results, indent=2) + "\n")


if __name__ == "__main__":
    main()
