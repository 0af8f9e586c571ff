"""What a system is asked. The id and the answer stay on the item, where no system can see them."""

from dataclasses import dataclass

from pydantic import Field

from synergy.prompts import render
from synergy.records import Record


class Task(Record):
    """One item of a comparison, as a system is given it.

    Args:
        question: What is asked.
        context: The text that every member may read.
        options: The possible answers, if it has a list of them.
        private: What each member alone knows.
        documents: Paths of the team's files and folders.
        open_ended: Whether it asks for a report, not for a short answer.
    """

    question: str
    context: str = ""
    options: tuple[str, ...] = ()
    private: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    documents: tuple[str, ...] = ()
    open_ended: bool = False

    def facts(self, *, pooled: bool = False) -> list[str]:
        """The first member's private facts or, pooled, everyone's."""
        shares = list(self.private.values())
        return list(dict.fromkeys(f for share in (shares if pooled else shares[:1]) for f in share))

    def prompt(self, *, pooled: bool = False) -> str:
        """The item in words, for a model.

        Args:
            pooled: Include every member's private facts, not only the first member's.
        """
        return render("compare/task", task=self, facts=self.facts(pooled=pooled))


@dataclass(frozen=True)
class Item:
    id: str
    task: Task
    answer: str | None = None
    """None for an open-ended task."""
    key_facts: tuple[str, ...] = ()
    """The private facts that matter, if not all do."""
