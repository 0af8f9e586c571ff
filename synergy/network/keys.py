"""The agents' keys, all made from the workspace's one secret seed.

A role's key follows from the seed, the scenario's name and the role's key in the scenario.
"""

import secrets

from filelock import FileLock
from uagents_core.identity import Identity

from synergy.errors import InputError
from synergy.records import USER
from synergy.settings import Settings

_SHORTEST = 16


def key_of(settings: Settings, name: str = USER) -> Identity:
    """The user's key signs for the boss, and owns the credits."""
    return Identity.from_seed(f"{_seed(settings)}\n{name}", 0)


def _seed(settings: Settings) -> str:
    seed, file = settings.seed, settings.home / "seed"
    if seed is None:
        with FileLock(settings.home / "locks" / ".seed"):
            if not file.exists():
                (new := file.with_name(".seed")).touch(mode=0o600)
                new.write_text(f"{secrets.token_hex(32)}\n")
                new.replace(file)
        seed = file.read_text("utf-8-sig", errors="replace").strip()
    if len(seed) < _SHORTEST:
        where = "SYNERGY_SEED" if settings.seed else file
        raise InputError(f"{where} needs at least {_SHORTEST} characters that nobody can guess.")
    return seed
