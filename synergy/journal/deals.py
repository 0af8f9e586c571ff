"""The events of work that is hired, bid for and signed. They are stored, like all events."""

from typing import Literal

from synergy.records import Record, Stage


class Agent(Record):
    """An agent in another process."""

    name: str
    url: str
    address: str = ""
    """Its public key. A foreign agent has none."""
    protocols: tuple[str, ...] = ()
    domain: str = ""
    """One that the registry has found it to hold."""
    registration: str = ""
    """The signed envelope by which it was found."""


class Reputation(Record):
    delivered: int = 0
    failed: int = 0
    upheld: int = 0
    overturned: int = 0
    ratings: int = 0
    stars: float | None = None
    """The mean rating, from 1 to 5."""
    reviews: int = 0
    reviews_by_model: float | None = None
    """How favourable a model found the reviews, from 0 to 1."""
    score: float = 0.5


class Bid(Record):
    member: str
    bidder: str
    """The member's name, or that of an agent which was found for it."""
    address: str
    agent: Agent | None
    price: int
    seconds: float
    note: str
    envelope: str
    reputation: Reputation = Reputation()
    score: float = 0


class Absence(Record):
    bidder: str
    kind: Literal["declined", "dropped"]
    reason: str


class Hired(Record):
    """Who plays a remote role in a turn."""

    type: Literal["hired"] = "hired"
    turn: int
    member: str
    agent: Agent


class Signed(Record):
    type: Literal["signed"] = "signed"
    turn: int
    envelope: str


class Reported(Record):
    """The report as it was written. A later template or chart library may write it otherwise."""

    type: Literal["reported"] = "reported"
    digests: dict[str, str]
    """The SHA-256 of each file, by its name."""


class Sealed(Record):
    """The workspace's signature on all the events before this one."""

    type: Literal["sealed"] = "sealed"
    envelope: str


class Auctioned(Record):
    type: Literal["auctioned"] = "auctioned"
    id: str
    stage: Stage
    task: str
    question: str | None
    about: tuple[str, ...]
    """The id of the backlog's item."""
    required: bool
    """The run cannot go on without it."""
    bids: tuple[Bid, ...]
    """Best first."""
    absent: tuple[Absence, ...]

    @property
    def is_vital(self) -> bool:
        """A step of a plan, which the later steps build on. It cannot be left out."""
        return self.required and bool(self.about)


class Awarded(Record):
    """The price is in escrow."""

    type: Literal["awarded"] = "awarded"
    auction: str
    contract: str
    turn: int
    bid: Bid


class Settled(Record):
    type: Literal["settled"] = "settled"
    award: Awarded
    paid: bool
    """Or else refunded."""


class AuctionClosed(Record):
    type: Literal["auction_closed"] = "auction_closed"
    auction: str
    outcome: Literal["delivered", "refused", "failed"]
