"""A person's change to a run that is not at work, and all that code can then work out again."""

from collections.abc import Iterable, Sequence
from contextlib import closing

from synergy import network
from synergy.api.blocking import finish
from synergy.api.ownership import owned, read_history
from synergy.api.profiles import part_for
from synergy.api.working import seal_and_report
from synergy.decisions import hypotheses, verdicts
from synergy.decisions.targets import TargetReader
from synergy.errors import ConflictError
from synergy.journal import changes
from synergy.journal import events as ev
from synergy.journal.deals import Settled
from synergy.journal.history import History
from synergy.journal.opening import open_journal
from synergy.journal.views import ClaimLog
from synergy.knowledge.questions import Knowledge
from synergy.records import USER, Source
from synergy.settings import Settings
from synergy.team import replacing


def withdraw(claims: Iterable[str], reason: str, history: History, settings: Settings) -> None:
    was_tested = not changes.are_pending(history)
    for id in (id for id in claims if id not in history.withdrawn):
        history.record(ev.Retracted(claim=id, by=USER, reason=reason))
    _test_again((), history, settings, is_all=was_tested)


def say(id: str, words: ev.Spoke, settings: Settings) -> bool:
    """False if the run is at work, and must hear it by its inbox."""
    if open_journal(settings).is_live(id):
        _check_still_stands(words, read_history(id, settings))
        return False
    with owned(id, settings) as (history, _):
        _check_still_stands(words, history)
        is_all = not (changes.are_pending(history) or _has_rules_to_read(history))
        history.record(words, words.key)
        _test_again(words.sources, history, settings, is_all=is_all)
    return True


def undo(id: str, wanted: str | None, settings: Settings) -> None:
    with owned(id, settings) as (history, _):
        if not (made := changes.standing(history)):
            raise ConflictError(f"Run {id} has no change to undo.")
        if wanted not in (None, (last := made[-1]).key):
            raise ConflictError("That is not the latest change. Undo the later ones first.")
        is_a_file = isinstance(last.event, ev.Answered) and bool(last.event.docs)
        docs = changes.before(last.place, history).docs if is_a_file else ()
        is_all = not (is_a_file or changes.are_pending(history) or _has_rules_to_read(history))
        undone = ev.Undone(
            change=last.key, restores=last.withdrawn, withdraws=last.added, docs=docs
        )
        history.record(undone)
        _test_again((), history, settings, is_all=is_all)


def _check_still_stands(words: ev.Words, history: History) -> None:
    if not history.withdrawn.keys().isdisjoint(words.corrects):
        raise ConflictError("What that corrects has been changed in the meantime. Say it again.")


def _has_rules_to_read(history: History) -> bool:
    """The user's own rules may bear on a sentence, which only a model can put into their terms."""
    started = history.started
    has_facts = any(source.kind == "fact" and not source.audience for source in started.given)
    return has_facts or bool(started.policies) or not all(p.built_in for p in started.programs)


def _test_again(
    new: Sequence[Source], history: History, settings: Settings, *, is_all: bool
) -> None:
    """With no chat model. Unless that `is_all`, the run has more to test when it goes on."""

    async def work(knowledge: Knowledge) -> None:
        reader = part_for(TargetReader, settings)
        for earlier in history.tests() if new else ():
            await hypotheses.test(earlier.hypothesis, new, reader, history.boss, history, knowledge)
        await derive_anew(history, knowledge)

    with closing(Knowledge(history, settings)) as knowledge:
        finish(work(knowledge))
        hypotheses.follow_the_rules(history)
        knowledge.graph.publish()
    if is_all:
        history.record(ev.Rechecked())
    pause = history.awaited
    if (
        pause
        and pause.kind == "decision"
        and history.find(ev.Drafted, key := f"draft/{pause.id}")
        and changes.evidence_since(key, history)
    ):
        history.record(ev.Lapsed(draft=pause.id), f"lapsed/{pause.id}")
        history.record(ev.Ended(status="stopped", reason="the decision must be made again"))
    if pause and replacing.is_moot(pause, history):
        history.record(ev.Lapsed(draft=pause.id), f"lapsed/{pause.id}")
        history.record(ev.Ended(status="stopped", reason="its question no longer arises"))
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
