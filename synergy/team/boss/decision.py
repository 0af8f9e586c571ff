"""The boss's decision: each option is checked against the evidence, and then one is chosen."""

from collections.abc import Sequence
from typing import Any, Literal

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage

from synergy.concurrency import together
from synergy.decisions import options
from synergy.desk import Desk
from synergy.errors import BadReplyError, LogicError
from synergy.journal import changes
from synergy.journal import events as ev
from synergy.journal.studies import AgendaSet, Judged
from synergy.journal.views import ClaimLog
from synergy.members.prose import compose
from synergy.models.shapes import Text, choice, one_of, shape
from synergy.prompts import render
from synergy.records import Answer, Claim, Prose
from synergy.team.boss import digest, summaries
from synergy.team.briefer import Briefer
from synergy.team.seams import Boss
from synergy.text.words import fit, has_phrase

_VERDICTS: dict[str, Literal["favoured", "weakened"]] = {"for": "favoured", "against": "weakened"}


class ModelBoss(Boss):
    """A strong model as the boss: it words each task, and weighs the options itself."""

    def writes_instruction(self, question: str | None) -> bool:
        return True

    async def weigh(
        self, option: str, findings: str, briefer: Briefer, desk: Desk
    ) -> tuple[str, Prose | None]:
        said = await verdict_on(option, findings, briefer, desk, reason=Text)
        return said["verdict"], await desk.verified(said["reason"])

    async def reason(
        self,
        asked: Sequence[BaseMessage],
        checks: Sequence[ev.Weighed],
        briefer: Briefer,
        desk: Desk,
    ) -> str:
        return await compose("reason", asked, desk)


def is_due(stage: ev.Stage, history: ClaimLog) -> bool:
    """Not once it is taken, nor if it is to follow a verdict and the comparison has none."""
    study, decision = history.study, history.scenario.decision
    is_wanted = decision.approval or history.started.hypotheses or not history.last(AgendaSet)
    lacks_verdict = study.is_the_subject and not history.verdict
    is_undecidable = lacks_verdict and decision.verdicts and not is_wanted
    is_taken = history.find(ev.Decided, f"decided/{stage.cycle}")
    return history.scenario.decides and not (is_undecidable or is_taken)


async def decide(cycle: int, refused: Sequence[str], briefer: Briefer, desk: Desk) -> ev.Decided:
    """Where the scenario gives the rules' verdict an option, the boss can only object to it."""
    history = desk.history
    ruled = briefer.scenario.decision.verdicts.get(history.ruling or "")
    if not ruled or ruled in refused:
        return await _chosen(cycle, refused, briefer, desk)
    if (judged := history.last(Judged)) and judged.claim:  # The boss has its say in the memo.
        claims = [*(history.claims[id] for id in judged.claim.premises), judged.claim]
        reason = Prose(text=" ".join(claim.text for claim in claims), claims=tuple(claims))
        return ev.Decided(cycle=cycle, by=desk.member, choice=ruled, reason=reason)
    own = await _chosen(cycle, refused, briefer, desk)
    is_out = next((w for w in reversed(history.all(ev.Weighed)) if w.option == ruled), None)
    if own.choice == ruled or (is_out and is_out.verdict == "ruled out"):
        return own
    reason = desk.check(" ".join([*briefer.tests(), f"The rules recommend: {history.ruling}."]))
    changes = {"choice": ruled, "reason": reason, "preferred": own.choice, "objection": own.reason}
    return own.model_copy(update=changes)


async def _chosen(cycle: int, refused: Sequence[str], briefer: Briefer, desk: Desk) -> ev.Decided:
    """The reason comes first, so that the choice follows from it."""
    decision, (evidence, left_out) = briefer.scenario.decision, digest.evidence(briefer)
    if left_out:
        desk.history.note(
            f"{len(left_out)} claims of evidence did not fit {desk.member}'s deciding prompt, "
            "and only the checks on the options could use them. Raise briefing_tokens."
        )
    findings = await summaries.findings(cycle, evidence, briefer, desk)
    checks = await _check_options(cycle, findings, left_out, briefer, desk)
    left = [check.option for check in checks if check.verdict != "ruled out"]
    if not left:
        desk.history.note(f"Every option is ruled out, so {desk.member} chose among them all.")
    unrefused = [option for option in decision.options if option not in refused]
    left = [option for option in left if option in unrefused] or (unrefused if refused else [])
    prompt = render("weigh", findings=findings, checks=checks, decision=decision)
    conversation = briefer.citing(prompt)
    reason = await desk.model.part(Boss).reason(conversation, checks, briefer, desk)
    offered = {option: decision.options[option] for option in left or decision.options}
    conversation += [AIMessage(reason), HumanMessage(render("boss/decide", options=offered))]
    wanted = one_of("Decision", "choice", list(offered))
    reply = await desk.model.fill("decision", conversation, wanted, 60)
    return ev.Decided(
        cycle=cycle,
        by=desk.member,
        choice=reply.model_dump()["choice"],
        reason=await desk.verified(reason),
        evidence=tuple(claim.id for claim in evidence),
    )


async def _check_options(
    cycle: int, findings: str, left_out: Sequence[Claim], briefer: Briefer, desk: Desk
) -> list[ev.Weighed]:
    history, decision = desk.history, briefer.scenario.decision
    proofs = await _ruled_out(briefer, desk)

    def key(option: str) -> str:
        """New evidence has each option weighed again."""
        first = f"weighed/{cycle}/{option}"
        since = history.find(ev.Weighed, first) and changes.evidence_since(first, history)
        return f"{first}/{since}" if since else first

    async def check(option: str) -> ev.Weighed:
        if done := history.find(ev.Weighed, key(option)):
            return done
        if option in proofs:
            return ev.Weighed(cycle=cycle, option=option, verdict="ruled out", proof=proofs[option])
        if len(decision.options) - len(proofs) > 1:
            on_it = (f"- {claim.text}" for claim in left_out if has_phrase(claim.text, option))
            shown = "\n".join([findings, *fit(on_it, briefer.tokens // 5)])
            try:
                side, why = await desk.model.part(Boss).weigh(option, shown, briefer, desk)
                return ev.Weighed(cycle=cycle, option=option, verdict=_VERDICTS[side], reason=why)
            except BadReplyError as error:
                history.note(f"{desk.member} could not check the option {option}. {error}")
        return ev.Weighed(cycle=cycle, option=option, verdict="left")

    checks = await together(map(check, decision.options), desk.model.profile.parallel)
    return [history.record(done, key(done.option)) for done in checks]


async def _ruled_out(briefer: Briefer, desk: Desk) -> dict[str, Answer]:
    decision = briefer.scenario.decision
    try:
        if "logic" not in desk.without:
            return await options.ruled_out(
                decision.question,
                list(decision.options),
                desk.history,
                desk.knowledge,
                desk.model,
                desk.translations,
            )
    except LogicError as error:
        desk.history.note(f"The solver did not check the options. {error}")
    return {}


async def verdict_on(
    option: str, findings: str, briefer: Briefer, desk: Desk, **fields: Any
) -> dict[str, str]:
    """The model's `verdict` on the option, after these other fields."""
    about = {"findings": findings, "decision": briefer.scenario.decision, "option": option}
    prompt = render("boss/check", **about, explains="reason" in fields)
    wanted = shape("Check", **fields, verdict=choice(list(_VERDICTS)))
    return (await desk.model.fill("check", briefer.opening(prompt), wanted, 150)).model_dump()
