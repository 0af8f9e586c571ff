"""The budget of one prompt, and the parts that every prompt of the run shares."""

from dataclasses import dataclass

from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage

from synergy.citations.tags import tags_in
from synergy.decisions import hypotheses
from synergy.decisions.facts import scored_facts
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.journal.studies import Judged
from synergy.knowledge.questions import Knowledge
from synergy.models.profiles import Profile
from synergy.prompts import render
from synergy.team.scenario import Scenario
from synergy.text.words import fit

_FEW_LINES = 5


@dataclass(frozen=True)
class Briefer:
    history: History
    scenario: Scenario
    knowledge: Knowledge
    tokens: int
    profile: Profile

    @property
    def guided(self) -> bool:
        return self.profile.guided

    def context(self) -> str:
        """A small model strays to any fact in sight, so it gets only the problem's opening."""
        lines = self.problem()
        opening = [line for line in lines[:2] if not line.startswith("- ")] or lines[:1]
        asked = [q for q in self.history.started.questions if all(q not in line for line in lines)]
        whole = [*lines, *fit(asked, self.tokens // 20)]
        return render("context", problem=opening if self.guided else whole)

    def whole_problem(self) -> str:
        """For a small model, whose context has only the opening. Empty if the problem is short."""
        is_long = self.guided and self.problem()[_FEW_LINES:]
        return render("problem", problem=self.problem()) if is_long else ""

    def opening(self, prompt: str) -> list[BaseMessage]:
        return [SystemMessage(self.context()), HumanMessage(prompt)]

    def citing(self, prompt: str) -> list[BaseMessage]:
        """The same, with how to cite, if what the prompt holds has ids."""
        return self.opening(f"{prompt}\n{render('tags')}" if tags_in(prompt) else prompt)

    def whole(self, prompt: str) -> list[BaseMessage]:
        """With the problem's title and questions too, and room for a long one."""
        started = self.history.started
        lines = dict.fromkeys([started.title, *self.problem(2), *started.questions])
        return [SystemMessage(render("context", problem=list(lines))), HumanMessage(prompt)]

    def findings(self) -> list[str]:
        """The verdict, and the playbook's findings after their ids."""
        study, judged = self.history.study, self.history.last(Judged)
        lines = [study.doubt, study.reading]
        lines += [judged.source.text] if judged and judged.source else []
        lines += (f"[{finding.id}] {finding.text}" for finding in study.findings)
        return fit(filter(None, lines), min(self.profile.finding_tokens, self.tokens // 3))

    def problem(self, share: int = 4) -> list[str]:
        history, lines = self.history, list(self.history.started.problem)
        for retracted in (s.text for s in history.started.given if s.id in history.withdrawn):
            lines = [line.replace(retracted, "").strip() for line in lines]
        lines = [line for line in lines if line.strip("- ")]
        return fit(lines or history.started.questions, self.tokens // share)

    def tests(self) -> list[str]:
        lines = list(map(hypotheses.result, self.history.tests()))
        if "logic" in self.scenario.without and (agreed := self.history.last(ev.Hypothesised)):
            for text in (hypothesis.text for hypothesis in agreed.hypotheses):
                lines += [f"The hypothesis: {text}", *list(scored_facts([text], self.history))[:1]]
        return fit(lines, self.tokens // 5)
