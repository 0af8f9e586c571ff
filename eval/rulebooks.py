"""`ask` on a compiled policy, beside the same model asked directly.

    python eval/rulebooks.py sharc.jsonl --limit 100 --skip 1 --model openai:NAME --out FILE
    python eval/rulebooks.py FOLIO.json --limit 40 --skip 20 --model openai:NAME --out FILE

ShARC's cases are shuffled with a fixed seed and taken from each rule in turn. `--skip` passes over
that many rounds, or for FOLIO that many items.
"""

import argparse
import asyncio
import json
import random
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, suppress
from itertools import zip_longest
from pathlib import Path
from typing import Any

from langchain_core.messages import HumanMessage

import synergy
from synergy.models.gateway import Gateway
from synergy.models.shapes import choice, shape
from synergy.records import content_id
from synergy.settings import Settings

Item = tuple[str, str, str, str]
"""Its id, policy, question and label."""
Options = dict[str, str]

DECISIONS = ("Yes", "No")
SHARC = {
    "Yes": "the rule says yes",
    "No": "the rule says no",
    "Ask": "a further question must be answered first",
    "Irrelevant": "the rule is not about the question",
}
FOLIO = {"Yes": "it follows", "No": "its opposite follows", "Ask": "neither follows"}


def sharc(path: Path, skip: int) -> Iterator[Item]:
    cases = [json.loads(line) for line in path.read_text().splitlines()]
    random.Random(0).shuffle(cases)
    by_rule = defaultdict(list)
    for case in cases:
        by_rule[case["snippet"]].append(case)
    for turn in list(zip_longest(*by_rule.values()))[skip:]:
        for case in filter(None, turn):
            said = [f"{h['follow_up_question']} {h['follow_up_answer']}." for h in case["history"]]
            lead = ["I was asked, and answered:"] * bool(said)
            question = [case["scenario"], *lead, *said, "My question:", case["question"]]
            label = case["answer"] if case["answer"] in SHARC else "Ask"
            yield case["utterance_id"], case["snippet"], " ".join(question).strip(), label


def folio(path: Path, skip: int) -> Iterator[Item]:
    for item in json.loads(path.read_text())[skip:]:
        statement = item["question"].partition("? ")[2]
        label = dict(zip("ABC", FOLIO, strict=True))[item["answer"]]
        yield item["id"], item["context"], f"Is this true: {statement}", label


def by_solver(file: Path, question: str, options: Options, settings: Settings) -> tuple[str, str]:
    answer = synergy.ask(question, facts=[file], settings=settings)
    is_covered = any(needed.endswith(("?", "”")) for needed in answer.missing)
    is_open = is_covered or answer.verdict == "conflict" or "Irrelevant" not in options
    label = {"true": "Yes", "false": "No"}.get(
        answer.verdict or "", "Ask" if is_open else "Irrelevant"
    )
    return label, f"{answer.answer} [{answer.logic}]"


def directly(file: Path, question: str, options: Options, settings: Settings) -> tuple[str, str]:
    meanings = "; ".join(f"{option} if {meaning}" for option, meaning in options.items())
    prompt = f"{file.read_text()}\n\n{question}\n\nReason briefly, then answer: {meanings}."

    async def work() -> Any:
        async with aclosing(Gateway.plain(settings)) as model:
            reply = shape("Direct", reason=str, answer=choice(list(options)))
            return await model.fill("direct", [HumanMessage(prompt)], reply, 600)

    found = asyncio.run(work())
    return found.answer, found.reason


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", type=Path)
    parser.add_argument("--model", required=True)
    parser.add_argument("--limit", type=int, default=10)
    parser.add_argument("--skip", type=int, default=0)
    parser.add_argument("--systems", default="solver,direct")
    parser.add_argument("--parallel", type=int, default=8)
    parser.add_argument("--out", type=Path)
    args = parser.parse_args()
    settings = synergy.Settings.load(model=args.model)
    read, options = (sharc, SHARC) if args.suite.suffix == ".jsonl" else (folio, FOLIO)
    items = list(read(args.suite, args.skip))[: args.limit]
    rows = [{"id": id, "label": label} for id, _, _, label in items]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(args.parallel) as pool:
        files = {text: Path(folder, f"rule-{content_id(text)[:6]}.md") for _, text, _, _ in items}
        for text, file in files.items():
            file.write_text(text)

        def compile(file: Path) -> None:
            with suppress(synergy.InputError):
                synergy.check_policy([file], settings)

        for system in args.systems.split(","):
            answer = {"solver": by_solver, "direct": directly}[system]
            list(pool.map(compile, files.values() if system == "solver" else ()))
            work = [pool.submit(answer, files[t], q, options, settings) for _, t, q, _ in items]
            for row, done in zip(rows, work, strict=True):
                row[system], row[f"{system}_said"] = done.result()
            right = [row for row in rows if row[system] == row["label"]]
            decided = [row for row in rows if row[system] in DECISIONS]
            sure = sum(row[system] in DECISIONS for row in right)
            print(f"{system}: {len(right)} of {len(rows)}; Yes or No: {sure} of {len(decided)}")
    if args.out:
        args.out.write_text("".join(json.dumps(row) + "\n" for row in rows))


if __name__ == "__main__":
    main()
