"""LangChain's client for each provider: how it is made, and how a request is put to it.

Tools and schemas go in the provider's own form. Claude cannot be held to limits such as `minItems`,
so it reads them in the field's description. The part of a prompt that stays the same comes first;
Claude and Nova cache it only if it is marked. Ollama's own context is too short, so each call asks
for one that fits.
"""

import ssl
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING, Any, ClassVar

from langchain_core.messages import BaseMessage, SystemMessage
from pydantic import SecretStr

from synergy.errors import InputError
from synergy.models import engine, weights
from synergy.models.calls import Request
from synergy.models.providers import PROVIDERS, parts, provider_of
from synergy.settings import GIVEN, OPENAI, Settings, is_loopback, own_name

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

Options = dict[str, Any]
"""`max_tokens`, `temperature`, `response_format`, `tools`, `tool_choice` and `cache_control`, as
far as the server takes them, in OpenAI's form."""

_CACHE = {"type": "ephemeral"}
_LEAST_CONTEXT = 16384


class Client:
    """For a chat model of any class, through what LangChain asks of them all."""

    kind: ClassVar[str] = GIVEN
    usual_url: ClassVar[str] = ""
    caches_on_request = False

    def __init__(self, name: str, settings: Settings, given: Any = None) -> None:
        self.name, self.settings, self.given = name, settings, given
        self.provider = PROVIDERS.get(self.kind)
        self.env = {} if given else settings.provider_env
        self.key = self.first(*self.provider.keys) if self.provider else None
        address = self.first(self.provider.address) if self.provider else None
        self.url = "" if given else address or self.usual_url
        self.timeout = settings.timeout or 300
        self.opened = AsyncExitStack()

    def first(self, *variables: str) -> str | None:
        return next(filter(None, map(self.env.get, variables)), None)

    @property
    def secrets(self) -> list[str]:
        held = vars(self.given).values() if self.given else ()
        own = (value.get_secret_value() for value in held if isinstance(value, SecretStr))
        named = (self.key, self.first("AWS_ACCESS_KEY_ID"), self.first("AWS_SESSION_TOKEN"))
        return [secret for secret in (*named, *own) if secret]

    @property
    def parts_thought(self) -> bool:
        """Whether thought is known never to come as plain text with no opening tag."""
        return self.kind != GIVEN

    @property
    def tags_thought(self) -> bool:
        """Whether </think> may end its thought. From Claude, Gemini or OpenAI it is just text."""
        return self.kind not in ("anthropic", "gemini") and self.url != OPENAI

    def open(self) -> "BaseChatModel":
        raise NotImplementedError

    def bound(self, chat: Any, options: Options, request: Request) -> Any:
        """A runnable that takes the messages."""
        if "max_tokens" in type(chat).model_fields:
            chat = chat.model_copy(update={"max_tokens": request.max_tokens})
        if "tools" in options:
            return chat.bind_tools(options["tools"])
        if "response_format" in options:
            return chat.with_structured_output(request.json_schema, include_raw=True)
        return chat

    def marked(self, messages: list[BaseMessage], options: Options) -> list[BaseMessage]:
        """With the end of the stable part marked for the provider's cache."""
        return messages

    @property
    def _http(self) -> dict[str, Any]:
        """Loading the system's certificates is slow, and plain HTTP on this machine needs none."""
        is_near = is_loopback(self.url)
        is_plain = is_near and self.url.startswith("http:")
        verify = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if is_plain else True
        return {"trust_env": not is_near, "verify": verify}

    def _closing(self, http: Any) -> Any:
        self.opened.push_async_callback(http.aclose)
        return http


class OpenAI(Client):
    kind = "openai"

    def __init__(self, name: str, settings: Settings, given: Any = None) -> None:
        super().__init__(name, settings, given)
        if given:
            self.url = str(getattr(given.root_async_client, "base_url", "")).rstrip("/")
        elif self.kind == "openai":
            self.url, self.key = settings.openai_base_url or OPENAI, settings.openai_api_key

    @property
    def parts_thought(self) -> bool:
        return self.kind != "openai" or self.url == OPENAI

    def open(self) -> "BaseChatModel":
        from langchain_openai import ChatOpenAI

        key = SecretStr(self.key or "none")
        return ChatOpenAI(base_url=self.url, api_key=key, **self._shared())

    def _shared(self) -> dict[str, Any]:
        import openai

        unused = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        return {
            "model": self.name or "local",
            "timeout": self.timeout,
            "max_retries": 0,
            "use_responses_api": False,
            "stream_usage": True,
            "stream_chunk_timeout": None,
            "http_client": openai.DefaultHttpxClient(trust_env=False, verify=unused),
            "http_async_client": self._closing(openai.DefaultAsyncHttpxClient(**self._http)),
        }

    def bound(self, chat: Any, options: Options, request: Request) -> Any:
        options = dict(options)
        # Ollama ignores the newer name for the cap, and OpenAI's newer models refuse the older.
        if self.url == OPENAI or self.kind == "azure" or "max_tokens" not in options:
            options.pop("max_tokens", None)
            options["max_completion_tokens"] = request.max_tokens
        if not self.given:
            return chat.bind(extra_body=options)
        if chat._use_responses_api({}):
            return chat.bind(**options)
        uncapped = chat.model_copy(update={"max_tokens": None})
        return uncapped.bind(extra_body={**(chat.extra_body or {}), **options})


