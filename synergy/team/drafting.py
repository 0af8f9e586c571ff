"""A turn that makes a phase's output or reviews it: what the member gets, and what it must give."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from synergy.desk import Desk
from synergy.errors import PluginError
from synergy.journal import events as ev
from synergy.journal import outputs
from synergy.journal.history import History
from synergy.knowledge.ranking import held_by
from synergy.members import Member, output
from synergy.models.shapes import describe
from synergy.prompts import render
from synergy.records import Source
from synergy.records.turns import Assignment, Briefing, Contribution
from synergy.scenario.code import CodeFinder
from synergy.team.boss import making
from synergy.team.briefer import Briefer
from synergy.team.context import RunContext
from synergy.text.words import fit

_REVIEW: dict[str, Any] = {
    "type": "object",
    "properties": {"feedback": {"type": "string"}, "approved": {"type": "boolean"}},
    "required": ["approved"],
}


async def draft(
    member: Member, assigned: ev.Assigned, desk: Desk, run: RunContext, briefer: Briefer
) -> Contribution:
    """Its response is the text as it came, or else the JSON as the schema's model completes it."""
    assignment = _assignment(assigned, briefer, desk, run)
    said = await member.contribute(assignment, desk)
    value: Any = said.response
    if schema := assignment.output_schema:
        try:
            value = _completed(output.read(said.response, schema), assigned, run)
        except ValueError as error:
            raise PluginError(f"Its output does not fit the schema: {describe(error)}") from error
        said = said.model_copy(update={"response": json.dumps(value, ensure_ascii=False)})
    role = run.scenario.role(assigned.member)
    if assigned.kind == "make" and not (role.member or role.is_remote or role.kind):
        await desk.verify(output.statements(value), untagged_too=True)
    return said


def claimed(said: Contribution, assigned: ev.Assigned, history: History) -> str:
    """A review claims nothing."""
    if assigned.kind == "review":
        return ""
    return output.statements(outputs.value_of(said.response, assigned.stage, history))


def _completed(value: Any, assigned: ev.Assigned, run: RunContext) -> Any:
    if assigned.kind == "review":
        return {"approved": value["approved"], "feedback": value.get("feedback", "")}
    if not (wanted := run.scenario.phase(assigned.stage.phase).output) or not wanted.model:
        return value
    model = CodeFinder(Path(run.scenario.folder), run.objects).find(wanted.model, "outputs")
    try:
        made = model.model_validate_json(json.dumps(value))
        whole = made.model_dump(mode="json", by_alias=True, round_trip=True)
    except ValueError:
        raise
    except Exception as error:
        raise PluginError(f"{model.__name__} raised {type(error).__name__}: {error}") from error
    # What is stored is validated again when it is read, and a validator may change a value.
    with suppress(Exception):
        if model.model_validate_json(json.dumps(whole)) == made:
            return whole
    return value


def _assignment(assigned: ev.Assigned, briefer: Briefer, desk: Desk, run: RunContext) -> Assignment:
    history, stage, is_review = run.history, assigned.stage, assigned.kind == "review"
    phase, role = run.scenario.phase(stage.phase), run.scenario.role(assigned.member)
    made = outputs.outputs(history, stage.cycle)
    needs = {name: made[name] for name in run.scenario.needs_of(phase) if name in made}
    earlier, schema = outputs.draft(stage, history), _REVIEW if is_review else phase.shape
    objections = [review.feedback for review in outputs.reviews(stage, history)[-1:]]
    stages = [ev.Stage(phase=name, cycle=stage.cycle) for name in (*needs, phase.name)]
    _hand_over_sources(stages, f"{phase.goal}\n{phase.expects}", role.instructions, desk)
    plain = desk.model.profile.copies_markup and not (role.member or role.is_remote or role.kind)
    written = output.in_words if plain else outputs.as_text
    material = {s.phase: _material(s, needs.get(s.phase), history, written) for s in stages}
    task = render(
        "make/task",
        phase=phase,
        plain=plain,
        material={name: text for name, text in material.items() if text},
        is_review=is_review,
        draft=earlier and outputs.as_text(earlier.value),
        doubted=[c for c in earlier.claims if c.fails] if earlier else [],
        feedback=assigned.task if assigned.about else "".join(objections),
        failure="".join(failed.reason for failed in making.failures(stage, history)[-1:]),
        schema=schema and json.dumps(schema, ensure_ascii=False),
    )
    return Assignment(
        turn=assigned.turn,
        phase=phase.name,
        member=role.name,
        task=task,
        question=phase.goal,
        briefing=_briefing(phase.goal, briefer, desk),
        kind=assigned.kind,
        state=run.roster.state(role.name),
        inputs=history.started.inputs,
        needs={name: own.value for name, own in needs.items()},
        draft=earlier and earlier.value,
        output_schema=schema,
    )


def _material(
    stage: ev.Stage, made: outputs.Made | None, history: History, written: Callable[[Any], str]
) -> str:
    """A discussion is handed on with its replies."""
    is_discussed = made is None or not outputs.draft(stage, history)
    turns = [done for a, done in history.turns(stage) if is_discussed and a.kind == "task"]
    replies = [f"{done.member}: {done.contribution.response}" for done in turns]
    return "\n\n".join([*replies, *([written(made.value)] if made else [])])


def _hand_over_sources(stages: list[ev.Stage], task: str, instructions: str, desk: Desk) -> None:
    """So that a figure which is passed on still leads to where it came from."""
    history = desk.history
    claims = (
        claim for stage in stages for _, done in history.turns(stage) for claim in done.claims
    )
    cited = dict.fromkeys(id for c in claims for id in c.sources if id not in history.withdrawn)
    own = Source.of("problem", f"{desk.member}'s instructions", instructions)
    desk.consult(
        [
            Source.of("problem", "the task", task.strip()),
            *[own.model_copy(update={"audience": (desk.member,)})] * bool(instructions),
            *(
                source
                for source in (history.sources[id] for id in cited)
                if source.kind == "tool" or history.awareness.may_see(desk.member, source)
            ),
        ]
    )


def _briefing(goal: str, briefer: Briefer, desk: Desk) -> Briefing:
    """The whole problem, and nothing of the phases that it does not need."""
    history, tokens = desk.history, briefer.tokens
    role, problem = history.scenario.role(desk.member), briefer.whole_problem()
    stated = {source.text for source in history.known_to("") if source.kind != "problem"}
    stated |= {source.text for source in history.told}
    facts = [fact for fact in desk.facts([goal]) if fact in stated] if stated else []
    return Briefing(
        context=render("make/context", role=role, problem=problem),
        facts=tuple(fit([*briefer.tests(), *facts], tokens // 3)),
        private=tuple(fit((source.text for source in held_by(role.name, history)), tokens // 4)),
        findings=tuple(briefer.findings()),
        evidence_tokens=tokens,
    )
