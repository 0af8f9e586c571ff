"""How a signed agent shows itself in A2A: an extension on its card, and a part for envelopes."""

import re
from collections.abc import Sequence
from importlib.metadata import version

from a2a.types import (
    AgentCapabilities,
    AgentCard,
    AgentExtension,
    AgentInterface,
    AgentSkill,
    Message,
    Part,
)
from google.protobuf.json_format import MessageToDict

from synergy.journal.deals import Agent
from synergy.network import ADDRESS
from synergy.network.protocols import CONTRACT_NET, TURNS

EXTENSION = "urn:synergy:signed-envelopes:1"
ENVELOPE = "application/vnd.synergy.envelope+json"
SPOKEN = (TURNS, CONTRACT_NET)
_VERSION = version("synergy-mas")


def card_of(agent: Agent, description: str = "", tags: Sequence[str] = ()) -> AgentCard:
    signing = AgentExtension(uri=EXTENSION, description="Takes uagents envelopes.")
    signing.params.update({"address": agent.address, "protocols": list(agent.protocols)})
    skill = AgentSkill(id="task", name=agent.name, description=description, tags=tags or ["team"])
    return AgentCard(
        name=agent.name,
        description=description,
        version=_VERSION,
        supported_interfaces=[
            AgentInterface(url=agent.url, protocol_binding="JSONRPC", protocol_version="1.0")
        ],
        capabilities=AgentCapabilities(streaming=False, extensions=[signing]),
        default_input_modes=["text/plain", ENVELOPE],
        default_output_modes=["text/plain", ENVELOPE],
        skills=[skill],
    )


def agent_on(card: AgentCard, url: str) -> Agent:
    """A card is not signed. Only a reply proves the address."""
    found = (MessageToDict(e.params) for e in card.capabilities.extensions if e.uri == EXTENSION)
    params = next(found, {})
    address, protocols = str(params.get("address")), params.get("protocols")
    return Agent(
        name=one_line(card.name, 60) or url,
        url=url,
        address=address if re.fullmatch(ADDRESS, address) else "",
        protocols=tuple(str(p)[:100] for p in protocols[:20]) if type(protocols) is list else (),
    )


def envelope_part(envelope: str) -> Part:
    """Bytes, since a data part would turn the envelope's integers into floats."""
    return Part(raw=envelope.encode(), media_type=ENVELOPE)


def envelope_in(message: Message) -> bytes | None:
    return next((part.raw for part in message.parts if part.media_type == ENVELOPE), None)


def one_line(text: str, most: int = 300) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text[: 4 * most]).split())[:most]
