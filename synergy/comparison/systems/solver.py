"""One member with the graph and clingo. Where they give no answer, the model does, and says so."""

from contextlib import closing
from dataclasses import replace

from synergy.comparison.answers import plain, read_answer
from synergy.comparison.attempt import Attempt, Reply
from synergy.comparison.systems.baselines import direct
from synergy.comparison.tasks import Task, split_task
from synergy.decisions import hypotheses
from synergy.decisions.results import result
from synergy.decisions.targets import TargetReader
from synergy.journal import events as ev
from synergy.journal.policies import Policy
from synergy.knowledge.questions import Knowledge
from synergy.prompts import render
from synergy.records import Answer, Claim, Hypothesis, Source, Verdict
from synergy.scenario.facts import FactSplitter

TRANSLATIONS = 200
_MEANINGS: dict[str, Verdict] = {
    "true": "true", "yes": "true", "false": "false", "no": "false",
    "unknown": "unknown", "uncertain": "unknown",
}  # fmt: skip


def verdict_options(task: Task) -> dict[Verdict | None, str]:
    """For a question of true or false, the option that each verdict stands for."""
    meant: dict[Verdict | None, str] = {
        _MEANINGS[plain(option)]: option for option in task.options if plain(option) in _MEANINGS
    }
    return meant if {"true", "false"} <= meant.keys() else {}


async def solve(attempt: Attempt) -> Reply:
    task, history = attempt.task, attempt.history
    policies: tuple[Policy, ...] = ()
    if started := attempt.inputs.started:
        given = [source for source in started.given if not source.audience]
        history.record(started.model_copy(update={"given": given}))
        stated, policies = task.facts(), started.policies
    else:
        premises, asked = await split_task(task, attempt.model)
        split = attempt.model.part(FactSplitter).passages
        stated = [*premises, *(s for fact in task.facts() for s in split(fact))]
    sources = [Source.of("fact", "the task", sentence, history.run) for sentence in stated]
    history.record(ev.Learned(claims=tuple(map(Claim.given, sources)), sources=tuple(sources)))
    if not started and sources:
        text, ids = "\n\n".join(stated), tuple(source.id for source in sources)
        policies = (Policy(name="the task", text=text, sources=ids, has_lines=False),)
    with closing(Knowledge(history, attempt.inputs.settings)) as knowledge:
        await knowledge.policies.load(policies, attempt.model)
        return await (
            _report(attempt, knowledge) if started else _answer(asked, attempt, knowledge)
        )


async def _answer(asked: str, attempt: Attempt, knowledge: Knowledge) -> Reply:
    task, verdicts = attempt.task, verdict_options(attempt.task)
    # An option that is a sentence can be proved by itself.
    claims = [] if verdicts else [option for option in task.options if option.endswith(".")]
    tested = {option: await _ask(option, attempt, knowledge) for option in claims}
    proved = [option for option, answer in tested.items() if answer.verdict == "true"]
    if len(proved) == 1:
        return Reply(_shown(tested[proved[0]]), proved[0])
    shown = [f"{option} {answer.answer}" for option, answer in tested.items()]
    if not claims:
        found = await _ask(asked, attempt, knowledge)
        # "Unknown" is an answer only if the solver has seen all that bears on the question.
        is_whole = found.route == "solver" and not found.notes
        if found.verdict in verdicts and (found.verdict != "unknown" or is_whole):
            return Reply(_shown(found), verdicts[found.verdict])
        named = len(found.names) if found.logic.startswith("count:") else ", ".join(found.names)
        if found.names and (answer := read_answer(f"Answer: {named}", task.options)):
            return Reply(_shown(found), answer)
        shown = [_shown(found)]
    attempt.history.note("The solver did not settle it, so the model answered as in direct.")
    reply = await direct(attempt)
    return replace(reply, text="\n".join([*shown, reply.text]))


async def _report(attempt: Attempt, knowledge: Knowledge) -> Reply:
    history, results = attempt.history, []
    sources = list(dict.fromkeys([*history.started.given, *attempt.inputs.sources]))
    reader = attempt.model.part(TargetReader)
    for number, text in enumerate(history.started.hypotheses, 1):
        hypothesis = Hypothesis(name=f"H{number}", text=text)
        tested = await hypotheses.test(hypothesis, sources, reader, "solver", history, knowledge)
        results.append(result(tested))
    for question in attempt.inputs.questions:
        answer = await _ask(question, attempt, knowledge)
        results += [f"{question} {answer.answer}"] if answer.verdict != "unknown" else []
    prompt = render("compare/solved", task=attempt.task, results=results)
    return await attempt.conclude(attempt.conversation("solver", prompt))


async def _ask(question: str, attempt: Attempt, knowledge: Knowledge) -> Answer:
    answer = await knowledge.ask(question, attempt.model, "", TRANSLATIONS)
    if any(done.reason for done in attempt.history.all(ev.Formalised)):
        attempt.history.note("Some sentences were not formalised.")
    return answer


def _shown(answer: Answer) -> str:
    return "\n".join([answer.answer, *answer.notes])
