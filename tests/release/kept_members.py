"""The code of the runs in the kept workspaces. It stays as it is."""

import synergy
from synergy.bdi import Agent


def counter(assignment, desk):
    count = (assignment.state or 0) + 1
    return {"response": f"This is my turn number {count}.", "state": count}


def booker(assignment, desk):
    return desk.call("book", port="Oban")


@synergy.side_effects
def book(port: str) -> str:
    """Books a berth."""
    return f"A berth at {port} is booked."


watcher = Agent("watcher", {"tide": "high"})
