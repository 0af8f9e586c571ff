"""A run's memo: what code writes of the study, with the writer's share laid over it."""

from collections.abc import Iterator, Sequence

from synergy.analysis.wording import capital
from synergy.decisions import results
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.journal.studies import AgendaSet, Barred, MemoAnswer, MemoWritten, Studied
from synergy.journal.views import ClaimLog, TurnLog
from synergy.records import Claim, Prose
from synergy.report import changes, charts, deliverable, study_memo
from synergy.report.markup import Citations
from synergy.report.memo import Draft, Point, Question, line, shortened
from synergy.text.sentences import sentences

_ROWS = 6
_UNANSWERED = "The team has not answered this."
_OUTDATED = "The answer was written for the earlier verdict. Ask it again in the chat."
UNFINISHED = [line("This run is not finished. This is what there is so far.")]


def draft(history: History) -> Draft:
    """A run with no writer's share, as it is unfinished or of format 1, gets its replies."""
    if not history.scenario.decides:
        memo = Draft(history.started.title, history.started.title)
        memo.notices += _notices(memo, None, history)
        deliverable.add_to(memo, history)
        return memo
    return with_share(history.last(MemoWritten), history)


def with_share(written: MemoWritten | None, history: History) -> Draft:
    """The whole memo, if this were the writer's share."""
    memo = frame(history)
    answers = {answer.question: answer for answer in written.answers} if written else {}
    if written and not is_for(written, memo.verdict, history):
        written = None
        if history.study.design:  # Its answers argue for the old verdict.
            answers = {}
    if written:
        _lay_over(memo, written, history)
    for question in questions(history):
        replies = Prose(text="", claims=tuple(_replies(question, history)))
        if (
            not (replies.claims or written)
            and question in _settled(history)
            and history.last(MemoWritten)
        ):
            replies = Prose(text="", claims=(line(_OUTDATED),))
        own = answers.get(question) or MemoAnswer(question=question, text=replies)
        memo.questions.append(_answered(own, memo, history))
    memo.notices += _notices(memo, written, history)
    deliverable.add_to(memo, history)
    _without_repeats(memo, history)
    _draw_what_is_cited(memo, history)
    return shortened(memo, Citations(history.sources, history))


def _settled(history: ClaimLog) -> tuple[str, ...]:
    chosen = history.last(AgendaSet)
    return chosen.settled if chosen else ()


def frame(history: ClaimLog) -> Draft:
    """The parts that no model can change."""
    studied, decided = history.last(Studied), history.last(ev.Decided)
    study, actions = history.study, studied.actions if studied else {}
    memo = study_memo.draft(history.started.title, study, history.verdict, actions)
    if not (history.verdict or study.doubt):
        memo.verdict = history.ruling or (decided.choice if decided else None)
        if not study.design:
            _decision(memo, history)
    if (concluded := history.last(ev.Concluded)) and _is_current(memo, history):
        memo.steps = [_shown(p, history) for p in concluded.priorities] or memo.steps
    return memo


def questions(history: TurnLog) -> list[str]:
    """The brief's or, if it has none, those of the phases that the run is for."""
    phases = history.scenario.phases
    listed = {p.name for p in phases if p.headline}
    listed |= {p.name for p in phases if p.problem_questions and not history.started.questions}
    tasks = (a for a, _ in history.turns() if a.stage.phase in listed and a.kind == "task")
    return list(dict.fromkeys([*history.started.questions, *(task.topic for task in tasks)]))


def _is_current(memo: Draft, history: ClaimLog) -> bool:
    """The verdict has not changed since the boss concluded."""
    written = history.last(MemoWritten)
    return not written or is_for(written, memo.verdict, history)


def is_for(written: MemoWritten, verdict: str | None, history: ClaimLog) -> bool:
    arm = history.verdict.arm if history.verdict else None
    return written.verdict == verdict and written.arm in (None, arm)


