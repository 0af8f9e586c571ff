"""A user's function, class or runnable as a member."""

import asyncio
import inspect
import json
from collections.abc import Mapping
from functools import partial
from typing import Any

from pydantic_core import to_json

from synergy.desk import Desk
from synergy.errors import HangError, InputError, PluginError
from synergy.members.desks import AsyncDesk, SyncDesk
from synergy.members.link import Link
from synergy.members.runnables import from_runnable, is_runnable
from synergy.models.shapes import describe
from synergy.plugins.guard import Guard, is_async
from synergy.plugins.references import check_signature
from synergy.records import is_too_deep
from synergy.records.turns import Assignment, Contribution
from synergy.text.sentences import sentences

_MOST_PROSE = 50_000
_MOST_IN_ALL = 2_000_000
_FIELDS = ("response", "beliefs", "future_work", "messages", "state", "challenges", "withdraws")


class PythonMember:
    def __init__(self, code: Any, options: Mapping[str, Any], guard: Guard) -> None:
        """Raises InputError if the code cannot take a turn."""
        self._code = from_runnable(code) if is_runnable(code) else code
        self._options, self._guard, self._making = options, guard, asyncio.Lock()
        self._made: Any = None
        if inspect.isclass(code):
            check_signature(code, **options)
            if not inspect.isfunction(method := getattr(code, "contribute", None)):
                raise InputError(f"{code.__name__} needs a method contribute(assignment, desk).")
            check_signature(method, "self", "assignment", "desk")
        else:
            function = getattr(self._code, "contribute", self._code)
            check_signature(function, "assignment", "desk", **options)

    async def contribute(self, assignment: Assignment, desk: Desk) -> Contribution:
        try:
            made = await self.instance()
            function = getattr(made, "contribute", made)
            if self._options and not inspect.isclass(self._code):
                function = partial(function, **self._options)
            link = Link(desk, self._guard)
            own = AsyncDesk(link) if is_async(function) else SyncDesk(link)
            returned = await link.run(function, assignment, own)
            return as_contribution(_as_json(returned) if assignment.output_schema else returned)
        except HangError:
            self._made = None  # The instance may be stuck half-way.
            raise

    def has(self, method: str) -> bool:
        return callable(getattr(self._code, method, None))

    async def call(self, method: str, *args: object) -> Any:
        """One of the code's optional methods. None if it lacks it."""
        if not self.has(method):
            return None
        return await self._guard.call(getattr(await self.instance(), method), *args)

    async def instance(self) -> Any:
        async with self._making:
            if self._made is None:
                self._made = await self._make()
            return self._made

    async def _make(self) -> Any:
        if inspect.isclass(self._code):
            return await self._guard.call(partial(self._code, **self._options))
        return self._code


def _as_json(returned: object) -> object:
    """Where the reply has a schema, what is not text or a Contribution is the value itself."""
    if isinstance(returned, str | Contribution):
        return returned
    try:
        return to_json(returned, by_alias=True).decode()
    except ValueError as error:
        raise PluginError(f"It returned {_shown(returned)}, which is not JSON.") from error


def as_contribution(returned: object) -> Contribution:
    if isinstance(returned, Contribution):
        returned = {field: getattr(returned, field) for field in _FIELDS}
    elif isinstance(returned, str):
        returned = {"response": returned}
    if not isinstance(returned, dict):
        raise PluginError(f"It returned {_shown(returned)}, not text, a dict or a Contribution.")
    if unknown := [key for key in returned if key not in _FIELDS]:
        raise PluginError(f"Its reply has the key {unknown[0]!r:.40}. Use {', '.join(_FIELDS)}.")
    try:
        return storable(Contribution.model_validate({"response": ""} | returned))
    except (TypeError, ValueError) as error:
        problem = describe(error) if isinstance(error, ValueError) else str(error)
        raise PluginError(f"Its reply is malformed: {problem}") from error


def storable(said: Contribution) -> Contribution:
    """A copy as the journal will have it."""
    if is_too_deep(said.state):
        raise PluginError("Its state is nested too deeply.")
    text = json.dumps(said.model_dump(), ensure_ascii=False, allow_nan=False)
    prose = [said.response, said.beliefs.own, *said.beliefs.colleagues.values(), *said.future_work]
    if len(text) > _MOST_IN_ALL or sum(map(len, prose)) > _MOST_PROSE:
        raise PluginError(
            f"Its reply is too long. The limits are {_MOST_PROSE:,} characters of prose, "
            f"and {_MOST_IN_ALL:,} with state and messages."
        )
    if not (sentences(said.response) or said.messages or said.holds is not None):
        raise PluginError("Its reply is empty.")
    return Contribution.model_validate(json.loads(text.encode(errors="replace")))


def _shown(value: object) -> str:
    plain = value is None or isinstance(value, int | float)
    return repr(value) if plain else f"a {type(value).__name__}"
