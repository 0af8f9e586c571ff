"""Files that come with a request. A client gives a name and the content, never a place."""

import binascii
import json
import os
import re
import shutil
from base64 import b64decode
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from synergy import reading
from synergy.errors import InputError, SynergyError
from synergy.files import as_typed

MAX_BYTES = 50_000_000
MAX_FILES = 100
MAX_BODY = MAX_BYTES * 4 // 3 + 1_000_000
TOO_LARGE = f"A request can carry {MAX_BYTES // 10**6} MB of files at most."
DOCUMENTS = reading.SUFFIXES
FACTS = (".md", ".markdown", ".txt", ".lp", ".pdf", ".docx", ".html", ".htm", ".yaml")

R = TypeVar("R", bound=BaseModel)
Text = Annotated[str, AfterValidator(as_typed)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)


class Upload(Body):
    """Give either `text` or `base64`."""

    name: Text
    text: Text | None = None
    base64: str | None = None


Uploads = Annotated[list[Upload], Field(max_length=MAX_FILES)]


class UploadFolder:
    def __init__(self, folder: Path) -> None:
        self._folder, self._bytes = folder, 0
        self.made: list[Path] = []

    def keep(self, uploads: Sequence[Upload], suffixes: Sequence[str]) -> list[Path]:
        files: dict[str, Path] = {}
        folder = self._new_folder() if uploads else self._folder
        for upload in uploads:
            name, data = _checked(upload.name, suffixes), _content(upload)
            self._bytes += len(data)
            if self._bytes > MAX_BYTES:
                raise InputError(TOO_LARGE)
            if name.casefold() in files:
                raise InputError(f"Two files are called {name}. Rename one.")
            files[name.casefold()] = folder / name
            (folder / name).write_bytes(data)
        return list(files.values())

    def without_paths(self, record: R) -> R:
        """Each file goes by the name that it came with."""
        text = record.model_dump_json()
        for folder in self._prefixes():
            text = text.replace(json.dumps(folder, ensure_ascii=False)[1:-1], "")
        return record.model_validate_json(text)

    def _prefixes(self) -> list[str]:
        return [f"{folder}{os.sep}" for folder in self.made]

    def _new_folder(self) -> Path:
        """A report shows its name, where two files have the same."""
        for number in count(1):
            with suppress(FileExistsError):
                (folder := self._folder / f"upload {number}").mkdir(parents=True)
                break
        self.made.append(folder)
        return folder


@contextmanager
def receiving_uploads(folder: Path) -> Iterator[UploadFolder]:
    """If the block fails, its files are removed again."""
    kept = UploadFolder(folder)
    try:
        yield kept
    except BaseException:
        for made in kept.made:
            shutil.rmtree(made, ignore_errors=True)
        with suppress(OSError):  # They hold more.
            folder.rmdir()
            folder.parent.rmdir()
        raise


@contextmanager
def passing_uploads() -> Iterator[UploadFolder]:
    """They are gone after the block, and its error does not say where they were."""
    with TemporaryDirectory() as folder:
        kept = UploadFolder(Path(folder).resolve())
        try:
            yield kept
        except SynergyError as error:
            for prefix in kept._prefixes():
                error.args = (str(error).replace(prefix, ""),)
            raise


def _checked(name: str, suffixes: Sequence[str]) -> str:
    if re.search(r"[/\\\x00-\x1f\x7f]|^\w:", name) or not 0 < len(name.encode()) <= 240:
        raise InputError(f"{name[:80]!r} is no plain file name of up to 240 bytes.")
    if Path(name).suffix.lower() not in suffixes:
        raise InputError(f"{name} cannot be read. The formats are {', '.join(suffixes)}.")
    return name


def _content(upload: Upload) -> bytes:
    if (upload.text is None) == (upload.base64 is None):
        raise InputError(f"Give {upload.name} either `text` or `base64`.")
    try:
        encoded = "".join((upload.base64 or "").split())
        data = upload.text.encode() if upload.text else b64decode(encoded, validate=True)
    except (binascii.Error, ValueError):
        raise InputError(f"The content of {upload.name} is not base64.") from None
    if not data:
        raise InputError(f"{upload.name} is empty.")
    return data
