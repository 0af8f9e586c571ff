"""A chat client's messages as work for a team. The first starts a run, and the rest talk to it.

Open WebUI's requests for a title, tags and follow-ups get one model call, and start no run. A
system message loses its orders to a model, since the rest of it counts as facts.
"""

import re
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import HumanMessage

from synergy.api.following import Follower
from synergy.api.profiles import open_gateway
from synergy.chat.commands import ANSWERS, command
from synergy.errors import ModelError
from synergy.models.calls import Request
from synergy.records import Usage
from synergy.records.turns import Pause
from synergy.report.document import in_short
from synergy.report.markup import escape
from synergy.report.standing import Standing
from synergy.report.timeline import Moment
from synergy.text.sentences import sentences
from synergy.web import run_control
from synergy.web.service import Service

_FOOTER = re.compile(r"\(Run ([A-Za-z0-9][\w.-]*), chat (\w+)\)\s*$")
_TO_THE_MODEL = re.compile(
    r"(you\b|your (task|exchange|role|goal|name|answer|repl|respon)"
    r"|(please|always|never|do not|don['’]t|be|act|answer|reply|respond|think) )",
    re.I,
)
_ABOUT_THE_CHAT = re.compile(r"chat[ _]history|</text>", re.I)
_RESUMING = (*ANSWERS, "/resume")


@dataclass(frozen=True)
class Exchange:
    """One message of a chat client, and what it has set off."""

    follower: Follower
    chat: str
    position: int = 0
    """Where the run stood before this message."""
    usage: Usage = Usage()  # noqa: RUF009
    reply: str | None = None
    """If it was answered without the run."""


def begin(scenario: str, messages: list[tuple[str, str]], service: Service) -> Exchange:
    text = messages[-1][1].strip()
    earlier = next((said for role, said in reversed(messages) if role == "assistant"), "")
    if not (found := _FOOTER.search(earlier)):
        told = [_statements(said) for role, said in messages if role in ("system", "developer")]
        body = run_control.Start(scenario=scenario, problem="\n\n".join([text, *told]))
        run = run_control.start(body, service)
        return Exchange(service.follower(run.id), service.chat(run.id, None)[0])
    id, follower = found[1], service.follower(found[1])
    name, chat = service.chat(id, found[2])
    position, usage = follower.position, follower.standing.usage
    order, rest = command(text)
    pause = follower.standing.waiting
    if order in _RESUMING and pause and not _was_shown(pause, messages):
        lead = "Nothing was answered, as the run has a new request."
        return Exchange(follower, name, reply=f"{lead}\n\n{_request(pause)}")
    if order in _RESUMING:
        raised, seen = _raised_limit(follower.standing), pause.id if pause else None
        resume = run_control.Resume(approve=ANSWERS.get(order), answer=rest, pause=seen, **raised)
        run_control.resume(id, resume, service)
    elif order == "/undo":
        service.background.start(chat.run.undo())
    elif order and order not in ("/confirm", "/keep"):
        return Exchange(
            follower,
            name,
            reply=f"The commands are {', '.join(_RESUMING)}, /confirm, /keep and /undo.",
        )
    elif not order:
        reply = chat.say(text)
        lines = [*[f"Read as: {reply.reading}"] * bool(reply.reading), *reply.text.splitlines()]
        lines += ["Nothing has changed yet. Send /confirm to go ahead."] * reply.needs_confirmation
        lines += ["To keep both, send /keep."] * bool(reply.replaces)
        return Exchange(follower, name, reply=_paragraphs(lines))
    elif going_on := chat.confirm(keep_both=order == "/keep"):
        service.background.start(going_on)
    else:
        return Exchange(follower, name, reply="The run will hear it before its next turn.")
    return Exchange(service.follower(id), name, position, usage)


def is_housekeeping(text: str) -> bool:
    """Open WebUI asks a chat's model for its title, tags and follow-ups too, in this form."""
    return text.lstrip().startswith("### Task:") and bool(_ABOUT_THE_CHAT.search(text))


async def keep_house(text: str, service: Service) -> str:
    """One call to the model, and no run. Of a long chat, the middle is left out."""
    async with aclosing(open_gateway(None, service.settings)) as model:
        half = 2 * model.profile.briefing_tokens
        text = text if len(text) <= 2 * half else f"{text[:half]}\n[...]\n{text[-half:]}"
        request = Request(messages=(HumanMessage(text),), max_tokens=300, temperature=0)
        return (await model.call("reply", request)).text


def _statements(system: str) -> str:
    """Each sentence becomes a fact, and a team would cite "You are a helpful assistant"."""
    lines = []
    for line in system.splitlines():
        said = sentences(line)
        kept = [sentence for sentence in said if not _TO_THE_MODEL.match(sentence.lstrip("-* "))]
        lines.append(line if kept == said else " ".join(kept))
    return "\n".join(lines)


def _raised_limit(run: Standing) -> dict[str, Any]:
    """A chat client has no other way to lift it, and the run would stop again at once."""
    name = run.limit_reached
    return {f"max_{name}": 2 * getattr(run.limits, name)} if name else {}


def progress(moment: Moment) -> str:
    said = "".join(words.text for words in moment.text)
    head = ", ".join(filter(None, [moment.by, moment.title])) or moment.kind
    return f"{escape(head)}: {escape(said)}\n\n" if moment.kind != "problem" else ""


def answer(exchange: Exchange) -> str:
    """With the line by which the next message finds this run."""
    run = exchange.follower.standing
    return f"{exchange.reply or _outcome(exchange)}\n\n(Run {run.id}, chat {exchange.chat})"


def _outcome(exchange: Exchange) -> str:
    run = exchange.follower.standing
    if run.status == "failed":
        raise ModelError(f"Run {run.id} failed, and can be resumed: {run.stop_reason}")
    if run.waiting:
        return _request(run.waiting)
    with exchange.follower.history() as history:
        so_far = in_short(history)
    if run.status != "finished":
        how = "Send /resume to go on" + ", with twice that limit" * bool(run.limit_reached)
        stopped = f"The run stopped: {escape(run.stop_reason)}. {how}."
        return f"{stopped}\n\n{so_far}".strip()
    moments = exchange.follower.update(exchange.position).moments
    if any(moment.kind == "conclusion" for moment in moments):
        return so_far
    return "".join(map(progress, moments)).strip() or so_far


def _request(pause: Pause) -> str:
    how = "Send /approve or /refuse, with any words after it."
    if pause.kind == "turn":
        how = "Your next statement is the reply. Send /refuse to pass."
    return _paragraphs([pause.text, *pause.details.splitlines(), how])


def _was_shown(pause: Pause, messages: list[tuple[str, str]]) -> bool:
    """The console may have answered the one that this client saw. Clients respace their history."""
    wanted = "".join(_request(pause).split())
    return any(wanted in "".join(said.split()) for role, said in messages if role == "assistant")


def _paragraphs(lines: list[str]) -> str:
    return "\n\n".join(escape(line) for line in lines if line.strip())
