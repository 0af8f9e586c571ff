"""What the boss writes: hypotheses, phase summaries, the decision and the final synthesis."""

from typing import Annotated

from pydantic import Field

from synergy.desk import Desk
from synergy.errors import BadReplyError
from synergy.journal import events as ev
from synergy.language.figures import ASSUMED
from synergy.language.words import fit
from synergy.models.endpoint import Message
from synergy.models.gateway import Shape
from synergy.prompts import render
from synergy.records import Hypothesis
from synergy.team.briefing import Briefer
from synergy.team.routing import one_of

Text = Annotated[str, Field(min_length=1)]


class Proposal(Shape):
    at_least_percent: Annotated[int, Field(ge=1, le=99)]
    of_these_people: Text
    will: Text


class Proposals(Shape):
    hypotheses: Annotated[list[Proposal], Field(min_length=2, max_length=3)]


class Priorities(Shape):
    priorities: Annotated[list[Text], Field(min_length=3, max_length=3)]


async def hypothesise(briefer: Briefer, desk: Desk) -> ev.Hypothesised:
    texts, assumed = list(desk.history.started.hypotheses), False
    if not texts and any(phase.with_hypotheses for phase in briefer.scenario.phases):
        evidence = await desk.search(desk.history.started.title)
        passages = fit((p.text for p in evidence.passages if p.kind != "note"), briefer.tokens // 6)
        prompt = render("hypothesise", boss=briefer.scenario.leader, passages=passages, count="two")
        try:
            reply = await desk.model.fill("hypotheses", _opening(briefer, prompt), Proposals, 250)
            texts, assumed = list(dict.fromkeys(map(_worded, reply.hypotheses))), True
        except BadReplyError as error:
            desk.history.note(f"{desk.member} proposed no hypotheses. {error}")
    named = [
        Hypothesis(name=f"H{n}", text=text, assumed=assumed) for n, text in enumerate(texts, 1)
    ]
    return ev.Hypothesised(hypotheses=tuple(named))


async def summarise(stage: ev.Stage, briefer: Briefer, desk: Desk) -> ev.PhaseClosed:
    length = desk.model.profile.reply_sentences
    prompt = render(
        "summarise",
        boss=briefer.scenario.leader,
        phase=briefer.scenario.phase(stage.phase),
        findings=briefer.responses(stage),
        length=length,
    )
    summary = await desk.model.write("summary", _opening(briefer, prompt), 45 * length)
    return ev.PhaseClosed(stage=stage, by=desk.member, summary=desk.check(summary))


async def decide(cycle: int, briefer: Briefer, desk: Desk) -> ev.Decided:
    decision = briefer.scenario.decision
    prompt = render("decide", findings=await _findings(cycle, briefer, desk), decision=decision)
    conversation = _opening(briefer, prompt)
    reply = await desk.model.fill(
        "decision", conversation, one_of("Decision", "choice", list(decision.options)), 60
    )
    choice = reply.model_dump()["choice"]
    conversation += [
        ("assistant", reply.model_dump_json()),
        ("user", render("justify", choice=choice)),
    ]
    reason = await desk.model.write("reason", conversation, 30 * desk.model.profile.reply_sentences)
    return ev.Decided(cycle=cycle, by=desk.member, choice=choice, reason=desk.check(reason))


async def conclude(decided: ev.Decided, briefer: Briefer, desk: Desk) -> ev.Concluded:
    findings = await _findings(decided.cycle, briefer, desk)
    conversation = _opening(briefer, render("prioritise", findings=findings, choice=decided.choice))
    reply = await desk.model.fill("priorities", conversation, Priorities, 250)
    length = desk.model.profile.reply_sentences
    conversation += [
        ("assistant", reply.model_dump_json()),
        ("user", render("synthesise", length=length)),
    ]
    synthesis = await desk.model.write("synthesis", conversation, 45 * length)
    priorities = tuple(map(desk.check, dict.fromkeys(reply.priorities)))
    return ev.Concluded(by=desk.member, synthesis=desk.check(synthesis), priorities=priorities)


async def _findings(cycle: int, briefer: Briefer, desk: Desk) -> str:
    evidence = await desk.search(briefer.scenario.decision.question)
    notes = [passage.text for passage in evidence.passages if passage.kind == "note"]
    return render(
        "findings",
        boss=briefer.scenario.leader,
        notes=fit(notes[:1], briefer.tokens // 10),
        findings=briefer.findings(cycle),
        tests=briefer.tests(),
    )


def _opening(briefer: Briefer, prompt: str) -> list[Message]:
    return [("system", briefer.context()), ("user", prompt)]


def _worded(proposal: Proposal) -> str:
    action = proposal.will.removeprefix("will ").rstrip(".")
    return f"At least {proposal.at_least_percent}%{ASSUMED} of {proposal.of_these_people} will {action}."
