"""A person's answer to a pause, checked and made into an event."""

from synergy.citations.corrections import rivals
from synergy.errors import ConflictError, InputError
from synergy.files import as_typed
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.journal.views import ClaimLog
from synergy.models.embedder import similarity
from synergy.records import USER, Claim, Source
from synergy.records.turns import Pause
from synergy.scenario.fields import suggest
from synergy.team import replacing
from synergy.text.figures import figures
from synergy.text.sentences import sentences

_LONGEST = 50_000
_COURTESIES = ("Thanks!", "Looks good.", "Approved.", "Okay.", "Go ahead.", "Well done.")
_IS_A_COURTESY = 0.65
"""Cosine similarity under MiniLM."""


def answered(
    history: History, approve: bool | None, answer: str | None, choice: str | None = None
) -> ev.Answered:
    """The flag decides. Only where there is none can the answer's first sentence be an option."""
    if not (pause := history.awaited):
        raise ConflictError(f"Run {history.run} is not waiting for an answer.")
    if not isinstance(approve, bool | None):
        raise InputError(f"approve must be True or False, not {approve!r}.")
    text = "" if answer is None else checked_text(answer)
    if pause.kind == "replace":
        if approve is None or text or choice:
            raise InputError(f"{pause.text} Approve to replace it, or refuse to keep both.")
        return replacing.answered(pause, approve, history)
    chosen = _chosen(pause, approve, text, choice)
    label = f"answer {len(history.all(ev.Answered)) + 1}"
    said = stated(text, pause.person, label, history)
    asked = {r.sentence for r in said.unsure if not r.is_sure or replacing.computed(r, history)}
    said = replacing.with_corrections(said, [r for r in said.unsure if r.sentence not in asked])
    if pause.kind == "award" and pause.chosen(text):  # Its one option is to hire nobody.
        if approve:
            raise InputError("That both approves the bid and hires nobody. Give one of the two.")
        facts = tuple(source for source in said.sources if not pause.chosen(source.text))
        said, approve = said.model_copy(update={"sources": facts}), False
    if pause.kind != "turn" and not chosen:
        facts = tuple(s for s in said.sources if said.corrects or not _is_a_courtesy(s.text))
        said = said.model_copy(update={"sources": facts})
    approved = bool(chosen) or _approved(pause, approve, text)
    return ev.Answered(**dict(said), pause=pause, approved=approved, choice=chosen)


def _is_a_courtesy(sentence: str) -> bool:
    parts = filter(str.strip, sentence.split(","))
    near = (max(similarity(part, own) for own in _COURTESIES) for part in parts)
    return not figures(sentence) and all(score >= _IS_A_COURTESY for score in near)


def checked_text(text: str) -> str:
    if not (sentences(text := as_typed(text).strip()) and len(text) <= _LONGEST):
        raise InputError(f"That needs some words, and at most {_LONGEST:,} characters.")
    return text


def stated(text: str, by: str, label: str, history: ClaimLog) -> ev.Words:
    """Each statement as a source, with the claims that it may replace. It withdraws none yet."""
    locator = f"{'the user' if by == USER else by}'s {label}"
    standing = [claim for claim in history.claims.values() if _can_be_corrected(claim, history)]
    said = {s: rivals(s, standing) for s in sentences(text) if not s.endswith("?")}
    unsure = tuple(_with_its_equals(own, history) for found in said.values() for own in found)
    sources = tuple(Source.of("fact", locator, fact, history.run) for fact in said)
    return ev.Words(by=by, text=text, sources=sources, unsure=unsure)


def _with_its_equals(found: ev.Rival, history: ClaimLog) -> ev.Rival:
    """Another source, even a table, that gave a hypothesis the very same figure falls with it."""
    standing = (claim for claim in history.claims.values() if claim.id not in history.withdrawn)
    measured = [claim for claim in standing if _is_a_measurement(claim)]
    wrong = {c.logic for c in measured if not {c.id, *c.sources}.isdisjoint(found.claims)}
    ids = [*found.claims, *(claim.id for claim in measured if claim.logic in wrong)]
    return found.model_copy(update={"claims": tuple(dict.fromkeys(ids))})


def _is_a_measurement(claim: Claim) -> bool:
    return claim.internal and "".join(claim.logic).startswith("measurement(")


def _can_be_corrected(claim: Claim, history: ClaimLog) -> bool:
    """A private fact would show in the report as it is withdrawn, and a table's is computed."""
    is_stated = not claim.internal or _is_a_measurement(claim)
    is_computed = any(history.sources[id].query for id in claim.sources)
    is_derived = history.as_made(claim.id).status == "derived"
    return is_stated and not (
        claim.id in history.withdrawn or claim.audience or is_computed or is_derived
    )


def _chosen(pause: Pause, approve: bool | None, text: str, choice: str | None) -> str:
    if choice is None:
        return (pause.chosen(text) or "") if pause.kind == "decision" and approve is None else ""
    if pause.kind != "decision":
        raise InputError("The run is not waiting for a decision, so there is nothing to choose.")
    if approve is False:
        raise InputError("Either choose an option, or refuse.")
    if not (
        found := next((o for o in pause.options if o.casefold() == choice.strip().casefold()), "")
    ):
        raise InputError(f"{choice!r} is no option. {suggest(choice, pause.options)}")
    return found


def _approved(pause: Pause, approve: bool | None, text: str) -> bool:
    if pause.kind == "turn":
        if bool(text) == (approve is False):
            raise InputError(f"It is {pause.person}'s turn. Give an answer, or refuse to pass.")
        return bool(text)
    if approve is None:
        own = f", or choose one of: {', '.join(pause.options)}" * (pause.kind == "decision")
        raise InputError(f"The run is waiting for an approval. Approve or refuse{own}.")
    return approve
