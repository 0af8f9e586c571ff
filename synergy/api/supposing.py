"""What a user supposes for one question. It goes into a history that lives in memory only."""

from collections.abc import Sequence
from contextlib import suppress

from synergy.errors import InputError, LogicError
from synergy.files import as_typed
from synergy.journal.events import Learned
from synergy.journal.views import ClaimLog
from synergy.logic.notation import parse, written
from synergy.records import SUPPOSED, Claim, Source
from synergy.text.words import words

_MOST = 20
_LONGEST = 2000


def add_suppositions(lines: Sequence[str], history: ClaimLog) -> None:
    """Each becomes a given claim whose author is SUPPOSED."""
    if len(lines) > _MOST:
        raise InputError(f"A question can have {_MOST} suppositions at most.")
    sources = [_source(line, history.run) for line in lines]
    claims = (Claim.given(source).model_copy(update={"by": SUPPOSED}) for source in sources)
    if sources:
        history.record(Learned(claims=tuple(claims), sources=tuple(sources)))


def _source(line: str, run: str) -> Source:
    """A line that is not in the logic's notation stays text, for other readers."""
    if not isinstance(line, str) or len(line) > _LONGEST:
        raise InputError(f"A supposition is a text of up to {_LONGEST:,} characters.")
    said = as_typed(line).split()
    for opener in ("suppose", "that"):  # People repeat the option's own word.
        if not said or said[0].lower() != opener:
            break
        del said[0]
    if not words(text := " ".join(said)):
        raise InputError('A supposition is empty. Give a fact, such as "Ann is a manager."')
    logic = ""
    with suppress(LogicError):
        logic = written(parse(text.rstrip(".")))
    source = Source.of("fact", "your supposition", text + "." * (text[-1] not in ".?!"), run)
    return source.model_copy(update={"logic": logic})
