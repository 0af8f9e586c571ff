"""One reasoning loop serves plain and async steps."""

from collections.abc import Coroutine
from inspect import iscoroutine
from typing import Any, TypeVar

from synergy.errors import InputError

T = TypeVar("T")


async def done(result: Any) -> Any:
    return await result if iscoroutine(result) else result


def at_once(work: Coroutine[Any, Any, T], instead: str) -> T:
    """With no event loop, which would cost more than a plain cycle does."""
    try:
        work.send(None)
    except StopIteration as end:
        return end.value  # type: ignore[no-any-return]
    except RuntimeError as error:
        if "no running event loop" not in str(error):
            raise
    work.close()
    raise InputError(f"A step has to wait, as for the model. Use `await {instead}`.")
