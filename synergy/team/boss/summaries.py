"""The boss's summaries: of a phase, of the findings before a decision, and of the whole run."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from synergy.citations.notes import method_in
from synergy.desk import Desk
from synergy.journal import events as ev
from synergy.members.prose import compose
from synergy.models.shapes import Shape, Text
from synergy.prompts import render
from synergy.records import Claim, Prose
from synergy.team.boss import digest
from synergy.team.briefer import Briefer
from synergy.text.words import estimate_tokens, fit


class Priorities(Shape):
    priorities: Annotated[list[Text], Field(min_length=3, max_length=4)]


async def summarise(stage: ev.Stage, briefer: Briefer, desk: Desk) -> ev.PhaseClosed:
    prompt = render(
        "summarise",
        boss=briefer.scenario.leader,
        phase=briefer.scenario.phase(stage.phase),
        findings=digest.responses(stage, briefer),
        words=20 * desk.model.profile.reply_sentences,
    )
    summary = await compose("summary", briefer.citing(prompt), desk)
    return ev.PhaseClosed(stage=stage, by=desk.member, summary=await desk.verified(summary))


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
        claim.model_copy(update={"kind": "proposal", "sources": claim.sources * claim.cites})
        if claim.status == "assumed"
        else claim
        for claim in prose.claims
    )
    return Prose(text=prose.text, claims=tuple(plans))


async def findings(cycle: int, evidence: Sequence[Claim], briefer: Briefer, desk: Desk) -> str:
    """The evidence has the first claim on the budget, and the members' opinions get the rest."""
    found = await desk.search(briefer.scenario.decision.question)
    best = [passage for passage in found.passages if passage.kind == "note"][:1]
    notes = fit(map(method_in, best), briefer.tokens // 10)
    proved = briefer.proved()
    facts, tests = digest.by_fact(evidence, desk.history), briefer.tests()
    used = sum(map(estimate_tokens, [briefer.context(), *notes, *proved, *facts, *tests]))
    # A quarter is kept for the instructions, the checks on the options and the boss's reason.
    room = max(min(briefer.tokens * 3 // 4 - used, briefer.tokens // 2), briefer.tokens // 20)
    return render(
        "boss/findings",
        boss=briefer.scenario.leader,
        notes=notes,
        findings=digest.findings(cycle, briefer, room) + proved,
        evidence=facts,
        computed=briefer.findings(),
        tests=tests,
    )
