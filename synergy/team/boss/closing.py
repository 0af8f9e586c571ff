"""The end of a phase and of the run. The profile's `Writer` has the words."""

from functools import partial

from synergy.errors import ContextOverflowError
from synergy.journal import events as ev
from synergy.journal.studies import MemoWritten
from synergy.records import Prose
from synergy.report import run_memo
from synergy.team.boss import agenda, attack, making
from synergy.team.context import RunContext
from synergy.team.seams import Writer


async def summarise(stage: ev.Stage, run: RunContext) -> ev.PhaseClosed:
    """The boss's summary of a phase. It is empty if nothing was said."""
    history = run.history
    if run.scenario.makes(run.scenario.phase(stage.phase)):
        return making.close(stage, history)
    if any(done.claims for _, done in history.turns(stage)):
        return await run.as_boss(partial(run.part(Writer).summarise, stage))
    if not (agenda.is_needless(stage, history) or agenda.asks_only_what_is_open(stage, history)):
        history.note(f"Nothing was said in the {stage.phase} phase, so it has no summary.")
    return ev.PhaseClosed(stage=stage, by=history.boss, summary=Prose(text=""))


async def write_memo(run: RunContext) -> None:
    """The memo, and then the priorities and the synthesis. A team that is a member writes no memo.

    With no decision there is none of these: the output is the result.
    """
    history, started = run.history, run.history.started
    if run.auctions:
        await run.auctions.appraise()
    if run.scenario.decides and not (started.is_member or history.last(MemoWritten)):
        history.record(attack.survivor(history) or await draft_memo(run), "memo")
    if run.scenario.decides and not history.last(ev.Concluded):
        decided = history.last(ev.Decided)
        decided = decided if decided and decided.cycle == started.stages[-1].cycle else None
        concluded = await run.as_boss(partial(run.part(Writer).conclude, decided))
        history.record(concluded, "concluded")
    run.knowledge.graph.publish()


async def draft_memo(run: RunContext) -> MemoWritten:
    history = run.history
    try:
        written = await run.as_boss(run.part(Writer).memo)
    except ContextOverflowError as error:  # Its prompt is the longest. The run is not lost.
        if agenda.rests_on_the_memo(history):
            raise
        history.note(f"The memo holds the members' own replies. {error}")
        written = MemoWritten(by=history.boss, verdict=run_memo.frame(history).verdict)
    return written.model_copy(update={"arm": history.verdict.arm if history.verdict else None})
