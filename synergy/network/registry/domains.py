"""A domain name bound to an agent, for as long as its TXT record holds the challenge."""

import hashlib
import re
import sqlite3
import time
from contextlib import suppress
from urllib.parse import urlsplit

import dns.exception
import dns.resolver

from synergy.errors import InputError, StoreError
from synergy.network.listings import Binding

SCHEMA = """
CREATE TABLE domains (domain TEXT PRIMARY KEY, address TEXT NOT NULL, expires REAL NOT NULL);
CREATE INDEX domains_of ON domains (address);
"""

LIFE = 86400
_LOOKUP_SECONDS = 5


def checked(domain: str) -> str:
    """In ASCII, so that no name can pass for another."""
    with suppress(UnicodeError):
        name = domain.strip().rstrip(".").lower().encode("idna").decode()
        if len(name) < 240 and re.fullmatch(r"([a-z0-9-]{1,63}\.)+[a-z][a-z0-9-]*", name):
            return name
    raise InputError(f"{domain[:80]!r} is no domain name.")


def challenge(domain: str, address: str, registry: str, resolver: str | None) -> Binding:
    """The challenge is no secret. It is of use to this agent at this registry alone."""
    domain = checked(domain)
    value = f"synergy={hashlib.sha256(f'{registry} {address} {domain}'.encode()).hexdigest()}"
    record = f"_synergy.{domain}"
    is_bound = value.encode() in _texts(record, resolver)
    return Binding(domain=domain, is_bound=is_bound, record=record, value=value)


def keep(db: sqlite3.Connection, address: str, binding: Binding) -> None:
    row = binding.domain, address
    if binding.is_bound:
        db.execute("REPLACE INTO domains VALUES (?, ?, ?)", (*row, time.time() + LIFE))
    else:
        db.execute("DELETE FROM domains WHERE domain = ? AND address = ?", row)


def holder(db: sqlite3.Connection, domain: str) -> str:
    query = "SELECT address FROM domains WHERE domain = ? AND expires > ?"
    row = db.execute(query, (checked(domain), time.time())).fetchone()
    return str(row[0]) if row else ""


def held_by(db: sqlite3.Connection, address: str) -> str:
    query = "SELECT domain FROM domains WHERE address = ? AND expires > ? ORDER BY expires DESC"
    row = db.execute(query, (address, time.time())).fetchone()
    return str(row[0]) if row else ""


def _texts(record: str, server: str | None) -> list[bytes]:
    try:
        resolver = dns.resolver.Resolver(configure=not server)
        if server:
            parts = urlsplit(f"//{server}")
            resolver.port, resolver.nameservers = parts.port or 53, [parts.hostname or ""]
        answer = resolver.resolve(f"{record}.", "TXT", lifetime=_LOOKUP_SECONDS)
    except (dns.resolver.NXDOMAIN, dns.resolver.NoAnswer):
        return []
    except ValueError as error:
        raise StoreError("The registry's SYNERGY_DNS must be IP or IP:PORT.") from error
    except dns.exception.DNSException as error:
        raise StoreError(f"The registry's resolver gave no answer for {record}.") from error
    return [b"".join(text.strings) for text in answer]
