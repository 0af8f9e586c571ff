"""What the registry is asked and what it answers. These need no extra."""

from pydantic import BaseModel, ConfigDict, Field

from synergy.journal.deals import Agent, Reputation
from synergy.records import Record


class Search(BaseModel):
    """An agent must meet all that is given."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    can: str = Field(default="", max_length=500, description="What it does, in any words.")
    protocol: str = Field(default="", description="A protocol's digest.")
    tags: list[str] = Field(default=[], max_length=20)
    latitude: float | None = Field(default=None, ge=-90, le=90)
    longitude: float | None = Field(default=None, ge=-180, le=180)
    within_km: float = Field(default=50, gt=0)
    domain: str = ""
    address: str = ""
    hosts: list[str] = Field(default=[], max_length=200, description="As in SYNERGY_AGENT_HOSTS.")
    limit: int = Field(default=10, ge=1, le=100)


class Listing(Agent):
    description: str
    tags: tuple[str, ...]
    expires: float
    fit: float | None
    """Cosine similarity to `can`."""
    km: float | None
    reputation: Reputation


class Listings(Record):
    agents: tuple[Listing, ...]


class Reputations(Record):
    reputations: dict[str, Reputation]


class Binding(Record):
    domain: str
    is_bound: bool
    record: str
    value: str
    """What the TXT record must hold."""


class Mail(Record):
    letters: dict[str, str]
    """Envelopes by their ids, oldest first."""


class Entry(Record):
    at: float
    amount: int
    memo: str


class Statement(Record):
    address: str
    balance: int
    in_escrow: int
    entries: tuple[Entry, ...]
    """The last hundred, newest first."""
