"""Agents with beliefs, desires and intentions, alone, in an environment or in a team."""

from synergy.bdi.agent import Agent, newest_wins, oldest_wins, priority
from synergy.bdi.agentspeak import load as load_agentspeak
from synergy.bdi.environment import Environment
from synergy.bdi.terms import term

__all__ = [
    "Agent",
    "Environment",
    "load_agentspeak",
    "newest_wins",
    "oldest_wins",
    "priority",
    "term",
]
