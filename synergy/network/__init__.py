"""Agents in other processes: keys, protocols, A2A and the registry. It needs an extra."""

import os
from importlib.util import find_spec

from synergy.errors import InputError

ADDRESS = r"agent1[a-z0-9]{59}"

# The SDK would write spans of its own, and warns about that when it is imported.
os.environ.setdefault("OTEL_INSTRUMENTATION_A2A_SDK_ENABLED", "false")


def check_installed() -> None:
    if not all(map(find_spec, ("a2a", "dns", "uagents_core"))):
        raise InputError("Remote members need an extra: pip install 'synergy-mas[network]'")
