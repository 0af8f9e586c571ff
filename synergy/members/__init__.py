"""Kinds of member. A member is one async method from an assignment to a contribution."""

from typing import Protocol

from synergy.desk import Desk
from synergy.records.turns import Assignment, Contribution


class Member(Protocol):
    async def contribute(self, assignment: Assignment, desk: Desk) -> Contribution: ...
