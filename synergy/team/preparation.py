"""What a run settles before its first turn: its knowledge, its hypotheses and their tests."""

from synergy.errors import InputError, LogicError
from synergy.journal import events as ev
from synergy.journal.opening import open_journal
from synergy.knowledge import hypotheses
from synergy.knowledge.given import program_claims
from synergy.knowledge.memory import remembered
from synergy.language.figures import ASSUMED
from synergy.records import Source, content_id
from synergy.team import boss
from synergy.team.office import Office

_GIVEN_AT_ONCE = 200


async def prepare(office: Office) -> None:
    history, scenario = office.history, office.scenario
    await _load_knowledge(office)
    agreed = history.last(ev.Hypothesised) or history.record(
        await office.as_boss(boss.hypothesise), "hypotheses"
    )
    for hypothesis in () if "logic" in scenario.without else agreed.hypotheses:
        key = f"tested/{hypothesis.name}/{content_id(history.docs, [s.id for s in history.told])}"
        if not history.find(ev.Tested, key):
            sources = [*history.known_to(""), *await _bearing_on(hypothesis.text, office)]
            tested = await hypotheses.test(
                hypothesis, sources, history.boss, history, office.knowledge
            )
            history.record(tested, key)
    await recommend(office)


async def recommend(office: Office) -> None:
    if (query := office.scenario.decision.derived_by) and "logic" not in office.scenario.without:
        try:
            await hypotheses.recommend(query, office.history, office.knowledge)
        except LogicError as error:
            office.history.note(f"The rules gave no recommendation. {error}")


async def _bearing_on(hypothesis: str, office: Office) -> list[Source]:
    """The passages on it, and the figure that a table gives for it."""
    desk = office.boss_desk()
    if not any(collection.kind == "document" for collection in desk.collections):
        return []
    answer = desk.compute(hypothesis.replace(ASSUMED, ""))
    figures = answer.sources if answer and answer.verdict not in (None, "unknown") else ()
    return [*figures, *(await desk.search(hypothesis)).passages]


async def _load_knowledge(office: Office) -> None:
    """The memory, and the user's own facts and rules. A refused .lp file costs only itself."""
    history, knowledge, memory = office.history, office.knowledge, office.scenario.memory
    if memory and not history.find(ev.Learned, "remembered"):
        history.record(remembered(memory, history, open_journal(office.settings)), "remembered")
    if "logic" in office.scenario.without:
        return
    for program in history.started.programs:
        if not history.find(ev.Learned, key := f"rules/{program.name}"):
            try:
                history.record(program_claims(program, history.run, knowledge.sandbox), key)
            except InputError as error:
                history.note(f"The rules were left out. {error}")
    facts = [history.claims[s.id] for s in history.known_to("") if s.kind == "fact"]
    await knowledge.formaliser.formalise(facts[:_GIVEN_AT_ONCE], office.boss_desk().model)
    await knowledge.find_conflicts()
