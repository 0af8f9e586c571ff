"""Members in other processes: hiring them, auctions, signatures, and hosting our own."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from functools import partial

from synergy import network
from synergy.records.scenario import CONTRACT_NET
from synergy.team.context import Remote, RunContext


@asynccontextmanager
async def connect(run: RunContext) -> AsyncIterator[Remote]:
    """What a run is given if its scenario uses the network, which is an extra."""
    network.check_installed()
    from synergy.remote.auctions import ContractNet
    from synergy.remote.connections import Connections
    from synergy.remote.member import RemoteMember

    async with aclosing(Connections(run.scenario, run.history, run.settings)) as connections:
        await connections.open()
        auctions = ContractNet(run, connections) if run.scenario.routing == CONTRACT_NET else None
        yield Remote(partial(RemoteMember, connections=connections), auctions)
