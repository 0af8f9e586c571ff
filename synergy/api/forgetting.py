"""Removing a run from every place that holds a part of it."""

import shutil
from contextlib import closing, suppress

from synergy.api.ownership import batch_folder, batch_of, folder_of, read_history, uploads_folder
from synergy.errors import DamagedError
from synergy.journal.opening import open_journal
from synergy.knowledge.entities.kept import Kept
from synergy.knowledge.graph import server_store
from synergy.retrieval.index import Index
from synergy.retrieval.shelves import absolute
from synergy.settings import Settings
from synergy.workers import sending


def forget(id: str, settings: Settings) -> None:
    """The journal goes last, so that this can be done again after a failure."""
    journal = open_journal(settings)
    with journal.lease(id) as lease:
        with suppress(DamagedError):
            if store := server_store(read_history(id, settings), settings):
                with closing(store.engine):
                    store.clear()
        if (uploads := uploads_folder(id, settings)).is_dir():
            Index(settings).purge(absolute(uploads))
            Kept(settings.home).purge(absolute(uploads))
        if settings.database_url:
            lease.queue(None)  # Its worker may have died before it let go.
            sending.discard(id, settings)
        shutil.rmtree(folder_of(id, settings), ignore_errors=True)
        if batch := batch_of(id):  # Its table holds this row.
            shutil.rmtree(batch_folder(batch, settings), ignore_errors=True)
        journal.erase(id)
