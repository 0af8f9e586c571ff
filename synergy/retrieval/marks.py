"""What a file is known by once it has been renamed, copied or edited. No mark holds its text."""

import ctypes
import hashlib
import heapq
import json
import os
import sqlite3
import sys
import zlib
from collections.abc import Iterable, Iterator, Set
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from synergy import reading
from synergy.errors import InputError, SynergyError
from synergy.files import sqlite_fault
from synergy.records import content_id

_SAMPLE = 64
_RUN = 3
_ALIKE = 0.6
_RAW_BYTES = 1_000_000


class Marks(NamedTuple):
    identity: str
    digest: str
    text: list[int]
    """The lowest hashes of its runs of words or cells: a sample that a copy would also give."""


def is_alike(one: list[int], other: list[int], common: Set[int]) -> bool:
    """Whether most of one text is in the other, leaving aside the `common` runs."""
    end = min(sample[-1] if len(sample) == _SAMPLE else 2**32 for sample in (one, other))
    ours, theirs = ({run for run in sample if run <= end} - common for sample in (one, other))
    least = max(_ALIKE * min(len(ours), len(theirs)), min(len(one), len(other), 2), 1)
    return len(ours & theirs) >= least


def identity(path: Path) -> str:
    """It outlasts a rename or an edit. A deleted file's number is used again, but not its birth."""
    found = path.stat()
    born = getattr(found, "st_birthtime", None) or _birth_on_linux(path)
    return f"{found.st_ino} {born or found.st_dev}"


def _birth_on_linux(path: Path) -> str:
    """From statx(2), which Python does not offer. Empty if the file system keeps none."""
    here, wanted, found = -100, 0x800, ctypes.create_string_buffer(256)
    if sys.platform == "linux":
        ctypes.CDLL(None).statx(here, os.fsencode(path), 0, wanted, found)
    return found.raw[80:92].hex() if int.from_bytes(found.raw[:4], sys.byteorder) & wanted else ""


def marks_of(files: Iterable[Path], home: Path) -> dict[Path, Marks]:
    """Of those that can be opened. A file is read again only when it has changed."""
    (cache := home / "index" / "v1" / "marks.sqlite").parent.mkdir(parents=True, exist_ok=True)
    found = {}
    try:
        with closing(sqlite3.connect(cache, timeout=120)) as db, db:
            db.execute("CREATE TABLE IF NOT EXISTS marks (path PRIMARY KEY, stamp, marks)")
            for file in files:
                with suppress(OSError):
                    found[file] = _cached(file, db)
    except sqlite3.Error as error:
        raise SynergyError(sqlite_fault(error, cache, "Delete it.")) from error
    return found


def _cached(file: Path, db: sqlite3.Connection) -> Marks:
    now = file.stat()
    key = content_id(file), content_id(now.st_ino, now.st_size, now.st_mtime_ns, now.st_ctime_ns)
    if row := db.execute("SELECT marks FROM marks WHERE path = ? AND stamp = ?", key).fetchone():
        return Marks(*json.loads(row[0]))
    with file.open("rb") as opened:
        digest = hashlib.file_digest(opened, "sha256").hexdigest()[:32]
    runs = {zlib.crc32(run.encode(errors="replace")) for run in _runs(file)}
    marks = Marks(identity(file), digest, heapq.nsmallest(_SAMPLE, runs))
    db.execute("INSERT OR REPLACE INTO marks VALUES (?, ?, ?)", (*key, json.dumps(marks)))
    return marks


def _runs(file: Path) -> Iterator[str]:
    for parts in _lines(file):
        for start in range(max(len(parts) - _RUN + 1, bool(parts))):
            yield " ".join(parts[start : start + _RUN]).casefold()


def _lines(file: Path) -> Iterator[list[str]]:
    """As it is read, so that saving it in another format changes nothing."""
    try:
        document = reading.read(file)
    except InputError:  # A table that is too large for that can still be queried.
        with file.open("rb") as opened:
            yield from ([repr(line)] for line in opened.read(_RAW_BYTES).splitlines())
        return
    for paragraph in (p for section in document.sections for p in section.paragraphs):
        # A script without spaces has no words to count.
        is_spaced = len(paragraph) < 20 * len(paragraph.split()) or paragraph.isascii()
        yield paragraph.split() if is_spaced else list(paragraph)
    yield from ([*map(str, row)] for sheet in document.sheets for row in sheet.rows)
