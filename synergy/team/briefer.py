"""The budget of one prompt, and the parts that every prompt of the run shares."""

from dataclasses import dataclass

from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.knowledge import hypotheses
from synergy.knowledge.facts import scored_facts
from synergy.knowledge.questions import Knowledge
from synergy.language.words import fit
from synergy.models.endpoint import Message
from synergy.prompts import render
from synergy.team.scenario import Scenario

_FEW_LINES = 5


@dataclass(frozen=True)
class Briefer:
    history: History
    scenario: Scenario
    knowledge: Knowledge
    tokens: int
    guided: bool

    def context(self) -> str:
        """A small model strays to any fact in sight, so it gets only the problem's opening."""
        lines = self.problem()
        opening = [line for line in lines[:2] if not line.startswith("- ")] or lines[:1]
        return render("context", problem=opening if self.guided else lines)

    def whole_problem(self) -> str:
        """For a small model, whose context has only the opening. Empty if the problem is short."""
        is_long = self.guided and self.problem()[_FEW_LINES:]
        return render("problem", problem=self.problem()) if is_long else ""

    def opening(self, prompt: str) -> list[Message]:
        return [("system", self.context()), ("user", prompt)]

    def problem(self) -> list[str]:
        history, lines = self.history, list(self.history.started.problem)
        for retracted in (s.text for s in history.started.given if s.id in history.withdrawn):
            lines = [line.replace(retracted, "").strip() for line in lines]
        lines = [line for line in lines if line.strip("- ")]
        return fit(lines or history.started.questions, self.tokens // 4)

    def tests(self) -> list[str]:
        lines = list(map(hypotheses.result, self.history.tests()))
        if "logic" in self.scenario.without and (agreed := self.history.last(ev.Hypothesised)):
            for text in (hypothesis.text for hypothesis in agreed.hypotheses):
                lines += [f"The hypothesis: {text}", *list(scored_facts([text], self.history))[:1]]
        return fit(lines, self.tokens // 5)
