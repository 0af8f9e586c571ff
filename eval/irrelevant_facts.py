"""HiddenBench as a suite in which each member also holds 200 irrelevant facts.

Half are facts of the other tasks, which read like the real ones, and half are sentences of
MuSiQue's pages. DATA holds hiddenbench/ and multihop/. The suite goes to stdout.
"""

import argparse
import json
import random
from pathlib import Path

from synergy.comparison.suites.formats import read_items
from synergy.text.sentences import sentences
from synergy.text.words import has_phrase, words

EACH_KIND = 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    file = data / "hiddenbench" / "tasks.json"
    told = [
        t["shared_information"] + t["hidden_information"] for t in json.loads(file.read_bytes())
    ]
    pages = json.loads((data / "multihop" / "musique_corpus.json").read_bytes())
    far = [s for page in pages for s in sentences(page["text"]) if 8 < len(words(s)) < 35]
    for place, item in enumerate(read_items(file)[0]):
        task, chance = item.task, random.Random(item.id)
        others = (fact for n, facts in enumerate(told) if n != place for fact in facts)
        # Some tasks share their options, and a fact about one would not be irrelevant.
        near = [f for f in dict.fromkeys(others) if not any(has_phrase(f, o) for o in task.options)]
        private = {}
        for member, own in task.private.items():
            held = [*own, *chance.sample(near, EACH_KIND), *chance.sample(far, EACH_KIND)]
            private[member] = chance.sample(held, len(held))
        row = task.model_dump(include={"question", "context", "options"})
        row |= {"id": item.id, "answer": item.answer, "private": private}
        print(json.dumps(row | {"key_facts": task.facts(pooled=True)}))


if __name__ == "__main__":
    main()
