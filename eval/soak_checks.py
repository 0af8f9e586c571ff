"""A run's journal, held against what the model, the tools and the approver saw from outside."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar

from soak_model import Request

from synergy.journal import events as ev
from synergy.journal.store import Entry
from synergy.records.turns import Pause

MEMBERS = ["Ann", "Bo"]
E = TypeVar("E")


@dataclass
class Outside:
    """What is known of a run without its journal."""

    requests: list[Request]
    receipts: dict[str, list[str]]
    """For each reference, one for each time that a tool really ran."""
    pids: dict[str, int]
    """Of the worker that has each key."""
    answers: list[tuple[Pause, bool]] = field(default_factory=list)


class Audit:
    def __init__(self, entries: list[Entry], outside: Outside) -> None:
        self._entries, self._outside = entries, outside
        self.counts, self.references = Counter[str](), set[str]()
        self._replies: dict[int, list[tuple[float, list[Any]]]] = {}
        for at, drafted in self._all(ev.Drafted):
            if isinstance(drafted.value, dict) and isinstance(
                c := drafted.value.get("calls"), list
            ):
                self._replies.setdefault(drafted.turn, []).append((at, c))
        found = [*self._turns(), *self._endings(), *self._requests(), *self._calls()]
        self.problems = list(dict.fromkeys(found))

    def _all(self, kind: type[E]) -> list[tuple[float, E]]:
        return [(e.at, e.event) for e in self._entries if isinstance(e.event, kind)]

    def _turns(self) -> Iterator[str]:
        given = [event.turn for _, event in self._all(ev.Assigned)]
        done = [event for _, event in self._all(ev.Contributed)]
        failed = [event for _, event in self._all(ev.TurnFailed)]
        over = sorted([event.turn for event in done] + [event.turn for event in failed])
        if not given == over == list(range(1, len(given) + 1)):
            yield "lost or doubled a turn"
        if sorted(event.member for event in done) != MEMBERS:
            yield "did not hear each member once"
        self.counts.update(events=len(self._entries), turns=len(done), turns_failed=len(failed))
        self.counts["loop_replies"] += sum(map(len, self._replies.values()))

    def _endings(self) -> Iterator[str]:
        endings = [event for _, event in self._all(ev.Ended)]
        if [e.status == "finished" for e in endings] != [*[False] * (len(endings) - 1), True]:
            yield "did not finish just once"
        for ended in endings[:-1]:
            if ended.status not in ("failed", "waiting") or not ended.reason:
                yield "ended, and did not say why"
            elif "unexpected" in ended.reason.lower():
                yield "met a bug"
        self.counts["runs_failed_and_resumed"] += any(e.status == "failed" for e in endings)
        self.counts["runs_taken_over"] += len(self._all(ev.PickedUp)) > len(endings)

    def _requests(self) -> Iterator[str]:
        """A worker that has lost the run may not know it yet. It can write nothing."""
        for request in self._outside.requests:
            given = (e for at, e in self._all(ev.Assigned) if at < request.at)
            turn = max(event.turn for event in given if event.member == request.member)
            kept, step = self._replies.get(turn, []), len(request.replies)
            if [[call["id"] for call in calls] for _, calls in kept[:step]] != request.replies:
                yield "lost or doubled a reply"
            for call in (call for _, calls in kept[:step] for call in calls):
                shown = request.results.get(call["id"], "")
                if not any(
                    e.text.strip() in shown for _, e in self._of(ev.ToolFinished, turn, call)
                ):
                    yield "showed the model a result that the journal lacks"
            if kept[step:] and kept[step][0] < request.at:
                owner = [e.worker for at, e in self._all(ev.PickedUp) if at < request.at][-1]
                if int(owner.split("-")[-2]) == self._outside.pids[request.key]:
                    yield "asked again for a reply that it had"
                self.counts["late_requests_of_ousted_workers"] += 1

    def _of(self, kind: Any, turn: int, call: Any) -> list[tuple[float, Any]]:
        wanted = turn, call["name"], call["arguments"]
        found: list[tuple[float, Any]] = self._all(kind)
        return [
            (at, e) for at, e in found if (e.call.turn, e.call.tool, e.call.arguments) == wanted
        ]

    def _calls(self) -> Iterator[str]:
        calls = [(t, c) for t, kept in self._replies.items() for _, some in kept for c in some]
        if len(calls) != len(self._all(ev.ToolFinished)):
            yield "lost or doubled a call"
        for turn, call in calls:
            starts = [at for at, _ in self._of(ev.ToolStarted, turn, call)]
            if len(ends := self._of(ev.ToolFinished, turn, call)) != 1:
                yield "lost or doubled a call"
                continue
            ((end, finished),) = ends
            self.counts[f"calls_of_{call['name']}"] += 1
            if finished.status == "failed":
                yield f"had a call fail: {finished.text}"
            if any(start > end for start in starts):
                yield "started a finished call again"
            # Each attempt but the one that gave the result must have been cut off.
            cut = starts[: len(starts) - (finished.status != "refused")]
            for start, then in zip(cut, [*starts[1:], end], strict=False):
                if not any(start < at < then for at, _ in self._all(ev.PickedUp)):
                    yield "repeated a call that was not cut off"
            if reference := call["arguments"].get("reference"):
                self.references.add(reference)
                yield from self._own_call(reference, finished, len(starts), len(cut))
            else:
                self.counts["cut_off_built_in"] += bool(cut)

    def _own_call(self, name: str, end: ev.ToolFinished, starts: int, cut: int) -> Iterator[str]:
        receipts = self._outside.receipts.get(name, [])
        if len(receipts) > starts:
            yield "ran a tool more often than the journal says"
        if end.status == "done" and not any(receipt in end.text for receipt in receipts):
            yield "has a result that no tool gave"
        if not end.call.side_effects:
            self.counts["cut_off_and_made_again"] += bool(cut)
            return
        asked = [(p, yes) for p, yes in self._outside.answers if name in p.text]
        if starts != sum(yes for _, yes in asked):
            yield "did not make a call once for each approval"
        if ["cut off" in pause.text for pause, _ in asked] != [False] + [True] * cut:
            yield "did not ask again, with a warning, just when a call was cut off"
        self.counts[f"cut_off_asked_again_and_{end.status}"] += bool(cut)
