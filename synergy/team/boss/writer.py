"""A strong model writes the summaries, the priorities and its share of the memo."""

from collections.abc import Iterator
from typing import Annotated, Any, get_args

from langchain_core.messages import AIMessage, HumanMessage
from pydantic import Field

from synergy.citations.tags import with_tags
from synergy.desk import Desk
from synergy.errors import BadReplyError
from synergy.journal import events as ev
from synergy.journal.studies import AgendaSet, Attacked, MemoAnswer, MemoWritten, Section
from synergy.members.toolbox import shown
from synergy.models.shapes import Text, choice, shape
from synergy.prompts import render
from synergy.records import Prose
from synergy.report import memo, run_memo, study_memo
from synergy.team.boss import agenda, digest, summaries
from synergy.team.briefer import Briefer
from synergy.team.seams import Writer
from synergy.text.words import fit

_OTHER = "other"
_MEMO_TOKENS = 2000
_LEAST_WORDS = 200
_SECTIONS = [section for section in get_args(Section) if section not in ("verdict", "certainty")]
_Points = Annotated[list[str], Field(max_length=5)]
_Steps = Annotated[list[Text], Field(min_length=3, max_length=4)]


class ModelWriter(Writer):
    async def summarise(self, stage: ev.Stage, briefer: Briefer, desk: Desk) -> ev.PhaseClosed:
        """Where the brief has set the agenda, the memo sums up, so members' conclusions will do."""
        history, scenario = desk.history, briefer.scenario
        is_wanted = scenario.phase(stage.phase).approval or "summarise" in scenario.prompts
        if is_wanted or not history.last(AgendaSet):
            return await summaries.summarise(stage, briefer, desk)
        stances = tuple(done.stance for _, done in history.turns(stage))
        summary = Prose(text=" ".join(stance.text for stance in stances), claims=stances)
        return ev.PhaseClosed(stage=stage, by=desk.member, summary=summary)

    async def conclude(
        self, decided: ev.Decided | None, briefer: Briefer, desk: Desk
    ) -> ev.Concluded:
        if (written := desk.history.last(MemoWritten)) and written.steps:
            summary = written.summary or Prose(text="")
            return ev.Concluded(by=desk.member, synthesis=summary, priorities=written.steps)
        actions, synthesis = await summaries.conclusion(
            decided, briefer, desk, render("boss/plan_well")
        )
        await desk.verify(synthesis, *actions)
        priorities = tuple(summaries.proposed(action, desk) for action in actions)
        return ev.Concluded(by=desk.member, synthesis=desk.check(synthesis), priorities=priorities)

    async def memo(self, briefer: Briefer, desk: Desk) -> MemoWritten:
        """It is told once of a fact that fails the check, or of too many words."""
        history, frame = desk.history, run_memo.frame(desk.history)
        questions, words = run_memo.questions(history), _words_left(frame)
        answer = shape("MemoAnswer", asks_for=choice([_OTHER, *_SECTIONS]), answer=str)
        fields: dict[str, Any] = {} if history.verdict or history.study.doubt else {"headline": str}
        fields |= {"summary": str, **{f"answer_{n}": answer for n, _ in enumerate(questions, 1)}}
        fields |= {"data_problems": _Points, "would_change": _Points}
        # A scenario with its own prompts for the conclusion has them asked apart.
        if briefer.scenario.prompts.keys().isdisjoint(("prioritise", "synthesise")):
            fields |= {} if history.last(ev.Concluded) else {"next_steps": _Steps}
        fields |= {"objection": str} if history.ruling else {}
        decided = None if history.ruling or history.study.design else history.last(ev.Decided)
        prompt = render(
            "boss/memo",
            boss=briefer.scenario.leader,
            evidence=list(_evidence(briefer, desk)),
            attacked=history.last(Attacked),
            frame=frame,
            steps=[with_tags(step, history.sources) for step in frame.steps],
            decided=decided,
            reason=with_tags(decided.reason.claims, history.sources) if decided else "",
            ruling=history.ruling,
            questions=questions,
            fields=fields,
            words=words,
        )
        asked, wanted = briefer.whole(prompt), shape("Memo", **fields)
        written = None
        for _ in range(2):
            try:
                reply = await desk.model.fill("memo", asked, wanted, _MEMO_TOKENS)
            except BadReplyError as error:
                if not written and agenda.rests_on_the_memo(history):
                    raise
                if not written:
                    history.note(f"The memo holds the members' own replies. {error}")
                break
            await desk.verify(*_statements(reply.model_dump()), untagged_too=True)
            written = _written(reply.model_dump(), questions, frame, desk)
            if not (faults := _faults(written, words)):
                break
            asked = [*asked, AIMessage(reply.model_dump_json()), HumanMessage(faults)]
        return written or MemoWritten(by=desk.member, verdict=frame.verdict)


