"""OpenAI's routes for chat, where the model's name is a scenario."""

import asyncio
import json
import secrets
import time
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from typing import Any, Literal

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse, Response, StreamingResponse
from pydantic import BaseModel, Field

from synergy.api.run import Run
from synergy.errors import InputError, SynergyError
from synergy.web import conversation
from synergy.web.conversation import Exchange
from synergy.web.failures import explained, openai_error
from synergy.web.scenarios import offers
from synergy.web.service import CurrentService, Service
from synergy.web.uploads import Text

router = APIRouter(prefix="/v1")


class Part(BaseModel):
    type: str
    text: Text = ""


class Message(BaseModel):
    role: str
    content: Text | list[Part] | None = None


class Format(BaseModel):
    type: Literal["text"]


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class Completion(BaseModel):
    """Other fields, such as `temperature` and `max_tokens`, are ignored."""

    model: Text
    messages: list[Message] = Field(min_length=1)
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    n: Literal[1] | None = None
    response_format: Format | None = None
    tool_choice: Literal["auto", "none"] | None = None


@router.get("/models")
def list_models(service: CurrentService) -> dict[str, Any]:
    usable = [offer.name for offer in offers(service) if not offer.error]
    return {"object": "list", "data": [_model(name, service) for name in usable]}


@router.get("/models/{name:path}")
def get_model(name: str, service: CurrentService) -> dict[str, Any]:
    service.team(name)
    return _model(name, service)


@router.post("/chat/completions")
async def complete(body: Completion, request: Request, service: CurrentService) -> Response:
    """The last user message is the problem. A stream gives the turns as `reasoning_content`."""
    messages = [(message.role, _text(message)) for message in body.messages]
    if messages[-1][0] != "user" or not messages[-1][1].strip():
        raise InputError("The last message must be the user's, and have some text.")
    head = {"id": f"chatcmpl-{secrets.token_hex(12)}", "created": int(time.time())}
    head |= {"model": body.model}
    if conversation.is_housekeeping(messages[-1][1]):
        await run_in_threadpool(service.team, body.model)
        return _at_once(await conversation.keep_house(messages[-1][1], service), head, body)
    exchange = await run_in_threadpool(conversation.begin, body.model, messages, service)
    headers = {"x-synergy-run": exchange.follower.standing.id, "x-accel-buffering": "no"}
    if body.stream:
        counts = bool(body.stream_options and body.stream_options.include_usage)
        chunks = _chunks(exchange, head, counts, request, service)
        return StreamingResponse(chunks, media_type="text/event-stream", headers=headers)
    async for _ in _progress(exchange, request, service):
        pass
    text = await run_in_threadpool(conversation.answer, exchange)
    choice = {"index": 0, "message": {"role": "assistant", "content": text}}
    whole = {
        "object": "chat.completion",
        "choices": [choice | _ending(exchange)],
        "usage": _usage(exchange),
    }
    return JSONResponse(head | whole, headers=headers)


def _at_once(text: str, head: dict[str, Any], body: Completion) -> Response:
    message, choice = {"role": "assistant", "content": text}, {"index": 0, "finish_reason": "stop"}
    if body.stream:
        chunk = {"object": "chat.completion.chunk", "choices": [choice | {"delta": message}]}
        return Response(_event(head | chunk) + "data: [DONE]\n\n", media_type="text/event-stream")
    whole = {"object": "chat.completion", "choices": [choice | {"message": message}]}
    return JSONResponse(head | whole)


async def _chunks(
    exchange: Exchange, head: dict[str, object], counts: bool, request: Request, service: Service
) -> AsyncIterator[str]:
    head = head | {"object": "chat.completion.chunk"}

    def chunk(delta: dict[str, str], **more: str) -> str:
        choice = {"index": 0, "delta": delta, "finish_reason": None, **more}
        return _event(head | {"choices": [choice]})

    try:
        async with aclosing(_progress(exchange, request, service)) as progress:
            await anext(progress)
            yield chunk({"role": "assistant", "content": ""})
            async for text in progress:
                yield chunk({"reasoning_content": text}) if text else ":\n\n"
        yield chunk({"content": await run_in_threadpool(conversation.answer, exchange)})
    except SynergyError as error:
        yield _event(openai_error(*explained(error, service.settings.home)))
        return
    yield chunk({}, **_ending(exchange))
    if counts:
        yield _event(head | {"choices": [], "usage": _usage(exchange)})
    yield "data: [DONE]\n\n"


async def _progress(
    exchange: Exchange, request: Request, service: Service
) -> AsyncGenerator[str, None]:
    """Empty at first, and while nothing happens. If the client leaves, the run is stopped."""
    run, is_over = Run(exchange.follower.standing.id, service.settings), exchange.reply is not None
    try:
        yield ""
        updates = service.broadcast.updates(exchange.follower, exchange.position, patience=1)
        while not is_over and not await request.is_disconnected():
            if (found := await anext(updates, False)) is False:
                raise SynergyError(f"The server is closing. Run {run.id} can be resumed.")
            moments = found[0].moments if isinstance(found, tuple) else ()
            is_over = isinstance(found, tuple) and found[0].run.status != "running"
            yield "".join(map(conversation.progress, moments))
    finally:
        if not is_over:
            asyncio.get_running_loop().run_in_executor(None, run.stop)


def _text(message: Message) -> str:
    if not isinstance(message.content, list):
        return message.content or ""
    if others := [part.type for part in message.content if part.type != "text"]:
        raise InputError(f"A team reads text only, not {others[0][:40]!r}.")
    return "\n".join(part.text for part in message.content)


def _ending(exchange: Exchange) -> dict[str, str]:
    is_cut = exchange.reply is None and exchange.follower.standing.status == "stopped"
    return {"finish_reason": "length" if is_cut else "stop"}


def _usage(exchange: Exchange) -> dict[str, int] | None:
    """What the team used for this message. A reply from chat is not counted anywhere."""
    now, before = exchange.follower.standing.usage, exchange.usage
    used = {
        "prompt_tokens": now.prompt_tokens - before.prompt_tokens,
        "completion_tokens": now.completion_tokens - before.completion_tokens,
    }
    return None if exchange.reply else used | {"total_tokens": sum(used.values())}


def _model(name: str, service: Service) -> dict[str, Any]:
    created = int(service.scenarios[name].stat().st_mtime)
    return {"id": name, "object": "model", "created": created, "owned_by": "synergy"}


def _event(data: dict[str, object]) -> str:
    return f"data: {json.dumps(data)}\n\n"
