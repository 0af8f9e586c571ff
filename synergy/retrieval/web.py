"""Web search through Tavily."""

from synergy.errors import SynergyError
from synergy.language.words import fit
from synergy.records import Source

MAX_QUERY = 400


def search_web(query: str, key: str, base_url: str | None, most: int) -> list[Source]:
    """The key is required here because the client would send the query even without one."""
    from tavily import TavilyClient

    try:
        found = TavilyClient(key, api_base_url=base_url).search(query, max_results=most, timeout=30)
        return [
            Source.of(
                "web", str(result["url"]), "".join(fit([" ".join(result["content"].split())], 150))
            )
            for result in found["results"]
            if result.get("content")
        ]
    except Exception as error:  # Tavily's own errors share no base class, nor do a bad body's.
        said = " ".join(str(error).replace(key, "***").split())[:160]
        raise SynergyError(f"The web search failed ({type(error).__name__}: {said}).") from error
