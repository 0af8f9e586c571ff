"""A run's events as a reader follows them. Each sentence is tied to its claim."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

from synergy.decisions import results
from synergy.journal import changes
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.journal.store import Entry
from synergy.journal.studies import Judged
from synergy.journal.views import ClaimLog
from synergy.records import USER, Claim, ProofStep, Prose, Record
from synergy.records.findings import Verdict
from synergy.records.turns import Message
from synergy.report import deals
from synergy.report.result import note
from synergy.report.standing import goes_against_the_rules


class Words(Record):
    text: str
    claim: str | None = None


class Reply(Record):
    """The rest of a turn. Its response is the moment's text."""

    turn: int
    phase: str
    belief: Words
    choice: str | None
    replaces: Words | None
    """The belief that it changed its mind from."""
    colleagues: dict[str, str]
    gained: tuple[Words, ...]
    dropped: tuple[Words, ...]
    """With `gained`, the changes in an agent that keeps its beliefs as data."""
    future_work: tuple[str, ...]
    messages: tuple[Message, ...]


class Moment(Record):
    position: int
    at: float
    kind: Literal[
        "problem", "phase", "turn", "summary", "solver", "dispute", "ruling", "retraction",
        "option", "decision", "conclusion", "person", "tool", "inner_turn", "deal", "note",
    ]  # fmt: skip
    by: str = ""
    title: str = ""
    text: tuple[Words, ...] = ()
    points: tuple[tuple[Words, ...], ...] = ()
    proof: tuple[ProofStep, ...] = ()
    reply: Reply | None = None
    ruling: str | None = None
    """Of a decision that went against the rules: what they recommended then."""


def moment(position: int, entry: Entry, history: History) -> Moment | None:
    """None for an event that only the runtime needs."""
    fields = _teamwork(entry.event, history) or _logic(entry.event, history)
    fields = fields or _outside(entry.event, history)
    if fields and isinstance(entry.event, ev.Decided):
        then = changes.before(position, history)
        fields["ruling"] = then.ruling if goes_against_the_rules(entry.event.choice, then) else None
    return Moment(position=position, at=entry.at, **fields) if fields else None


def _teamwork(event: ev.Event, history: History) -> dict[str, Any] | None:
    match event:
        case ev.Started():
            stated = (s for s in event.given if s.kind == "problem")
            return {
                "kind": "problem",
                "title": event.title,
                "text": _joined([history.claims[source.id] for source in stated]),
                "points": [[Words(text=question)] for question in event.questions],
            }
        case ev.PhaseOpened(stage=stage):
            title = stage.phase + f", cycle {stage.cycle}" * (stage.cycle > 1)
            return {"kind": "phase", "title": title, "text": [Words(text=event.deliverable)]}
        case ev.Contributed():
            assigned = history.assigned[event.turn]
            return {
                "kind": "turn",
                "by": event.member,
                "title": assigned.topic,
                "text": list(_tied(event.contribution.response, event.claims)),
                "reply": _reply(event, history),
            }
        case ev.Nested(event=ev.Contributed() as inner):
            by = f"{inner.member} of {history.assigned[event.turn].member}"
            return {"kind": "inner_turn", "by": by, "text": _plain(inner.contribution.response)}
        case ev.PhaseClosed() if event.summary.text:
            said = _finding(event.summary)
            return {"kind": "summary", "by": event.by, "title": event.stage.phase, "text": said}
        case ev.Decided():
            said = _finding(event.reason)
            ruled = f" ({history.verdict.name})" if history.verdict else ""
            title = event.choice + ruled
            return {"kind": "decision", "by": event.by, "title": title, "text": said}
        case ev.Concluded():
            said, points = _finding(event.synthesis), list(map(_finding, event.priorities))
            return {"kind": "conclusion", "by": event.by, "text": said, "points": points}
    return None


