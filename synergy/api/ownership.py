"""A stored run: read by anyone, and written by the one process that has its lease."""

import re
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from synergy.errors import ConflictError, InputError, NotFoundError
from synergy.journal.history import History
from synergy.journal.opening import open_journal
from synergy.journal.store import Entry, Lease
from synergy.settings import Settings

Change = Callable[[Entry], Entry]

_TIDYING = 10
"""Seconds that an owner may take over the report of a run that has ended."""


def new_id() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"


def checked_id(id: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,79}", id):
        raise InputError("A run id has up to 80 letters, digits, dots, dashes and underscores.")
    return id


def row_id(batch: str, digest: str) -> str:
    return f"{batch}.row-{digest}"


def batch_of(id: str) -> str | None:
    """The batch that this run is a row of."""
    return found[1] if (found := re.fullmatch(r"([a-z0-9._-]+)\.row-[0-9a-f]{16}", id)) else None


def batch_folder(id: str, settings: Settings) -> Path:
    return settings.home / "batches" / id


def uploads_folder(id: str, settings: Settings) -> Path:
    """For files that were sent for this run alone. They are forgotten with it."""
    return folder_of(checked_id(id), settings) / "uploads"


def folder_of(id: str, settings: Settings) -> Path:
    return settings.home / "runs" / id


def read_history(id: str, settings: Settings, read: Change = lambda entry: entry) -> History:
    journal = open_journal(settings)
    if not (entries := journal.read(id) if id.isascii() else []):
        raise NotFoundError(f"There is no run {id} in {journal.where}. `synergy runs` lists them.")
    return History(id, map(read, entries))


@contextmanager
def owned(
    id: str,
    settings: Settings,
    read: Change = lambda entry: entry,
    write: Change = lambda entry: entry,
) -> Iterator[tuple[History, Lease]]:
    """What is recorded in this history is stored."""
    journal = open_journal(settings)
    with ExitStack() as stack:
        try:
            lease = stack.enter_context(journal.lease(id))
        except ConflictError:
            if not read_history(id, settings).ended:
                raise
            lease = stack.enter_context(journal.lease(id, _TIDYING))
        history = read_history(id, settings, read)
        history.listeners.append(lambda entry: lease.append(write(entry)))
        history.is_stored, history.inbox = True, partial(journal.posted, id)
        yield history, lease
