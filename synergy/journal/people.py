"""What people say and do in a run. These are stored, as all events are."""

from typing import Literal

from pydantic import Field

from synergy.records import Record, Source
from synergy.records.turns import Message, Pause


class Paused(Record):
    type: Literal["paused"] = "paused"
    pause: Pause


class Rival(Record):
    """Claims that a person's sentence may replace."""

    sentence: str
    claims: tuple[str, ...]
    """The one that it is about, and then those that repeat it."""
    restated: str
    """What would stand in their place."""
    is_sure: bool = False


class Words(Record):
    """What a person says, in one event, so that a kill cannot leave half of it."""

    by: str
    text: str = ""
    sources: tuple[Source, ...] = ()
    """Its statements, which are given facts from now on."""
    corrects: dict[str, str] = Field(default_factory=dict)
    """For the id of each claim that it withdraws, the sentence that does."""
    messages: tuple[Message, ...] = ()
    unsure: tuple[Rival, ...] = Field(default=(), exclude_if=lambda unsure: not unsure)
    """The run asks about each before it goes on."""


class Answered(Words):
    type: Literal["answered"] = "answered"
    pause: Pause
    approved: bool
    choice: str = Field(default="", exclude_if=lambda choice: not choice)
    """The option that the person takes, at a decision."""
    docs: tuple[str, ...] = Field(default=(), exclude_if=lambda docs: not docs)
    """The run's from now on, if a newer file replaces one."""

    @property
    def key(self) -> str:
        return f"answered/{self.pause.id}"


class Spoke(Words):
    """Unasked, in a chat."""

    type: Literal["spoke"] = "spoke"
    id: str

    @property
    def key(self) -> str:
        return f"spoke/{self.id}"


class Undone(Record):
    """A person takes back the change that the event of this key made."""

    type: Literal["undone"] = "undone"
    change: str
    restores: tuple[str, ...]
    withdraws: tuple[str, ...]
    docs: tuple[str, ...] = ()


class Rechecked(Record):
    """All that rests on the changes so far has been tested again."""

    type: Literal["rechecked"] = "rechecked"


class Lapsed(Record):
    """The draft or question of this id is older than the evidence. Nobody can answer it."""

    type: Literal["lapsed"] = "lapsed"
    draft: str


class Carried(Record):
    """The answer of this key holds for a later draft too, which says the same."""

    type: Literal["carried"] = "carried"
    draft: str
    answer: str
