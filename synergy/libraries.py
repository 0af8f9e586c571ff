"""Compiled libraries, which can be installed and still not load."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from synergy.errors import SynergyError

_OPENSSL = "Install OpenSSL 3: `apt install libssl3`, or `brew install openssl@3`."
_REMEDIES = {
    "libgomp": "Install OpenMP: `apt install libgomp1`, or `dnf install libgomp`.",
    "libssl": _OPENSSL,
    "libcrypto": _OPENSSL,
    "DLL load failed": "Install Microsoft's Visual C++ Redistributable and OpenSSL 3.",
}
"""By what the system's loader says is missing."""


def load_fault(library: str, cause: object) -> str:
    """One line on why the library does not load, and what to do."""
    said = " ".join(str(cause).split()).rstrip(".")
    remedies = (remedy for sign, remedy in _REMEDIES.items() if sign in said)
    remedy = next(remedies, "Install Synergy again, in a new virtual environment.")
    return f"Cannot load {library}: {said[:300]}. {remedy}"


@contextmanager
def loading(library: str) -> Iterator[None]:
    """Goes around the library's import."""
    try:
        yield
    except (ImportError, OSError) as error:
        raise SynergyError(load_fault(library, error)) from error


def check_in_child(library: str) -> None:
    """For a library that must stay out of this process, as its C++ symbols would be global."""
    command = [sys.executable, "-P", "-c", f"import {library}"]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        said = done.stderr.rpartition("Error: ")[2] or f"it ends with status {done.returncode}"
        raise SynergyError(load_fault(library, said))
