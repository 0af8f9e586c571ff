"""A user's function as a system."""

import asyncio
import inspect
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage

from synergy.comparison.answers import read_answer
from synergy.comparison.attempt import Attempt, Reply, System
from synergy.errors import InputError, SynergyError
from synergy.plugins import references


def load(reference: str) -> Callable[..., Any]:
    function = references.load(reference, Path.cwd(), "systems")
    if not callable(function):
        raise InputError(f"{reference} is not a function.")
    return function  # type: ignore[no-any-return]


def adapt(function: Callable[..., Any]) -> tuple[str, System]:
    name = getattr(function, "__name__", type(function).__name__)
    try:
        inspect.signature(function).bind("task", "model")
    except (TypeError, ValueError):
        raise InputError(f"The system {name} must be a function of (task, model).") from None

    async def system(attempt: Attempt) -> Reply:
        loop, over = asyncio.get_running_loop(), threading.Event()

        async def model(
            prompt: str,
            *,
            system: str = "",
            temperature: float = attempt.temperature,
            max_tokens: int = attempt.report_length,
        ) -> str:
            if not isinstance(prompt, str):
                raise TypeError(f"model() takes the prompt as text, not {type(prompt).__name__}")
            opening: list[BaseMessage] = [SystemMessage(system)] if system else []
            messages: list[BaseMessage] = [*opening, HumanMessage(prompt)]
            return await attempt.model.write("reply", messages, max_tokens, temperature)

        def blocking(*args: Any, **options: Any) -> str:
            if over.is_set():
                raise SynergyError("This answer is no longer waited for.")
            return asyncio.run_coroutine_threadsafe(model(*args, **options), loop).result()

        # A copy, so that what one system does to the task no other sees.
        task = attempt.task.model_copy(deep=True)
        # Not the loop's own pool: the model's client needs that, and would wait for ever.
        pool = ThreadPoolExecutor(1)
        try:
            if inspect.iscoroutinefunction(function):
                returned = await function(task, model)
            else:
                returned = await loop.run_in_executor(pool, function, task, blocking)
        except (SystemExit, KeyboardInterrupt) as error:  # Either would stop the event loop.
            raise RuntimeError(f"{name} raised {type(error).__name__}") from error
        finally:
            over.set()
            pool.shutdown(wait=False)
        if not isinstance(returned, str | int | float):
            raise TypeError(f"{name} returned {type(returned).__name__}, not text")
        text = str(returned).encode(errors="replace").decode()
        answer = None if task.open_ended and not task.options else read_answer(text, task.options)
        return Reply(text, answer, attempt.inputs.sources)

    return name, system
