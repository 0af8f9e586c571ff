"""A person's answer to a pause, checked and made into an event."""

from synergy.errors import InputError
from synergy.files import as_typed
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.knowledge.corrections import corrected
from synergy.language.words import sentences
from synergy.records import USER, Pause, Source

_LONGEST = 50_000


def answered(history: History, approve: bool | None, answer: str | None) -> ev.Answered:
    if not (pause := history.awaited):
        raise InputError(f"Run {history.run} is not waiting for an answer.")
    if not isinstance(approve, bool | None):
        raise InputError(f"approve must be True or False, not {approve!r}.")
    text = as_typed(answer or "").strip()
    if answer is not None and not (sentences(text) and len(text) <= _LONGEST):
        raise InputError(f"An answer needs some words, and at most {_LONGEST:,} characters.")
    approved = _approved(pause, approve, text)
    who = "the user" if pause.person == USER else pause.person
    locator = f"{who}'s answer {len(history.all(ev.Answered)) + 1}"
    stated = (s for s in dict.fromkeys(sentences(text)) if not s.endswith("?"))
    sources = tuple(Source.of("fact", locator, sentence, history.run) for sentence in stated)
    # A private fact would show in the report as it is withdrawn.
    standing = [c for c in history.claims.values() if c.status != "retracted" and not c.audience]
    corrects = {claim.id: s.text for s in sources for claim in corrected(s.text, standing)}
    return ev.Answered(
        pause=pause, approved=approved, text=text, sources=sources, corrects=corrects
    )


def _approved(pause: Pause, approve: bool | None, text: str) -> bool:
    if pause.kind == "turn":
        if bool(text) == (approve is False):
            raise InputError(
                f"It is {pause.person}'s turn. Give --answer TEXT, or --refuse to pass."
            )
        return bool(text)
    if approve is None and not pause.chosen(text):
        option = f", or open the answer with one of: {', '.join(pause.options)}" * bool(
            pause.options
        )
        raise InputError(f"The run is waiting for an approval. Add --approve or --refuse{option}.")
    return approve is not False
