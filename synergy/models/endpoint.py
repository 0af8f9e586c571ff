"""One OpenAI-compatible server: the wire, its quirks, the rate limit, and retries."""

import asyncio
import json
import os
import re
import ssl
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from filelock import FileLock
from langchain_core.messages import AIMessage, BaseMessage, ToolCall
from pydantic import Field, JsonValue, field_serializer

from synergy.errors import BadRequestError, ContextOverflowError, InputError, ModelError
from synergy.models import engine, weights
from synergy.postgres import database
from synergy.prompts import render
from synergy.records import Record, content_id, is_too_deep
from synergy.settings import OPENAI, Settings, is_loopback
from synergy.text.words import estimate_tokens

if TYPE_CHECKING:
    from langchain_openai import ChatOpenAI

_ROLES = {"human": "user", "ai": "assistant"}

_PAUSES = (0.5, 1.0, 3.0)
_TOO_LONG = re.compile(
    r"context.{0,20}(length|size|window)|too (long|many tokens)|exceeds.{0,40}tokens", re.I
)

# Servers read <|im_end|> and its like as the end of a turn, even inside a quoted document.
_CONTROL_TOKEN = re.compile(r"<(?=[|｜]|/?s>|(?:start|end)_of_turn>|</?SYS>>)|\[(?=/?INST\])")
_NOW = "extract(epoch FROM clock_timestamp())::float8"
_RESERVE = f"""
INSERT INTO synergy.paces VALUES (%(model)s, {_NOW} + %(gap)s)
ON CONFLICT (model) DO UPDATE SET free = greatest(paces.free, {_NOW}) + %(gap)s
RETURNING free - %(gap)s - {_NOW}
"""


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


class Completion(Record):
    text: str
    cut_short: bool
    prompt_tokens: int
    completion_tokens: int
    reused_tokens: int = 0
    seconds: float = 0
    calls: tuple[WantedCall, ...] = ()

    @property
    def message(self) -> AIMessage:
        calls = [ToolCall(id=c.id, name=c.name, args=c.arguments or {}) for c in self.calls]
        return AIMessage(self.text, tool_calls=calls)


def checked_name(model: str, settings: Settings) -> str:
    """The model's name in the form that a run stores. Touches no network."""
    kind, colon, name = model.partition(":")
    if kind == "local" and (name or not colon):
        file = weights.model_file(name) if name else None
        return f"local:{file}" if file else model
    if kind != "openai" or not name:
        raise InputError(
            f"Unknown model {model!r}. Use local, local:PATH_OR_HUB_NAME or openai:NAME."
        )
    if not settings.openai_base_url and not settings.openai_api_key:
        raise InputError(f"{model} needs OPENAI_API_KEY, or OPENAI_BASE_URL for another server.")
    return model


