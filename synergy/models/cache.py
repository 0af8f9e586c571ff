"""Replies kept by their whole request, so that a repeated call costs nothing."""

import hashlib
import json
from pathlib import Path

from pydantic import ValidationError

from synergy.files import write_text
from synergy.models.endpoint import Completion


class ResponseCache:
    def __init__(self, home: Path) -> None:
        self._folder = home / "cache" / "v1"

    def get(self, request: object) -> Completion | None:
        try:
            return Completion.model_validate_json(self._path(request).read_bytes())
        except (OSError, ValidationError):
            return None

    def keep(self, request: object, completion: Completion) -> Completion:
        """Of two equal requests made at once the first reply stands, as a repeat will find it."""
        if earlier := self.get(request):
            return earlier
        write_text(self._path(request), completion.model_dump_json())
        return completion

    def _path(self, request: object) -> Path:
        return self._folder / hashlib.sha256(json.dumps(request).encode()).hexdigest()
