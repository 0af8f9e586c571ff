"""Several tries at one task, and the reply that most of them agree on."""

from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import replace

from synergy.comparison.answers import plain
from synergy.comparison.attempt import SAMPLING, Attempt, Reply, System
from synergy.errors import BadReplyError
from synergy.text.words import terms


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
    if attempt.task.open_ended:
        return _most_typical(replies)
    votes = Counter(plain(reply.answer) for reply in replies if reply.answer)
    if not votes or made == 1:
        return replies[0]
    winner = next(r for r in replies if r.answer and plain(r.answer) == votes.most_common(1)[0][0])
    tally = ", ".join(f"{answer} {count}" for answer, count in votes.most_common())
    return replace(winner, text=f"Votes of {made} tries: {tally}.\n\n{winner.text}")


async def within_budget(system: System, tokens: int, attempt: Attempt) -> Reply:
    """The system tries again and again, while a try of average cost still fits the budget."""

    def again(made: int) -> bool:
        used = attempt.history.charged_tokens
        return 0 < used + used / made <= tokens

    sampled = replace(attempt, temperature=SAMPLING)
    return await vote(lambda made: system(sampled if made else attempt), again, attempt)


def _most_typical(reports: list[Reply]) -> Reply:
    """Reports never match, so the one that shares most words with the others stands for them."""
    said = {report: terms(report.text) for report in reports}

    def agreement(report: Reply) -> float:
        mine = said[report]
        return sum(len(mine & said[other]) / (len(mine | said[other]) or 1) for other in reports)

    return max(reports, key=agreement)
