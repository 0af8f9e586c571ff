"""Reading the user's text files, writing ours, and finding the data that ships with the package."""

import errno
import os
import re
import shutil
import threading
from contextlib import suppress
from pathlib import Path

from synergy.errors import InputError

MAX_BYTES = 5_000_000
# Left to choose among all that it knows, chardet misreads short text such as "£12".
_ENCODINGS = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 cp1251 cp932 gb18030".split()
# One accent tells it little, and on so little it takes "café" for Cyrillic.
_HANDICAP = {"cp1251": 0.04, "cp932": 0.005, "gb18030": 0.005}
# chardet takes a log's colour codes, or the Ctrl-Z that ends a DOS file, for binary data.
_NO_CONTROLS = bytes.maketrans(bytes([*range(1, 9), *range(14, 32)]), b" " * 26)


def bundled(name: str) -> Path:
    """A data folder: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name


def read_within(path: Path, most: int, if_larger: str = "") -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(most + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if len(data) > most:
        size = f"{most // 10**6} MB"
        raise InputError(f"Cannot read {path}: it is larger than {size}. {if_larger}".strip())
    return data


def check_size(text: str, what: str) -> None:
    """Text that is given in place of a file has the file's limit."""
    if len(text.encode(errors="replace")) > MAX_BYTES:
        raise InputError(f"{what} is larger than {MAX_BYTES // 10**6} MB.")


def read_text(path: Path) -> str:
    return "\n".join(read_verbatim(path).splitlines()) + "\n"


def read_verbatim(path: Path, most: int = MAX_BYTES) -> str:
    """The file's text, with its line ends as they were saved."""
    return decode_text(read_within(path, most), path)


def decode_text(data: bytes, path: Path, declared: str | None = None) -> str:
    """The one place where a user's bytes become text. A web page may have `declared` a charset."""
    import chardet
    from chardet.registry import lookup_encoding

    guesses = chardet.detect_all(
        data.translate(_NO_CONTROLS),
        ignore_threshold=True,
        max_bytes=len(data) + 1,
        include_encodings=[*_ENCODINGS, lookup_encoding(declared or "") or "utf-8"],
        prefer_superset=True,
        compat_names=False,
    )
    best = max(guesses, key=lambda g: g["confidence"] - _HANDICAP.get(g["encoding"] or "", 0))
    if best["encoding"] == "cp1252" and not data.decode(errors="ignore").isascii():
        # Read in one of the two, the same name would be two groups.
        raise InputError(f"Cannot read {path}: it mixes encodings. Save it as UTF-8.")
    with suppress(UnicodeError):
        text = data.decode(best["encoding"] or "utf-8")
        if "\0" not in text and not text.startswith("%PDF-"):
            return text
    raise InputError(
        f"Cannot read {path}: it is damaged, or not plain text. Save it as UTF-8 text."
    )


def as_typed(text: str) -> str:
    """Text from a command line. In an ASCII locale, Python leaves its accents undecoded."""
    try:
        return text.encode(errors="surrogateescape").decode(errors="replace")
    except UnicodeEncodeError:
        return text.encode(errors="replace").decode()


def sqlite_fault(error: Exception, path: Path, if_damaged: str) -> str:
    """SQLite reports a full disk in several ways, and so the disk itself is asked."""
    if _is_full(path.parent) or "disk is full" in str(error):
        return _no_room(path)
    if re.search("malformed|not a database|no such table|corrupt", str(error)):
        return f"{path} is damaged ({error}). {if_damaged}"
    return f"Cannot use {path}: {error}."


def explained(error: Exception) -> str:
    """Its own message, but for a full disk."""
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return _no_room(error.filename or "a file")
    return str(error)


def _no_room(path: object) -> str:
    return f"Cannot write {path}: the disk is full. Free some space."


def _is_full(folder: Path) -> bool:
    return folder.is_dir() and shutil.disk_usage(folder).free < 1_000_000


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def write_bytes(path: Path, data: bytes) -> None:
    """Replace the file whole, so that a kill never leaves half of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.{threading.get_ident()}")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from None
