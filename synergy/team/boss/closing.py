"""The end of a phase and of the run. The profile's `Writer` has the words."""

from functools import partial

from synergy.errors import ContextOverflowError
from synergy.journal import events as ev
from synergy.journal.studies import MemoWritten
from synergy.records import Prose
from synergy.report import run_memo
from synergy.team.boss import agenda, making
from synergy.team.context import RunContext
from synergy.team.seams import Writer


async def summarise(stage: ev.Stage, run: RunContext) -> ev.PhaseClosed:
    """The boss's summary of a phase. It is empty if nothing was said."""
    history = run.history
    if run.scenario.makes(run.scenario.phase(stage.phase)):
        return making.close(stage, history)
    if any(done.claims for _, done in history.turns(stage)):
        return await run.as_boss(partial(run.part(Writer).summarise, stage))
    if not agenda.asks_only_what_is_open(stage, history):
        history.note(f"Nothing was said in the {stage.phase} phase, so it has no summary.")
    return ev.PhaseClosed(stage=stage, by=history.boss, summary=Prose(text=""))


async def write_memo(run: RunContext) -> None:
    """The priorities and the synthesis, and then the memo. A team that is a member writes none.

    With no decision there is none of these: the output is the result.
    """
    history, started, writer = run.history, run.history.started, run.part(Writer)
    if run.auctions:
        await run.auctions.appraise()
    if run.scenario.decides and not history.last(ev.Concluded):
        decided = history.find(ev.Decided, f"decided/{started.stages[-1].cycle}")
        history.record(await run.as_boss(partial(writer.conclude, decided)), "concluded")
    if run.scenario.decides and not (started.is_member or history.last(MemoWritten)):
        try:
            written = await run.as_boss(writer.memo)
        except ContextOverflowError as error:  # Its prompt is the longest. The run is not lost.
            history.note(f"The memo holds the members' own replies. {error}")
            written = MemoWritten(by=history.boss, verdict=run_memo.frame(history).verdict)
        history.record(written, "memo")
    run.knowledge.graph.publish()
