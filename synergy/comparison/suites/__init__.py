"""Items with known answers, from a file or from a generator."""

import hashlib
import os
import random
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from synergy.comparison.cases.folders import TRUTH, Case, read_case, read_cases
from synergy.comparison.cases.generator import write_case
from synergy.comparison.suites import decisions, policies
from synergy.comparison.suites.formats import read_items
from synergy.comparison.tasks import Item
from synergy.errors import InputError
from synergy.scenario.fields import suggest

CASES = "cases"
GENERATORS = ("policies", "decisions", CASES)
_GENERATED = 20
_MOST_GENERATED = 100_000
_MOST_CASES = 1000

T = TypeVar("T")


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
    count, path = _count(limit, sample, skip), Path(name).expanduser()
    generated = str(name) in GENERATORS and not os.path.isfile(path)
    if depth is not None and not (generated and name == "policies"):
        raise InputError("--depth is for the suite `policies` only.")
    if generated:
        made = _generated(str(name), skip + (count or _GENERATED), seed, depth)
        return replace(made, items=made.items[skip:])
    if not os.path.isfile(path):
        raise InputError(
            f"{name} is not a file, a folder or a generator. {suggest(str(name), GENERATORS)}"
        )
    items, notes = read_items(path)
    items, few = _chosen(items, path.name, count, skip, seed if sample else None)
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    return Suite(path.name, items, digest, (*notes, *few))


def is_of_cases(name: str | Path) -> bool:
    path = Path(name).expanduser()
    if os.path.isfile(path):
        return path.name.lower() == TRUTH
    return name == CASES or (
        bool(str(name).strip()) and os.path.isdir(path) and name not in GENERATORS
    )


def load_cases(
    name: str | Path, into: Path, *, limit: int | None, sample: int | None, seed: int, skip: int
) -> tuple[str, list[Case], list[str]]:
    """Their title, the cases and notes. The word `cases` is the generator, and ./cases a folder."""
    count = _count(limit, sample, skip)
    if name != CASES:
        path = Path(name).expanduser().absolute()
        folder = path if path.is_dir() else path.parent
        title = folder.resolve().name
        return title, *_chosen(read_cases(folder), title, count, skip, seed if sample else None)
    if (count := count or _GENERATED) > _MOST_CASES:
        raise InputError(f"The generator makes {_MOST_CASES:,} cases at most.")
    notes = [f"The cases are in {into}."]
    notes += [f"These are generated. For your folder, give ./{CASES}."] * os.path.isdir(CASES)
    return CASES, [read_case(write_case(n, seed, into)) for n in range(skip, skip + count)], notes


def _count(limit: int | None, sample: int | None, skip: int) -> int | None:
    if limit is not None and sample is not None:
        raise InputError("Give --limit for the first items or --sample for a draw, not both.")
    count = sample if limit is None else limit
    if count is not None and count < 1:
        raise InputError("The number of items must be at least 1.")
    if skip < 0:
        raise InputError("--skip must be 0 or more.")
    return count


def _chosen(
    items: list[T], name: str, count: int | None, skip: int, seed: int | None
) -> tuple[list[T], list[str]]:
    """With a seed they are drawn, and otherwise the first."""
    if skip >= len(items):
        raise InputError(f"{name} has {len(items)} items, so --skip {skip} leaves none.")
    notes = [f"{name} has only {len(items)} items."] if count and skip + count > len(items) else []
    items = items[skip:]
    if seed is not None:
        # With one seed, a smaller draw is the start of a larger one.
        random.Random(seed).shuffle(items)
    return items[:count], notes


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
