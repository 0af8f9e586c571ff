"""A Python function, or a LangChain tool, as a tool."""

import inspect
import re
import sys
import unicodedata
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from copy import deepcopy
from functools import partial
from itertools import islice
from types import SimpleNamespace
from typing import Annotated, Any, Protocol, TypeVar, get_type_hints
from weakref import WeakKeyDictionary

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model
from pydantic.fields import FieldInfo

from synergy.errors import HangError, InputError, PluginError, ToolError
from synergy.models.shapes import describe
from synergy.plugins.guard import explained
from synergy.tools import Tool
from synergy.tools.results import as_text, one_line

F = TypeVar("F")
MOST_ITEMS = 1000

_Call = Callable[[dict[str, Any]], object]


class Caller(Protocol):
    """Runs a tool's code: a guard, for a user's."""

    async def call(self, function: Callable[..., Any], *args: Any) -> Any: ...


_METHODS: WeakKeyDictionary[Any, tuple[type[BaseModel], dict[str, Any]]] = WeakKeyDictionary()
"""The arguments of each, since every turn binds the built-in tools to its own desk."""


def side_effects(function: F) -> F:
    """Marks a tool as one that changes something outside the run.

    Args:
        function: A function, a method or a LangChain tool. Its calls then wait for approval.
    """
    # A bound method and a LangChain tool both refuse setattr.
    vars(function)["side_effects"] = True
    return function


def function_tool(function: object, guard: Caller, *, side_effects: bool | None = None) -> Tool:
    langchain = sys.modules.get("langchain_core.tools.base")
    if langchain and inspect.isclass(function) and issubclass(function, langchain.BaseTool):
        function = _instance(function)
    is_langchain = langchain and isinstance(function, langchain.BaseTool)
    name, about, schema, call = (_from_langchain if is_langchain else _from_function)(function)

    async def run(arguments: dict[str, Any]) -> str:
        try:
            # Validators, generators and __str__ are the user's code too.
            return str(await guard.call(lambda: _text(call(arguments))))
        except HangError:
            raise
        except PluginError as error:
            raise ToolError(str(error)) from error

    return Tool(
        name=_safe(name),
        description=" ".join(re.split(r"\n\s*\n", about.strip())[0].split()),
        schema=schema,
        side_effects=_is_marked(function) if side_effects is None else side_effects,
        run=run,
    )


def _from_function(function: Any) -> tuple[str, str, dict[str, Any], _Call]:
    inner, bound = function, set[str]()
    while isinstance(inner, partial):
        bound.update(inner.keywords)
        inner = inner.func
    name = getattr(function, "__name__", None) or getattr(inner, "__name__", type(inner).__name__)
    if not callable(function) or inspect.isclass(inner):
        raise InputError(f"{name} cannot be a tool: it is not a function.")
    code = inspect.unwrap(inner)
    if not inspect.isroutine(code):
        code = inspect.unwrap(type(code).__call__)
    # What a partial has bound, such as a key, is not the model's to see or change.
    parameters = [p for p in _parameters(function, name) if p.name not in bound]
    method = getattr(function, "__func__", None) if inspect.isfunction(code) else None
    if not (described := method and _METHODS.get(method)):
        made = _model(name, parameters, getattr(code, "__globals__", {}))
        described = made, made.model_json_schema()
        if method:
            _METHODS[method] = described
    model, schema = described

    def call(arguments: dict[str, Any]) -> object:
        try:
            values = [value for _, value in model.model_validate(arguments)]
        except ValidationError as error:
            raise ToolError(f"Wrong arguments for {name}: {one_line(describe(error))}.") from None
        return function(**{p.name: value for p, value in zip(parameters, values, strict=True)})

    own = getattr(function, "__dict__", {}).get("__doc__")
    about = own or inner.__doc__ or (inspect.isfunction(code) and code.__doc__) or ""
    return name, about, deepcopy(schema), call


