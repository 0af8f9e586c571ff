"""Whether the model, the stores and the keys work, and how to mend each that does not."""

import secrets
import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import aclosing, closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

from langchain_core.messages import HumanMessage

from synergy import network
from synergy.api.blocking import finish
from synergy.api.profiles import open_gateway
from synergy.errors import ContextOverflowError, InputError, LogicError, SynergyError
from synergy.files import explained, sqlite_fault
from synergy.journal.opening import open_journal
from synergy.knowledge.stores.embedded import Embedded
from synergy.libraries import load_fault, loading
from synergy.logic.sandbox import Sandbox
from synergy.models import engine, judges, prices, weights
from synergy.models.calls import Completion, Request
from synergy.models.embedder import chosen_embedder
from synergy.models.gateway import Gateway
from synergy.models.shapes import json_object, one_of
from synergy.records import Record, dollars
from synergy.retrieval.index import Index
from synergy.retrieval.library import read_library
from synergy.retrieval.web import WebSearch
from synergy.settings import Settings
from synergy.text.words import estimate_tokens
from synergy.workers.queue import client, outdated_workers, workers

_LITTLE = 500_000_000


class Check(Record):
    name: str
    status: Literal["ok", "warning", "failed"]
    detail: str
    """For what is not ok, it says what to do."""


class _WarningError(Exception):
    pass


def examine(settings: Settings) -> Iterator[Check]:
    """Only the services that the settings name are called."""
    checks: list[tuple[str, object, Callable[[Settings], str]]] = [
        ("workspace", True, _workspace),
        ("journal", True, _journal),
        ("workers", settings.database_url, _workers),
        ("index", True, _index),
        ("neo4j", settings.neo4j_uri, _neo4j),
        ("graph", True, _graph),
        ("tables", True, _tables),
        ("solver", True, _solver),
        ("encoders", True, _encoders),
        ("engine", (settings.model or "local").partition(":")[0] == "local", _engine),
        ("model", True, _model),
        ("web search", settings.tavily_api_key, _web),
        ("registry", settings.registry or settings.seed, _registry),
    ]
    for name, _, check in (row for row in checks if row[1]):
        if check is _model:
            yield from _model_checks(settings)
        else:
            yield _checked(name, check, settings)


def _checked(name: str, check: Callable[[Settings], str], settings: Settings) -> Check:
    found = partial(Check, name=name)
    try:
        return found(status="ok", detail=check(settings))
    except _WarningError as warning:
        return found(status="warning", detail=str(warning))
    except (SynergyError, OSError) as error:
        return found(status="failed", detail=explained(error))
    except ImportError as error:
        return found(status="failed", detail=load_fault(error.name or "a library", error))


def _workspace(settings: Settings) -> str:
    home = settings.home
    try:
        home.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=home, buffering=0) as file:
            file.write(b"?")
    except OSError as error:
        mend = "Mend that, or set SYNERGY_HOME to another folder."
        raise InputError(f"Cannot write in {home}: {error.strerror}. {mend}") from error
    if (free := shutil.disk_usage(home).free) < _LITTLE:
        raise _WarningError(f"Only {free // 10**6} MB are free at {home}. Free some space.")
    return f"{home}, with {free / 10**9:.0f} GB free."


def _journal(settings: Settings) -> str:
    journal = open_journal(settings)
    if not settings.database_url:
        _check_file(settings.home / "journal.sqlite", "Restore it from a backup.")
    return f"{len(journal.runs()):,} runs in {journal.where}."


def _workers(settings: Settings) -> str:
    with client(settings) as queue:
        waiting = len(queue.list_workflows(status="ENQUEUED", load_input=False))
    if not (alive := workers(settings)):
        raise _WarningError(f"None is running, and {waiting} jobs wait. Start `synergy worker`.")
    if outdated := outdated_workers(settings):
        raise _WarningError(f"{outdated[0]} is of another version, and takes no new job. Stop it.")
    return f"{len(alive)} running, and {waiting} jobs waiting."


def _index(settings: Settings) -> str:
    index, library = Index(settings), read_library(settings.home)
    mend = f"Delete {index.catalog.folder}, and the index is made again from the files."
    _check_file(index.catalog.folder / "catalog.sqlite", mend)
    index.vectors.catch_up()
    if gone := [path for path in library.owners if not Path(path).exists()]:
        raise _WarningError(f"{gone[0]} is gone. Put it back, or `synergy forget` it.")
    kind = "on the Chroma server" if settings.chroma_url else "embedded"
    return f"{len(index.catalog.shelved()):,} passages, {kind}."


def _neo4j(settings: Settings) -> str:
    from synergy.knowledge.stores.server import Server

    Server(settings).close()
    return "It takes the login, and has Synergy's indexes."


