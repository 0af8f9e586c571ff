"""One run's events, folded into what is known so far."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar, cast

from synergy.journal import events as ev
from synergy.journal.store import Entry
from synergy.records import Answer, Claim, Limits, Source, Usage

E = TypeVar("E", bound=ev.Event)


class History:
    """Without a listener that stores them, recorded events live in memory only."""

    def __init__(
        self, run: str, entries: Iterable[Entry] = (), *, charge_cached: bool = False
    ) -> None:
        self.run = run
        self.entries: list[Entry] = []
        self.listeners: list[Callable[[Entry], object]] = []
        self.claims: dict[str, Claim] = {}
        self.sources: dict[str, Source] = {}
        self.usage = Usage()
        self.charged_tokens = 0
        """What counts against a limit. A comparison charges cached calls too, so that a repeat
        stops where the first run did."""
        self._charge_cached = charge_cached
        self.limits = Limits()
        self.model = ""
        self.docs: tuple[str, ...] = ()
        self.seconds = 0.0
        """Time at work, without the loading of models and the pauses before a resume."""
        self._clock: float | None = None
        self._by_key: dict[str, ev.Event] = {}
        self._by_type: dict[type, list[ev.Event]] = defaultdict(list)
        for entry in entries:
            self._add(entry)

    def record(self, event: E, key: str | None = None) -> E:
        """A step that must happen once has a key. Recording that key again changes nothing."""
        if key in self._by_key:
            return cast(E, self._by_key[key])
        entry = Entry(key or f"{event.type}/{len(self.entries)}", time.time(), event)
        for listener in self.listeners:
            listener(entry)
        self._add(entry)
        return event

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

    def turns(self, stage: ev.Stage | None = None) -> list[tuple[ev.Assigned, ev.Contributed]]:
        assigned = {event.turn: event for event in self.all(ev.Assigned)}
        pairs = [(assigned[done.turn], done) for done in self.all(ev.Contributed)]
        return [pair for pair in pairs if stage in (None, pair[0].stage)]

    def tests(self) -> list[ev.Tested]:
        """The latest result for each hypothesis."""
        return list({test.hypothesis.name: test for test in self.all(ev.Tested)}.values())

    def known_to(self, member: str) -> list[Source]:
        """What was given to all or to this member, and the private facts that have come out."""
        said = self.disclosed()
        return [s for s in self.started.given if member in (s.audience or [member]) or s in said]

    def disclosed(self) -> list[Source]:
        """The private facts that their holder has cited or quoted."""
        return [
            source
            for source in self.started.given
            if source.audience
            and any(
                source.id in turn.contribution.citations
                or " ".join(source.text.split()) in " ".join(turn.contribution.response.split())
                for turn in self.all(ev.Contributed)
                if turn.member in source.audience
            )
        ]

    def _add(self, entry: Entry) -> None:
        event = entry.event
        self.entries.append(entry)
        self._by_key[entry.key] = event
        self._by_type[type(event)].append(event)
        self._keep_time(entry)
        match event:
            case ev.Started():
                self.limits, self.model, self.docs = event.limits, event.model, event.docs
                stated = [source for source in event.given if source.kind != "hypothesis"]
                self._learn(map(Claim.given, stated), event.given)
            case ev.Resumed():
                self.limits, self.model, self.docs = event.limits, event.model, event.docs
            case ev.Learned():
                self._learn(event.claims, event.sources)
            case ev.Searched():
                self._learn((), event.evidence.passages)
            case ev.Contributed():
                self._learn(event.claims)
            case ev.PhaseClosed():
                self._learn(event.summary.claims)
            case ev.Decided():
                self._learn(event.reason.claims)
            case ev.Concluded():
                self._learn(c for f in (event.synthesis, *event.priorities) for c in f.claims)
            case ev.Formalised():
                self._revise(event.claim, logic=event.logic)
            case ev.Asked() | ev.Tested():
                self._mark_disputes(event.answer)
            case ev.Called():
                self._count(event)

    def _learn(self, claims: Iterable[Claim], sources: Iterable[Source] = ()) -> None:
        for claim in claims:
            self.claims.setdefault(claim.id, claim)
        self.sources.update((source.id, source) for source in sources)

    def _revise(self, claim: str, **changes: object) -> None:
        self.claims[claim] = self.claims[claim].model_copy(update=changes)

    def _mark_disputes(self, answer: Answer) -> None:
        if answer.verdict == "conflict":
            for step in answer.proof:
                if step.claim:
                    self._revise(step.claim, status="disputed")

    def _count(self, call: ev.Called) -> None:
        used = self.usage
        if self._charge_cached or not call.cached:
            self.charged_tokens += call.prompt_tokens + call.completion_tokens
        if call.cached:
            self.usage = used.model_copy(update={"cached_calls": used.cached_calls + 1})
        else:
            self.usage = Usage(
                calls=used.calls + 1,
                prompt_tokens=used.prompt_tokens + call.prompt_tokens,
                completion_tokens=used.completion_tokens + call.completion_tokens,
                cached_calls=used.cached_calls,
            )

    def _keep_time(self, entry: Entry) -> None:
        if isinstance(entry.event, ev.Ready):
            self._clock = entry.at
        elif self._clock is not None and not isinstance(entry.event, ev.Resumed):
            self.seconds += entry.at - self._clock
            self._clock = entry.at
        if isinstance(entry.event, ev.Resumed | ev.Ended):
            self._clock = None
