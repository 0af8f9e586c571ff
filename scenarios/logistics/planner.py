"""A request in plain words, broken into the tasks that firms can bid for."""

import re

from deadlines import deadline_in
from pydantic import BaseModel

from synergy import Assignment, InputError, SyncDesk

_WHERE = "Where is the parcel picked up, and where does it go?"
_FRAGILE = re.compile(r"(?<!not )(?<!n't )\b(fragile|breakable|delicate|glass|porcelain)\b", re.I)


class Route(BaseModel):
    pick_up_at: str
    deliver_to: str


class Planner:
    """Breaks a request into packaging and delivery."""

    def contribute(self, assignment: Assignment, desk: SyncDesk) -> dict[str, object]:
        request = " ".join(desk.facts)
        route = desk.fill(f"{request}\n\n{_WHERE}", Route)
        places = [_quoted(place, request) for place in (route.pick_up_at, route.deliver_to)]
        deadline, is_fragile = deadline_in(request), bool(_FRAGILE.search(request))
        parcel = "the fragile parcel" if is_fragile else "the parcel"
        tasks = [f"Pack {parcel} at {places[0]}."] if is_fragile else []
        due = f" It must arrive {deadline}." if deadline else ""
        tasks.append(f"Deliver {parcel} from {places[0]} to {places[1]}.{due}")
        needs = "packaging and then delivery" if is_fragile else "delivery alone"
        unread = "" if deadline else " I found no deadline in the request."
        return {"response": f"The parcel needs {needs}.{unread}", "future_work": tasks}


def _quoted(place: str, request: str) -> str:
    """A place that the model has made up would send the parcel astray."""
    said, known = re.findall(r"\w+", place.lower()), re.findall(r"\w+", request.lower())
    if not said or not {*said} <= {*known, "the", "in", "at"}:
        raise InputError(f"The request does not name the place {place!r}. Say from where to where.")
    named = re.escape(place.strip(" ."))
    found = re.search(rf"\b((?:my|our|the|an?) )?({named})", request, re.I)
    return f"{'the ' * bool(found[1])}{found[2]}" if found else place.strip(" .").title()
