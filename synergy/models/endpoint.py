"""One model on one server: what it has been found to take, and retries.

A schema that the server refuses or ignores goes in the prompt, and a refused `temperature` is
dropped. A model that thinks gets more tokens, and more again if thought still cuts its reply off.
"""

import asyncio
import json
import os
import re
from typing import Any
from urllib.parse import urlsplit

from synergy.errors import BadRequestError, ContextOverflowError, ModelError
from synergy.models import replies
from synergy.models.calls import Completion, Request
from synergy.models.clients import Options, client_for
from synergy.models.faults import Fault, read_fault
from synergy.models.pacing import wait_for_turn
from synergy.models.providers import checked_name
from synergy.models.sending import NoStreamError, on_lasting_loop, send
from synergy.models.streaming import Show
from synergy.prompts import render
from synergy.records import content_id
from synergy.settings import Settings

_PAUSES = (0.5, 1.0, 3.0)
_BUSY = (429, 503, 529)
_ROOMS = (4000, 16000, 32000)
"""For thought, on top of a reply's own cap."""

_TOO_LONG = re.compile(
    r"context.{0,20}(length|size|window)|too (long|many tokens)|exceeds.{0,40}tokens", re.I
)
_CAP_TOO_HIGH = re.compile(
    r"max\w*.?tokens.{0,40}(too large|>|less than|at most|exceeds the model)", re.I
)
_NAMED = {
    "stream": r"\bstream",
    "cache_control": "cach(e|ing)",
    "response_format": "response_format|schema|grammar|structured|output.?(config|format)",
    "temperature": "temperature",
    "max_tokens": "max_tokens",
    "tools": "support.{0,20}tool|tool.{0,40}(support|requires)",
    "tool_choice": "tool_choice",
}
"""How a server's refusal names each option."""
# Servers read <|im_end|> and its like as the end of a turn, even inside a quoted document.
_CONTROL_TOKEN = re.compile(r"<(?=[|｜]|/?s>|(?:start|end)_of_turn>|</?SYS>>)|\[(?=/?INST\])")


