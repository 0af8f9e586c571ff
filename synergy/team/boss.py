"""What the boss writes: hypotheses, phase summaries and the final synthesis."""

import re
from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from synergy.desk import Desk
from synergy.errors import BadReplyError
from synergy.journal import events as ev
from synergy.knowledge.facts import scored_facts
from synergy.language.figures import ASSUMED, figures
from synergy.language.words import estimate_tokens, fit, paragraph, sentences
from synergy.members.prose import compose
from synergy.models.embedder import similarity
from synergy.models.shapes import Shape, Text
from synergy.prompts import render
from synergy.records import Claim, Finding, Hypothesis
from synergy.team import digest
from synergy.team.briefer import Briefer

# Cosine similarity under MiniLM.
_BEARS_ON = 0.45
_SAME_ACTION = 0.6
_SAME_POINT = 0.8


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
            opening = briefer.opening(prompt)
            reply = await desk.model.fill("hypotheses", opening, Proposals, 250, check=_is_testable)
            texts, assumed = list(dict.fromkeys(map(_worded, reply.hypotheses))), True
        except BadReplyError as error:
            desk.history.note(f"{desk.member} proposed no hypotheses. {error}")
    named = [
        Hypothesis(name=f"H{n}", text=text, assumed=assumed) for n, text in enumerate(texts, 1)
    ]
    return ev.Hypothesised(hypotheses=tuple(named))


async def summarise(stage: ev.Stage, briefer: Briefer, desk: Desk) -> ev.PhaseClosed:
    prompt = render(
        "summarise",
        boss=briefer.scenario.leader,
        phase=briefer.scenario.phase(stage.phase),
        findings=digest.responses(stage, briefer),
        words=20 * desk.model.profile.reply_sentences,
    )
    summary = await compose("summary", briefer.opening(prompt), desk)
    return ev.PhaseClosed(stage=stage, by=desk.member, summary=desk.check(summary))


async def conclude(decided: ev.Decided | None, briefer: Briefer, desk: Desk) -> ev.Concluded:
    """A team that is a member may have decided nothing. It answers the task that it was set."""
    started = desk.history.started
    found = await findings(started.stages[-1].cycle, digest.evidence(briefer)[0], briefer, desk)
    prompt = render("prioritise", findings=found, choice=decided and decided.choice)
    reply = await desk.model.fill("priorities", briefer.opening(prompt), Priorities, 300)
    prompt = render(
        "synthesise",
        findings=found,
        task=started.questions[0] if started.is_member else "",
        words=20 * desk.model.profile.reply_sentences,
    )
    synthesis = await compose("synthesis", briefer.opening(prompt), desk)
    actions = list(dict.fromkeys(reply.priorities))
    if briefer.guided:  # A small model fills the space by rewording what it has said.
        actions = _distinct(actions, _SAME_ACTION)
        synthesis = paragraph(_distinct(sentences(synthesis), _SAME_POINT))
    priorities = tuple(_with_evidence(action, desk) for action in actions)
    return ev.Concluded(by=desk.member, synthesis=desk.check(synthesis), priorities=priorities)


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
        tests=tests,
    )


def _distinct(texts: list[str], same: float) -> list[str]:
    kept: list[str] = []
    for text in texts:
        if all(similarity(text, earlier) < same for earlier in kept):
            kept.append(text)
    return kept


def _with_evidence(action: str, desk: Desk) -> Finding:
    """The action and, if it quotes no figure itself, the given fact that is closest to it."""
    near = scored_facts([" ".join(action.split()[:6])], desk.history)  # What it acts on.
    facts = [f for f in near if near[f] >= _BEARS_ON]
    return desk.check(" ".join([f"{action.rstrip('.')}.", *([] if figures(action) else facts[:1])]))


def _is_testable(reply: Proposals) -> None:
    if any(re.search(r"\bdo (this|that|it|so)\W*$", p.will) for p in reply.hypotheses):
        raise ValueError('"will" must name what these people will do.')


def _worded(proposal: Proposal) -> str:
    people = re.sub(r"^.*% of ", "", proposal.of_these_people)
    action = re.sub(r"^.*\bwill ", "", proposal.will).rstrip(".")
    people, action = (t[0].lower() + t[1:] if t[:2].istitle() else t for t in (people, action))
    return f"At least {proposal.at_least_percent}%{ASSUMED} of {people} will {action}."
