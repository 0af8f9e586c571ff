"""Simulated firms. They bid as real ones might, and report the work as done at once."""

from dataclasses import dataclass
from datetime import datetime

from deadlines import deadline_in, seconds_until

from synergy import Assignment, SyncDesk


class Packer:
    """Packs fragile items for shipping, in padded boxes."""

    def bid(self, task: str) -> dict[str, object] | str:
        if not task.startswith("Pack "):
            return "We only pack."
        return {"price": 7, "seconds": 1200, "note": "A double-walled box with wood wool."}

    def contribute(self, assignment: Assignment, desk: SyncDesk) -> str:
        return f"Box & Straw has packed {assignment.task.removeprefix('Pack ')}"


@dataclass
class Courier:
    """Collects a parcel and delivers it to an address."""

    name: str
    price: int
    hours: float
    takes_fragile: bool

    def bid(self, task: str) -> dict[str, object] | str:
        seconds, deadline = 3600 * self.hours, deadline_in(task)
        if not task.startswith("Deliver "):
            return "We only deliver."
        if deadline and seconds > seconds_until(deadline, datetime.now()):
            return f"We cannot be there {deadline}."
        if "fragile" in task and not self.takes_fragile:
            return "We take nothing fragile."
        return {"price": self.price, "seconds": seconds}

    def contribute(self, assignment: Assignment, desk: SyncDesk) -> str:
        what = assignment.task.removeprefix("Deliver ").partition(" It must arrive")[0]
        return f"{self.name} has delivered {what}"
