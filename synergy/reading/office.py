"""What is checked before a Word, PowerPoint or Excel file is unpacked."""

import zipfile
from pathlib import Path

from synergy.errors import InputError
from synergy.reading.disk import read_bytes

_MOST_UNPACKED = 300_000_000
# Office wraps a password-protected file in the container of its pre-2007 formats.
_OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")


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
