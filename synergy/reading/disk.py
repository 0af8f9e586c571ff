"""A file's bytes, and the limit on its size that every format shares."""

from pathlib import Path

from synergy.errors import InputError

MOST_BYTES = 50_000_000


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if len(data) > MOST_BYTES:
        raise InputError(
            f"Cannot read {path}: it is larger than {MOST_BYTES // 10**6} MB. "
            "Split it into smaller files."
        )
    if not data:
        raise InputError(f"Cannot read {path}: it is empty. Save or download it again.")
    return data
