"""What a system is asked. The id and the answer stay on the item, where no system can see them."""

from dataclasses import dataclass

from pydantic import Field

from synergy.prompts import render
from synergy.records import Record


class Task(Record):
    question: str
    context: str = ""
    options: tuple[str, ...] = ()
    private: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """What each member alone knows."""
    documents: tuple[str, ...] = ()
    """Paths of the team's files and folders."""
    open_ended: bool = False
    """It asks for a report, not for a short answer."""

    def facts(self, *, pooled: bool = False) -> list[str]:
        """The first member's private facts or, pooled, everyone's."""
        shares = list(self.private.values())
        return list(dict.fromkeys(f for share in (shares if pooled else shares[:1]) for f in share))

    def prompt(self, *, pooled: bool = False) -> str:
        return render("compare/task", task=self, facts=self.facts(pooled=pooled))


@dataclass(frozen=True)
class Item:
    id: str
    task: Task
    answer: str | None = None
    """None for an open-ended task."""
    key_facts: tuple[str, ...] = ()
    """The private facts that matter, if not all do."""
