"""Who is told a member's words while the model is still writing them.

Only a terminal streams, and the checked reply then replaces the words. Some servers send thought
with no opening tag, so one at OPENAI_BASE_URL streams from its second reply, or from `</think>`.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


@dataclass(frozen=True)
class Words:
    """All of a reply so far. It is unchecked, and the journal never has it."""

    member: str
    text: str | None
    """Empty while there is nothing that may be shown, and None once the call is over."""


Show = Callable[[str | None], object]

listener: ContextVar[Callable[[Words], object] | None] = ContextVar("listener", default=None)
_speaker: ContextVar[str | None] = ContextVar("speaker", default=None)
_end: ContextVar[str | None] = ContextVar("end", default=None)


@contextmanager
def shown_up_to(mark: str) -> Iterator[None]:
    """For a reply that goes on, from that mark, with something that is not for readers."""
    token = _end.set(mark)
    try:
        yield
    finally:
        _end.reset(token)


@contextmanager
def speaking(member: str) -> Iterator[None]:
    token = _speaker.set(member)
    try:
        yield
    finally:
        _speaker.reset(token)


def audience() -> Show | None:
    """None outside a turn, or if nobody is watching."""
    tell, member, end = listener.get(), _speaker.get(), _end.get()
    if not (tell and member):
        return None
    return lambda text: tell(Words(member, text.partition(end)[0] if text and end else text))
