"""What is asked of a model and what comes back, in one form for every provider."""

import json
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolCall
from pydantic import Field, JsonValue, field_serializer

from synergy.records import Record
from synergy.text.words import estimate_tokens

ORIGINAL = "synergy_original"
_ROLES = {"human": "user", "ai": "assistant"}


class Request(Record):
    messages: tuple[BaseMessage, ...]
    max_tokens: int
    temperature: float
    json_schema: dict[str, Any] | None = None
    grammar: str | None = None
    """GBNF for the same JSON as the schema, but tighter. Only the local engine takes it."""
    sample: int = 0
    """How often the same request has been made before."""
    tools: tuple[dict[str, Any], ...] = Field(default=(), exclude_if=lambda tools: not tools)
    """Each as a name, a description and the schema of its parameters."""
    must_answer: bool = Field(default=False, exclude_if=lambda must: not must)
    """It may call no more of them."""
    wants_odds: bool = Field(default=False, exclude_if=lambda wants: not wants)
    """Of the reply's first token. Only the local engine gives them."""

    @field_serializer("messages")
    def _as_cached(self, messages: tuple[BaseMessage, ...]) -> tuple[tuple[object, ...], ...]:
        return tuple(
            (_ROLES.get(m.type, m.type), m.text, *((c["name"], c["args"]) for c in _calls(m)))
            for m in messages
        )

    @property
    def text_tokens(self) -> int:
        return sum(estimate_tokens(message.text) + 4 for message in self.messages)

    @property
    def prompt_tokens(self) -> int:
        beside = [*self.tools, *(call for message in self.messages for call in _calls(message))]
        return self.text_tokens + sum(estimate_tokens(json.dumps(part)) for part in beside)


def _calls(message: BaseMessage) -> list[ToolCall]:
    return message.tool_calls if isinstance(message, AIMessage) else []


class WantedCall(Record):
    id: str
    name: str
    arguments: dict[str, JsonValue] | None
    """None if the model's JSON cannot be read."""


class Original(Record):
    """A reply with the thinking blocks and signatures that its model wants back in a tool loop."""

    model: str
    fields: dict[str, Any]


class Completion(Record):
    text: str
    cut_short: bool
    prompt_tokens: int
    completion_tokens: int
    """With those of thought."""
    reused_tokens: int = 0
    stored_tokens: int = 0
    """Those of the prompt that the provider put in its cache, at a higher price."""
    thought_tokens: int = 0
    seconds: float = 0
    calls: tuple[WantedCall, ...] = ()
    refusal: str = ""
    """Why the model, or a filter, would not give a whole reply."""
    original: Original | None = None
    odds: dict[str, float] = Field(default_factory=dict, exclude_if=lambda odds: not odds)
    """The probability of each of the likeliest first tokens, if they were asked for."""

    @property
    def message(self) -> AIMessage:
        calls = [ToolCall(id=c.id, name=c.name, args=c.arguments or {}) for c in self.calls]
        kept = {ORIGINAL: self.original} if self.original and calls else {}
        return AIMessage(self.text, tool_calls=calls, additional_kwargs=kept)
