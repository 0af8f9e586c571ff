"""What the boss writes on a small model. On an experiment, code writes all of it."""

from synergy.decisions.facts import scored_facts
from synergy.desk import Desk
from synergy.journal import events as ev
from synergy.journal.studies import MemoAnswer, MemoWritten, Section
from synergy.models.embedder import similarity
from synergy.records import Claim, Prose, content_id
from synergy.report import run_memo
from synergy.report.memo import Point
from synergy.small.options.case import Case, worded
from synergy.small.settled import on_a_choice, settling
from synergy.small.studied import is_on_an_experiment, section_of
from synergy.team.boss import summaries
from synergy.team.briefer import Briefer
from synergy.team.seams import Writer
from synergy.text.figures import figures
from synergy.text.sentences import paragraph, sentences

# Cosine similarity under MiniLM.
_BEARS_ON = 0.45
_SAME_ACTION = 0.6
_SAME_POINT = 0.8


class SmallWriter(Writer):
    async def summarise(self, stage: ev.Stage, briefer: Briefer, desk: Desk) -> ev.PhaseClosed:
        if case := await settling(desk):
            summary = desk.check(worded([*case.figures(), *case.warnings()], desk))
            return ev.PhaseClosed(stage=stage, by=desk.member, summary=summary)
        if not is_on_an_experiment(desk.history):
            return await summaries.summarise(stage, briefer, desk)
        return ev.PhaseClosed(stage=stage, by=desk.member, summary=_opening(desk))

    async def conclude(
        self, decided: ev.Decided | None, briefer: Briefer, desk: Desk
    ) -> ev.Concluded:
        if decided and (case := await _behind(decided, desk)):
            steps = tuple(desk.check(worded([step], desk)) for step in case.steps(decided.choice))
            return ev.Concluded(by=desk.member, synthesis=decided.reason, priorities=steps)
        if is_on_an_experiment(desk.history):
            steps = tuple(_as_said(step, desk) for step in run_memo.frame(desk.history).steps)
            return ev.Concluded(by=desk.member, synthesis=_opening(desk), priorities=steps)
        actions, text = await summaries.conclusion(decided, briefer, desk)
        # It fills the space by rewording what it has said.
        priorities = tuple(_with_evidence(a, desk) for a in _distinct(actions, _SAME_ACTION))
        synthesis = desk.check(paragraph(_distinct(sentences(text), _SAME_POINT)))
        return ev.Concluded(by=desk.member, synthesis=synthesis, priorities=priorities)

    async def memo(self, briefer: Briefer, desk: Desk) -> MemoWritten:
        """A question is answered by the part of the memo that it asks for, or by its member."""
        history, answers, taken = desk.history, [], set[Section | None]()
        decided = history.last(ev.Decided)
        case = decided and await _behind(decided, desk)
        for question in run_memo.questions(history):
            section = section_of(question, history)
            is_written = section in ("verdict", "certainty") and history.verdict
            is_listed = section == "steps" or (section in ("data", "change") and history.verdict)
            if section == "data" and history.verdict:
                text = _as_said(_concerns(desk, is_again=section in taken), desk)
                own = None if section in taken else section
                answers.append(MemoAnswer(question=question, text=text, section=own))
                taken.add(section)
            elif is_written or (is_listed and section not in taken):
                answers.append(MemoAnswer(question=question, section=section))
                taken.add(section)
            elif case and decided:
                said = worded(on_a_choice(question, decided.choice, case, history), desk)
                answers.append(MemoAnswer(question=question, text=desk.check(said)))
            elif not is_on_an_experiment(history):
                answers.append(MemoAnswer(question=question, text=_reliable(question, desk)))
        return MemoWritten(
            by=desk.member, verdict=run_memo.frame(history).verdict, answers=tuple(answers)
        )


async def _behind(decided: ev.Decided, desk: Desk) -> Case | None:
    """The figures, if they give the choice that was made."""
    case, options = await settling(desk), list(desk.history.scenario.decision.options)
    return case if case and case.choice(options) == decided.choice else None


def _concerns(desk: Desk, *, is_again: bool) -> Point:
    """What is worst stands in the memo's lead, so the notes on the data alone would reassure."""
    history, memo = desk.history, run_memo.frame(desk.history)
    grave = {bar.claim for bar in history.verdict.bars} if history.verdict else set()
    grave |= {
        f.key
        for f in history.study.findings
        if f.severity == "fault" or (f.role == "guardrail" and f.states("worse"))
    }
    found = [claim for claim in memo.lead if not grave.isdisjoint(claim.sources)]
    return found or [claim for point in memo.caveats[:1] * is_again for claim in point]


def _reliable(question: str, desk: Desk) -> Prose:
    """Each reply's evidence and advice. What it infers is often wrong, and stays in the record."""
    kept: list[Claim] = []
    for assigned, done in desk.history.turns():
        if assigned.topic == question and assigned.kind == "task":
            *before, last = done.claims or [done.stance]
            facts = [claim for claim in before if claim.status == "supported"]
            kept += [*(facts or before), last]
    return Prose(text=" ".join(claim.text for claim in kept), claims=tuple(kept))


def _opening(desk: Desk) -> Prose:
    memo = run_memo.frame(desk.history)
    return _as_said(memo.lead or [claim for point in memo.notices[:1] for claim in point], desk)


def _as_said(point: Point, desk: Desk) -> Prose:
    """Code's own lines, as the boss's claims."""
    own = {"run": desk.history.run, "by": desk.member, "turn": desk.turn}
    claims = tuple(c.model_copy(update=own | {"id": content_id(own, c.text)}) for c in point)
    return Prose(text=" ".join(claim.text for claim in claims), claims=claims)


def _distinct(texts: list[str], same: float) -> list[str]:
    kept: list[str] = []
    for text in texts:
        if all(similarity(text, earlier) < same for earlier in kept):
            kept.append(text)
    return kept


def _with_evidence(action: str, desk: Desk) -> Prose:
    """The action and, if it quotes no figure itself, the given fact that is closest to it."""
    near = scored_facts([" ".join(action.split()[:6])], desk.history)  # What it acts on.
    facts = [f for f in near if near[f] >= _BEARS_ON]
    return desk.check(" ".join([f"{action.rstrip('.')}.", *([] if figures(action) else facts[:1])]))
