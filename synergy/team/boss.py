"""What the boss writes: hypotheses, phase summaries and the final synthesis."""

import re
from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from synergy.desk import Desk
from synergy.errors import BadReplyError
from synergy.journal import events as ev
from synergy.members.prose import compose
from synergy.models.shapes import Shape, Text
from synergy.prompts import render
from synergy.records import Claim, Hypothesis, Prose
from synergy.team import digest
from synergy.team.briefer import Briefer
from synergy.text.words import estimate_tokens, fit


class Proposal(Shape):
    at_least_percent: Annotated[int, Field(ge=1, le=99)]
    of_these_people: Text
    will: Text


class Proposals(Shape):
    hypotheses: Annotated[list[Proposal], Field(min_length=2, max_length=3)]


class Priorities(Shape):
    priorities: Annotated[list[Text], Field(min_length=3, max_length=4)]


async def hypothesise(briefer: Briefer, desk: Desk) -> list[Hypothesis]:
    """For a brief that states none."""
    evidence = await desk.search(desk.history.started.title)
    passages = fit((p.text for p in evidence.passages if p.kind != "note"), briefer.tokens // 6)
    prompt = render("hypothesise", boss=briefer.scenario.leader, passages=passages, count="two")
    try:
        opening = briefer.opening(prompt)
        reply = await desk.model.fill("hypotheses", opening, Proposals, 250, check=_is_testable)
    except BadReplyError as error:
        desk.history.note(f"{desk.member} proposed no hypotheses. {error}")
        return []
    texts = dict.fromkeys(map(_worded, reply.hypotheses))
    return [Hypothesis(name=f"H{n}", text=text, assumed=True) for n, text in enumerate(texts, 1)]


async def summarise(stage: ev.Stage, briefer: Briefer, desk: Desk) -> ev.PhaseClosed:
    prompt = render(
        "summarise",
        boss=briefer.scenario.leader,
        phase=briefer.scenario.phase(stage.phase),
        findings=digest.responses(stage, briefer),
        words=20 * desk.model.profile.reply_sentences,
    )
    summary = await compose("summary", briefer.citing(prompt), desk)
    return ev.PhaseClosed(stage=stage, by=desk.member, summary=desk.check(summary))


async def conclusion(
    decided: ev.Decided | None, briefer: Briefer, desk: Desk, advice: str = ""
) -> tuple[list[str], str]:
    """The priorities and the synthesis. A team that is a member answers its task."""
    started = desk.history.started
    found = await findings(started.stages[-1].cycle, digest.evidence(briefer)[0], briefer, desk)
    choice = desk.history.verdict.name if desk.history.verdict else decided and decided.choice
    prompt = render("prioritise", findings=found, choice=choice, advice=advice)
    reply = await desk.model.fill("priorities", briefer.citing(prompt), Priorities, 400)
    prompt = render(
        "synthesise",
        findings=found,
        task=started.questions[0] if started.is_member else "",
        words=20 * desk.model.profile.reply_sentences,
    )
    synthesis = await compose("synthesis", briefer.citing(prompt), desk)
    return list(dict.fromkeys(reply.priorities)), synthesis


def proposed(text: str, desk: Desk) -> Prose:
    """Checked as a plan is: it may bring new figures."""
    prose = desk.check(text)
    plans = (
        claim.model_copy(update={"kind": "proposal", "sources": claim.sources * bool(claim.kind)})
        if claim.status == "assumed"
        else claim
        for claim in prose.claims
    )
    return Prose(text=prose.text, claims=tuple(plans))


async def findings(cycle: int, evidence: Sequence[Claim], briefer: Briefer, desk: Desk) -> str:
    """The evidence has the first claim on the budget, and the members' opinions get the rest."""
    found = await desk.search(briefer.scenario.decision.question)
    notes = fit([p.text for p in found.passages if p.kind == "note"][:1], briefer.tokens // 10)
    proved = [] if briefer.guided else digest.established(briefer) + digest.standing(briefer)
    facts, tests = digest.by_fact(evidence, desk.history), briefer.tests()
    used = sum(map(estimate_tokens, [briefer.context(), *notes, *proved, *facts, *tests]))
    # A quarter is kept for the instructions, the checks on the options and the boss's reason.
    room = max(min(briefer.tokens * 3 // 4 - used, briefer.tokens // 2), briefer.tokens // 20)
    return render(
        "findings",
        boss=briefer.scenario.leader,
        notes=notes,
        findings=digest.findings(cycle, briefer, room) + proved,
        evidence=facts,
        computed=briefer.findings(),
        tests=tests,
    )


def _is_testable(reply: Proposals) -> None:
    if any(re.search(r"\bdo (this|that|it|so)\W*$", p.will) for p in reply.hypotheses):
        raise ValueError('"will" must name what these people will do.')


def _worded(proposal: Proposal) -> str:
    people = re.sub(r"^.*% of ", "", proposal.of_these_people)
    action = re.sub(r"^.*\bwill ", "", proposal.will).rstrip(".")
    people, action = (t[0].lower() + t[1:] if t[:2].istitle() else t for t in (people, action))
    return f"At least {proposal.at_least_percent}% of {people} will {action}."