def _decision(memo: Draft, history: ClaimLog) -> None:
    """Without an experiment. An option that only stands for a verdict does not answer a brief."""
    decision, decided = history.scenario.decision, history.last(ev.Decided)
    tests = [t for t in history.tests() if not t.hypothesis.assumed or _is_settled(t)]
    if not history.study.is_asked_for:
        memo.would_change, memo.steps = [], []
    if (tests or (decided and not decision.verdicts)) and not history.study.is_asked_for:
        memo.sections, memo.method = [], ""
    if tests and (ruling := history.ruling):
        memo.headline = f"{capital(ruling)}: {_tally(tests)}"
        memo.lead = memo.lead * any(finding.direction for finding in history.study.findings)
    elif decided and not decision.verdicts:
        memo.headline = f"{decision.question} {capital(decided.choice)}"
        memo.lead = _shown(decided.reason, history)
    elif history.ruling and not history.study.findings:
        memo.headline = f"{capital(history.ruling)}: nothing that the business rests on is measured"
    if tests:
        memo.table = [[line("Hypothesis"), line("Evidence"), line("Result")]]
        memo.table += map(hypothesis_row, tests[:_ROWS])
    memo.would_change = [[claim] for claim in _would_change(history)][:3] or memo.would_change


def _tally(tests: Sequence[ev.Tested]) -> str:
    vital = [test.answer.verdict for test in tests if test.hypothesis.vital]
    rest = [test.answer.verdict for test in tests if not test.hypothesis.vital]
    if not (vital and rest):
        held = (vital or rest).count("true")
        return (
            f"the evidence bears out {held} of {len(tests)} hypothes{'es' if tests[1:] else 'is'}"
        )
    if "false" in vital:
        return "a hypothesis that the business rests on is refuted"
    if "conflict" in vital:
        return "the evidence on what the business rests on is in dispute"
    if set(vital) != {"true"}:
        return "not all that the business rests on is measured"
    missed = rest.count("false")
    others = f"{missed} other targets are" if missed > 1 else "one other target is"
    return "what the business rests on holds up" + f", though {others} missed" * bool(missed)


def _is_settled(test: ev.Tested) -> bool:
    return test.answer.verdict in ("true", "false")


def hypothesis_row(test: ev.Tested) -> list[Claim]:
    cited = (s.id for s in test.answer.sources if s.kind not in ("hypothesis", "rule"))
    found = [
        *results.measurements(test)[: 3 if test.answer.verdict == "conflict" else 1],
        *test.answer.notes,
    ]
    return [
        line(test.hypothesis.text + " (vital)" * test.hypothesis.vital),
        line(" ".join(found) or "None found.", *cited),
        line(results.RESULTS[test.answer.verdict]),
    ]


def _would_change(history: ClaimLog) -> Iterator[Claim]:
    tests = sorted(history.tests(), key=lambda test: (not test.hypothesis.vital, _is_settled(test)))
    for test in (t for t in tests if t.hypothesis.vital or not _is_settled(t)):
        own = " (the team's own threshold)" * test.hypothesis.assumed
        way = {"true": "against", "false": "for"}.get(test.answer.verdict or "")
        lead = f"A new measurement {way}" if way else "A measurement of"
        yield line(f"{lead} this{own}: {test.hypothesis.text}")


def _lay_over(memo: Draft, written: MemoWritten, history: ClaimLog) -> None:
    is_fixed = history.verdict or history.study.doubt
    is_whole = written.headline and len(_shown(written.headline, history)) == len(
        written.headline.claims
    )
    if written.headline and written.headline.text and is_whole and not is_fixed:
        if memo.table and history.ruling and not history.study.design:
            memo.method = f"The rules' verdict on the hypotheses. {memo.headline}."
        elif memo.headline.startswith(history.scenario.decision.question):
            memo.method = f"The decision. {memo.headline}."
        memo.headline = " ".join(c.marked_in_a_memo for c in written.headline.claims).rstrip(".")
    if written.summary:
        memo.lead = [*memo.lead * bool(history.study.design), *_shown(written.summary, history)]
    memo.would_change = [_shown(p, history) for p in written.would_change] or memo.would_change
    if not history.last(ev.Concluded):
        memo.steps = [_shown(step, history) for step in written.steps] or memo.steps
    own = [_shown(point, history) for point in written.caveats]
    cited = {id for point in own for claim in point for id in claim.sources}
    # Whatever the writer leaves out of what is wrong, code puts back.
    left = ([c for c in p if cited.isdisjoint(c.sources)] for p in memo.caveats)
    kept = (p for p, was in zip(left, memo.caveats, strict=True) if p == was or p[1:])
    memo.caveats = [*own, *kept]


