"""A small model as the boss. It does little in its own words."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from langchain_core.messages import AIMessage, HumanMessage

from synergy.decisions.results import comparisons
from synergy.desk import Desk
from synergy.errors import BadReplyError
from synergy.journal import events as ev
from synergy.journal.deals import Settled
from synergy.members.prose import compose
from synergy.models.embedder import nearest
from synergy.models.shapes import one_of
from synergy.prompts import render
from synergy.records import Source
from synergy.small.evidence import choose
from synergy.small.options.case import Case, worded, work_out
from synergy.small.options.obstacles import grounds_against
from synergy.small.options.remarks import gather
from synergy.small.prose import argue
from synergy.small.settled import settling
from synergy.small.studied import is_on_an_experiment
from synergy.team.boss import digest
from synergy.team.boss.decision import VERDICTS
from synergy.team.briefer import Briefer
from synergy.team.seams import Boss, Choice, Obstacle, Weighing
from synergy.text.words import fit, has_phrase

_QUOTES = 3
_FOUND = ("document", "table", "web", "tool", "quote")


class SmallBoss(Boss):
    def writes_instruction(self, question: str | None) -> bool:
        """It changes a question that it rewords."""
        return not question

    async def picks_who_answers(self, desk: Desk) -> bool:
        """Not where code words the answer, whoever gives it."""
        return not (is_on_an_experiment(desk.history) or await settling(desk))

    async def bars(
        self, arms: Mapping[str, str], sources: Sequence[Source], briefer: Briefer, desk: Desk
    ) -> list[Obstacle]:
        """It looks up its own sources, as the encoders can read more than a prompt holds."""
        evidence = await gather(arms, desk)
        return [
            Obstacle(arm, remark.source, remark.text)
            for arm in arms
            for remark in grounds_against(arm, evidence)
        ]

    async def choose(self, weighing: Weighing, briefer: Briefer, desk: Desk) -> Choice:
        """By the figures where they settle it. The model gets only the options not barred."""
        case = await work_out(desk)
        left = case.left(weighing.offered)
        checks = [_barred(check, case, desk) for check in weighing.checks]
        if option := case.choice(weighing.offered):
            reason = worded([*case.lead(option, weighing.offered), *case.warnings()], desk)
            return Choice(option, reason, checks)
        chosen = await _by_model(replace(weighing, checks=checks, offered=left), briefer, desk)
        if bars := case.warnings():
            return replace(chosen, reason=f"{worded(bars, desk)} {chosen.reason}")
        return chosen


def _barred(check: ev.Weighed, case: Case, desk: Desk) -> ev.Weighed:
    if check.verdict != "left" or not (lines := case.bar_on(check.option)):
        return check
    reason = desk.check(worded(lines, desk))
    return check.model_copy(update={"verdict": "weakened", "reason": reason})


async def _by_model(weighing: Weighing, briefer: Briefer, desk: Desk) -> Choice:
    """One option at a time. The reason comes before the choice, so that the choice follows."""
    decision = briefer.scenario.decision
    checks = [await _weighed(check, weighing, briefer, desk) for check in weighing.checks]
    prompt = render("weigh", findings=weighing.findings, checks=checks, decision=decision)
    asked = briefer.citing(prompt)
    if quotes := _quotes(checks, briefer, desk):
        reason = await argue(asked, quotes, desk, recommend=False)
    else:
        reason = await compose("reason", asked, desk)
    offered = {option: decision.options[option] for option in weighing.offered}
    asked += [AIMessage(reason), HumanMessage(render("small/decide", options=offered))]
    wanted = one_of("Decision", "choice", list(offered))
    reply = await desk.model.fill("decision", asked, wanted, 60)
    return Choice(reply.model_dump()["choice"], reason, checks)


async def _weighed(
    check: ev.Weighed, weighing: Weighing, briefer: Briefer, desk: Desk
) -> ev.Weighed:
    option, left = check.option, [own for own in weighing.checks if own.verdict == "left"]
    if check not in left or not left[1:]:
        return check
    on_it = (f"- {claim.text}" for claim in weighing.left_out if has_phrase(claim.text, option))
    findings = "\n".join([weighing.findings, *fit(on_it, briefer.tokens // 5)])
    decision, wanted = briefer.scenario.decision, one_of("Check", "verdict", list(VERDICTS))
    prompt = render("small/check", findings=findings, decision=decision, option=option)

    async def fill() -> str:
        reply = await desk.model.fill("check", briefer.opening(prompt), wanted, 150)
        return str(reply.model_dump()["verdict"])

    try:
        return check.model_copy(update={"verdict": VERDICTS[await desk.once(prompt, fill)]})
    except BadReplyError as error:
        desk.history.note(f"{desk.member} could not check the option {option}. {error}")
        return check


def _quotes(checks: Sequence[ev.Weighed], briefer: Briefer, desk: Desk) -> list[str]:
    """What its reason is begun with: proofs, measurements or the nearest evidence.

    A search for so general a question finds passages about other products.
    """
    history, question = briefer.history, briefer.scenario.decision.question
    proved = [
        step.text
        for check in checks
        for step in (check.proof.proof if check.proof else ())
        if step.claim and ":-" not in step.logic
    ]
    quoted = dict.fromkeys(
        claim.text
        for _, turn in history.turns()
        for claim in turn.claims
        if history.claims[claim.id].status == "supported"
        and any(history.sources[id].kind in _FOUND for id in claim.sources)
    )
    # Agents' words are the work of code, and the last to take a side has the case for it.
    sides = [t for _, t in history.turns() if t.is_formal and t.contribution.beliefs.choice]
    paid = {done.award.turn for done in history.all(Settled) if done.paid and done.award.bid.price}
    found = (
        proved
        or [claim.text for turn in sides[-1:] for claim in turn.claims]
        or [
            *comparisons(history.tests()).values(),
            *fit(
                digest.by_fact(digest.evidence(briefer)[0], history)[:_QUOTES], briefer.tokens // 10
            ),
        ]
        or [
            *(claim.text for _, t in history.turns() if t.turn in paid for claim in t.claims),
            *digest.undone(history),
        ]
        or nearest(f"{question} {history.started.title}", list(quoted))[:_QUOTES]
        or choose(question, "", (), desk)
    )
    return list(dict.fromkeys([*briefer.established(), *fit(found, briefer.tokens // 5)]))
