"""Calls to one model on a run's account: limits, the cache, validation and repair."""

import copy
import hashlib
import json
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self, TypeVar, cast

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage
from pydantic import ValidationError

from synergy.errors import BadReplyError, ContextOverflowError
from synergy.files import write_text
from synergy.journal.account import Account
from synergy.journal.events import Called
from synergy.models import prices, profiles
from synergy.models.budget import reserved
from synergy.models.calls import Completion, Request
from synergy.models.endpoint import Endpoint
from synergy.models.shapes import Shape, describe, json_object, one_of
from synergy.models.streaming import audience
from synergy.postgres import database
from synergy.prompts import render
from synergy.records import content_id
from synergy.settings import ProfileName, Settings
from synergy.text.sentences import without_unfinished
from synergy.text.words import estimate_tokens, words
from synergy.tracing import Attributes, span

_CACHE_FORMAT = "v1"


class ResponseCache:
    """Replies by their whole request. It is in Postgres if there is one, for all workers."""

    def __init__(self, settings: Settings) -> None:
        self._folder = settings.home / "cache" / _CACHE_FORMAT
        self._database = database(settings.database_url) if settings.database_url else None

    def get(self, request: object) -> Completion | None:
        try:
            if not self._database:
                return Completion.model_validate_json((self._folder / _key(request)).read_bytes())
            query = "SELECT reply FROM synergy.replies WHERE request = %s"
            rows = self._database.rows(query, _key(request))
            return Completion.model_validate_json(rows[0][0]) if rows else None
        except (OSError, ValidationError):
            return None

    def keep(self, request: object, completion: Completion) -> Completion:
        """Of two equal requests made at once the first reply stands, as a repeat will find it."""
        if self._database:
            query = "INSERT INTO synergy.replies VALUES (%s, %s) ON CONFLICT DO NOTHING"
            self._database.rows(query, _key(request), completion.model_dump_json())
        if earlier := self.get(request):
            return earlier
        write_text(self._folder / _key(request), completion.model_dump_json())
        return completion


def _key(request: object) -> str:
    return hashlib.sha256(json.dumps(request).encode()).hexdigest()


ATTEMPTS = 3
_WATCHED = ("response", "draft", "prompt")
"""The calls in which a member writes."""

S = TypeVar("S", bound=Shape)
P = TypeVar("P")

Parts = Mapping[type, object]
"""What fills each seam, by the seam's protocol."""
OpenGateway = Callable[[str, Settings, Account], "Gateway"]
"""The factory that `api` hands down. Its gateways come with the parts of their profile."""


