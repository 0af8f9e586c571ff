"""A whole team as one member of another."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from synergy.desk import Desk
from synergy.errors import BadReplyError, LimitError, NoReplyError, PluginError
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.journal.outputs import as_text, outputs
from synergy.journal.store import Entry
from synergy.records.scenario import Role
from synergy.records.turns import MAKING, Assignment, Beliefs, Contribution
from synergy.team.boss.agenda import turns_left
from synergy.text.sentences import paragraph, sentences

_EVIDENCE = 8


@dataclass(frozen=True)
class TeamMember:
    """Each turn is a run of the team, kept in the outer run's journal and paid from its budget."""

    role: Role
    run_team: Callable[[History], Awaitable[None]]

    async def contribute(self, assignment: Assignment, desk: Desk) -> Contribution:
        inner = self._history(assignment, desk)
        try:
            await self.run_team(inner)
        except NoReplyError as error:
            raise PluginError(str(error)) from error
        except LimitError as error:
            if turns_left(inner) > 0 or not inner.turns():
                raise
            desk.history.note(f"{desk.member} answered with what it had at its {error}.")
        return _reply(inner, desk)

    def _history(self, assignment: Assignment, desk: Desk) -> History:
        outer, turn = desk.history, assignment.turn

        def keep(entry: Entry) -> None:
            event = entry.event
            if isinstance(event, ev.Noted):
                outer.note(f"In {desk.member}: {event.text}")
            elif isinstance(event, ev.Called | ev.WebSearched | ev.WebRefused):
                outer.record(event)
            else:
                outer.record(ev.Nested(turn=turn, key=entry.key, event=event))

        earlier = (Entry(e.key, 0, e.event) for e in outer.all(ev.Nested) if e.turn == turn)
        inner = History(outer.run, earlier)
        inner.payer, inner.path = outer.payer, (*outer.path, (turn, desk.member))
        inner.listeners.append(keep)
        started = inner.record(self._started(assignment, outer), "started")
        # The outer run may have been resumed with another model or more documents.
        inner.model = self.role.model or outer.model
        inner.profiles = outer.profiles
        inner.docs = tuple(dict.fromkeys([*started.docs, *outer.docs]))
        return inner

    def _started(self, assignment: Assignment, outer: History) -> ev.Started:
        own, briefing = outer.started.teams[self.role.name], assignment.briefing
        topic, scenario = assignment.topic, dict(own.scenario)
        phases = scenario["phases"]
        decides = scenario.get("decides", True)
        if decides and not any(phase["problem_questions"] for phase in phases):
            scenario["phases"] = [phases[0] | {"problem_questions": True}, *phases[1:]]
        if not any(phase["decides"] for phase in phases):
            scenario["decision"] = scenario["decision"] | {"question": topic, "derived_by": None}
        scenario["without"] = [*scenario["without"], *outer.scenario.without]
        given = {
            source.id: source.model_copy(update={"audience": ()})
            for source in outer.known_to(self.role.name)
        }
        given |= {source.id: source for source in own.given if source.id in given}
        heard = [f"- {claim.by} said: {claim.text}" for claim in briefing.heard]
        changes = {
            "scenario": scenario | {"memory": None},
            "title": outer.started.title,
            "problem": (
                *outer.started.problem,
                *heard,
                *[assignment.task] * (assignment.kind in MAKING),
            ),
            "inputs": outer.started.inputs,
            "questions": (topic,),
            "given": tuple(given.values()),
            "hypotheses": outer.started.hypotheses,
            "docs": (*own.docs, *self.role.documents),
            "library": outer.started.library,
        }
        return own.model_copy(update=changes)


def _reply(inner: History, desk: Desk) -> Contribution:
    """The evidence that its members brought and its boss's conclusion, in their own words."""
    concluded, last = inner.last(ev.Concluded), inner.turns()[-1][1]
    common = {source.id for source in desk.history.known_to("")}
    sourced = [
        claim
        for _, done in inner.turns()
        for claim in done.claims
        if inner.claims[claim.id].status == "supported" and not common.issuperset(claim.sources)
    ]
    out = inner.awareness.disclosed
    sourced.sort(key=lambda claim: out.isdisjoint(claim.sources))
    evidence = sourced[: max(_EVIDENCE, len(out))]
    made = [] if inner.scenario.decides else [*outputs(inner).values()][-1:]
    conclusion = (
        concluded.synthesis.claims if concluded else made[0].claims if made else last.claims
    )
    if not (conclusion or made):
        raise BadReplyError(f"{desk.member} came to no conclusion.")
    cited = (inner.sources[id] for claim in (*evidence, *conclusion) for id in claim.sources)
    desk.consult(
        source.model_copy(update={"audience": (desk.member,) * bool(source.audience)})
        for source in dict.fromkeys(cited)
        if source.id not in desk.history.sources or source.kind not in ("problem", "fact")
    )
    if made:
        return Contribution(response=as_text(made[0].value))
    said = dict.fromkeys(claim.text for claim in (*evidence, *conclusion))
    work = [sentences(p.text)[0] for p in concluded.priorities] if concluded else []
    return Contribution(
        beliefs=Beliefs(own=conclusion[0].text if concluded else last.stance.text),
        response=paragraph(said),
        future_work=tuple(work) or last.contribution.future_work,
    )
