"""How many true claims the citation check passes, and how many altered ones it catches.

Usage: python eval/citations.py DATA [--half held-out|tuning]

DATA holds clapnq/ and product/. The paraphrases are the sentences of CLAPNQ's answers, which its
annotators wrote from a passage. The quotes are sentences of the product documents. Each claim is
checked against its passage and four others, as it is and after each alteration that applies.
"""

import argparse
import json
import random
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from synergy.records import Source
from synergy.retrieval.collection import Collection
from synergy.settings import Settings
from synergy.small.claims.checker import WordSupport
from synergy.text.figures import figures
from synergy.text.sentences import sentences
from synergy.text.words import has_phrase, names, terms, words

QUOTES = 200
OTHER_PASSAGES = 4

_SUBJECT = re.compile(r"(?:[\w-]+ ){1,4}?(?=(?:is|are|was|were|has|have|can|will|should)\b)")

Item = tuple[str, Source]


def paraphrases(data: Path) -> list[Item]:
    items = []
    for line in (data / "clapnq" / "answerable.jsonl").read_text("utf-8").splitlines():
        row = json.loads(line)
        passage = row["passages"][0]
        source = Source.of("document", f"clapnq › {passage['title']}", passage["text"])
        said = sentences(row["output"][0]["answer"])
        items += [(sentence, source) for sentence in said if len(words(sentence)) > 4]
    return items


def quotes(data: Path) -> list[Item]:
    """Half have a figure."""
    with tempfile.TemporaryDirectory() as home:
        passages = Collection(Settings(home=Path(home)), [str(data.resolve() / "product")]).passages
    items = [
        (sentence, passage)
        for passage in passages
        for sentence in sentences(passage.text)
        if 7 < len(words(sentence)) < 40 and sentence.endswith(".")
    ]
    random.Random(0).shuffle(items)
    counted = [item for item in items if re.search(r"\d", item[0])][: QUOTES // 2]
    return counted + [item for item in items if item not in counted][: QUOTES - len(counted)]


def alterations(claim: str, own: Source, other: Source) -> Iterator[tuple[str, str]]:
    """A figure or a name is swapped for one from the same passage, where it has another."""
    chance = random.Random(claim)
    if stated := [figure for figure in figures(claim) if not figure.spelled]:
        old = chance.choice(stated)
        spare = [
            figure.text
            for figure in figures(own.text)
            if figure.unit == old.unit
            and not figure.spelled
            and not any(map(figure.equals, stated))
        ]
        new = chance.choice(spare or [f"{old.value + chance.randint(2, 9)}{old.unit}"])
        yield "figure", claim[: old.start] + new + claim[old.end :]
    if found := re.search(
        r"\b(is|are|was|were|can|will|should|does|did|do)\b( not\b|(?![’']))", claim
    ):
        flipped = found[1] if found[2] else f"{found[1]} not"
        yield "negation", claim[: found.start()] + flipped + claim[found.end() :]
    subjects = [name for name in _proper(claim, own.text) if 0 <= claim.find(name) < len(claim) / 3]
    for passage in (own, other) if subjects else ():
        said = set(words(claim))
        if spare := [
            name for name in _proper(passage.text, passage.text) if said.isdisjoint(words(name))
        ]:
            yield "subject", claim.replace(subjects[0], chance.choice(spare), 1)
            return
    # With no name to swap, it takes the subject of another sentence.
    others = [
        found[0] for s in sentences(f"{own.text}\n{other.text}") if (found := _SUBJECT.match(s))
    ]
    if (subject := _SUBJECT.match(claim)) and terms(subject[0]):
        for swap in (swap for swap in others if terms(swap) and not terms(swap) & terms(claim)):
            yield "subject", swap + claim[subject.end() :]
            return


def _proper(text: str, passage: str) -> list[str]:
    """Names that have their capital in the middle of a sentence too."""
    inside = " ".join(re.findall(r"(?<=[a-z,] )[A-Z][\w-]*(?: [A-Z][\w-]*)*", passage))
    return [name for name in names(text) if has_phrase(inside, name.split()[-1])]


def is_supported(claim: str, shown: list[Source]) -> bool:
    found = WordSupport(shown).check(claim, run="", by="", turn=1).claims
    return all(part.status == "supported" for part in found)


def measure(items: list[Item], half: int) -> dict[str, list[bool]]:
    """Passages, not sentences, are dealt into the halves."""
    passages = list(dict.fromkeys(source for _, source in items))[half::2]
    right = defaultdict(list)
    for claim, own in (item for item in items if item[1] in passages):
        others = random.Random(claim).sample([p for p in passages if p != own], OTHER_PASSAGES)
        passed = is_supported(claim, [*others, own])
        right["unaltered, passed"].append(passed)
        for kind, altered in alterations(claim, own, others[0]):
            caught = not is_supported(altered, [*others, own])
            right[f"{kind}, caught"].append(caught)
            right["altered, caught"].append(caught)
            right["altered from one that passed, caught"] += [caught] * passed
    return right


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--half", choices=["tuning", "held-out"], default="held-out")
    given = parser.parse_args()
    results = {
        read.__name__: {
            name: f"{sum(right)}/{len(right)}"
            for name, right in sorted(measure(read(given.data), given.half == "held-out").items())
        }
        for read in (quotes, paraphrases)
    }
    print(json.dumps({"half": given.half, **results}, indent=2))


if __name__ == "__main__":
    main()
