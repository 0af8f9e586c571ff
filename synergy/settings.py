"""Settings: arguments first, then the environment, then `.env`."""

import io
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from ipaddress import ip_address
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias, cast
from urllib.parse import urlsplit

from dotenv import dotenv_values
from platformdirs import user_cache_path

from synergy.errors import InputError
from synergy.files import read_text

ProfileName = Literal["small", "strong"]

ChatModel: TypeAlias = Any
"""A LangChain chat model. To name its class here would load LangChain for every command."""
GIVEN = "python"
"""In a model's name, the provider of such an object."""

_PROVIDER_KEYS = (
    *("ANTHROPIC_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY", "OLLAMA_API_KEY", "OLLAMA_HOST"),
    *("AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN", "OPENAI_API_VERSION"),
    *("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"),
    *("AWS_BEARER_TOKEN_BEDROCK", "AWS_PROFILE", "AWS_REGION", "AWS_DEFAULT_REGION"),
)
_PROVIDER_URLS = (
    *("ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "AZURE_OPENAI_ENDPOINT"),
    *("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "AWS_ENDPOINT_URL"),
)
_POSTGRES = r"postgres(ql)?://([^@/\[\]]*@)?([\w.%-]*|\[[\da-f:]+\])(:\d+)?/[^@/?]+(\?.*)?"


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Where runs are kept and which services are used. `Settings.load()` reads the environment.

    Args:
        home: The workspace's folder.
        model: A name, or a LangChain chat model, which is then replaced here by a name for it.
            None means `local` for a new run, and the run's own model for a resumed one.
        profile: None means `small` for a local model, and `strong` for any other.
        model_dir: Where converted models are kept.
        quant: The local model's quantisation: `Q4_0` or `Q8_0`.
        cache: Whether repeated requests are cached. None means only in a comparison.
        graph_rows: The rows that are enough to answer from the graph.
        cypher: With `model`, the model writes the Cypher for an open question.
        embedder: The model that turns passages into vectors.
        reranker: None means on, except with the multilingual embedder: it knows English only.
        grader: With `model`, the chat model grades the passages.
        timeout: Seconds to wait for one model call. None means the model's default.
        neo4j_uri: The Neo4j server for the graph. None means the embedded store.
        neo4j_username: The user on that server.
        neo4j_password: That user's password.
        neo4j_database: None means the server's default.
        openai_base_url: The server for `openai:` models. None means OpenAI's.
        openai_api_key: The key for that server.
        provider_env: The other providers' keys and addresses, by their variables' names.
        tavily_base_url: The server for web search. None means Tavily's.
        tavily_api_key: Turns on web search.
        otlp_endpoint: The whole URL that spans are posted to.
        otlp_headers: Sent with them, as `name=value,name=value`.
        token: What `synergy serve` and `synergy host` ask of their clients.
        seed: The secret behind the agents' keys. None means the file `seed` in the workspace.
        registry: The registry's URL. None means the workspace's own.
        registry_token: What that registry asks of its clients.
        agent_hosts: Where an agent that was found by a search may be called.
        dns: The resolver that the registry asks. None means the system's.
        database_url: Of Postgres, for the journal and the workers' queue. None means SQLite.
        chroma_url: The Chroma server for the vectors. None means the embedded one.
        lease: Seconds without a heartbeat after which a process has lost its runs.
        rate_limit: Calls a minute to each model.
    """

    home: Path = Path(".synergy")
    model: str | ChatModel | None = None
    profile: ProfileName | None = None
    model_dir: Path = field(default_factory=lambda: user_cache_path("synergy"))
    quant: str = "Q4_0"
    cache: bool | None = None
    graph_rows: int = 1
    cypher: str = "typed"
    embedder: str = "local"
    reranker: bool | None = None
    grader: str = "reranker"
    timeout: int | None = None
    neo4j_uri: str | None = None
    neo4j_username: str = "neo4j"
    neo4j_password: str | None = field(default=None, repr=False)
    neo4j_database: str | None = None
    openai_base_url: str | None = None
    openai_api_key: str | None = field(default=None, repr=False)
    provider_env: Mapping[str, str] = field(default_factory=dict, repr=False, hash=False)
    tavily_base_url: str | None = None
    tavily_api_key: str | None = field(default=None, repr=False)
    otlp_endpoint: str | None = field(default=None, repr=False)
    otlp_headers: str | None = field(default=None, repr=False)
    token: str | None = field(default=None, repr=False)
    seed: str | None = field(default=None, repr=False)
    registry: str | None = None
    registry_token: str | None = field(default=None, repr=False)
    agent_hosts: tuple[str, ...] = ()
    dns: str | None = None
    database_url: str | None = field(default=None, repr=False)
    chroma_url: str | None = field(default=None, repr=False)
    lease: int = 15
    rate_limit: int | None = None
    _library: Path | None = field(default=None, repr=False)
    """On a worker, the folder of the library that came with the job."""
    _may_read: Callable[[Path], bool] | None = field(default=None, repr=False, compare=False)
    """For an MCP client, which of a folder's files are read."""
    _chat_models: Mapping[str, ChatModel] = field(default_factory=dict, repr=False, compare=False)
    """The objects behind the names that start with `python:`."""

    def __post_init__(self) -> None:
        if not isinstance(self.model, str | None):
            name = chat_model_name(self.model)
            object.__setattr__(self, "_chat_models", {**self._chat_models, name: self.model})
            object.__setattr__(self, "model", name)
        if self.profile not in (None, "small", "strong"):
            raise InputError(f"The profile must be small or strong, not {self.profile!r}.")
        for folder in ("home", "model_dir"):
            object.__setattr__(self, folder, Path(getattr(self, folder)).expanduser().absolute())

    @property
    def reranks(self) -> bool:
        return self.embedder != "multilingual" if self.reranker is None else self.reranker

    @classmethod
    def load(
        cls,
        *,
        home: str | Path | None = None,
        model: str | ChatModel | None = None,
        profile: str | None = None,
    ) -> Self:
        """Read the settings from the environment, and then from `.env` in the current folder.

        Args:
            home: The workspace's folder, in place of `SYNERGY_HOME`.
            model: A name or a LangChain chat model, in place of `SYNERGY_MODEL`.
            profile: `small` or `strong`, in place of `SYNERGY_PROFILE`.
        """
        env = environment()
        return cls(
            home=Path(home or env.get("SYNERGY_HOME", cls.home)),
            model=model or env.get("SYNERGY_MODEL"),
            profile=cast(ProfileName, (profile or env.get("SYNERGY_PROFILE", "")).lower() or None),
            model_dir=Path(env.get("SYNERGY_MODEL_DIR", cls().model_dir)),
            quant=_choice(env, "SYNERGY_QUANT", "Q4_0", "Q8_0"),
            cache=_switch(env, "SYNERGY_CACHE"),
            graph_rows=_count(env, "SYNERGY_GRAPH_ROWS") or cls.graph_rows,
            cypher=_choice(env, "SYNERGY_CYPHER", "typed", "model"),
            embedder=env.get("SYNERGY_EMBEDDER", cls.embedder),
            reranker=_switch(env, "SYNERGY_RERANKER"),
            grader=_choice(env, "SYNERGY_GRADER", "reranker", "model"),
            timeout=_count(env, "SYNERGY_TIMEOUT"),
            neo4j_uri=env.get("NEO4J_URI"),
            neo4j_username=env.get("NEO4J_USERNAME", cls.neo4j_username),
            neo4j_password=env.get("NEO4J_PASSWORD"),
            neo4j_database=env.get("NEO4J_DATABASE"),
            openai_base_url=_url(env, "OPENAI_BASE_URL"),
            openai_api_key=_key(env, "OPENAI_API_KEY"),
            provider_env=_provider_env(env),
            tavily_base_url=_url(env, "TAVILY_BASE_URL"),
            tavily_api_key=_key(env, "TAVILY_API_KEY"),
            otlp_endpoint=_otlp_endpoint(env),
            otlp_headers=env.get("OTEL_EXPORTER_OTLP_TRACES_HEADERS")
            or env.get("OTEL_EXPORTER_OTLP_HEADERS"),
            token=_key(env, "SYNERGY_TOKEN"),
            seed=env.get("SYNERGY_SEED"),
            registry=_url(env, "SYNERGY_REGISTRY"),
            registry_token=_key(env, "SYNERGY_REGISTRY_TOKEN"),
            agent_hosts=tuple(env.get("SYNERGY_AGENT_HOSTS", "").replace(",", " ").split()),
            dns=env.get("SYNERGY_DNS"),
            database_url=_database_url(env),
            chroma_url=_url(env, "SYNERGY_CHROMA_URL"),
            lease=max(_count(env, "SYNERGY_LEASE") or cls.lease, 2),
            rate_limit=_count(env, "SYNERGY_RATE_LIMIT"),
        )


def chat_model_name(chat: ChatModel) -> str:
    """All that a run stores of it: its class and its model's name."""
    from langchain_core.language_models import BaseChatModel

    if not isinstance(chat, BaseChatModel):
        raise InputError(
            f"A model is a name or a LangChain chat model, not a {type(chat).__name__}. "
            "Give the model itself, without bind, with_retry or a chain."
        )
    return f"{GIVEN}:{type(chat).__name__}/{own_name(chat)}".rstrip("/")


def own_name(chat: ChatModel) -> str:
    names = (getattr(chat, f, None) for f in ("model_name", "model", "model_id", "deployment_name"))
    return next((name for name in names if name and isinstance(name, str)), "")


def _provider_env(env: dict[str, str]) -> dict[str, str]:
    found = {name: _key(env, name) for name in _PROVIDER_KEYS}
    found |= {name: _url(env, name) for name in _PROVIDER_URLS}
    return {name: value for name, value in found.items() if value}


def environment() -> dict[str, str]:
    """Over what `.env` has."""
    file = Path(".env")
    saved = dotenv_values(stream=io.StringIO(read_text(file))) if file.is_file() else {}
    return {key: value.strip() for key, value in {**saved, **os.environ}.items() if value}


def filled(text: str, needed_by: str, found: Callable[[str], object] = lambda value: None) -> str:
    """With the value of each ${NAME}, which is how a scenario keeps clear of keys."""

    def value(match: re.Match[str]) -> str:
        if not (secret := environment().get(match[1])):
            raise InputError(f"{needed_by} needs {match[1]}. Set it in the environment or .env.")
        found(secret)
        return secret

    return re.sub(r"\$\{([A-Za-z_]\w*)\}", value, text)


def _choice(env: dict[str, str], name: str, *choices: str) -> str:
    for choice in choices:
        if choice.lower() == env.get(name, choice).lower():
            return choice
    raise InputError(f"{name} must be {' or '.join(choices)}, not {env[name]!r}.")


def _switch(env: dict[str, str], name: str) -> bool | None:
    return _choice(env, name, "off", "on") == "on" if name in env else None


def _count(env: dict[str, str], name: str) -> int | None:
    if (value := env.get(name)) is None:
        return None
    if not value.isdecimal() or int(value) < 1:
        raise InputError(f"{name} must be a whole number above 0, not {value!r}.")
    return int(value)


def _url(env: dict[str, str], name: str) -> str | None:
    if name in env and not env[name].startswith(("http://", "https://")):
        raise InputError(f"{name} must start with http:// or https://.")
    try:
        _ = urlsplit(env.get(name, "")).port
    except ValueError:  # Its text may quote a part of a password.
        raise InputError(f"{name} has a host or port that cannot be read.") from None
    return env.get(name)


def _database_url(env: dict[str, str]) -> str | None:
    url = env.get("SYNERGY_DATABASE_URL")
    if url and not re.fullmatch(_POSTGRES, url):
        raise InputError(
            "SYNERGY_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/DATABASE. "
            "In a password, write @ as %40 and / as %2F."
        )
    return url


def _otlp_endpoint(env: dict[str, str]) -> str | None:
    base = env.get("OTEL_EXPORTER_OTLP_ENDPOINT")
    whole = env.get("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
    return whole or (f"{base.rstrip('/')}/v1/traces" if base else None)


def _key(env: dict[str, str], name: str) -> str | None:
    key = env.get(name)
    if key and not (key.isascii() and key.isprintable()):
        raise InputError(f"{name} holds a character that no key has. Paste it again.")
    return key


OPENAI = "https://api.openai.com/v1"


def is_loopback(url: str) -> bool:
    """A proxy from the environment must not see text that was meant for this machine."""
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
