"""Claims withdrawn by the user, and all that must then be worked out again."""

from collections.abc import Iterable
from contextlib import closing

from synergy import network
from synergy.api.blocking import finish
from synergy.api.working import seal_and_report
from synergy.decisions import hypotheses, verdicts
from synergy.journal import events as ev
from synergy.journal.deals import Settled
from synergy.journal.history import History
from synergy.journal.views import ClaimLog
from synergy.knowledge.questions import Knowledge
from synergy.records import USER
from synergy.settings import Settings


def withdraw(claims: Iterable[str], reason: str, history: History, settings: Settings) -> None:
    with closing(Knowledge(history, settings)) as knowledge:
        for id in (id for id in claims if id not in history.withdrawn):
            history.record(ev.Retracted(claim=id, by=USER, reason=reason))
        finish(derive_anew(history, knowledge))
        knowledge.graph.catch_up()
    if history.last(Settled):
        network.check_installed()
        from synergy.api.ratings import appraise_again

        finish(appraise_again(history, settings))
    seal_and_report(history, settings)


async def derive_anew(history: ClaimLog, knowledge: Knowledge) -> None:
    verdicts.judge(history)
    for earlier in history.tests():
        tested = await hypotheses.retest(earlier.hypothesis, history, knowledge)
        if tested != earlier:
            history.record(tested)
    if earlier_advice := history.last(ev.Recommended):
        await hypotheses.recommend(earlier_advice.answer.logic, history, knowledge)
    await knowledge.find_conflicts()
