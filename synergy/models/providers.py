"""The providers, and what a model's name must be. Nothing here loads a provider's library."""

from dataclasses import dataclass
from difflib import get_close_matches
from importlib.util import find_spec

from synergy.errors import InputError
from synergy.models import weights
from synergy.settings import GIVEN, Settings


@dataclass(frozen=True)
class Provider:
    library: str
    prices: str | None
    """Its id in the price library. None if it runs on the user's own machine."""
    keys: tuple[str, ...] = ()
    """The variables that may hold its key."""
    address: str = ""
    """The variable that names its server."""
    needs: tuple[tuple[str, ...], ...] = ()
    """One variable of each group must be set."""


_ANTHROPIC = ("ANTHROPIC_API_KEY",)
_GEMINI = ("GEMINI_API_KEY", "GOOGLE_API_KEY")
_AZURE = ("AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN")
PROVIDERS = {
    "openai": Provider("langchain_openai", "openai", ("OPENAI_API_KEY",), "OPENAI_BASE_URL"),
    "anthropic": Provider(
        "langchain_anthropic", "anthropic", _ANTHROPIC, "ANTHROPIC_BASE_URL", (_ANTHROPIC,)
    ),
    "gemini": Provider(
        "langchain_google_genai", "google", _GEMINI, "GOOGLE_GEMINI_BASE_URL", (_GEMINI,)
    ),
    "ollama": Provider("langchain_ollama", None, ("OLLAMA_API_KEY",), "OLLAMA_HOST"),
    "azure": Provider(
        "langchain_openai",
        "azure",
        _AZURE,
        "AZURE_OPENAI_ENDPOINT",
        (("AZURE_OPENAI_ENDPOINT",), _AZURE),
    ),
    "bedrock": Provider(
        "langchain_aws",
        "aws",
        ("AWS_SECRET_ACCESS_KEY", "AWS_BEARER_TOKEN_BEDROCK"),
        "AWS_ENDPOINT_URL_BEDROCK_RUNTIME",
    ),
}
_ALIASES = {
    "google": "gemini",
    "google_genai": "gemini",
    "azure_openai": "azure",
    "bedrock_converse": "bedrock",
}
_CLASSES = {
    "AzureChatOpenAI": "azure",
    "ChatOpenAI": "openai",
    "ChatAnthropic": "anthropic",
    "ChatGoogleGenerativeAI": "gemini",
    "ChatOllama": "ollama",
    "ChatBedrockConverse": "bedrock",
}


def provider_of(chat: object) -> str | None:
    """Of a LangChain chat model."""
    return next((_CLASSES[c.__name__] for c in type(chat).__mro__ if c.__name__ in _CLASSES), None)


def parts(model: str) -> tuple[str, str]:
    """Its provider, by our name for that, and its own name."""
    written, colon, name = model.partition(":")
    kind = written.lower().replace("-", "_")
    kind = _ALIASES.get(kind, kind)
    if (kind in (*PROVIDERS, "local", GIVEN) and name.strip()) or (kind == "local" and not colon):
        return kind, name
    if not colon:  # LiteLLM, and so CrewAI, writes PROVIDER/NAME.
        kind, _, name = model.partition("/")
    near = get_close_matches(kind, PROVIDERS, 1)
    hint = f" Did you mean {near[0]}:{name.strip() or 'NAME'}?" if near else ""
    raise InputError(
        f"Unknown model {model!r}.{hint} Use local, local:PATH_OR_HUB_NAME, or PROVIDER:NAME "
        f"with one of {', '.join(PROVIDERS)}."
    )


def checked_name(model: str, settings: Settings) -> str:
    """The model's name in the form that a run stores. Touches no network."""
    kind, name = parts(model)
    if kind == "local":
        return f"local:{weights.model_file(name) or name}" if name else kind
    if kind == GIVEN:
        if model not in settings._chat_models:
            raise InputError(
                f"{model} was given in Python. Give it again, in Settings or to build_team, and "
                "use team.open_run(id). The run's own model can also be changed with --model."
            )
        return model
    if kind == "openai" and not settings.openai_base_url and not settings.openai_api_key:
        raise InputError(f"{model} needs OPENAI_API_KEY, or OPENAI_BASE_URL for another server.")
    if not find_spec(PROVIDERS[kind].library):
        raise InputError(f"{model} needs an extra: pip install 'synergy-mas[{kind}]'")
    for group in PROVIDERS[kind].needs:
        if not any(map(settings.provider_env.get, group)):
            raise InputError(f"{model} needs {group[0]}. Set it in the environment or .env.")
    return f"{kind}:{name}"
