"""From a `local:` name to a GGUF file on disk."""

import re
import sys
from pathlib import Path

from filelock import FileLock
from tqdm import tqdm

from synergy.errors import InputError, ModelError
from synergy.files import write_text
from synergy.models import engine, hub
from synergy.settings import Settings

DEFAULT_REPO = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
_FORMAT = "v1"
_DESCRIPTION = ("config.json", "tokenizer.json", "tokenizer_config.json")


def model_file(name: str) -> Path | None:
    """The GGUF file that the name points at, or None if it names a hub repository."""
    path = Path(name).expanduser()
    if not path.is_file():
        if re.fullmatch(r"\w[\w.-]*/[\w.-]+(?<!\.gguf)(:.+)?", name):
            return None
        raise InputError(f"There is no model file {name}. Give a GGUF file or a hub OWNER/NAME.")
    with path.open("rb") as file:
        if file.read(4) != b"GGUF":
            raise InputError(f"{name} is not a GGUF file.")
    return path.resolve()


def at_hand(name: str, settings: Settings) -> Path | None:
    """`name` is a file, `OWNER/REPO`, or `OWNER/REPO:PART` to choose among its GGUF files."""
    if name and (file := model_file(name)):
        return file
    stem = _stem(name, settings)[2]
    converted, pointer = Path(f"{stem}.gguf"), Path(f"{stem}.path")
    known = Path(pointer.read_text("utf-8")) if pointer.exists() else converted
    return next((file for file in (converted, known) if file.exists()), None)


def fetch(name: str, settings: Settings) -> Path:
    if file := at_hand(name, settings):
        return file
    engine.library()  # Gigabytes are not worth fetching for an engine that does not load.
    repo, part, stem = _stem(name, settings)
    converted, pointer = Path(f"{stem}.gguf"), Path(f"{stem}.path")
    with FileLock(f"{stem}.lock"):
        if file := at_hand(name, settings):
            return file
        files = hub.list_files(repo)
        if ready := [file for file in files if file.endswith(".gguf") and "mmproj" not in file]:
            downloaded = [hub.download(repo, file) for file in _choose(repo, ready, part)]
            write_text(pointer, str(downloaded[0]))
            return downloaded[0]
        _convert(repo, files, converted, part.upper())
        return converted


def _stem(name: str, settings: Settings) -> tuple[str, str, Path]:
    repo, _, part = (name or DEFAULT_REPO).partition(":")
    part = part or settings.quant
    return repo, part, settings.model_dir / _FORMAT / re.sub(r"[^\w.-]", "--", f"{repo}-{part}")


def _choose(repo: str, files: list[str], part: str) -> list[str]:
    """One file, or all the shards of one."""
    matching = files if len(files) == 1 else [f for f in files if part.lower() in f.lower()]
    if not matching:
        raise InputError(
            f"{repo} has no {part} file. Choose one with local:{repo}:FILE from: {', '.join(files)}"
        )
    whole = {file: re.sub(r"-\d{5}-of-\d{5}", "", file) for file in matching}
    return sorted(file for file in matching if whole[file] == min(whole.values(), key=len))


def _convert(repo: str, files: list[str], target: Path, quant: str) -> None:
    from synergy.models.convert import check_convertible, convert

    weights = [file for file in files if re.fullmatch(r"model.*\.safetensors", file)]
    if not weights or not set(_DESCRIPTION) <= set(files) or quant not in ("Q4_0", "Q8_0"):
        raise InputError(f"{repo} has no GGUF file, and no weights that convert to {quant}.")
    (folder,) = {hub.download(repo, file).parent for file in _DESCRIPTION}
    check_convertible(folder, repo)
    print(f"Fetching {repo}. This happens once.", file=sys.stderr)
    for file in weights:
        hub.download(repo, file)
    with tqdm(desc=f"Converting to {quant}", unit=" tensors", mininterval=1) as bar:

        def progress(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        try:
            convert(folder, target, quant, progress)
        except OSError as error:
            raise ModelError(f"Could not write {target}: {error.strerror or error}.") from error