def _parameters(function: Callable[..., Any], name: str) -> list[inspect.Parameter]:
    try:
        every = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        raise InputError(f"{name} cannot be a tool: its signature cannot be read.") from None
    named = [p for p in every if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    if every and not named:
        raise InputError(f"{name} cannot be a tool: none of its parameters has a name of its own.")
    for parameter in named:
        if parameter.kind is parameter.POSITIONAL_ONLY:
            raise InputError(f"{name} cannot be a tool: {parameter.name} is positional-only.")
    return named


def _model(name: str, every: list[inspect.Parameter], scope: dict[str, Any]) -> type[BaseModel]:
    fields: dict[str, Any] = {}
    for number, parameter in enumerate(every):
        try:
            # Under its own name, `_x` or `schema` would clash with pydantic's.
            field = fields[f"field{number}"] = _field(parameter, scope)
            create_model("Arguments", field=field).model_json_schema()
        except Exception as error:
            fault = f"is unknown ({error})" if isinstance(error, NameError) else "has no JSON form"
            raise InputError(
                f"{name} cannot be a tool: the type of {parameter.name} {fault}."
            ) from error
    return create_model("Arguments", __config__=ConfigDict(extra="forbid"), **fields)


def _field(parameter: inspect.Parameter, scope: dict[str, Any]) -> Any:
    written = Any if parameter.annotation is parameter.empty else parameter.annotation
    # One at a time, since the return type may be imported only for type checkers.
    holder = SimpleNamespace(__annotations__={"it": written})
    kind = get_type_hints(holder, scope, include_extras=True)["it"]
    default, alias = parameter.default, Field(alias=parameter.name)
    if default is parameter.empty:
        return Annotated[kind, alias]
    if isinstance(default, FieldInfo):
        return Annotated[kind, default, alias]
    if isinstance(default, str | int | float | None):
        return Annotated[kind, alias], default
    # A plain default would be copied, and would have to be JSON.
    return Annotated[kind, alias], Field(default_factory=lambda: default)


def _instance(kind: Any) -> object:
    try:
        return kind()
    except Exception as error:  # Its text may quote a key.
        raise InputError(
            f"{kind.__name__} cannot be made with no arguments ({type(error).__name__}). "
            "Make it in a file of your own, and name that object."
        ) from error


def _from_langchain(tool: Any) -> tuple[str, str, dict[str, Any], _Call]:
    from langchain_core.tools import BaseTool, InjectedToolCallId
    from langchain_core.utils.function_calling import convert_to_openai_tool
    from langsmith import tracing_context

    try:
        schema = convert_to_openai_tool(tool)["function"]["parameters"]
    except Exception as error:
        raise InputError(f"{tool.name} cannot be a tool: {explained(error)}.") from error

    fields = getattr(tool.args_schema, "model_fields", {}).values()
    marks = [mark for field in fields for mark in field.metadata]
    needs_id = any(m is InjectedToolCallId or isinstance(m, InjectedToolCallId) for m in marks)

    def given(arguments: dict[str, Any]) -> dict[str, Any]:
        whole = {"type": "tool_call", "id": uuid.uuid4().hex, "name": tool.name, "args": arguments}
        return whole if needs_id else arguments

    def call(arguments: dict[str, Any]) -> object:
        with tracing_context(enabled=False):
            return _content(tool.invoke(given(arguments)))

    async def call_async(arguments: dict[str, Any]) -> object:
        with tracing_context(enabled=False):
            return _content(await tool.ainvoke(given(arguments)))

    is_async = getattr(tool, "coroutine", type(tool)._arun is not BaseTool._arun)
    return tool.name, tool.description, schema, call_async if is_async else call


def _content(result: object) -> object:
    from langchain_core.messages import BaseMessage

    return str(result.text) if isinstance(result, BaseMessage) else result


def _is_marked(function: Any) -> bool:
    if (mark := getattr(function, "side_effects", None)) is not None:
        return bool(mark)
    wrapped = [getattr(function, name, None) for name in ("func", "coroutine", "__wrapped__")]
    own = getattr(type(function).__call__, "side_effects", False)
    return bool(own) or any(_is_marked(inner) for inner in wrapped if callable(inner))


def _safe(name: str) -> str:
    bare = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    return re.sub(r"[^A-Za-z0-9_-]+", "_", bare).strip("_")[:64] or "tool"


def _text(value: object) -> str | Awaitable[str]:
    if inspect.isawaitable(value) or isinstance(value, AsyncIterator):
        return _awaited(value)
    if isinstance(value, Iterator):
        value = _bounded(list(islice(value, MOST_ITEMS + 1)))
    return as_text(value)


async def _awaited(value: Awaitable[object] | AsyncIterator[object]) -> str:
    if not isinstance(value, AsyncIterator):
        text = _text(await value)
        return text if isinstance(text, str) else await text
    items = []
    async for item in value:
        items.append(item)
        if len(items) > MOST_ITEMS:
            break
    if inspect.isasyncgen(value):
        await value.aclose()
    return as_text(_bounded(items))


def _bounded(items: list[object]) -> list[object]:
    if len(items) <= MOST_ITEMS:
        return items
    return [*items[:MOST_ITEMS], f"[The tool was stopped after {MOST_ITEMS:,} items.]"]
