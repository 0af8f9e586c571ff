"""Agents that a scenario starts as processes, for one sitting of a run."""

import asyncio
import json
import shlex
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import IO

from synergy.errors import InputError, SynergyError
from synergy.network.cards import one_line
from synergy.network.outbound import place_of
from synergy.settings import Settings, environment

LAUNCHED = "SYNERGY_LAUNCHED"
"""Tells an agent to stop when its input closes, as it does if the run is killed."""

_START_SECONDS = 300
_STOP_SECONDS = 5
_PROGRAMS = {"synergy": [sys.executable, "-m", "synergy"], "python": [sys.executable]}


@asynccontextmanager
async def launched(command: str, folder: str, settings: Settings) -> AsyncIterator[tuple[str, str]]:
    """The agent's address and URL, which it prints as one line of JSON when it is ready."""
    program, *rest = shlex.split(command)
    with tempfile.TemporaryFile() as log:
        try:
            process = await asyncio.create_subprocess_exec(
                *_PROGRAMS.get(program, [program]),
                *rest,
                cwd=folder,
                env=_environment(settings),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=log,
            )
        except OSError as error:
            raise InputError(f"Cannot start `{command}`: {error.strerror}.") from error
        try:
            yield await _ready(process, command, log)
        finally:
            await _stop(process)


async def _ready(
    process: asyncio.subprocess.Process, command: str, log: IO[bytes]
) -> tuple[str, str]:
    assert process.stdout
    try:
        said = json.loads(await asyncio.wait_for(process.stdout.readline(), _START_SECONDS))
        place_of(said["url"])
        return str(said.get("address", "")), said["url"]
    except (TimeoutError, ValueError, KeyError, TypeError, AttributeError, InputError):
        log.seek(0)
        last = "".join(log.read().decode(errors="replace").strip().splitlines()[-1:])
        raise SynergyError(f"`{command}` printed no JSON with a url. {one_line(last)}") from None


async def _stop(process: asyncio.subprocess.Process) -> None:
    with suppress(ProcessLookupError):
        process.terminate()
        try:
            await asyncio.wait_for(process.communicate(), _STOP_SECONDS)
        except TimeoutError:
            process.kill()
            await process.wait()


def _environment(settings: Settings) -> dict[str, str]:
    """In another folder, the agent would not find the run's .env."""
    passed = {
        "SYNERGY_HOME": str(settings.home),
        "SYNERGY_MODEL": settings.model,
        "SYNERGY_MODEL_DIR": str(settings.model_dir),
        "SYNERGY_SEED": settings.seed,
        "SYNERGY_REGISTRY": settings.registry,
        "SYNERGY_REGISTRY_TOKEN": settings.registry_token,
        "SYNERGY_TOKEN": None,
        "OPENAI_BASE_URL": settings.openai_base_url,
        "OPENAI_API_KEY": settings.openai_api_key,
    }
    passed |= settings.provider_env
    return environment() | {name: value or "" for name, value in passed.items()} | {LAUNCHED: "1"}
