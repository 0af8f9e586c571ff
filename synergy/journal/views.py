"""Narrow views of a run. Each folds the events into what one kind of part needs to know.

`History` is all of them at once. A function asks for the narrowest that will do.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, TypeVar, cast

from synergy.journal import events as ev
from synergy.journal import studies
from synergy.journal.awareness import Awareness
from synergy.journal.store import Entry
from synergy.records import UNBACKED, USER, Claim, ClaimStatus, Source
from synergy.records.findings import Bar, Finding, Study, Verdict
from synergy.records.scenario import Scenario

E = TypeVar("E", bound=ev.Event)

Turn = tuple[ev.Assigned, ev.Contributed]
REVISED = "its holder revised it"
NEWER_FILE = "a newer file replaced it"
UNDONE = "the change was undone"


class EventLog:
    """Recording events and finding them again. With no listener, they live in memory only."""

    def __init__(self, run: str) -> None:
        self.run = run
        self.entries: list[Entry] = []
        self.listeners: list[Callable[[Entry], object]] = []
        self.is_stored = False
        """This process owns the run, and what it records goes into the journal."""
        self._by_key: dict[str, ev.Event] = {}
        self._by_type: dict[type, list[ev.Event]] = defaultdict(list)

    def record(self, event: E, key: str | None = None) -> E:
        """A step that must happen once has a key. Recording that key again changes nothing."""
        if key in self._by_key:
            return cast(E, self._by_key[key])
        entry = Entry(key or f"{event.type}/{len(self.entries)}", time.time(), event)
        for listener in self.listeners:
            listener(entry)
        self.add(entry)
        return event

    def add(self, entry: Entry) -> None:
        """One that is in the journal already."""
        self.entries.append(entry)
        self._by_key[entry.key] = entry.event
        self._by_type[type(entry.event)].append(entry.event)

    def note(self, text: str) -> None:
        self.record(ev.Noted(text=text), f"note/{text}")

    def find(self, kind: type[E], key: str) -> E | None:
        event = self._by_key.get(key)
        return event if isinstance(event, kind) else None

    def all(self, kind: type[E]) -> list[E]:
        return cast(list[E], list(self._by_type[kind]))

    def last(self, kind: type[E]) -> E | None:
        found = self._by_type[kind]
        return cast(E, found[-1]) if found else None

    @property
    def started(self) -> ev.Started:
        return self.all(ev.Started)[0]

    @property
    def scope(self) -> str:
        """The run's name in a shared database. Empty if it is not a stored run."""
        started = self.last(ev.Started)
        return f"{self.run}.{started.uid}" if started and started.uid else ""

    @cached_property
    def scenario(self) -> Scenario:
        """That of an imported graph has a name and a memory, but no role or phase."""
        if (stored := self.started.scenario).get("roles"):
            return Scenario.model_validate(stored)
        name, memory = stored.get("name", ""), stored.get("memory")
        return Scenario.model_construct(name=name, memory=memory, boss="", roles={}, phases=())

    @property
    def boss(self) -> str:
        return self.scenario.leader.name

    @property
    def members(self) -> list[str]:
        return [role.name for role in self.scenario.members]


class TurnLog(EventLog):
    """The turns that have been given out, and the replies that have been taken in."""

    def __init__(self, run: str) -> None:
        super().__init__(run)
        self.assigned: dict[int, ev.Assigned] = {}
        self._turns: dict[ev.Stage | None, list[Turn]] = defaultdict(list)

    def turns(self, stage: ev.Stage | None = None) -> list[Turn]:
        return list(self._turns[stage])

    def state_of(self, member: str) -> Any:
        """What it last asked to have kept, in a turn that was taken in."""
        for done in reversed(self.all(ev.Contributed)):
            replied = self.find(ev.Replied, f"replied/{done.turn}")
            if done.member == member and replied and replied.contribution.state is not None:
                return replied.contribution.model_copy(deep=True).state
        return None

    def add(self, entry: Entry) -> None:
        super().add(entry)
        match event := entry.event:
            case ev.Assigned():
                self.assigned[event.turn] = event
            case ev.Contributed():
                for stage in (None, self.assigned[event.turn].stage):
                    self._turns[stage].append((self.assigned[event.turn], event))


