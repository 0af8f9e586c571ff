"""What the boss writes: hypotheses, phase summaries, the decision and the final synthesis."""

import re
from typing import Annotated

from pydantic import Field

from synergy.desk import Desk
from synergy.errors import BadReplyError
from synergy.journal import events as ev
from synergy.knowledge.facts import comparisons, scored_facts
from synergy.language.figures import ASSUMED, figures
from synergy.language.words import fit, paragraph, sentences
from synergy.members.evidence import choose
from synergy.members.prose import argue, compose
from synergy.models.embedder import nearest, similarity
from synergy.models.endpoint import Message
from synergy.models.shapes import Shape, Text, one_of
from synergy.prompts import render
from synergy.records import Finding, Hypothesis
from synergy.team.briefing import Briefer

# Cosine similarity under MiniLM.
_BEARS_ON = 0.45
_SAME_ACTION = 0.6
_SAME_POINT = 0.8

_QUOTES = 3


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
            opening = _opening(briefer, prompt)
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
        findings=briefer.responses(stage),
        words=20 * desk.model.profile.reply_sentences,
    )
    summary = await compose("summary", _opening(briefer, prompt), desk)
    return ev.PhaseClosed(stage=stage, by=desk.member, summary=desk.check(summary))


async def decide(cycle: int, briefer: Briefer, desk: Desk) -> ev.Decided:
    """The reason comes first. Asked to choose at once, a small model ignores the evidence."""
    decision = briefer.scenario.decision
    findings = await _findings(cycle, briefer, desk)
    conversation = _opening(briefer, render("weigh", findings=findings, decision=decision))
    quotes = _deciding_evidence(briefer, desk) if briefer.guided else []
    if quotes:
        reason = await argue(conversation, quotes, desk, recommend=False)
    else:
        reason = await compose("reason", conversation, desk)
    conversation += [("assistant", reason), ("user", render("decide", decision=decision))]
    shape = one_of("Decision", "choice", list(decision.options))
    choice = (await desk.model.fill("decision", conversation, shape, 60)).model_dump()["choice"]
    return ev.Decided(cycle=cycle, by=desk.member, choice=choice, reason=desk.check(reason))


async def conclude(decided: ev.Decided, briefer: Briefer, desk: Desk) -> ev.Concluded:
    findings = await _findings(decided.cycle, briefer, desk)
    prompt = render("prioritise", findings=findings, choice=decided.choice)
    reply = await desk.model.fill("priorities", _opening(briefer, prompt), Priorities, 300)
    prompt = render("synthesise", findings=findings, words=20 * desk.model.profile.reply_sentences)
    synthesis = await compose("synthesis", _opening(briefer, prompt), desk)
    actions = list(dict.fromkeys(reply.priorities))
    if briefer.guided:  # A small model fills the space by rewording what it has said.
        actions = _distinct(actions, _SAME_ACTION)
        synthesis = paragraph(_distinct(sentences(synthesis), _SAME_POINT))
    priorities = tuple(_with_evidence(action, desk) for action in actions)
    return ev.Concluded(by=desk.member, synthesis=desk.check(synthesis), priorities=priorities)


def _deciding_evidence(briefer: Briefer, desk: Desk) -> list[str]:
    """The tested measurements or, with none, the members' evidence nearest to the question.

    A search for so general a question finds passages about other products.
    """
    history, question = desk.history, briefer.scenario.decision.question
    quoted = dict.fromkeys(
        claim.text
        for _, turn in history.turns()
        for claim in turn.claims
        if claim.status == "supported"
        and any(
            history.sources[source].kind in ("document", "table", "web") for source in claim.sources
        )
    )
    found = (
        list(comparisons(history).values())
        or nearest(f"{question} {history.started.title}", list(quoted))[:_QUOTES]
        or choose(question, "", (), history)
    )
    return list(dict.fromkeys([*briefer.established(), *fit(found, briefer.tokens // 5)]))


async def _findings(cycle: int, briefer: Briefer, desk: Desk) -> str:
    evidence = await desk.search(briefer.scenario.decision.question)
    notes = [passage.text for passage in evidence.passages if passage.kind == "note"]
    return render(
        "findings",
        boss=briefer.scenario.leader,
        notes=fit(notes[:1], briefer.tokens // 10),
        findings=briefer.findings(cycle)
        + ([] if briefer.guided else briefer.established() + briefer.ruling()),
        tests=briefer.tests(),
    )


def _opening(briefer: Briefer, prompt: str) -> list[Message]:
    return [("system", briefer.context()), ("user", prompt)]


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