def _answered(answer: MemoAnswer, memo: Draft, history: ClaimLog) -> Question:
    """A part of the memo that a question asks for moves under it."""
    found = Question(answer.question, _shown(answer.text, history))
    if answer.section == "data":
        found.points, memo.caveats = memo.caveats, []
    elif answer.section == "change":
        found.points, memo.would_change = memo.would_change, []
    elif answer.section == "steps":
        found.points, memo.steps, found.is_ordered = memo.steps, [], True
    elif answer.section and history.verdict and not found.opening:
        found.opening = study_memo.answer(answer.section, history.study, memo)
    if not (found.opening or found.points):
        found.opening = [line(_UNANSWERED)]
    return found


def _replies(question: str, history: TurnLog) -> list[Claim]:
    turns = [done for a, done in history.turns() if a.topic == question and a.kind == "task"]
    return [claim for done in turns for claim in done.claims]


def _shown(prose: Prose, history: ClaimLog) -> Point:
    """Without what has been withdrawn since."""
    return [claim for claim in prose.claims if claim.id not in history.withdrawn]


def _notices(memo: Draft, written: MemoWritten | None, history: History) -> Iterator[Point]:
    decided, options = history.last(ev.Decided), history.scenario.decision
    if not history.is_finished and history.started.stages:
        yield UNFINISHED
    if (barred := history.last(Barred)) and not barred.is_whole:
        yield [line("A rule or a fact may bar this choice: the check for one failed. Look first.")]
    if written and written.objection and (said := _shown(written.objection, history)):
        yield [line(f"{written.by} disagrees with the verdict:"), *said]
    elif decided and decided.objection and _is_current(memo, history):
        opening = f"{decided.by} disagrees with the rules, and would {decided.preferred}:"
        yield [line(opening), *_shown(decided.objection, history)]
    if decided and history.ruling:
        usual = history.ruled_option or history.ruling
        if decided.choice.casefold() != usual.casefold() and not decided.objection:
            opening = f'On "{options.question}", {decided.by} chose: {decided.choice}.'
            yield [line(opening), *_shown(decided.reason, history)[:3]]
    for change in changes.reported(history, 3):
        if (change.old or change.effects) and not change.is_undone:
            yield [line(change.text)]
    if history.withdrawn and not _is_current(memo, history):
        yield [line("The verdict has changed since the team wrote its answers.")]


def _without_repeats(memo: Draft, history: ClaimLog) -> None:
    """Members quote the same facts. An answer keeps those that are new, and a finding's gist."""
    seen = {claim.text for claim in memo.lead}
    gists = {
        sentences(f.text)[0]: line(f"{study_memo.gist(f)}.", f.key)
        for f in history.study.findings
        if f.direction
    }
    for question in memo.questions:
        kept = (gists.get(c.text) if c.text in seen else c for c in question.opening)
        question.opening = list(filter(None, kept)) or question.opening
        seen.update(claim.text for claim in question.opening)


def _draw_what_is_cited(memo: Draft, history: ClaimLog) -> None:
    if history.study.design or history.study.is_asked_for:
        return
    points: Sequence[Point] = [memo.lead, *(question.opening for question in memo.questions)]
    cited = dict.fromkeys(
        history.sources[id].finding for p in points for c in p for id in c.sources
    )
    drawn = (charts.of_finding(history.findings[id]) for id in cited if id)
    memo.charts = list(filter(None, drawn))[:2] or memo.charts
