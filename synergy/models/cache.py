"""Replies kept by their whole request, so that a repeated call costs nothing."""

import hashlib
import json

from pydantic import ValidationError

from synergy.files import write_text
from synergy.models.endpoint import Completion
from synergy.postgres import database
from synergy.settings import Settings

_FORMAT = "v1"


class ResponseCache:
    """It is in Postgres if there is one, so that all workers share it."""

    def __init__(self, settings: Settings) -> None:
        self._folder = settings.home / "cache" / _FORMAT
        self._database = database(settings.database_url) if settings.database_url else None

    def get(self, request: object) -> Completion | None:
        try:
            if not self._database:
                return Completion.model_validate_json((self._folder / _key(request)).read_bytes())
            query = "SELECT reply FROM synergy.replies WHERE request = %s"
            rows = self._database.rows(query, _key(request))
            return Completion.model_validate_json(rows[0][0]) if rows else None
        except (OSError, ValidationError):
            return None

    def keep(self, request: object, completion: Completion) -> Completion:
        """Of two equal requests made at once the first reply stands, as a repeat will find it."""
        if self._database:
            query = "INSERT INTO synergy.replies VALUES (%s, %s) ON CONFLICT DO NOTHING"
            self._database.rows(query, _key(request), completion.model_dump_json())
        if earlier := self.get(request):
            return earlier
        write_text(self._folder / _key(request), completion.model_dump_json())
        return completion


def _key(request: object) -> str:
    return hashlib.sha256(json.dumps(request).encode()).hexdigest()