def _statements(said: dict[str, Any]) -> list[str]:
    answers = [value["answer"] for key, value in said.items() if key.startswith("answer_")]
    parts = (said.get(key, "") for key in ("headline", "summary", "objection"))
    return [*parts, *answers, *said["data_problems"], *said.get("next_steps", ())]


def _words_left(frame: memo.Draft) -> int:
    """Code's own caveats, steps and what would change the decision give way to the writer's."""
    points = [frame.lead, *frame.notices, *frame.table]
    fixed = sum(len(claim.text.split()) + 1 for point in points for claim in point)
    return max((memo.MOST_WORDS - 150 - fixed) // 10 * 10, _LEAST_WORDS)


def _evidence(briefer: Briefer, desk: Desk) -> Iterator[str]:
    history = briefer.history
    yield from briefer.findings()
    if history.verdict:
        odds = study_memo.answer("certainty", history.study, memo.Draft("", ""))[:1]
        yield with_tags(odds, history.sources)
    if history.started.hypotheses or not history.verdict:  # Else they only restate the findings.
        yield from briefer.tests()
    yield from briefer.established()
    yield from shown(digest.papers(briefer, desk, briefer.tokens // 6)).splitlines()
    replies = (
        f"{done.member}, on {assigned.topic}: {with_tags(claims, history.sources)}"
        for assigned, done in history.turns()
        if (claims := [claim for claim in done.claims if claim.id not in history.withdrawn])
    )
    yield from fit(digest.shared(list(replies), briefer.tokens), briefer.tokens)


def _written(
    said: dict[str, Any], questions: list[str], frame: memo.Draft, desk: Desk
) -> MemoWritten:
    def checked(text: str | None) -> Prose | None:
        return prose if text and (prose := desk.check(text)).claims else None

    answers, taken = [], {_OTHER}
    for number, question in enumerate(questions, 1):
        section, text = (said[f"answer_{number}"][key] for key in ("asks_for", "answer"))
        section = None if section in taken else section
        answers.append(MemoAnswer(question=question, text=desk.check(text), section=section))
        taken.add(section or _OTHER)
    return MemoWritten(
        by=desk.member,
        verdict=frame.verdict,
        headline=checked(said.get("headline")),
        summary=checked(said["summary"]),
        answers=tuple(answers),
        caveats=tuple(filter(None, map(checked, said["data_problems"]))),
        would_change=tuple(summaries.proposed(text, desk) for text in said["would_change"] if text),
        objection=checked(said.get("objection")),
        steps=tuple(summaries.proposed(s, desk) for s in dict.fromkeys(said.get("next_steps", ()))),
    )


def _faults(written: MemoWritten, words: int) -> str:
    wrong = [claim for claim in written.claims if claim.fails or claim.is_unbacked_fact]
    used = sum(len(claim.text.split()) for claim in written.claims)
    long = f" It has {used} words, and may have {words}." * (used > 1.15 * words)
    return (render("member/mend", wrong=wrong, is_stale=False) * bool(wrong) + long).strip()
