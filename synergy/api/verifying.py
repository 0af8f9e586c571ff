"""A stored run checked against its signatures. It needs no key, model or network."""

import hashlib
from collections.abc import Iterator
from typing import Any

from synergy.citations.tags import untagged
from synergy.errors import RefusedError
from synergy.journal import deals
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.journal.opening import open_journal
from synergy.journal.store import Entry
from synergy.network import envelopes, turns
from synergy.remote.connections import run_token
from synergy.report import format1
from synergy.report.deals import Verification
from synergy.report.document import digests, report_files
from synergy.report.result import RunResult
from synergy.settings import Settings


def verify(history: History, result: RunResult, settings: Settings) -> Verification:
    checks, stored = _Checks(), open_journal(settings).digests(history.run)
    sealer = None
    for entry, digest in zip(history.entries, stored, strict=False):
        if isinstance(entry.event, deals.Sealed):
            sealer = checks.signed("The seal on the journal", entry.event.envelope, digest=digest)
    if not history.last(deals.Sealed):
        checks.problems.append("The run is not signed. `signed: true` in a scenario signs it.")
    elif not isinstance(history.entries[-1].event, deals.Sealed):
        checks.problems.append("Its last events have no seal. It is at work, or was killed.")
    for part in _with_teams(history):
        checks.replies(part)
        checks.bids(part)
    checks.problems += _altered(history, result)
    return Verification(
        id=history.run,
        verified=not checks.problems,
        problems=tuple(dict.fromkeys(checks.problems)),
        signatures=checks.count,
        sealed_by=sealer,
        signers=result.signers,
    )


def _altered(history: History, result: RunResult) -> Iterator[str]:
    """A file must be as it was sealed, or as this version writes it."""
    fresh, sealed = digests(report_files(history, result)), history.last(deals.Reported)
    kept = sealed.digests if sealed else digests(format1.report_files(history, result))
    for name in fresh | kept:
        if (file := result.report.with_name(name)).is_file():
            found = hashlib.sha256(file.read_bytes()).hexdigest()
            if found not in (fresh.get(name), kept.get(name)):
                yield f"{name} is not what the journal gives."


class _Checks:
    def __init__(self) -> None:
        self.problems: list[str] = []
        self.count = 0

    def signed(self, what: str, text: str, by: str | None = None, **fields: Any) -> str | None:
        """The signer, if the signature holds and is on these fields."""
        try:
            envelope = envelopes.verified(text)
            said = envelopes.content(envelope)
            if by not in (None, envelope.sender):
                raise RefusedError(f"It is signed by {envelope.sender}, not by {by}.")
            if any(said.get(name) != value for name, value in fields.items()):
                raise RefusedError("What is stored differs from what was signed.")
        except RefusedError as error:
            self.problems.append(f"{what}: {error}")
            return None
        self.count += 1
        return envelope.sender

    def replies(self, history: History) -> None:
        for replied in history.all(ev.Replied):
            turn, said = replied.turn, replied.contribution
            what = f"{history.assigned[turn].member}'s reply in turn {turn}"
            hired = history.find(deals.Hired, f"hired/{turn}")
            by = hired.agent.address if hired and hired.agent.protocols else None
            if hired and hired.agent.registration:
                listed = f"{hired.agent.name}'s registration"
                self.signed(listed, hired.agent.registration, hired.agent.address)
            if not (signed := history.find(deals.Signed, f"signed/{turn}")):
                self.problems += [f"{what} has lost its signature."] * bool(by)
                continue
            fields = {"response": said.response, "belief": said.beliefs.own}
            task = turns.task_id(run_token(history), turn)
            self.signed(what, signed.envelope, by, task=task, **fields)
            done = history.find(ev.Contributed, f"turn/{turn}")
            if done and not _is_retold(said.response, done):
                self.problems.append(f"{what}: The report's words differ from the signed ones.")

    def bids(self, history: History) -> None:
        for auction in history.all(deals.Auctioned):
            for bid in auction.bids:
                terms = {"auction": auction.id, "price": bid.price, "seconds": bid.seconds}
                self.signed(f"{bid.bidder}'s bid", bid.envelope, bid.address, **terms)


def _is_retold(signed: str, done: ev.Contributed) -> bool:
    """Taking a reply in drops its tags, and adds a sentence for its messages."""
    shown, bare = _bare(done.contribution.response), _bare(signed)
    is_whole = shown.startswith(bare) if done.contribution.messages or not bare else shown == bare
    return is_whole and all(_bare(claim.text) in bare for claim in done.claims)


def _bare(text: str) -> str:
    return "".join(untagged(text).split())


def _with_teams(history: History) -> Iterator[History]:
    yield history
    for turn in dict.fromkeys(nested.turn for nested in history.all(ev.Nested)):
        events = (Entry(e.key, 0, e.event) for e in history.all(ev.Nested) if e.turn == turn)
        inner = History(history.run, events)
        inner.payer = history.payer
        inner.path = (*history.path, (turn, history.assigned[turn].member))
        yield from _with_teams(inner)
