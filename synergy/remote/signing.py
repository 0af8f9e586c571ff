"""The workspace's signatures at the end of a sitting: on its members' replies, and on the whole."""

from collections.abc import Callable
from functools import cache, partial

from synergy.journal import events as ev
from synergy.journal.deals import Reported, Sealed, Signed
from synergy.journal.history import History
from synergy.journal.opening import open_journal
from synergy.network import envelopes, turns
from synergy.network.keys import key_of
from synergy.network.protocols import Seal
from synergy.remote.connections import key_name, run_token
from synergy.settings import Settings


def sign(history: History, settings: Settings, report: Callable[[], dict[str, str]]) -> None:
    """`report` gives the digests of its files, which name the signers."""
    if isinstance(history.entries[-1].event, Sealed):
        return
    scenario = history.scenario
    keys, own = cache(partial(key_of, settings)), key_of(settings)
    for replied in history.all(ev.Replied):
        role, key = scenario.role(history.assigned[replied.turn].member), f"signed/{replied.turn}"
        if not (role.is_remote or history.find(Signed, key)):
            task = turns.task_id(run_token(history), replied.turn)
            reply = turns.as_reply(replied.contribution, task)
            envelope = envelopes.seal(reply, keys(key_name(scenario, role)), own.address)
            history.record(Signed(turn=replied.turn, envelope=envelope), key)
    history.record(Reported(digests=report()))
    seal = Seal(digest=open_journal(settings).digests(history.run)[-1])
    history.record(Sealed(envelope=envelopes.seal(seal, own, own.address)))
