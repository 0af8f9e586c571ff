"""What each of a person's changes replaced, and what came of it."""

from collections.abc import Iterator

from synergy.decisions.results import RESULTS
from synergy.journal import changes
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.records import Claim, Record

_SHOWN = 3


class Change(Record):
    """A fact, correction, newer file or retraction from a person."""

    id: str
    by: str
    old: tuple[str, ...]
    new: tuple[str, ...]
    effects: tuple[str, ...]
    """Each result that is now another."""
    is_tested: bool
    """If not, the run must still go on, and `effects` may lack some."""
    is_undone: bool
    text: str
    """All of this in words."""


def reported(history: History, most: int | None = None) -> list[Change]:
    """The latest, oldest first."""
    made, undone = changes.made(history), {event.change for event in history.all(ev.Undone)}
    ends = [n for n, entry in enumerate(history.entries) if isinstance(entry.event, ev.Undone)]
    ends += (change.place for change in made)
    found, is_pending = [], bool(made) and changes.are_pending(history)
    for change in made[-most:] if most else made:
        tested = changes.tested_at(change.place, history)
        end = min((n for n in ends if n > (tested or change.place)), default=len(history.entries))
        is_tested = tested is not None or not is_pending
        if change.key in undone:
            is_tested = not (is_pending and change.key == history.all(ev.Undone)[-1].change)
        found.append(_change(change, end, is_tested, change.key in undone, history))
    return found


def _change(
    made: changes.Made, end: int, is_tested: bool, is_undone: bool, history: History
) -> Change:
    old, new = _old(made, history), tuple(history.claims[id].text for id in made.added)
    then, now = changes.before(made.place, history), changes.before(end, history)
    effects = tuple(_effects(then, now))
    if isinstance(made.event, ev.Answered) and made.event.docs:
        old, what = (), f"The newer {made.event.pause.details} replaced the earlier one."
    elif old and new:
        what = f"Corrected: {_quoted(new)} It was: {_quoted(old)}"
    else:
        what = f"Withdrawn: {_quoted(old)}" if old else f"Added: {_quoted(new)}"
    is_tested &= is_undone or not changes.undermine_the_decision(now)
    outcome = " ".join(effects) or "No result changed." * is_tested
    rest = "Not all has been tested again yet: resume the run." * (not is_tested)
    parts = ["This was undone.", what, rest] if is_undone else [what, outcome, rest]
    return Change(
        id=made.key,
        by=made.event.by,
        old=old,
        new=new,
        effects=effects,
        is_tested=is_tested,
        is_undone=is_undone,
        text=" ".join(filter(None, parts)),
    )


def _old(made: changes.Made, history: History) -> tuple[str, ...]:
    """For each correction, the claim that it was about, and not those that repeat it."""
    corrects = made.event.corrects if isinstance(made.event, ev.Words) else {}
    firsts = {corrects.get(id): id for id in reversed(made.withdrawn)}
    return tuple(for_all(history.claims[id]) for id in reversed(firsts.values()))


def for_all(claim: Claim) -> str:
    """Its text, unless that would put a member's private fact into the report."""
    return "(a private fact)" if claim.audience else claim.text


def _quoted(texts: tuple[str, ...]) -> str:
    more = f" and {len(texts) - _SHOWN} more" * bool(texts[_SHOWN:])
    return " ".join(f"“{text}”" for text in texts[:_SHOWN]) + more


def _effects(then: History, now: History) -> Iterator[str]:
    was = {test.hypothesis.name: RESULTS[test.answer.verdict] for test in then.tests()}
    for test in now.tests():
        name, result = test.hypothesis.name, RESULTS[test.answer.verdict]
        if was.get(name, result) != result:
            yield f"{name} was {was[name]}, and is now {result}: {test.hypothesis.text}"
    if then.ruling != now.ruling and (then.ruling or then.tests()):
        yield f"The rules gave {then.ruling or 'no verdict'}, and now give {now.ruling or 'none'}."
    first, last = then.last(ev.Decided), now.last(ev.Decided)
    if first and last and first.choice != last.choice and last.choice != now.ruling:
        yield f"The decision was {first.choice}, and is now {last.choice}."