class Endpoint:
    def __init__(self, model: str, settings: Settings) -> None:
        self.model = checked_name(model, settings)
        kind, _, self._name = self.model.partition(":")
        self.is_local = kind == "local"
        self._settings = settings
        self._url = settings.openai_base_url or OPENAI
        # An old CPU reads under ten tokens a second.
        self._timeout = settings.timeout or (1800 if self.is_local else 300)
        self._chat: ChatOpenAI | None = None
        self._refused: set[str] = set()
        self.schema_in_prompt = False
        """Set once the server has refused or ignored a schema."""

    @property
    def identity(self) -> tuple[str, str]:
        """What a cached reply must have come from."""
        if self.is_local and os.path.isfile(self._name):
            file = os.stat(self._name)
            return self.model, f"{file.st_size} {file.st_mtime_ns}"
        return self.model, self._settings.quant if self.is_local else self._url

    async def connect(self) -> "ChatOpenAI":
        if self._chat is None:
            self._chat = await asyncio.to_thread(self._connect)
        return self._chat

    async def close(self) -> None:
        if self._chat is not None:
            chat, self._chat = self._chat, None
            await chat.root_async_client.close()

    async def complete(self, request: Request) -> Completion:
        import openai

        pauses = iter(_PAUSES)
        while True:
            chat, asked = await self.connect(), 0.0
            await wait_for_turn(self.model, self._settings)
            sent = list(self._options(request))  # A call beside this one may drop an option.
            try:
                return await self._send(chat, request)
            except openai.APIStatusError as error:
                if self._adapt(error.status_code, error.message, sent):
                    continue
                problem = self._explain(error.status_code, error.body or error.message)
                if error.status_code in (400, 422):
                    raise BadRequestError(problem) from error
                if error.status_code < 500 and error.status_code not in (408, 409, 429):
                    raise ModelError(problem) from error
                wait = error.response.headers.get("retry-after", "")
                asked = min(int(wait), 60) if wait.isdecimal() else 0
            except (openai.APITimeoutError, TimeoutError):
                problem = f"{self._where} did not answer in {self._timeout} s (SYNERGY_TIMEOUT)."
            except openai.APIConnectionError:
                problem = f"Cannot reach {self._where}, or it hangs up. Check that it is running."
                if self.is_local:  # The command that served the model may have ended.
                    await self.close()
            except Exception as error:
                # langchain raises a builtin error of almost any kind on a body that it cannot read.
                if type(error).__module__ not in (
                    "builtins",
                    "json.decoder",
                    "pydantic_core._pydantic_core",
                ):
                    raise
                problem = f"{self._where} sent something that is not a chat completion."
            pause = next(pauses, None)
            if pause is None:
                raise ModelError(problem)
            await asyncio.sleep(max(pause, asked))

    def _connect(self) -> "ChatOpenAI":
        import openai
        from langchain_openai import ChatOpenAI
        from pydantic import SecretStr

        key = self._settings.openai_api_key or "none"
        if self.is_local:
            file = weights.fetch(self._name, self._settings)
            self._url, key = engine.serve(file, self._settings.model_dir)
        # Loading the system's certificates is slow, and plain HTTP on this machine needs none.
        is_near = is_loopback(self._url)
        trusting_none = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        verify = trusting_none if is_near and self._url.startswith("http:") else True
        return ChatOpenAI(
            model=self._name or "local",
            base_url=self._url,
            api_key=SecretStr(key),
            timeout=self._timeout,
            max_retries=0,
            use_responses_api=False,
            http_client=openai.DefaultHttpxClient(trust_env=False, verify=trusting_none),  # Unused.
            http_async_client=openai.DefaultAsyncHttpxClient(trust_env=not is_near, verify=verify),
        )

    async def _send(self, chat: "ChatOpenAI", request: Request) -> Completion:
        from langsmith import tracing_context

        texts = [_CONTROL_TOKEN.sub(r"\g<0> ", message.text) for message in request.messages]
        if request.json_schema and self.schema_in_prompt:
            hint = render("schema", schema=json.dumps(request.json_schema))
            texts[-1] += f"\n\n{hint}"
        pairs = zip(request.messages, texts, strict=True)
        messages = [message.model_copy(update={"content": text}) for message, text in pairs]
        with tracing_context(enabled=False):
            async with asyncio.timeout(self._timeout):
                reply = await chat.ainvoke(messages, extra_body=self._options(request))
        text = reply.text.encode(errors="replace").decode().replace("\0", "")
        usage = reply.usage_metadata
        return Completion(
            text=re.sub(r"^\s*<think>.*?(</think>|$)", "", text, flags=re.S).strip(),
            cut_short=reply.response_metadata.get("finish_reason") == "length",
            # A server that reports nothing must not slip under the token limit.
            prompt_tokens=(usage and usage["input_tokens"]) or request.prompt_tokens,
            completion_tokens=(usage and usage["output_tokens"]) or estimate_tokens(text),
            reused_tokens=usage.get("input_token_details", {}).get("cache_read", 0) if usage else 0,
            calls=_wanted(reply, len(messages)) if request.tools else (),
        )

    @property
    def takes_tools(self) -> bool:
        return "tools" not in self._refused

    def _options(self, request: Request) -> dict[str, Any]:
        # Ollama ignores the newer name for the cap, and OpenAI's newer models refuse the older.
        newer = self._url == OPENAI or "max_tokens" in self._refused
        options: dict[str, Any] = {
            "max_completion_tokens" if newer else "max_tokens": request.max_tokens,
            "temperature": request.temperature,
        }
        if self.is_local:
            options["seed"] = len(request.messages) + 1000 * request.sample
        if request.tools and self.takes_tools:
            options["tools"] = [{"type": "function", "function": tool} for tool in request.tools]
            options |= {"tool_choice": "none"} if request.must_answer else {}
        if request.grammar and self.is_local:
            options["grammar"] = request.grammar
        elif request.json_schema:
            options["response_format"] = {
                "type": "json_schema",
                "json_schema": {
                    "name": request.json_schema["title"],
                    "schema": request.json_schema,
                    "strict": True,
                },
            }
        return {name: value for name, value in options.items() if name not in self._refused}

    def _adapt(self, status: int, message: str, sent: list[str]) -> bool:
        """Stop sending an option that the server names in its refusal."""
        if status == 413 or (status in (400, 422, 500) and _TOO_LONG.search(message)):
            raise ContextOverflowError(f"The prompt is too long for {self.model}.")
        patterns = {
            "response_format": "response_format|schema|grammar|structured",
            "temperature": "temperature",
            "max_tokens": "max_tokens",
            "tools": "support.{0,20}tool|tool.{0,40}(support|requires)",
            "tool_choice": "tool_choice",
        }
        for option in sent if status in (400, 422, 500, 501) else ():
            if option in patterns and re.search(patterns[option], message, re.I):
                self._refused.add(option)
                self.schema_in_prompt |= option == "response_format"
                return True
        return False

    def _explain(self, status: int, body: object) -> str:
        if status in (401, 403):
            return f"{self._where} refused the key (HTTP {status}). Check OPENAI_API_KEY."
        said = " ".join(str(body.get("message", body) if isinstance(body, dict) else body).split())
        if key := self._settings.openai_api_key:
            said = said.replace(key, "***")
        advice = " Check the model's name and OPENAI_BASE_URL." if status == 404 else ""
        return f"{self._where} answered HTTP {status}: {said[:200].rstrip('.')}.{advice}"

    @property
    def _where(self) -> str:
        host = urlsplit(self._url).netloc.rpartition("@")[2]
        return "the local model" if self.is_local else f"{self.model} at {host}"


