"""What a turn is told: chosen by relevance under a token budget, never the whole transcript."""

from collections.abc import Iterable
from dataclasses import dataclass

from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.knowledge import hypotheses
from synergy.knowledge.facts import scored_facts
from synergy.language.words import estimate_tokens, fit, sentences
from synergy.models import embedder
from synergy.prompts import render
from synergy.records import Briefing, Source
from synergy.team.scenario import Scenario

_FACTS = 5
_RELEVANT = 0.25
_COLLEAGUES = 6


@dataclass(frozen=True)
class Briefer:
    history: History
    scenario: Scenario
    tokens: int
    guided: bool

    def context(self) -> str:
        """A small model strays to any fact in sight, so it gets only the problem's opening."""
        lines = self._problem()
        opening = [line for line in lines[:2] if not line.startswith("- ")] or lines[:1]
        return render("context", problem=opening if self.guided else lines)

    def briefing(self, assigned: ev.Assigned) -> Briefing:
        context, phase = self.context(), self.scenario.phase(assigned.stage.phase)
        near = scored_facts([assigned.question or assigned.task], self.history)
        settled = fit(self._settled(assigned), self.tokens // (12 if self.guided else 6))
        colleagues = self._colleagues(assigned.member)
        problem, private = self._problem(), self._private(assigned.member)
        return Briefing(
            context=context,
            problem=render("problem", problem=problem) if self.guided and problem[_FACTS:] else "",
            planning=phase.planning,
            facts=tuple(fit([f for f in near if near[f] >= _RELEVANT][:_FACTS], self.tokens // 6)),
            private=tuple(private),
            tests=tuple(self.tests()) if phase.with_hypotheses else (),
            settled=tuple(settled),
            colleagues=colleagues,
            evidence_tokens=self.tokens
            - sum(map(estimate_tokens, [context, *private, *settled, *colleagues.values()])),
        )

    def tests(self) -> list[str]:
        lines = list(map(hypotheses.result, self.history.tests()))
        if "logic" in self.scenario.without and (agreed := self.history.last(ev.Hypothesised)):
            for text in (hypothesis.text for hypothesis in agreed.hypotheses):
                lines += [f"The hypothesis: {text}", *list(scored_facts([text], self.history))[:1]]
        return fit(lines, self.tokens // 5)

    def established(self) -> list[str]:
        """For the decision: what the solver said on it, and the private facts now known."""
        question = self.scenario.decision.question
        answers = [
            asked.answer.answer
            for asked in self.history.all(ev.Asked)
            if asked.answer.question == question
            and asked.answer.verdict
            and self._is_public(asked)
            and self.history.withdrawn.keys().isdisjoint(s.claim for s in asked.answer.proof)
        ]
        facts = [source.text for source in self._standing(self.history.disclosed())]
        facts += self._private(self.scenario.leader.name)
        return fit([*answers[-1:], *facts], self.tokens // 3)

    def _is_public(self, asked: ev.Asked) -> bool:
        """What an unknown lacks cites nothing, and may come from the asker's private rules."""
        given, boss = self.history.started.given, self.scenario.leader.name
        has_secrets = asked.by != boss and any(asked.by in source.audience for source in given)
        if asked.answer.missing and has_secrets:
            return False
        return not any(source.audience for source in asked.answer.sources)

    def _standing(self, sources: Iterable[Source]) -> list[Source]:
        return [source for source in sources if source.id not in self.history.withdrawn]

    def _private(self, member: str) -> list[str]:
        said = self.history.disclosed()
        given = self._standing(self.history.started.given)
        return fit(
            (s.text for s in given if member in s.audience and s not in said), self.tokens // 4
        )

    def _problem(self) -> list[str]:
        history, lines = self.history, list(self.history.started.problem)
        for retracted in (s.text for s in history.started.given if s.id in history.withdrawn):
            lines = [line.replace(retracted, "").strip() for line in lines]
        lines = [line for line in lines if line.strip("- ")]
        return fit(lines or history.started.questions, self.tokens // 4)

    def future_work(self) -> list[str]:
        """Each member's latest proposal, newest first."""
        latest: dict[str, str] = {}
        for _, turn in reversed(self.history.turns()):
            latest.setdefault(turn.member, " ".join(turn.contribution.future_work))
        lines = [f"{name}: {work}" for name, work in latest.items()]
        return fit(lines, self.tokens // 10) + fit(self._gaps(), self.tokens // 20)

    def _gaps(self) -> list[str]:
        """What the solver lacked for the latest yes-or-no questions, as work for someone."""
        latest = {asked.answer.question: asked for asked in self.history.all(ev.Asked)}
        return [
            f'The solver: To settle "{question}", find out {"; ".join(asked.answer.missing)}.'
            for question, asked in reversed(latest.items())
            if asked.answer.missing and "X" not in asked.answer.logic and self._is_public(asked)
        ]

    def ruling(self) -> list[str]:
        """The open disputes, and what the rules recommend."""
        claims, derived = self.history.claims, self.history.last(ev.Recommended)
        lines = (
            [f"The rules recommend: {name}." for name in derived.answer.names] if derived else []
        )
        for conflict in self.history.conflicts:
            lines.append(f"In dispute: {' / '.join(claims[id].text for id in conflict.claims)}")
        return fit(lines, self.tokens // 10)

    def responses(self, stage: ev.Stage) -> list[str]:
        said = self._shared([self._gist(turn) for _, turn in self.history.turns(stage)])
        decided = self.history.find(ev.Decided, f"decided/{stage.cycle}")
        if decided and self.scenario.phase(stage.phase).decides:
            said.append(f"The decision is to {decided.choice}.")
        return said

    def findings(self, cycle: int) -> list[str]:
        """The cycle so far: summaries of closed phases, and the replies of the open one."""
        stages = [e.stage for e in self.history.all(ev.PhaseOpened) if e.stage.cycle == cycle]
        if self.guided:  # It would take the plans for results.
            stages = [s for s in stages if not self.scenario.phase(s.phase).planning] or stages
        closed = {event.stage: event.summary.text for event in self.history.all(ev.PhaseClosed)}
        texts = []
        for stage in stages:
            gists = [self._gist(turn) for _, turn in self.history.turns(stage)]
            texts += [closed[stage]] if stage in closed else gists
            texts += gists if stage in closed and len(stages) == 1 else []
        return self._shared(texts)

    def _gist(self, turn: ev.Contributed) -> str:
        """For a small model, a reply without the evidence that it quoted: retold, it is garbled."""
        if not self.guided:
            return turn.contribution.response
        own = [claim.text for claim in turn.claims if claim.status == "assumed"] or [
            turn.contribution.response
        ]
        return " ".join(fit(own, self.tokens // 16))

    def _shared(self, texts: list[str]) -> list[str]:
        """The texts cut to an even share of the budget each, by whole sentences."""
        share = max(self.tokens // 2 // max(len(texts), 1), 20)
        return fit((" ".join(fit(sentences(text), share)) for text in texts), self.tokens // 2)

    def _settled(self, assigned: ev.Assigned) -> list[str]:
        """The decision, and the closest of what the boss has summed up."""
        decided, closed = self.history.last(ev.Decided), self.history.all(ev.PhaseClosed)
        if self.guided:
            # A small model reads an earlier plan as a result, so it gets one only to carry on from.
            carries_on = not assigned.question or (
                closed and closed[-1].stage.cycle < assigned.stage.cycle
            )
            closed = closed[-1:] if carries_on else []
        earlier = [claim.text for event in closed for claim in event.summary.claims]
        lines = [f"The decision is to {decided.choice}."] if decided else []
        return lines + embedder.nearest(assigned.question or assigned.task, earlier)

    def _colleagues(self, member: str) -> dict[str, str]:
        """Those who spoke last come first, so that a large team costs no more than a small one."""
        if "beliefs" in self.scenario.without:
            return {}
        views: dict[str, str] = {}
        for _, turn in reversed(self.history.turns()):
            views.setdefault(turn.member, f"said: {turn.contribution.beliefs.own}")
        for role in self.scenario.members:
            views.setdefault(role.name, f"is the {role.title}. Focus: {role.focus or role.title}")
        views.pop(member)
        each = max(self.tokens // 8 // max(min(len(views), _COLLEAGUES), 1), 10)
        return {
            name: "".join(fit([view], each)) for name, view in list(views.items())[:_COLLEAGUES]
        }