class Gateway:
    def __init__(
        self, model: str, settings: Settings, account: Account, parts: Mapping[ProfileName, Parts]
    ) -> None:
        self.endpoint = Endpoint(model, settings)
        name = self.endpoint.model
        if account.model:  # A role's own model, or any in a run of format 1, has its usual one.
            self.profile = profiles.PROFILES[account.profiles.get(name) or profiles.usual(name)]
        else:
            self.profile = profiles.PROFILES[profiles.chosen(name, settings)]
        self._parts = parts
        self._cache = ResponseCache(settings) if settings.cache else None
        self._settings = settings
        self.account = account
        self._drawn: Counter[str] = Counter()

    @classmethod
    def plain(cls, settings: Settings) -> Self:
        """The model of the settings, for bare calls: it has no parts, and no journal."""
        return cls(settings.model or "local", settings, Account(""), {})

    def part(self, seam: type[P]) -> P:
        """What does this step for a model of this profile. `api/profiles.py` lists them."""
        return cast(P, self._parts[self.profile.name][seam])

    def on_account(self, account: Account) -> Self:
        """The same connection, with its calls recorded on another account."""
        other = copy.copy(self)
        other.account, other._drawn = account, Counter()
        return other

    async def aclose(self) -> None:
        await self.endpoint.close()

    async def write(
        self,
        purpose: str,
        messages: Sequence[BaseMessage],
        max_tokens: int,
        temperature: float = 0.2,
    ) -> str:
        """Prose. Small models reason better outside JSON. A sentence cut by the cap is dropped.

        If the last message is the assistant's, the local model goes on from it.
        """
        begun = messages[-1].text if isinstance(messages[-1], AIMessage) else ""
        for attempt in range(ATTEMPTS):
            request = Request(
                messages=tuple(messages),
                max_tokens=max_tokens,
                temperature=max(temperature, min(1, temperature + 0.3 * attempt)),
            )
            reply = await self.call(purpose, request)
            if text := self._whole(reply.text.removeprefix(begun), reply, purpose, begun):
                return text
        raise BadReplyError(f"{self.endpoint.model} gave an empty {purpose} {ATTEMPTS} times.")

    async def act(
        self,
        purpose: str,
        messages: Sequence[BaseMessage],
        tools: Sequence[dict[str, Any]],
        max_tokens: int,
        *,
        must_answer: bool = False,
        whole: bool = False,
    ) -> Completion:
        """Calls to some of the tools, or else prose. With `whole`, a cut-off one gets more room."""
        fault = "an empty"
        for attempt in range(ATTEMPTS):
            request = Request(
                messages=tuple(messages),
                max_tokens=max_tokens * (1 + attempt * whole),
                temperature=0.2 + 0.3 * attempt,
                tools=tuple(tools),
                must_answer=must_answer,
            )
            reply = await self.call(purpose, request)
            if not self.endpoint.takes_tools:
                self.account.note(
                    f"{self.endpoint.model} takes no tools, so members answered without them. "
                    "With --profile small, code calls them."
                )
            if reply.calls and not must_answer:
                return reply
            if whole and reply.cut_short:
                fault = "too long a"
            elif text := reply.text if whole else self._whole(reply.text, reply, purpose):
                return reply.model_copy(update={"text": text, "calls": ()})
        raise BadReplyError(f"{self.endpoint.model} gave {fault} {purpose} {ATTEMPTS} times.")

    def _whole(self, text: str, reply: Completion, purpose: str, begun: str = "") -> str:
        """Empty if it has no words. Of a reply that was begun for it, only the start is wanted."""
        text = without_unfinished(text) if reply.cut_short else text
        if not words(text):
            return ""
        if reply.cut_short and not begun and self.account.model:  # A comparison counts its own.
            end = " ".join(text.split()[-8:])
            self.account.note(f'A {purpose} was cut off at its limit of tokens, after "{end}"')
        return text.strip()

    async def fill(
        self,
        purpose: str,
        messages: Sequence[BaseMessage],
        shape: type[S],
        max_tokens: int,
        *,
        check: Callable[[S], object] | None = None,
        grammar: str | None = None,
        temperature: float = 0,
        read: Callable[[str], object] = json_object,
    ) -> S:
        """A validated record. `check` raises ValueError with a reason that the model is shown."""
        conversation, problem, malformed = tuple(messages), "", False
        for attempt in range(ATTEMPTS):
            request = Request(
                messages=conversation,
                max_tokens=max_tokens * (attempt + 1),
                temperature=max(temperature, 0.4 * attempt),
                json_schema=shape.model_json_schema(),
                grammar=grammar,
            )
            reply = await self.call(purpose, request)
            try:
                value = shape.model_validate(read(reply.text))
            except ValueError as error:
                problem, malformed = describe(error), True
                self.endpoint.schema_in_prompt |= not self.endpoint.is_local
            else:
                try:
                    if check:
                        check(value)
                except ValueError as error:
                    problem = describe(error)
                else:
                    if malformed:
                        self.account.note(f"A malformed {purpose} reply was repaired: {problem}")
                    return value
            feedback = render("repair", problem=problem)
            said = reply.text[:600] if malformed else reply.text
            conversation = (*messages, AIMessage(said or "{}"), HumanMessage(feedback))
        raise BadReplyError(f"No valid {purpose} reply in {ATTEMPTS} attempts: {problem}")

    async def choose(
        self, purpose: str, messages: Sequence[BaseMessage], options: Sequence[str]
    ) -> str:
        *before, prompt = messages
        asked = [*before, HumanMessage(f"{prompt.text}\n{render('choose', options=options)}")]
        cap = 20 + max(map(len, options))
        reply = await self.fill(purpose, asked, one_of("Choice", "answer", list(options)), cap)
        return str(reply.model_dump()["answer"])

    async def call(self, purpose: str, request: Request) -> Completion:
        """One reply as it comes, with room for thought. A refusal is raised."""
        if request.temperature > 0:
            # Asking again draws another sample, which the cache must keep apart from the first.
            drawn = content_id(request.model_dump())
            request = request.model_copy(update={"sample": self._drawn[drawn]})
            self._drawn[drawn] += 1
        key = (self.endpoint.identity, request.model_dump())
        cached = self._cache.get(key) if self._cache else None
        if cached and cached.cut_short and not (cached.text or self.endpoint.is_local):
            cached = None  # Thought had left it no room.
        if cached:
            reply = await self._recorded(purpose, request, cached)
        else:
            reply = await self._with_room(purpose, request)
        if reply.refusal:
            said = " ".join(reply.refusal.split())[:300].rstrip(".")
            raise BadReplyError(f"{self.endpoint.model} refused to give a {purpose}: {said}.")
        if 256 <= reply.prompt_tokens < request.text_tokens / 2:  # Not all servers count tools.
            raise ContextOverflowError(f"{self.endpoint.model} read under half of the prompt.")
        return self._cache.keep(key, reply) if self._cache and not cached else reply

    async def _with_room(self, purpose: str, request: Request) -> Completion:
        """A reply that is cut off well short of its own cap has lost the rest to thought."""
        await self.endpoint.connect()
        while True:
            room = self.endpoint.room
            roomy = request.model_copy(update={"max_tokens": request.max_tokens + room})
            reply = await self._recorded(purpose, roomy)
            if reply.thought_tokens:
                self.endpoint.make_room(0)
            seen = estimate_tokens(reply.text + "".join(str(c.arguments) for c in reply.calls))
            is_starved = seen < request.max_tokens / 2 or reply.thought_tokens > room
            if not (reply.cut_short and is_starved and self.endpoint.make_room(room)):
                return reply

    async def _recorded(
        self, purpose: str, request: Request, cached: Completion | None = None
    ) -> Completion:
        about: Attributes = {
            "gen_ai.operation.name": "chat",
            "gen_ai.request.model": self.endpoint.model,
            "synergy.purpose": purpose,
            "synergy.cached": cached is not None,
        }
        with span(self._settings, f"chat {self.endpoint.model}", about):
            reply = cached or await self._within_limits(purpose, request)
            about["gen_ai.usage.input_tokens"] = reply.prompt_tokens
            about["gen_ai.usage.output_tokens"] = reply.completion_tokens
        used = reply.prompt_tokens, reply.completion_tokens
        cache = reply.reused_tokens, reply.stored_tokens
        self.account.record(
            Called(
                model=self.endpoint.model,
                purpose=purpose,
                prompt_tokens=reply.prompt_tokens,
                completion_tokens=reply.completion_tokens,
                reused_tokens=reply.reused_tokens,
                thought_tokens=reply.thought_tokens,
                cost=None if cached else prices.cost(self.endpoint.client, *used, *cache),
                seconds=reply.seconds,
                cached=cached is not None,
                cut_short=reply.cut_short,
            )
        )
        return reply

    async def _within_limits(self, purpose: str, request: Request) -> Completion:
        show = audience() if purpose in _WATCHED and not request.json_schema else None
        async with reserved(self.account.payer, request, self.endpoint):
            start = time.monotonic()
            try:
                reply = await self.endpoint.complete(request, show)
            finally:
                if show:
                    show(None)
        return reply.model_copy(update={"seconds": round(time.monotonic() - start, 3)})
