"""One try at a call, whole or as a stream."""

import asyncio
import json
import threading
from collections.abc import Callable, Coroutine
from functools import cache
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage


class NoStreamError(Exception):
    """The server gave nothing, or no end, when it was asked for a stream."""


async def send(
    runnable: Any, messages: list[BaseMessage], heard: Callable[[str], object] | None
) -> AIMessage:
    """`heard` is given the text so far, thought tags and all."""
    from langsmith import tracing_context

    with tracing_context(enabled=False):
        if heard:
            return await _streamed(runnable, messages, heard)
        reply = await runnable.ainvoke(messages)
    if isinstance(reply, dict):  # From `with_structured_output`.
        raw, parsed = reply["raw"], reply["parsed"]
        reply = raw.model_copy(update={"content": json.dumps(parsed)}) if parsed else raw
    assert isinstance(reply, AIMessage)
    return reply


async def _streamed(
    runnable: Any, messages: list[BaseMessage], heard: Callable[[str], object]
) -> AIMessage:
    chunks, text = [], ""
    try:
        async for chunk in runnable.astream(messages):
            chunks.append(chunk)
            heard(text := text + chunk.text)
    except ValueError as error:
        if chunks:
            raise
        raise NoStreamError from error
    reply: AIMessage = chunks[0] + chunks[1:] if chunks[1:] else chunks[0]
    return reply


def on_lasting_loop(call: Coroutine[Any, Any, AIMessage]) -> "asyncio.Future[AIMessage]":
    """A user's chat model outlives a run's event loop, and its connections belong to one loop."""
    with _starting:
        loop = _lasting_loop()
    return asyncio.wrap_future(asyncio.run_coroutine_threadsafe(call, loop))


_starting = threading.Lock()


@cache
def _lasting_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop
