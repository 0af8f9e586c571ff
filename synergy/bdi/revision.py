"""Belief revision. Given an agent, percepts and their source, a rule returns those to accept."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from synergy.bdi.agent import Agent

Percepts = Mapping[str, Any]
Revision = Callable[["Agent", Percepts, str], Any]


def newest_wins(me: "Agent", percepts: Percepts, source: str) -> Percepts:
    return percepts


def oldest_wins(me: "Agent", percepts: Percepts, source: str) -> Percepts:
    return {key: value for key, value in percepts.items() if key not in me.beliefs}


def priority(ranks: Mapping[str, float]) -> Revision:
    """A belief gives way to a source of at least its own source's rank. Unranked is 0."""

    def revise(me: "Agent", percepts: Percepts, source: str) -> Percepts:
        rank = ranks.get(source, 0)
        return {
            key: value
            for key, value in percepts.items()
            if key not in me.beliefs or rank >= ranks.get(me.source(key), 0)
        }

    return revise
