"""Tree of Thoughts: propose next steps, value each path, and keep the best few."""

from typing import Literal

from synergy.comparison.attempt import SAMPLING, Attempt, Reply
from synergy.errors import BadReplyError
from synergy.models.shapes import Shape
from synergy.prompts import render

DEPTH = 3
BRANCHES = 3
BEAM = 2
_WORTH = {"sure": 2, "likely": 1, "unlikely": 0}

Path = tuple[str, ...]


class Value(Shape):
    value: Literal["sure", "likely", "unlikely"]


async def tree_of_thoughts(attempt: Attempt) -> Reply:
    # A path's worth is summed over its steps, so that equal last steps are told apart.
    beam: dict[Path, int] = {(): 0}
    for _ in range(DEPTH):
        grown: dict[Path, int] = {}
        for path, worth in beam.items():
            for step in await _propose(path, attempt):
                grown[(*path, step)] = worth + await _value((*path, step), attempt)
        if not grown:
            break
        beam = dict(sorted(grown.items(), key=lambda pair: -pair[1])[:BEAM])
    best = next(iter(beam))
    prompt = render("compare/path", task=attempt.task, path=best)
    shown = "\n".join(f"Step {number}: {step}" for number, step in enumerate(best, 1))
    return await attempt.conclude(attempt.conversation("tot", prompt), shown=shown)


async def _propose(path: Path, attempt: Attempt) -> list[str]:
    conversation = attempt.conversation(
        "tot", render("compare/propose", task=attempt.task, path=path)
    )
    steps = []
    for _ in range(BRANCHES):
        text = await attempt.model.write("thought", conversation, attempt.length // 8, SAMPLING)
        steps.append(" ".join(text.split()))
    return [step for step in dict.fromkeys(steps) if step not in path]


async def _value(path: Path, attempt: Attempt) -> int:
    prompt = render("compare/value", task=attempt.task, path=path)
    try:
        judged = await attempt.model.fill("value", attempt.conversation("tot", prompt), Value, 30)
    except BadReplyError:
        attempt.history.note("A step could not be valued, and was ranked last.")
        return -1
    return _WORTH[judged.value]