def _graph(settings: Settings) -> str:
    Embedded().close()
    return "ladybug starts."


def _tables(settings: Settings) -> str:
    with loading("duckdb"):
        import duckdb

    duckdb.connect().close()
    return "DuckDB starts."


def _solver(settings: Settings) -> str:
    with closing(Sandbox()) as sandbox:
        try:
            sandbox.request("check", "p.")
        except LogicError as error:
            raise InputError("clingo does not start. Install Synergy again.") from error
    return "clingo starts."


def _encoders(settings: Settings) -> str:
    embedder = chosen_embedder(settings)
    embedder.embed(["a test"])
    judges.load()
    return f"{embedder.name} and the two judges load."


def _engine(settings: Settings) -> str:
    engine.library()
    return "llama.cpp loads."


def _model_checks(settings: Settings) -> Iterator[Check]:
    """What a run needs of the model. One that does not answer is asked no more."""
    yield (first := _checked("model", _model, settings))
    if first.status == "ok" and not (model := Gateway.plain(settings)).endpoint.is_local:
        if model.profile.calls_tools:
            yield _checked("tool call", _tool_call, settings)
        yield _checked("context", _context, settings)
        yield _checked("price", _price, settings)


def _asked(settings: Settings, text: str, **how: Any) -> Completion:
    async def call() -> Completion:
        request = Request(messages=(HumanMessage(text),), max_tokens=500, temperature=0, **how)
        async with aclosing(Gateway.plain(replace(settings, cache=False))) as model:
            return await model.call("check", request)

    return finish(call())


def _model(settings: Settings) -> str:
    endpoint = Gateway.plain(settings).endpoint
    name = endpoint.model
    if endpoint.is_local and not weights.at_hand(name.partition(":")[2], settings):
        raise _WarningError(f"{name} is not here yet. The first run downloads it.")
    shape = one_of("Choice", "answer", ["yes", "no"])
    asked = 'Is the sea wet? Reply in JSON with the "answer".'
    reply = _asked(settings, asked, json_schema=shape.model_json_schema())
    try:
        shape.model_validate(json_object(reply.text))
    except ValueError:
        raise _WarningError(f"{name} gave no JSON that fits. Try a stronger model.") from None
    return f"{name} answers, in JSON."


def _tool_call(settings: Settings) -> str:
    port = {"type": "object", "properties": {"port": {"type": "string"}}, "required": ["port"]}
    tool = {"name": "tide", "description": "Today's high tide at a port.", "parameters": port}
    reply = _asked(settings, "When is high tide at Oban today? Use the tool.", tools=(tool,))
    if not any(call.name == "tide" and "port" in (call.arguments or {}) for call in reply.calls):
        raise _WarningError("It did not call a tool when asked. Use --profile small.")
    return "It calls a tool."


def _context(settings: Settings) -> str:
    """A server that cuts a prompt silently loses its start."""
    tokens, code = 3 * Gateway.plain(settings).profile.briefing_tokens, secrets.token_hex(3)
    filler = "The ferry leaves the port in the morning and comes back at night.\n"
    text = f"The code is {code}.\n{filler * (tokens // estimate_tokens(filler))}What is the code?"
    with suppress(ContextOverflowError):
        if code in _asked(settings, text).text:
            return f"It reads a prompt of about {tokens:,} tokens."
    raise _WarningError(
        f"It cannot read a prompt of about {tokens:,} tokens, which a turn may need. Give the "
        "server a larger context. For Ollama, use ollama:NAME or set OLLAMA_CONTEXT_LENGTH."
    )


def _price(settings: Settings) -> str:
    client = Gateway.plain(settings).endpoint.client
    read, written = prices.cost(client, 1000, 0), prices.cost(client, 0, 1000)
    if read is None or written is None:
        return "Unknown, so runs show no cost and --max-cost is refused."
    return f"{dollars(1000 * read)} a million tokens in, and {dollars(1000 * written)} out."


def _web(settings: Settings) -> str:
    web = WebSearch(settings, open_gateway("local", settings))
    if finish(web.fetch("weather")) is None:
        raise InputError(f"{web.notes[-1]} Correct TAVILY_API_KEY, or unset it.")
    return "Tavily takes the key. That cost one search."


def _registry(settings: Settings) -> str:
    network.check_installed()
    from synergy.api.network import credits

    found = credits(settings, None, None)
    return f"It knows you as {found.address}, with {found.balance:,} credits."


def _check_file(file: Path, mend: str) -> None:
    try:
        if file.exists():
            with closing(sqlite3.connect(file, timeout=30)) as db:
                if db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                    raise sqlite3.DatabaseError("its pages are malformed")
    except sqlite3.Error as error:
        raise InputError(sqlite_fault(error, file, mend)) from error
