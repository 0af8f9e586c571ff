"""A LangChain runnable or a LangGraph graph as a member."""

import uuid
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from synergy.errors import InputError, PluginError
from synergy.journal.events import Called
from synergy.members.desks import AsyncDesk
from synergy.models import prices
from synergy.records.turns import MAKING, Assignment

_TASK = ("task", "question", "query")
_BRIEFING = ("briefing", "context")
_OUTPUTS = ("response", "output", "answer", "result")


def is_runnable(value: object) -> bool:
    return not isinstance(value, type) and hasattr(value, "ainvoke")


def from_runnable(
    runnable: Any,
    *,
    input: Callable[[Assignment], Any] | None = None,
    output: Callable[[Any], Any] | None = None,
) -> Callable[[Assignment, AsyncDesk], Awaitable[Any]]:
    """Make a member of a LangChain runnable or a compiled LangGraph graph.

    Args:
        runnable: Anything with `ainvoke`. Its config has the desk, in `["configurable"]["desk"]`.
        input: Makes what the runnable takes from the assignment. None gives it the briefing and the
            task.
        output: Makes a reply of what it gives. None takes its text, its last message, or its
            `response`, `output`, `answer` or `result`.
    """
    if not is_runnable(runnable):
        raise InputError(f"A {type(runnable).__name__} is not a runnable. Compile a graph first.")

    async def member(assignment: Assignment, desk: AsyncDesk) -> Any:
        from langchain_core.callbacks import UsageMetadataCallbackHandler

        link, usage = desk._link, UsageMetadataCallbackHandler()
        # A graph with a checkpointer needs a thread, and each try at a turn must start afresh.
        thread = str(uuid.uuid4())
        config = {"callbacks": [usage], "configurable": {"desk": desk, "thread_id": thread}}
        given = input(assignment) if input else _input(runnable, assignment)
        try:
            made = await runnable.ainvoke(given, config)
            is_typed = assignment.output_schema and not (output or hasattr(made, "content"))
            return _typed(made) if is_typed else (output or _output)(made)
        finally:
            for model, used in usage.usage_metadata.items():
                link.record(
                    Called(
                        model=model,
                        purpose="runnable",
                        prompt_tokens=used["input_tokens"],
                        completion_tokens=used["output_tokens"],
                        cost=prices.listed(model, used["input_tokens"], used["output_tokens"]),
                        seconds=0,
                    )
                )

    return member


def _input(runnable: Any, assignment: Assignment) -> Any:
    """Text or, if it takes a dict, the keys that it knows."""
    task = assignment.task if assignment.kind in MAKING else assignment.topic
    prompt = f"{assignment.briefing.text}\n\nYour task: {task}"
    if (keys := _keys(runnable)) in ([], ["root"], ["__root__"]):
        return prompt
    known: dict[str, Any] = dict.fromkeys(_TASK, task)
    known |= dict.fromkeys(_BRIEFING, assignment.briefing.text)
    known |= {"input": prompt, "messages": [{"role": "user", "content": prompt}]}
    if found := {key: known[key] for key in keys if key in known}:
        return found
    if keys[1:]:
        raise PluginError(f"It takes {', '.join(keys)}. Give from_runnable an `input` function.")
    return {keys[0]: prompt}


def _keys(runnable: Any) -> list[str]:
    # Before Python 3.12, pydantic cannot give the schema of a graph's typing.TypedDict.
    if builder := getattr(runnable, "builder", None):
        return list(builder.schemas[builder.input_schema])
    schema = runnable.get_input_jsonschema()
    schema = schema.get("$defs", {}).get(schema.get("$ref", "").rpartition("/")[2], schema)
    return list(schema.get("properties", {}))


def _typed(value: Any) -> Any:
    """What `with_structured_output` or an agent's `response_format` gives."""
    if isinstance(value, Mapping) and "messages" in value:
        return value.get("structured_response") or _output(value["messages"][-1])
    return value


def _output(value: Any) -> Any:
    if isinstance(value, Mapping):
        if key := next((key for key in _OUTPUTS if value.get(key)), None):
            parts = {part: value[part] for part in ("beliefs", "future_work") if value.get(part)}
            return {"response": _output(value[key]), **parts}
        if not value.get("messages"):
            keys = ", ".join(map(str, value))
            raise PluginError(f"It gave {keys}. Give from_runnable an `output` function.")
        value = value["messages"][-1]
        if isinstance(value, Mapping | tuple):
            return value.get("content") if isinstance(value, Mapping) else value[-1]
    return str(value.text) if hasattr(value, "content") else value
