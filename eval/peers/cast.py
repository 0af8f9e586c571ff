"""The problem and the team, which every system is given alike."""

from typing import NamedTuple


class Role(NamedTuple):
    name: str
    title: str
    focus: str

    @property
    def description(self) -> str:
        return f"The {self.title}. {self.focus}"

    @property
    def instruction(self) -> str:
        """For a peer. Synergy words its own, with the same ending."""
        return f"You are {self.name}, the {self.title}. {self.focus} End with one {MEMBER_MARK}."


MEMBER_MARK = "concrete recommendation"
"""Only the prompt for a member's reply has these words."""

PROBLEM = (
    "We sell a booking tool to small shops. Trials are popular, but few shops renew. "
    "The team must decide whether to expand to new cities."
)
GOAL = "Find out whether to expand."

BOSS = Role("Morgan", "product lead", "Gives out the work and decides.")
MEMBERS = (
    Role("Sam", "market analyst", "Buyers, rivals and demand."),
    Role("Robin", "finance lead", "Costs, margins and cash."),
    Role("Jamie", "engineer", "Design, repairs and delivery."),
)
QUESTIONS = (
    "Which buyers want the tool most?",
    "What would a new city cost us?",
    "Which parts of the design need work?",
)
