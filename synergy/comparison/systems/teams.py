"""The real team. For an item of a suite, it is given a scenario of one phase and one decision."""

from collections.abc import Sequence
from contextlib import suppress

from synergy.comparison.attempt import Attempt, Reply
from synergy.comparison.systems.solver import TRANSLATIONS, verdict_options
from synergy.comparison.tasks import Task, split_task
from synergy.errors import LimitError
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.journal.store import Entry
from synergy.models.gateway import Gateway
from synergy.prompts import render
from synergy.records import Limits, Part, Source
from synergy.records.scenario import Decision, Phase, Role, Scenario, ScenarioLimits
from synergy.report import memo, run_memo
from synergy.report.markup import Citations
from synergy.scenario.start import private_facts
from synergy.team.graph import run_team
from synergy.text.words import estimate_tokens

_GENERALISTS = {
    "Analyst": "What the given facts and rules establish.",
    "Critic": "What speaks against the obvious answer.",
}


class _SettledError(Exception):
    """The answer is in. What the team would write after it is no part of an item."""


async def team(attempt: Attempt, without: tuple[Part, ...] = (), has_critic: bool = True) -> Reply:
    task, history = attempt.task, attempt.history
    started = await started_for(attempt)
    scenario = started.scenario | {"without": [*started.scenario["without"], *without]}
    if not (has_critic or scenario.pop("critic", False)):
        history.note("The scenario has no critic, so this is the same system as team.")
    history.record(started.model_copy(update={"scenario": scenario}))
    if "rag" in without and not attempt.inputs.collections:
        history.note("There are no documents to search, so this is the same system as team.")
    if task.open_ended:
        try:
            await run_team(history, attempt.inputs.settings, attempt.inputs.wiring)
            history.record(ev.Ended(status="finished"))
        except LimitError as error:
            history.note(f"The team was stopped by its {error}.")
        return _memo(history, task.options)

    def stop_when_settled(entry: Entry) -> None:
        if isinstance(entry.event, ev.Decided if task.options else ev.PhaseClosed):
            settled.append(entry.event)
            raise _SettledError

    settled: list[ev.Event] = []
    history.listeners.append(stop_when_settled)
    with suppress(_SettledError):
        await run_team(history, attempt.inputs.settings, attempt.inputs.wiring)
    said = [f"{turn.member}: {turn.contribution.response}" for _, turn in history.turns()]
    history.listeners.remove(stop_when_settled)
    last = history.record(settled[0])
    if isinstance(last, ev.Decided):
        ending = [f"{last.by}: {last.reason.text}", f"Answer: {last.choice}"]
        return Reply("\n\n".join([*said, *ending]), last.choice)
    assert isinstance(last, ev.PhaseClosed)
    said.append(f"{last.by}: {last.summary.text}")
    prompt = render("compare/discussed", task=task, said=said)
    return await attempt.conclude(attempt.conversation("direct", prompt), shown="\n\n".join(said))


async def started_for(attempt: Attempt) -> ev.Started:
    return attempt.inputs.started or await _started(attempt.task, attempt.model)


async def _started(task: Task, model: Gateway) -> ev.Started:
    # All read the whole item, as a baseline does, and a briefing has a quarter for the problem.
    whole = task.model_copy(update={"private": {}}).prompt()
    size = estimate_tokens(whole)
    lines, question = await split_task(task, model)
    if verdict_options(task):
        if not question.endswith("?"):
            question = f"Is it true that {question.rstrip('.')}?"
    else:
        question = task.question
    members = [Role(name=n, title="team member", facts=f) for n, f in task.private.items()] or [
        Role(name=name, title=name.lower(), focus=focus) for name, focus in _GENERALISTS.items()
    ]
    chair = "Chair" + "'" * sum(role.name.startswith("Chair") for role in members)
    phase = Phase(
        name="discussion",
        goal="Find the right answer.",
        questions=(question,),
        everyone_answers=True,
        parallel=True,
        decides=bool(task.options),
    )
    scenario = Scenario(
        name="item",
        boss="boss",
        roles={"boss": Role(name=chair, title="chair")}
        | {f"member_{n}": role for n, role in enumerate(members)},
        phases=(phase,),
        decision=Decision(question=question, options=dict.fromkeys(task.options, ""))
        if task.options
        else Decision(question=question),
        limits=ScenarioLimits(
            translations=TRANSLATIONS if verdict_options(task) else None,
            briefing_tokens=max(model.profile.briefing_tokens, 4 * size),
        ),
    )
    given = [*(Source.of("problem", "the task", line) for line in lines), *private_facts(scenario)]
    return ev.Started(
        scenario=scenario.model_dump(mode="json"),
        title=question,
        problem=(whole,),
        questions=(question,),
        given=tuple(given),
        hypotheses=(),
        docs=task.documents,
        stages=(ev.Stage(phase=phase.name),),
        model=model.endpoint.model,
        profile=model.profile.name,
        limits=Limits(),
    )


def looked_up(history: History) -> tuple[Source, ...]:
    """What code has found or computed for a system."""
    return tuple(s for s in history.sources.values() if s.kind not in ("note", "rule"))


def _memo(history: History, options: Sequence[str]) -> Reply:
    """What a user is handed."""
    cite = Citations(history.sources, history)
    text = memo.markdown(run_memo.draft(history), cite)
    sources = dict.fromkeys([*(history.sources[id] for id in cite.order), *looked_up(history)])
    choice = decided.choice if (decided := history.last(ev.Decided)) else None
    return Reply(text, choice if choice in options else None, tuple(sources))