def _wanted(reply: AIMessage, place: int) -> tuple[WantedCall, ...]:
    """Some servers give no ids."""
    sound = [(call["id"], call["name"], call["args"]) for call in reply.tool_calls]
    broken = [(call["id"], call["name"], None) for call in reply.invalid_tool_calls]
    return tuple(
        WantedCall(id=id or f"call_{place}_{n}", name=name or "", arguments=_storable(arguments))
        for n, (id, name, arguments) in enumerate([*sound, *broken])
    )


def _storable(arguments: object) -> Any:
    try:
        json.dumps(arguments, ensure_ascii=False, allow_nan=False).encode()
    except ValueError:
        return None
    return None if is_too_deep(arguments, 40) else arguments


async def wait_for_turn(model: str, settings: Settings) -> None:
    """SYNERGY_RATE_LIMIT: calls are evenly spaced, across all who share the journal."""
    if settings.rate_limit:
        gap = 60 / settings.rate_limit
        await asyncio.sleep(await asyncio.to_thread(_reserve, model, gap, settings))


def _reserve(model: str, gap: float, settings: Settings) -> float:
    """The seconds until the next moment that is free."""
    if settings.database_url:
        return float(database(settings.database_url).rows(_RESERVE, model=model, gap=gap)[0][0])
    file = settings.home / "locks" / f".pace-{content_id(model)}"
    with FileLock(f"{file}.lock"):
        free = now = time.time()
        with suppress(FileNotFoundError, ValueError):
            free = max(float(file.read_text()), now)
        file.write_text(str(free + gap))
    return free - now
