"""Signed messages. uagents-core checks only the signature, so the rest is checked here."""

import json
import logging
import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID, uuid4

from uagents_core.envelope import Envelope
from uagents_core.identity import Identity
from uagents_core.models import Model

from synergy.errors import RefusedError
from synergy.network.protocols import Protocol, protocol_of
from synergy.records import content_id, is_too_deep

LIFE = 300
"""Seconds. It is also how far two machines' clocks may differ."""
LIFE_OF_MAIL = 7 * 86400

_log = logging.getLogger("synergy.network")


@dataclass(frozen=True)
class Opened:
    message: Model
    sender: str
    session: UUID
    envelope: str


def seal(
    message: Model, key: Identity, to: str, *, session: UUID | None = None, life: int = LIFE
) -> str:
    """A reply carries the session of its request, and every request has a new one."""
    protocol = protocol_of(message)
    envelope = Envelope(
        version=1,
        sender=key.address,
        target=to,
        session=session or uuid4(),
        schema_digest=protocol.schemas[type(message)],
        protocol_digest=protocol.digest,
        expires=int(time.time()) + life,
        nonce=secrets.randbits(53),
    )
    envelope.encode_payload(message.json())
    envelope.sign(key)
    return envelope.model_dump_json()


def verified(text: str | bytes) -> Envelope:
    """The signature alone, which holds for good."""
    try:
        envelope = Envelope.model_validate_json(text)
    except ValueError:
        raise RefusedError("It is no signed envelope.") from None
    try:
        envelope.verify()
    except Exception:  # ecdsa, bech32 and struct each raise their own.
        raise RefusedError("Its signature is wrong, so it was forged or altered.") from None
    return envelope


def content(envelope: Envelope) -> Any:
    try:
        value = json.loads(envelope.decode_payload())
        json.dumps(value, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict) or is_too_deep(value):
        raise RefusedError("It holds no JSON object.")
    return value


def id_of(envelope: Envelope) -> str:
    """Not the signature, which can be rewritten without the key."""
    return content_id(envelope.sender, envelope.session, envelope.nonce)


def opened(
    text: str | bytes,
    to: str,
    protocols: Sequence[Protocol],
    is_new: Callable[[Envelope], bool],
    *,
    life: int = LIFE,
) -> Opened:
    """Raises RefusedError. `is_new` is asked last, so it can keep what it has seen."""
    envelope, now = verified(text), time.time()
    if envelope.target != to:
        raise RefusedError("It is addressed to another agent.")
    if not envelope.expires or envelope.expires < now:
        raise RefusedError("It has expired. If it is new, one of the two clocks is wrong.")
    if envelope.expires > now + life + LIFE:
        raise RefusedError(f"It would stay valid for longer than the {life} s that are allowed.")
    message = _typed(envelope, protocols)
    if not is_new(envelope):
        raise RefusedError("It is a replay of an earlier message.")
    return Opened(message, envelope.sender, envelope.session, envelope.model_dump_json())


def log_refusal(error: RefusedError) -> RefusedError:
    _log.warning("Refused a message. %s", error)
    return error


def mismatch(protocol: Protocol) -> str:
    return (
        f"It does not speak this version of the {protocol.name} protocol ({protocol.digest[:18]}). "
        "Use the same version of Synergy on both sides."
    )


def _typed(envelope: Envelope, protocols: Sequence[Protocol]) -> Model:
    """The protocol's digest is not signed, but the schema's is, and must belong to it."""
    for protocol in protocols:
        for kind, digest in protocol.schemas.items():
            if digest != envelope.schema_digest:
                continue
            if protocol.digest != envelope.protocol_digest:
                raise RefusedError(mismatch(protocol))
            try:
                return kind.parse_obj(content(envelope))
            except ValueError as error:
                problem = " ".join(str(error).split())[:200]
                raise RefusedError(f"It breaks its protocol: {problem}") from None
    raise RefusedError(mismatch(protocols[0]))
