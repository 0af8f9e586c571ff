"""The report that Synergy's members search: facts with figures, and a rule, for each place."""

import random
from typing import NamedTuple

from lexicon import NOUNS, PEOPLE, PLACES, QUALITIES

_SEED = 2000
_MONTHS = "January February March April June July August September October November".split()
# As the report has it, and as a member retells it.
_FACTS = (
    (
        "In {month}, the {place} {thing} took {count} bookings from {people}.",
        "Our report shows that {people} made {count} bookings at the {place} {thing} in {month}.",
    ),
    (
        "Of the {people} who tried the {thing} in {place}, {share}% renewed by {month}.",
        "By {month}, renewal stood at {share}% among {place} {people} who had tried the {thing}.",
    ),
    (
        "The {thing} for {people} in {place} cost ${count} to run in {month}.",
        "We spent ${count} in {month} on running the {thing} that serves {people} in {place}.",
    ),
    (
        "Support closed {count} {thing} tickets from {place} {people} during {month}.",
        "During {month}, {people} in {place} had {count} tickets on the {thing} closed by support.",
    ),
    (
        "In {month}, a survey found {share}% of {place} {people} happy with the {thing}.",
        "The {thing} pleased {share}% of the {people} whom we surveyed in {place} in {month}.",
    ),
    (
        "A rival in {place} has charged {people} ${count} a year for its {thing} since {month}.",
        "Since {month}, {people} in {place} have paid a rival ${count} a year for its {thing}.",
    ),
)
_RULE = (
    "Every {quality} {thing} in {place} needs a permit from the {people}.",
    "If a {thing} in {place} is {quality}, then it needs a permit from the {people}.",
)
TEAM_RULE = "permit_needed(X) & crowded(X) -> ruled_out(X)"
"""The scenario's own, in logic. It shares a word with each of the report's rules."""


class Statement(NamedTuple):
    written: str
    retold: str
    logic: str


def _statements(place: str, draw: random.Random) -> list[Statement]:
    found = []
    for written, retold in (*_FACTS, _RULE):
        thing, people, quality = map(draw.choice, (NOUNS, PEOPLE, QUALITIES))
        values = {"place": place, "thing": thing, "people": people, "quality": quality}
        values |= {"month": draw.choice(_MONTHS), "count": str(draw.randrange(101, 999))}
        values["share"] = str(draw.randrange(11, 89))
        amount = f"{values['share']}%" if "{share}" in written else values["count"]
        amount = "$" * ("$" in written) + amount
        logic = f"{people}_in_{values['month'].lower()}({place.lower()}_{thing}) = {amount}"
        if (written, retold) == _RULE:
            where = f"located_in(X, {place.lower()})"
            logic = f"{thing}(X) & {quality}(X) & {where} -> needs_permit_from(X, {people})"
        found.append(Statement(written.format(**values), retold.format(**values), logic))
    return found


_draw = random.Random(_SEED)
BY_PLACE = {place: _statements(place, _draw) for place in PLACES}
STATEMENTS = [statement for some in BY_PLACE.values() for statement in some]
BY_WORDS = {text: s for s in STATEMENTS for text in (s.written, s.retold)}
TEXT = "\n\n".join(
    f"# {place}\n\n{' '.join(s.written for s in some)}" for place, some in BY_PLACE.items()
)