def _logic(event: ev.Event, history: ClaimLog) -> dict[str, Any] | None:
    match event:
        case ev.Tested(hypothesis=hypothesis, answer=answer):
            title = f"{hypothesis.name} is {results.RESULTS[answer.verdict]}"
            said = results.comparison(event)
            text = _plain(said or hypothesis.text)
            return {"kind": "solver", "title": title, "text": text, "proof": answer.proof}
        case Judged(verdict=Verdict() as verdict):
            return {
                "kind": "solver",
                "title": f"The verdict: {verdict.name}",
                "proof": verdict.proof,
            }
        case ev.Recommended(answer=answer) if not history.verdict:
            title = f"The rules recommend: {', '.join(answer.names) or 'nothing'}"
            return {"kind": "solver", "title": title, "proof": answer.proof}
        case ev.Asked(answer=answer) if answer.verdict in ("true", "false") and answer.proof:
            title, text = answer.question, _plain(", ".join(answer.names) or answer.verdict)
            fields = {"by": event.by, "title": title, "text": text, "proof": answer.proof}
            return {"kind": "solver", **fields}
        case ev.Weighed():
            return {
                "kind": "option",
                "title": f"{event.option} is {event.verdict.replace('left', 'not ruled out')}",
                "text": _finding(event.reason),
                "proof": event.proof.proof if event.proof else (),
            }
        case ev.Disputed():
            claims = [history.claims[id] for id in event.claims]
            points = [[Words(text=f"{claim.by}: "), _words(claim)] for claim in claims]
            return {
                "kind": "dispute",
                "by": event.challenger,
                "title": event.about,
                "points": points,
            }
        case ev.Ruled():
            text = _finding(event.reason) or _plain("The round is over.")
            return {"kind": "ruling", "by": event.by, "title": event.dispute.about, "text": text}
        case ev.Retracted():
            text = [_words(history.claims[event.claim])]
            return {"kind": "retraction", "by": event.by, "title": event.reason, "text": text}
    return None


def _outside(event: ev.Event, history: ClaimLog) -> dict[str, Any] | None:
    match event:
        case ev.Answered() | ev.Spoke():
            said = _tied(event.text, [history.claims[source.id] for source in event.sources])
            gone = {history.claims[id].text: history.claims[id] for id in reversed(event.corrects)}
            points = [[Words(text=f"Withdraws ({c.by}): "), _words(c)] for c in gone.values()]
            head = {"kind": "person", "by": event.by, "title": _verdict(event)}
            return {**head, "text": list(said), "points": points}
        case ev.Undone():
            back = dict.fromkeys(history.claims[id].text for id in event.restores)
            points = [_plain(f"Stands again: {text}") for text in back]
            return {"kind": "person", "by": USER, "title": "undoes a change", "points": points}
        case ev.ToolFinished(call=call, status="done"):
            fields = {"by": call.member, "title": call.written, "text": _plain(event.text)}
            return {"kind": "tool", **fields}
        case ev.WebSearched():
            return {"kind": "tool", "title": "Web search", "text": _plain(event.query)}
    if deal := deals.told(event):
        return {"kind": "deal", "title": deal[0], "points": list(map(_plain, deal[1]))}
    return {"kind": "note", "text": _plain(text)} if (text := note(event)) else None


def _verdict(event: ev.Answered | ev.Spoke) -> str:
    if isinstance(event, ev.Spoke):
        return "in chat"
    if event.pause.kind == "turn":
        return "answers" if event.approved else "passes"
    if event.pause.kind == "replace":
        return "replaces the old" if event.approved else "keeps both"
    if event.choice:
        return f"chooses {event.choice}"
    what = event.pause.call.written if event.pause.call else f"the {event.pause.kind}"
    return f"{'approves' if event.approved else 'refuses'} {what}"


def _reply(done: ev.Contributed, history: History) -> Reply:
    said = done.contribution
    return Reply(
        turn=done.turn,
        phase=history.assigned[done.turn].stage.phase,
        belief=_words(done.stance),
        choice=said.beliefs.choice,
        replaces=_words(history.claims[done.replaces]) if done.replaces else None,
        colleagues=said.beliefs.colleagues,
        gained=tuple(map(_words, done.held.values())),
        dropped=tuple(_words(history.claims[id]) for id in done.dropped),
        future_work=said.future_work,
        messages=said.messages,
    )


def _finding(finding: Prose | None) -> list[Words]:
    return list(_tied(finding.text, finding.claims)) if finding else []


def _tied(text: str, claims: Sequence[Claim]) -> Iterator[Words]:
    """The text in pieces. A claim that is not in it word for word comes after it."""
    apart = []
    for claim in claims:
        wording = claim.text if claim.text in text else claim.text[:1].lower() + claim.text[1:]
        before, found, after = text.partition(wording)
        if found:
            yield from _plain(before)
            yield Words(text=found[:1] + claim.marked[1:], claim=claim.id)
            text = after
        else:
            apart.append(claim)
    yield from _plain(text)
    yield from _joined(apart, "\n")


def _joined(claims: Sequence[Claim], first: str = "") -> list[Words]:
    pairs = ((*_plain(" " if n else first), _words(claim)) for n, claim in enumerate(claims))
    return [words for pair in pairs for words in pair]


def _words(claim: Claim) -> Words:
    return Words(text=claim.marked, claim=claim.id)


def _plain(text: str) -> list[Words]:
    return [Words(text=text)] if text else []