class Endpoint:
    def __init__(self, model: str, settings: Settings) -> None:
        self.model = checked_name(model, settings)
        self.client = client_for(self.model, settings)
        self.is_local = self.client.kind == "local"
        self._settings = settings
        self._chat: Any = None
        self._refused: set[str] = set()
        """Options by their names, and schemas by their ids."""
        self._highest_cap = 10**9
        self._thinks_aloud = False if self.client.parts_thought else None
        """Whether its text opens with thought. None until a reply has shown that."""
        self.room = 0
        """What is added to each cap, for thought."""
        self.uncounted = 0
        """The most tokens by which a prompt has been longer than we reckoned."""
        self.schema_in_prompt = False
        """Set once the server has ignored a schema."""

    @property
    def identity(self) -> tuple[str, str]:
        """What a cached reply must have come from."""
        if self.is_local and os.path.isfile(self.client.name):
            file = os.stat(self.client.name)
            return self.model, f"{file.st_size} {file.st_mtime_ns}"
        if given := self.client.given:
            return self.model, content_id(self.client.url, repr(given._identifying_params))
        return self.model, self._settings.quant if self.is_local else self.client.url

    @property
    def takes_tools(self) -> bool:
        return "tools" not in self._refused

    async def connect(self) -> None:
        if self._chat is None:
            chat = self.client.given or await asyncio.to_thread(self.client.open)
            self._chat, known = chat, chat.profile or {}
            self._highest_cap = known.get("max_output_tokens") or self._highest_cap
            if known.get("reasoning_output") and not self.is_local:
                self.make_room(0)
            may_loop = self.room and self.client.kind == "gemini"  # If it thinks at a low one.
            if self.client.given or may_loop or known.get("temperature") is False:
                self._refused.add("temperature")
            extras = getattr(chat, "additional_model_request_fields", None) or {}
            thinking = getattr(chat, "thinking", None) or extras.get("thinking")
            if isinstance(thinking, dict):
                self.room = max(self.room, thinking.get("budget_tokens", 0))

    async def close(self) -> None:
        self._chat = None
        await self.client.opened.aclose()

    def make_room(self, tried: int) -> bool:
        """Leaves thought more room than was tried. False if there is no more."""
        more = next((room for room in _ROOMS if room > tried), 0)
        if self.is_local or not more or tried >= self._highest_cap:
            return False
        self.room = max(self.room, more)
        return True

    async def complete(self, request: Request, show: Show | None = None) -> Completion:
        pauses = iter(_PAUSES)
        long_pauses = (4 * pause for pause in (*_PAUSES, *[2 * _PAUSES[-1]] * 2))
        while True:
            await self.connect()
            await wait_for_turn(self.model, self._settings)
            cap = min(request.max_tokens, self._highest_cap)
            request = request.model_copy(update={"max_tokens": cap})
            # A call beside this one may drop an option.
            options, shown = self._options(request), None if "stream" in self._refused else show
            try:
                return await self._send(request, options, shown)
            except NoStreamError:
                self._refused.add("stream")
                continue
            except NotImplementedError as error:
                fault = Fault(501, str(error) or "It does not support tools or a schema.")
            except Exception as error:
                fault = read_fault(error)
            if "output limit was reached" in fault.said:  # Thought took the whole cap.
                spent: dict[str, Any] = {
                    "prompt_tokens": request.prompt_tokens,
                    "completion_tokens": cap,
                }
                return Completion(text="", cut_short=True, thought_tokens=cap, **spent)
            if self._adapt(fault, request, [*options, *["stream"] * bool(shown)]):
                continue
            problem = self._passing(fault)
            if fault.is_unreachable and self.is_local:  # The command that served it may have ended.
                await self.close()
            if (pause := next(long_pauses if fault.status in _BUSY else pauses, None)) is None:
                raise ModelError(problem)
            await asyncio.sleep(max(pause, fault.wait))

    async def _send(self, request: Request, options: Options, show: Show | None) -> Completion:
        texts = [_CONTROL_TOKEN.sub(r"\g<0> ", message.text) for message in request.messages]
        if request.json_schema and (self.schema_in_prompt or "response_format" not in options):
            texts[-1] += "\n\n" + render("schema", schema=json.dumps(request.json_schema))
        pairs = zip(request.messages, texts, strict=True)
        messages = [replies.as_sent(message, text, self.model) for message, text in pairs]
        call = send(
            self.client.bound(self._chat, options, request),
            self.client.marked(messages, options),
            (lambda text: show(self._showable(text))) if show else None,
        )
        async with asyncio.timeout(self.client.timeout):
            reply = await (on_lasting_loop(call) if self.client.given else call)
        if show and self.client.provider and not replies.has_ended(reply):
            raise NoStreamError
        if replies.broke_off(reply):
            raise ValueError({"message": "The reply broke off with an error."})
        read = replies.read_reply(
            reply, request, self.model, bool(self._thinks_aloud), self._spoken
        )
        self.uncounted = max(self.uncounted, read.prompt_tokens - request.prompt_tokens)
        if self._spoken(reply.text) != reply.text:
            self._thinks_aloud = self._thinks_aloud or replies.OPENING not in reply.text
        elif self._thinks_aloud is None and not (request.json_schema or read.cut_short):
            self._thinks_aloud = False if read.text else None
        return read

    def _spoken(self, text: str) -> str:
        return replies.without_thought(text) if self.client.tags_thought else text

    def _showable(self, text: str) -> str:
        may_be_thought = self._thinks_aloud is not False and replies.CLOSING not in text
        is_a_tag = replies.OPENING.startswith(text.lstrip())
        return "" if may_be_thought or is_a_tag else self._spoken(text).strip()

    def _options(self, request: Request) -> Options:
        options: Options = {"max_tokens": request.max_tokens, "temperature": request.temperature}
        if self.client.caches_on_request:
            options["cache_control"] = {"type": "ephemeral"}
        if request.tools and self.takes_tools:
            options["tools"] = [{"type": "function", "function": tool} for tool in request.tools]
            options |= {"tool_choice": "none"} if request.must_answer else {}
        if (schema := request.json_schema) and content_id(schema) not in self._refused:
            wanted = {"name": schema["title"], "schema": schema, "strict": True}
            options["response_format"] = {"type": "json_schema", "json_schema": wanted}
        return {name: value for name, value in options.items() if name not in self._refused}

    def _adapt(self, fault: Fault, request: Request, sent: list[str]) -> bool:
        """Stop sending what the server names in its refusal."""
        if fault.status not in (200, 400, 413, 422, 500, 501):
            return False
        if _CAP_TOO_HIGH.search(fault.said) and request.max_tokens > 2000:
            self._highest_cap = request.max_tokens // 2
            return True
        if fault.status == 413 or _TOO_LONG.search(fault.said):
            raise ContextOverflowError(f"The prompt is too long for {self.model}.")
        for option in sent if fault.status != 200 else ():
            if re.search(_NAMED[option], fault.said, re.I):
                is_schema = option == "response_format"  # It may take the next one.
                self._refused.add(content_id(request.json_schema) if is_schema else option)
                return True
        return False

    def _passing(self, fault: Fault) -> str:
        """What went wrong, if another try may help. If not, it is raised."""
        where, status, said = self._where, fault.status, " ".join(fault.said.split())
        for secret in self.client.secrets:
            said = said.replace(secret, "***")
        said = said[:300].rstrip(".")
        if status is None:
            if fault.timed_out:
                return f"{where} did not answer in {self.client.timeout} s (SYNERGY_TIMEOUT)."
            if fault.is_unreachable:
                return f"Cannot reach {where}, or it hangs up. Check that it is running."
            if fault.is_unreadable and not self.client.given:
                return f"{where} sent something that is not a chat completion."
            return f"{where} failed: {said}."
        provider = None if self.client.given else self.client.provider
        if status == 401 or (status in (400, 403) and re.search(r"API.key|security token", said)):
            advice = f" Check {provider.keys[0]}." if provider else ""
            raise ModelError(f"{where} refused the key (HTTP {status}).{advice}")
        problem = f"{where} answered {'an error' if status == 200 else f'HTTP {status}'}: {said}."
        if status == 402 or "insufficient_quota" in fault.details:
            raise ModelError(f"{problem} Add credit with the provider.")
        if status in (400, 422) or (status == 403 and "flagged" in fault.details):
            raise BadRequestError(problem)
        if status == 404 and provider:
            problem += f" Check the model's name and {provider.address}."
        if 200 < status < 500 and status not in (408, 409, 424, 429):
            raise ModelError(problem)
        return problem

    @property
    def _where(self) -> str:
        host = urlsplit(self.client.url).netloc.rpartition("@")[2]
        return "the local model" if self.is_local else self.model + f" at {host}" * bool(host)
