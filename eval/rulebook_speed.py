"""How long `ask` takes on a compiled policy, with no model: `python eval/rulebook_speed.py POLICY`.

It asks for each term that a rule sets, of things about which nothing is known. That is the slow
case, since the solver must also find the fewest facts that would settle it.
"""

import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import synergy
from synergy.files import read_text
from synergy.rulebook import files
from synergy.rulebook.book import checked


def questions(policy: str) -> Iterator[str]:
    (path,) = synergy.check_policy([policy]).rulebooks
    book = checked(files.loaded(read_text(Path(path)), path))
    vocabulary = book.vocabulary
    for term, mode in list(book.about):
        kinds = vocabulary.terms[term].kinds
        names = [vocabulary.kinds[k][0] if k in vocabulary.closed else f"some_{k}" for k in kinds]
        yield f"{mode} {term}({', '.join(names)})".strip()


for policy in sys.argv[1:]:
    seconds = []
    for question in questions(policy):
        start = time.perf_counter()
        answer = synergy.ask(question, facts=[policy])
        seconds.append(time.perf_counter() - start)
        assert answer.route == "solver" and answer.logic == question, answer
    median, most = statistics.median(seconds), max(seconds)
    print(f"{policy}: {len(seconds)} questions, median {median:.2f} s, slowest {most:.2f} s")
