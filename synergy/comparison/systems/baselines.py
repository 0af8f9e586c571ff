"""One model on its own."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from langchain_core.messages import AIMessage

from synergy.comparison.answers import read_answer
from synergy.comparison.attempt import SAMPLING, Attempt, Reply
from synergy.comparison.systems.voting import vote
from synergy.comparison.tasks import Task
from synergy.models import embedder
from synergy.prompts import render
from synergy.records import Source
from synergy.retrieval import corrective
from synergy.text.words import fit

SAMPLES = 5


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
    task, setting, profile = attempt.task, attempt.setting, attempt.model.profile
    subject = setting.started.title if setting.started else ""
    found = []
    for question in setting.questions or [task.question]:
        evidence = await corrective.search(
            question,
            setting.collections,
            profile.passages,
            attempt.model,
            setting.settings,
            subject,
        )
        found.append(evidence.passages)
    facts = embedder.nearest(" ".join([task.question, *task.options]), task.facts(pooled=True))
    ranked = [Source.of("fact", "a member's facts", fact) for fact in facts]
    ranked += [p for row in zip_longest(*found) for p in row if p and p not in setting.sources]
    passages = within(list(dict.fromkeys(ranked)), profile.briefing_tokens // 2)
    lines = numbered(passages, len(setting.sources) + 1)
    informed = Task(
        **task.model_dump(exclude={"context", "private"}), context="\n".join([task.context, *lines])
    )
    reply = await attempt.conclude(attempt.conversation("rag", informed.prompt()))
    return replace(reply, sources=(*setting.sources, *passages))


def numbered(sources: Sequence[Source], first: int = 1) -> list[str]:
    return [f"[{n}] {' '.join(source.text.split())}" for n, source in enumerate(sources, first)]


def within(sources: Sequence[Source], tokens: int) -> list[Source]:
    return list(sources[: len(fit((source.text for source in sources), tokens))])
