"""A file's bytes, and the limit on its size that every format shares."""

from pathlib import Path

from synergy.errors import InputError
from synergy.files import read_within

MOST_BYTES = 50_000_000


def read_bytes(path: Path) -> bytes:
    data = read_within(path, MOST_BYTES, "Split it into smaller files.")
    if not data:
        raise InputError(f"Cannot read {path}: it is empty. Save or download it again.")
    return data
