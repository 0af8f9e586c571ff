"""What a system's process hands back to the benchmark."""

import json
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Self

_FILE = "outcome.json"


@dataclass(frozen=True, kw_only=True)
class Outcome:
    speakers: list[str]
    """The member who took each turn."""
    cpu_seconds: float
    versions: dict[str, str] = field(default_factory=dict)
    stored_bytes: int | None = None
    encoder_seconds: float | None = None
    phase_seconds: float | None = None
    counts: dict[str, int] = field(default_factory=dict)

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_text(json.dumps(asdict(self)))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**json.loads((folder / _FILE).read_text()))


def versions(*packages: str) -> dict[str, str]:
    return {package: version(package) for package in packages}
