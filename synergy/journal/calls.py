"""The events of calls that leave the run: to a model, a tool or the web. They are stored."""

from typing import Literal

from pydantic import Field, JsonValue

from synergy.records import Record
from synergy.records.turns import ToolCall


class WebSearched(Record):
    """A query is about to leave the machine. A retry is another of these."""

    type: Literal["web_searched"] = "web_searched"
    query: str


class WebRefused(Record):
    type: Literal["web_refused"] = "web_refused"
    reason: str


class ToolStarted(Record):
    type: Literal["tool_started"] = "tool_started"
    call: ToolCall


class ToolFinished(Record):
    type: Literal["tool_finished"] = "tool_finished"
    call: ToolCall
    status: Literal["done", "failed", "refused"]
    text: str
    """The result, or why there is none."""


class Called(Record):
    type: Literal["called"] = "called"
    model: str
    purpose: str
    prompt_tokens: int
    completion_tokens: int
    reused_tokens: int = 0
    """Those of the prompt that the server had in its own cache."""
    thought_tokens: int = Field(default=0, exclude_if=lambda tokens: not tokens)
    cost: float | None = Field(default=None, exclude_if=lambda cost: cost is None)
    """In US dollars. None if the price is unknown."""
    seconds: float
    """For a cached call, how long the model took when it was first made."""
    cached: bool = False
    cut_short: bool = False


class Drafted(Record):
    """What a model gave a member, so that a turn that is done again takes the same course."""

    type: Literal["drafted"] = "drafted"
    turn: int
    by: str
    value: JsonValue
