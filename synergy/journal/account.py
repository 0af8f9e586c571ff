"""The view of a run that its calls to models and tools are charged to."""

from typing import Literal, Self, cast

from synergy.errors import WaitingError
from synergy.journal import events as ev
from synergy.journal.store import Entry
from synergy.journal.views import EventLog
from synergy.records import Limits, Usage
from synergy.records.turns import Pause


class Account(EventLog):
    """Who pays for a call and who approves one: models, limits, usage and the open pause."""

    def __init__(self, run: str) -> None:
        super().__init__(run)
        self.model = ""
        self.profiles: dict[str, Literal["small", "strong"] | None] = {}
        """For each model that the run has had. None is the model's usual one."""
        self.limits = Limits()
        self.usage = Usage()
        self.charged_tokens = 0
        """What counts against a limit."""
        self.charges_cached = False
        """A comparison charges cached calls too, so that a repeat stops where the first run did."""
        self.reserved_tokens = 0
        self.reserved_cost = 0.0
        """The most that the calls under way can cost."""
        self.payer = cast(Self, self)
        """The run whose limit on tokens holds: for a team that is a member, the outermost."""
        self.path: tuple[tuple[int, str], ...] = ()
        """For such a team, the outer turns that it works in, and its names there."""

    @property
    def awaited(self) -> Pause | None:
        """There is one at a time."""
        if not (paused := self.last(ev.Paused)):
            return None
        is_over = any(f"{end}/{paused.pause.id}" in self._by_key for end in ("answered", "lapsed"))
        return None if is_over else paused.pause

    def answer_to(self, pause: Pause) -> ev.Answered | None:
        """Raises WaitingError until a person has answered, maybe days later in another process.

        None if the run is not stored, and so cannot wait.
        """
        run = self.payer
        if (answered := run.find(ev.Answered, f"answered/{pause.id}")) or not run.is_stored:
            return answered
        raise WaitingError((run.awaited or run.record(ev.Paused(pause=pause)).pause).text)

    def add(self, entry: Entry) -> None:
        super().add(entry)
        match event := entry.event:
            case ev.Started() | ev.Resumed():
                self.limits, self.model = event.limits, event.model
                self.profiles.setdefault(event.model, event.profile)
            case ev.Called():
                self._count(event)

    def _count(self, call: ev.Called) -> None:
        used = self.usage
        if self.charges_cached or not call.cached:
            self.charged_tokens += call.prompt_tokens + call.completion_tokens
        if call.cached:
            self.usage = used.model_copy(update={"cached_calls": used.cached_calls + 1})
        else:
            self.usage = Usage(
                calls=used.calls + 1,
                prompt_tokens=used.prompt_tokens + call.prompt_tokens,
                completion_tokens=used.completion_tokens + call.completion_tokens,
                cached_calls=used.cached_calls,
                thought_tokens=used.thought_tokens + call.thought_tokens,
                cost=None
                if used.cost is None or call.cost is None
                else round(used.cost + call.cost, 10),
            )
