"""What a turn is told: chosen by relevance under a token budget, never the whole transcript."""

from dataclasses import dataclass

from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.knowledge import hypotheses
from synergy.language.words import estimate_tokens, fit, sentences
from synergy.models import embedder
from synergy.prompts import render
from synergy.records import Briefing
from synergy.team.scenario import Scenario

_FACTS = 4
_RELEVANT = 0.2
_COLLEAGUES = 6


@dataclass(frozen=True)
class Briefer:
    history: History
    scenario: Scenario
    tokens: int

    def context(self) -> str:
        started = self.history.started
        return render(
            "context", problem=fit(started.problem or started.questions, self.tokens // 4)
        )

    def briefing(self, assigned: ev.Assigned) -> Briefing:
        context, topic = self.context(), assigned.question or assigned.task
        shown = self.scenario.phase(assigned.stage.phase).with_hypotheses
        facts = self.tests() if shown else []
        facts = fit(facts or self._facts(topic), self.tokens // 6)
        settled = fit(self._settled(topic), self.tokens // 12)
        colleagues = self._colleagues(assigned.member)
        used = sum(map(estimate_tokens, [context, *facts, *settled, *colleagues.values()]))
        return Briefing(
            context=context,
            subject=self.history.started.title,
            facts=tuple(facts),
            settled=tuple(settled),
            colleagues=colleagues,
            evidence_tokens=min(self.tokens - used, self.tokens // 2),
        )

    def tests(self) -> list[str]:
        return fit(map(hypotheses.result, self.history.tests()), self.tokens // 5)

    def future_work(self) -> list[str]:
        """Each member's latest proposal, newest first."""
        latest: dict[str, str] = {}
        for _, turn in reversed(self.history.turns()):
            latest.setdefault(turn.member, " ".join(turn.contribution.future_work))
        return fit((f"{name}: {work}" for name, work in latest.items()), self.tokens // 10)

    def responses(self, stage: ev.Stage) -> list[str]:
        return self._shared([turn.contribution.response for _, turn in self.history.turns(stage)])

    def findings(self, cycle: int) -> list[str]:
        """The cycle so far: summaries of closed phases, and the replies of the open one."""
        closed = {
            e.stage: e.summary.text
            for e in self.history.all(ev.PhaseClosed)
            if e.stage.cycle == cycle
        }
        turns = [
            (a.stage, t.contribution) for a, t in self.history.turns() if a.stage.cycle == cycle
        ]
        if len({stage for stage, _ in turns}) == 1:
            return self._shared([*closed.values(), *(said.beliefs.own for _, said in turns)])
        return self._shared(
            [*closed.values(), *(s.response for stage, s in turns if stage not in closed)]
        )

    def _shared(self, texts: list[str]) -> list[str]:
        """The texts cut to an even share of the budget each, by whole sentences."""
        share = max(self.tokens // 2 // max(len(texts), 1), 20)
        return fit((" ".join(fit(sentences(text), share)) for text in texts), self.tokens // 2)

    def _facts(self, topic: str) -> list[str]:
        given = [s.text for s in self.history.started.given if s.kind != "hypothesis"]
        near = embedder.nearest(topic, given)[:_FACTS]
        return [fact for fact in near if embedder.similarity(topic, fact) >= _RELEVANT]

    def _settled(self, topic: str) -> list[str]:
        decided = self.history.last(ev.Decided)
        earlier = [
            claim.text for e in self.history.all(ev.PhaseClosed) for claim in e.summary.claims
        ]
        lines = [f"The decision is to {decided.choice}."] if decided else []
        return lines + embedder.nearest(topic, earlier)[:2]

    def _colleagues(self, member: str) -> dict[str, str]:
        """Those who spoke last come first, so that a large team costs no more than a small one."""
        views: dict[str, str] = {}
        for _, turn in reversed(self.history.turns()):
            views.setdefault(turn.member, f"said: {turn.contribution.beliefs.own}")
        for role in self.scenario.members:
            views.setdefault(role.name, f"is the {role.title} and has not spoken yet. {role.focus}")
        views.pop(member)
        each = max(self.tokens // 8 // max(min(len(views), _COLLEAGUES), 1), 10)
        return {
            name: "".join(fit([view], each)) for name, view in list(views.items())[:_COLLEAGUES]
        }
