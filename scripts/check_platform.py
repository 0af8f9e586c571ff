"""Says why Synergy cannot be installed here, before pip downloads or compiles anything.

An old Python must be able to run this.
"""

import platform
import sys
import sysconfig

OLDEST, NEWEST = (3, 11), (3, 14)
_WHEELS = (
    "Synergy's libraries are built for Linux with glibc 2.28+ (x86-64 or Arm64), "
    "macOS 15+ with an Arm64 Python, and Windows with an x86-64 Python."
)


def problem(python, system, machine, release):
    """`release` is the version of macOS or of glibc, and empty where there is neither."""
    if not OLDEST <= python <= NEWEST:
        needed = "Synergy needs Python {}.{} to {}.{}, and this is {}.{}."
        return needed.format(*(OLDEST + NEWEST + python)) + " Try: make PYTHON=python3.12"
    version = tuple(int(part) for part in release.split(".") if part.isdigit())
    has_wheels = {
        "Linux": machine in ("x86_64", "aarch64") and version >= (2, 28),
        "Darwin": machine == "arm64" and version >= (15,),
        "Windows": machine == "win-amd64",
    }
    return None if has_wheels.get(system) else _WHEELS + " Here, use the Dockerfile."


def here():
    system = platform.system()
    # On Windows for Arm, platform.machine() hides that the Python is an emulated x86-64 one.
    machine = sysconfig.get_platform() if system == "Windows" else platform.machine()
    libc, release = platform.libc_ver()
    release = release if libc == "glibc" else platform.mac_ver()[0]
    return sys.version_info[:2], system, machine, release


if __name__ == "__main__":
    sys.exit(problem(*here()))
