"""Which journal the settings name."""

from synergy.journal.embedded import EmbeddedJournal
from synergy.journal.shared import SharedJournal
from synergy.journal.store import Journal
from synergy.postgres import database
from synergy.settings import Settings


def open_journal(settings: Settings) -> Journal:
    if settings.database_url:
        return SharedJournal(database(settings.database_url), settings.lease)
    return EmbeddedJournal(settings.home)
