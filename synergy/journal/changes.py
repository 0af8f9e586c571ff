"""What people have changed in a run: which events those are, and what is still owed to them."""

from itertools import takewhile
from typing import NamedTuple

from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.records import USER
from synergy.text.figures import figures


class Made(NamedTuple):
    """One change, as the journal has it."""

    key: str
    place: int
    """Of its first event."""
    event: ev.Words | ev.Retracted
    withdrawn: tuple[str, ...]
    added: tuple[str, ...]


def made(history: History) -> list[Made]:
    """Oldest first, undone or not. Claims that were retracted together are one change."""
    found: list[Made] = []
    if not (
        history.told or history.withdrawn or history.last(ev.Undone) or history.last(ev.Answered)
    ):
        return found
    for place, entry in enumerate(history.entries):
        key, event = entry.key, entry.event
        if isinstance(event, ev.Words) and _changes(event):
            added = tuple(source.id for source in event.sources)
            found.append(Made(key, place, event, tuple(event.corrects), added))
        elif isinstance(event, ev.Retracted) and event.by == USER:
            last = found[-1] if found else None
            if (
                last
                and isinstance(last.event, ev.Retracted)
                and place == last.place + len(last.withdrawn)
            ):
                found[-1] = last._replace(withdrawn=(*last.withdrawn, event.claim))
            else:
                found.append(Made(key, place, event, (event.claim,), ()))
    return found


def standing(history: History) -> list[Made]:
    undone = {event.change for event in history.all(ev.Undone)}
    return [change for change in made(history) if change.key not in undone]


def before(place: int, history: History) -> History:
    """The run as it was."""
    return History(history.run, history.entries[:place])


def tested_at(place: int, history: History) -> int | None:
    """Where the change that was made at this place had been tested. Format 1 only shows its end."""
    later = enumerate(history.entries[place:], place)
    return next((n for n, entry in later if _is_a_test(entry.event)), None)


def are_pending(history: History) -> bool:
    """Whether something that a person said, or took back, has still to be tested."""
    events = (entry.event for entry in reversed(history.entries))
    for event in takewhile(lambda event: not _is_a_test(event), events):
        is_a_retraction = isinstance(event, ev.Retracted) and event.by == USER
        # Format 1 stored no profile, and did not mark a retraction as tested.
        if _is_a_change(event) or (is_a_retraction and history.started.profile):
            return True
    return False


def evidence_since(key: str, history: History) -> int:
    """How many events after that one bring a figure, a file or a correction, or change a ruling.

    A mere remark is none, so that "Looks good" does not have a decision made again.
    """
    place = next(n for n, entry in enumerate(history.entries) if entry.key == key)
    docs, count = before(place, history).docs, 0
    for entry in history.entries[place + 1 :]:
        match event := entry.event:
            case ev.Words():
                has_figure = any(figures(source.text) for source in event.sources)
                count += bool(has_figure or event.corrects or _docs(event))
            case ev.Resumed():
                count, docs = count + (event.docs != docs or bool(event.rewritten)), event.docs
            case ev.Retracted():
                count += event.by == USER
            case ev.Undone() | ev.Recommended():
                count += 1
    return count


def undermine_the_decision(history: History) -> bool:
    """The boss's own choice gave a reason that a person has since withdrawn."""
    decided, decision = history.last(ev.Decided), history.scenario.decision
    if not decided or decision.approval or history.ruled_option:
        return False
    gone = {id for change in standing(history) for id in change.withdrawn}
    gone |= {id for undone in history.all(ev.Undone) for id in undone.withdraws}
    fallen = (history.withdrawn.get(claim.id) for claim in decided.reason.claims)
    place = next(n for n, entry in enumerate(history.entries) if entry.event is decided)
    is_later = any(_is_a_change(entry.event) for entry in history.entries[place:])
    return is_later and any(event and event.claim in gone for event in fallen)


def _is_a_test(event: ev.Event) -> bool:
    return isinstance(event, ev.Rechecked) or (
        isinstance(event, ev.Ended) and event.status == "finished"
    )


def _is_a_change(event: ev.Event) -> bool:
    return isinstance(event, ev.Undone) or (isinstance(event, ev.Words) and _changes(event))


def _changes(words: ev.Words) -> bool:
    return bool(words.sources or words.corrects or _docs(words))


def _docs(words: ev.Words) -> tuple[str, ...]:
    return words.docs if isinstance(words, ev.Answered) else ()