class Local(OpenAI):
    kind = "local"

    def __init__(self, name: str, settings: Settings, given: Any = None) -> None:
        super().__init__(name, settings, given)
        self.timeout = settings.timeout or 1800  # An old CPU reads under ten tokens a second.

    def open(self) -> "BaseChatModel":
        file = weights.fetch(self.name, self.settings)
        self.url, self.key = engine.serve(file, self.settings.model_dir)
        return super().open()

    def bound(self, chat: Any, options: Options, request: Request) -> Any:
        options = options | {"seed": len(request.messages) + 1000 * request.sample}
        if request.grammar:
            options.pop("response_format", None)
            options["grammar"] = request.grammar
        if request.wants_odds:
            options |= {"logprobs": True, "top_logprobs": 20}
        return super().bound(chat, options, request)


class Azure(OpenAI):
    kind = "azure"

    def open(self) -> "BaseChatModel":
        from langchain_openai import AzureChatOpenAI

        is_key = bool(self.first("AZURE_OPENAI_API_KEY"))
        login: dict[str, Any] = {"api_key": None, "azure_ad_token": None}
        login["api_key" if is_key else "azure_ad_token"] = self.key
        return AzureChatOpenAI(
            azure_endpoint=self.url,
            azure_deployment=self.name,
            api_version=self.first("OPENAI_API_VERSION") or "2025-04-01-preview",
            **login,
            **self._shared(),
        )


class Anthropic(Client):
    kind, usual_url, caches_on_request = "anthropic", "https://api.anthropic.com", True

    def open(self) -> "BaseChatModel":
        import anthropic
        from langchain_anthropic import ChatAnthropic

        fields: dict[str, Any] = {
            "model": self.name,
            "base_url": self.url,
            "api_key": self.key,
            "timeout": self.timeout,
            "max_retries": 0,
            "http_async_client": self._closing(anthropic.DefaultAsyncHttpxClient(**self._http)),
        }
        return ChatAnthropic(**fields)

    def bound(self, chat: Any, options: Options, request: Request) -> Any:
        from anthropic import transform_schema

        options = options | {"max_tokens": request.max_tokens}
        if "response_format" in options:
            try:
                transform_schema(options["response_format"]["json_schema"]["schema"])
            except (ValueError, AssertionError, TypeError) as error:
                raise NotImplementedError from error
        if "tools" not in options:  # Only a tool loop comes back with the same conversation.
            options.pop("cache_control", None)
            return chat.bind(**options)
        choice = {"type": "none"} if options.pop("tool_choice", None) else None
        return chat.bind_tools(options.pop("tools"), tool_choice=choice, **options)

    def marked(self, messages: list[BaseMessage], options: Options) -> list[BaseMessage]:
        first, *rest = messages
        if "cache_control" not in options or first.type != "system" or not first.text:
            return messages
        return [SystemMessage(self._cached(first.text)), *rest]

    def _cached(self, text: str) -> list[Any]:
        return [{"type": "text", "text": text, "cache_control": _CACHE}]


