"""Questions about what members believe, know and intend. No model is called."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.knowledge import wording
from synergy.knowledge.beliefs import rules, state
from synergy.knowledge.beliefs.forms import Reading, read
from synergy.knowledge.ranking import held_by, relevant
from synergy.logic.sandbox import Sandbox
from synergy.models.embedder import similarity
from synergy.records import Answer, Claim, Source
from synergy.records.turns import Gap
from synergy.text.words import terms

_RELATED = 0.4
_SHOWN = 5


def answer(question: str, history: History, sandbox: Sandbox, viewer: str = "") -> Answer | None:
    """None for any other question. A `viewer` is told nothing that is private to another."""
    if not (asked := read(question, history)):
        return None
    asker = _Asker(question, asked, history, sandbox, viewer)
    forms = {"view": asker.view, "knows": asker.knows, "intends": asker.intends}
    forms |= {"believes": asker.believes, "favours": asker.favours, "changed": asker.changed}
    forms |= {"stranger": asker.stranger}
    return forms.get(asked.form, asker.derived)()


@dataclass(frozen=True)
class _Asker:
    question: str
    asked: Reading
    history: History
    sandbox: Sandbox
    viewer: str

    def believes(self) -> Answer:
        history, member = self.history, self.asked.member
        stances = {stance.claim: stance for stance in state.stances(member, history)}
        # An agent's stance only lists some of its beliefs as they were in that turn.
        lists = {done.stance.id for done in history.all(ev.Contributed) if done.is_formal}
        own = [c for c in reversed(history.claims.values()) if c.by == member and c.id not in lists]
        found = self._on_topic(own, {id: stance.topic for id, stance in stances.items()})
        named = [s for s in stances.values() if s.choice and self._is_on_the_decision()][-1:]
        found = list(dict.fromkeys([*(history.claims[s.claim] for s in named), *found]))
        gone = state.replaced(history) | history.withdrawn.keys()
        kept = {c.id for done in history.all(ev.Contributed) for c in done.held.values()}
        kept.update(stances)
        held = sorted((c for c in found if c.id not in gone), key=lambda c: c.id not in kept)
        held = held[:_SHOWN]
        earlier = [claim for claim in found if claim.id in gone][:2]
        lines = [
            f"{member} {'believes' if claim.id in kept else 'said'} (turn {claim.turn}): "
            f"{claim.text}{_favouring(stances.get(claim.id))}"
            for claim in held
        ]
        for claim in earlier:
            fate = "withdrawn" if claim.id in history.withdrawn else "replaced"
            lines.append(f"Earlier (turn {claim.turn}, since {fate}): {claim.text}")
        return self._answer(lines, [*held, *earlier], f"{member} has stated no belief")

    def favours(self) -> Answer:
        member = self.asked.member
        last = [stance for stance in state.stances(member, self.history) if stance.choice][-1:]
        lines = [f"{member} favours {s.choice} (turn {s.turn}): {s.text}" for s in last]
        claims = [self.history.claims[stance.claim] for stance in last]
        return self._answer(lines, claims, f"{member} has favoured no option")

    def changed(self) -> Answer:
        claims, member = self.history.claims, self.asked.member
        changes = {s.claim: s.replaces for s in state.stances(member, self.history) if s.replaces}
        later = self._on_topic(claims[id] for id in changes)
        lines = [
            f"In turn {now.turn}, {member} went from “{claims[changes[now.id]].text}” "
            f"to “{now.text}”"
            for now in later
        ]
        return self._answer(lines, later, f"{member} has changed no stance")

    def stranger(self) -> Answer:
        team = ", ".join([self.history.boss, *self.history.members])
        return self._answer([], [], f"{self.asked.member} is not in the team, which is {team}")

    def knows(self) -> Answer:
        history, member = self.history, self.asked.member
        known = [*reversed(history.awareness.heard[member])]
        known += (source.id for source in history.known_to(member))
        known += history.claims if member == history.boss else ()
        claims = (history.claims[id] for id in dict.fromkeys(known) if id in history.claims)
        standing = [c for c in claims if c.is_open_to(member) and c.status != "retracted"]
        standing += map(Claim.given, self._passages(member))
        found = self._on_topic(standing)[:_SHOWN]
        lines = [f"{member} knows, {_how(claim, member)}: {claim.text}" for claim in found]
        return self._answer(lines, found, f"{member} has been told nothing")

    def intends(self) -> Answer:
        member, topic = self.asked.member, self.asked.topic
        lines = [
            f"{member} proposed (turn {done.turn}): {work}"
            for done in reversed(self.history.all(ev.Contributed))
            for work in done.contribution.future_work
            if done.member == member and (not topic or _closeness(topic, work) >= _RELATED)
        ]
        return self._answer(lines[:3], [], f"{member} has proposed nothing")

    def view(self) -> Answer:
        history, member, other = self.history, self.asked.member, self.asked.other
        picture = state.belief_state(member, history).colleagues.get(other)
        if not picture or self.viewer not in ("", member):
            return self._answer([], [], f"{member} is not known to have a view of {other}")
        if self.asked.topic and _closeness(self.asked.topic, picture.believes) < _RELATED:
            return self._answer([], [], f"{member} has no view of what {other} believes")
        lines = [f"{member} takes {other} to believe (turn {picture.turn}): {picture.believes}"]
        lines += [f"That is a guess: it retells nothing that {other} said."] * (not picture.claim)
        lines += [f"{member} has heard {other} propose: {picture.intends}"] * bool(picture.intends)
        for gap in rules.gaps(history, self.sandbox, [member]):
            if gap.kind.endswith("_view") and gap.colleague == other:
                lines.append(rules.worded(gap, history))
        return self._answer(lines, [history.claims[picture.claim]] if picture.claim else [], "")

    def derived(self) -> Answer:
        history, asked = self.history, self.asked
        gaps = [gap for gap in self._gaps() if self._is_wanted(gap)]
        claims = [self._claim(id) for gap in gaps for id in gap.about]
        hidden = [
            g for g in gaps if not all(self._claim(id).is_open_to(self.viewer) for id in g.about)
        ]
        lines = [rules.worded(gap, history) for gap in gaps if gap not in hidden][: 4 * _SHOWN]
        if asked.form == "unshared":
            lines += dict.fromkeys(f"{gap.member} has not shared everything." for gap in hidden)
        names = dict.fromkeys(
            name
            for gap in gaps
            for name in (gap.member, gap.colleague * (gap.kind == "disagree"))
            if name not in ("", asked.member)
        )
        found = self._answer(
            lines, [claim for claim in claims if claim.is_open_to(self.viewer)], ""
        )
        changes: dict[str, object] = {"route": "solver", "names": tuple(names)}
        if not gaps:
            unsaid = asked.form == "unheard" and not self._said()
            nobody = "They do not." if asked.other else "Nobody."
            changes |= {"answer": "Nothing was said on this." if unsaid else nobody}
            changes |= {"verdict": "unknown" if unsaid else None}
        return found.model_copy(update=changes)

    def _gaps(self) -> list[Gap]:
        history, form, members = self.history, self.asked.form, self.history.members
        if form == "unshared":
            # A member could find out what another holds by naming topics.
            topic = "" if self.viewer else self.asked.topic
            own = {name: [*held_by(name, history), *self._passages(name)] for name in members}
            held = {name: relevant(sources, topic, history) for name, sources in own.items()}
            return rules.gaps(history, self.sandbox, members, evidence=held)
        return rules.gaps(history, self.sandbox, members, claims=self._said())

    def _said(self) -> list[str]:
        """The one claim that "Who has not heard…" is about or, with no topic, each last stance."""
        if self.asked.form != "unheard":
            return []
        if not self.asked.topic:
            return [done.stance.id for done in state.latest(self.history).values()]
        standing = (c for c in self.history.claims.values() if c.status != "retracted")
        return [claim.id for claim in self._on_topic(standing)[:1]]

    def _is_wanted(self, gap: Gap) -> bool:
        asked, claims = self.asked, self.history.claims
        kinds = ("outdated", "outdated_view", "wrong_view") if asked.form == "mistaken" else ()
        if gap.kind not in (asked.form, *kinds):
            return False
        if not {asked.member, asked.other} <= {"", gap.member, gap.colleague}:
            return False
        if not asked.topic or asked.form in ("unheard", "unshared"):
            return True
        if gap.kind == "disagree" and not rules.is_dispute(gap, self.history):
            return self._is_on_the_decision()
        is_named = asked.topic.lower() == gap.colleague.lower()
        return is_named or any(
            _closeness(asked.topic, claims[id].text) >= _RELATED for id in gap.about
        )

    def _is_on_the_decision(self) -> bool:
        decision, topic = self.history.scenario.decision, self.asked.topic
        about = terms(" ".join(["decision option", decision.question, *decision.options]))
        return bool(terms(topic)) and terms(topic) <= about

    def _passages(self, member: str) -> list[Source]:
        """Those of its own documents that it has come across."""
        sources = self.history.sources.values()
        return [s for s in sources if s.kind == "document" and member in s.audience]

    def _claim(self, id: str) -> Claim:
        return self.history.claims.get(id) or Claim.given(self.history.sources[id])

    def _on_topic(self, claims: Iterable[Claim], on: dict[str, str] | None = None) -> list[Claim]:
        """Closest first, each wording once. A stance also counts for the question it is `on`."""
        found: dict[str, Claim] = {}
        for claim in (c for c in claims if not c.internal and c.is_open_to(self.viewer)):
            found.setdefault(claim.text, claim)
        if not (topic := self.asked.topic):
            return list(found.values())
        score = {
            text: max(_closeness(topic, text), _closeness(topic, (on or {}).get(c.id, text)) - 0.1)
            for text, c in found.items()
        }
        return [found[t] for t in sorted(score, key=lambda t: -score[t]) if score[t] >= _RELATED]

    def _answer(self, lines: Sequence[str], claims: Sequence[Claim], nothing: str) -> Answer:
        about = f" about {self.asked.topic}" * bool(self.asked.topic)
        cited = dict.fromkeys(source for claim in claims for source in claim.sources)
        return Answer(
            question=self.question,
            answer="\n".join(lines) or f"{nothing}{about}.",
            verdict=None if lines else "unknown",
            route="graph",
            proof=tuple(map(wording.premise, dict.fromkeys(claims))),
            sources=tuple(self.history.sources[source] for source in cited),
        )


def _favouring(stance: state.Stance | None) -> str:
    return f" (It favours {stance.choice}.)" if stance and stance.choice else ""


def _how(claim: Claim, member: str) -> str:
    if claim.audience:
        return "privately"
    return f"from {claim.by} (turn {claim.turn})" if claim.turn else "as everyone does"


def _closeness(topic: str, text: str) -> float:
    """A topic is often one word, and an embedding of that is far from any sentence."""
    wanted = terms(topic)
    return similarity(topic, text) + 0.3 * len(wanted & terms(text)) / max(len(wanted), 1)
