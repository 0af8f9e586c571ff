"""What a run settles before its first turn: its knowledge, its hypotheses and their tests."""

from functools import partial

from synergy.decisions import hypotheses
from synergy.decisions.targets import TargetReader
from synergy.errors import InputError, LogicError
from synergy.journal import changes
from synergy.journal import events as ev
from synergy.journal.opening import open_journal
from synergy.journal.studies import AgendaSet
from synergy.knowledge.memory import remembered
from synergy.knowledge.rule_files import program_claims
from synergy.records import ASSUMED, Hypothesis, Source, content_id
from synergy.team import studying
from synergy.team.boss import agenda, barring
from synergy.team.context import RunContext
from synergy.team.seams import BriefReader

_GIVEN_AT_ONCE = 200


async def plan(run: RunContext) -> None:
    """Loads rules and memory, studies the tables, sets the agenda and tests the hypotheses."""
    history, scenario = run.history, run.scenario
    await _load_knowledge(run)
    await studying.study(run)
    await barring.review(run)
    await _set_agenda(run)
    agreed = history.last(ev.Hypothesised) or history.record(
        ev.Hypothesised(hypotheses=tuple(await _hypotheses(run))), "hypotheses"
    )
    known = [history.docs, [source.id for source in history.told]]
    known += [[undone.change for undone in history.all(ev.Undone)]] * bool(history.last(ev.Undone))
    known += [[f.key for f in history.study.findings]] * bool(history.findings)
    known += [list(own.rewritten) for own in history.all(ev.Resumed) if own.rewritten]
    for hypothesis in () if "logic" in scenario.without else agreed.hypotheses:
        if not history.find(ev.Tested, key := f"tested/{hypothesis.name}/{content_id(*known)}"):
            history.record(await _tested(hypothesis, run), key)
    is_owed = changes.are_pending(history)
    for earlier in history.tests() if is_owed else ():
        tested = await hypotheses.retest(earlier.hypothesis, history, run.knowledge)
        if tested.answer.verdict != earlier.answer.verdict:
            history.record(tested)
    await recommend(run)
    if is_owed:
        if not agenda.current_stage(history):
            hypotheses.follow_the_rules(history)
        history.record(ev.Rechecked())


async def _set_agenda(run: RunContext) -> None:
    """Only before the first turn, and only for a brief that asks for something of its own."""
    history, study = run.history, run.history.study
    has_own = history.started.questions or study.is_the_subject
    stock = agenda.stock_questions(history)
    if has_own and stock and not (history.assigned or history.last(AgendaSet)):
        own = agenda.may_be_settled(history)
        history.record(
            await run.as_boss(partial(run.part(BriefReader).agenda, stock, own)), "agenda"
        )


async def _hypotheses(run: RunContext) -> list[Hypothesis]:
    started, study = run.history.started, run.history.study
    stated = [Hypothesis(name=f"H{n}", text=t) for n, t in enumerate(started.hypotheses, 1)]
    if not stated:
        if study.is_the_subject:
            return hypotheses.under_test(study)
        is_wanted = any(phase.with_hypotheses for phase in run.scenario.phases)
        is_wanted &= bool(run.scenario.decision.derived_by or not run.history.last(AgendaSet))
        return await run.as_boss(run.part(BriefReader).propose_hypotheses) if is_wanted else []
    must_weigh = stated[1:] and run.scenario.decision.derived_by and not started.vital
    if (study.design or must_weigh) and "logic" not in run.scenario.without:
        stated = await run.as_boss(partial(run.part(BriefReader).hypotheses, stated))
    if started.vital:
        return [h.model_copy(update={"vital": h.text in started.vital}) for h in stated]
    return stated


async def _tested(hypothesis: Hypothesis, run: RunContext) -> ev.Tested:
    history, sources, reader = run.history, list[Source](), run.part(TargetReader)
    if not hypothesis.difference:
        sources = [*history.known_to(""), *await _bearing_on(hypothesis.text, run)]
    return await hypotheses.test(hypothesis, sources, reader, history.boss, history, run.knowledge)


async def recommend(run: RunContext) -> None:
    """Records what the rules recommend, if the scenario derives its decision."""
    if (query := run.scenario.decision.derived_by) and "logic" not in run.scenario.without:
        try:
            await hypotheses.recommend(query, run.history, run.knowledge)
        except LogicError as error:
            run.history.note(f"The rules gave no recommendation. {error}")


async def _bearing_on(hypothesis: str, run: RunContext) -> list[Source]:
    """The passages on it, and the figure that a table gives for it."""
    desk = run.boss_desk()
    if not any(collection.kind == "document" for collection in desk.collections):
        return []
    is_a_target = run.part(TargetReader).target(hypothesis)
    answer = await desk.compute(hypothesis.replace(ASSUMED, "")) if is_a_target else None
    is_clear = answer and answer.verdict not in (None, "unknown") and not answer.sources[1:]
    figures = answer.sources if answer and is_clear else ()
    return [*figures, *(await desk.search(hypothesis)).passages]


async def _load_knowledge(run: RunContext) -> None:
    """The memory, and the user's own facts and rules. A refused .lp file costs only itself."""
    history, knowledge, memory = run.history, run.knowledge, run.scenario.memory
    if memory and not history.find(ev.Learned, "remembered"):
        history.record(remembered(memory, history, open_journal(run.settings)), "remembered")
    if "logic" in run.scenario.without:
        return
    for program in history.started.programs:
        if not history.find(ev.Learned, key := f"rules/{program.name}"):
            try:
                history.record(program_claims(program, history.run, knowledge.sandbox), key)
            except InputError as error:
                history.note(f"The rules were left out. {error}")
    for note in await knowledge.policies.load(history.started.policies, run.boss_desk().model):
        history.note(note)
    facts = [history.claims[s.id] for s in history.known_to("") if s.kind == "fact"]
    await knowledge.formaliser.formalise(facts[:_GIVEN_AT_ONCE], run.boss_desk().model)
    await knowledge.find_conflicts()