class Bedrock(Anthropic):
    kind, usual_url = "bedrock", ""

    def __init__(self, name: str, settings: Settings, given: Any = None) -> None:
        super().__init__(name, settings, given)
        self.url = self.url or self.first("AWS_ENDPOINT_URL") or ""
        self.caches_on_request = "anthropic." in name or "amazon.nova" in name

    def open(self) -> "BaseChatModel":
        from botocore.config import Config
        from langchain_aws import ChatBedrockConverse

        config = Config(
            read_timeout=self.timeout,
            retries={"total_max_attempts": 1},
            proxies={} if is_loopback(self.url) else None,
        )
        login = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")
        fields: dict[str, Any] = {name.lower(): self.first(name) for name in login} | {
            "model": self.name,
            "api_key": self.first("AWS_BEARER_TOKEN_BEDROCK"),
            "credentials_profile_name": None if self.key else self.first("AWS_PROFILE"),
            "region_name": self.first("AWS_REGION", "AWS_DEFAULT_REGION"),
            "base_url": self.url or None,
            "config": config,
        }
        try:
            chat = ChatBedrockConverse(**fields)
        except ValueError as error:  # Its text quotes the fields, and so the keys.
            said = error.errors()[0]["msg"] if hasattr(error, "errors") else type(error).__name__
            raise InputError(
                f"bedrock:{self.name} cannot be set up. Check AWS_REGION and your AWS credentials. "
                + " ".join(said.split())
            ) from None
        self.opened.callback(chat.client.close)
        return chat

    def bound(self, chat: Any, options: Options, request: Request) -> Any:
        options = options | {"max_tokens": request.max_tokens}
        options.pop("tool_choice", None)  # Converse cannot forbid a call.
        if "tools" not in options:
            options.pop("cache_control", None)
            return chat.bind(**options)
        return chat.bind_tools(options.pop("tools"), **options)

    def _cached(self, text: str) -> list[Any]:
        return [{"type": "text", "text": text}, {"cachePoint": {"type": "default"}}]


class Gemini(Client):
    """It caches a prompt's start unasked."""

    kind, usual_url = "gemini", "https://generativelanguage.googleapis.com"

    def open(self) -> "BaseChatModel":
        import httpx
        from google import genai
        from langchain_google_genai import ChatGoogleGenerativeAI

        chat = ChatGoogleGenerativeAI(
            model=self.name,
            api_key=self.key,
            base_url=self.url,
            vertexai=False,
            use_interactions_api=False,
            max_retries=1,
            client_args=self._http,
        )
        # Its own would take aiohttp, which sends even a call to this machine through a proxy.
        http = self._closing(httpx.AsyncClient(timeout=self.timeout, **self._http))
        wire = genai.types.HttpOptions(
            base_url=self.url, client_args=self._http, httpx_async_client=http
        )
        chat.client = genai.Client(api_key=self.key, vertexai=False, http_options=wire)
        return chat

    def bound(self, chat: Any, options: Options, request: Request) -> Any:
        options = options | {"max_output_tokens": request.max_tokens}
        options.pop("max_tokens", None)
        options["automatic_function_calling"] = {"disable": True}
        tools = options.pop("tools", None)
        return chat.bind_tools(tools, **options) if tools else chat.bind(**options)


class Ollama(Client):
    kind, usual_url = "ollama", "http://127.0.0.1:11434"

    def __init__(self, name: str, settings: Settings, given: Any = None) -> None:
        super().__init__(name, settings, given)
        if self.url and "://" not in self.url:  # As Ollama itself reads OLLAMA_HOST.
            has_port = self.url.rpartition(":")[2].isdecimal()
            self.url = f"http://{self.url}{'' if has_port else ':11434'}"
        self.url = self.url.replace("//0.0.0.0", "//127.0.0.1")
        self.timeout = settings.timeout or 1800
        self._context = _LEAST_CONTEXT

    def open(self) -> "BaseChatModel":
        from langchain_ollama import ChatOllama

        login = {"headers": {"authorization": f"Bearer {self.key}"}} if self.key else {}
        chat = ChatOllama(model=self.name, base_url=self.url, client_kwargs=self._http | login)
        self._closing(chat._async_client._client)
        return chat

    def bound(self, chat: Any, options: Options, request: Request) -> Any:
        # Ollama cuts a prompt silently, and loads the model again whenever the size changes.
        while self._context < 1.25 * request.prompt_tokens + request.max_tokens:
            self._context *= 2
        sizes = {"num_predict": request.max_tokens, "num_ctx": chat.num_ctx or self._context}
        chat = chat.model_copy(
            update=sizes | {"temperature": options.get("temperature", chat.temperature)}
        )
        if "tools" in options and not request.must_answer:
            return chat.bind_tools(options["tools"])
        return chat.bind(format=request.json_schema) if "response_format" in options else chat


_CLIENTS = {c.kind: c for c in (Client, OpenAI, Local, Azure, Anthropic, Bedrock, Gemini, Ollama)}


def client_for(model: str, settings: Settings) -> Client:
    """Nothing is loaded or sent yet."""
    kind, name = parts(model)
    if kind != GIVEN:
        return _CLIENTS[kind](name, settings)
    given = settings._chat_models[model]
    return _CLIENTS[provider_of(given) or GIVEN](own_name(given), settings, given)
