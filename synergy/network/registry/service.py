"""The registry of one workspace. Every change is a signed request."""

from collections.abc import Sequence

from synergy.errors import RefusedError
from synergy.network import envelopes
from synergy.network import protocols as p
from synergy.network.database import Database, SeenRequests
from synergy.network.keys import key_of
from synergy.network.listings import Listings, Reputations, Search
from synergy.network.registry import directory, domains, ledger, mailbox
from synergy.records import Record
from synergy.settings import Settings


class Registry:
    def __init__(self, settings: Settings) -> None:
        self.address = key_of(settings).address
        self._resolver = settings.dns
        schema = directory.SCHEMA + domains.SCHEMA + mailbox.SCHEMA + ledger.SCHEMA
        self.database = Database(settings.home / "registry.sqlite", schema)
        self._seen = SeenRequests(settings.home)

    def close(self) -> None:
        self.database.close()
        self._seen.close()

    def search(self, wanted: Search) -> Listings:
        with self.database.transaction(writes=False) as db:
            return Listings(agents=tuple(directory.search(db, wanted)))

    def reputations(self, addresses: Sequence[str]) -> Reputations:
        with self.database.transaction(writes=False) as db:
            return Reputations(reputations={a: ledger.reputation(db, a) for a in addresses})

    def receive(self, envelope: str | bytes) -> Record:
        try:
            opened = envelopes.opened(envelope, self.address, [p.REGISTRY], self._seen.is_new)
            return self._answer(opened) or Record()
        except RefusedError as error:
            raise envelopes.log_refusal(error) from None

    def _answer(self, opened: envelopes.Opened) -> Record | None:
        """The encoder and the resolver are slow, so they work outside the transaction."""
        sender, asked = opened.sender, opened.message
        if isinstance(asked, p.Registration):
            with self.database.transaction(writes=False) as db:
                vector = directory.known_vector(db, sender, asked)
            vector = vector or directory.vector_for(asked)
        elif isinstance(asked, p.Bind):
            binding = domains.challenge(asked.domain, sender, self.address, self._resolver)
        with self.database.transaction() as db:
            match asked:
                case p.Registration():
                    directory.register(db, sender, asked, vector or b"", opened.envelope)
                case p.Bind():
                    domains.keep(db, sender, binding)
                    return binding
                case p.Post():
                    mailbox.post(db, sender, asked.envelope)
                case p.Collect():
                    return mailbox.collect(db, sender, asked.received)
                case p.Issue() if sender != self.address:
                    raise RefusedError("Only the registry's own workspace can issue credits.")
                case p.Issue():
                    ledger.issue(db, asked)
                case p.Hold():
                    ledger.hold(db, sender, asked)
                case p.Settle():
                    ledger.settle(db, sender, asked)
                case p.AskStatement():
                    return ledger.statement(db, sender)
                case p.Appraise() | p.Rate():
                    ledger.appraise(db, sender, asked)
        return None