class ClaimLog(EventLog):
    """What is known: claims, their sources and findings, and who has been told what."""

    def __init__(self, run: str) -> None:
        super().__init__(run)
        self.claims: dict[str, Claim] = {}
        """Each with its status and logic as they are now."""
        self.changes: list[str] = []
        """The id of a claim for each time that it was added or changed."""
        self.recorded: dict[str, float] = {}
        """When each claim was added."""
        self.conflicts: list[ev.Disputed] = []
        self.withdrawn: dict[str, ev.Retracted] = {}
        self.sources: dict[str, Source] = {}
        self.findings: dict[str, Finding] = {}
        """By their short ids, withdrawn or not."""
        self.told: list[Source] = []
        """What people have stated since the start."""
        self.awareness = Awareness()
        self._asserted: dict[str, tuple[int, ClaimStatus]] = {}

    def place(self, claim: str) -> int:
        """How many claims came before it."""
        return self._asserted[claim][0]

    def is_sourced(self, claim: str) -> bool:
        """Whether it was more than an assumption when it was made."""
        return self._asserted[claim][1] not in UNBACKED

    def as_made(self, claim: str) -> Claim:
        """With the status that it had before any dispute or retraction."""
        return self.claims[claim].model_copy(update={"status": self._asserted[claim][1]})

    def as_asserted(self) -> dict[str, Claim]:
        return {id: self.as_made(id) for id in self.claims}

    def tests(self) -> list[ev.Tested]:
        """The latest result for each hypothesis."""
        return list({test.hypothesis.name: test for test in self.all(ev.Tested)}.values())

    @property
    def study(self) -> Study:
        """The latest, with the findings that still stand."""
        study = studied.study if (studied := self.last(studies.Studied)) else Study()
        standing = tuple(f for f in study.findings if f.key not in self.withdrawn)
        return study.model_copy(update={"findings": standing})

    @property
    def looked_up(self) -> list[Source]:
        """What the boss's queries gave, unless the tables have changed since."""
        chosen = None if self.all(studies.Studied)[1:] else self.last(studies.AgendaSet)
        return [self.sources[id] for id in chosen.looked_up] if chosen else []

    @property
    def bars(self) -> list[Bar]:
        """Those that still stand."""
        found = barred.bars if (barred := self.last(studies.Barred)) else ()
        return [bar for bar in found if bar.claim not in self.withdrawn]

    @property
    def verdict(self) -> Verdict | None:
        return judged.verdict if (judged := self.last(studies.Judged)) else None

    @property
    def ruling(self) -> str | None:
        """The verdict on the experiment or, without one, what the rules recommend."""
        if self.study.design or self.study.doubt:
            return self.verdict.name if self.verdict else None
        derived = self.last(ev.Recommended)
        return derived.answer.names[0] if derived and len(derived.answer.names) == 1 else None

    @property
    def ruled_option(self) -> str | None:
        """The scenario's option for that ruling. `ship ARM` comes before `ship`."""
        meant = {
            said.casefold(): option for said, option in self.scenario.decision.verdicts.items()
        }
        ruling, arm = (self.ruling or "").casefold(), self.verdict.arm if self.verdict else None
        return meant.get(f"{ruling} {arm}".casefold()) or meant.get(ruling)

    def known_to(self, member: str) -> list[Source]:
        """What was given to all or to this member, and still stands."""
        given = (
            source
            for source in (*self.started.given, *self.told)
            if source.id not in self.withdrawn
        )
        return [source for source in given if member in (source.audience or [member])]

    def add(self, entry: Entry) -> None:
        super().add(entry)
        event = entry.event
        self.awareness.add(event, self.sources)
        match event:
            case ev.Started():
                stated = [source for source in event.given if source.kind != "hypothesis"]
                self._learn(map(Claim.given, stated), event.given)
            case ev.Learned() | studies.Barred():
                self._learn(event.claims, event.sources)
            case studies.Studied():
                self._find(event.study.findings)
            case studies.Analysed():
                self._find(event.findings)
            case studies.Judged() if event.claim and event.source:
                self._learn([event.claim], [event.source])
            case studies.MemoWritten():
                self._learn(event.claims)
            case ev.Searched():
                self._learn((), event.evidence.passages)
            case ev.Asked() if event.answer.route == "table":
                self._learn((), event.answer.sources)
            case ev.Surveyed():
                self._learn((), (source for sources in event.contrasts for source in sources))
            case ev.Profiled():
                self._learn((), event.tables)
            case ev.Consulted():
                self._learn((), event.sources)
            case ev.Answered() | ev.Spoke():
                by = event.by
                self.told += event.sources
                for id, sentence in event.corrects.items():
                    self._retract(
                        ev.Retracted(claim=id, by=by, reason=f"corrected by {by}: {sentence}")
                    )
                said = (Claim.given(s).model_copy(update={"by": by}) for s in event.sources)
                self._learn(said, event.sources)
            case ev.Contributed():
                self._learn((*event.claims, event.stance, *event.held.values()))
                for id in (id for id in event.dropped if id not in self.withdrawn):
                    self._retract(ev.Retracted(claim=id, by=event.member, reason=REVISED))
            case ev.PhaseClosed():
                self._learn(event.summary.claims)
            case ev.Decided() if event.objection:
                self._learn((*event.reason.claims, *event.objection.claims))
            case ev.Decided() | ev.Ruled() | ev.Weighed() if event.reason:
                self._learn(event.reason.claims)
            case ev.Concluded():
                self._learn(c for f in (event.synthesis, *event.priorities) for c in f.claims)
            case ev.Formalised():
                self._revise(event.claim, logic=event.logic)
            case ev.Disputed():
                self.conflicts.append(event)
                for claim in event.claims:
                    self._revise(claim, status="disputed")
            case ev.Retracted():
                self._retract(event)
            case ev.Undone():
                for id in event.withdraws:
                    self._retract(ev.Retracted(claim=id, by=USER, reason=UNDONE))
                self._restore(event.restores)

    def _find(self, findings: Sequence[Finding]) -> None:
        self.findings.update((finding.id, finding) for finding in findings)
        self._learn((f.claim(self.run) for f in findings), (f.source(self.run) for f in findings))

    def _learn(self, claims: Iterable[Claim], sources: Iterable[Source] = ()) -> None:
        for claim in claims:
            if claim.id not in self.claims:
                self._asserted[claim.id] = len(self.claims), claim.status
                self.claims[claim.id], self.recorded[claim.id] = claim, self.entries[-1].at
                self.changes.append(claim.id)
                # A draft may be approved in the same breath as its evidence is corrected.
                if fallen := [
                    self.withdrawn[id] for id in self._grounds(claim) if id in self.withdrawn
                ]:
                    self.withdrawn[claim.id] = fallen[0]
                    self._revise(claim.id, status="retracted")
        self.sources.update((source.id, source) for source in sources)

    def _revise(self, claim: str, **changes: object) -> None:
        self.claims[claim] = self.claims[claim].model_copy(update=changes)
        self.changes.append(claim)

    def _retract(self, event: ev.Retracted) -> None:
        """A claim comes after what it rests on, so one pass finds them all."""
        for id, claim in self.claims.items():
            grounds = self._grounds(claim)
            if id not in self.withdrawn and (id == event.claim or self.withdrawn.keys() & grounds):
                self.withdrawn[id] = event
                self._revise(id, status="retracted")
        disputed = {claim for conflict in self.conflicts for claim in conflict.claims}
        self.conflicts = [c for c in self.conflicts if self.withdrawn.keys().isdisjoint(c.claims)]
        disputed -= {claim for conflict in self.conflicts for claim in conflict.claims}
        for id in sorted(disputed - self.withdrawn.keys()):
            self._revise(id, status=self._asserted[id][1])

    def _restore(self, roots: Sequence[str]) -> None:
        """With all that fell with them, unless it rests on something else that is withdrawn."""
        back = [
            id for id in self.claims if id in self.withdrawn and self.withdrawn[id].claim in roots
        ]
        for id in back:
            del self.withdrawn[id]
        for id in back:
            if fallen := [own for own in self._grounds(self.claims[id]) if own in self.withdrawn]:
                self.withdrawn[id] = self.withdrawn[fallen[0]]
            else:
                self._revise(id, status=self._asserted[id][1])
        for conflict in self.all(ev.Disputed):
            if self.withdrawn.keys().isdisjoint(conflict.claims) and conflict not in self.conflicts:
                self.conflicts.append(conflict)
                for id in conflict.claims:
                    self._revise(id, status="disputed")

    def _grounds(self, claim: Claim) -> tuple[str, ...]:
        """A given claim has its source's id. An assumption does not depend on what it cites."""
        return (*claim.premises, *claim.sources * self.is_sourced(claim.id))
