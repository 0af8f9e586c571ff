"""The usual questions on a run, answered by code from its record."""

from collections.abc import Iterable, Iterator

from synergy.chat.reading import Topic
from synergy.decisions import results
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.knowledge.backlog import open_work
from synergy.records import Claim
from synergy.report import disputes, run_memo
from synergy.report.memo import Point, line

_SHOWN = 5
_NOTHING: dict[Topic, str] = {
    "would_change": "The record does not say what would change it.",
    "risks": "The record has no caveat, no dispute, and no hypothesis that fails or is untested.",
    "open": "Nothing is open.",
    "disputes": "No dispute is open.",
    "hypotheses": "This run tested no hypothesis.",
}


class Record:
    def __init__(self, history: History) -> None:
        self._history, self._memo = history, run_memo.draft(history)
        self._decision = history.last(ev.Decided)

    def on(self, topic: Topic, option: str = "") -> list[Point]:
        """A paragraph each."""
        is_concluded = self._decision or self._history.ruling or self._history.is_finished
        if topic in ("decided", "why", "why_not", "summary") and not is_concluded:
            return [[line("Nothing has been concluded yet.")]]
        found = self._why_not(option) if topic == "why_not" else getattr(self, f"_{topic}")()
        points = list({" ".join(c.text for c in point): point for point in found if point}.values())
        return points or [[line(_NOTHING.get(topic, "The record gives no reason."))]]

    def _headline(self) -> Point:
        return [line(f"{self._memo.headline.rstrip('.')}.")]

    def _summary(self) -> Iterator[Point]:
        yield from (self._headline(), self._memo.lead, *self._memo.notices)
        yield from () if self._memo.lead else self._tests()
        yield from self._led("Next:", self._memo.steps or run_memo.frame(self._history).steps, 3)

    def _decided(self) -> Iterator[Point]:
        yield from (self._headline(), self._memo.lead[:2], *self._memo.notices)

    def _why(self) -> Iterator[Point]:
        history, decided = self._history, self._decision
        yield self._headline()
        if history.verdict:
            yield from ([history.claims[s.claim]] for s in history.verdict.proof if s.claim)
        elif history.ruling:
            yield from self._tests()
        if decided and (not history.ruling or decided.by != history.boss):
            yield self._standing(decided.reason.claims)
        yield from self._memo.notices

    def _why_not(self, option: str) -> Iterator[Point]:
        history, decided = self._history, self._decision
        if option and decided and option == decided.choice:
            yield [line(f"That is what was decided: {option}.")]
        for check in disputes.checks(history):
            if option in ("", check.option) and not (decided and check.option == decided.choice):
                if check.proof:
                    steps = (history.claims[step.claim] for step in check.proof.proof if step.claim)
                    yield [line(f"The rules leave out {check.option}:"), *steps]
                elif check.verdict == "weakened" and check.reason:
                    yield [line(f"Against {check.option}:"), *self._standing(check.reason.claims)]
        yield from self._why()
        for view in disputes.dissent(history):
            if option in ("", view.choice):
                yield [line(f"{view.member} favoured {view.choice}: {view.text}")]
        yield from self._led("What would change it:", self._would_change(), 3)

    def _would_change(self) -> list[Point]:
        return self._memo.would_change or run_memo.frame(self._history).would_change

    def _risks(self) -> Iterator[Point]:
        yield from self._memo.caveats or run_memo.frame(self._history).caveats
        yield from self._tests("false", "conflict", "unknown")
        yield from self._disputes()
        if self._decision and self._decision.objection:
            said = self._standing(self._decision.objection.claims)
            yield [line(f"{self._decision.by} objects:"), *said]

    def _open(self) -> Iterator[Point]:
        yield from ([line(question)] for question in disputes.open_questions(self._history))
        work = ([line(f"{w.text} ({w.owner})")] for w in open_work(self._history))
        yield from self._led("Still to do:", work, _SHOWN)

    def _disputes(self) -> Iterator[Point]:
        for conflict in self._history.conflicts:
            claims = (self._history.claims[id] for id in conflict.claims)
            yield [line("These cannot all be true:"), *(c for c in claims if not c.audience)]

    def _hypotheses(self) -> Iterator[Point]:
        tests = self._history.tests()
        if tests and all(test.answer.verdict != "false" for test in tests):
            yield [line("No hypothesis is refuted.")]
        yield from self._tests()

    def _tests(self, *verdicts: str) -> Iterator[Point]:
        """Those that fail first."""
        for test in sorted(self._history.tests(), key=lambda test: test.answer.verdict != "false"):
            if not verdicts or test.answer.verdict in verdicts:
                own = test.hypothesis
                said = (
                    f"{own.name}{' (vital)' * own.vital} is {results.RESULTS[test.answer.verdict]}"
                )
                measured = " ".join(results.measurements(test))
                cited = (s.id for s in test.answer.sources if s.kind not in ("hypothesis", "rule"))
                yield [line(f"{said}: {own.text}{measured and f' Measured: {measured}'}", *cited)]

    def _standing(self, claims: Iterable[Claim]) -> Point:
        return [claim for claim in claims if claim.id not in self._history.withdrawn]

    def _led(self, lead: str, points: Iterable[Point], most: int) -> list[Point]:
        found = [point for point in points if point][:most]
        return [[line(lead)], *found] if found else []
