"""AgentSpeak programs as agents. The parser is GPL-3.0, so only `load` imports it."""

from pathlib import Path

from synergy.bdi.mind import Mind
from synergy.errors import InputError


def load(file: str | Path, name: str | None = None, *, steps: int = 10_000) -> Mind:
    """The agent that an AgentSpeak program describes. It needs the `agentspeak` extra.

    Args:
        file: The .asl file.
        name: The agent's name. By default, the file's.
        steps: The most that one cycle may take.
    """
    try:
        import agentspeak  # noqa: F401
    except ImportError as error:
        raise InputError(
            f"{file} needs the agentspeak library, which is GPL-3.0 and so optional: "
            "pip install 'synergy-mas[agentspeak]'"
        ) from error
    from synergy.bdi.agentspeak.agent import Agent
    from synergy.bdi.agentspeak.syntax import read_program

    if steps < 1:
        raise InputError(f"steps must be at least 1, not {steps}.")
    return Agent(read_program(Path(file)), steps).spawn(name or Path(file).stem)
