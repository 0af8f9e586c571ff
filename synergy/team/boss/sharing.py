"""The evidence that members hold and have not shared, drawn out before a decision."""

from collections import Counter

from synergy.journal import events as ev
from synergy.knowledge.beliefs import rules
from synergy.knowledge.ranking import EvidenceRanker, held_by
from synergy.prompts import render
from synergy.records import Source
from synergy.team.boss import agenda
from synergy.team.context import RunContext
from synergy.text.sentences import quote_key, sentences

_ROUNDS = 2


async def next_round(stage: ev.Stage, run: RunContext) -> list[ev.Assigned]:
    """A turn for each holder. The boss learns who that is, and nothing of what it holds."""
    history, scenario = run.history, run.scenario
    is_due = scenario.phase(stage.phase).decides or stage == history.started.stages[-1]
    is_due &= scenario.decides and not history.find(ev.Decided, f"decided/{stage.cycle}")
    if "beliefs" in scenario.without or not is_due:
        return []
    asked = [a for a in history.assigned.values() if a.kind == "share" and a.stage == stage]
    times = Counter(a.member for a in asked)
    turns = {done.turn for assigned, done in history.turns(stage) if assigned.kind == "share"}
    # What a member has been asked for and has kept back is its own judgement.
    seen = {id for told in history.all(ev.Briefed) if told.turn in turns for id in told.private}
    held: dict[str, list[str]] = {}
    evidence = await _evidence(run)
    for gap in rules.gaps(history, run.knowledge.sandbox, [], evidence=evidence):
        if gap.kind == "unshared" and gap.about[0] not in seen and times[gap.member] < _ROUNDS:
            held.setdefault(gap.member, []).append(gap.about[0])
    spare = agenda.spare_turns(history)
    if held and not spare:
        history.note(f"No turn was left to ask {', '.join(held)} for unshared evidence.")
    return [
        ev.Assigned(
            turn=turn,
            stage=stage,
            member=name,
            task=render("boss/share"),
            question=scenario.decision.question,
            kind="share",
            about=tuple(source.id for source in evidence[name] if source.id in held[name]),
        )
        for turn, name in enumerate(list(held)[:spare], len(history.assigned) + 1)
    ]


async def review(cycle: int, run: RunContext) -> None:
    """Records what members still do not know of each other as the decision is taken."""
    history, key = run.history, f"reviewed/{cycle}"
    if "beliefs" not in run.scenario.without and not history.find(ev.Reviewed, key):
        evidence = await _evidence(run)
        gaps = rules.gaps(history, run.knowledge.sandbox, history.members, evidence=evidence)
        history.record(ev.Reviewed(gaps=tuple(gaps)), key)


async def _evidence(run: RunContext) -> dict[str, list[Source]]:
    """What each member holds on the decision, in its facts and its own documents."""
    history, found = run.history, {}
    ranker = EvidenceRanker(history)
    # Each query cuts a passage down differently, so its id does not tell whether it is out.
    said = {quote_key(claim.text) for _, turn in history.turns() for claim in turn.claims}
    queries = [run.scenario.decision.question, *history.started.questions, *ranker.options]
    for role in agenda.able(history, run.scenario.members):
        desk = run.desk(role, 0)
        passages = [p for query in dict.fromkeys(queries) for p in await desk.search_own(query)]
        fresh = [
            p
            for p in dict.fromkeys(passages)
            if not said.issuperset(map(quote_key, sentences(p.text)))
        ]
        found[role.name] = [
            *ranker.relevant(held_by(role.name, history)),
            *ranker.relevant(fresh),
        ]
    return found
