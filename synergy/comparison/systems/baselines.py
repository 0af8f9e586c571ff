"""One model on its own: directly, step by step, by a vote, with passages, or as a tree."""

from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Literal

from langchain_core.messages import AIMessage

from synergy.comparison.answers import plain, read_answer
from synergy.comparison.attempt import SAMPLING, Attempt, Reply, System
from synergy.comparison.tasks import Task
from synergy.errors import BadReplyError
from synergy.models import embedder
from synergy.models.shapes import Shape
from synergy.prompts import render
from synergy.records import Source
from synergy.retrieval import corrective
from synergy.text.words import fit, terms

SAMPLES = 5
DEPTH = 3
BRANCHES = 3
BEAM = 2
_WORTH = {"sure": 2, "likely": 1, "unlikely": 0}
Path = tuple[str, ...]


async def direct(attempt: Attempt, pooled: bool = False) -> Reply:
    method = "pooled" if pooled and attempt.task.private else "direct"
    return await attempt.conclude(attempt.conversation(method, attempt.task.prompt(pooled=pooled)))


async def chain_of_thought(attempt: Attempt, method: str = "cot") -> Reply:
    task = attempt.task
    conversation = attempt.conversation(method, render("compare/steps", task=task))
    steps = await attempt.model.write(
        "reasoning", conversation, attempt.length, attempt.temperature
    )
    if not task.open_ended and (answer := read_answer(steps, task.options)):
        return Reply(steps, answer)
    return await attempt.conclude([*conversation, AIMessage(steps)], shown=steps)


async def one_chain(attempt: Attempt) -> Reply:
    return await chain_of_thought(replace(attempt, temperature=SAMPLING), "sampled")


async def self_consistency(attempt: Attempt) -> Reply:
    return await vote(lambda _: one_chain(attempt), lambda made: made < SAMPLES, attempt)


async def rag(attempt: Attempt) -> Reply:
    """The passages nearest to each question, from every role's notes, facts and documents."""
    task, inputs, profile = attempt.task, attempt.inputs, attempt.model.profile
    subject = inputs.started.title if inputs.started else ""
    found = []
    for question in inputs.questions or [task.question]:
        evidence = await corrective.search(
            question,
            inputs.collections,
            profile.passages,
            attempt.model,
            inputs.settings,
            subject,
        )
        found.append(evidence.passages)
    facts = embedder.nearest(" ".join([task.question, *task.options]), task.facts(pooled=True))
    ranked = [Source.of("fact", "a member's facts", fact) for fact in facts]
    ranked += [p for row in zip_longest(*found) for p in row if p and p not in inputs.sources]
    passages = within(list(dict.fromkeys(ranked)), profile.briefing_tokens // 2)
    lines = numbered(passages, len(inputs.sources) + 1)
    informed = Task(
        **task.model_dump(exclude={"context", "private"}), context="\n".join([task.context, *lines])
    )
    reply = await attempt.conclude(attempt.conversation("rag", informed.prompt()))
    return replace(reply, sources=(*inputs.sources, *passages))


class Value(Shape):
    value: Literal["sure", "likely", "unlikely"]


async def tree_of_thoughts(attempt: Attempt) -> Reply:
    """Propose next steps, value each path, and keep the best few."""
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


async def vote(
    draw: Callable[[int], Awaitable[Reply]], again: Callable[[int], bool], attempt: Attempt
) -> Reply:
    """Both are given the number of tries so far. A tie goes to the earliest."""
    replies: list[Reply] = []
    faults: list[BadReplyError] = []
    while not (made := len(replies) + len(faults)) or again(made):
        try:
            replies.append(await draw(made))
        except BadReplyError as error:
            faults.append(error)
    if not replies:
        raise faults[-1]
    if attempt.task.open_ended and not attempt.task.options:
        return _most_typical(replies)
    votes = Counter(plain(reply.answer) for reply in replies if reply.answer)
    if not votes or made == 1:
        return replies[0]
    winner = next(r for r in replies if r.answer and plain(r.answer) == votes.most_common(1)[0][0])
    if attempt.task.open_ended:
        return winner
    tally = ", ".join(f"{answer} {count}" for answer, count in votes.most_common())
    return replace(winner, text=f"Votes of {made} tries: {tally}.\n\n{winner.text}")


async def within_budget(system: System, tokens: int, attempt: Attempt) -> Reply:
    """The system tries again and again, while a try of average cost still fits the budget."""

    spent = [0]

    def again(made: int) -> bool:
        """Not after a try that cost nothing, as one does that a limit has stopped."""
        spent.append(used := attempt.history.charged_tokens)
        return used > spent[-2] and used + used / made <= tokens

    sampled = replace(attempt, temperature=SAMPLING)
    return await vote(lambda made: system(sampled if made else attempt), again, attempt)


def _most_typical(reports: list[Reply]) -> Reply:
    """Reports never match, so the one that shares most words with the others stands for them."""
    said = {report: terms(report.text) for report in reports}

    def agreement(report: Reply) -> float:
        mine = said[report]
        return sum(len(mine & said[other]) / (len(mine | said[other]) or 1) for other in reports)

    return max(reports, key=agreement)


def numbered(sources: Sequence[Source], first: int = 1) -> list[str]:
    """A passage comes with its file and headings, which may hold its date."""
    placed = (f"In {s.source}: {s.text}" if s.kind == "document" else s.text for s in sources)
    return [f"[{n}] {' '.join(text.split())}" for n, text in enumerate(placed, first)]


def within(sources: Sequence[Source], tokens: int) -> list[Source]:
    return list(sources[: len(fit((source.text for source in sources), tokens))])
