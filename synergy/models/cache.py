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

    def put(self, request: object, completion: Completion) -> None:
        write_text(self._path(request), completion.model_dump_json())

    def _path(self, request: object) -> Path:
        return self._folder / hashlib.sha256(json.dumps(request).encode()).hexdigest()
