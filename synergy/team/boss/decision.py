"""The boss's decision: each option is checked against the evidence, and then one is chosen."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from synergy.decisions import options
from synergy.desk import Desk
from synergy.errors import LogicError
from synergy.journal import changes
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.journal.studies import AgendaSet, Attacked, Judged
from synergy.journal.views import ClaimLog
from synergy.members.toolbox import shown
from synergy.models.shapes import Text, choice, shape
from synergy.prompts import render
from synergy.records import Answer, Prose, Source
from synergy.team.boss import barring, digest, summaries
from synergy.team.briefer import Briefer
from synergy.team.seams import Boss, Choice, Obstacle, Weighing
from synergy.text.words import fit

VERDICTS: dict[str, Literal["favoured", "weakened"]] = {"for": "favoured", "against": "weakened"}


class ModelBoss(Boss):
    """A strong model as the boss: it words each task, and weighs the options itself."""

    def writes_instruction(self, question: str | None) -> bool:
        return True

    async def bars(
        self, arms: Mapping[str, str], sources: Sequence[Source], briefer: Briefer, desk: Desk
    ) -> list[Obstacle]:
        return await barring.read_by_model(arms, sources, briefer, desk)

    async def choose(self, weighing: Weighing, briefer: Briefer, desk: Desk) -> Choice:
        """In one reply. The options come first and then the reason, so the choice follows."""
        decision, checks = briefer.scenario.decision, weighing.checks
        left = [check.option for check in checks if check.verdict == "left"]
        left *= bool(left[1:])
        more = [
            *fit((claim.text for claim in weighing.left_out), briefer.tokens // 5),
            *shown(digest.papers(briefer, desk, briefer.tokens // 5)).splitlines(),
        ]
        findings = render("boss/more", findings=weighing.findings, more=more)
        prompt = render(
            "boss/choose",
            weigh=render("weigh", findings=findings, checks=checks, decision=decision),
            left=left,
            options={option: decision.options[option] for option in weighing.offered},
        )
        side = shape("Check", reason=Text, verdict=choice(list(VERDICTS)))
        fields: dict[str, Any] = {f"option_{n}": side for n, _ in enumerate(left, 1)}
        wanted = shape("Decision", **fields, reason=Text, choice=choice(list(weighing.offered)))

        async def fill() -> Any:
            asked, cap = briefer.citing(prompt), 500 + 150 * len(left)
            return (await desk.model.fill("decision", asked, wanted, cap)).model_dump()

        said = await desk.once(("decision", prompt), fill)
        sides = {option: said[f"option_{n}"] for n, option in enumerate(left, 1)}
        await desk.verify(said["reason"], *(own["reason"] for own in sides.values()))
        judged = (
            check.model_copy(
                update={"verdict": VERDICTS[own["verdict"]], "reason": desk.check(own["reason"])}
            )
            if (own := sides.get(check.option))
            else check
            for check in checks
        )
        return Choice(said["choice"], said["reason"], list(judged))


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
    ruled = history.ruled_option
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
    history, decision = desk.history, briefer.scenario.decision
    evidence, left_out = digest.evidence(briefer)
    if left_out:
        history.note(
            f"{len(left_out)} claims of evidence did not fit {desk.member}'s deciding prompt, "
            "and only some of them were weighed with the options. Raise briefing_tokens."
        )
    findings = await summaries.findings(cycle, evidence, briefer, desk)
    proofs = await _ruled_out(briefer, desk)
    checks = [
        _keep(ev.Weighed(cycle=cycle, option=option, verdict="ruled out", proof=proof), history)
        if (proof := proofs.get(option))
        else ev.Weighed(cycle=cycle, option=option, verdict="left")
        for option in decision.options
    ]
    if not (left := [option for option in decision.options if option not in proofs]):
        history.note(f"Every option is ruled out, so {desk.member} chose among them all.")
    unrefused = [option for option in decision.options if option not in refused]
    offered = [option for option in left if option in unrefused] or unrefused
    weighing = Weighing(cycle, findings, left_out, checks, offered or list(decision.options))
    chosen = await desk.model.part(Boss).choose(weighing, briefer, desk)
    for check in chosen.checks:
        _keep(check, history)
    return ev.Decided(
        cycle=cycle,
        by=desk.member,
        choice=chosen.option,
        reason=await desk.verified(chosen.reason),
        evidence=tuple(claim.id for claim in evidence),
    )


def _keep(check: ev.Weighed, history: History) -> ev.Weighed:
    """New evidence, or an attack on the memo, has each option weighed again."""
    key = f"weighed/{check.cycle}/{check.option}"
    since = changes.evidence_since(key, history) if history.find(ev.Weighed, key) else 0
    since += len(history.all(Attacked))
    return history.record(check, f"{key}/{since}" if since else key)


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
