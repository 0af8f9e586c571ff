"""An A2A agent as a member."""

import asyncio
from dataclasses import dataclass

from synergy.desk import Desk
from synergy.errors import HangError, PluginError, RefusedError
from synergy.journal.deals import Agent, Signed
from synergy.members.python import as_contribution
from synergy.network import envelopes, turns
from synergy.network.cards import one_line
from synergy.network.protocols import Failure, Reply
from synergy.prompts import render
from synergy.records import Source
from synergy.records.scenario import Role
from synergy.records.turns import Assignment, Contribution
from synergy.remote.connections import Connections


@dataclass(frozen=True)
class RemoteMember:
    role: Role
    connections: Connections

    async def contribute(self, assignment: Assignment, desk: Desk) -> Contribution:
        agent = await self.connections.hire(self.role, assignment.turn)
        try:
            async with asyncio.timeout(self.role.timeout):
                if agent.protocols:
                    return await self._signed(agent, assignment, desk)
                peer = await self.connections.peer(self.role, agent)
                text = render("member/foreign", role=self.role, assignment=assignment)
                return as_contribution(await peer.ask(text))
        except TimeoutError:
            raise HangError(f"{agent.name} did not reply in {self.role.timeout:g} s.") from None
        except RefusedError as error:
            raise PluginError(f"{agent.name}'s reply was refused. {error}") from error

    async def _signed(self, agent: Agent, assignment: Assignment, desk: Desk) -> Contribution:
        history, connections, key = desk.history, self.connections, f"signed/{assignment.turn}"
        if signed := history.find(Signed, key):
            envelope = signed.envelope
            reply = Reply.parse_obj(envelopes.content(envelopes.verified(envelope)))
        else:
            task = turns.as_task(assignment, connections.run, history.started.problem)
            opened = await (await connections.peer(self.role, agent)).exchange(
                task, connections.key, agent
            )
            if isinstance(opened.message, Failure):
                raise PluginError(f"{agent.name} failed: {one_line(opened.message.reason, 600)}")
            assert isinstance(opened.message, Reply)
            envelope, reply = opened.envelope, opened.message
            if reply.task != task.id:
                raise RefusedError("It answers another task.")
        said = as_contribution(turns.fields_of(reply))
        history.record(Signed(turn=assignment.turn, envelope=envelope), key)
        desk.consult(
            Source.of("quote", f"{one_line(quote.source)}, as quoted by {agent.name}", quote.text)
            for quote in reply.quotes
        )
        return said
