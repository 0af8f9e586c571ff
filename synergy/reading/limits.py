"""What is checked before a file is parsed: its size and, for Office, its package."""

import zipfile
from pathlib import Path

from synergy.errors import InputError
from synergy.files import read_within

MOST_BYTES = 50_000_000
_MOST_UNPACKED = 300_000_000
# Office wraps a password-protected file in the container of its pre-2007 formats.
_OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")


def read_bytes(path: Path) -> bytes:
    data = read_within(path, MOST_BYTES, "Split it into smaller files.")
    if not data:
        raise InputError(f"Cannot read {path}: it is empty. Save or download it again.")
    return data


def check_package(path: Path) -> None:
    data = read_bytes(path)
    if data.startswith(_OLE) and _ENCRYPTED in data:
        raise InputError(f"Cannot read {path}: it is encrypted. Save a copy without the password.")
    if data.startswith(_OLE):
        raise InputError(
            f"Cannot read {path}: it is in the old binary Office format. "
            f"Open it and save it as {path.suffix.lower()}."
        )
    try:
        with zipfile.ZipFile(path) as package:
            # zipfile never unpacks more than the size that a member declares.
            unpacked = sum(member.file_size for member in package.infolist())
    except zipfile.BadZipFile as error:
        raise InputError(
            f"Cannot read {path}: it is damaged, or not a {path.suffix.lower()} file. "
            "Save or download it again."
        ) from error
    if unpacked > _MOST_UNPACKED:
        raise InputError(
            f"Cannot read {path}: unpacked, it is larger than {_MOST_UNPACKED // 10**6} MB. "
            "Split it into smaller files."
        )
