"""Files from the Hugging Face hub, fetched once and then used offline."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from synergy.errors import InputError, ModelError
from synergy.files import write_bytes

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("HF_HUB_VERBOSITY", "error")


def download(repo: str, filename: str) -> Path:
    """The hub client draws the progress bar, and never leaves half a file under this name."""
    from huggingface_hub import hf_hub_download

    with _explained(repo):
        with suppress(FileNotFoundError):
            return Path(hf_hub_download(repo, filename, local_files_only=True))
        return Path(hf_hub_download(repo, filename))


def made_from(repo: str, name: str, make: Callable[[], bytes]) -> Path:
    """A file that is made from a model once, and kept in the hub's cache."""
    from filelock import FileLock
    from huggingface_hub import cached_assets_path

    path = cached_assets_path("synergy", repo, "v1") / name
    if not path.exists():
        with FileLock(f"{path}.lock"):
            if not path.exists():
                write_bytes(path, make())
    return path


def list_files(repo: str) -> list[str]:
    from huggingface_hub import list_repo_files

    with _explained(repo):
        return list_repo_files(repo)


@contextmanager
def _explained(repo: str) -> Iterator[None]:
    from huggingface_hub import errors

    try:
        yield
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise InputError(
            f"{repo} is neither a file nor a model that you can download from the hub."
        ) from error
    except Exception as error:  # The client lets its HTTP library's own errors through.
        cause = str(error.__cause__ or error).strip().splitlines() or [type(error).__name__]
        raise ModelError(
            f"Could not download {repo} ({cause[0][:160]}). "
            "Check the name, the connection and the disk space, then try again."
        ) from error
