"""A person's answer to a pause, checked and made into an event."""

from synergy.citations.conflicts import corrected
from synergy.errors import ConflictError, InputError
from synergy.files import as_typed
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.journal.views import ClaimLog
from synergy.records import USER, Source
from synergy.records.turns import Pause
from synergy.text.sentences import sentences

_LONGEST = 50_000


def answered(history: History, approve: bool | None, answer: str | None) -> ev.Answered:
    if not (pause := history.awaited):
        raise ConflictError(f"Run {history.run} is not waiting for an answer.")
    if not isinstance(approve, bool | None):
        raise InputError(f"approve must be True or False, not {approve!r}.")
    text = "" if answer is None else checked_text(answer)
    label = f"answer {len(history.all(ev.Answered)) + 1}"
    said = stated(text, pause.person, label, history)
    if pause.kind == "award" and pause.chosen(text):  # Its one option is to hire nobody.
        facts = tuple(source for source in said.sources if not pause.chosen(source.text))
        said, approve = said.model_copy(update={"sources": facts}), False
    return ev.Answered(**dict(said), pause=pause, approved=_approved(pause, approve, text))


def checked_text(text: str) -> str:
    if not (sentences(text := as_typed(text).strip()) and len(text) <= _LONGEST):
        raise InputError(f"That needs some words, and at most {_LONGEST:,} characters.")
    return text


def stated(text: str, by: str, label: str, history: ClaimLog) -> ev.Words:
    """Each statement as a source, and the claims that it corrects."""
    locator = f"{'the user' if by == USER else by}'s {label}"
    # A private fact would show in the report as it is withdrawn.
    standing = [c for c in history.claims.values() if c.status != "retracted" and not c.audience]
    said = {s: corrected(s, standing) for s in sentences(text) if not s.endswith("?")}
    sources = tuple(Source.of("fact", locator, fact, history.run) for fact in said)
    corrects = {claim.id: fact for fact, replaced in said.items() for claim in replaced}
    return ev.Words(by=by, text=text, sources=sources, corrects=corrects)


def _approved(pause: Pause, approve: bool | None, text: str) -> bool:
    if pause.kind == "turn":
        if bool(text) == (approve is False):
            raise InputError(f"It is {pause.person}'s turn. Give an answer, or refuse to pass.")
        return bool(text)
    if approve is None and not pause.chosen(text):
        option = f", or open the answer with one of: {', '.join(pause.options)}" * bool(
            pause.options
        )
        raise InputError(f"The run is waiting for an approval. Approve or refuse{option}.")
    return approve is not False
