"""A conversation with a run, whether it is live, waiting or over."""

import asyncio
import secrets
from collections.abc import Sequence
from contextlib import AsyncExitStack, aclosing
from dataclasses import replace
from functools import partial

from synergy.api.blocking import finish
from synergy.api.kb import open_kb
from synergy.api.ownership import read_history
from synergy.api.profiles import WIRING, open_gateway
from synergy.api.questions import ask
from synergy.api.run import Run
from synergy.chat.commands import command
from synergy.chat.participants import Participants
from synergy.chat.replies import Exchange, Reply
from synergy.desk import Desk
from synergy.errors import ConflictError, InputError
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.journal.opening import open_journal
from synergy.models.gateway import Gateway
from synergy.models.profiles import chosen
from synergy.records import Answer, Limits
from synergy.records.turns import Pause
from synergy.settings import Settings
from synergy.team.answers import checked_text
from synergy.team.context import RunContext
from synergy.team.replacing import with_corrections

_REMEMBERED = 6


class Chat:
    """A conversation with a run. `open_chat` makes one."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self._earlier: list[tuple[str, Reply]] = []
        self._change: tuple[ev.Words, Pause | None] | None = None

    def say(self, text: str) -> Reply:
        """Say something to the team, and get its reply.

        Changes nothing. If the reply needs confirmation, `confirm` makes the change.

        Args:
            text: Plain words, such as a question or a new fact.
        """
        self._change, run = None, self.run
        if name := command(text)[0]:
            raise InputError(f"{name[:40]} is no command here, and was not said to the team.")
        history = read_history(run.id, run.settings)
        if not history.members:
            raise InputError(f"Run {run.id} was imported, and has no team. Use `synergy ask`.")
        history.limits = Limits()
        name = run.settings.model or history.model
        history.profiles.setdefault(name, chosen(name, run.settings))
        model = open_gateway(name, run.settings, history)

        async def answer(question: str, suppose: Sequence[str]) -> Answer:
            asked = partial(ask, question, run=run.id, suppose=suppose, settings=run.settings)
            return await asyncio.to_thread(asked)

        async def work() -> tuple[Reply, ev.Words | None]:
            participants = Participants(history.scenario, run._objects, history.state_of)
            async with aclosing(model), AsyncExitStack() as opened:
                desk = partial(self._desk, history, model, opened)
                exchange = Exchange(history, participants, model, answer, desk, self._earlier)
                return await exchange.reply(checked_text(text))

        reply, words = finish(work())
        self._earlier = [*self._earlier, (text, reply)][-_REMEMBERED:]
        self._change = (words, history.awaited) if words else None
        return reply

    async def _desk(self, history: History, model: Gateway, opened: AsyncExitStack) -> Desk:
        """The boss's, which holds no member's private facts or files."""
        context = RunContext(history, self.run.settings, WIRING, self.run._objects)
        opened.push_async_callback(context.close)
        await context.open_documents()
        return replace(
            context.desk(history.scenario.leader, len(history.assigned) + 1), model=model
        )

    def confirm(self, *, keep_both: bool = False) -> Run | None:
        """Make the change that the last reply described.

        Returns the run, to wait for or stream, or None if it is live: it then hears this between
        turns. The last of its result's `changes` says what came of it.

        Args:
            keep_both: Add the statement, and withdraw nothing.
        """
        from synergy.api.changing import say

        if not self._change:
            raise ConflictError("There is nothing to confirm.")
        (words, pause), run = self._change, self.run
        words = (
            words.model_copy(update={"unsure": ()})
            if keep_both
            else with_corrections(words, words.unsure)
        )
        if pause and pause.kind == "turn":
            self._change = None
            return replace(run, _answer=ev.Answered(**dict(words), pause=pause, approved=True))
        spoke, journal = (
            ev.Spoke(**dict(words), id=secrets.token_hex(8)),
            open_journal(run.settings),
        )
        if words.messages or not say(run.id, spoke, run.settings):
            journal.post(run.id, spoke)
        self._change = None
        # An owner that is only writing the report will not look at the inbox again.
        is_heard = journal.is_live(run.id) and not read_history(run.id, run.settings).ended
        return None if is_heard else run


def open_chat(run: Run | str | None = None, settings: Settings | None = None) -> Chat:
    """Start a conversation with a run, whether it is live, waiting or over.

    Args:
        run: A `Run` or its id. None means the latest.
        settings: None means `Settings.load()`. A `Run` keeps its own.
    """
    if isinstance(run, Run):
        return Chat(replace(run, _resumed=None, _answer=None))
    found = open_kb(run, settings)
    return Chat(Run(found.run, found.settings))
