"""Web search through Tavily: what of a query may leave, its limits, and a cache of the results."""

import asyncio
import datetime
import re
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from langchain_core.messages import HumanMessage

from synergy.errors import ModelError, PluginError
from synergy.files import write_text
from synergy.journal.events import Ready, WebRefused, WebSearched
from synergy.journal.views import EventLog
from synergy.models.gateway import Gateway
from synergy.models.shapes import Shape
from synergy.prompts import render
from synergy.records import Record, Source, content_id
from synergy.settings import Settings
from synergy.tables.schema import Table
from synergy.text.words import fit, spaced, terms

_MAX_QUERY = 400
_RESULTS = 8
_RESULT_TOKENS = 250
_TIMEOUT = 30
_PAUSES = (1.0, 4.0)
_KEPT_FOR = datetime.timedelta(days=7)


OwnSearch = Callable[[str], Awaitable[object]]
"""A scenario's own, given the query. It raises PluginError when it fails."""
_PUBLIC = ("web", "note", "rule")


class WebQuery(Shape):
    query: str


class _Cached(Record):
    day: datetime.date
    results: tuple[Source, ...]


class WebSearch:
    """One search. Whatever goes wrong with Tavily ends up in `notes`."""

    def __init__(self, settings: Settings, model: Gateway, own: OwnSearch | None = None) -> None:
        self._settings, self._model, self._account = settings, model, model.account
        self._own = own
        self.query: str | None = None
        """What left the machine, if anything did."""
        self.notes: list[str] = []

    async def search(self, question: str) -> list[Source]:
        if self._own:
            return await self._from_own(self._own, await self._rewritten(question))
        if (cached := self._recall(question)) is not None:
            return cached
        if refused := self._refusal():
            self.notes.append(refused.reason)
            return []
        query = await self._rewritten(question)
        if (cached := self._recall(query)) is not None:
            return cached
        results = await self.fetch(query)
        if results is not None:
            entry = _Cached(day=datetime.date.today(), results=tuple(results))
            for text in (question, query):
                write_text(self._file(text), entry.model_dump_json())
        return results or []

    async def _from_own(self, search: OwnSearch, query: str) -> list[Source]:
        self.query = query
        self._account.record(WebSearched(query=query))
        try:
            results = await search(query)
            found = _sources(list(results[:_RESULTS])) if isinstance(results, list | tuple) else []
            if results and not found:
                wanted = "a list of dicts with an http(s) 'url' and 'content'"
                raise PluginError(f"It returned {results!r:.60}, not {wanted}.")
        except PluginError as error:
            self.notes.append(f"The web search failed. {error}")
            self._account.note(self.notes[-1])
            return []
        return found

    def _refusal(self) -> WebRefused | None:
        """A refused key or a spent plan is not tried again until the run is resumed."""
        events = (entry.event for entry in reversed(self._account.entries))
        latest = next((e for e in events if isinstance(e, WebRefused | Ready)), None)
        return latest if isinstance(latest, WebRefused) else None

    async def _rewritten(self, question: str) -> str:
        prompt, query = render("web_query", query=question), ""
        try:
            query = (
                await self._model.fill("web query", [HumanMessage(prompt)], WebQuery, 60)
            ).query
        except ModelError as error:
            self.notes.append(f"The query went to the web as it was. {error}")
        return " ".join((query or question).split())[:_MAX_QUERY]

    async def fetch(self, query: str) -> list[Source] | None:
        from requests import HTTPError
        from tavily import TavilyClient, errors

        # The client would send the query even without a key.
        key = self._settings.tavily_api_key
        assert key
        client = TavilyClient(key, api_base_url=self._settings.tavily_base_url)
        self.query = query
        for pause in (*_PAUSES, None):
            self._account.record(WebSearched(query=query))  # First, so that no kill can hide it.
            try:
                found = await asyncio.to_thread(
                    client.search, query, max_results=_RESULTS, timeout=_TIMEOUT
                )
                return _sources(found["results"])
            except Exception as error:  # Tavily's errors share no base class, nor do a bad body's.
                status = (
                    error.response.status_code
                    if isinstance(error, HTTPError) and error.response is not None
                    else 0
                )
                may_pass = status >= 500 or isinstance(error, errors.UsageLimitExceededError)
                if pause is not None and may_pass:
                    await asyncio.sleep(pause)
                    continue
                said = " ".join(str(error).replace(key, "***").split())[:160]
                cause = {
                    errors.InvalidAPIKeyError: "Tavily refused TAVILY_API_KEY",
                    errors.ForbiddenError: "Tavily refused access, as it does at a plan's limit",
                    errors.UsageLimitExceededError: "Tavily's rate limit is reached",
                    errors.TimeoutError: "Tavily did not answer in time",
                }.get(type(error), type(error).__name__)
                reason = f"The web search failed: {cause} ({said or 'no reason given'})."
                if isinstance(error, errors.InvalidAPIKeyError | errors.ForbiddenError):
                    self._account.record(WebRefused(reason=reason))
                self._account.note(reason)
                self.notes.append(reason)
                break
        return None

    def _recall(self, text: str) -> list[Source] | None:
        with suppress(OSError, ValueError):
            entry = _Cached.model_validate_json(self._file(text).read_bytes())
            if datetime.date.today() - entry.day <= _KEPT_FOR:
                self.notes.append(f"The web results of {entry.day} were used again.")
                return list(entry.results)
        return None

    def _file(self, text: str) -> Path:
        name = content_id(self._settings.tavily_base_url, text.lower())
        return self._settings.home / "web" / "v1" / f"{name}.json"


def _sources(results: list[Any]) -> list[Source]:
    """A result without a web address or text cannot be cited, and costs only itself."""
    found = []
    for result in (result for result in results if isinstance(result, dict)):
        url, text, published = (_plain(result.get(k)) for k in ("url", "content", "published_date"))
        if text and re.fullmatch(r"https?://\S+", url):
            date = f"published {published[:40]}, " * bool(published)
            source = Source.of("web", url, "".join(fit([text], _RESULT_TOKENS)))
            found.append(
                source.model_copy(update={"date": f"{date}retrieved {datetime.date.today()}"})
            )
    return found


def _plain(value: object) -> str:
    text = value.encode(errors="replace").decode() if isinstance(value, str) else ""
    return " ".join(text.split())


def public_words(
    query: str, run: EventLog, sources: Iterable[Source], tables: Sequence[Table]
) -> str:
    """Without any figure, and without any word of the user's files, facts or tools' results.

    The title, the agenda's questions and the names of columns are no facts, so their words stay.
    """
    started = run.started
    stock = (question for phase in run.scenario.phases for question in phase.questions)
    own = () if started.is_member else started.questions  # A team's task is a model's words.
    columns = (spaced(column.name) for table in tables for column in table.columns)
    public = terms(" ".join([started.title, *own, *stock, *columns]))
    private = {t for s in sources if s.kind not in _PUBLIC for t in terms(s.text)} - public
    kept = (
        w for w in query.split() if terms(w).isdisjoint(private) and not any(map(str.isdigit, w))
    )
    return text if terms(text := " ".join(kept)) else ""
