"""A provider's reply as a Completion: its text without thought, its calls, and what it used.

Thought is counted and never shown. What a provider needs back in a tool loop is kept in the
journal, for that model only.
"""

import base64
import json
import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage

from synergy.models.calls import ORIGINAL, Completion, Original, Request, WantedCall
from synergy.records import is_too_deep
from synergy.text.words import estimate_tokens

OPENING, CLOSING = "<think>", "</think>"
_BYTES = "synergy_bytes"
_ENDINGS = ("stop_reason", "stopReason", "done_reason", "finish_reason")
_CUT = {"length", "max_tokens", "model_context_window_exceeded", "incomplete"}
_FILTERED = {
    *("content_filter", "content_filtered", "guardrail_intervened", "refusal"),
    *("safety", "recitation", "blocklist", "prohibited_content", "spii"),
}
_FAILED = {"error", "malformed_function_call", "malformed_model_output", "malformed_tool_use"}


def _endings(reply: AIMessage) -> set[str]:
    return {str(reply.response_metadata.get(name)).lower() for name in (*_ENDINGS, "status")}


def has_ended(reply: AIMessage) -> bool:
    return _endings(reply) != {"none"}


def broke_off(reply: AIMessage) -> bool:
    """The provider failed half way through it."""
    return bool(_endings(reply) & _FAILED)


def without_thought(text: str) -> str:
    """Some chat templates put the opening tag in the prompt, so only the closing one comes."""
    thought, closing, rest = text.partition(CLOSING)
    if thought.lstrip().startswith(OPENING):
        return rest
    if not closing or OPENING in thought or thought.endswith("`"):  # It speaks of the tags.
        return text
    with suppress(ValueError, RecursionError):
        json.loads(text)
        return text
    return rest


def read_reply(
    reply: AIMessage, request: Request, model: str, thinks_aloud: bool, spoken: Callable[[str], str]
) -> Completion:
    """`spoken` takes the thought out of its text."""
    whole = reply.text.encode(errors="replace").decode().replace("\0", "")
    is_cut = bool(_endings(reply) & _CUT)
    text = "" if thinks_aloud and is_cut and CLOSING not in whole else spoken(whole)
    usage: dict[str, Any] = dict(reply.usage_metadata or {})
    read, written = usage.get("input_tokens") or 0, usage.get("output_tokens") or 0
    # Some servers count thought in the total alone.
    unlisted = max((usage.get("total_tokens") or 0) - read - written, 0) if read else 0
    thought = (usage.get("output_token_details") or {}).get("reasoning") or 0
    cache = usage.get("input_token_details") or {}
    calls = _wanted(reply, len(request.messages)) if request.tools else ()
    return Completion(
        text=text.strip(),
        cut_short=is_cut,
        # A server that reports nothing must not slip under the token limit.
        prompt_tokens=read or request.prompt_tokens,
        completion_tokens=written + unlisted or estimate_tokens(whole),
        reused_tokens=cache.get("cache_read") or 0,
        stored_tokens=sum(n or 0 for k, n in cache.items() if k.startswith(("cache_cr", "ephem"))),
        thought_tokens=max(thought, unlisted, (len(whole) - len(text)) // 4),
        calls=calls,
        refusal=_refusal(reply),
        original=_original(reply, model) if calls else None,
        odds=_odds(reply) if request.wants_odds else {},
    )


def _odds(reply: AIMessage) -> dict[str, float]:
    tokens = (reply.response_metadata.get("logprobs") or {}).get("content") or []
    likeliest = tokens[0]["top_logprobs"] if tokens else []
    return {each["token"]: math.exp(each["logprob"]) for each in likeliest if each["token"]}


def _refusal(reply: AIMessage) -> str:
    blocked = (reply.response_metadata.get("prompt_feedback") or {}).get("block_reason")
    said = reply.additional_kwargs.get("refusal") or getattr(blocked, "name", blocked)
    return str(said or min(_endings(reply) & _FILTERED, default=""))


def _wanted(reply: AIMessage, place: int) -> tuple[WantedCall, ...]:
    """Some servers give no ids."""
    sound = [(call["id"], call["name"], call["args"]) for call in reply.tool_calls]
    broken = [(call["id"], call["name"], None) for call in reply.invalid_tool_calls]
    return tuple(
        WantedCall(id=id or f"call_{place}_{n}", name=name or "", arguments=_storable(arguments))
        for n, (id, name, arguments) in enumerate([*sound, *broken])
    )


def _storable(value: object) -> Any:
    try:
        json.dumps(value, ensure_ascii=False, allow_nan=False).encode()
    except ValueError:
        return None
    return None if is_too_deep(value, 40) else value


def _original(reply: AIMessage, model: str) -> Original | None:
    extras = {
        name: value
        for name, value in reply.additional_kwargs.items()
        if value and name not in ("tool_calls", "function_call")
    }
    if isinstance(reply.content, str) and not extras:
        return None
    about = ("model_provider", "model_name", "output_version")
    fields = {
        "content": reply.content,
        "additional_kwargs": extras,
        "response_metadata": {k: v for k, v in reply.response_metadata.items() if k in about},
    }
    stored = _storable(json.loads(json.dumps(fields, default=_encoded)))
    return Original(model=model, fields=stored) if stored else None


def _encoded(value: object) -> object:
    return {_BYTES: base64.b64encode(value).decode()} if isinstance(value, bytes) else str(value)


def _decoded(value: dict[str, Any]) -> object:
    return base64.b64decode(value[_BYTES]) if _BYTES in value else value


def as_sent(message: BaseMessage, text: str, model: str) -> BaseMessage:
    """A reply goes back to its own model as it came. No other would take its signatures."""
    original = message.additional_kwargs.get(ORIGINAL)
    if original and original.model == model:
        fields = json.loads(json.dumps(original.fields), object_hook=_decoded)
        return message.model_copy(update=fields)
    return message.model_copy(update={"content": text, "additional_kwargs": {}})
