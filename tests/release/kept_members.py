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


def claimer(assignment, desk):
    if assignment.kind == "dispute":
        return {"response": "I was wrong.", "withdraws": [assignment.briefing.disputed[0].id]}
    return "Leith is open."


def doubter(assignment, desk):
    heard = [claim.id for claim in assignment.briefing.heard if claim.by == "Claimer"]
    heard += [c.stance.id for c in assignment.briefing.colleagues if c.stance]
    return {"response": "Leith is shut.", "challenges": heard[:1] * (assignment.turn == 2)}


def broken(assignment, desk):
    raise RuntimeError("The line is down.")
