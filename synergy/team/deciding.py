"""The boss's decision: each option is checked against the evidence, and then one is chosen."""

from collections.abc import Sequence

from langchain_core.messages import AIMessage, HumanMessage

from synergy.concurrency import together
from synergy.decisions import options
from synergy.decisions.hypotheses import comparisons
from synergy.desk import Desk
from synergy.errors import BadReplyError, LogicError
from synergy.journal import events as ev
from synergy.journal.deals import Settled
from synergy.journal.studies import Judged
from synergy.members.evidence import choose
from synergy.members.prose import argue, compose
from synergy.models.embedder import nearest
from synergy.models.shapes import Text, choice, one_of, shape
from synergy.prompts import render
from synergy.records import Answer, Claim, Prose
from synergy.team import boss, digest
from synergy.team.briefer import Briefer
from synergy.text.words import fit, has_phrase

_QUOTES = 3
_FOUND = ("document", "table", "web", "tool", "quote")
_VERDICTS = {"for": "favoured", "against": "weakened"}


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
    is_out = history.find(ev.Weighed, f"weighed/{cycle}/{ruled}")
    if own.choice == ruled or (is_out and is_out.verdict == "ruled out"):
        return own
    reason = desk.check(" ".join([*briefer.tests(), f"The rules recommend: {history.ruling}."]))
    changes = {"choice": ruled, "reason": reason, "preferred": own.choice, "objection": own.reason}
    return own.model_copy(update=changes)


async def _chosen(cycle: int, refused: Sequence[str], briefer: Briefer, desk: Desk) -> ev.Decided:
    """The reason comes first. Asked to choose at once, a small model ignores the evidence."""
    decision, (evidence, left_out) = briefer.scenario.decision, digest.evidence(briefer)
    if left_out:
        desk.history.note(
            f"{len(left_out)} claims of evidence did not fit {desk.member}'s deciding prompt, "
            "and only the checks on the options could use them. Raise briefing_tokens."
        )
    findings = await boss.findings(cycle, evidence, briefer, desk)
    checks = await _check_options(cycle, findings, left_out, briefer, desk)
    left = [check.option for check in checks if check.verdict != "ruled out"]
    if not left:
        desk.history.note(f"Every option is ruled out, so {desk.member} chose among them all.")
    unrefused = [option for option in decision.options if option not in refused]
    left = [option for option in left if option in unrefused] or (unrefused if refused else [])
    prompt = render("weigh", findings=findings, checks=checks, decision=decision)
    conversation = briefer.citing(prompt)
    quotes = _quotes(checks, evidence, briefer, desk) if briefer.guided else []
    if quotes:
        reason = await argue(conversation, quotes, desk, recommend=False)
    else:
        reason = await compose("reason", conversation, desk)
    offered = {option: decision.options[option] for option in left or decision.options}
    conversation += [AIMessage(reason), HumanMessage(render("decide", options=offered))]
    wanted = one_of("Decision", "choice", list(offered))
    reply = await desk.model.fill("decision", conversation, wanted, 60)
    return ev.Decided(
        cycle=cycle,
        by=desk.member,
        choice=reply.model_dump()["choice"],
        reason=desk.check(reason),
        evidence=tuple(claim.id for claim in evidence),
    )


async def _check_options(
    cycle: int, findings: str, left_out: Sequence[Claim], briefer: Briefer, desk: Desk
) -> list[ev.Weighed]:
    history, decision = desk.history, briefer.scenario.decision
    proofs = await _ruled_out(briefer, desk)

    async def check(option: str) -> ev.Weighed:
        if done := history.find(ev.Weighed, f"weighed/{cycle}/{option}"):
            return done
        if option in proofs:
            return ev.Weighed(cycle=cycle, option=option, verdict="ruled out", proof=proofs[option])
        if len(decision.options) - len(proofs) > 1:
            on_it = (f"- {claim.text}" for claim in left_out if has_phrase(claim.text, option))
            shown = "\n".join([findings, *fit(on_it, briefer.tokens // 5)])
            try:
                return await _weigh(option, cycle, shown, briefer, desk)
            except BadReplyError as error:
                history.note(f"{desk.member} could not check the option {option}. {error}")
        return ev.Weighed(cycle=cycle, option=option, verdict="left")

    checks = await together(map(check, decision.options), desk.model.profile.parallel)
    return [history.record(done, f"weighed/{cycle}/{done.option}") for done in checks]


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


async def _weigh(
    option: str, cycle: int, findings: str, briefer: Briefer, desk: Desk
) -> ev.Weighed:
    decision, explains = briefer.scenario.decision, not briefer.guided
    prompt = render("check", findings=findings, decision=decision, option=option, explains=explains)
    fields = {"reason": Text} if explains else {}
    wanted = shape("Check", **fields, verdict=choice(list(_VERDICTS)))
    reply = (await desk.model.fill("check", briefer.opening(prompt), wanted, 150)).model_dump()
    reason = desk.check(reply["reason"]) if explains else None
    return ev.Weighed.model_validate(
        {"cycle": cycle, "option": option, "verdict": _VERDICTS[reply["verdict"]], "reason": reason}
    )


def _quotes(
    checks: Sequence[ev.Weighed], evidence: Sequence[Claim], briefer: Briefer, desk: Desk
) -> list[str]:
    """What a small model's reason is begun with: proofs, measurements or the nearest evidence.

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
            *comparisons(history).values(),
            *fit(digest.by_fact(evidence, history)[:_QUOTES], briefer.tokens // 10),
        ]
        or [
            *(claim.text for _, t in history.turns() if t.turn in paid for claim in t.claims),
            *digest.undone(history),
        ]
        or nearest(f"{question} {history.started.title}", list(quoted))[:_QUOTES]
        or choose(question, "", (), desk)
    )
    return list(dict.fromkeys([*digest.established(briefer), *fit(found, briefer.tokens // 5)]))
