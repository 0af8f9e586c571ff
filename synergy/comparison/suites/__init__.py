"""Items with known answers, from a file or from a generator."""

import hashlib
import os
import random
from dataclasses import dataclass, replace
from pathlib import Path

from synergy.comparison.suites import decisions, policies
from synergy.comparison.suites.formats import read_items
from synergy.comparison.tasks import Item
from synergy.errors import InputError
from synergy.scenario.fields import suggest

GENERATORS = ("policies", "decisions")
_GENERATED = 20
_MOST_GENERATED = 100_000


@dataclass(frozen=True)
class Suite:
    name: str
    items: list[Item]
    sha256: str
    notes: tuple[str, ...] = ()

    def with_documents(self, paths: tuple[str, ...]) -> "Suite":
        items = [
            replace(i, task=i.task.model_copy(update={"documents": paths})) for i in self.items
        ]
        return replace(self, items=items)


def load_suite(
    name: str | Path,
    *,
    limit: int | None,
    sample: int | None,
    seed: int,
    depth: int | None,
    skip: int = 0,
) -> Suite:
    if limit is not None and sample is not None:
        raise InputError("Give --limit for the first items or --sample for a draw, not both.")
    count = sample if limit is None else limit
    if count is not None and count < 1:
        raise InputError("The number of items must be at least 1.")
    if skip < 0:
        raise InputError("--skip must be 0 or more.")
    path = Path(name).expanduser()
    generated = str(name) in GENERATORS and not os.path.isfile(path)
    if depth is not None and not (generated and name == "policies"):
        raise InputError("--depth is for the suite `policies` only.")
    if generated:
        made = _generated(str(name), skip + (count or _GENERATED), seed, depth)
        return replace(made, items=made.items[skip:])
    if not os.path.isfile(path):
        raise InputError(f"{name} is not a file or a generator. {suggest(str(name), GENERATORS)}")
    items, notes = read_items(path)
    if skip >= len(items):
        raise InputError(f"{path.name} has {len(items)} items, so --skip {skip} leaves none.")
    if count and skip + count > len(items):
        notes.append(f"{path.name} has only {len(items)} items.")
    items = items[skip:]
    if sample:
        # With one seed, a smaller draw is the start of a larger one.
        random.Random(seed).shuffle(items)
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    return Suite(path.name, items[:count], digest, tuple(notes))


def _generated(name: str, count: int, seed: int, depth: int | None) -> Suite:
    if count > _MOST_GENERATED:
        raise InputError(f"A generator makes {_MOST_GENERATED:,} items at most.")
    if name == "policies":
        depth = policies.DEPTH if depth is None else depth
        items, name = policies.generate(count, seed, depth), f"policies of depth {depth}"
    else:
        items = decisions.generate(count, seed)
    content = "".join(f"{item.task.model_dump_json()}{item.answer}" for item in items)
    return Suite(name, items, hashlib.sha256(content.encode()).hexdigest())
